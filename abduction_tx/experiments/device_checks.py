"""The checks that `reproduce gpu` makes, one for each path that a GPU takes."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor, nn

from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.hardware import Hardware, has_bfloat16
from abduction_tx.models.blocks import fuse_attention
from abduction_tx.solutions import Solution
from abduction_tx.solving import Model, load
from abduction_tx.tasks.registry import SHIPPED_MODELS, get_task
from abduction_tx.training.loop import train
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.runs import read_metrics
from abduction_tx.training.step import Learner


class CheckFailed(AbductionError):
    "The code ran, and gave the wrong result."


def _require(condition: bool, failure: str) -> None:
    if not condition:
        raise CheckFailed(failure)


@dataclass(frozen=True)
class Trial:
    "What is being tried: a preset for 1-D ARC, with any changes to its recipe, on some hardware."

    hardware: Hardware
    preset: str
    changes: dict[str, Any]

    def smaller(self, **changes: Any) -> "Trial":
        return replace(self, changes=self.changes | {"accumulate": 1} | changes)

    def train(self, folder: str | Path, **options: Any) -> Model:
        return train("arc", folder, self.preset, hardware=self.hardware, progress=False, **options, **self.changes)


def check_train(trial: Trial) -> dict[str, Any]:
    "Thirty steps lower the loss, and leave a model on the device that can answer."
    with TemporaryDirectory() as folder:
        model = trial.smaller(steps=30, batch_size=8).train(folder, log_every=10)
        first, *_, last = (entry["cross_entropy"] for entry in read_metrics(folder))
    _require(last < 0.95 * first, f"the cross-entropy went from {first:.3f} to {last:.3f}")
    _require_on_device(model, trial.hardware)
    model.solve(model.task.draw(1, "validation")[0], "gradient", steps=2)
    return {"first_cross_entropy": first, "last_cross_entropy": last, "precision": model.info["cost"]["precision"]}


def _require_on_device(model: Model, hardware: Hardware) -> None:
    devices = {weight.device.type for weight in model.network.parameters()}
    _require(devices == {hardware.torch_device.type}, f"the weights are on {', '.join(devices)}")


def check_resume(trial: Trial) -> dict[str, Any]:
    "A run that is stopped and resumed ends where an unbroken one does."
    float32 = replace(trial.hardware, precision="float32", compile=False)
    trial = replace(trial.smaller(steps=4, batch_size=4), hardware=float32)
    with TemporaryDirectory() as folder:
        stopped = trial.train(Path(folder, "broken"), stop_after=0)
        resumed = trial.train(Path(folder, "broken"))
        unbroken = trial.train(Path(folder, "unbroken"))
    _require(stopped.info["cost"]["steps"] == 1, "the run did not stop after its first step")
    start, end, wanted = (
        nn.utils.parameters_to_vector(each.network.parameters()) for each in (stopped, resumed, unbroken)
    )
    distance = float((end - wanted).norm() / (wanted - start).norm())
    _require(distance < 0.02, f"the resumed run is {distance:.2g} of its movement away from the unbroken one")
    return {"distance": distance}


def _gradient(trial: Trial, hardware: Hardware) -> Tensor:
    task = get_task("arc")
    learner = Learner(task, make_recipe(task, trial.preset, **trial.smaller(batch_size=4).changes), hardware)
    fuse_attention(learner.network, not hardware.plain)
    with hardware.autocast():
        loss = learner.objective(learner.parts[0][0].to(hardware.torch_device))[0]
    loss.backward()
    return torch.cat(
        [weight.grad.flatten() for weight in learner.network.parameters() if weight.grad is not None]
    ).cpu()


def _compare_gradients(trial: Trial, hardware: Hardware, tolerance: float) -> dict[str, Any]:
    wanted = _gradient(trial, Hardware("cpu", plain=True))
    found = _gradient(trial, hardware)
    distance = float((found - wanted).norm() / wanted.norm())
    _require(distance < tolerance, f"the gradient is {distance:.2g} of its length away from the plain one")
    _require(distance > 0, "the gradients are identical, so the same path ran twice")
    return {"distance": distance, "tolerance": tolerance}


def check_float32(trial: Trial) -> dict[str, Any]:
    return _compare_gradients(trial, Hardware(trial.hardware.device, "float32"), 1e-3)


def check_bfloat16(trial: Trial) -> dict[str, Any]:
    device = trial.hardware.torch_device
    if device.type != "cpu" and not has_bfloat16(device):  # a CPU can always emulate it
        return {"outcome": "skipped", "reason": "the device has no bfloat16"}
    return _compare_gradients(trial, Hardware(trial.hardware.device, "bfloat16"), 0.05)


def check_compile(trial: Trial) -> dict[str, Any]:
    from torch._dynamo.utils import counters  # torch has no public count of the graphs that it compiled

    before = counters["stats"]["unique_graphs"]
    results = _compare_gradients(trial, Hardware(trial.hardware.device, "float32", compile=True), 1e-3)
    graphs = counters["stats"]["unique_graphs"] - before
    _require(graphs > 0, "nothing was compiled")
    return results | {"graphs": graphs}


def _solutions(model: Model, episodes: list[Episode], search: str, **options: Any) -> list[Solution]:
    solutions = []
    for result in model.solve_many(episodes, search, **options):
        if isinstance(result, AbductionError):
            raise result
        solutions.append(result)
    return solutions


def check_solve(trial: Trial) -> dict[str, Any]:
    "Each shipped model answers as it does on the CPU. Rounding may turn one close call."
    agreement = {}
    for name in SHIPPED_MODELS:
        model = load(name, device=trial.hardware.torch_device)
        _require_on_device(model, trial.hardware)
        episodes = model.task.draw(10, "validation")
        pairs = zip(_solutions(model, episodes, "none"), _solutions(load(name), episodes, "none"), strict=True)
        agreement[name] = fmean(found.predictions == wanted.predictions for found, wanted in pairs)
        _require(agreement[name] >= 0.9, f"only {agreement[name]:.0%} of the {name} model's answers are the CPU's")
    return {"agreement": agreement}


def check_search(trial: Trial) -> dict[str, Any]:
    "Gradient search with a restart, and chained search, each explain episodes that the first guess does not."
    model = load("arc", device=trial.hardware.torch_device)
    guesses = _solutions(model, model.task.draw(12, "validation"), "none")
    unexplained = [guess.episode for guess in guesses if not guess.explains_examples]
    searches = {
        "gradient": _solutions(model, unexplained, "gradient", steps=20, starts=2),
        "chain": _solutions(model, unexplained[:2], "chain", steps=20),
    }
    explained = {}
    for method, solutions in searches.items():
        explained[method] = sum(solution.explains_examples for solution in solutions)
        _require(explained[method] > 0, f"{method} search explained none of {len(solutions)} episodes")
    return {"unexplained": len(unexplained), "explained": explained}


def time_training(trial: Trial) -> dict[str, Any]:
    recipe = make_recipe(get_task("arc"), trial.preset, **trial.changes)
    device = trial.hardware.torch_device
    times: list[float] = []
    with TemporaryDirectory() as folder:
        short = replace(trial, changes=trial.changes | {"steps": 20})
        short.train(folder, log_every=4, watch=lambda history: times.append(time.perf_counter()))
    seconds = (times[3] - times[0]) / 12  # from step 4 to step 16
    return {
        "seconds": seconds,
        "episodes_per_second": recipe.batch_size / seconds,
        "hours_for_the_run": recipe.steps * seconds / 3600,
        "precision": str(trial.hardware.dtype).removeprefix("torch."),
        "workers": trial.hardware.worker_count,
        "peak_gigabytes": torch.cuda.max_memory_allocated(device) / 1e9 if device.type == "cuda" else None,
    }


def check_full_arc(trial: Trial) -> dict[str, Any]:
    "Twelve steps of the preset for full-size ARC, all on 30 × 30 canvases, lower the loss."
    device = trial.hardware.torch_device
    if device.type != "cuda":
        return {"outcome": "skipped", "reason": "it needs a GPU"}
    changes: dict[str, Any] = {"split": "largest", "steps": 12, "warmup": 0}
    with TemporaryDirectory() as folder:
        model = train("grids", folder, "full-arc", hardware=trial.hardware, progress=False, log_every=4, **changes)
        first, *_, last = (entry["cross_entropy"] for entry in read_metrics(folder))
    _require(last < 0.95 * first, f"the cross-entropy went from {first:.3f} to {last:.3f}")
    return {
        "first_cross_entropy": first,
        "last_cross_entropy": last,
        "parameters": sum(weight.numel() for weight in model.network.parameters()),
        "peak_gigabytes": torch.cuda.max_memory_allocated(device) / 1e9,
    }

"""The checks that `reproduce gpu` makes, one for each path that a GPU takes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor, nn

from abduction_tx.errors import AbductionError
from abduction_tx.hardware import Hardware, has_bfloat16
from abduction_tx.models.blocks import fuse_attention
from abduction_tx.solving import Model, load
from abduction_tx.tasks.registry import SHIPPED_MODELS, get_task
from abduction_tx.training.loop import train
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.runs import read_metrics
from abduction_tx.training.step import Learner

Results = dict[str, Any]


def _require(condition: bool, failure: str) -> None:
    if not condition:
        raise AbductionError(failure)


@dataclass(frozen=True)
class Trial:
    "What is being tried: a task's preset, with any changes to its recipe, on some hardware."

    hardware: Hardware
    preset: str
    changes: dict[str, Any]
    task: str = "arc"

    def smaller(self, **changes: Any) -> "Trial":
        "It draws its own episodes and is not compiled, since it is too short to gain from either."
        hardware = replace(self.hardware, workers=0, compile=False)
        return replace(self, hardware=hardware, changes=self.changes | {"accumulate": 1} | changes)

    def train(self, folder: str | Path, progress: bool = False, **options: Any) -> Model:
        return train(
            self.task, folder, self.preset, hardware=self.hardware, progress=progress, **options, **self.changes
        )

    def learner(self, hardware: Hardware) -> Learner:
        task = get_task(self.task)
        return Learner(task, make_recipe(task, self.preset, **self.changes), hardware)


def _learns(trial: Trial) -> Results:
    with TemporaryDirectory() as folder:
        model = trial.train(folder, log_every=trial.changes["steps"] // 3)
        first, *_, last = (entry["cross_entropy"] for entry in read_metrics(folder))
    _require(last < 0.95 * first, f"the cross-entropy went from {first:.3f} to {last:.3f}")
    return {"first_cross_entropy": first, "last_cross_entropy": last, "precision": model.info["cost"]["precision"]}


def check_train(trial: Trial) -> Results:
    "A few steps lower the loss."
    return _learns(trial.smaller(steps=12, batch_size=4))


def check_loss_scaling(trial: Trial) -> Results:
    "They do so in float16 too, with both optimisers."
    small = Trial(replace(trial.hardware, precision="float16"), "plain", {}, "arc-short")
    return _learns(small.smaller(steps=12, batch_size=2, warmup=0))


def check_full_arc(trial: Trial) -> Results:
    "And so do those of the preset for full-size ARC, all on 30 × 30 canvases."
    if trial.hardware.torch_device.type != "cuda":
        return {"outcome": "skipped", "reason": "it needs a CUDA device"}
    return _learns(Trial(trial.hardware, "full-arc", {}, "grids").smaller(split="largest", steps=12, warmup=0))


def check_resume(trial: Trial) -> Results:
    "A run that is stopped and resumed ends where an unbroken one does."
    trial = replace(trial, hardware=replace(trial.hardware, precision="float32")).smaller(steps=4, batch_size=2)
    with TemporaryDirectory() as folder:
        stopped = trial.train(Path(folder, "broken"), stop_after=0)
        resumed = trial.train(Path(folder, "broken"))
        unbroken = trial.train(Path(folder, "unbroken"))
    start, end, wanted = (nn.utils.parameters_to_vector(m.network.parameters()) for m in (stopped, resumed, unbroken))
    distance = float((end - wanted).norm() / (wanted - start).norm())
    _require(distance < 0.02, f"the resumed run is {distance:.2g} of its movement away from the unbroken one")
    return {"distance": distance}


def check_no_wait(trial: Trial) -> Results:
    "CUDA itself reports no wait for the device inside a step."
    if trial.hardware.torch_device.type != "cuda" or trial.hardware.dtype == torch.float16:
        return {"outcome": "skipped", "reason": "it needs a CUDA device, and a precision with no loss scaling"}
    trial = trial.smaller(batch_size=4)
    learner = trial.learner(trial.hardware)
    learner.step()
    parts = [part.pin_memory() for part in learner.parts[1]]
    torch.cuda.set_sync_debug_mode("error")
    try:
        learner.step(parts)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    return {}


def _gradient(trial: Trial, hardware: Hardware) -> Tensor:
    "With no sampling, which would differ from one device to another."
    learner = trial.learner(hardware)
    fuse_attention(learner.network, not hardware.reference)
    with hardware.autocast():
        loss = learner.objective(learner.parts[0][0].to(hardware.torch_device))[0]
    loss.backward()
    return torch.cat([weight.grad.flatten() for weight in learner.network.parameters() if weight.grad is not None])


def check_gradient(precision: Any, trial: Trial, compile: bool = False) -> Results:
    "The gradient in this `precision`, with fused attention, is that of the reference path on the CPU."
    device = trial.hardware.torch_device
    if precision == "bfloat16" and device.type != "cpu" and not has_bfloat16(device):  # a CPU can emulate it
        return {"outcome": "skipped", "reason": "the device has no bfloat16"}
    trial = trial.smaller(batch_size=2, encoder_layers=1, decoder_layers=2)
    wanted = _gradient(trial, Hardware("cpu", reference=True))
    found = _gradient(trial, Hardware(trial.hardware.device, precision, compile)).cpu()
    distance = float((found - wanted).norm() / wanted.norm())
    tolerance = 1e-3 if precision == "float32" else 0.05
    _require(distance < tolerance, f"the gradient is {distance:.2g} of its length away from the reference")
    _require(distance > 0, "the gradients are identical, so the same path ran twice")
    return {"distance": distance, "tolerance": tolerance}


def check_compile(positions: str, trial: Trial) -> Results:
    "And so is the compiled one."
    from torch._dynamo.utils import counters  # torch has no public count of the graphs that it compiled

    torch.compiler.reset()
    before = counters["stats"]["unique_graphs"]
    results = check_gradient("float32", trial.smaller(plain_tokens=True, positions=positions), compile=True)
    graphs = counters["stats"]["unique_graphs"] - before
    _require(graphs > 0, "nothing was compiled")
    return results | {"graphs": graphs}


def check_solve(trial: Trial) -> Results:
    "Each shipped model answers as it does on the CPU. Rounding may turn one close call."
    agreement = {}
    for name in SHIPPED_MODELS:
        there, here = load(name, device=trial.hardware.torch_device), load(name)
        agreement[name] = fmean(
            there.solve(episode, "none", views=1).predictions == here.solve(episode, "none", views=1).predictions
            for episode in here.task.draw(10, "validation")
        )
        _require(agreement[name] >= 0.9, f"only {agreement[name]:.0%} of the {name} model's answers are the CPU's")
    return {"agreement": agreement}


def check_search(trial: Trial) -> Results:
    "Each search explains episodes that the first guess does not."
    model = load("arc", device=trial.hardware.torch_device)
    unexplained = [each for each in model.task.draw(4, "validation") if not model.solve(each, "none").explains_examples]
    explained = {}
    for search in ("gradient", "noisy", "chain"):
        explained[search] = sum(model.solve(episode, search, steps=30).explains_examples for episode in unexplained)
        _require(explained[search] > 0, f"{search} search explained none of {len(unexplained)} episodes")
    return {"unexplained": len(unexplained), "explained": explained}


CHECKS: dict[str, Callable[[Trial], Results]] = {
    "train": check_train,
    "resume": check_resume,
    "no-wait": check_no_wait,
    **{precision: partial(check_gradient, precision) for precision in ("float32", "bfloat16", "float16")},
    "loss-scaling": check_loss_scaling,
    "solve": check_solve,
    "search": check_search,
    "full-arc": check_full_arc,
    **{f"compile-{positions}": partial(check_compile, positions) for positions in ("absolute", "rotary")},
}

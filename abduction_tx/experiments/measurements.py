"""The single timings that the benchmarks compare. Speed shows the results."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from abduction_tx.hardware import Hardware, keep_freed_memory
from abduction_tx.models.abduction import rows_right
from abduction_tx.models.blocks import fuse_attention
from abduction_tx.solutions import Solution
from abduction_tx.solving import load
from abduction_tx.tasks.base import Batch
from abduction_tx.tasks.registry import get_task
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.step import Learner

_WARM_UP = 2  # calls that are not timed


def _clock() -> float:
    "The time, once the device has finished what it was given."
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter()


def median_seconds(job: Callable[[], Any], repeats: int) -> float:
    times = []
    for _ in range(_WARM_UP + repeats):
        began = _clock()
        job()
        times.append(_clock() - began)
    return statistics.median(times[_WARM_UP:])


def _peak_megabytes() -> float | None:
    "The most memory that this process has held. Only Linux reports it for the process alone."
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    for line in lines:
        if line.startswith("VmHWM"):
            return int(line.split()[1]) / 1024
    return None


def time_step(hardware: Hardware, repeats: int, fused: bool | None = None) -> dict[str, Any]:
    "One training step of the `cpu` preset for `arc`, drawing included. `fused` overrides the choice of attention."
    if not hardware.plain:
        keep_freed_memory()
    task = get_task("arc")
    learner = Learner(task, make_recipe(task, "cpu"), hardware)
    fused = hardware.fuses_attention if fused is None else fused
    fuse_attention(learner.network, fused)
    seconds = median_seconds(learner.step, repeats)
    result = {
        "precision": str(hardware.dtype).removeprefix("torch."),
        "seconds": seconds,
        "episodes_per_second": learner.recipe.batch_size / seconds,
        "drawing_share": median_seconds(lambda: learner.parts[0], repeats) / seconds,
        "peak_megabytes": _peak_megabytes(),
    }
    if not (fused or hardware.compile):  # the counter cannot see inside those kernels
        with FlopCounterMode(display=False) as counter:
            learner.step()
        square = torch.ones(1024, 1024, dtype=hardware.dtype, device=hardware.torch_device)
        peak = 2 * 1024**3 / median_seconds(lambda: square @ square, repeats)
        result |= {"peak_gflops": peak / 1e9, "share_of_peak": counter.get_total_flops() / seconds / peak}
    return result


@torch.no_grad()
def _accuracy(learner: Learner, batch: Batch) -> float:
    "The share of last pairs that are right without search. Greedy decoding is right exactly when teacher forcing is."
    right = 0
    for inputs, outputs in zip(batch.inputs.split(32), batch.outputs.split(32), strict=True):
        hypothesis = learner.network.hypothesise(inputs[:, :-1], outputs[:, :-1])
        log_probs = learner.network.decode(hypothesis, inputs[:, -1:], outputs[:, -1:])
        right += int(rows_right(log_probs.argmax(-1), outputs[:, -1:]).sum())
    return right / len(batch.inputs)


def time_to_accuracy(
    hardware: Hardware, preset: str, target: float, limit: float, episodes: int, task_name: str = "arc", **changes: Any
) -> dict[str, Any]:
    "Train until `target` accuracy on seen rules, or for `limit` seconds. `changes` are fields of the recipe."
    keep_freed_memory()
    task = get_task(task_name)
    recipe = make_recipe(task, preset, **changes)
    learner = Learner(task, recipe, hardware)
    batch = task.sample(episodes, "train", np.random.default_rng(1)).to(hardware.torch_device)
    seconds = 0.0  # of training; the checks are not counted
    accuracy = 0.0
    curve = [[seconds, 0, accuracy]]
    while accuracy < target and seconds < limit and learner.steps_done < recipe.steps:
        growth = 0.05 if accuracy > 0.6 * target else 0.5  # check more often as the target comes near
        stretch = min(max(4.0, growth * seconds), limit - seconds)
        began = _clock()
        while _clock() - began < stretch and learner.steps_done < recipe.steps:
            learner.step()
        seconds += _clock() - began
        accuracy = _accuracy(learner, batch)
        curve.append([seconds, learner.steps_done, accuracy])
    return {"seconds": seconds, "reached": accuracy >= target, "accuracy": accuracy, "curve": curve}


def time_search(device: str, episodes: int, steps: int, batched: bool, stop_early: bool) -> dict[str, Any]:
    "Gradient search from one start, on seen and validation episodes in turn."
    keep_freed_memory()
    model = load("arc", device=Hardware(device).torch_device)
    splits = ("train", "validation")
    stream = (model.task.draw(1, splits[seed % 2], seed)[0] for seed in range(episodes))
    options: dict[str, Any] = {"steps": steps, "stop_early": stop_early, "starts": 1}
    began = _clock()
    one_by_one = (model.solve(episode, "gradient", **options) for episode in stream)
    results = model.solve_many(stream, "gradient", **options) if batched else one_by_one
    solved = sum(isinstance(result, Solution) and bool(result.correct) for result in results)
    return {"seconds": _clock() - began, "solved": solved / episodes, "peak_megabytes": _peak_megabytes()}

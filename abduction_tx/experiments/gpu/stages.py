"""The work of `reproduce gpu`: checking, training and scoring. Each stage writes as it goes, so a kill loses little.

A bundle is the run's own folder, with `checks.json` and `training.json` in its folder `records`.
"""

import threading
import time
import traceback
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

import torch
from tqdm import tqdm

from abduction_tx.experiments.gpu.checks import CHECKS, Results, Trial
from abduction_tx.hardware import describe_hardware
from abduction_tx.marking import Mark, add_up, mark_episodes
from abduction_tx.records import read_record, write_record
from abduction_tx.solving import load
from abduction_tx.training.runs import read_metrics

tqdm.set_lock(threading.RLock())  # its own lock is a semaphore, which a stage that is ended would leave behind

NOT_REACHED = {"outcome": "not reached", "reason": "the next call will try it"}
SCORED_EPISODES = 512  # or as many as there is time for
SCORES: dict[str, tuple[str, dict[str, Any]]] = {  # a split, and how to solve it
    "train-none": ("train", {"search": "none"}),
    "test-none": ("test", {"search": "none"}),
    "train-gradient": ("train", {"search": "gradient"}),
    "test-gradient": ("test", {"search": "gradient"}),
    "test-ascent": ("test", {"search": "gradient", "optimizer": "ascent", "stop_early": False}),  # the paper's steps
}


@dataclass(frozen=True)
class Bundle:
    "A folder, and what is tried in it."

    folder: Path
    trial: Trial

    @property
    def device(self) -> str:
        return str(self.trial.hardware.torch_device)

    def read(self, name: str) -> Results:
        path = self.folder / "records" / f"{name}.json"
        return read_record(path)["results"] if path.exists() else {}

    def update(self, name: str, results: Results, sample_size: int = 1) -> None:
        command = f"abduction-tx reproduce gpu --device {self.device} --preset {self.trial.preset}"
        budget = {"preset": self.trial.preset, "changes": self.trial.changes, "hardware": asdict(self.trial.hardware)}
        facts: dict[str, Any] = {"command": command, "seed": 0, "sample_size": sample_size, "budget": budget}
        write_record(self.folder / "records" / f"{name}.json", self.read(name) | results, device=self.device, **facts)

    def checks(self) -> dict[str, Results]:
        "How each check stands. One that ran on another device or another torch does not count."
        machine = describe_hardware(self.device)
        here = [machine["device"], machine["torch"]]
        stored = self.read("checks")
        return {name: stored[name] if stored.get(name, {}).get("on") == here else NOT_REACHED for name in CHECKS}

    def note_check(self, name: str, results: Results) -> None:
        machine = describe_hardware(self.device)
        self.update("checks", self.checks() | {name: results | {"on": [machine["device"], machine["torch"]]}})


def _reason(error: Exception) -> str:
    traceback.print_exception(error)
    return f"{type(error).__name__}: {error}"[:2000]


def check(bundle: Bundle, names: list[str]) -> None:
    torch.set_num_threads(1)  # training is going on beside it
    for name in names:
        bundle.note_check(name, {"outcome": "running"})
        began = time.monotonic()
        try:
            results = {"outcome": "passed"} | CHECKS[name](bundle.trial)
        except Exception as error:
            results = {"outcome": "failed", "reason": _reason(error)}
        bundle.note_check(name, results | {"seconds": round(time.monotonic() - began, 1)})


def train(bundle: Bundle, until: float) -> None:
    "Go on with the run until a time. If compiling fails, go on without."
    trial = bundle.trial
    try:
        trial.train(bundle.folder, stop_after=max(0, until - time.time()), log_every=100, progress=True)
    except torch._dynamo.exc.TorchDynamoException as error:
        bundle.update("training", {"not_compiled": _reason(error)})
        train(replace(bundle, trial=replace(trial, hardware=replace(trial.hardware, compile=False))), until)
    except Exception as error:
        bundle.update("training", {"failure": _reason(error)})


def _progress(bundle: Bundle, info: dict[str, Any]) -> Results:
    "The run so far. Its speed is that of the latest logged steps, by when compiling and the checks should be over."
    metrics = read_metrics(bundle.folder)
    latest = zip(metrics[-11:], metrics[-11:][1:], strict=False)
    speeds = [(after["seconds"] - before["seconds"]) / (after["step"] - before["step"]) for before, after in latest]
    speed = median(speeds) if speeds else None
    return {"recipe": info["recipe"], "cost": info["cost"], "seconds_a_step": speed, "metrics": metrics}


def score(bundle: Bundle) -> None:
    "Add the weights so far to the learning curve, a few episodes of each score in turn."
    model = load(bundle.folder, device=bundle.device)
    bundle.update("training", _progress(bundle, model.info))
    step = str(model.info["cost"]["steps"])
    curve = bundle.read("training").get("scores", {})
    earlier = curve.get(step, {})
    episodes = {split: model.task.draw(SCORED_EPISODES, split) for split in ("train", "test")}
    marks: dict[str, list[Mark]] = {name: [] for name in SCORES}
    size = 1 if model.device.type == "cpu" else 128
    for first in range(0, SCORED_EPISODES, size):
        for name, (split, options) in SCORES.items():
            marks[name] += mark_episodes(model, episodes[split][first : first + size], **options)
            if len(marks[name]) > earlier.get(name, {}).get("episodes", 0):
                curve[step] = curve.get(step, {}) | {name: asdict(add_up(marks[name]))}
                bundle.update("training", {"scores": curve}, sample_size=len(marks[name]))

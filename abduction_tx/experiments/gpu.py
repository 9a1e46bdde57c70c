"""`reproduce gpu`: check the device, time a step, and go on with the `paper` preset, in slices of under nine
minutes.
"""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from abduction_tx.errors import AbductionError
from abduction_tx.evaluation import evaluate
from abduction_tx.experiments import device_checks
from abduction_tx.experiments.device_checks import Trial
from abduction_tx.experiments.isolation import in_fresh_process
from abduction_tx.experiments.settings import Job, OutOfTime, Settings
from abduction_tx.hardware import keep_freed_memory
from abduction_tx.records import read_record, write_record
from abduction_tx.solving import load
from abduction_tx.training.runs import read_metrics

SLICE_SECONDS = 510
CPU_CHANGES: dict[str, Any] = {"batch_size": 16}  # a rehearsal: a CPU has neither the memory nor the time for 1,024
SCORED_EPISODES = 200


@dataclass(frozen=True)
class Stage:
    measure: Callable[[Trial], dict[str, Any]]
    limit: float = 150  # seconds


CHECKS = {
    "train": Stage(device_checks.check_train),
    "resume": Stage(device_checks.check_resume),
    "float32": Stage(device_checks.check_float32),
    "bfloat16": Stage(device_checks.check_bfloat16),
    "solve": Stage(device_checks.check_solve),
    "search": Stage(device_checks.check_search),
    "full-arc": Stage(device_checks.check_full_arc),
    "step": Stage(device_checks.time_training, limit=240),
    "compile": Stage(device_checks.check_compile, limit=450),
}

_TIME_TO_STOP = 75  # seconds kept back to start a process, finish a step and save


def _go_on(run: Path, seconds: float, trial: Trial) -> dict[str, Any]:
    model = trial.train(run, stop_after=seconds)
    cost = model.info["cost"]
    return {
        "progress": f"step {cost['steps']:,} of {model.info['recipe']['steps']:,}",
        "finished": cost["steps"] == model.info["recipe"]["steps"],
        "cost": cost,
        "metrics": read_metrics(run),
    }


def _score(run: Path, split: str, search: str, episodes: int, trial: Trial) -> dict[str, Any]:
    model = load(run, device=trial.hardware.torch_device)
    return asdict(evaluate(model, split, episodes, search, progress=False))


def _scores(run: Path) -> dict[str, Stage]:
    return {
        f"{split}-{search}": Stage(partial(_score, run, split, search, SCORED_EPISODES), limit=450)
        for split in ("train", "test")
        for search in ("none", "gradient")
    }


def _measure(stage: Stage, trial: Trial) -> dict[str, Any]:
    keep_freed_memory()
    return stage.measure(trial)


class _Slice:
    "One call of the command, which ends by a deadline."

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.deadline = time.monotonic() + SLICE_SECONDS

    def record(self, stage: Stage, path: Path) -> None:
        "Run a stage and record its outcome, whatever that is."
        began = time.monotonic()
        if began + stage.limit > self.deadline:
            raise OutOfTime
        try:
            results = {"outcome": "passed"} | in_fresh_process(partial(_measure, stage, self.trial), stage.limit)
        except AbductionError as error:
            results = {"outcome": "failed", "reason": str(error)}
        self.write(path, results, seconds=round(time.monotonic() - began, 1))

    def go_on(self, run: Path, path: Path) -> None:
        "Train for the rest of the slice."
        limit = self.deadline - time.monotonic() - 1
        if limit < 2 * _TIME_TO_STOP:
            raise OutOfTime
        self.record(Stage(partial(_go_on, run, limit - _TIME_TO_STOP), limit), path)

    def write(self, path: Path, results: dict[str, Any], **budget: Any) -> None:
        device = str(self.trial.hardware.torch_device)
        command = f"abduction-tx reproduce gpu --device {device} --preset {self.trial.preset}"
        budget |= {"changes": self.trial.changes, "hardware": asdict(self.trial.hardware)}
        write_record(path, results, command=command, seed=0, sample_size=1, budget=budget, device=device)


def _results(path: Path) -> dict[str, Any]:
    return read_record(path)["results"] if path.exists() else {"outcome": "to do"}


def _summarise(this_slice: _Slice, names: list[str], path: Path) -> None:
    "Record and print how every stage stands, and fail if any has."
    outcomes = {}
    for name in names:
        results = _results(path.with_name(f"{name}.json"))
        outcomes[name] = results["outcome"]
        remark = results.get("reason") or results.get("progress", "")
        print(f"{name:15} {results['outcome']:8} {remark}".rstrip())
    this_slice.write(path, outcomes)
    failed = [name for name in names if outcomes[name] == "failed"]
    if failed:
        raise AbductionError(f"{', '.join(failed)} failed; see {path.parent}, and delete a record to try it again")
    if "to do" in outcomes.values():
        print("Run the command again to go on.")


def jobs(settings: Settings) -> list[Job]:
    "The checks that have no record, then the run or its scores, then the summary."
    kind = settings.hardware.torch_device.type
    folder = f"gpu/{kind}-{settings.preset}"  # so that a rehearsal's records never pass for a GPU's
    changes = {"accumulate": settings.accumulate} | (CPU_CHANGES if kind == "cpu" else {})
    this_slice = _Slice(Trial(settings.hardware, settings.preset, changes))

    def unrecorded(stages: dict[str, Stage]) -> list[Job]:
        return settings.missing({f"{folder}/{name}.json": partial(this_slice.record, stages[name]) for name in stages})

    run = settings.runs / folder
    run_record = settings.results / folder / "run.json"
    todo = unrecorded(CHECKS)
    if _results(run_record).get("finished"):
        todo += unrecorded(_scores(run))
    else:
        todo.append(Job(run_record, partial(this_slice.go_on, run)))
    names = [*CHECKS, "run", *_scores(run)]
    return [*todo, Job(settings.results / folder / "summary.json", partial(_summarise, this_slice, names))]

"""`reproduce race`: how much sooner our plain recipe learns `arc-short` than the paper's."""

from functools import partial
from pathlib import Path
from typing import Any

from abduction_tx.evaluation import evaluate
from abduction_tx.experiments.measurements import median_seconds
from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.records import write_record
from abduction_tx.tasks.registry import get_task
from abduction_tx.training.loop import train
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.runs import read_metrics
from abduction_tx.training.step import Learner

_TASK = "arc-short"
_RUNNERS: dict[str, dict[str, Any]] = {"paper": {"batch_size": 32, "steps": 15000}, "plain": {}}
_GOAL = 0.5
_SCORED_AT = 0.6
_TIMED_STEPS = 40


def steps_to_goal(history: list[dict[str, float]], goal: float = _GOAL) -> int | None:
    "The first line at the goal. The line at which a run pauses covers fewer steps, and does not count."
    regular = [entry for entry in history if entry["step"] % 50 == 0]
    return next((int(entry["step"]) for entry in regular if entry["accuracy"] >= goal), None)


def _run(settings: Settings, preset: str, goal: float = _GOAL) -> Path:
    "Train until the goal is reached, or the recipe ends. Returns the run's folder."
    folder = settings.runs / "race" / preset
    changes = _RUNNERS[preset]
    while not steps_to_goal(read_metrics(folder), goal):
        model = train(_TASK, folder, preset, hardware=settings.hardware, progress=False, stop_after=30, **changes)
        if model.info["cost"]["steps"] == model.info["recipe"]["steps"]:
            break
    return folder


def _score_paper(settings: Settings, search: str, path: Path) -> None:
    evaluate(_run(settings, "paper", _SCORED_AT), "train", 500, search, record=path, progress=False, steps=30)


def _race(settings: Settings, path: Path) -> None:
    histories = {preset: read_metrics(_run(settings, preset)) for preset in _RUNNERS}
    results = {}
    for preset, history in histories.items():
        task = get_task(_TASK)
        learner = Learner(task, make_recipe(task, preset, **_RUNNERS[preset]), settings.hardware)
        step_seconds = median_seconds(learner.step, _TIMED_STEPS)
        steps = steps_to_goal(history)
        results[preset] = {
            "steps": steps,
            "batch_size": learner.recipe.batch_size,
            "step_seconds": step_seconds,
            "seconds": steps and steps * step_seconds,
            "curve": {name: [round(entry[name], 4) for entry in history] for name in ("step", "accuracy", "live")},
        }
    budget = {"goal": _GOAL, "precision": str(settings.hardware.dtype).removeprefix("torch."), **_RUNNERS}
    device = str(settings.hardware.torch_device)
    command = "abduction-tx reproduce race"
    write_record(path, results, command=command, seed=0, sample_size=_TIMED_STEPS, budget=budget, device=device)


def jobs(settings: Settings) -> list[Job]:
    return settings.missing(
        {
            "arc-short/paper-train-none.json": partial(_score_paper, settings, "none"),
            "arc-short/paper-train-gradient.json": partial(_score_paper, settings, "gradient"),
            "arc-short/race.json": partial(_race, settings),
        }
    )

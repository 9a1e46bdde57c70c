"""How much sooner our plain recipe gets half of `arc-short`'s training rows right than the paper's.

Training can be stopped, resumed and share the machine, since only its steps count. The end times a step of each.
"""

from pathlib import Path
from typing import Any

from harness import Results, median_seconds, record, results_folder

from abduction_tx import evaluate, get_task, train
from abduction_tx.hardware import Hardware
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.runs import read_metrics
from abduction_tx.training.step import Learner

TASK = "arc-short"
RUNNERS: dict[str, dict[str, Any]] = {"paper": {"batch_size": 32, "steps": 15000}, "plain": {}}
GOAL = 0.5
TIMED_STEPS = 40
CPU = Hardware("cpu")


def steps_to(goal: float, history: list[dict[str, float]]) -> int | None:
    "The first line at the goal. The line at which a run pauses covers fewer steps, and does not count."
    regular = [entry for entry in history if entry["step"] % 50 == 0]
    return next((int(entry["step"]) for entry in regular if entry["accuracy"] >= goal), None)


def train_to(goal: float, preset: str) -> Path:
    "Train until the goal is reached, or the recipe ends. Returns the run's folder."
    folder = Path("runs", "race", preset)
    while not steps_to(goal, read_metrics(folder)):
        model = train(TASK, folder, preset, hardware=CPU, progress=False, stop_after=30, **RUNNERS[preset])
        if model.info["cost"]["steps"] == model.info["recipe"]["steps"]:
            break
    return folder


def timed(preset: str, history: list[dict[str, float]], repeats: int = TIMED_STEPS) -> Results:
    task = get_task(TASK)
    recipe = make_recipe(task, preset, **RUNNERS[preset])
    step_seconds = median_seconds(Learner(task, recipe, CPU).step, repeats)
    steps = steps_to(GOAL, history)
    return {
        "steps": steps,
        "batch_size": recipe.batch_size,
        "step_seconds": step_seconds,
        "seconds": steps and steps * step_seconds,
        "curve": {name: [round(entry[name], 4) for entry in history] for name in ("step", "accuracy", "live")},
    }


if __name__ == "__main__":
    folder = results_folder(__doc__) / TASK
    paper = train_to(0.6, "paper")  # a little further, to be scored as a model is
    evaluate(paper, "train", 500, "none", record=folder / "paper-train-none.json")
    histories = {preset: read_metrics(train_to(GOAL, preset)) for preset in RUNNERS}
    results = {preset: timed(preset, history) for preset, history in histories.items()}
    budget: dict[str, Any] = {"goal": GOAL, "precision": str(CPU.dtype).removeprefix("torch."), **RUNNERS}
    record(folder / "race.json", results, TIMED_STEPS, **budget)

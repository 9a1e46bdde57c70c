"""`reproduce confidence`: fit each shipped model's calibration, and write it into its `model.json`."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from abduction_tx.checkpoints import DESCRIPTION_FILE, description_text
from abduction_tx.confidence import SURPRISING, Calibration, Signs
from abduction_tx.episodes import Episode
from abduction_tx.experiments.outside import arc_agi, invented
from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.records import read_record, write_record
from abduction_tx.solutions import Solution
from abduction_tx.solving import Model, load
from abduction_tx.storage import shipped_folder
from abduction_tx.tasks.base import Task
from abduction_tx.tasks.registry import SHIPPED_MODELS

_OWN = 100  # episodes from each of a task's own splits
_SEED = 7
_OUTSIDE: dict[str | None, Callable[[], list[Episode]]] = {
    "rows": lambda: invented("tuning") + invented("study"),
    "grids": lambda: invented("grid-tuning") + invented("grid-study") + arc_agi("training"),
}
_EVERY = {"grids": 3, "arc": 3, "arc-plain": 5, "arc-lpn": 9, "arc-deterministic": 9}  # slow models get fewer
_CEILINGS = {"rows": 0.45}  # chosen, not fitted: a puzzle that contradicts itself should stay under a half


def _contradictory(episodes: list[Episode]) -> list[Episode]:
    "Each episode with an example of the next in place of one of its own. Half the time the query is the next's, too."
    spliced = []
    for number, (own, other) in enumerate(zip(episodes, episodes[1:], strict=False)):
        queries = other.queries if number % 2 else own.queries
        spliced.append(Episode((*own.examples[1:], other.examples[0]), queries))
    return spliced


def calibration_episodes(task: Task) -> list[Episode]:
    own = task.draw(_OWN, "train", _SEED) + task.draw(_OWN, "validation", _SEED + 1)
    fewer_examples = [replace(each, examples=each.examples[: 1 + number % 5]) for number, each in enumerate(own[::4])]
    return own + fewer_examples + _contradictory(own[:31]) + _OUTSIDE.get(task.kind, list)()


def _answers(model: Model, episodes: list[Episode]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    "The signs of each answer, whether it is right, and the number of its episode, for the episodes that fit."
    signs: list[Signs] = []
    right, groups = [], []
    for search in dict.fromkeys([model.solver().name, "none"]):
        for number, solution in enumerate(model.solve_many(episodes, search)):
            if isinstance(solution, Solution):
                signs += solution.signs
                right += [
                    made == query.output
                    for made, query in zip(solution.predictions, solution.episode.queries, strict=True)
                ]
                groups += [number // 2] * len(solution.signs)  # the two puzzles of an invented rule stay together
    return np.array(signs), np.array(right), np.array(groups)


def fit(name: str, settings: Settings, path: Path) -> None:
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold, cross_val_predict

    model = load(name, device=settings.hardware.torch_device)
    signs, right, groups = _answers(model, calibration_episodes(model.task)[:: _EVERY.get(name, 1)])
    signs, surprise = signs[:, :-1], signs[:, -1]
    regression = LogisticRegression(fit_intercept=False, max_iter=1000)  # the sign `always` is the intercept
    unseen = cross_val_predict(regression, signs, right, groups=groups, cv=GroupKFold(5), method="predict_proba")[:, 1]
    weights = regression.fit(signs, right).coef_[0].round(4).tolist()
    calibration = dict(zip(Signs._fields[:-1], weights, strict=True))
    if name in _CEILINGS:
        calibration["ceiling"] = _CEILINGS[name]
        unseen = np.where(surprise > SURPRISING, unseen.clip(max=_CEILINGS[name]), unseen)
    confident = unseen >= 0.8
    results = {
        "calibration": calibration,
        "accuracy": right.mean(),
        "mean_confidence": unseen.mean(),
        "confident": int(confident.sum()),
        "right_if_confident": right[confident].mean() if confident.any() else None,
    }
    budget = {"search": model.solver().options}
    command = "abduction-tx reproduce confidence"
    write_record(
        path, results, command=command, seed=_SEED, sample_size=len(right), budget=budget, device=str(model.device)
    )


def _install(record: Path, path: Path) -> None:
    "Put a record's calibration in the `model.json` at `path`."
    calibration: Calibration = read_record(record)["results"]["calibration"]
    description = json.loads(path.read_text(encoding="utf-8")) | {"calibration": calibration}
    path.write_text(description_text(description), encoding="utf-8", newline="\n")


def jobs(settings: Settings) -> list[Job]:
    todo = []
    for name in SHIPPED_MODELS:
        record = settings.results / "confidence" / f"{name}.json"
        if not record.exists():
            todo.append(Job(record, partial(fit, name, settings)))
            todo.append(Job(shipped_folder("pretrained") / name / DESCRIPTION_FILE, partial(_install, record)))
    return todo

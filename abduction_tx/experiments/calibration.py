"""`reproduce libraries` and `confidence`: what is worked out for a shipped model after training, and stored in it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from abduction_tx.checkpoints import model_folder, set_calibration, write_checkpoint
from abduction_tx.confidence import GUESS, Calibration, Signs, confidence
from abduction_tx.episodes import Episode
from abduction_tx.experiments.jobs import Job, Settings
from abduction_tx.experiments.outside import arc_agi, invented
from abduction_tx.search.library import EPISODES, choose_library
from abduction_tx.solutions import Solution
from abduction_tx.solving import Model, load
from abduction_tx.tasks.base import Task
from abduction_tx.tasks.registry import SHIPPED_MODELS

_SEED = 7
# Chains are slow, above all on a puzzle that none explains. So these get fewer episodes, and fewer rules from outside.
_FEWER = {"arc-plain": (50, 6), "arc-short": (70, 12), "arc": (40, 8), "arc-lpn": (30, 6), "arc-deterministic": (30, 6)}
_CAPPED = ("rows", "grids")  # their ceiling is chosen, not fitted: a puzzle that contradicts itself stays under a half


def families(task: Task, count: int = 100, outside_rules: int | None = None) -> list[list[Episode]]:
    """The episodes to fit on, each once. Those that derive from one episode or one invented rule are a family.

    A confidence is honest only on puzzles like those that it was fitted on. So some have fewer examples, some
    contradict themselves, and some are from outside. None is a test.
    """
    own = list(dict.fromkeys(task.draw(count, "train", _SEED) + task.draw(count, "validation", _SEED + 1)))
    found = defaultdict(list)
    for number, (one, other) in enumerate(zip(own[::2], own[1::2], strict=False)):
        family = found[str(number)] = [one, other]
        if number % 2:
            family.append(replace(one, examples=one.examples[: 1 + number // 2 % min(5, len(one.examples) - 1)]))
        if number % 3 == 0:  # with an example of the other in place of one of its own, and half the time its query
            family.append(Episode((*one.examples[1:], other.examples[0]), (other if number % 2 else one).queries))
    outside = invented("tuning") + invented("study") if task.kind == "rows" else []
    if task.kind == "grids":
        outside = invented("grid-tuning") + invented("grid-study") + arc_agi("training")
    by_rule = defaultdict(list)
    for episode in outside:  # `a-mirror-0` and `b-mirror-1` are puzzles of one rule, by two authors
        by_rule[re.sub(r"^\w-|-\d$", "", episode.id)].append(episode)
    rules = list(by_rule.values())
    return [*found.values(), *(rules if outside_rules is None else Random(_SEED).sample(rules, outside_rules))]


class Answer(NamedTuple):
    family: int
    search: str
    signs: Signs
    limit: float  # the most confidence that a solution allows it, whatever the calibration
    right: bool


def answers_of(model: Model, families: list[list[Episode]]) -> list[Answer]:
    "Each episode that fits the model is solved once: by lot, with the default search or with none."
    own = model.solver().name
    searches = [own, "gradient", "none"] if own == "chain" else [own, "none"]  # the paper's search is much used too
    lots = Random(_SEED)
    cases = defaultdict(list)
    for number, family in enumerate(families):
        for episode in family:
            cases[lots.choice(searches)].append((number, episode))
    certain = Model(replace(model.checkpoint, info=model.info | {"calibration": {"always": 100.0}}), model.device)
    answers = []
    for search, its_cases in cases.items():
        solutions = certain.solve_many([episode for _, episode in its_cases], search, look_up=False)
        for (number, episode), solution in zip(its_cases, solutions, strict=True):
            if isinstance(solution, Solution):
                each = zip(solution.signs, solution.confidence, solution.predictions, episode.queries, strict=True)
                for signs, limit, prediction, query in each:
                    answers.append(Answer(number, search, signs, limit, prediction == query.output))
    return answers


def fit(answers: list[Answer], fixed: Calibration) -> Calibration:
    names = [name for name in Signs._fields if name != "surprise"]  # the ceiling reads that; `always` is the intercept
    signs = [[getattr(answer.signs, name) for name in names] for answer in answers]
    regression = LogisticRegression(fit_intercept=False, max_iter=1000).fit(signs, [answer.right for answer in answers])
    return dict(zip(names, regression.coef_[0].round(4).tolist(), strict=True)) | fixed


def cross_validated(answers: list[Answer], fixed: Calibration) -> np.ndarray:
    "The confidence that a solution would give each answer, with a calibration that never saw the answer's family."
    claims = np.zeros(len(answers))
    for seen, unseen in GroupKFold(5).split(answers, groups=[answer.family for answer in answers]):
        calibration = fit([answers[index] for index in seen], fixed)
        for index in unseen:
            claims[index] = min(confidence(answers[index].signs, calibration), answers[index].limit)
    return claims


def _reliability(claims: np.ndarray, right: np.ndarray) -> dict[str, Any]:
    confident = claims >= 0.8
    return {
        "answers": len(claims),
        "accuracy": right.mean(),
        "mean_confidence": claims.mean(),
        "confident": int(confident.sum()),
        "right_if_confident": right[confident].mean() if confident.any() else None,
    }


def _calibrate(settings: Settings, name: str, path: Path) -> None:
    model = load(name, device=settings.hardware.torch_device)
    answers = answers_of(model, families(model.task, *_FEWER.get(name, ())))
    fixed = {"ceiling": GUESS} if name in _CAPPED else {}
    calibration = fit(answers, fixed)
    claims = cross_validated(answers, fixed)
    right = np.array([answer.right for answer in answers])
    searches = np.array([answer.search for answer in answers])
    by_search = {each: _reliability(claims[searches == each], right[searches == each]) for each in np.unique(searches)}
    set_calibration(model_folder(name), calibration)
    results = {"calibration": calibration, "by_search": by_search}
    settings.record(path, results, _SEED, len(answers), search=model.solver(look_up=False).options)


def _choose_library(settings: Settings, name: str, path: Path) -> None:
    model = load(name, device=settings.hardware.torch_device)
    recipe = model.info["recipe"]
    library = choose_library(model.network, model.task, recipe["split"], recipe["seed"])
    assert library is not None
    write_checkpoint(replace(model.checkpoint, library=library), model_folder(name))
    settings.record(path, {"entries": len(library.names), "labels": library.names}, recipe["seed"], EPISODES)


def library_jobs(settings: Settings) -> Iterator[Job]:
    for name in ("arc-plain", "arc-short"):
        yield Job(settings.results / name / "library.json", partial(_choose_library, settings, name))


def jobs(settings: Settings) -> Iterator[Job]:
    for name in SHIPPED_MODELS:
        yield Job(settings.results / "confidence" / f"{name}.json", partial(_calibrate, settings, name))

"""The jobs of a study. Each pulls in what it needs, and keeps it on disk: learning rates, a model, and its search."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from abduction_tx.errors import AbductionError
from abduction_tx.evaluation import Evaluation, evaluate, score
from abduction_tx.experiments.components import component_use
from abduction_tx.experiments.fine_tuning import fine_tune
from abduction_tx.experiments.jobs import Job, Settings
from abduction_tx.experiments.plan import EXPERIMENTS, Cell
from abduction_tx.experiments.variants import same_model, variants
from abduction_tx.records import read_record
from abduction_tx.solving import Model
from abduction_tx.storage import locked
from abduction_tx.tasks.registry import get_task
from abduction_tx.training.loop import train
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.runs import read_metrics

EPISODES = 500  # test episodes for each seed
FEWER_EPISODES = 200  # for Pattern on a CPU
VALIDATION = 140  # episodes on which the options of a search are chosen


def _choice(path: Path, key: str, kind: Any) -> Any:
    "What the trials that are recorded at `path` chose."
    results = read_record(path)["results"]
    if not isinstance(results, dict) or not isinstance(results.get(key), kind):
        raise AbductionError(f"{path}: not a record of these trials; delete it")
    return results[key]


def _train(settings: Settings, task: str, variant: str, folder: Path, factor: float, **more: Any) -> Model:
    "Train a variant, or finish doing so, with both learning rates multiplied by `factor`."
    changes = variants(task, settings.preset)[variant] | more
    recipe = make_recipe(get_task(task), settings.preset, **changes)
    changes |= {"rate": factor * recipe.rate, "muon_rate": factor * recipe.muon_rate}
    if settings.accumulate != 1:
        changes["accumulate"] = settings.accumulate
    return train(task, folder, settings.preset, hardware=settings.hardware, progress=sys.stderr.isatty(), **changes)


def _rate_factor(settings: Settings, task: str, arch: str) -> float:
    "The best of three trials, each a tenth of a run. Every training episode is new, so their losses are held out."
    task = "sraven-90" if task == "sraven-1" else task  # the two share their trials
    path = settings.results / task / arch / "rates.json"
    if not path.exists():
        steps = max(variants(task, settings.preset)[arch]["steps"] // 10, 1)
        with locked(settings.runs / task / arch):
            losses, costs = {}, []
            for factor in (1, 2, 0.5):
                folder = settings.runs / task / arch / f"rate-{factor}"
                costs.append(_train(settings, task, arch, folder, factor, steps=steps).info["cost"])
                losses[factor] = read_metrics(folder)[-1]["cross_entropy"]
            results = {"cross_entropy": losses, "factor": min(losses, key=losses.__getitem__)}
            settings.record(path, results, 0, len(losses), trials=costs)
    return _choice(path, "factor", int | float)


def _folder(settings: Settings, cell: Cell, seed: int) -> Path:
    return settings.runs / cell.task / same_model(cell.task, cell.variant, settings.preset) / f"seed-{seed}"


def _curve(folder: Path) -> list[float]:
    "The share of training outputs that were wholly right, in each twentieth of a run."
    shares = [entry["accuracy"] for entry in read_metrics(folder)]
    return [round(float(part.mean()), 4) for part in np.array_split(shares, min(20, len(shares)))]


@contextmanager
def _model(settings: Settings, cell: Cell, seed: int) -> Iterator[Model]:
    "A cell's model, trained if need be, and held against other processes."
    variant = same_model(cell.task, cell.variant, settings.preset)
    arch = variants(cell.task, settings.preset)[variant].get("arch", "abduction")
    factor = _rate_factor(settings, cell.task, arch) if cell.tunes_rates else 1
    folder = _folder(settings, cell, seed)
    with locked(folder):
        yield _train(settings, cell.task, variant, folder, factor, seed=seed)


def _score(model: Model, cell: Cell, episodes: int, seed: int, options: dict[str, Any]) -> Evaluation:
    if cell.method == "fine-tune":
        drawn = model.task.draw(episodes, cell.split, seed)
        return score([fine_tune(model, episode, cell.steps, **options) for episode in drawn])
    search = {"search": cell.method, "steps": cell.steps, **options} if cell.steps else {"search": "none"}
    return evaluate(model, cell.split, episodes, seed=seed, progress=sys.stderr.isatty(), **search)


def _try_searches(settings: Settings, model: Model, cell: Cell, path: Path) -> None:
    "Choose the rate of a model's search on validation episodes. The task's default wins a tie."
    tried: list[dict[str, Any]] = [{"rate": rate} for rate in (0.001, 0.003, 0.0003, 0.01)]
    if cell.method != "fine-tune":
        default = model.solver("gradient").options
        own = {"optimizer": default["optimizer"], "rate": default["rate"]}
        adams = [{"optimizer": "adam", "rate": rate} for rate in (0.1, 0.3, 0.03, 1.0)]
        tried = [own, *(options for options in adams if options != own)]
        cell = cell._replace(method="gradient", steps=default["steps"])
    scores = [_score(model, cell._replace(split="validation"), VALIDATION, 0, options).accuracy for options in tried]
    results = {"tried": tried, "accuracy": scores, "chosen": tried[scores.index(max(scores))]}
    settings.record(path, results, 0, VALIDATION, steps=cell.steps)


def _search_options(settings: Settings, cell: Cell) -> dict[str, Any]:
    variant = cell.search_of
    if variant is None or not cell.steps:
        return {}
    path = settings.results / cell.task / variant / ("fine-tune.json" if cell.method == "fine-tune" else "search.json")
    if not path.exists():
        with _model(settings, cell._replace(variant=variant), 0) as model:
            _try_searches(settings, model, cell, path)
    return _choice(path, "chosen", dict)


def _measure(settings: Settings, cell: Cell, seed: int, path: Path) -> None:
    options = _search_options(settings, cell)
    costly = cell.task.startswith("pattern")
    episodes = FEWER_EPISODES if costly and settings.hardware.torch_device.type == "cpu" else EPISODES
    with _model(settings, cell, seed) as model:
        began = time.process_time()
        results = asdict(_score(model, cell, episodes, seed, options))
        seconds = round(time.process_time() - began, 1)
        if len(results["by_rule"]) > 50:  # one or two episodes of each would say nothing
            del results["by_rule"]
        search = {"method": cell.method if cell.steps else "none", "steps": cell.steps, **options}
        training = {key: model.info[key] for key in ("recipe", "cost")}
        training["curve"] = _curve(_folder(settings, cell, seed))
        if cell.split == "train" and model.network.arch == "abduction":
            results["components"] = component_use(model, episodes, seed)
        training["parameters"] = model.network.parameter_count()
        settings.record(path, results, seed, episodes, search=search, core_seconds=seconds, training=training)


def record_path(settings: Settings, cell: Cell, seed: int) -> Path:
    variant = same_model(cell.task, cell.variant, settings.preset)
    search = f"{cell.method}-{cell.steps}" if cell.steps else "none"
    return settings.results / cell.task / variant / f"seed-{seed}" / f"{cell.split}-{search}.json"


def jobs(settings: Settings) -> Iterator[Job]:
    study = EXPERIMENTS[settings.experiment]
    for seed, cell in product(range(1 if study.one_seed else settings.seeds), study.cells):
        needs_designed_tokens = cell.variant == "lpn-sliced"
        if not (needs_designed_tokens and make_recipe(get_task(cell.task), settings.preset).model.plain_tokens):
            yield Job(record_path(settings, cell, seed), partial(_measure, settings, cell, seed), seed)

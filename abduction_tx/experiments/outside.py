"""The puzzles that none of our generators made, and the scores on those of them that nobody here has read."""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any, Literal

import numpy as np
from torch import Tensor

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.experiments.jobs import Job, Settings
from abduction_tx.io.files import read_episodes
from abduction_tx.marking import Mark, add_up, mark_episodes
from abduction_tx.models.abduction import token_losses
from abduction_tx.solving import Model, load
from abduction_tx.sources import training_budget
from abduction_tx.storage import shipped_folder
from abduction_tx.tasks.base import Batch
from abduction_tx.training.loop import train


def invented(part: Literal["study", "tuning", "unread", "familiar", "grid-study", "grid-tuning"]) -> list[Episode]:
    return list(read_episodes(shipped_folder("invented") / f"{part}.jsonl"))


def arc_agi(part: Literal["training", "evaluation"]) -> list[Episode]:
    if find_spec("arckit") is None:
        raise AbductionError("the tasks of ARC-AGI-1 come from another package; pip install arckit")
    import arckit

    training, evaluation = arckit.load_data("arcagi1")
    return [
        Episode(tuple(Pair(*pair) for pair in task.train), tuple(Pair(*pair) for pair in task.test), task.id)
        for task in (training if part == "training" else evaluation)
    ]


def is_small(episode: Episode) -> bool:
    grids = [grid for pair in episode.examples + episode.queries for grid in (pair.input, pair.output)]
    return all(max(np.array(grid).shape) <= 12 for grid in grids)


def blind_results(marks: list[Mark]) -> dict[str, Any]:
    "The score in two attempts, and each answer's confidence beside whether it was right."
    results = asdict(add_up(marks, attempts=2))
    del results["by_rule"]  # so that nobody learns from a record which test puzzles to aim at
    results["confidence"] = [round(query.confidence, 3) for mark in marks for query in mark.queries]
    results["right"] = [int(query.right) for mark in marks for query in mark.queries]
    return results


def _score(
    settings: Settings, make_model: Callable[[], Model], episodes: list[Episode], path: Path, **options: Any
) -> None:
    model = make_model()
    began = time.process_time()
    marks = mark_episodes(model, episodes, progress=sys.stderr.isatty(), attempts=2, **options)
    seconds = round(time.process_time() - began, 1)
    budget = {"search": model.solver(attempts=2, look_up=False, **options).options, "core_seconds": seconds}
    settings.record(path, blind_results(marks), 0, len(marks), **budget, training=training_budget(model.info))


def jobs(settings: Settings) -> Iterator[Job]:
    def job(record: str, model: str, episodes: list[Episode], **options: Any) -> Job:
        make_model = partial(load, model, device=settings.hardware.torch_device)
        return Job(settings.results / record, partial(_score, settings, make_model, episodes, **options))

    unread, arc = invented("unread"), arc_agi("evaluation")
    yield job("rows/unread.json", "rows", unread)
    yield job("rows/unread-no-search.json", "rows", unread, search="none")
    yield job("rows/unread-one-view.json", "rows", unread, search="none", views=1)
    yield job("rows/unread-arc-wide.json", "arc-wide", unread)
    yield job("rows/familiar.json", "rows", invented("familiar"))
    yield job("grids/arc-small.json", "grids", [task for task in arc if is_small(task)])
    yield job("grids/arc-large.json", "grids", [task for task in arc if not is_small(task)], search="none")


def guess_losses(model: Model, batch: Batch) -> Tensor:
    "−log p of each cell of the true answers, under the first guess: [episodes, queries, cells]."
    batch = batch.to(model.device)
    hypothesis = model.network.hypothesise(*batch.shown())
    inputs, answers = batch.inputs[:, batch.examples :], batch.outputs[:, batch.examples :]
    return token_losses(model.network.decode(hypothesis, inputs, answers), answers)


def _score_guesses(settings: Settings, make_model: Callable[[], Model], episodes: list[Episode], path: Path) -> None:
    "Record the share that is right, and the loss in nats on each true answer, which still tells when few are."
    model = make_model()
    score = add_up(mark_episodes(model, episodes, "none", views=1))
    batches = map(model.task.encode, episodes)
    losses = [round(guess_losses(model, batch).sum(-1).mean().item(), 2) for batch in batches]
    results = {"episodes": score.episodes, "accuracy": score.accuracy, "standard_error": score.standard_error}
    settings.record(path, results | {"losses": losses}, 0, len(episodes), training=training_budget(model.info))


def language_jobs(settings: Settings) -> Iterator[Job]:
    "A short run on each kind of random program, and each shipped model, on the puzzles that may be tuned on."
    puzzles = {
        "rows": {"tuning": invented("tuning")},
        "grids": {"grid-tuning": invented("grid-tuning"), "arc-training": list(filter(is_small, arc_agi("training")))},
    }
    for task, steps in {"rows": 2000, "grids": 1000}.items():
        folder = settings.runs / task / "language"
        models = {
            "short": partial(train, task, folder, "quick", hardware=settings.hardware, steps=steps),
            "shipped": partial(load, task, device=settings.hardware.torch_device),
        }
        for (model, make_model), (name, episodes) in product(models.items(), puzzles[task].items()):
            write = partial(_score_guesses, settings, make_model, episodes)
            yield Job(settings.results / "language" / f"{model}-{name}.json", write)

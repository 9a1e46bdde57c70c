"""`reproduce outside`: score `rows` and `grids` on the test sets that nobody here has read."""

import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from abduction_tx.episodes import Episode
from abduction_tx.experiments.outside import arc_agi, invented
from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.marking import Mark, add_up, mark_episodes
from abduction_tx.records import write_record
from abduction_tx.solving import Model, load
from abduction_tx.sources import training_budget

_ATTEMPTS = 2


def results_from(marks: list[Mark]) -> dict[str, Any]:
    queries = [query for each in marks for query in each.queries]
    results = asdict(add_up(marks, _ATTEMPTS))
    del results["by_rule"]  # so that nobody learns from a record which test puzzles to aim at
    return results | {
        "confidence": [round(query.confidence, 3) for query in queries],
        "right": [int(query.right) for query in queries],
    }


def record_scores(model: Model, episodes: list[Episode], path: Path, experiment: str, **options: Any) -> None:
    "Score a model in two attempts. `options` go to the search."
    began = time.process_time()
    marks = mark_episodes(model, episodes, progress=sys.stderr.isatty(), attempts=_ATTEMPTS, **options)
    budget = {
        "search": model.solver(attempts=_ATTEMPTS, **options).options,
        "core_seconds": round(time.process_time() - began, 1),
        "training": training_budget(model.info),
    }
    write_record(
        path,
        results_from(marks),
        command=f"abduction-tx reproduce {experiment}",
        seed=0,
        sample_size=len(marks),
        budget=budget,
        device=str(model.device),
    )


def is_small(episode: Episode) -> bool:
    grids = [grid for pair in episode.examples + episode.queries for grid in (pair.input, pair.output)]
    return all(max(np.shape(np.array(grid))) <= 12 for grid in grids)


def _arc_evaluation(small: bool) -> list[Episode]:
    return [episode for episode in arc_agi("evaluation") if is_small(episode) == small]


def jobs(settings: Settings) -> list[Job]:
    def scoring(name: str, puzzles: Callable[[], list[Episode]], **options: Any) -> Callable[[Path], None]:
        device = settings.hardware.torch_device
        return lambda path: record_scores(load(name, device=device), puzzles(), path, "outside", **options)

    unread = partial(invented, "unread")
    return settings.missing(
        {
            "rows/unread.json": scoring("rows", unread),
            "rows/unread-no-search.json": scoring("rows", unread, method="none"),
            "rows/unread-one-view.json": scoring("rows", unread, method="none", views=1),
            "rows/unread-arc-wide.json": scoring("arc-wide", unread),
            "grids/arc-small.json": scoring("grids", partial(_arc_evaluation, small=True)),
            "grids/arc-large.json": scoring("grids", partial(_arc_evaluation, small=False), method="none"),
        }
    )

"""Scores on model-written puzzles in letters, words and numbers, each by the model that `solve` would choose."""

import time
from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path

from abduction_tx.default_models import choose_model
from abduction_tx.experiments.jobs import Job, Settings
from abduction_tx.experiments.outside import blind_results
from abduction_tx.io.files import read_episodes
from abduction_tx.marking import mark_episodes
from abduction_tx.solving import load
from abduction_tx.storage import shipped_folder


def _score(settings: Settings, path: Path) -> None:
    load_once = cache(partial(load, device=settings.hardware.torch_device))
    began = time.process_time()
    marks = []
    for episode in read_episodes(shipped_folder("invented") / f"symbols-{path.stem}.jsonl"):
        marks += mark_episodes(load_once(choose_model(episode, load_once).name), [episode], attempts=2)
    results = blind_results(marks)
    results["unsuitable"] = len(results["unsuitable"])
    seconds = round(time.process_time() - began, 1)
    settings.record(path, results, 0, len(marks), search="each model's own", core_seconds=seconds)


def jobs(settings: Settings) -> Iterator[Job]:
    for writer, part in product(("moving", "open"), ("tuning", "unread")):
        yield Job(settings.results / "symbols" / f"{writer}-{part}.json", partial(_score, settings))

"""`reproduce sraven-ceiling`: the score of the exact solver on each split."""

import math
import time
from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.records import write_record
from abduction_tx.tasks.registry import get_task
from abduction_tx.tasks.sraven.bayes import answer_probabilities


def measure_ceiling(task: str, split: str = "test", episodes: int = 2000, seed: int = 0) -> dict[str, Any]:
    "The reference solver's score on the episodes that `evaluate` draws for a model trained with seed 0."
    right, right_if_independent, ambiguous = [], [], []
    by_rule = defaultdict(list)
    for episode in get_task(task).draw(episodes, split, seed):
        truth = episode.queries[0].output
        answers = list(answer_probabilities(episode))  # the likeliest comes first
        independent_answers = list(answer_probabilities(episode, independent=True))
        right.append(answers[0] == truth)
        right_if_independent.append(independent_answers[0] == truth)
        ambiguous.append(len(answers) > 1)
        by_rule[episode.id].append(answers[0] == truth)
    accuracy = fmean(right)
    return {
        "accuracy": accuracy,
        "independent_accuracy": fmean(right_if_independent),
        "ambiguous": fmean(ambiguous),
        "standard_error": math.sqrt(accuracy * (1 - accuracy) / episodes),
        "by_rule": {rule: [round(fmean(marks), 4), len(marks)] for rule, marks in sorted(by_rule.items())},
    }


def record_ceiling(task: str, split: str, path: Path, episodes: int = 2000) -> None:
    began = time.process_time()
    results = measure_ceiling(task, split, episodes)
    budget = {"core_seconds": round(time.process_time() - began, 2)}
    command = "abduction-tx reproduce sraven-ceiling"
    write_record(path, results, command=command, seed=0, sample_size=episodes, budget=budget)


def jobs(settings: Settings) -> list[Job]:
    cases = product(("sraven-90", "sraven-1"), ("test", "validation"))
    return settings.missing(
        {f"{task}/{split}-ceiling.json": partial(record_ceiling, task, split) for task, split in cases}
    )

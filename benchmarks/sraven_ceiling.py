"""The score of the exact solver on each split of SRAVEN."""

import math
import time
from collections import defaultdict
from itertools import product
from statistics import fmean

from harness import Results, record, results_folder

from abduction_tx.tasks.registry import get_task
from abduction_tx.tasks.sraven.bayes import answer_probabilities


def measure_ceiling(task: str, split: str, episodes: int) -> Results:
    "The reference solver's score on the episodes that `evaluate` draws for a model trained with seed 0."
    right, right_if_independent, ambiguous = [], [], []
    by_rule = defaultdict(list)
    for episode in get_task(task).draw(episodes, split, seed=0):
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


if __name__ == "__main__":
    folder = results_folder(__doc__)
    for task, split in product(("sraven-90", "sraven-1"), ("test", "validation")):
        began = time.process_time()
        results = measure_ceiling(task, split, 2000)
        seconds = round(time.process_time() - began, 2)
        record(folder / task / f"{split}-ceiling.json", results, 2000, core_seconds=seconds)

"""The episodes of each training step, which depend only on the recipe and the step's number."""

import numpy as np
import torch

from abduction_tx.tasks.base import Batch, Task
from abduction_tx.training.processes import process_place
from abduction_tx.training.recipes import Recipe

_EPISODES, HYPOTHESES = 0, 1  # two streams of random numbers


def step_seed(recipe: Recipe, step: int, part: int, stream: int) -> int:
    "A seed of its own for each part of each step, so that a run has no random state to save."
    return int(np.random.SeedSequence([recipe.seed, step, part, stream]).generate_state(1, np.uint64)[0])


class Parts(torch.utils.data.Dataset[list[Batch]]):
    "`parts[step]` is this process's share of that step's batch."

    def __init__(self, task: Task, recipe: Recipe) -> None:
        rank, processes = process_place()
        self.task = task
        self.recipe = recipe
        self.size = recipe.batch_size // (processes * recipe.accumulate)
        self.numbers = range(rank * recipe.accumulate, (rank + 1) * recipe.accumulate)

    def __getitem__(self, step: int) -> list[Batch]:
        difficulty = self.recipe.difficulty(step)
        parts = []
        for number in self.numbers:
            rng = np.random.default_rng(step_seed(self.recipe, step, number, _EPISODES))
            task = self.task.easier(difficulty, rng) if difficulty < 1 else self.task
            parts.append(task.training_batch(self.size, self.recipe.split, rng))
        return parts

"""`Dataset`: batches drawn from stored episodes, in place of a task's generator."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import torch

from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.tasks.base import PAD, Batch, Task
from abduction_tx.tasks.store import Split


def lay_out(task: Task, episode: Episode) -> Batch:
    "A batch of one, to learn from. Raises `AbductionError` if the task cannot take the episode."
    examples = len(episode.examples)
    if examples > task.most_examples:
        raise AbductionError(f"{examples} examples, but the {task.name} model takes 1 to {task.most_examples}")
    batch = task.encode(episode)
    if (batch.outputs == PAD).all(-1).any():
        raise AbductionError(f"the {task.name} model cannot write one of the answers, given these examples")
    pairs = examples + max(1, examples // 2)
    return Batch(batch.inputs[:, :pairs], batch.outputs[:, :pairs], examples)


def shape_of(batch: Batch) -> str:
    "Episodes can share a batch if this is the same."
    return f"{batch.examples} {list(batch.inputs.shape[1:])} {list(batch.outputs.shape[1:])}"


_VIEWS = 2**20
_CELLS_FOR_AN_EPISODE = 256  # in its inputs; a larger episode takes up several places in a batch


@dataclass
class Dataset(Task):
    "Stands in for a task where training draws its batches."

    task: Task
    stored: Split
    regroup: bool
    augment: float  # the share of episodes that are shown under a random view

    def varied(self, episode: Episode, rng: np.random.Generator) -> Episode:
        pairs = episode.examples + episode.queries
        shown = len(episode.examples)
        kept = 0 if self.regroup else shown
        order = [*range(kept), *kept + rng.permutation(len(pairs) - kept)]
        dealt = tuple(pairs[place] for place in order)
        view = int(rng.integers(1, _VIEWS)) if rng.random() < self.augment else 0
        return self.task.view(view).of(Episode(dealt[:shown], dealt[shown:]))

    def batch_of_one(self, episode: Episode, rng: np.random.Generator) -> Batch:
        "The episode varied, unless that would not fit the task or the batch."
        as_given = lay_out(self.task, episode)
        with suppress(AbductionError):
            varied = lay_out(self.task, self.varied(episode, rng))
            if shape_of(varied) == shape_of(as_given):
                return varied
        return as_given

    def training_batch(self, most: int, split: str, rng: np.random.Generator) -> Batch:
        "Up to `most` episodes of one shape. The first may be any episode, and the others are of its shape."
        first = int(rng.integers(1, self.stored.by_shape[-1].stop))
        alike = next(numbers for numbers in self.stored.by_shape if first in numbers)
        batches = [self.batch_of_one(episode, rng) for episode in self.stored.fetch([first])]
        count = min(most, max(1, most * _CELLS_FOR_AN_EPISODE // batches[0].inputs.numel()))
        others = self.stored.fetch(rng.integers(alike.start, alike.stop, count - 1))
        batches += [self.batch_of_one(episode, rng) for episode in others]
        inputs = torch.cat([batch.inputs for batch in batches])
        outputs = torch.cat([batch.outputs for batch in batches])
        return Batch(inputs, outputs, batches[0].examples)

"""`Dataset`: batches drawn from stored episodes, in place of a task's generator."""

# The task still decides how an episode becomes tensors, so a model that was trained on files needs neither them nor
# this.

from contextlib import suppress

import numpy as np

from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.tasks.base import PAD, Batch, Task
from abduction_tx.tasks.store import EpisodeStore, pair_key


def lay_out(task: Task, episode: Episode) -> Batch:
    "A batch of one, with a query for every two examples. Raises `AbductionError` if the task cannot take the episode."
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


class Dataset(Task):
    "Stands in for a task where training draws its batches."

    def __init__(self, task: Task, stored: EpisodeStore, regroup: bool, augment: float) -> None:
        self.task = task
        self.stored = stored
        self.regroup = regroup  # deal an episode's pairs anew into examples and queries?
        self.augment = augment  # the share of episodes that are shown under a random view
        self.held_out = {pair_key(query) for episode in stored.held_out for query in episode.queries}

    def varied(self, episode: Episode, rng: np.random.Generator) -> Episode:
        pairs = episode.examples + episode.queries
        shown = len(episode.examples)
        kept = 0 if self.regroup else shown
        order = [*range(kept), *kept + rng.permutation(len(pairs) - kept)]
        dealt = tuple(pairs[place] for place in order)
        view = int(rng.integers(1, _VIEWS)) if rng.random() < self.augment else 0
        return self.task.view(view).of(Episode(dealt[:shown], dealt[shown:]))

    def batch_of_one(self, episode: Episode, rng: np.random.Generator) -> Batch:
        "The episode varied, unless that would not fit the task or the batch, or would make a held-out pair."
        as_given = lay_out(self.task, episode)
        with suppress(AbductionError):
            varied = self.varied(episode, rng)
            batch = lay_out(self.task, varied)
            leaks = any(pair_key(pair) in self.held_out for pair in varied.examples + varied.queries)
            if shape_of(batch) == shape_of(as_given) and not leaks:
                return batch
        return as_given

    def training_batch(self, most: int, split: str, rng: np.random.Generator) -> Batch:
        "Up to `most` episodes of one shape. The first may be any episode, and the others are of its shape."
        first = int(rng.integers(1, self.stored.by_shape[-1].stop))
        alike = next(numbers for numbers in self.stored.by_shape if first in numbers)
        batches = [self.batch_of_one(episode, rng) for episode in self.stored.fetch([first])]
        count = min(most, max(1, most * _CELLS_FOR_AN_EPISODE // batches[0].inputs.numel()))
        others = self.stored.fetch(rng.integers(alike.start, alike.stop, count - 1))
        return Batch.join(batches + [self.batch_of_one(episode, rng) for episode in others])

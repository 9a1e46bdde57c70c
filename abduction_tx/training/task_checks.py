"""Tries a task out before it trains, so that a mistake in it is named at once and not after the run."""

import numpy as np
import torch

from abduction_tx.errors import AbductionError
from abduction_tx.solving import prepare
from abduction_tx.tasks.base import PAD, Batch, Task

_EPISODES = 8


def _fault(task: Task, batch: Batch) -> str | None:
    "What is wrong with a batch that `sample` gave, if anything."
    if not isinstance(batch, Batch):
        return f"a {type(batch).__name__}, not a Batch"
    sides = {"inputs": (batch.inputs, task.input_length), "outputs": (batch.outputs, task.output_length)}
    for side, (symbols, longest) in sides.items():
        if not isinstance(symbols, torch.Tensor) or symbols.dtype != torch.int64 or symbols.ndim != 3:
            return f"{side} that are not a tensor of int64, shaped [episodes, pairs, length]"
        if symbols.shape[:2] != (_EPISODES, batch.inputs.shape[1]) or not symbols.numel():
            return f"{side} of shape {list(symbols.shape)} for {_EPISODES} episodes of {batch.inputs.shape[1]} pairs"
        if symbols.shape[2] > longest:
            return f"{side} of length {symbols.shape[2]}, but its {side[:-1]}_length is {longest}"
        if symbols.min() < PAD or symbols.max() >= task.symbols:
            return f"{side} from {symbols.min()} to {symbols.max()}, but its symbols are 0 to {task.symbols - 1}"
    if not 0 < batch.examples < batch.inputs.shape[1]:
        return f"{batch.examples} examples in {batch.inputs.shape[1]} pairs; an episode needs an example and a query"
    if len(batch.rules) not in (0, _EPISODES):
        return f"{len(batch.rules)} rules for {_EPISODES} episodes"
    return None


def check_attributes(task: Task) -> None:
    for name, kind in {"name": str, "symbols": int, "input_length": int, "output_length": int}.items():
        if not isinstance(getattr(task, name, None), kind | np.integer) or not getattr(task, name):
            wanted = "a text" if kind is str else "a whole number above 0"
            raise AbductionError(f"the task {type(task).__name__} needs {name}, {wanted}")


def check_sample(task: Task, split: str) -> None:
    "Refuse a task whose episodes could not be trained on, or could not be solved afterwards."
    if type(task).sample is Task.sample:
        raise AbductionError(f"the task {task.name} has no sample method; write one, or give files")
    batch = task.sample(_EPISODES, split, np.random.default_rng(0))
    if fault := _fault(task, batch):
        raise AbductionError(f"the sample method of {task.name} gave {fault}")
    for episode in task.draw(_EPISODES, split):
        try:
            prepare(task, episode)
        except AbductionError as error:
            raise AbductionError(f"the task {task.name} refuses an episode that it drew: {error}") from error

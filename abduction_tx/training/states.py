"""All that resuming needs, in one file: the weights, the optimisers' running averages, the step and the cost."""

# No random state is stored, because every step derives its own from the seed. torch loads an optimiser's state without
# looking at it, and starts afresh wherever something is missing, so a file that is too old to have a seal is inspected.

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from abduction_tx.errors import AbductionError
from abduction_tx.sources import differences
from abduction_tx.storage import write_atomically
from abduction_tx.tensor_files import pack_tensors, read_tensors
from abduction_tx.training.muon import Muon
from abduction_tx.training.step import Learner

COSTS = ("seconds", "core_seconds")


def save_state(path: Path, learner: Learner, cost: dict[str, float], owner: dict[str, Any]) -> None:
    "Store the learner, and the `COSTS` so far."
    tensors = {f"network/{name}": tensor for name, tensor in learner.network.state_dict().items()}
    for number, optimizer in enumerate(learner.optimizers):
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer{number}/{index}/{name}": tensor for name, tensor in state.items()}
    progress = [learner.steps_done, *(cost[name] for name in COSTS)]
    tensors["progress"] = torch.tensor(progress, dtype=torch.float64)
    write_atomically(path, pack_tensors(tensors, owner))


_KEPT_BY: dict[type, set[str]] = {torch.optim.AdamW: {"step", "exp_avg", "exp_avg_sq"}, Muon: {"momentum"}}


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}


def _restore_optimizer(optimizer: torch.optim.Optimizer, tensors: dict[str, Tensor], steps_done: int) -> list[Tensor]:
    "Returns the parameters for which nothing was stored."
    states = {}
    stateless = []
    for index, parameter in enumerate(optimizer.param_groups[0]["params"]):
        state = _under(f"{index}/", tensors)
        if not state:
            stateless.append(parameter)
            continue
        averages = [tensor for name, tensor in state.items() if name != "step"]
        if state.keys() != _KEPT_BY[type(optimizer)] or any(tensor.shape != parameter.shape for tensor in averages):
            raise ValueError("the optimiser's tensors do not fit the network")
        if "step" in state and not 0 < state["step"] <= steps_done:
            raise ValueError("the optimiser is at another step")
        states[index] = state
    optimizer.load_state_dict(optimizer.state_dict() | {"state": states})
    return stateless


def _any_is_trained(learner: Learner, parameters: list[Tensor]) -> bool:
    "A task's adapter may have parameters that it never uses, and those rightly have no state."
    learner.backward(learner.parts[0])
    trained = any(parameter.grad is not None for parameter in parameters)
    learner.network.zero_grad()
    return trained


def restore_state(path: Path, learner: Learner, owner: dict[str, Any], sealed: bool) -> dict[str, float]:
    "Put the learner back as it was saved, and return the cost so far. Only old runs need not be `sealed`."
    tensors, stored_owner = read_tensors(path)
    if stored_owner is not None and (changed := differences(stored_owner, owner)):
        raise AbductionError(f"{path}: mismatched: it is the state of another run, with {changed}; restore this run's")
    if stored_owner is None and sealed:
        raise AbductionError(f"{path}: mismatched: it has no checksum, so this run did not write it; restore its own")
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise AbductionError(f"{path}: damaged: some numbers are NaN or infinite; restore it from a copy")
    stateless = []
    try:
        step, *costs = tensors["progress"].tolist()
        cost = dict(zip(COSTS, costs, strict=True))
        if not 0 < step <= learner.recipe.steps:
            raise ValueError("the step is outside the run")
        learner.network.load_state_dict(_under("network/", tensors))
        for number, optimizer in enumerate(learner.optimizers):
            stateless += _restore_optimizer(optimizer, _under(f"optimizer{number}/", tensors), int(step))
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise AbductionError(f"{path}: mismatched: it is not the state of the run in run.json; restore it") from error
    if stateless and stored_owner is None and _any_is_trained(learner, stateless):
        raise AbductionError(f"{path}: damaged: it lacks some of the optimiser's tensors; restore it from a copy")
    learner.steps_done = int(step)
    return cost

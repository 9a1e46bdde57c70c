"""Which shipped model answers an episode when none is named."""

from collections.abc import Callable
from typing import NamedTuple

import torch

from abduction_tx.episodes import Episode, Kind
from abduction_tx.errors import AbductionError
from abduction_tx.search.voting import hold_out
from abduction_tx.solving import Model, load, prepare
from abduction_tx.tasks.registry import get_task


class Choice(NamedTuple):
    "A model, and what it was chosen for."

    name: str
    puzzles: str
    reason: str = ""  # if there was another candidate

    def __str__(self) -> str:
        return f"Using the {self.name} model for {self.puzzles}{self.reason}."


_BY_KIND: dict[Kind, Choice] = {
    "rows": Choice("rows", "rows of colours"),
    "grids": Choice("grids", "grids of colours"),
    "words": Choice("grammar", "words"),
    "raven": Choice("sraven-90", "Raven's matrices"),
}


def _could_be_raven(episode: Episode) -> bool:
    "A matrix has two whole rows of panels, so one example can be predicted from the other."
    try:
        return prepare(get_task(_BY_KIND["raven"].name), episode).examples == 2
    except AbductionError:
        return False


@torch.no_grad()
def _held_out_loss(model: Model, episode: Episode) -> float:
    batch = prepare(model.task, episode).to(model.device)
    (held_out,) = hold_out(model.network, *batch.shown())
    return held_out.loss


def choose_model(episode: Episode, load: Callable[[str], Model] = load) -> Choice:
    """The model for an episode's kind. Pass a `load` that keeps its models, if there are many episodes.

    Two rows that give one may be a Raven's matrix or an ARC task. A shape is no evidence, so such an episode goes to
    the model that better predicts each example from the other.
    """
    if episode.kind != "raven":
        return _BY_KIND[episode.kind]
    if not _could_be_raven(episode):
        return _BY_KIND["grids"]
    candidates = [_BY_KIND["raven"], _BY_KIND["grids"]]
    better, worse = sorted(candidates, key=lambda choice: _held_out_loss(load(choice.name), episode))
    return better._replace(reason=f", since it predicts the examples from each other better than {worse.name}")

"""Which shipped model answers an episode when none is named."""

from collections.abc import Callable
from typing import NamedTuple

import torch

from abduction_tx.episodes import Episode, Kind
from abduction_tx.errors import AbductionError
from abduction_tx.io.lines import attempt
from abduction_tx.readings import read_all
from abduction_tx.search.voting import hold_out
from abduction_tx.solving import Model, load, prepare
from abduction_tx.symbols import cells_of, has_symbols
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


def _is_grammar(episode: Episode, load: Callable[[str], Model]) -> bool:
    "A grammar answers only for words that it was shown, and its meanings are seldom words of its own."
    shown = {word for example in episode.examples for word in cells_of(example.input)}
    meanings = {word for example in episode.examples for word in cells_of(example.output or ())}
    asked = {word for query in episode.queries for word in cells_of(query.input)}
    knows_all, is_apart = asked <= shown, not meanings & shown
    if knows_all and is_apart:
        return True
    if not asked & shown or not (knows_all or is_apart):
        return False
    if isinstance(attempt(prepare, get_task("grammar"), episode), AbductionError):
        return False
    readings = attempt(read_all, load("rows").checkpoint, episode)
    if isinstance(readings, AbductionError):
        return True
    if knows_all:
        return _held_out_loss(load("grammar"), episode) < readings[0].cost
    is_spelling = readings[0].renaming.unit == "characters" and readings[0].held_out.right >= 0.5
    return not is_spelling  # and then the grammar names the word that it lacks


def choose_model(episode: Episode, load: Callable[[str], Model] = load) -> Choice:
    """The model for an episode's kind. Pass a `load` that keeps its models, if there are many episodes.

    Two rows that give one may be a Raven's matrix or an ARC task. A shape is no evidence, so such an episode goes to
    the model that better predicts each example from the other. So do words that may or may not be a grammar.
    """
    if has_symbols(episode) and not (episode.kind == "words" and _is_grammar(episode, load)):
        name = "rows" if episode.kind in ("rows", "words") else "grids"
        return Choice(name, f"{name} of symbols")
    if episode.kind != "raven":
        return _BY_KIND[episode.kind]
    if not _could_be_raven(episode):
        return _BY_KIND["grids"]
    candidates = [_BY_KIND["raven"], _BY_KIND["grids"]]
    better, worse = sorted(candidates, key=lambda choice: _held_out_loss(load(choice.name), episode))
    return better._replace(reason=f", since it predicts the examples from each other better than {worse.name}")

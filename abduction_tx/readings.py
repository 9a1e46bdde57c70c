"""`Reading`: a renaming of a puzzle's symbols, with how well a network understands the puzzle under it."""

from typing import NamedTuple

import torch

from abduction_tx.checkpoints import Checkpoint
from abduction_tx.episodes import Episode, characters
from abduction_tx.errors import AbductionError
from abduction_tx.search.views import in_view
from abduction_tx.search.voting import HeldOut, hold_out
from abduction_tx.symbols import Renaming, cells_of, has_symbols, renamed, renamings, spelling_cost, split
from abduction_tx.tasks.base import Batch, Task
from abduction_tx.tasks.canvas import CanvasTask


class Reading(NamedTuple):
    renaming: Renaming
    held_out: HeldOut
    cost: float  # the loss on held-out examples, with that of spelling out their new symbols


def needs_renaming(task: Task, episode: Episode) -> bool:
    return isinstance(task, CanvasTask) and has_symbols(episode)


def fitting(task: Task, episode: Episode) -> dict[Renaming, Batch]:
    "The renamings under which an episode fits the task, of those that differ in colours. With none, it is refused."
    batches: dict[tuple[Episode, bool], tuple[Renaming, Batch]] = {}
    refusals = []
    for renaming in renamings(episode):
        try:
            colours = renamed(episode, renaming)
            task.encode(colours)  # so that a complaint counts examples in the user's order
            batches.setdefault((colours, renaming.case_only), (renaming, task.encode(colours.canonical())))
        except AbductionError as error:
            refusals.append(error)
    if not batches:
        raise refusals[0]
    return dict(batches.values())


@torch.no_grad()
def read_all(checkpoint: Checkpoint, episode: Episode) -> list[Reading]:
    "The best first. Each is judged in the better of two views."
    task, network = checkpoint.task, checkpoint.network
    readings: list[Reading] = []
    for renaming, batch in fitting(task, episode).items():
        views = Batch.join([in_view(task, batch, task.view(number)) for number in range(2)])
        held_out = min(hold_out(network, *views.to(next(network.parameters()).device).shown()))
        readings.append(Reading(renaming, held_out, held_out.loss + spelling_cost(episode, renaming)))
    return sorted(readings, key=lambda reading: reading.cost)


def unit_name(episode: Episode, renaming: Renaming) -> str:
    "What people would call the symbols that a renaming reads."
    pairs = episode.examples + episode.queries
    symbols = {str(cell) for pair in pairs for cell in cells_of(split(pair.input, renaming.unit))} - {" "}
    if renaming.unit != "characters" and all(symbol.removeprefix("-").isdecimal() for symbol in symbols):
        return "numbers"
    if all(len(characters(symbol)) == 1 for symbol in symbols):
        return "letters" if all(symbol[0].isalpha() for symbol in symbols) else "characters"
    if all(symbol.isalpha() for symbol in symbols):
        return "words"
    return "words, numbers and signs" if renaming.unit == "runs" else "words" if episode.text else "symbols"

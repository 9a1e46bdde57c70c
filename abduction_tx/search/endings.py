"""The beginnings of chains, and the two ways to end one. `search.chain` decides which to try."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor

from abduction_tx.models.base import Network
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.search.answers import Found, Library, rows_at_once
from abduction_tx.search.library import try_out
from abduction_tx.search.voting import hold_out

OWN = "a rule read from the examples"  # the name of a step that the encoder proposed
_PENALTY = 2.0  # nats, for each further step, and for one that the encoder proposed after seeing the outputs
_SHORTLIST = 12  # endings that are scored on every example
_GROUP = 8  # states that are worked on together


@dataclass(frozen=True)
class Puzzle:
    "What a search for one episode's chain works with."

    network: Network
    library: Library
    outputs: Tensor  # the examples': [examples, cells]

    @property
    def busiest(self) -> int:
        "The example whose output changes most often from cell to cell. It tells most chains apart."
        return int((self.outputs.diff() != 0).sum(-1).argmax())


class State(NamedTuple):
    "The beginning of a chain."

    entries: tuple[int, ...]  # places in the library
    rows: Tensor  # what they make of the examples' inputs


class Candidate(NamedTuple):
    "A whole chain."

    state: State
    last: Mixture
    name: str  # of the last step
    wrong: int  # how many examples it fails on
    loss: float

    @property
    def badness(self) -> tuple[int, float]:
        return self.wrong, self.loss + _PENALTY * (len(self.state.entries) + (self.name == OWN))

    def found(self, library: Library) -> Found:
        before = tuple(library.hypotheses[[entry]] for entry in self.state.entries)
        names = (*(library.names[entry] for entry in self.state.entries), self.name)
        return Found(self.last, before=before, names=() if names == (OWN,) else names)


def _applied(network: Network, hypotheses: Mixture, rows: Tensor) -> Tensor:
    "H(x) for rows [hypotheses, rows, cells], a few at a time."
    size = max(1, rows_at_once(network, rows.shape[-1]) // len(rows))
    return torch.cat([network.predict(hypotheses, some, rows.shape[-1]) for some in rows.split(size, 1)], 1)


def extend(puzzle: Puzzle, states: list[State], seen: set[bytes]) -> list[State]:
    "Every state followed by every entry, keeping only those that lead to rows not `seen` before."
    rows = torch.cat([state.rows for state in states]).expand(len(puzzle.library.names), -1, -1)
    results = _applied(puzzle.network, puzzle.library.hypotheses, rows).unflatten(1, (len(states), -1))
    longer = []
    for state, by_entry in zip(states, results.unbind(1), strict=True):
        for entry, result in enumerate(by_entry):
            key = result.cpu().numpy().tobytes()
            if key not in seen:
                seen.add(key)
                longer.append(State((*state.entries, entry), result))
    return longer


def own_endings(puzzle: Puzzle, states: list[State], held_out: bool = False) -> list[Candidate]:
    """Each state with the encoder's proposal for its last step, the lowest loss first.

    A large encoder can fit the outputs by rote, so with `held_out` it must predict each example from the others.
    """
    network, outputs = puzzle.network, puzzle.outputs
    endings = []
    size = max(1, rows_at_once(network, outputs.shape[-1]) // len(outputs))
    for some in _groups(states, size):
        inputs = torch.stack([state.rows for state in some])
        proposals = network.hypothesise(inputs, outputs.expand_as(inputs))
        if held_out:
            wrong = [len(outputs)] * len(some)  # so that the search goes on
            losses = [len(outputs) * score.loss for score in hold_out(network, inputs, outputs.expand_as(inputs))]
        else:
            tried = try_out(network, proposals, inputs, outputs)
            wrong, losses = (~tried.right).sum(1).tolist(), tried.losses.sum(1).tolist()
        endings += [Candidate(state, proposals[[i]], OWN, wrong[i], losses[i]) for i, state in enumerate(some)]
    return sorted(endings, key=lambda ending: ending.loss)


def _groups(items: list[Any], size: int) -> list[list[Any]]:
    return [items[first : first + size] for first in range(0, len(items), size)]


def known_endings(puzzle: Puzzle, states: list[State]) -> list[Candidate]:
    "The likeliest entries as the last step after any of these states: ranked on one example, and then scored on all."
    network, library, outputs = puzzle.network, puzzle.library, puzzle.outputs
    rows = torch.stack([state.rows for state in states])
    on_one = try_out(network, library.hypotheses, rows[:, puzzle.busiest], outputs[puzzle.busiest]).losses
    entries, places = torch.unravel_index(on_one.flatten().argsort(stable=True)[:_SHORTLIST], on_one.shape)
    tried = try_out(network, library.hypotheses[entries], rows[places], outputs)
    scores = zip(entries.tolist(), places, (~tried.right).sum(1).tolist(), tried.losses.sum(1).tolist(), strict=True)
    return [
        Candidate(states[place], library.hypotheses[[entry]], library.names[entry], wrong, loss)
        for entry, place, wrong, loss in scores
    ]


def promising(puzzle: Puzzle, states: list[State], seen: set[bytes]) -> list[State]:
    "The best few of `extend`'s results. They are picked on one example, and only they are worked out for the rest."
    one = slice(puzzle.busiest, puzzle.busiest + 1)
    longer = extend(puzzle, [State(state.entries, state.rows[one]) for state in states], seen)
    best = [ending.state for ending in own_endings(replace(puzzle, outputs=puzzle.outputs[one]), longer)[:_GROUP]]
    if not best:
        return []
    before = torch.stack([dict(states)[state.entries[:-1]] for state in best])
    after = _applied(puzzle.network, puzzle.library.hypotheses[[state.entries[-1] for state in best]], before)
    return [State(state.entries, rows) for state, rows in zip(best, after, strict=True)]


def deeper(puzzle: Puzzle, states: list[State], seen: set[bytes], held_out: bool) -> Iterator[list[Candidate]]:
    "States of one more step, with the encoder's endings. They come in groups, the most promising first."
    if len(states) == 1:
        yield from _groups(own_endings(puzzle, extend(puzzle, states, seen), held_out), _GROUP)
        return
    for some in _groups(states, _GROUP):
        if longer := promising(puzzle, some, seen):
            yield own_endings(puzzle, longer, held_out)

"""`convene`: gather the voters for some episodes, and spend more on those that stay unsure."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import torch

from abduction_tx.progress import Bar
from abduction_tx.search.base import FirstGuess, Search
from abduction_tx.search.chain import ChainSearch
from abduction_tx.search.voters import HeldOut, Viewed, Voter, examples_of, hold_out, make_voters, rows_at_once
from abduction_tx.search.voting import rank
from abduction_tx.tasks.base import Batch, Task

_SURE = 0.95
_VOTES_OF_A_CHAIN = 3  # it is found in one view, and stands against many


@dataclass
class _Panel:
    batch: Batch
    voters: list[Voter] = field(default_factory=list)


@dataclass
class _Seat:
    panel: _Panel
    episode: Viewed
    held_out: HeldOut | None = None  # if it is known already


def _fill(seats: list[_Seat], search: Search, bar: Bar) -> None:
    "Add a voter to each seat's panel."
    bar.total = (bar.total or 0) + len(seats)
    for some in _in_parts(seats, search):
        episodes = [seat.episode for seat in some]
        inputs, outputs = examples_of(episodes)
        checks = [seat.held_out for seat in some if seat.held_out] or hold_out(search.network, inputs, outputs)
        for seat, voter in zip(
            some, make_voters(search.network, episodes, search(inputs, outputs), checks), strict=True
        ):
            seat.panel.voters.append(voter)
        bar.update(len(some))


def _in_parts(seats: list[_Seat], search: Search) -> Iterator[list[_Seat]]:
    if seats:
        size = episodes_at_once(search, seats[0].panel.batch)
        yield from (seats[first : first + size] for first in range(0, len(seats), size))


def episodes_at_once(search: Search, batch: Batch) -> int:
    return max(1, rows_at_once(search.network, batch.inputs.shape[-1]) // batch.examples)


def _is_sure(panel: _Panel, task: Task, search: Search) -> bool:
    if not any(voter.held_out.right == 1 for voter in panel.voters):
        return False
    queries = range(panel.batch.examples, panel.batch.inputs.shape[1])
    firsts = (rank(task, search.network.adapter, panel.voters, query)[0] for query in queries)
    return all(first.log_probability > math.log(_SURE) for first in firsts)


def _least_loss(panel: _Panel) -> float:
    return min(voter.held_out.loss for voter in panel.voters)


def _is_hopeless(panel: _Panel, search: Search) -> bool:
    return 0 < search.config.give_up < _least_loss(panel)


def _best_read(panel: _Panel, search: Search) -> list[Voter]:
    "The voters whose views are worth searching."
    if not search.suits_views:
        return panel.voters[:1]
    return sorted(panel.voters, key=lambda voter: voter.held_out.loss)[: search.config.searched_views]


def _add_chain(panel: _Panel, search: ChainSearch) -> None:
    "Let a chain vote, weighed by how well its last step is read from the rows that the steps before it leave."
    episode = Viewed(panel.batch)
    inputs, outputs = examples_of([episode])
    (chain,) = search(inputs, outputs)
    if len(chain.links) > 1:
        (voter,) = make_voters(search.network, [episode], [chain], [HeldOut()])
        before_the_last = voter.stages[-2][None, : panel.batch.examples]
        (held_out,) = hold_out(search.network, before_the_last, outputs)
        panel.voters += [replace(voter, held_out=held_out)] * _VOTES_OF_A_CHAIN


@torch.no_grad()
def convene(
    task: Task, search: Search, batches: list[Batch], bar: Bar, library: Batch | None = None
) -> list[list[Voter]]:
    "The voters for each of some episodes of one shape. The `bar` counts them. Chains need a `library`."
    panels = [_Panel(batch) for batch in batches]
    views = list(dict.fromkeys(map(task.view, range(search.config.views))))
    if len(views) == 1:
        _fill([_Seat(panel, Viewed(panel.batch)) for panel in panels], search, bar)
        return [panel.voters for panel in panels]
    first_guess = FirstGuess(search.network, search.config, None)
    unsure = panels
    for some_views in (views[:2], views[2:]):
        seats = [_Seat(panel, Viewed.of(task, panel.batch, view)) for panel in unsure for view in some_views]
        _fill(seats, first_guess, bar)
        unsure = [panel for panel in unsure if not (_is_sure(panel, task, search) or _is_hopeless(panel, search))]
    if not isinstance(search, FirstGuess):
        seats = [_Seat(panel, best.episode, best.held_out) for panel in unsure for best in _best_read(panel, search)]
        _fill(seats, search, bar)
        misread = [panel for panel in unsure if 0 < search.config.chain_above < _least_loss(panel)]
        if misread and library is not None:
            chain_search = ChainSearch(search.network, search.config, library)
            for panel in misread:
                _add_chain(panel, chain_search)
    return [panel.voters for panel in panels]

"""`replay`: a solution, with every step of the search that led to it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch
from torch import Tensor

from abduction_tx.episodes import Episode
from abduction_tx.models.abduction import token_losses
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.search.answers import Found, decode_answers, join, rows_at_once
from abduction_tx.search.base import Search
from abduction_tx.search.options import Voting
from abduction_tx.search.views import in_view
from abduction_tx.search.voting import Voter, rank
from abduction_tx.solutions import Solution, make_solution
from abduction_tx.solver import make_solver
from abduction_tx.solving import Model, find_voters, prepare_for
from abduction_tx.tasks.base import Batch


@dataclass(frozen=True)
class Replay:
    "Step 0 is where the search began."

    solution: Solution  # what `Model.solve` gives
    frames: tuple[Solution, ...]  # what the hypothesis of each step would give alone
    path: Mixture  # those hypotheses, or of chains their last links: [steps, components, ...]
    losses: Tensor  # −Σᵢ log p(yᵢ | xᵢ, H): [steps]
    best: int  # the step that the search returned


def _behind_the_answer(model: Model, voters: list[Voter], query: int) -> Voter:
    "Of the voters that proposed the winning answer, the winner, unless only others were searched."
    ranked = partial(rank, model.task, model.network.adapter, pair=query)
    best = ranked(voters)[0]
    agreeing = [voter for voter in voters if torch.equal(ranked([voter])[0].symbols, best.symbols)]
    return next((voter for voter in (best.voter, *agreeing) if voter.answer.found.steps), best.voter)


def _is_same(one: Found, other: Found) -> bool:
    return one.names == other.names and torch.equal(one.hypothesis.vectors, other.hypothesis.vectors)


@torch.no_grad()
def replay(model: Model, episode: Episode, search: str | Search | None = None, **options: Any) -> Replay:
    "Solve as `Model.solve` does, and keep the search behind the answer to the first query."
    solver = make_solver(model.checkpoint, search, options, keep_path=True)
    batch, renaming = prepare_for(model, solver, episode)
    (voters,) = find_voters(model, solver, [batch])
    solved = partial(
        make_solution, model.checkpoint, episode, search=solver.name, start=solver.start, renaming=renaming
    )

    voter = _behind_the_answer(model, voters, batch.examples)
    found = voter.answer.found
    path = found.path if any(_is_same(each, found) for each in found.path) else (*found.path, found)
    batch = in_view(model.task, batch, voter.view)
    answers = []
    size = rows_at_once(model.network, batch.inputs.shape[-1])
    for first in range(0, len(path), size):
        some = path[first : first + size]
        answers += decode_answers(model.network, some, Batch.join([batch] * len(some)))

    frames = [solved([replace(voter, answer=answer)], voting=Voting(look_up=False)) for answer in answers]
    losses = []
    for answer in answers:
        inputs, outputs = replace(batch, inputs=answer.last_inputs[None]).shown()
        log_probs = model.network.decode_in_parts(answer.found.hypothesis, inputs, outputs)
        losses.append(token_losses(log_probs, outputs).sum())
    best = next(step for step, each in enumerate(path) if _is_same(each, found))
    mixtures = join([each.hypothesis for each in path])
    return Replay(solved(voters, voting=solver.voting), tuple(frames), mixtures, torch.stack(losses).cpu(), best)

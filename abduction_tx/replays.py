"""`replay`: a solution, with every step of the search that led to it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch
from torch import Tensor

from abduction_tx.episodes import Episode
from abduction_tx.models.abduction import token_losses
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.search.answers import decode_answers, rows_at_once
from abduction_tx.search.options import Voting
from abduction_tx.search.views import in_view
from abduction_tx.search.voting import Voter, rank
from abduction_tx.solutions import Solution, make_solution
from abduction_tx.solver import make_solver
from abduction_tx.solving import Model, find_voters, prepare
from abduction_tx.tasks.base import Batch


@dataclass(frozen=True)
class Replay:
    "Step 0 is where the search began. Of a chain, it is the last link that moves."

    solution: Solution  # what `Model.solve` gives
    frames: tuple[Solution, ...]  # what the hypothesis of each step would give alone
    path: Mixture  # those hypotheses: [steps, components, ...]
    losses: Tensor  # −Σᵢ log p(yᵢ | xᵢ, H): [steps]
    best: int  # the step that the search returned


def _behind_the_answer(model: Model, voters: list[Voter], query: int) -> Voter:
    "Of the voters that proposed the winning answer, the winner, unless only others were searched."
    ranked = partial(rank, model.task, model.network.adapter, pair=query)
    best = ranked(voters)[0]
    agreeing = [voter for voter in voters if torch.equal(ranked([voter])[0].symbols, best.symbols)]
    return next((voter for voter in (best.voter, *agreeing) if voter.answer.found.steps), best.voter)


@torch.no_grad()
def replay(model: Model, episode: Episode, search: str | None = None, **options: Any) -> Replay:
    "Solve as `Model.solve` does, and keep the search behind the answer to the first query."
    solver = make_solver(model.checkpoint, search, options, keep_path=True)
    batch = prepare(model.task, episode).to(model.device)
    (voters,) = find_voters(model, solver, [batch])
    solution = make_solution(model.checkpoint, episode, voters, solver.name, solver.voting)

    voter = _behind_the_answer(model, voters, batch.examples)
    found = voter.answer.found
    path = found.path or found.hypothesis
    batch = in_view(model.task, batch, voter.view)
    last_inputs = voter.answer.between[-1][None] if voter.answer.between else batch.inputs
    inputs, outputs = replace(batch, inputs=last_inputs).shown()
    steps = [replace(found, hypothesis=path[step : step + 1], steps=step) for step in range(len(path.vectors))]

    answers = []
    size = rows_at_once(model.network, inputs.shape[-1])
    for first in range(0, len(steps), size):
        some = steps[first : first + size]
        answers += decode_answers(model.network, some, Batch.join([batch] * len(some)))
    alone = [[replace(voter, answer=answer)] for answer in answers]
    frames = [make_solution(model.checkpoint, episode, each, solver.name, Voting(look_up=False)) for each in alone]
    decode = model.network.decode_in_parts
    losses = [token_losses(decode(step.hypothesis, inputs, outputs), outputs).sum() for step in steps]
    best = (path.vectors - found.hypothesis.vectors).abs().amax((1, 2)).argmin()
    return Replay(solution, tuple(frames), path, torch.stack(losses).cpu(), int(best))

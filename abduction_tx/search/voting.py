"""Rank whole answers by the probability that the voters give them."""

from typing import NamedTuple

import torch
from torch import Tensor

from abduction_tx.models.abduction import token_losses
from abduction_tx.search.voters import Voter, trimmed
from abduction_tx.tasks.base import Adapter, Task


class Ranked(NamedTuple):
    "An answer to one query."

    symbols: Tensor  # [length], in view 0
    log_probability: float
    share: float  # of the voters' weight that proposed it
    voter: Voter  # the one that finds it likeliest


def _log_weights(voters: list[Voter]) -> Tensor:
    losses = torch.tensor([voter.held_out.loss for voter in voters])
    explains = torch.tensor([voter.explains for voter in voters])
    return (-torch.log(losses + 0.05) - torch.where(explains, 0.0, 2.0)).log_softmax(0)


def _runners_up(adapter: Adapter, log_probs: Tensor, count: int) -> Tensor:
    "The answers that a voter would give if, in turn, each of its closest calls went the other way: [count, length]."
    top_two = log_probs.topk(2)
    closest = (top_two.values[:, 0] - top_two.values[:, 1]).argsort(stable=True)[:count]
    changed = log_probs.repeat(len(closest), 1, 1)
    changed[torch.arange(len(closest)), closest, top_two.indices[closest, 0]] = -1e4
    return adapter.choose(changed)


def _scored(task: Task, voters: list[Voter], pair: int, answers: Tensor, proposals: Tensor) -> list[Ranked]:
    "Each different one of `answers` [answers, length], best first."
    answers = trimmed(answers, task).unique(dim=0)
    log_weights = _log_weights(voters)
    losses = []
    for voter in voters:
        in_view = task.redraw(answers, voter.episode.view.apply)
        losses.append(token_losses(voter.log_probs[pair].expand(len(answers), -1, -1), in_view).sum(-1))
    votes = log_weights - torch.stack(losses, 1).cpu()  # [answers, voters]
    proposed = (answers[:, None] == trimmed(proposals, task)).all(-1).cpu()
    shares = (proposed * log_weights.exp()).sum(1)
    backers = votes.masked_fill(~proposed & proposed.any(1, keepdim=True), -torch.inf).argmax(1)
    backing = [voters[index] for index in backers.tolist()]
    ranked = map(Ranked, answers, votes.logsumexp(1).tolist(), shares.tolist(), backing)
    return sorted(ranked, key=lambda answer: -answer.log_probability)


def rank(task: Task, adapter: Adapter, voters: list[Voter], pair: int, runners_up: int = 0) -> list[Ranked]:
    "The voters' answers for one `pair` of an episode, best first. After the best, some near misses of it compete too."
    proposals = torch.cat([task.redraw(voter.stages[-1][pair][None], voter.episode.view.undo) for voter in voters])
    best, *others = _scored(task, voters, pair, proposals, proposals)
    if runners_up:
        near = _runners_up(adapter, best.voter.log_probs[pair], runners_up)
        everything = torch.cat([proposals, task.redraw(near, best.voter.episode.view.undo)])
        ranked = _scored(task, voters, pair, everything, proposals)
        others = [answer for answer in ranked if not torch.equal(answer.symbols, best.symbols)]
    return [best, *others]

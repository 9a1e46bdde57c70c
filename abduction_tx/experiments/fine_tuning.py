"""The obvious rival to search: move the weights, and leave the hypothesis alone."""

from copy import deepcopy

import torch

from abduction_tx.episodes import Episode
from abduction_tx.models.abduction import rows_right, token_losses
from abduction_tx.search.answers import Found, decode_answers
from abduction_tx.search.options import SearchConfig, Voting
from abduction_tx.search.voting import HeldOut, Voter
from abduction_tx.solutions import Solution, make_solution
from abduction_tx.solving import Model, prepare


def fine_tune(model: Model, episode: Episode, steps: int, rate: float) -> Solution:
    "Hold the first guess still, and fit a copy of the decoder to the examples. Stops and chooses as search does."
    batch = prepare(model.task, episode).to(model.device)
    network = deepcopy(model.network)
    inputs, outputs = batch.shown()
    hypothesis = network.hypothesise(inputs, outputs).detach()
    weights = [
        weight.requires_grad_() for name, weight in network.named_parameters() if not name.startswith("encoder.")
    ]
    optimizer = torch.optim.Adam(weights, rate, betas=(0.9, 0.9), fused=True)
    best_rank = (True, torch.inf)  # as in search: explaining the examples comes first, then a low loss
    kept = [weight.detach().clone() for weight in weights]
    for step in range(steps + 1):
        log_probs = network.decode(hypothesis, inputs, outputs)
        loss = token_losses(log_probs, outputs).sum()
        fits = bool(rows_right(log_probs.argmax(-1), outputs).all())
        rank = (not fits, loss.item())
        if rank < best_rank:
            best_rank = rank
            kept = [weight.detach().clone() for weight in weights]
        if step == steps or (fits and loss < SearchConfig.tolerance):
            break
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    for weight, value in zip(weights, kept, strict=True):
        weight.requires_grad_(False).copy_(value)
    (answer,) = decode_answers(network, [Found(hypothesis, step)], batch)
    return make_solution(model.checkpoint, episode, [Voter(answer, HeldOut())], "fine-tune", Voting(look_up=False))

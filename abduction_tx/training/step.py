"""The loss of Eq. 5, and the `Learner` that turns it into one update of the weights."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from abduction_tx.hardware import Hardware
from abduction_tx.models.abduction import average, rows_right, token_losses
from abduction_tx.models.base import Network
from abduction_tx.models.blocks import DecoderBlock, EncoderBlock, fuse_attention
from abduction_tx.models.every_pair import decode_from_others
from abduction_tx.models.registry import build_network
from abduction_tx.nvib.dirichlet import Mixture, Posterior
from abduction_tx.nvib.kl import normalised_kl
from abduction_tx.search.gradient import search_in_training
from abduction_tx.tasks.base import PAD, Batch, Task
from abduction_tx.training.muon import Muon
from abduction_tx.training.processes import process_place
from abduction_tx.training.recipes import Recipe

METRICS = ("loss", "cross_entropy", "dirichlet_kl", "gaussian_kl", "accuracy", "live")


def live_share(posterior: Posterior) -> Tensor:
    "The share of pseudo-observations with a count above zero. A single vector has no count to lose."
    counts = posterior.pseudo_counts
    if counts.shape[-1] == 1:
        return counts.new_ones(())
    live = (counts[..., :-1] > 0).sum()  # the last is the prior
    return live / (posterior.size - 1).sum()


class Objective(nn.Module):
    "Eq. 5 for a batch. Returns the `METRICS`, of which the first is the loss."

    def __init__(self, network: Network, recipe: Recipe) -> None:
        super().__init__()
        self.network = network
        self.recipe = recipe

    def forward(self, batch: Batch, kl_factor: float = 1.0, generator: torch.Generator | None = None) -> Tensor:
        "Hypotheses are sampled with `generator`; without one they are the posteriors' means."
        network, recipe = self.network, self.recipe
        every_pair = recipe.targets == "every-pair"
        shown = batch.inputs.shape[1] if every_pair else batch.examples
        posterior = network.encode(batch.inputs[:, :shown], batch.outputs[:, :shown])
        mixtures = posterior.sample(generator) if generator is not None and network.stochastic else posterior.mean()
        if every_pair:
            targets = batch.outputs
            log_probs = decode_from_others(network, mixtures, batch.inputs, targets)
        else:
            targets = batch.outputs[:, shown:]
            log_probs = network.decode(self._searched(mixtures, batch), batch.inputs[:, shown:], targets)

        losses = token_losses(log_probs, targets)
        per_token = losses.sum() / (targets != PAD).sum()
        fit = losses.sum(-1).mean() if recipe.cross_entropy == "summed" else per_token
        dirichlet = gaussian = fit.new_zeros(())
        if network.stochastic:
            dirichlet, gaussian = normalised_kl(posterior, recipe.prior_delta)
        if recipe.gaussian_kl == "summed":
            gaussian = gaussian * posterior.means.shape[-1]
        loss = fit + kl_factor * (recipe.dirichlet_weight * dirichlet + recipe.gaussian_weight * gaussian)
        accuracy = rows_right(log_probs.argmax(-1), targets).to(loss.dtype).mean()
        return torch.stack([loss, per_token, dirichlet, gaussian, accuracy, live_share(posterior)])

    def _searched(self, mixtures: Mixture, batch: Batch) -> Mixture:
        "H̄, after the recipe's steps of search on the examples."
        recipe = self.recipe
        hypothesis = average(mixtures, recipe.model.mean)
        x, y = batch.inputs[:, : batch.examples], batch.outputs[:, : batch.examples]
        return search_in_training(
            self.network, hypothesis, x, y, recipe.search_steps, recipe.search_rate, recipe.search_clip
        )


def _blocks(network: Network) -> list[nn.Module]:
    return [module for module in network.modules() if isinstance(module, EncoderBlock | DecoderBlock)]


def _optimizers(network: Network, recipe: Recipe, hardware: Hardware) -> list[torch.optim.Optimizer]:
    matrices = []
    if recipe.optimizer == "muon":
        matrices = [weight for block in _blocks(network) for weight in block.parameters() if weight.ndim == 2]
    taken = set(matrices)
    others = [weight for weight in network.parameters() if weight not in taken]
    adamw = torch.optim.AdamW(others, recipe.rate, weight_decay=recipe.weight_decay, fused=not hardware.plain)
    if not matrices:
        return [adamw]
    return [adamw, Muon(matrices, recipe.muon_rate, recipe.weight_decay, hardware.dtype)]


_EPISODES, _HYPOTHESES = 0, 1  # two streams of random numbers


def _seed(recipe: Recipe, step: int, part: int, stream: int) -> int:
    "A seed of its own for each part of each step, so that a run has no random state to save."
    return int(np.random.SeedSequence([recipe.seed, step, part, stream]).generate_state(1, np.uint64)[0])


class Parts(torch.utils.data.Dataset[list[Batch]]):
    "`parts[step]` is this process's share of that step's batch."

    def __init__(self, task: Task, recipe: Recipe) -> None:
        rank, processes = process_place()
        self.task = task
        self.recipe = recipe
        self.size = recipe.batch_size // (processes * recipe.accumulate)
        self.numbers = range(rank * recipe.accumulate, (rank + 1) * recipe.accumulate)

    def __getitem__(self, step: int) -> list[Batch]:
        difficulty = self.recipe.difficulty(step)
        parts = []
        for number in self.numbers:
            rng = np.random.default_rng(_seed(self.recipe, step, number, _EPISODES))
            task = self.task.easier(difficulty, rng) if difficulty < 1 else self.task
            parts.append(task.training_batch(self.size, self.recipe.split, rng))
        return parts


def _pieces(part: Batch, size: int) -> list[Batch]:
    pieces = zip(part.inputs.split(size), part.outputs.split(size), strict=True)
    return [replace(part, inputs=inputs, outputs=outputs) for inputs, outputs in pieces]


def _backward(learner: "Learner", parts: Sequence[Batch]) -> Tensor:
    "Add up the gradients of this process's parts, and average them over processes. Returns the `METRICS`."
    recipe, step = learner.recipe, learner.steps_done
    device = learner.hardware.torch_device
    generator = torch.Generator(device if device.type == "cuda" else "cpu")
    episodes = sum(len(part.inputs) for part in parts)
    metrics = []
    for number, part in zip(learner.parts.numbers, parts, strict=True):
        generator.manual_seed(_seed(recipe, step, number, _HYPOTHESES))
        last = number == learner.parts.numbers[-1]  # only the last part's backward pass talks to other processes
        quiet = nullcontext if last else getattr(learner.objective, "no_sync", nullcontext)
        for piece in _pieces(part, learner.piece_size or len(part.inputs)):
            with quiet():
                with learner.hardware.autocast():
                    measured = learner.objective(piece.to(device), recipe.kl_factor(step), generator)
                measured = measured * (len(piece.inputs) / episodes)
                measured[0].backward()
            metrics.append(measured.detach())
    return torch.stack(metrics).sum(0)


class Learner:
    "A network with its optimisers."

    def __init__(self, task: Task, recipe: Recipe, hardware: Hardware = Hardware()) -> None:
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(recipe.seed)
            self.network = build_network(task, recipe.model).to(hardware.torch_device)
        fast_float32 = hardware.dtype == torch.float32 and not hardware.plain
        fuse_attention(self.network, hardware.fuses_attention or (fast_float32 and self.network.fuses_well))
        if hardware.compile:
            for block in _blocks(self.network):
                block.compile()
        self.recipe = recipe
        self.hardware = hardware
        self.parts = Parts(task, recipe)
        self.optimizers = _optimizers(self.network, recipe, hardware)
        self.steps_done = 0
        self.piece_size: int | None = None  # the most episodes that fit in memory at once, if a part does not
        self.objective: nn.Module = Objective(self.network, recipe)
        if process_place()[1] > 1:
            self.objective = DistributedDataParallel(self.objective)

    def backward(self, parts: Sequence[Batch]) -> Tensor:
        "The gradient and the `METRICS`, in smaller pieces each time that the device runs out of memory."
        while True:
            try:
                return _backward(self, parts)
            except torch.OutOfMemoryError:
                size = self.piece_size or len(parts[0].inputs)
                if size == 1 or process_place()[1] > 1:  # one process of several cannot start again alone
                    raise
                self.piece_size = size // 2
                self.network.zero_grad()

    def step(self, parts: Sequence[Batch] | None = None) -> Tensor:
        "One update, on the run's next episodes unless given `parts`. The `METRICS` stay on the device."
        self.network.zero_grad()
        metrics = self.backward(self.parts[self.steps_done] if parts is None else parts)
        nn.utils.clip_grad_norm_(self.network.parameters(), self.recipe.clip or torch.inf)
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * self.recipe.rate_factor(self.steps_done)
            optimizer.step()
        self.steps_done += 1
        return metrics

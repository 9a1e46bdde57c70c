"""A step is the same however its batch is shared out, and large episodes do not take quadratic memory."""

import math

import numpy as np
import pytest
import torch
from toy_task import TINY, Add, distance, gradient, train_toy, weights

from abduction_tx import Batch, Hardware, get_task
from abduction_tx.models import base
from abduction_tx.training.muon import Muon
from abduction_tx.training.recipes import PRESETS, Recipe, make_recipe
from abduction_tx.training.step import Learner

GRIDS = get_task("grids")
SMALL = {"width": 16, "heads": 2, "hidden": 16, "encoder_layers": 1, "decoder_layers": 1}


def grid_learner(**changes):
    return Learner(GRIDS, make_recipe(GRIDS, arch="deterministic", **SMALL | changes), Hardware("cpu", "float32"))


def grids(episodes, side, pairs=3):
    inputs, outputs = torch.from_numpy(np.random.default_rng(side).integers(10, size=(2, episodes, pairs, side * side)))
    return Batch(inputs, outputs, pairs - 1)


def gradient_of(learner, *parts):
    learner.backward(parts)
    return gradient(learner.network)


def test_parts_count_equally_as_processes_do_whatever_their_sizes():
    many, few = grids(12, 3), grids(1, 8)
    apart = [gradient_of(grid_learner(), part) for part in (many, few)]
    assert distance(gradient_of(grid_learner(accumulate=2), many, few), sum(apart) / 2) < 1e-5


def test_after_running_out_of_memory_small_batches_stay_whole():
    learner, passes = grid_learner(), []

    def run_out(_, given):
        if given[0].inputs.numel() > 700:
            raise torch.OutOfMemoryError
        passes.append(len(given[0].inputs))

    learner.objective.register_forward_pre_hook(run_out)
    assert distance(gradient_of(learner, grids(7, 10)), gradient_of(grid_learner(), grids(7, 10))) < 1e-5
    assert len(passes) > 1 and sum(passes) == 7
    passes.clear()
    learner.backward([grids(16, 3)])
    assert passes == [16]


def test_float16_skips_a_step_that_overflows_and_lowers_its_scale():
    learner = Learner(Add(), make_recipe(Add(), **TINY), Hardware("cpu", "float16"))
    learner.step()
    before = weights(learner)
    learner.gradients.scaler = torch.GradScaler("cpu", 2.0**40)
    learner.step()
    assert torch.equal(weights(learner), before) and learner.gradients.scaler.get_scale() == 2.0**39


def test_a_scaled_float16_step_is_the_float32_one():
    found, wanted = (
        Learner(Add(), make_recipe(Add(), **TINY, clip=0), Hardware("cpu", kind)) for kind in ("float16", "float32")
    )
    for learner in (found, wanted):
        learner.step()
    assert 0 < distance(gradient(found.network), gradient(wanted.network)) < 0.02


def kept_for_backward(learner, batch):
    kept = {}

    def note(tensor):
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage()
        return tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        learner.objective(batch)
    return sum(storage.nbytes() for storage in kept.values())


def test_many_large_pairs_take_linear_memory_and_give_the_same_gradient(monkeypatch):
    learner = grid_learner()
    whole = gradient_of(learner, grids(1, 6, pairs=8))
    monkeypatch.setattr(base, "_MOST_SCORES", 1)
    assert distance(gradient_of(learner, grids(1, 6, pairs=8)), whole) < 1e-5
    few, many = (kept_for_backward(learner, grids(1, 6, pairs)) for pairs in (8, 32))
    assert many <= 4 * few


def test_our_muon_is_torchs_up_to_the_rounding_of_its_bfloat16():
    generator = torch.Generator().manual_seed(0)
    ours, theirs = ([torch.zeros(shape) for shape in [(8, 24), (8, 24), (24, 8)]] for _ in range(2))
    optimizers = Muon(ours, 0.1, 0.01, torch.float32), torch.optim.Muon(theirs, lr=0.1, weight_decay=0.01)
    for _ in range(3):
        for mine, other in zip(ours, theirs, strict=True):
            mine.grad = other.grad = torch.randn(mine.shape, generator=generator)
        for optimizer in optimizers:
            optimizer.step()
    assert all(distance(mine, other) < 0.03 for mine, other in zip(ours, theirs, strict=True))


def test_the_rates_rise_hold_and_fall():
    recipe = Recipe(steps=1000)
    factors = [recipe.rate_factor(step) for step in (0, 49, 600, 800, 999)]
    assert all(map(math.isclose, factors, [1 / 50, 1, 1, 0.5, 1 / 400]))


def test_the_default_loss_is_the_papers_and_the_compact_presets_keep_their_mean():
    assert (Recipe().cross_entropy, Recipe().dirichlet_weight, Recipe().gaussian_weight) == ("summed", 0.1, 0.001)
    summed = [name for name in PRESETS if make_recipe(Add(), name).cross_entropy == "summed"]
    assert summed == ["plain", "paper"]


def test_dropping_the_inputs_tokens_in_the_last_block_changes_nothing():
    learner = Learner(Add(), make_recipe(Add(), "plain", **TINY), Hardware("cpu", "float32"))
    (batch,) = learner.parts[0]
    in_training = gradient_of(learner, batch)
    learner.network.eval()
    assert distance(gradient_of(learner, batch), in_training) < 1e-5


@pytest.mark.parametrize("mode", [torch.inference_mode, torch.no_grad])
def test_training_works_where_the_caller_has_turned_gradients_off(tmp_path, mode):
    with mode():
        found = train_toy(tmp_path / "off")
    assert torch.equal(weights(found), weights(train_toy(tmp_path / "on")))

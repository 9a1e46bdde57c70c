"""The plain network: its loss, its cache, its curricula and its search."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from toy_task import distance, weights

from abduction_tx import AbductionError, Hardware, get_task, train
from abduction_tx.models.base import Network
from abduction_tx.models.registry import build_network
from abduction_tx.search.gradient import SearchConfig, gradient_search
from abduction_tx.tasks.base import PAD
from abduction_tx.training.loss import Objective
from abduction_tx.training.parts import Parts
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.step import Learner

SHORT = get_task("arc-short")
TINY = {"width": 16, "heads": 2, "hidden": 16, "encoder_layers": 1, "decoder_layers": 2, "batch_size": 4}
CPU = Hardware("cpu", "float32")


def untrained(task, **changes):
    torch.manual_seed(0)
    recipe = make_recipe(task, "plain", **TINY | changes)
    batch = task.sample(3, "train", np.random.default_rng(0))
    return recipe, build_network(task, recipe.model).double(), batch


@pytest.mark.parametrize("positions", ["absolute", "shared", "rotary"])
@pytest.mark.parametrize("name", ["arc-short", "sraven-90", "grammar"])
def test_the_cache_predicts_what_whole_passes_do(name, positions):
    task = get_task(name)
    _, network, batch = untrained(task, positions=positions)
    with torch.no_grad():  # or an untrained network would say the same thing everywhere
        for block in network.blocks:
            block.attention.out.weight.mul_(10)
            block.cross.out.weight.mul_(10)
    hypothesis = network.hypothesise(batch.inputs[:, :2], batch.outputs[:, :2])
    cached = network.predict(hypothesis, batch.inputs, task.output_length)
    assert torch.equal(cached, Network.predict(network, hypothesis, batch.inputs, task.output_length))
    assert len(cached.unique()) > 1


def test_the_cache_runs_each_token_once():
    _, network, batch = untrained(SHORT)
    hypothesis = network.hypothesise(batch.inputs, batch.outputs)
    lengths = []
    network.blocks[0].mlp.register_forward_hook(lambda _, given, result: lengths.append(result.shape[1]))
    network.predict(hypothesis, batch.inputs, 16)
    assert lengths == [17] + [1] * 15


@pytest.mark.parametrize("arch", ["abduction", "deterministic", "lpn", "decoder-only", "lake-baroni"])
def test_with_rotary_positions_no_network_sees_the_future(arch):
    _, network, batch = untrained(SHORT, arch=arch)
    hypothesis = network.hypothesise(batch.inputs[:, :3], batch.outputs[:, :3])
    query, answer = batch.inputs[:, 3:], batch.outputs[:, 3:]
    changed = answer.clone()
    changed[..., 9] = (changed[..., 9] + 1) % 10
    difference = network.decode(hypothesis, query, answer) - network.decode(hypothesis, query, changed)
    assert (difference.abs().amax((0, 1, 3)) > 1e-12).tolist() == [False] * 10 + [True] * 6


def test_the_summed_loss_is_the_mean_times_the_length():
    recipe, network, batch = untrained(SHORT)
    summed, per_token = Objective(network, recipe)(batch, kl_factor=0.0)[:2]
    assert summed.item() == pytest.approx(16 * per_token.item())
    assert Objective(network, replace(recipe, cross_entropy="per-token"))(batch, kl_factor=0.0)[0] == per_token


def test_the_lpns_kl_is_summed_over_dimensions():
    recipe, network, batch = untrained(SHORT, arch="lpn")
    posterior = network.encode(batch.inputs, batch.outputs)
    gaussians = torch.distributions.Normal(posterior.means, (posterior.log_variances / 2).exp())
    kl = torch.distributions.kl_divergence(gaussians, torch.distributions.Normal(0.0, 1.0)).sum(-1).mean()
    loss, cross_entropy = Objective(network, recipe)(batch)[:2]
    assert loss.item() == pytest.approx((cross_entropy + 0.001 * kl).item())


def test_arc_short_has_the_rules_of_arc_on_sixteen_cells():
    for split in ("train", "validation", "test"):
        assert SHORT.rules(split) == get_task("arc").rules(split)
        batch = SHORT.sample(300, split, np.random.default_rng(0))
        assert batch.inputs.shape == (300, 4, 16) and set(batch.rules) == set(SHORT.rules(split))


def batches(name, steps):
    task = get_task(name)
    parts = Parts(task, make_recipe(task, "plain", steps=100, batch_size=8))
    return [parts[step][0] for step in steps]


def test_rows_grow_from_short_to_full():
    lengths = [batch.inputs.shape[-1] for batch in batches("arc", range(100))]
    assert set(lengths[:45]) == {16} and set(lengths[75:]) == {48} and len(set(lengths[55:75])) > 2


def test_ravens_matrices_gain_a_feature_at_a_time():
    features = [int((batch.outputs[0, 0] != PAD).sum()) for batch in batches("sraven-90", range(0, 100, 2))]
    assert list(dict.fromkeys(features)) == [1, 2, 3, 4]  # in order of first appearance; rehearsal goes back
    assert features[-5:] == [4] * 5
    with pytest.raises(AbductionError, match="needs plain_tokens"):
        make_recipe(get_task("sraven-90"), "quick", curriculum=0.5)


def test_grammars_gain_functions():
    first, last = batches("grammar", [0, 99])
    assert len(first.inputs[0].unique()) < len(last.inputs[0].unique())


def test_a_curriculum_resumes_exactly(tmp_path):
    settings = {"hardware": CPU, "progress": False, "log_every": 1, "steps": 8, **TINY}
    whole = train("arc", tmp_path / "whole", "plain", **settings)
    assert train("arc", tmp_path / "parts", "plain", stop_after=1e-9, **settings).info["cost"]["steps"] < 8
    assert distance(weights(whole), weights(train("arc", tmp_path / "parts", "plain", **settings))) == 0


def test_a_batch_that_does_not_fit_is_split_and_gives_the_same_gradient():
    def gradient(room):
        learner = Learner(SHORT, make_recipe(SHORT, "plain", arch="deterministic", **TINY | {"batch_size": 7}), CPU)

        def run_out(_, given):
            if len(given[0].inputs) > room:
                raise torch.OutOfMemoryError

        learner.objective.register_forward_pre_hook(run_out)
        metrics = learner.backward(learner.parts[0])
        return torch.cat([metrics, *(weight.grad.flatten() for weight in learner.network.parameters())])

    torch.testing.assert_close(gradient(room=3), gradient(room=7), atol=1e-4, rtol=1e-4)
    with pytest.raises(torch.OutOfMemoryError):
        gradient(room=0)


def test_search_keeps_a_first_guess_that_explains_the_examples():
    _, network, batch = untrained(SHORT)
    start = network.hypothesise(batch.inputs, batch.outputs)
    explained = network.predict(start, batch.inputs, 16)  # right by construction, but far from sure

    def steps(**options):
        return gradient_search(network, start, batch.inputs, explained, SearchConfig(steps=2, **options)).steps.tolist()

    assert steps(keep_first_guess=True) == [0, 0, 0]
    assert steps() == steps(keep_first_guess=True, stop_early=False) == [2, 2, 2]


def test_each_episodes_gradient_is_clipped_on_its_own():
    _, network, batch = untrained(SHORT, arch="lpn")
    start = network.hypothesise(batch.inputs, batch.outputs)
    config = SearchConfig(steps=1, optimizer="ascent", rate=1.0, clip=0.001)
    path = gradient_search(network, start, batch.inputs, batch.outputs, config, keep_trajectory=True).trajectory
    assert (path.vectors[:, 1] - path.vectors[:, 0]).norm(dim=(1, 2)).tolist() == pytest.approx([0.001] * 3)

"""The `paper` preset is the paper's, and its full-sized model trains."""

import json
import math

import pytest
import torch
from toy_task import distance, weights

from abduction_tx import Hardware, get_task, load, train
from abduction_tx.sources import ADDED_FIELDS
from abduction_tx.tasks.registry import TASK_NAMES
from abduction_tx.training.loss import METRICS
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.runs import read_metrics
from abduction_tx.training.step import Learner

ARC = get_task("arc")


def test_the_preset_is_tables_3_and_4():
    recipe = make_recipe(ARC, "paper")
    table_3 = {"encoder_layers": 4, "decoder_layers": 5, "width": 96, "hidden": 384, "heads": 6}
    table_3 |= {"dirichlet_weight": 0.1, "gaussian_weight": 0.001, "search_rate": 0.1}
    table_4 = {"steps": 30_000, "batch_size": 1024, "optimizer": "adamw", "clip": 1.0, "rate": 0.001}
    text = {"search_steps": 1, "targets": "queries", "counts": "relu", "gated": False, "tokens_per_component": 1}
    text |= {"cross_entropy": "summed", "prior_delta": 1.0}
    assert (table_3 | table_4 | text).items() <= recipe.flat().items()
    assert {factor(step) for factor in (recipe.rate_factor, recipe.kl_factor) for step in (0, 100, 29_999)} == {1.0}


def live_share_and_gradient(task_name, steps, **changes):
    task = get_task(task_name)
    learner = Learner(task, make_recipe(task, "paper", batch_size=2, **changes), Hardware("cpu", "float32"))
    metrics = [learner.step() for _ in range(steps)]
    return metrics[-1][METRICS.index("live")], learner.network.encoder.blocks[0].mlp.up.weight.grad.norm()


@pytest.mark.parametrize("name", TASK_NAMES)
def test_the_encoder_stays_alive(name):
    live, gradient = live_share_and_gradient(name, 20)
    assert live > 0.5 and gradient > 0


def test_in_as_many_steps_a_mean_loss_and_a_fixed_prior_kill_it():
    misread = {"cross_entropy": "per-token", "prior_delta": 0.0}
    assert live_share_and_gradient("arc-short", 20, **misread) == (0, 0)
    assert live_share_and_gradient("sraven-90", 20, **misread)[0] < 0.5  # slower with a batch this small


def test_the_lpn_gets_its_own_loss_and_clipping():
    recipe = make_recipe(ARC, "paper", arch="lpn")
    own = {"cross_entropy": "per-token", "gaussian_kl": "summed", "gaussian_weight": 0.001, "search_clip": 1.0}
    assert own.items() <= recipe.flat().items()


def test_the_model_is_the_papers_size():
    learner = Learner(ARC, make_recipe(ARC, "paper"), Hardware("cpu"))
    assert abs(len(weights(learner)) / 1_255_393 - 1) < 0.05
    assert learner.network.adapter.autoregressive
    assert [type(optimizer) for optimizer in learner.optimizers] == [torch.optim.AdamW]


def test_a_few_steps_make_a_model_that_loads_and_solves(tmp_path):
    small = {"steps": 3, "batch_size": 2, "accumulate": 2}
    train(ARC, tmp_path, "paper", hardware=Hardware("cpu"), log_every=1, progress=False, **small)
    losses = [entry["loss"] for entry in read_metrics(tmp_path)]
    assert len(losses) == 3 and all(map(math.isfinite, losses)) and losses[-1] < losses[0]
    model = load(tmp_path)
    assert distance(weights(model), weights(Learner(ARC, make_recipe(ARC, "paper"), Hardware("cpu")))) > 0
    solution = model.solve(ARC.draw(1)[0], steps=1)
    assert solution.search == "gradient" and len(solution.predictions[0]) == 48


def test_the_model_overfits_one_batch():
    """With the preset's own loss, sampling, search and optimiser; judged by decoding with the answers withheld."""
    learner = Learner(ARC, make_recipe(ARC, "paper", batch_size=2), Hardware("cpu"))
    (batch,), network = learner.parts[0], learner.network
    examples, queries, answers = (batch.inputs[:, :3], batch.outputs[:, :3]), batch.inputs[:, 3:], batch.outputs[:, 3:]
    assert not torch.equal(answers[0], answers[1]) and not torch.equal(queries, answers)
    for _ in range(200):
        _, cross_entropy, _, _, accuracy, _ = learner.step([batch])
        if accuracy == 1 and cross_entropy < 0.02:
            break
    assert cross_entropy < 0.02
    assert torch.equal(network.predict(network.hypothesise(*examples), queries, 48), answers)


def test_a_run_from_before_the_preset_was_mended_resumes_as_it_began(tmp_path):
    shape = {"width": 12, "hidden": 12, "encoder_layers": 1, "decoder_layers": 1, "steps": 2, "batch_size": 1}
    recipe = make_recipe(ARC, "paper", **shape).flat()
    old = {name: value for name, value in recipe.items() if name not in ADDED_FIELDS}
    (tmp_path / "run.json").write_text(json.dumps({"format": 1, "task": "arc", "recipe": old}))
    used = train(ARC, tmp_path, "paper", hardware=Hardware("cpu"), progress=False, **shape).info["recipe"]
    assert (used["cross_entropy"], used["prior_delta"]) == ("per-token", 0.0)

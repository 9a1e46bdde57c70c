"""Each check of `reproduce gpu` passes on the CPU, and fails when what it checks is broken."""

import pytest
import torch

from abduction_tx import AbductionError, Hardware, Model
from abduction_tx.experiments.gpu import checks
from abduction_tx.experiments.gpu.checks import CHECKS, Trial
from abduction_tx.training.step import Learner

TINY = {"width": 16, "heads": 2, "hidden": 16, "encoder_layers": 1, "decoder_layers": 1, "rate": 0.01}
TRIAL = Trial(Hardware("cpu"), "paper", TINY)


@pytest.mark.parametrize("name", CHECKS)
def test_a_check_passes_or_says_why_it_is_skipped(name, monkeypatch):
    compile = torch.nn.Module.compile
    monkeypatch.setattr(torch.nn.Module, "compile", lambda block, dynamic: compile(block, backend="eager"))
    monkeypatch.setattr(checks, "SHIPPED_MODELS", ("arc-short",))
    results = CHECKS[name](TRIAL)
    assert ("reason" in results) == (results.get("outcome") == "skipped") == (name in ("no-wait", "full-arc"))


def test_a_network_that_does_not_learn_fails():
    with pytest.raises(AbductionError, match="cross-entropy went"):
        checks.check_train(TRIAL.smaller(rate=0.0))


def test_a_resumed_run_that_forgot_its_optimiser_fails(monkeypatch):
    step = Learner.step

    def forgetful(learner, parts):
        if not hasattr(learner, "has_stepped"):
            learner.optimizers[0].state.clear()
        learner.has_stepped = True
        return step(learner, parts)

    monkeypatch.setattr(Learner, "step", forgetful)
    with pytest.raises(AbductionError, match="away from the unbroken"):
        checks.check_resume(TRIAL)


@pytest.mark.parametrize("name", ["float32", "bfloat16", "float16", "compile-rotary"])
def test_a_wrong_attention_kernel_fails(name, monkeypatch):
    attend = torch.nn.functional.scaled_dot_product_attention
    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", lambda *a, **k: 2 * attend(*a, **k))
    monkeypatch.setattr(torch.nn.Module, "compile", lambda block, dynamic: None)
    with pytest.raises(AbductionError, match="away from the reference"):
        CHECKS[name](TRIAL)


def test_compiling_nothing_fails(monkeypatch):
    monkeypatch.setattr(torch.nn.Module, "compile", lambda block, dynamic: None)
    with pytest.raises(AbductionError, match="nothing was compiled"):
        CHECKS["compile-absolute"](TRIAL)


def test_other_answers_on_the_device_fail(monkeypatch):
    load = checks.load

    def load_damaged(name, **device):
        model = load(name)
        for weight in model.network.parameters() if device else ():
            weight.neg_()
        return model

    monkeypatch.setattr(checks, "load", load_damaged)
    with pytest.raises(AbductionError, match="answers are the CPU's"):
        checks.check_solve(TRIAL)


def test_a_search_that_finds_nothing_fails(monkeypatch):
    solve = Model.solve
    monkeypatch.setattr(Model, "solve", lambda model, episode, *_, **__: solve(model, episode, "none"))
    with pytest.raises(AbductionError, match="gradient search explained none"):
        checks.check_search(TRIAL)

"""`reproduce gpu`, rehearsed on the CPU with a tiny network: it goes on in slices, and each of its checks can fail."""

import pytest
import torch

from abduction_tx import Hardware, Model
from abduction_tx.cli import main
from abduction_tx.experiments import device_checks, gpu, isolation
from abduction_tx.experiments.device_checks import CheckFailed, Trial
from abduction_tx.records import read_record
from abduction_tx.training.step import Learner

TINY = {"width": 16, "heads": 2, "hidden": 16, "encoder_layers": 1, "decoder_layers": 1, "rate": 0.01}
TINY |= {"steps": 3, "batch_size": 2}
TRIAL = Trial(Hardware("cpu"), "paper", TINY)


@pytest.fixture
def command(tmp_path, monkeypatch):
    "Runs a slice in this process, and returns its exit status and the summary."
    monkeypatch.setattr(gpu, "CPU_CHANGES", TINY)
    monkeypatch.setattr(gpu, "SCORED_EPISODES", 1)
    monkeypatch.setattr(gpu, "in_fresh_process", lambda function, limit: function())
    monkeypatch.chdir(tmp_path)

    def run():
        status = main(["reproduce", "gpu", "--device", "cpu"])
        return status, results("summary")

    return run


def results(name):
    return read_record(f"results/gpu/cpu-paper/{name}.json")["results"]


def test_slices_check_then_train_then_score(command, monkeypatch):
    compile = torch.nn.Module.compile
    monkeypatch.setattr(torch.nn.Module, "compile", lambda block: compile(block, backend="eager"))  # needs no compiler
    go_on = gpu._go_on
    with monkeypatch.context() as first:
        first.setattr(gpu, "_go_on", lambda run, seconds, trial: go_on(run, 0, trial))
        status, summary = command()
    assert status == 0 and summary["full-arc"] == "skipped"
    assert {summary[name] for name in gpu.CHECKS if name != "full-arc"} == {"passed"}
    assert results("run")["progress"] == "step 1 of 3" and results("step")["episodes_per_second"] > 0

    monkeypatch.setattr(gpu, "CHECKS", dict.fromkeys(gpu.CHECKS, gpu.Stage(lambda trial: pytest.fail("ran twice"))))
    assert command()[1]["test-none"] == "to do"
    assert [entry["step"] for entry in results("run")["metrics"]] == [1, 3]
    status, summary = command()
    assert status == 0 and summary.pop("full-arc") == "skipped" and set(summary.values()) == {"passed"}
    assert results("test-gradient")["episodes"] == 1


def test_a_crash_is_recorded_and_hides_nothing(command, monkeypatch, capsys):
    def in_process_unless_doomed(function, limit):
        return isolation.in_fresh_process(dict.popitem) if limit == 1 else function()

    monkeypatch.setattr(gpu, "in_fresh_process", in_process_unless_doomed)
    monkeypatch.setattr(gpu, "CHECKS", {"doomed": gpu.Stage(dict, limit=1), "float32": gpu.CHECKS["float32"]})
    for _ in range(2):  # and a later slice still reports it
        status, summary = command()
        assert status == 1 and "doomed failed" in capsys.readouterr().err
        assert [summary[name] for name in ("doomed", "float32", "run")] == ["failed", "passed", "passed"]
    assert "TypeError" in results("doomed")["reason"]


def test_what_does_not_fit_in_the_slice_waits(command, monkeypatch):
    monkeypatch.setattr(gpu, "SLICE_SECONDS", 100)
    status, summary = command()
    assert status == 0 and set(summary.values()) == {"to do"}


def test_a_device_that_is_not_there_is_refused(tmp_path, capsys):
    assert main(["reproduce", "gpu", "--device", "cuda:99", "--results", str(tmp_path)]) == 1
    assert "no device" in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_a_network_that_does_not_learn_fails():
    with pytest.raises(CheckFailed, match="cross-entropy went"):
        device_checks.check_train(TRIAL.smaller(rate=0.0))


def test_a_resumed_run_that_forgot_its_optimiser_fails(monkeypatch):
    step = Learner.step

    def forgetful(learner, parts):
        if not hasattr(learner, "has_stepped"):
            learner.optimizers[0].state.clear()
        learner.has_stepped = True
        return step(learner, parts)

    monkeypatch.setattr(Learner, "step", forgetful)
    with pytest.raises(CheckFailed, match="away from the unbroken"):
        device_checks.check_resume(TRIAL)


@pytest.mark.parametrize("name", ["float32", "bfloat16", "compile"])
def test_a_wrong_attention_kernel_fails(name, monkeypatch):
    attend = torch.nn.functional.scaled_dot_product_attention
    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", lambda *a, **k: 2 * attend(*a, **k))
    monkeypatch.setattr(torch.nn.Module, "compile", lambda block: None)
    with pytest.raises(CheckFailed, match="away from the plain"):
        gpu.CHECKS[name].measure(TRIAL)


def test_compiling_nothing_fails(monkeypatch):
    monkeypatch.setattr(torch.nn.Module, "compile", lambda block: None)
    with pytest.raises(CheckFailed, match="nothing was compiled"):
        device_checks.check_compile(TRIAL)


def test_other_answers_on_the_device_fail(monkeypatch):
    load = device_checks.load

    def load_damaged(name, **device):
        model = load(name)
        for weight in model.network.parameters() if device else ():
            weight.neg_()
        return model

    monkeypatch.setattr(device_checks, "load", load_damaged)
    with pytest.raises(CheckFailed, match="answers are the CPU's"):
        device_checks.check_solve(TRIAL)


def test_a_search_that_finds_nothing_fails(monkeypatch):
    solve_many = Model.solve_many
    monkeypatch.setattr(Model, "solve_many", lambda model, episodes, *_, **__: solve_many(model, episodes, "none"))
    with pytest.raises(CheckFailed, match="gradient search explained none"):
        device_checks.check_search(TRIAL)

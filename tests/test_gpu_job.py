"""`reproduce gpu`, rehearsed on the CPU with a tiny network: it keeps to its time, its bundle and its word."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

from abduction_tx.cli import main
from abduction_tx.experiments.gpu import job, stages
from abduction_tx.records import read_record

ROOT = Path(__file__).parent.parent
TINY = {"width": 12, "heads": 2, "hidden": 12, "encoder_layers": 1, "decoder_layers": 1, "steps": 3, "batch_size": 2}
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stages are forked, so that they can be replaced")


def fail(trial):
    raise RuntimeError("no such kernel")


@pytest.fixture
def command(tmp_path, monkeypatch):
    "Runs the command with one quick check, and returns its exit status."
    forking = job.multiprocessing.get_context("fork")
    monkeypatch.setattr(job.multiprocessing, "get_context", lambda method: forking)
    monkeypatch.setattr(job, "CPU_CHANGES", TINY)
    monkeypatch.setattr(stages, "CHECKS", {"quick": lambda trial: {"process": os.getpid()}})
    monkeypatch.setattr(stages, "SCORED_EPISODES", 1)
    quick = {name: (split, {"search": "none"}) for name, (split, _) in stages.SCORES.items()}
    monkeypatch.setattr(stages, "SCORES", quick)
    monkeypatch.chdir(tmp_path)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # a pool of threads does not survive a fork
    yield lambda *words: main(["reproduce", "gpu", "--device", "cpu", *map(str, words)])
    torch.set_num_threads(threads)


def results(bundle, name):
    return read_record(Path(bundle, "records", f"{name}.json"))["results"]


def assert_is_small(bundle):
    sizes = [path.stat().st_size for path in Path(bundle).rglob("*") if path.is_file()]
    assert 0 < len(sizes) <= 8 and max(sizes) <= 16 * 2**20


def test_a_bundle_goes_on_elsewhere_and_each_call_adds_to_the_curve(command, monkeypatch):
    train = stages.train
    with monkeypatch.context() as first:
        first.setattr(stages, "train", lambda bundle, until: train(bundle, 0))
        assert command("--bundle", "first") == 0
    shutil.copytree("first", "second")
    assert command("--bundle", "second") == 0
    scores = results("second", "training")["scores"]
    assert list(scores) == ["1", "3"] and scores["3"].keys() == stages.SCORES.keys()
    assert results("second", "checks") == results("first", "checks"), "a check that passed here is not made again"
    assert_is_small("second")
    assert not Path("results").exists()

    assert command("--unpack", "second") == 0
    assert read_record("results/gpu/cpu-paper/training.json")["results"]["scores"] == scores


def test_checks_are_made_again_on_another_device(command, monkeypatch):
    assert command("--bundle", "b") == 0
    before = results("b", "checks")["quick"]
    monkeypatch.setattr(stages, "describe_hardware", lambda device: {"device": "another", "torch": "2"})
    assert command("--bundle", "b") == 0
    assert results("b", "checks")["quick"]["process"] != before["process"]


def test_failures_and_crashes_are_recorded_and_hide_nothing(command, monkeypatch, capsys):
    checks = {"fails": fail, "crashes": lambda trial: os._exit(9), "passes": lambda trial: {}}
    monkeypatch.setattr(stages, "CHECKS", checks)
    assert command() == 1 and "fails, crashes failed" in capsys.readouterr().err
    recorded = read_record("results/gpu/cpu-paper/checks.json")["results"]
    assert [each["outcome"] for each in recorded.values()] == ["failed", "failed", "passed"]
    assert "no such kernel" in recorded["fails"]["reason"]
    assert "3" in results("runs/gpu/cpu-paper", "training")["scores"]


def test_a_failure_in_training_leaves_a_bundle_that_says_why(command, monkeypatch, capsys):
    monkeypatch.setattr(job, "CPU_CHANGES", TINY | {"rate": 1e30})
    assert command("--bundle", "b") == 1 and "NaN" in capsys.readouterr().err
    assert "NaN" in results("b", "training")["failure"]
    assert_is_small("b")


def test_a_check_that_hangs_is_ended_and_named(command, monkeypatch, capsys):
    monkeypatch.setattr(stages, "CHECKS", {"hangs": lambda trial: time.sleep(3600), "next": lambda trial: {}})
    monkeypatch.setattr(job, "_SECONDS_TO_END", 28)  # of the half minute
    assert command("--bundle", "b", "--minutes", 0.5) == 0
    assert capsys.readouterr().out.count("not reached") == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [(["--device", "cuda:99"], "no device"), (["--minutes", "0"], "minutes is"), (["--unpack", "."], "not a bundle")],
)
def test_what_cannot_work_is_refused(command, capsys, words, message):
    assert command(*words) == 1
    assert message in capsys.readouterr().err and not list(Path().iterdir())


def test_the_job_needs_only_five_packages():
    absent = ["matplotlib", "PIL", "rich", "scipy", "sklearn", "IPython", "ipywidgets", "adjustText", "nbdev", "arckit"]
    script = f"""import sys
sys.modules.update(dict.fromkeys({absent}))
from abduction_tx.cli import main
sys.exit(main("reproduce gpu --device cpu --list --bundle nowhere".split()))"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0 and "compile-rotary" in done.stdout, done.stderr

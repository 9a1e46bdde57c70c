"""Nothing is lost: however a run stops, it leaves a good checkpoint and resumes to the weights of an unbroken run."""

import errno
import json
import math
import multiprocessing
import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from toy_task import Add, train_toy, weights

from abduction_tx import AbductionError, Hardware, load
from abduction_tx.storage import LOCK_FILE
from abduction_tx.training.recipes import Recipe
from abduction_tx.training.runs import read_metrics
from abduction_tx.training.step import METRICS, Learner

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and process groups")
FILES = {"run.json", "state.safetensors", "metrics.jsonl", "model.json", "weights.safetensors"}
STOPPED, REFUSED = 30, 31  # a child's exit status after KeyboardInterrupt, and after AbductionError


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    train_toy(folder)
    return folder


def curve(folder):
    return [[entry[name] for name in ("step", *METRICS)] for entry in read_metrics(folder)]


def saved_step(folder):
    return load(folder, Add()).info["cost"]["steps"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != LOCK_FILE}


def assert_resumes(folder, unbroken, after):
    """The same call goes on after step `after`, and ends on the unbroken run's very weights."""
    reports = []
    model = train_toy(folder, watch=lambda history: reports.append(history[-1]["step"]))
    assert reports == [step for step in range(2, 11, 2) if step > after]
    assert torch.equal(weights(model), weights(load(unbroken, Add())))
    assert torch.equal(weights(model), weights(load(folder, Add())))
    assert saved_step(folder) == 10 and set(contents(folder)) == FILES


def at_step(step, action):
    return lambda history: action() if history[-1]["step"] == step else None


def _child(threads, job, arguments):
    os.setpgrp()  # so that a signal to the child's group reaches nothing else
    multiprocessing.set_start_method("fork", force=True)
    torch.set_num_threads(threads)
    try:
        job(*arguments)
    except KeyboardInterrupt:
        sys.exit(STOPPED)
    except AbductionError as error:
        sys.exit(REFUSED if "another process is training here" in str(error) else 1)


def in_child(job, *arguments):
    """Run `job` in a process of its own and return the exit status. A fork server imports torch once for them all."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["abduction_tx.training.loop", "torch._dynamo", "pytest"])
    child = context.Process(target=_child, args=(torch.get_num_threads(), job, arguments))
    child.start()
    child.join(300)
    child.kill()
    return child.exitcode


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def killed_between_saves(folder):
    with pytest.raises(KeyboardInterrupt):  # saves at step 3, after which nothing is due for an hour
        train_toy(folder, save_every=3600, watch=at_step(2, lambda: signal.raise_signal(signal.SIGINT)))
    train_toy(folder, save_every=3600, watch=at_step(8, kill))


def killed_in_a_save(folder, step, files_written):
    """In the save after `step`, let some files through and die with the next one half written."""
    fsync, allowed = os.fsync, [math.inf]

    def dying_fsync(descriptor):
        if stat.S_ISREG(os.fstat(descriptor).st_mode):
            if allowed[0] == 0:
                os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
                kill()
            allowed[0] -= 1
        fsync(descriptor)

    os.fsync = dying_fsync
    train_toy(folder, watch=at_step(step, lambda: allowed.__setitem__(0, files_written)))


def signalled(folder, number, workers):
    """Signal the whole process group, as a terminal or a scheduler does, in the middle of the fifth step."""
    backward = Learner.backward

    def interrupted_backward(learner, parts):
        if learner.steps_done == 4:
            # From outside, because torch's workers take a SIGTERM from their own parent calmly.
            sender = f"import os, time; os.killpg({os.getpid()}, {int(number)}); time.sleep(0.3)"
            subprocess.run([sys.executable, "-S", "-c", sender], start_new_session=True, check=True)
        return backward(learner, parts)

    Learner.backward = interrupted_backward
    train_toy(folder, save_every=3600, hardware=Hardware("cpu", workers=workers))


@posix
def test_kill_between_saves_repeats_the_unsaved_steps(tmp_path, unbroken):
    assert in_child(killed_between_saves, tmp_path) == -signal.SIGKILL
    assert saved_step(tmp_path) == 3 and curve(tmp_path)[-1][0] == 8
    assert_resumes(tmp_path, unbroken, after=3)
    assert [row[0] for row in curve(tmp_path)] == [2, 3, 4, 6, 8, 10]


@posix
@pytest.mark.parametrize(
    ("step", "files_written", "resumes_after"),
    [(4, 0, 4), (4, 1, 6), (4, 2, 6), (8, 0, 8), (8, 1, 10), (8, 2, 10)],
    ids=["state", "weights", "description", "last-state", "last-weights", "last-description"],
)
def test_kill_in_the_middle_of_a_save(tmp_path, unbroken, step, files_written, resumes_after):
    assert in_child(killed_in_a_save, tmp_path, step, files_written) == -signal.SIGKILL
    unfinished = 2 if files_written == 2 else 1  # the weights wait for their description
    assert len(set(contents(tmp_path)) - FILES) == unfinished
    assert saved_step(tmp_path) == step
    assert_resumes(tmp_path, unbroken, after=resumes_after)
    assert curve(tmp_path) == curve(unbroken)


@posix
@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
def test_a_signal_finishes_the_step_and_saves(tmp_path, unbroken, number, workers):
    assert in_child(signalled, tmp_path, number, workers) == STOPPED
    assert saved_step(tmp_path) == 5
    assert_resumes(tmp_path, unbroken, after=5)


@posix
def test_a_second_trainer_is_turned_away(tmp_path, unbroken):
    statuses = []
    model = train_toy(tmp_path, watch=at_step(4, lambda: statuses.append(in_child(train_toy, tmp_path))))
    assert statuses == [REFUSED]
    assert torch.equal(weights(model), weights(load(unbroken, Add())))
    assert in_child(train_toy, tmp_path) == 0


def test_the_papers_optimiser_and_search_resume_too(tmp_path):
    changes = {"preset": "paper", "encoder_layers": 1, "accumulate": 2}
    with pytest.raises(KeyboardInterrupt, match="saved at step 5; run again"):
        train_toy(tmp_path / "broken", watch=at_step(4, lambda: signal.raise_signal(signal.SIGINT)), **changes)
    resumed, whole = (train_toy(tmp_path / name, **changes) for name in ("broken", "whole"))
    assert torch.equal(weights(resumed), weights(whole))


def test_training_leaves_the_callers_handlers_and_generator_alone(tmp_path):
    handlers, state = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)], torch.get_rng_state()
    train_toy(tmp_path)
    assert handlers == [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    assert torch.equal(state, torch.get_rng_state())


def test_training_works_outside_the_main_thread(tmp_path):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(train_toy, tmp_path).result().info["cost"]["steps"] == 10


def test_another_seed_gives_other_weights(tmp_path, unbroken):
    assert not torch.equal(weights(train_toy(tmp_path, seed=1)), weights(load(unbroken, Add())))


class Renamed(Add):
    name = "other"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": 1}, "seed 0, not 1"),
        ({"width": 12, "steps": 20}, "width 8, not 12; steps 10, not 20"),
        ({"task": Renamed()}, "task add, not other"),
    ],
)
def test_a_different_configuration_is_refused(unbroken, changes, message):
    before = contents(unbroken)
    with pytest.raises(AbductionError, match=f"holds a run with {message}"):
        train_toy(unbroken, **changes)
    assert contents(unbroken) == before


def test_a_saved_model_is_not_overwritten(tmp_path, unbroken):
    load(unbroken, Add()).save(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(AbductionError, match="would overwrite"):
        train_toy(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"accumulate": 3}, "cannot be cut into 3 equal parts"),
        ({"log_every": 0}, "log_every is 0"),
        ({"stepz": 3}, "no field 'stepz'"),
        ({"gated": "no"}, "use True or False"),
        ({"rate": math.nan}, "rate is nan"),
        ({"search_steps": 1}, "needs targets set to queries"),
        ({"preset": "slow"}, "no preset 'slow'"),
        ({"task": "arc", "split": "tset"}, "no split 'tset'"),
        ({"hardware": Hardware("tpu")}, "no device 'tpu'"),
    ],
)
def test_a_run_that_cannot_start_claims_no_folder(tmp_path, changes, message):
    with pytest.raises(AbductionError, match=message):
        train_toy(tmp_path / "run", **changes)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("owner", "name"), [(os, "fsync"), (Path, "open")], ids=["saving", "logging"])
def test_a_full_disk_keeps_the_last_checkpoint(tmp_path, unbroken, monkeypatch, owner, name):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(AbductionError, match=r"cannot write \(No space left on device\); any earlier checkpoint"):
        train_toy(tmp_path, watch=at_step(4, lambda: monkeypatch.setattr(owner, name, full)))
    monkeypatch.undo()
    assert saved_step(tmp_path) == 4 and set(contents(tmp_path)) == FILES
    assert_resumes(tmp_path, unbroken, after=4)
    assert curve(tmp_path) == curve(unbroken)


@pytest.mark.parametrize("schedule", ["kl_factor", "rate_factor"], ids=["loss", "weights-only"])
def test_a_nan_keeps_the_last_good_checkpoint(tmp_path, unbroken, monkeypatch, schedule):
    """An infinite rate on the interval's last step ruins the weights while every logged loss is still finite."""
    sound = getattr(Recipe, schedule)
    ruin = math.nan if schedule == "kl_factor" else math.inf
    monkeypatch.setattr(Recipe, schedule, lambda recipe, step: ruin if step == 5 else sound(recipe, step))
    with pytest.raises(AbductionError, match="NaN or infinite by step 6; the checkpoint of step 4 is kept"):
        train_toy(tmp_path)
    monkeypatch.undo()
    assert weights(load(tmp_path, Add())).isfinite().all() and curve(tmp_path) == curve(unbroken)[:2]
    assert_resumes(tmp_path, unbroken, after=4)


def test_a_run_that_diverges_at_once_promises_no_checkpoint(tmp_path):
    with pytest.raises(AbductionError, match="nothing had been saved yet. Try lower rates"):
        train_toy(tmp_path, rate=1e30)
    assert not (tmp_path / "model.json").exists()


def test_running_out_of_device_memory_says_what_to_do(tmp_path, monkeypatch):
    def exhausted(learner, parts):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(Learner, "backward", exhausted)
    with pytest.raises(AbductionError, match="out of memory, even for one episode"):
        train_toy(tmp_path / "runs" / "toy")
    assert not list(tmp_path.iterdir())


def test_a_truncated_state_is_reported_and_left_alone(tmp_path):
    train_toy(tmp_path)
    state = tmp_path / "state.safetensors"
    state.write_bytes(state.read_bytes()[:-100])
    before = contents(tmp_path)
    with pytest.raises(AbductionError, match="state.safetensors: truncated"):
        train_toy(tmp_path)
    assert contents(tmp_path) == before


def test_the_metrics_file_holds_each_intervals_means(tmp_path, unbroken):
    train_toy(tmp_path, log_every=4)
    lines = [json.loads(line) for line in (tmp_path / "metrics.jsonl").read_text().splitlines()]
    assert [line["step"] for line in lines] == [4, 8, 10]
    assert all(set(line) == {"step", *METRICS, "seconds", "core_seconds"} for line in lines)
    first, second = read_metrics(unbroken)[:2]
    assert lines[0]["loss"] == pytest.approx((first["loss"] + second["loss"]) / 2)


def test_a_metrics_line_cut_short_is_dropped(tmp_path, unbroken):
    with pytest.raises(ZeroDivisionError):
        train_toy(tmp_path, watch=at_step(4, lambda: 1 / 0))
    with (tmp_path / "metrics.jsonl").open("a") as file:
        file.write('{"step": 6, "lo')
    assert_resumes(tmp_path, unbroken, after=4)
    assert curve(tmp_path) == curve(unbroken)


def test_tensorboard_shows_the_same_curve_without_repeats(tmp_path):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    with pytest.raises(ZeroDivisionError):  # logs three times and never saves
        train_toy(tmp_path, tensorboard=True, save_every=3600, watch=at_step(8, lambda: 1 / 0))
    train_toy(tmp_path, tensorboard=True)
    board = events.EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    for name in METRICS:
        assert [event.step for event in board.Scalars(name)] == [2, 4, 6, 8, 10]
        assert [event.value for event in board.Scalars(name)] == pytest.approx(
            [e[name] for e in read_metrics(tmp_path)]
        )


def test_tensorboard_is_optional(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch.utils.tensorboard", None)
    with pytest.raises(AbductionError, match="pip install tensorboard"):
        train_toy(tmp_path, tensorboard=True)
    assert train_toy(tmp_path).info["cost"]["steps"] == 10


@pytest.mark.filterwarnings("ignore:This DataLoader will create", "ignore:.*use of fork")
def test_workers_draw_the_same_episodes(tmp_path, unbroken):
    model = train_toy(tmp_path, hardware=Hardware("cpu", workers=2))
    assert torch.equal(weights(model), weights(load(unbroken, Add())))
    assert curve(tmp_path) == curve(unbroken)

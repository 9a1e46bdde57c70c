"""Nothing is lost: however a run stops, it leaves a good checkpoint and resumes to the weights of an unbroken run."""

import errno
import json
import math
import multiprocessing
import os
import platform
import shutil
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import safetensors.torch
import torch
from toy_task import Add, train_toy, weights

from abduction_tx import AbductionError, Hardware, evaluate, load
from abduction_tx.cli import main
from abduction_tx.storage import LOCK_FILE
from abduction_tx.training.loss import METRICS
from abduction_tx.training.recipes import PRESETS, Recipe
from abduction_tx.training.runs import read_metrics
from abduction_tx.training.step import Learner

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
        ({"task": [Add()]}, "task is of type list"),
        ({"task": Add}, "task is of type type"),
        ({"preset": ["quick"]}, "preset is of type list"),
        ({"hardware": "cpu"}, "hardware is of type str"),
        ({"watch": [print]}, "watch is of type list"),
        ({"log_every": "2"}, "log_every is '2'"),
        ({"save_every": None}, "save_every is None"),
        ({"stop_after": -1}, "stop_after is -1"),
        ({"rate": 1e30}, "nothing had been saved yet"),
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


def stopped_at(step, folder, **changes):
    with pytest.raises(ZeroDivisionError):
        train_toy(folder, watch=at_step(step, lambda: 1 / 0), **changes)
    return folder


def assert_refused(folder, message):
    before = contents(folder)
    with pytest.raises(AbductionError, match=message):
        train_toy(folder)
    assert contents(folder) == before


def rewrite(path, change=lambda tensors: tensors):
    """Write a tensor file as another program would, or a release before format 3: with no checksum."""
    path.write_bytes(safetensors.torch.save(change(safetensors.torch.load(path.read_bytes()))))


def as_format_2(folder):
    for name in ("run.json", "model.json"):
        (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | {"format": 2}))
    for name in ("state.safetensors", "weights.safetensors"):
        rewrite(folder / name)
    return folder


either_format = pytest.mark.parametrize("age", [lambda folder: folder, as_format_2], ids=["format-5", "format-2"])


@pytest.mark.parametrize("name", sorted(FILES))
def test_someone_elses_file_is_not_overwritten(tmp_path, name):
    (tmp_path / name).write_text('{"theirs": 1}\n')
    assert_refused(tmp_path, name)
    assert os.listdir(tmp_path) == [name]


def test_other_files_in_a_run_folder_are_left_alone(tmp_path):
    mine = {f"{name}.partial": b"mine" for name in FILES} | {"lock": b"mine", "notes.txt": b"mine"}
    for name, content in mine.items():
        (tmp_path / name).write_bytes(content)
    train_toy(tmp_path)
    assert {name: content for name, content in contents(tmp_path).items() if name not in FILES} == mine


@pytest.mark.parametrize("also", [None, "model.json", "weights.safetensors", "metrics.jsonl"])
def test_a_run_without_its_state_does_not_start_again(tmp_path, unbroken, also):
    shutil.copytree(unbroken, tmp_path, dirs_exist_ok=True, ignore=lambda *_: ["state.safetensors", also])
    assert_refused(tmp_path, "state.safetensors is missing")


@either_format
@pytest.mark.parametrize("size", [512, 8192])
def test_a_state_that_ends_in_zeros_is_refused(tmp_path, age, size):
    state = age(stopped_at(4, tmp_path)) / "state.safetensors"
    state.write_bytes(state.read_bytes()[:-size] + bytes(size))
    assert_refused(tmp_path, "state.safetensors: damaged")


def test_one_changed_bit_in_the_state_is_refused(tmp_path):
    state = stopped_at(4, tmp_path) / "state.safetensors"
    content = bytearray(state.read_bytes())
    content[-1000] ^= 1
    state.write_bytes(content)
    assert_refused(tmp_path, "does not match its checksum")


@either_format
@pytest.mark.parametrize("prefix", ["optimizer", "optimizer1/", "optimizer0/3/", "optimizer0/3/exp_avg_sq", "progress"])
def test_a_state_that_lacks_tensors_is_refused(tmp_path, age, prefix):
    state = age(stopped_at(4, tmp_path)) / "state.safetensors"
    rewrite(state, lambda tensors: {name: value for name, value in tensors.items() if not name.startswith(prefix)})
    assert_refused(tmp_path, "state.safetensors: (damaged|mismatched)")


@either_format
@pytest.mark.parametrize(
    ("step", "changes"), [(4, {"seed": 1}), (2, {"seed": 1}), (6, {"seed": 1}), (4, {"rate": 0.1})]
)
def test_the_state_of_another_run_is_refused(tmp_path, age, step, changes):
    ours = age(stopped_at(4, tmp_path / "ours"))
    shutil.copy(age(stopped_at(step, tmp_path / "theirs", **changes)) / "state.safetensors", ours)
    assert_refused(ours, "mismatched")


def test_an_earlier_state_does_not_replace_a_later_model(tmp_path, unbroken):
    shutil.copytree(unbroken, tmp_path / "run")
    shutil.copy(stopped_at(4, tmp_path / "earlier") / "state.safetensors", tmp_path / "run")
    assert_refused(tmp_path / "run", "move model.json and weights.safetensors away")
    for name in ("model.json", "weights.safetensors"):
        (tmp_path / "run" / name).unlink()
    assert_resumes(tmp_path / "run", unbroken, after=4)


def test_a_damaged_checkpoint_is_made_again_from_the_state(tmp_path, unbroken):
    shutil.copytree(unbroken, tmp_path, dirs_exist_ok=True)
    (tmp_path / "weights.safetensors").write_bytes(b"")
    assert_resumes(tmp_path, unbroken, after=10)


@either_format
@pytest.mark.parametrize("name", ["weights.safetensors", "model.json"])
def test_a_crash_between_two_renames_leaves_a_folder_that_opens_and_resumes(tmp_path, unbroken, monkeypatch, age, name):
    age(stopped_at(4, tmp_path))
    rename = Path.replace
    monkeypatch.setattr(Path, "replace", lambda old, new: 1 / 0 if new.name == name else rename(old, new))
    with pytest.raises(ZeroDivisionError):
        train_toy(tmp_path)
    monkeypatch.undo()
    assert saved_step(tmp_path) == 4
    assert_resumes(tmp_path, unbroken, after=6)


class WithASpareParameter(Add):
    def adapter(self, *arguments, **options):
        adapter = super().adapter(*arguments, **options)
        adapter.spare = torch.nn.Parameter(torch.ones(3))
        return adapter


@either_format
def test_a_parameter_that_is_never_trained_needs_no_optimiser_state(tmp_path, age):
    task = WithASpareParameter()
    resumed = train_toy(age(stopped_at(4, tmp_path / "broken", task=task)), task)
    assert torch.equal(weights(resumed), weights(train_toy(tmp_path / "whole", task)))


def test_a_model_is_not_saved_over_a_run(tmp_path, unbroken):
    model = train_toy(tmp_path, seed=1)
    before = contents(tmp_path)
    model.save(tmp_path)  # where it already is
    with pytest.raises(AbductionError, match="holds a training run"):
        load(unbroken, Add()).save(tmp_path)
    assert contents(tmp_path) == before


def test_a_run_in_slices_of_time_ends_on_the_same_weights(tmp_path, unbroken):
    for step in (1, 2, 3):
        model = train_toy(tmp_path, stop_after=0, save_every=3600)
        assert model.info["cost"]["steps"] == saved_step(tmp_path) == step
        assert torch.equal(weights(model), weights(load(tmp_path, Add())))
    assert torch.equal(weights(train_toy(tmp_path, stop_after=3600)), weights(load(unbroken, Add())))


def test_accumulate_may_change_on_resuming(tmp_path):
    before = curve(stopped_at(4, tmp_path))
    train_toy(tmp_path, accumulate=2)
    assert curve(tmp_path)[:2] == before and saved_step(tmp_path) == 10
    assert load(tmp_path, Add()).info["recipe"]["accumulate"] == 2


def test_redirected_output_gets_a_line_for_each_interval(tmp_path, capsys):
    train_toy(tmp_path, progress=True, log_every=5)
    out, err = capsys.readouterr()
    assert not out and [line.partition(",")[0] for line in err.splitlines()] == ["step 5 of 10", "step 10 of 10"]


def test_a_returned_model_is_not_compiled(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(
        torch, "compile", lambda call, **_: lambda *given, **named: calls.append(1) or call(*given, **named)
    )
    model = train_toy(tmp_path, hardware=Hardware("cpu", compile=True))
    assert calls
    calls.clear()
    model.solve(Add().draw(1)[0], "none")
    assert not calls


def test_only_the_command_line_retunes_the_allocator(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "libc_ver", lambda: asked.append(1) or ("", ""))
    evaluate(train_toy(tmp_path), episodes=2, search="none")
    assert not asked
    assert main(["evaluate", "--model=arc", "--episodes=1", "--search=none"]) == 0
    assert asked == [1]


@pytest.mark.parametrize(("cores", "trainers", "workers"), [(1, 1, 0), (2, 1, 1), (16, 1, 8), (16, 4, 3)])
def test_workers_feed_a_gpu_unless_told_otherwise(monkeypatch, cores, trainers, workers):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(cores), raising=False)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(trainers))
    monkeypatch.setattr("abduction_tx.hardware.choose_device", torch.device)
    assert Hardware("cuda").worker_count == workers
    assert Hardware("cuda", workers=0).worker_count == Hardware("cpu").worker_count == 0


def test_a_run_whose_encoder_has_died_stops_and_says_so(tmp_path):
    """A heavy KL, under a prior that does not grow, drives every ReLU count to zero."""
    fatal = {"counts": "relu", "dirichlet_weight": 100.0, "kl_ramp": 0.0, "rate": 0.1, "steps": 200}
    with pytest.raises(AbductionError, match="encoder has died.*pseudo-count.*lower dirichlet_weight"):
        train_toy(tmp_path, **fatal)
    *earlier, last = read_metrics(tmp_path)
    assert last["live"] == 0 and all(entry["live"] > 0 for entry in earlier)
    assert saved_step(tmp_path) == earlier[-1]["step"]


@pytest.mark.parametrize("format", [5, 4])
def test_a_run_keeps_its_recipe_when_its_preset_changes(tmp_path, unbroken, monkeypatch, format):
    stopped_at(4, tmp_path)
    if format == 4:  # which has the command only in model.json
        claim = json.loads((tmp_path / "run.json").read_text())
        (tmp_path / "run.json").write_text(json.dumps({"format": 4, "task": "add", "recipe": claim["recipe"]}))
    monkeypatch.setitem(PRESETS, "quick", PRESETS["quick"] | {"rate": 0.1, "encoder_layers": 2})
    with pytest.raises(AbductionError, match="holds a run with rate 0.005, not 0.1"):
        train_toy(tmp_path, rate=0.1)
    with pytest.raises(AbductionError, match="holds a run with"):
        train_toy(tmp_path, preset="plain")
    assert_resumes(tmp_path, unbroken, after=4)


def test_a_flag_that_began_a_run_cannot_be_left_out(tmp_path):
    assert_refused(stopped_at(4, tmp_path, seed=1), "seed 1, not 0")


def test_repeating_a_finished_run_keeps_what_was_added_to_its_model(tmp_path, unbroken):
    shutil.copytree(unbroken, tmp_path, dirs_exist_ok=True)
    description = tmp_path / "model.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | {"search": {"steps": 3}}))
    before = contents(tmp_path)
    assert train_toy(tmp_path).info["search"] == {"steps": 3} and contents(tmp_path) == before


def test_a_crash_in_the_last_save_leaves_a_model_that_opens(tmp_path, monkeypatch):
    "That save adds a library, which the seal covers and the earlier description lacks."
    settings = {"task": "arc", "steps": 4, "batch_size": 1}
    stopped_at(2, tmp_path, **settings)
    library = load("arc-short").checkpoint.library  # so short a run would have none
    monkeypatch.setattr("abduction_tx.training.runs.choose_library", lambda *_: library)
    rename = Path.replace
    monkeypatch.setattr(Path, "replace", lambda old, new: 1 / 0 if new.name == "model.json" else rename(old, new))
    with pytest.raises(ZeroDivisionError):
        train_toy(tmp_path, **settings)
    monkeypatch.setattr(Path, "replace", rename)
    assert load(tmp_path).checkpoint.library is None
    assert train_toy(tmp_path, **settings).checkpoint.library and load(tmp_path).checkpoint.library

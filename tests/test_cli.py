"""The command line, from arguments to output and exit status."""

import io
import json
import os
import shlex
import signal
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from abduction_tx.cli import main
from abduction_tx.cli.options import SEARCH_FLAGS
from abduction_tx.io.files import read_episodes
from abduction_tx.records import read_record
from abduction_tx.search.gradient import SearchConfig

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
TINY = "--steps 2 --batch-size 2 --width 16 --heads 2 --hidden 16 --decoder-layers 1 --gated False --device cpu"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    "Runs a command in an empty folder. Gives its status and the lines of its output and of its messages."
    monkeypatch.chdir(tmp_path)

    def run(command, *paths):
        status = main([*shlex.split(command), *map(str, paths)])
        return status, *(text.splitlines() for text in capsys.readouterr())

    return run


def task(row, **changes):
    return json.dumps({"train": [{"input": row, "output": row}], "test": [{"input": row}], **changes})


def test_help_imports_nothing_heavy():
    code = "import sys; from abduction_tx.cli import main\n"
    code += "for command in '', 'solve', 'train', 'evaluate', 'lab': assert main([*command.split(), '--help']) == 0\n"
    code += "assert not {'torch', 'numpy', 'matplotlib'} & sys.modules.keys()"
    assert "--muon-rate" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_each_shape_gets_its_model_and_its_form_of_answer(run):
    files = [EXAMPLES / name for name in ("fill.txt", "words.txt", "raven.txt", "move.json")]
    status, out, messages = run("solve --json --search none", *files)
    assert status == 0 and [message.split()[2] for message in messages] == ["rows", "grammar", "sraven-90"]
    assert "better than grids" in messages[2]
    fill, words, raven, move = answers = list(map(json.loads, out))
    assert [answer["id"] for answer in answers] == [file.stem for file in files]
    assert all(list(answer) == ["id", "predictions", "explains_examples", "confidence"] for answer in answers)
    assert [[len(row) for row in one["predictions"][0]] for one in (fill, raven, move)] == [[16], [4], [16]]
    assert [len(answer["confidence"]) for answer in answers] == [1, 3, 1, 1]
    assert len(words["predictions"]) == 3 and all(isinstance(word, str) for word in words["predictions"][0])


def test_bad_episodes_keep_their_place_and_lose_no_others(run):
    lines = {
        "a grid of 31 × 3": task([[0] * 3] * 31),
        "1.5": task([0, 1.5]),
        "no example": task([0, 1], train=[]),
        "a row of 97 cells": task([1] * 97),
        "not valid JSON": "{oops",
    }
    Path("batch.jsonl").write_text("".join(f"{task([0, 1], id='good')}\n{line}\n" for line in lines.values()))
    status, out, messages = run("solve batch.jsonl --json --search none")
    answers = list(map(json.loads, out))
    assert status == 1 and [answer["id"] for answer in answers[::2] if "predictions" in answer] == ["good"] * 5
    for number, (cause, answer, message) in enumerate(zip(lines, answers[1::2], messages[2:], strict=True), 1):
        assert list(answer) == ["id", "error"] and message == f"abduction-tx: {answer['error']}"
        assert answer["error"].startswith(f"batch.jsonl: line {2 * number}") and cause in answer["error"]


@pytest.mark.parametrize(
    ("command", "wanted", "cause"),
    [
        ("solve words.txt --model arc", 1, "words.txt: example 1: words, but the arc model"),
        ("solve move.json --model grammar", 1, "use --model rows"),
        ("solve grid.txt --model rows", 1, "use --model grids"),
        ("train --out run", 2, "give a TASK, --files or --init"),
        ("solve raven.txt --model arc", 1, "use --model sraven-90"),
        ("solve move.json --model nothing", 1, "nothing: not a model"),
        ("solve move.json --model arc --steps -1", 1, "steps is -1"),
        ("solve move.json --plot out.doc", 1, "end its name in .png"),
        ("solve absent.json", 1, "absent.json: No such file"),
        ("solve move.json --search best", 2, "invalid choice"),
        ("train arc --out run --arch gpt", 2, "invalid choice"),
        ("train arc --out run --gated perhaps", 2, "neither true nor false"),
        ("train arc --out run --heads 5", 1, "5 heads do not divide"),
        ("evaluate --model arc --split nothing", 1, "no split 'nothing'"),
        ("evaluate --model arc --episodes 1 --search none --record move.json/out.json", 1, "move.json"),
        ("lab move.json --no-open", 1, "move.json"),
    ],
)
def test_a_mistake_gets_one_line(run, command, wanted, cause):
    for example in EXAMPLES.glob("*.*"):
        Path(example.name).write_bytes(example.read_bytes())
    status, out, (message,) = run(command)
    assert status == wanted and not out and cause in message


@pytest.mark.parametrize(
    "flags",
    [
        "--search chain --depth 1 --steps 1",
        "--search gradient --keep-first-guess --steps 1 --starts 2 --optimizer ascent",
        "--search gradient --steps 1 --starts 2 --optimizer ascent --stop-early false --tolerance 1 --clip 1",
    ],
)
def test_the_released_flags_work_with_the_default_model(run, flags):
    status, (answer,), _ = run(f"solve --json {flags}", EXAMPLES / "move.json")
    assert status == 0 and len(json.loads(answer)["predictions"]) == 1


def test_what_the_ravens_model_cannot_take_goes_to_grids(run):
    Path("nine.txt").write_text("9 0 7 1 / 5 1 5 3 -> 5 2 3 4\n7 2 5 6 / 7 3 3 4 -> ?")
    status, _, messages = run("solve nine.txt --search none --json")
    assert status == 0 and messages == ["Using the grids model for grids of colours."]


def test_a_folder_does_not_hide_the_default_model(run):
    Path("rows").mkdir()
    assert run("solve --search none --json", EXAMPLES / "move.json")[0] == 0


def test_standard_input_and_colour(run, monkeypatch):
    for variable, coloured in (("FORCE_COLOR", True), ("NO_COLOR", False)):
        monkeypatch.delenv("NO_COLOR", raising=False)
        monkeypatch.setenv(variable, "1")
        typed = (EXAMPLES / "fill.txt").read_text().encode("utf-16")
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(typed))))
        status, out, _ = run("solve - --search none")
        assert status == 0 and out[0] == "stdin" and ("\x1b[" in "".join(out)) == coloured


def test_words_from_a_file_stay_text(run, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    words = ["\x1b]0;title\x07", r"$\broken{$", "<b>"]
    Path("p.jsonl").write_text(task(words, id="".join(words)) + "\n" + task([["\x1b\x07", 1], [2]]))
    status, out, messages = run("solve p.jsonl --search none --plot out.png")
    assert status == 1 and all(line.isprintable() for line in out + messages) and words[1] in out[0]
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


def test_the_stored_commands_repeat_a_run_and_its_record(run):
    assert run(f"train sraven-90 {TINY} --out first")[0] == 0
    stored = json.loads(Path("first/model.json").read_text())["command"]
    assert run(stored.removeprefix("abduction-tx"), "--out", "second", "--device", "cpu")[0] == 0
    assert Path("first/weights.safetensors").read_bytes() == Path("second/weights.safetensors").read_bytes()
    assert run("evaluate --model first --episodes 3 --steps 2 --stop-early no --seed 5 --record a.json")[0] == 0
    assert run(read_record("a.json")["command"].removeprefix("abduction-tx"), "--record", "b.json")[0] == 0
    assert read_record("a.json")["results"] == read_record("b.json")["results"]
    assert read_record("b.json")["budget"]["search"]["stop_early"] is False


def test_every_search_option_has_a_flag():
    assert SEARCH_FLAGS.keys() > {field.name for field in fields(SearchConfig)} | {"depth", "hold_out", "views"}


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_in_training_is_one_line(run, monkeypatch):
    from abduction_tx.training.step import Learner

    step = Learner.step
    monkeypatch.setattr(Learner, "step", lambda *arguments: signal.raise_signal(signal.SIGINT) or step(*arguments))
    status, _, (progress, message) = run(f"train sraven-90 {TINY} --out run")
    assert progress.startswith("step 1 of ")
    assert status == 130 and "step 1" in message and "resume" in message


def test_torchrun_starts_the_package_as_a_module(tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command = [*torchrun, "--nproc-per-node=2", "-m", "abduction_tx", "train", "sraven-90", *TINY.split()]
    done = subprocess.run([*command, "--out", tmp_path], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and done.stderr.count("Trained for 2 steps") == 1, done.stderr
    assert json.loads((tmp_path / "model.json").read_text())["cost"]["processes"] == 2


def test_lab_never_overwrites(run):
    assert run("lab here --no-open")[0] == 0
    edited, deleted = Path("here/nbs/1_core/01_background.ipynb"), Path("here/examples/move.json")
    edited.write_text("my notes")
    deleted.unlink()
    status, _, (message,) = run("lab here --no-open")
    assert status == 0 and "Kept 1" in message and edited.read_text() == "my notes"
    assert read_episodes(deleted) == read_episodes(EXAMPLES / "move.json")

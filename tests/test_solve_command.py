"""What `solve` prints and when, and the files that it must leave alone."""

import io
import json
import sys
from functools import cache
from pathlib import Path

import pytest

from abduction_tx import Model, get_task, load, read_episodes
from abduction_tx.cli import main, printing
from abduction_tx.default_models import choose_model
from abduction_tx.io.arc_json import item_json
from abduction_tx.io.files import read_text

EXAMPLES = Path(__file__).parents[1] / "examples"
TYPO = "sun -> YELLOW\nsun twice -> YELLOW YELLOW\nsun twcie -> ?"


@pytest.fixture(autouse=True)
def in_an_empty_folder_without_colour(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NO_COLOR", "1")


def test_every_shipped_example_is_solved(capsys):
    left_out = {"letters": [["unfold"]], "fill": [[[0] * 4 + [3] * 8 + [0] * 4]], "raven": [[[7, 4, 1, 2]]]}
    puzzles = sorted(EXAMPLES.glob("*.*"))
    assert main(["solve", *map(str, puzzles), "--json"]) == 0
    answers = map(json.loads, capsys.readouterr().out.splitlines())
    for episode, answer in zip(read_episodes(*puzzles), answers, strict=True):
        known = json.loads(json.dumps([item_json(query.output or ()) for query in episode.queries]))
        assert answer["predictions"] == left_out.get(episode.id, known), episode.id
        assert answer["explains_examples"] and "warnings" not in answer


@pytest.mark.parametrize(("name", "first"), [("raven.txt", "7 4 1 2"), ("words.txt", "RED RED")])
def test_a_prediction_is_labelled_without_colour(capsys, name, first):
    assert main(["solve", str(EXAMPLES / name), "--search", "none"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    query = lines[lines.index(f"prediction {first}") - 1]
    assert query.startswith("query 1") and query.endswith("?")


def test_a_warning_reaches_the_terminal_and_the_json(capsys):
    Path("p.txt").write_text(TYPO)
    assert main(["solve", "p.txt", "--search", "none"]) == 0
    assert any(line.startswith("Warning") and "twcie" in line for line in capsys.readouterr().out.splitlines())
    assert main(["solve", "p.txt", "--search", "none", "--json"]) == 0
    out, messages = capsys.readouterr()
    (warning,) = json.loads(out)["warnings"]
    assert "twcie" in warning and f"p.txt: warning: {warning}" in messages


def test_each_answer_is_flushed_before_the_next_is_sought(monkeypatch):
    written, lines_before, solve_many = io.BytesIO(), [], Model.solve_many
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written))

    def watched(model, episodes, **options):
        for episode in episodes:
            lines_before.append(written.getvalue().count(b"\n"))
            yield from solve_many(model, [episode], **options)

    monkeypatch.setattr(Model, "solve_many", watched)
    files = [str(EXAMPLES / name) for name in ("fill.txt", "raven.txt", "move.json")]
    assert main(["solve", *files, "--json", "--search", "none"]) == 0
    assert lines_before == [0, 1, 2]


def test_a_terminal_gets_a_bar_and_a_log_gets_lines(capsys, monkeypatch):
    command = ["solve", *[str(EXAMPLES / "raven.txt")] * 3, "--json", "--search", "none"]
    monkeypatch.setattr(printing, "_SECONDS_BETWEEN_LINES", 0)
    assert main(command) == 0 and "Episodes so far: 2." in capsys.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(command) == 0
    out, messages = capsys.readouterr()
    assert "2/3" in messages and "so far" not in messages and len(list(map(json.loads, out.splitlines()))) == 3


@pytest.mark.parametrize(
    ("name", "content", "source", "cause"),
    [
        ("p.svg", TYPO, "./p.svg", "an input"),
        ("notes.png", "my notes", str(EXAMPLES / "fill.txt"), "not a picture"),
        ("thesis.pdf", "%PDF-1.7 /Creator (TeX)", str(EXAMPLES / "fill.txt"), "not a picture"),
    ],
)
def test_a_plot_replaces_no_other_work(capsys, name, content, source, cause):
    Path(name).write_text(content)
    assert main(["solve", source, "--plot", name]) == 1
    assert cause in capsys.readouterr().err and Path(name).read_text() == content


@pytest.mark.parametrize("name", ["out.png", "out.svg", "out.PDF"])
def test_a_plot_replaces_an_earlier_plot(name):
    pictures = set()
    for example in ("fill.txt", "raven.txt"):
        assert main(["solve", str(EXAMPLES / example), "--search", "none", "--plot", name]) == 0
        pictures.add(Path(name).read_bytes())
    assert len(pictures) == 2


def test_a_bad_device_is_said_once(capsys):
    assert main(["solve", str(EXAMPLES / "fill.txt"), str(EXAMPLES / "raven.txt"), "--device", "abacus"]) == 1
    out, messages = capsys.readouterr()
    assert not out and messages.count("\n") == 1 and "abacus" in messages


def test_a_shape_does_not_make_a_ravens_matrix(capsys):
    Path("and.txt").write_text("1110/0111 -> 0220\n1111/0011 -> 0022\n1010/0001 -> ?")
    assert main(["solve", "and.txt", str(EXAMPLES / "raven.txt"), "--json"]) == 0
    out, messages = capsys.readouterr()
    assert [json.loads(line)["predictions"] for line in out.splitlines()] == [[[[0, 0, 0, 0]]], [[[7, 4, 1, 2]]]]
    assert [line.split()[2] for line in messages.splitlines()] == ["grids", "sraven-90"]


def test_each_episode_goes_to_the_model_that_reads_it():
    load_once = cache(load)

    def chosen(episodes):
        return {choose_model(episode, load_once).name for episode in episodes}

    assert chosen(get_task("sraven-90").draw(30, "validation")) == {"sraven-90"}
    for text, name in [
        ("01 -> 10\n02 -> ?", "rows"),
        ("dax -> RED\ndax dax -> ?", "grammar"),
        ("3056/1200 -> 3056\n7712/4031 -> 7712\n1234/5670 -> ?", "grids"),
        ("3050/0600 -> 3650\n0030/5006 -> 5036\n6000/0053 -> ?", "grids"),
        ("1110/0111 -> 0220\n1010/0001 -> ?", "grids"),
        ("11101/01110 -> 02200\n11111/00110 -> 00220\n10101/00010 -> ?", "grids"),
    ]:
        assert chosen(read_text(text)) == {name}, text

"""`evaluate` on files that are partly unsuitable, on bad arguments, and on the place of its record."""

import json
import shlex
from dataclasses import replace
from pathlib import Path
from statistics import stdev

import pytest

from abduction_tx import AbductionError, Model, evaluate, load, read_episodes, write_episodes
from abduction_tx.cli import main
from abduction_tx.marking import Mark, QueryMark, add_up
from abduction_tx.records import read_record, write_record

FIXTURES = Path(__file__).parent / "fixtures" / "format_1"
MODEL = FIXTURES / "checkpoint"
(PUZZLE,) = read_episodes(FIXTURES / "puzzle.txt")  # which that model solves


@pytest.fixture(autouse=True)
def in_a_folder_with_a_puzzle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_episodes("good.json", [replace(PUZZLE, id="good")])


def test_unsuitable_episodes_are_named_and_count_as_wrong(capsys):
    Path("words.txt").write_text("a -> RED\nb -> BLUE\na b -> RED BLUE\n")
    Path("open one.txt").write_text("0 1 -> 1 0\n0 2 -> ?\n")
    good = Path("good.json").read_text()
    Path("many.jsonl").write_text(good + '{"train": [{"inp\n' + good)
    files = ["words.txt", "many.jsonl", "open one.txt"]
    assert main(["evaluate", f"--model={MODEL}", "--search=none", "--record=out.json", "--files", *files]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("40.0%") and "on 5 episodes" in out and "3 unsuitable" in out
    places = ["words.txt: ", "many.jsonl: line 2", "open one.txt: "]
    assert all(place in line for place, line in zip(places, err.splitlines(), strict=True))
    record = read_record("out.json")
    assert record["sample_size"] == 5 and len(record["results"]["unsuitable"]) == 3
    assert record["results"]["by_rule"]["good"] == [1, 2] and record["results"]["by_rule"]["words"] == [0, 1]
    assert "open one.txt" in shlex.split(record["command"])


def test_an_episode_that_does_not_fit_the_model_names_its_file():
    wide = {"input": [[1] * 500], "output": [[1] * 500]}
    Path("wide.json").write_text(json.dumps({"train": [wide], "test": [wide]}))
    evaluation = evaluate(MODEL, search="none", files=["wide.json", "good.json"])
    assert evaluation.accuracy == evaluation.explained == 0.5
    assert [problem.partition(": ")[0] for problem in evaluation.unsuitable] == ["wide.json"]


def test_numbered_ids_stay_apart_unless_they_are_families():
    write_episodes("shifts.jsonl", [replace(PUZZLE, id=id) for id in ("shift_2", "shift_4", "shift_4#2")])
    assert evaluate(MODEL, search="none", files="shifts.jsonl").by_rule == {"shift_2": [1, 1], "shift_4": [1, 2]}
    assert main(["evaluate", f"--model={MODEL}", "--files=shifts.jsonl", "--families", "--record=out.json"]) == 0
    record = read_record("out.json")
    assert record["results"]["by_rule"] == {"shift": [1, 3]} and "--families" in record["command"]


@pytest.mark.parametrize("files", ["good.json", Path("good.json"), ["good.json"], iter(["good.json"]), "."])
def test_files_are_one_path_or_many(files):
    assert evaluate(MODEL, search="none", files=files).by_rule == {"good": [1, 1]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"record": "good.json", "files": "good.json"}, "good.json: exists and is not a record"),
        ({"record": "model.json"}, "is not a record"),
        ({"record": "."}, "is a folder"),
        ({"record": "new/.."}, "is a folder"),
        ({"record": "good.json/out.json"}, "cannot write"),
        ({"record": "x" * 300}, "cannot write"),
        ({"record": True}, "record is of type bool"),
        ({"seed": 10**30}, "seed is"),
        ({"seed": -1}, "seed is"),
        ({"seed": 0.5}, "seed is"),
        ({"episodes": 2.5}, "episodes is"),
        ({"episodes": 10**30}, "episodes is"),
        ({"split": ["puzzles.txt"]}, "split is of type list"),
        ({"files": [PUZZLE]}, "of type Episode"),
        ({"files": 3}, "of type int"),
        ({"files": iter([])}, "names no file"),
        ({"files": ["good.json", "typo.json"]}, "typo.json: No such file"),
        ({"files": "model.json"}, "model.json"),
        ({"device": "cuda:99"}, "no device 'cuda:99'"),
        ({"model": [MODEL]}, "model is of type list"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_solved(monkeypatch, arguments, message):
    Path("model.json").write_bytes((MODEL / "model.json").read_bytes())
    before = {path: path.read_bytes() for path in Path().iterdir()}
    monkeypatch.setattr(Model, "solve_many", lambda *_, **__: pytest.fail("time was spent"))
    with pytest.raises(AbductionError, match=message):
        evaluate(**{"model": MODEL} | arguments)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_record_replaces_only_a_record():
    facts = {"command": "demo", "seed": 0, "sample_size": 1, "budget": {}}
    Path("out.json.partial").write_text("mine")
    for solved in (1, 2):
        write_record("out.json", {"solved": solved}, **facts)
    assert read_record("out.json")["results"] == {"solved": 2}
    assert Path("out.json.partial").read_text() == "mine"
    for text in ("", "notes", '{"format": 1, "results": []}'):
        Path("out.json").write_text(text)
        with pytest.raises(AbductionError, match="not a record"):
            write_record("out.json", {}, **facts)
        assert Path("out.json").read_text() == text


def test_the_device_reaches_the_model(monkeypatch):
    devices = []
    monkeypatch.setattr("abduction_tx.evaluation.load", lambda name, device: devices.append(device) or load(name))
    monkeypatch.setattr("abduction_tx.evaluation.choose_device", lambda name: f"chosen {name}")
    assert main(["evaluate", f"--model={MODEL}", "--files=good.json", "--device=cuda:1"]) == 0
    assert devices == ["chosen cuda:1"]


@pytest.mark.parametrize("bad", [[[1] * 3] * 31, [[1, 2], [3]], [[12]]], ids=["too tall", "ragged", "colour 12"])
def test_only_the_bad_pair_of_a_list_is_blamed(bad):
    pairs = [{"input": [[number, 0]], "output": [[0, number]]} for number in range(7)]
    pairs[4]["input"] = bad
    Path("pairs.json").write_text(json.dumps(pairs))
    evaluation = evaluate(MODEL, search="none", files="pairs.json")
    (problem,) = evaluation.unsuitable
    assert problem.startswith("pairs.json: pair 5") and evaluation.episodes == 2


def test_a_record_does_not_credit_a_folder_to_the_shipped_model_of_its_name():
    load(MODEL).save("arc")
    evaluate("./arc", search="none", files="good.json", record="out.json")
    assert "--model ./arc " in read_record("out.json")["command"]


def test_marks_add_up_by_episode():
    first, second, never = QueryMark(0.9, True, True), QueryMark(0.4, False, True), QueryMark(0.1, False, False)
    marks = [Mark("a", (first,), True), Mark("b", (first, second), True), Mark("c", (second, never)), Mark("d")]
    total = add_up(marks, attempts=2)
    assert (total.accuracy, total.accuracy_in_attempts) == (1.5 / 4, 2.5 / 4)
    assert (total.solved, total.solved_in_attempts) == (1 / 4, 2 / 4)
    assert (total.explained, total.explained_but_wrong) == (2 / 4, 1 / 2)
    assert total.standard_error == pytest.approx(stdev([1, 0.5, 0, 0]) / 4**0.5)

"""Grids as people write them, ARC Prize's challenges, solutions and submissions, and lists of pairs."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from made_up import made_up_solution

from abduction_tx import AbductionError, Episode, Model, Pair, evaluate, load, read_episodes, write_episodes
from abduction_tx.cli import main
from abduction_tx.io.files import read_text, scan_episodes
from abduction_tx.marking import QueryMark, mark_episodes

FIXTURES = Path(__file__).parent / "fixtures" / "format_1"
MODEL = FIXTURES / "checkpoint"
GRIDS = Episode(
    (Pair([[0, 1, 2], [3, 4, 5]], [[2], [5]]), Pair([[6, 7], [8, 9], [1, 0]], [[7], [9], [0]])),
    (Pair([[1, 2]], [[2]]),),
    "text",
)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "0 1 2 / 3 4 5 -> 2 / 5\n6 7 / 8 9 / 1 0 -> 7 / 9 / 0\n1 2 -> ? 2",
        "012/345 -> 2/5\n67/89/10 -> 7/9/0\n12 -> ? 2",
        "0 1 2; 3 4 5 -> 2; 5\n6 7; 8 9; 1 0 -> 7; 9; 0\n1 2 -> ? 2",
        "[[0, 1, 2], [3, 4, 5]] -> [[2], [5]]\n[[6 7]\n [8 9]\n [1 0]] -> [[7]\n [9]\n [0]]\n[[1, 2]] -> ? [[2]]",
        "012\n345\n->\n2\n5\n\n67\n89\n1.\n\n->\n\n7\n9\n.\n\n12\n-> ?\n2",
        "Input:\n0 1 2\n3 4 5\nOutput:\n2\n5\nInput:\n6 7\n8 9\n1 0\nOutput:\n7\n9\n0\nTest:\nInput:\n1 2\nOutput:\n2",
    ],
)
def test_grids_of_different_sizes_as_people_type_them(text):
    assert read_text(text) == [GRIDS]


@pytest.mark.parametrize("text", ["01\n10\n->\n10\n01\n02\n20\n-> ?", "01\n\n10\n\n->\n\n10\n\n01\n\n02\n\n20\n\n-> ?"])
def test_blocks_that_empty_lines_do_not_part_are_refused(text):
    with pytest.raises(AbductionError, match="line"):
        read_text(text)


def test_a_row_may_give_a_single_cell():
    assert read_text("1123 -> 2\n5556 -> 3\n4400 -> ?")[0].examples[0] == Pair([1, 1, 2, 3], [2])


@pytest.mark.parametrize("format", ["json", "typed"])
def test_the_largest_grids_are_written_and_read(format):
    pair = Pair([[(row * column) % 10 for column in range(30)] for row in range(30)], [[7]] * 30)
    write_episodes("large", [Episode((pair,) * 10, (pair,), "large")], format)
    assert read_episodes("large") == [Episode((pair,) * 10, (pair,), "large")]


@pytest.mark.parametrize("count", [2, 7, 1001])
def test_a_list_of_pairs_loses_none(count):
    pairs = [{"input": [list(map(int, str(n)))] * 2, "output": [[1], [2]]} for n in range(count)]
    Path("list.json").write_text(json.dumps(pairs))
    Path("lines.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    for file in ("list.json", "lines.jsonl"):
        episodes = [entry.content for entry in scan_episodes(file, pair_lists=True)]
        read = [pair for episode in episodes for pair in episode.examples + episode.queries]
        assert len(read) == count and set(read) == {Pair(**pair) for pair in pairs}


def challenge(*inputs):
    return {"train": [{"input": [[0, 1]], "output": [[1, 0]]}], "test": [{"input": [row]} for row in inputs]}


@pytest.fixture
def copy_then_mirror(monkeypatch):
    "A solver whose first attempt is the input, and whose second is its mirror image."

    def solve_many(model, episodes, search=None, attempts=1, **_):
        for episode in episodes:
            tries = tuple((query.input, query.input[::-1])[:attempts] for query in episode.queries)
            firsts = tuple(answers[0] for answers in tries)
            yield made_up_solution(episode, firsts, attempts=tries)

    monkeypatch.setattr(Model, "solve_many", solve_many)


def test_challenges_are_scored_against_their_solutions(copy_then_mirror, capsys):
    tasks = {"first": challenge([1, 2]), "second": challenge([1, 2], [3, 4]), "half": challenge([1, 2], [3, 4])}
    solutions = {"half": [[[1, 2]], [[9, 9]]], "second": [[[1, 2]], [[4, 3]]], "first": [[[1, 2]]], "few": []}
    Path("tasks.json").write_text(json.dumps(tasks | {"few": challenge([1]), "absent": challenge([1])}))
    Path("solutions.json").write_text(json.dumps(solutions), "utf-16")
    assert (
        main(["evaluate", f"--model={MODEL}", "--files=tasks.json", "--solutions=solutions.json", "--attempts=2"]) == 0
    )
    out, messages = capsys.readouterr()
    assert out.startswith("40.0%") and "50.0% right in one of 2" in out
    assert "20.0% at the first answer, 40.0% in 2 attempts" in out
    assert "task few: 1 test inputs, but the solutions list 0" in messages and "no task 'absent'" in messages


def test_marks_have_each_querys_confidence(copy_then_mirror):
    episode = Episode((Pair([1], [1]),), (Pair([1, 2], [1, 2]), Pair([1, 2], [2, 1])))
    (mark,) = mark_episodes(load(MODEL), [episode], attempts=2)
    assert mark.queries == (QueryMark(0.75, True, True), QueryMark(0.75, False, True))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a file of"),
        ("[1]", "not a file of"),
        ('{"a": {"train": []}}', "not a file of"),
        ('{"a": [', "not valid"),
        ('{"b": []}', "no task 'a'"),
        ('{"a": [[[1]]], "a": [[[2]]]}', "given twice"),
    ],
)
def test_bad_solutions_are_named(text, message):
    Path("tasks.json").write_text(json.dumps({"a": challenge([1])}))
    Path("solutions.json").write_text(text)
    with pytest.raises(AbductionError, match=message):
        evaluate(MODEL, files="tasks.json", solutions="solutions.json")


def test_a_submission_has_two_attempts_for_every_test_input(capsys):
    ragged = challenge([1], [2], [3]) | {"train": [{"input": [[1, 2], [3]], "output": [[1]]}]}
    tasks = {"good": challenge([0, 2], [0, 3]), "refused": challenge([1] * 200, [1]), "unreadable": ragged}
    Path("tasks.json").write_text(json.dumps(tasks))
    command = ["solve", "tasks.json", "absent.json", f"--model={MODEL}", "--search=none", "--submission=out.json"]
    for _ in range(2):  # the second replaces the first
        assert main([*command, "--json", "--attempts=3"]) == 1
    good = json.loads(capsys.readouterr().out.splitlines()[0])
    submission = json.loads(Path("out.json").read_text())
    assert {id: len(tests) for id, tests in submission.items()} == {"good": 2, "refused": 2, "unreadable": 3}
    assert submission["unreadable"][2] == submission["refused"][0] == {"attempt_1": [[0]], "attempt_2": [[0]]}
    for test, answers in zip(submission["good"], good["attempts"], strict=True):
        assert [test["attempt_1"], test["attempt_2"]] == (answers * 2)[:2]  # a lone answer is given twice
    assert [answers[0] for answers in good["attempts"]] == good["predictions"]


def submit(tasks, model=MODEL):
    Path("tasks.json").write_text(json.dumps(tasks))
    status = main(["solve", "tasks.json", f"--model={model}", "--search=none", "--json", "--submission=out.json"])
    return status, json.loads(Path("out.json").read_text())


@pytest.mark.parametrize(
    ("tasks", "model"),
    [
        ({"a": challenge([0, 2]), "b": challenge([0, 3], [0, 4])}, "grammar"),
        ({"a": challenge([12]), "b": None}, MODEL),
        ({"a": None, "b": None}, MODEL),
        ({"a": challenge([0, 2])}, MODEL),
        ("cut short", MODEL),
    ],
    ids=["the wrong model", "spoilt tasks", "only nulls", "fewer tasks", "no tasks"],
)
def test_good_attempts_survive_a_run_that_has_none(tasks, model):
    status, good = submit({"a": challenge([0, 2]), "b": challenge([0, 3], [0, 4])})
    assert status == 0 and all(test["attempt_1"] != [[0]] for tests in good.values() for test in tests)
    assert submit(tasks, model)[1] == good


def test_a_new_answer_replaces_an_earlier_one(copy_then_mirror):
    submit({"a": challenge([1, 2], [3, 4]), "b": None})
    first, second = ({"attempt_1": [row], "attempt_2": [row[::-1]]} for row in ([5, 6], [7, 8]))
    assert submit({"a": challenge([5, 6]), "b": challenge([7, 8], [5, 6])})[1] == {"a": [first], "b": [second, first]}


@pytest.mark.parametrize("spoilt", [None, 3, {}, {"train": None, "test": None}, {"train": [], "test": []}])
def test_a_task_with_no_test_input_gets_its_entry(copy_then_mirror, spoilt):
    status, submission = submit({"a": spoilt, "b": challenge([1, 2])})
    assert status == 1 and submission["a"] == [{"attempt_1": [[0]], "attempt_2": [[0]]}] and "b" in submission


@pytest.mark.parametrize("stop", [KeyboardInterrupt, MemoryError])
def test_the_answers_so_far_are_on_the_disk_whenever_a_run_stops(copy_then_mirror, monkeypatch, stop):
    solve_many = Model.solve_many

    def stopping(model, episodes, **options):
        yield from solve_many(model, episodes[:10], **options)
        shutil.copy("out.json", "as_a_kill_leaves_it.json")
        raise stop

    monkeypatch.setattr(Model, "solve_many", stopping)
    with suppress(MemoryError):
        assert submit({f"task {number}": challenge([1, 2]) for number in range(200)})[0] == 130
    wanted = {f"task {number}": [{"attempt_1": [[1, 2]], "attempt_2": [[2, 1]]}] for number in range(10)}
    assert [json.loads(Path(name).read_text()) for name in ("out.json", "as_a_kill_leaves_it.json")] == [wanted] * 2


def test_an_id_that_comes_twice_is_reported(copy_then_mirror, capsys):
    Path("tasks.jsonl").write_text("\n".join(json.dumps(challenge(row) | {"id": "a"}) for row in ([1, 2], [3, 4])))
    assert main(["solve", "tasks.jsonl", f"--model={MODEL}", "--json", "--submission=out.json"]) == 1
    assert "line 2: an earlier task" in capsys.readouterr().err
    assert json.loads(Path("out.json").read_text()) == {"a": [{"attempt_1": [[1, 2]], "attempt_2": [[2, 1]]}]}


@pytest.mark.parametrize("name", ["tasks.json", "solutions.json", ".", "absent/out.json"])
def test_a_submission_replaces_nothing_else(name, capsys):
    files = {"tasks.json": json.dumps({"a": challenge([0, 2])}), "solutions.json": '{"a": [[[2, 0]]]}'}
    for file, text in files.items():
        Path(file).write_text(text)
    assert main(["solve", "tasks.json", f"--model={MODEL}", "--submission", name]) == 1
    assert not capsys.readouterr().out and {path.name: path.read_text() for path in Path().iterdir()} == files


def test_a_chain_and_its_rows_are_in_the_json(capsys):
    puzzle = Path(__file__).parents[1] / "examples" / "two_steps.json"
    assert main(["solve", str(puzzle), "--model=arc", "--search=chain", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    ((between,),) = answer["intermediates"]
    assert len(answer["chain"]) == 2 and len(between[0]) == len(answer["predictions"][0][0])
    assert "attempts" not in answer and 0 < answer["confidence"][0] <= 1

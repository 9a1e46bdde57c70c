"""Files as people save and type them, and the messages for those that cannot be read."""

import json
import tracemalloc
from dataclasses import replace

import pytest
from shared_data import data_path

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.files import MOST_CHARACTERS, read_episodes, scan_episodes, write_episodes
from abduction_tx.io.lake_baroni import format_lake_baroni

ROWS = Episode.of([([0, 1, 1, 0], [0, 0, 1, 1]), ([2, 0, 0, 0], [0, 2, 0, 0])], [[0, 0, 3, 0]], "p")
WORDS = Episode.of([(["thé"], ["赤"]), (["thé", "два"], ["赤", "赤"])], [["thé", "два", "два"]], "p")
PANELS = Episode.of([([[1, 2], [3, 4]], [[5, 6]])], [[[0, 1], [2, 3]]], "p")
TASK = (
    '{"train": [{"input": [[0, 1, 1, 0]], "output": [[0, 0, 1, 1]]}, '
    '{"input": [[2, 0, 0, 0]], "output": [[0, 2, 0, 0]]}], "test": [{"input": [[0, 0, 3, 0]]}]}'
)
TYPED = "0 1 1 0 -> 0 0 1 1\n2 0 0 0 -> 0 2 0 0\n0 0 3 0 -> ?\n"
LAKE = "*SUPPORT*\nIN: thé OUT: 赤\nIN: thé два OUT: 赤 赤\n\n*QUERY*\nIN: thé два два\n"
CLEAN = {
    "json": (json.dumps(json.loads(TASK), indent=2), [ROWS]),
    "json-lines": (f"{TASK}\n{TASK}\n", [replace(ROWS, id="p#1"), replace(ROWS, id="p#2")]),
    "by-id": (f'{{"a": {TASK},\n"b": {TASK}}}', [replace(ROWS, id="a"), replace(ROWS, id="b")]),
    "typed": (TYPED, [ROWS]),
    "typed-words": ("thé -> 赤\nthé два -> 赤 赤\nthé два два -> ?", [WORDS]),
    "typed-panels": ("1 2 / 3 4 -> 5 6\n0 1 / 2 3 -> ?", [PANELS]),
    "lake-baroni": (LAKE, [WORDS]),
}
SAVED = {
    "utf-8": str.encode,
    "byte-order-mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "windows": lambda text: text.replace("\n", "\r\n").encode(),
    "old-mac": lambda text: text.replace("\n", "\r").encode(),
    "blank-lines": lambda text: ("\n" + text.replace("\n", "\n \n\n")).encode(),
    "tabs": lambda text: text.replace(" ", "\t").replace("\n", " \t\n ").encode(),
    "decomposed-accent": lambda text: text.replace("é", "e\u0301", 1).encode(),
    "code-fence": lambda text: f"```text\n{text}\n```\n".encode(),
    "comment": lambda text: f"# a -> b\n{text}".encode(),
}


@pytest.fixture
def file(tmp_path):
    def write(content):
        (tmp_path / "p.txt").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "p.txt"

    return write


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", CLEAN)
def test_every_format_however_it_is_saved(file, form, saved):
    text, episodes = CLEAN[form]
    assert read_episodes(file(SAVED[saved](text))) == episodes


@pytest.mark.parametrize(
    ("text", "episode"),
    [
        (TASK.upper(), ROWS),
        (TASK.replace("1", '"1"').replace("2", "2.0").replace("3", '"3.0"'), ROWS),
        (TASK.replace("[[", "[").replace("]]", "]"), ROWS),
        (TASK.replace("[[", '"').replace("]]", '"'), ROWS),
        (TASK.replace("]]", ",],]"), ROWS),
        (TASK.replace("3, 0]]", '3, 0]], "output": null'), ROWS),
        (TASK.replace("3, 0]]", '3, 0]], "output": [[]]'), ROWS),
        (TASK.replace('"test": [', '"note": "[[,]", "test": ').replace("}]}", "}}"), ROWS),
        (f"[\n{TASK}\n]", ROWS),
        (TYPED.replace("->", "→").replace(" ", "\xa0"), ROWS),
        (TYPED.replace(" ", ""), ROWS),
        (TYPED.replace("?", "? ? ? ?  # what comes here?"), ROWS),
        ("[0, 1, 1, 0] => [0, 0, 1, 1]\n2.0,0,0,0 --> 0;2;0;0\n０ ０ ３ ０ ->", ROWS),
        ("0 0 3 0 -> ?\n0 1 1 0 -> 0 0 1 1\n2 0 0 0 -> 0 2 0 0", ROWS),
        ("[[1, 2], [3, 4]] -> [[5, 6]]\n0 1 | 2 3 -> ?", PANELS),
        (LAKE.lower(), WORDS),
        ("My grammar\n" + LAKE.replace("два два", "два два OUT: ?") + "*Grammar*\nthé -> 赤", WORDS),
    ],
)
def test_other_spellings(file, text, episode):
    assert read_episodes(file(text)) == [episode]


def test_several_queries_with_and_without_answers(file):
    (episode,) = read_episodes(file(TYPED + "4 0 0 0 -> ? 0 4 0 0"))
    assert episode.queries == (Pair((0, 0, 3, 0)), Pair((4, 0, 0, 0), (0, 4, 0, 0)))


def test_digits_among_words_are_words(file):
    (episode,) = read_episodes(file("1 -> 1\n1 twice -> 1 1\n2 twice -> ?"))
    assert episode.examples[0] == Pair(("1",), ("1",))


def test_files_joined_end_to_end(file):
    assert len(read_episodes(file(TASK + "\ufeff" + TASK))) == 2
    assert len(read_episodes(file((LAKE + "*GRAMMAR*\nthé -> 赤") * 3))) == 3


def test_a_folder_is_read_in_natural_order(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("10.json", "2.JSON", "sub/1.txt", "._2.json", "notes.md"):
        (tmp_path / name).write_text(TASK)
    assert [episode.id for episode in read_episodes(tmp_path)] == ["2", "10", "1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (TASK[:-9], r"line 1, column \d+: not valid JSON \(it stops short"),
        ("\n\n" + CLEAN["json"][0].replace('"test"', "'test'"), r"line 42, column 3: not valid JSON"),
        ('{"a": [[1]]}', "not a task"),
        ('{"train": [], "test": [{"input": [1]}]}', "no example"),
        (TASK.replace('"test"', '"tests"'), "no query"),
        (TASK.replace('"test"', '"Train"'), '"train" is given 2 times'),
        (TASK.replace(', "output": [[0, 2, 0, 0]]', ""), "example 2, output: missing"),
        (TASK.replace("3", "3.5"), "query 1, input: '3.5' stands among colours"),
        (TASK.replace("3", "NaN"), "'nan' stands among colours"),
        (TASK.replace("3", "true"), "True stands where a cell should"),
        (TASK.replace("3", "null"), "null stands where a cell should"),
        (TASK.replace("3, 0]", "3], [0]"), "rows of 1 and of 3 cells"),
        (TYPED.replace("2 0 0 0", "2 O 0 0"), "line 2, input: 'O' stands among colours"),
        (TYPED.replace("2 0 0 0 ->", "2 0 0 0"), "line 2: .* no arrows"),
        ("Example 1: " + TYPED, "line 1: 'Example 1:' looks like a label"),
        (TYPED + "\n" + TYPED, "line 5: an example after a query"),
        (TYPED.replace("?", "0 0 0 3"), "no query"),
        ("thé -> rouge\nthé thé -> ?".encode("cp1252"), "line 1, input: .* save the file as UTF-8"),
        (LAKE.replace("thé два два", "Thé два"), "line 6: is 'Thé' the same word as 'thé'"),
        (LAKE.replace(" OUT: 赤\n", "\n"), "line 2: an example has no output"),
        (LAKE.replace("два два", "два OUT 赤"), "line 6: OUT has no colon"),
        (LAKE.replace("赤\nIN", "赤 IN"), "line 2: .* is not one pair"),
        (LAKE.replace("*SUPPORT*", ""), "line 2: a pair above the first marker"),
        (LAKE + "*GRAMMAR*\nIN: thé", r"line 8: a pair under \*GRAMMAR\*"),
        pytest.param("[" * 100_000, "deeper than the limit of 100", id="deep"),
        pytest.param(TASK.replace("3", "3" * 5000), "thousands of digits", id="long-number"),
        pytest.param(TASK.replace("3,", "3," * 100_000), "limit of .* 100,000 cells", id="long-row"),
        pytest.param("1 -> 1\n" * 2000, "limit of 1,000 pairs", id="many-pairs"),
    ],
)
def test_a_bad_file_gets_one_line_with_place_and_cause(file, content, message):
    path = file(content)
    with pytest.raises(AbductionError, match=message) as caught:
        read_episodes(path)
    assert str(caught.value).startswith(f"{path}: ") and str(caught.value).isprintable()


@pytest.mark.parametrize("line", ["0,", "0,\n"])
def test_a_file_past_the_size_limit(file, line):
    with pytest.raises(AbductionError, match="larger than the limit of 32,000,000 characters"):
        read_episodes(file("[" + line * (MOST_CHARACTERS // len(line) + 1)))


def test_a_missing_file_and_an_empty_folder(tmp_path):
    missing, empty = scan_episodes(tmp_path / "absent.json", tmp_path)
    assert "absent.json: No such file" in str(missing.content) and "no puzzles in this folder" in str(empty.content)


@pytest.mark.parametrize("bad", [0, 1, 2])
def test_a_bad_line_costs_only_that_line(file, bad):
    entries = list(scan_episodes(file("\n".join(TASK[:30] if index == bad else TASK for index in range(3)))))
    assert [isinstance(entry.content, Episode) for entry in entries] == [index != bad for index in range(3)]
    assert f"line {bad + 1}" in str(entries[bad].content)


def test_json_lines_are_not_held_in_memory(file):
    def peak(count):
        path = file(f"{TASK}\n" * count)
        tracemalloc.start()
        assert sum(isinstance(entry.content, Episode) for entry in scan_episodes(path)) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1000)  # fills the interpreter's own caches
    assert peak(1000) - peak(100) < 900 * len(TASK) / 2


def test_a_file_that_would_mean_something_else_is_not_written(tmp_path):
    with pytest.raises(AbductionError, match="episode 1 cannot be written as lake-baroni"):
        write_episodes(tmp_path / "p.txt", [ROWS], "lake-baroni")
    assert not list(tmp_path.iterdir())


def test_lake_and_baronis_own_files_are_written_back_as_they_were():
    for path in [*sorted(data_path("grammar").iterdir()), data_path("mini_scan.txt")]:
        pairs, grammar = path.read_text().split("*GRAMMAR*\n")
        (episode,) = read_episodes(path)
        assert (len(episode.examples), len(episode.queries)) == (14, 10)
        assert format_lake_baroni(episode, grammar.splitlines()).rstrip() == f"{pairs}*GRAMMAR*\n{grammar}".rstrip()

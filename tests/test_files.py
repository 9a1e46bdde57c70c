"""Files as people save and type them, and the messages for those that cannot be read."""

import json
import tracemalloc
from dataclasses import replace

import pytest
from shared_data import data_path

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.files import read_episodes, read_text, scan_episodes, write_episodes
from abduction_tx.io.lake_baroni import format_lake_baroni
from abduction_tx.io.lines import MOST_CHARACTERS, attempt
from abduction_tx.io.typed import typed_text

ROWS = Episode.of([([0, 1, 1, 0], [0, 0, 1, 1]), ([2, 0, 0, 0], [0, 2, 0, 0])], [[0, 0, 3, 0]], "p")
WORDS = Episode.of([(["thé"], ["赤"]), (["thé", "два"], ["赤", "赤"])], [["thé", "два", "два"]], "p")
PANELS = Episode.of([([[1, 2], [3, 4]], [[5, 6]])], [[[0, 1], [2, 3]]], "p")
TASK = (
    '{"train": [{"input": [[0, 1, 1, 0]], "output": [[0, 0, 1, 1]]}, '
    '{"input": [[2, 0, 0, 0]], "output": [[0, 2, 0, 0]]}], "test": [{"input": [[0, 0, 3, 0]]}]}'
)
TYPED = "0 1 1 0 -> 0 0 1 1\n2 0 0 0 -> 0 2 0 0\n0 0 3 0 -> ?\n"
SENTENCES = "thé -> 赤\nthé два -> 赤 赤\nthé два два -> ?\n"
LAKE = "*SUPPORT*\nIN: thé OUT: 赤\nIN: thé два OUT: 赤 赤\n\n*QUERY*\nIN: thé два два\n"
CLEAN = {
    "json": (json.dumps(json.loads(TASK), indent=2), [ROWS]),
    "json-lines": (f"{TASK}\n{TASK}\n", [replace(ROWS, id="p#1"), replace(ROWS, id="p#2")]),
    "by-id": (f'{{"a": {TASK},\n"b": {TASK}}}', [replace(ROWS, id="a"), replace(ROWS, id="b")]),
    "typed": (TYPED, [ROWS]),
    "typed-words": (SENTENCES, [WORDS]),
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


LAYOUTS = [
    *[f"{marker} {{x}} -> {{y}}" for marker in ("{n}.", "{n})", "({n})", "[{n}]", "{n}:", "{a})", "{i}.", "- {n}.")],
    *[f"{bullet} {{x}} -> {{y}}" for bullet in ("-", "*", "+", "•", "–", "·\t", ">", "> -", "Example {n}:")],
    *[f"{{x}} {arrow} {{y}}" for arrow in ("↦", "➡️", "⟹", "⇨", "⭢", "🡒", "▶", "￫", "↔", "---->", "->>", "|->", "~>")],
    *[f"{{x}} -> {{y}}{end}" for end in (",", ";", " // easy", "// easy", " # easy")],
    *[f"{a}{{x}}{b} -> {a}{{y}}{b}" for a, b in ('""', "''", "``", "“”", "‘’", "«»", "[]", "()", ("**", "**"))],
    *[f"{a}{{x}} -> {{y}}{b}" for a, b in ('""', "``", ("```", "```"), ('"', '",'), ("- `", "`"))],
    "array([{x}]) -> np.array([{y}], dtype=int8)",
    "tensor([{x}], device='cuda:0') -> tensor([{y}])",
    "Input: {x}\nOutput: {y}",
    "INPUT {n}:\n{x}\nOUTPUT {n}:\n{y}",
    "Example {n}\n- **Input:** `{x}`\n- **Output:** `{y}`",
    "{n}. input: {x} -> output: {y}",
    "IN: {x} OUT: {y}",
]
PUZZLES = {
    "spaced": (TYPED, ROWS),
    "commas": ("0, 1, 1, 0 -> 0, 0, 1, 1\n2, 0, 0, 0 -> 0, 2, 0, 0\n0, 0, 3, 0 -> ?", ROWS),
    "floats": ("[0. 1. 1. 0.] -> 0. 0. 1. 1.\n2., 0., 0., 0. -> 0. 2. 0. 0.\n0.0 0.0 3.0 0.0 -> ?", ROWS),
    "digits": ("0110 -> 0011\n2000 -> 0200\n0030 -> ?", ROWS),
    "dots": (".11. -> ..11\n2... -> .2..\n..3. -> ?", ROWS),
    "spaced-dots": (". 1 1 . -> . . 1 1\n2 . . . -> . 2 . .\n. . 3 . -> ?", ROWS),
    "panels": ("1 2 / 3 4 -> 5 6\n0 1 / 2 3 -> ?", PANELS),
    "words": (SENTENCES, WORDS),
}


@pytest.mark.parametrize("puzzle", PUZZLES)
def test_every_layout_of_every_puzzle(puzzle):
    text, episode = PUZZLES[puzzle]
    pairs = [line.split(" -> ") for line in text.splitlines()]
    for layout in ["{x} -> {y}", *LAYOUTS]:
        laid_out = "\n".join(layout.format(n=n, a=" abc"[n], i="i" * n, x=x, y=y) for n, (x, y) in enumerate(pairs, 1))
        assert attempt(read_text, laid_out, "p") == [episode], repr(laid_out)


@pytest.mark.parametrize("mark", ["", "?,", "?;", "?.", "[?]", "(?)", '"?"', "[?, ?, ?]", "[[?]],", "???", "？"])
def test_every_way_to_ask(mark):
    assert read_text(TYPED.replace("?", mark), "p") == [ROWS]
    assert read_text(SENTENCES.replace("?", mark), "p") == [WORDS]
    assert read_text(LAKE.replace("два два", f"два два OUT: {mark}"), "p") == [WORDS]


@pytest.mark.parametrize(
    ("text", "episode"),
    [
        *[(LAKE.replace("два два", f"два два{end}"), WORDS) for end in (" ?", "?", " -> ?", " [?]", " // why?")],
        (LAKE.replace("赤\n", "赤 # easy\n").replace("*QUERY*", "*QUERY* // one"), WORDS),
        (LAKE.replace("IN:", "- IN:").replace("赤 赤", '"赤", "赤"'), WORDS),
        (LAKE.replace(" OUT", "\nOUT"), WORDS),
        ("IN: thé OUT: 赤\nIN: thé два OUT: 赤 赤\nIN: thé два два ?", WORDS),
        ("['thé'] -> ('赤',)\n['thé', 'два'] -> ('赤', '赤')\n[\"thé\", \"два\", \"два\"] -> ?", WORDS),
        ("Input: 0110\nOutput: 0011\n\nInput: 2000\nOutput: 0200\n\nInput: 0030\nOutput:", ROWS),
        ("Examples:\n1. 0110 -> 0011\n2. 2000 -> 0200\n**Query**\n1. 0030 -> ?", ROWS),
        ("_11_ -> 0 0 1 1\n2… -> ·2··\nTest input: 0030", ROWS),
        ("[0 1\n 1 0] -> array([0, 0,\n 1, 1])\n[np.int64(2), np.int64(0), 0, 0] -> 0 2 0 0\n0 0 3 0 -> ?", ROWS),
        ("Input:\n1 2\n3 4\nOutput:\n5 6\nInput:\narray([[0, 1],\n       [2, 3]])\nOutput:", PANELS),
        ("0. 1. 1. 0. -> 0. 0. 1. 1.\n2. 0. 0. 0. -> 0. 2. 0. 0.\n0. 0. 3. 0. -> ?", ROWS),
        ("12 / 34 -> 56\n.1 / 23 -> ?", PANELS),
    ],
)
def test_pasted_and_labelled_puzzles(text, episode):
    assert read_text(text, "p") == [episode]


@pytest.mark.parametrize(
    "text",
    [
        "up -> ↑\nright -> ➡\nup right -> ?",
        "a -> A\n- a -> A A\n- - a -> ?",
        "● ○ -> A\n○ ● -> B\n● ● -> ?",
        "a -> A\nb -> B\na minus b -> A - B\nb minus a -> ?",
        "a' -> A\na -> C#\n( a a' ) -> ?",
        ". - -> A\n- . -> N\n. . -> ?",
        "red? -> A\ntest red? -> ?",
    ],
)
def test_signs_that_are_words_stay_words(text):
    (episode,) = read_text(text)
    assert episode.kind == "words" and typed_text(episode) == text + "\n"


def test_known_answers_in_any_spelling():
    for ending in ("..3. -> ? ...3", "..3. -> [?] . . . 3", "Query: ..3. -> ...3", "Test\nInput: ..3.\nOutput: ...3"):
        assert read_text(f".11. -> ..11\n{ending}")[0].queries == (Pair((0, 0, 3, 0), (0, 0, 0, 3)),)
    assert read_text("1. -> .1\n.2 -> ? ..")[0].queries == (Pair((0, 2), (0, 0)),)


@pytest.mark.parametrize(
    ("episode", "kind"),
    [
        (ROWS, "rows"),
        (WORDS, "words"),
        (PANELS, "raven"),
        (Episode.of([([[1], [2]], [[1], [2]])], [[[3], [4]]]), "grids"),
        (Episode.of([], [["dax"]]), "words"),
        (Episode.of([([], [])], [[]]), "rows"),
        (Episode((), ()), "rows"),
    ],
)
def test_an_episode_knows_its_kind(episode, kind):
    assert episode.kind == kind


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
        (TASK.replace("3", "3.5"), "query 1, input: 3.5 stands where a cell should"),
        (TASK.replace("3", "NaN"), "nan stands where"),
        (TASK.replace("3", '"n/a"'), "query 1, input: 'n/a' stands among numbers"),
        (TASK.replace("3", "true"), "True stands where a cell should"),
        (TASK.replace("3", "null"), "null stands where a cell should"),
        (TASK.replace("3, 0]", "3], [0]"), "rows of 1 and of 3 cells"),
        (TYPED.replace("2 0 0 0", "2 O 0 0"), "line 2, input: 'O' stands among numbers"),
        (TYPED.replace("2 0 0 0 ->", "2 0 0 0"), "line 2: .* no arrow"),
        ("Shift: " + TYPED, "line 1, input: 'Shift:' stands among"),
        (TYPED.replace("->", "←"), "line 1: .* no arrow to the right"),
        (".11. -> ..l1\n..3. -> ?", "line 1, output: 'l' stands among numbers"),
        ("Input: 1 0\nInput: 2 0\nOutput: 0 2\nInput: 3 0", "line 1: this input has no output"),
        ("Input: 1 0\nOutput: 0 1\nOutput: 0 2\nInput: 3 0", "line 3: this pair has no input"),
        ("a -> A Output: B\nb -> ?", "line 1: 2 arrows"),
        ("Input: a\nOutput: A\nand now\nInput: b", "line 3: 'and now' is in no pair"),
        (SENTENCES.replace("?", "? 赤。"), "line 3: is '赤。' the same word as '赤'"),
        ("a -> RED\na twice -> ? red red", "line 2: is 'red' the same word as 'RED'"),
        ("*SUPPORT*\nIN: a OUT: RED\n*QUERY*\nIN: a a OUT: red red", "line 4: is 'red' the same word as 'RED'"),
        (SENTENCES.replace("赤 赤", "赤 ?"), r"line 2: a \? stands among words"),
        (LAKE.replace("два два", "? два"), r"line 6: a \? stands among words"),
        *[
            (SENTENCES.replace("赤 赤", f"赤 赤 {remark}"), "line 2: .* looks like a comment")
            for remark in ("(easy)", "-- easy", "— so easy", "% easy", "; easy", "<- easy")
        ],
        ("*SUPPORT*\n\n*QUERY*\nIN: thé", "no examples"),
        ("*SUPPORT*\n*QUERY*\n", "no examples"),
        (TYPED + "\n" + TYPED, "line 5: an example after a query"),
        (TYPED.replace("?", "0 0 0 3"), "no query"),
        ("thé -> rouge\nthé thé -> ?".encode("cp1252"), "line 1, input: .* save the file as UTF-8"),
        (LAKE.replace("thé два два", "Thé два"), "line 6: is 'Thé' the same word as 'thé'"),
        (LAKE.replace(" OUT: 赤\n", "\n"), "line 2: this input has no output"),
        (LAKE.replace("два два", "два OUT 赤"), "line 6: write one pair a line"),
        (LAKE.replace("赤\nIN", "赤 IN"), "line 2: write one pair a line"),
        (LAKE.replace("*SUPPORT*", ""), "line 2: .* under \\*SUPPORT"),
        (LAKE + "*GRAMMAR*\nIN: thé", r"line 8: .* under \*SUPPORT"),
        pytest.param("[" * 100_000, "deeper than the limit of 100", id="deep"),
        pytest.param(TASK.replace("3", "3" * 5000), "thousands of digits", id="long-number"),
        pytest.param(TASK.replace("3,", "3," * 100_000), "limit of 100,000 cells", id="long-row"),
        pytest.param("1 -> 1\n" * 2000, "limit of 1,000 pairs", id="many-pairs"),
        pytest.param("1" * 100_001 + " -> 11\n11 -> ?", "limit of 100,000 cells", id="run-together"),
        pytest.param("1" * 2_000_000 + " -> 11\n11 -> ?", "limit of 1,000,000 characters", id="long-line"),
        pytest.param("a" + "\u0301\u0316" * 100_000 + " -> A\na -> ?", "200 characters in a word", id="accents"),
        pytest.param("a\n" * 20_001, "limit of 20,000 lines", id="many-lines"),
        pytest.param("\n" * 100_000 + "oops", "line 100001: 'oops' is in no pair", id="blank-lines"),
        pytest.param("{" + "\n# a" * 100_000 + "\noops", "line 100002, column 1", id="comments-in-json"),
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


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda path: read_episodes([path]), "use a path"),
        (lambda path: read_episodes(None), "use a path"),
        (lambda path: read_episodes(0), "use a path"),
        (lambda path: read_episodes("a\0b"), "null character"),
        (lambda path: read_text(b"0 -> 1"), "not text"),
        (lambda path: write_episodes([ROWS], path), "use a path"),
        (lambda path: write_episodes(path.parent, [ROWS]), "cannot write"),
        (lambda path: write_episodes(path / "inside.txt", [ROWS]), "cannot write"),
        (lambda path: write_episodes(path, ROWS), "a list of episodes"),
        (lambda path: write_episodes(path, []), "0 episodes"),
        (lambda path: write_episodes(path, [ROWS, "text"]), "episode 2 .* not an Episode"),
        (lambda path: write_episodes(path, [ROWS], ["json"]), "no format"),
        (lambda path: write_episodes(path, [Episode.of([([{1}], [1])], [[1]])]), "not a list of whole numbers"),
        (lambda path: write_episodes(path, [Episode.of([(1, 1)], [1])], "typed"), "not a list of whole numbers"),
        (lambda path: write_episodes(path, [replace(ROWS, id=7)]), "read back as another"),
        (lambda path: write_episodes(path, [replace(ROWS, id="\ud800")]), "not valid UTF-8"),
        (lambda path: write_episodes(path, [Episode.of([(["a"], ["B", "\u200b"])], [["a"]])], "typed"), "as another"),
        (lambda path: Episode.of([[0, 1, 1]], [[0]]), r"list of \(input, output\)"),
        (lambda path: Episode([([0], [1])], []), "list of Pair"),
    ],
)
def test_bad_arguments_are_refused_and_change_no_file(file, call, message):
    path = file(TYPED)
    with pytest.raises(AbductionError, match=message):
        call(path)
    assert list(path.parent.iterdir()) == [path] and path.read_text() == TYPED


def test_json_keeps_ids_answers_large_numbers_and_any_word(tmp_path):
    signs = Episode((Pair(["->", "?", '"a"', "//"], ["(easy)", "#"]),), (Pair(["?"], ["#"]),), "line\u2028break")
    episodes = [signs, Episode.of([([12], [13])], [[14]], "#1"), PANELS]
    write_episodes(tmp_path / "all.jsonl", iter(episodes))
    assert read_episodes(tmp_path / "all.jsonl") == episodes


def test_lake_and_baronis_own_files_are_written_back_as_they_were():
    for path in [*sorted(data_path("grammar").iterdir()), data_path("mini_scan.txt")]:
        pairs, grammar = path.read_text().split("*GRAMMAR*\n")
        (episode,) = read_episodes(path)
        assert (len(episode.examples), len(episode.queries)) == (14, 10)
        assert format_lake_baroni(episode, grammar.splitlines()).rstrip() == f"{pairs}*GRAMMAR*\n{grammar}".rstrip()


def test_a_last_dot_after_several_digits_is_a_cell():
    (episode,) = read_text("1001 -> 1001\n111. -> ?")
    assert (episode.examples[0].input, episode.queries[0].input) == ((1, 0, 0, 1), (1, 1, 1, 0))

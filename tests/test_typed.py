"""The grammar of typed puzzles, in any symbols: each is read as it was written, or refused. ` ¦ ` parts lines."""

import json
import random
import re
from collections import Counter
from dataclasses import replace

import pytest
from documented import PAGE

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.files import read_episodes, read_text, scan_episodes, write_episodes
from abduction_tx.io.lines import attempt


def read(text):
    (episode,) = read_text(text.replace(" ¦ ", "\n"))
    return replace(episode, id="")


def task(*items):
    "JSON for these inputs and outputs, of which the last is the query."
    train = [{"input": x, "output": y} for x, y in zip(items[::2], items[1::2], strict=False)]
    return json.dumps({"train": train, "test": [{"input": items[-1]}]})


def puzzle(*items):
    return Episode.of(zip(items[::2], items[1::2], strict=False), items[-1:])


def grid(text):
    return [[int(cell) if text.replace("/", "").isdigit() else cell for cell in row] for row in text.split("/")]


@pytest.mark.parametrize(
    "text",
    [
        "tie -> untie ¦ lock -> unlock ¦ do -> undo ¦ fold -> ?",
        "a b c -> c b a ¦ d e -> e d ¦ f g h i -> i h g f ¦ j k l -> ?",
        "red blue -> blue red ¦ up down -> down up ¦ tea cake -> cake tea ¦ cat dog -> ?",
        "#... -> .#.. ¦ .##. -> ..## ¦ #.#. -> .#.# ¦ ..#. -> ?",
        "# . . -> . # . ¦ . # . -> . . # ¦ # # . -> ?",
        "#tag -> tag ¦ #cat -> cat ¦ #dog -> ?",
        "tag -> #tag ¦ cat -> #cat ¦ dog -> ?",
        "cat # dog -> dog # cat ¦ ox # hen -> ?",
        "a b -> a # b ¦ c d -> ?",
        "[[1], [2, 3]] -> [1, 2, 3] ¦ [[4, 5], [6]] -> ?",
        "a // b -> b // a ¦ c // d -> ?",
        "http://a.org -> a.org ¦ http://b.com -> ?",
        "abc -> ABC ¦ Abc -> ABC ¦ de -> ?",
        "The cat -> 2 ¦ the dog ran -> 3 ¦ a cat -> ?",
        "a1 -> 1a ¦ b2 -> 2b ¦ c3 -> ?",
        "1 -> one ¦ 2 -> two ¦ 3 -> ?",
        "1 2 -> 2 1 ¦ 3 4 -> 4 3 ¦ a b -> ?",
        "lee, ann -> ann lee ¦ ray, bo -> ?",
        "ann lee -> lee, ann ¦ bo ray -> ?",
        "ann lee -> lee (ann) ¦ bo ray -> ray (bo) ¦ cy fox -> ?",
        "j. smith -> smith ¦ k. jones -> jones ¦ a. lee -> ?",
        "3. apple -> apple 3 ¦ 7. pear -> ?",
        "key: value -> value ¦ a: b -> ?",
        "3/14/1999 -> 1999 ¦ 12/1/2000 -> 2000 ¦ 1/1/2024 -> ?",
        "1.5 -> 5.1 ¦ 2.25 -> ?",
        "007 12 -> 12 007 ¦ 05 30 -> ?",
        "1234 -> 1,234 ¦ 56789 -> 56,789 ¦ 4321 -> ?",
        "1 2 3 -> 123 ¦ 4 5 -> ?",
        "a,b,c -> abc ¦ d,e -> ?",
        "a,b -> a;b ¦ c,d -> ?",
        "a b -> a, b ¦ c d -> ?",
        "abc -> [abc] ¦ de -> ?",
        "(a) -> [a] ¦ (b) -> ?",
        "(() -> ()) ¦ [[ -> ]] ¦ {( -> ?",
        "{a} -> a ¦ {b} -> ?",
        'hi -> "hi" ¦ yo -> ?',
        "a b -> a  b ¦ c d -> ?",
        "x -> x; ¦ y -> y; ¦ z -> ?",
        "hi -> hi? ¦ why? -> ?why ¦ so? -> ?",
        "1 ? 3 -> 1 2 3 ¦ 4 ? 6 -> ?",
        "a=>b -> b=>a ¦ c=>d -> ?",
        "→ ↑ -> ↑ → ¦ ← → -> ?",
        "-ab -> ab- ¦ -cd -> ?",
        "test -> tset ¦ input -> tupni ¦ example -> ?",
        "pair -> riap ¦ test -> ?",
        "👍🏽 🇫🇷 -> 🇫🇷 👍🏽 ¦ 🍎 é -> ?",
        "and/or -> or/and ¦ he/she -> ?",
    ],
)
def test_text_keeps_every_character(text):
    episode = read(text)
    lines = [f"{' '.join(x.input)} -> {' '.join(x.output or '?')}" for x in episode.examples + episode.queries]
    assert episode.text and " ¦ ".join(lines) == text


@pytest.mark.parametrize(
    "items",
    [
        ("1.5", "5.1", "2.5"),
        ("1.5", "15", "25"),
        ("3/14/1999", "1999", "12/1/2000"),
        ("lee, ann", "ann, lee", "ray, bo"),
        (" a  b", "a b", '"c" # d'),
        ("[a]", "", "a -> b?"),
        ("sun twice", "YELLOW YELLOW", "sun"),
    ],
)
def test_json_strings_keep_every_character(items):
    episode = read(task(*items))
    (example,), (query,) = episode.examples, episode.queries
    assert episode.text and tuple(map(" ".join, (example.input, example.output, query.input))) == items


BLANKS = puzzle([0, 1, 1, 0], [0, 0, 1, 1], [3, 0, 0, 0])
SQUARES = puzzle(grid("01/23"), grid("10/32"), grid("45/67"))
WALLS = puzzle(grid("#../#.#"), grid("..#/#.#"), grid(".../##."))
LETTERS = puzzle(grid("ab/cd"), grid("ba/dc"), grid("ef/gh"))


@pytest.mark.parametrize(
    ("text", "episode"),
    [
        ("[12, 45, 7] -> [7, 12, 45] ¦ [50, 14] -> ?", puzzle([12, 45, 7], [7, 12, 45], [50, 14])),
        ("[12] -> [13] ¦ [20] -> ?", puzzle([12], [13], [20])),
        ("[12] -> [1, 2] ¦ [20] -> ?", puzzle([12], [1, 2], [20])),
        ("12 -> 21 ¦ 20 -> ?", puzzle([1, 2], [2, 1], [2, 0])),
        ("12 45 7 -> 45 ¦ 12 -> ?", puzzle([12, 45, 7], [45], [12])),
        ("5 7 -> 12 ¦ 1 2 -> ?", puzzle([5, 7], [12], [1, 2])),
        ("1 0 -> 01 ¦ 12 -> ?", puzzle([1, 0], [0, 1], [1, 2])),
        (f"-13 -> 13 ¦ −{10**30} -> ?", puzzle([-13], [13], [-(10**30)])),
        ("12;45;7 -> 7;45;12 ¦ 1;20 -> ?", puzzle([12, 45, 7], [7, 45, 12], [1, 20])),
        ("[1, 2] -> [2] ¦ [7] -> [] ¦ [] -> ?", puzzle([1, 2], [2], [7], [], [])),
        ("Input: [1, 2] ¦ Output: [[1],[2]] ¦ Input: [3, 4] ¦ Output:", puzzle([[1, 2]], [[1], [2]], [[3, 4]])),
        ("[a, 'b, c', 1] -> [1, a b] ¦ [new york] -> ?", puzzle(["a", "b, c", 1], [1, "a b"], ["new york"])),
        ("red, blue -> blue, red ¦ up, down -> ?", puzzle(["red", "blue"], ["blue", "red"], ["up", "down"])),
        ("a -> RED ¦ a twice -> RED, RED ¦ b -> ?", puzzle(["a"], ["RED"], ["a", "twice"], ["RED", "RED"], ["b"])),
        (task(" 0 1 1 0 ", "0011\n", "3..."), BLANKS),
        (task("0110", "0011", "3..."), BLANKS),
        (task(["12", "a b", ""], [-5, 10**30], ["."]), puzzle(["12", "a b", ""], [-5, 10**30], ["."])),
        (task(["12"], ["007"], ["3"]), puzzle(["12"], ["007"], ["3"])),
        (task([1, 2], [], [3]), puzzle([1, 2], [], [3])),
        (task([[1, 2]], [[]], [[3]]), puzzle([1, 2], [], [3])),
        (task([1, 2], 3, [3]), puzzle([1, 2], [3], [3])),
        (task("#..\n#.#", "..#\n#.#", "...\n##."), WALLS),
        (",1,1, -> ,,1,1 ¦ 3,,, -> ?", BLANKS),
        (";1;1; -> ;;1;1 ¦ 3;;; -> ?", BLANKS),
        ("\t1\t1\t -> \t\t1\t1 ¦ 3\t\t\t -> ?", BLANKS),
        ("\t1\t1\t\t->\t\t\t1\t1 ¦ 3\t\t\t\t->\t?", BLANKS),
        ("Input:\t\t1\t1\t ¦ Output:\t\t\t1\t1 ¦ Input:\t3\t\t\t ¦ Output:", BLANKS),
        ("\t1 ¦ \t ¦ -> ¦ \t ¦ \t1 ¦  ¦ 2\t ¦ \t ¦ -> ?", puzzle(grid("01/00"), grid("00/01"), grid("20/00"))),
        ("\t0110\t\t->\t0011\t ¦ 3000\t\t->\t?", BLANKS),
        ("0;1 ¦ 2;3 ¦ -> ¦ 1;0 ¦ 3;2 ¦  ¦ 4;5 ¦ 6;7 ¦ -> ?", SQUARES),
        ("0 1; ¦ 2 3 ¦ -> ¦ 1 0; ¦ 3 2 ¦  ¦ 4 5; ¦ 6 7 ¦ -> ?", SQUARES),
        (
            "|0|1| ¦ |-|-| ¦ |2|3| ¦ -> ¦ | | | ¦ |:-:|--| ¦ |1|0| ¦ |3|2| ¦  ¦ |A|B| ¦ |-|-| ¦ |4|5| ¦ |6|7| ¦ -> ?",
            SQUARES,
        ),
        ("1. ¦ 01 ¦ 23 ¦ -> ¦ 10 ¦ 32 ¦  ¦ 2. ¦ 45 ¦ 67 ¦ -> ?", SQUARES),
        ("1. ¦ Input: ¦ 0 1 ¦ 2 3 ¦ Output: ¦ 1 0 ¦ 3 2 ¦ 2. ¦ Input: ¦ 4 5 ¦ 6 7", SQUARES),
        ("1. ¦ .. ¦ -> ¦ .1 ¦ .. ¦  ¦ 2. ¦ .. ¦ -> ?", puzzle(grid("10/00"), grid("01/00"), grid("20/00"))),
        ("1. ¦ .1 ¦ 23 ¦ -> ¦ 1. ¦ 32 ¦  ¦ 2. ¦ 45 ¦ 67 ¦ -> ?", SQUARES),
        ("input = [[0,1],[2,3]] ¦ output = [[1,0],[3,2]] ¦ input = [[4,5],[6,7]]", SQUARES),
        ("Example 1 - Input: 01/23 ¦ Example 1 output: 10/32 ¦ Test: Input 45/67", SQUARES),
        (",1,1,,->,,,1,1 ¦ 3,,,,->,?", BLANKS),
        ("# 1 ¦ 0 1 ¦ -> ¦ 1 ¦ 0 ¦  ¦ 0 1 ¦ -> ?", puzzle(grid("#1/01"), [["1"], ["0"]], [["0", "1"]])),
        ("Input\t\t ¦ \t1 ¦ 2\t3 ¦ Output\t\t ¦ 1\t ¦ 3\t2 ¦ Input\t\t ¦ 4\t5 ¦ 6\t7", SQUARES),
        ("#### ¦ 01/23 ¦ -> ¦ 10/32 ¦  ¦ #2 ¦ 45/67 ¦ -> ?", SQUARES),
        (".. ¦ 1. ¦ -> ¦ .1 ¦  ¦ 2. ¦ .. ¦ -> ?", puzzle(grid("00/10"), grid("01"), grid("20/00"))),
        ("Input: ¦ 1. ¦ .. ¦ Output: ¦ .1 ¦  ¦ Input: ¦ 2. ¦ ..", puzzle(grid("10/00"), grid("01"), grid("20/00"))),
        (",1,1, -> ,,1,1 # 1 ¦ 3,,, -> ? # 2", BLANKS),
        (
            "🍎🍌/🍌🍌 -> 🍌🍎/🍌🍌 ¦ #.x/..# -> x.#/#.. ¦ ab/cd -> ba/dc ¦ 🍎🐶/x🍌 -> ?",
            puzzle(*map(grid, ["🍎🍌/🍌🍌", "🍌🍎/🍌🍌", "#.x/..#", "x.#/#..", "ab/cd", "ba/dc", "🍎🐶/x🍌"])),
        ),
        ("xx ¦ .. ¦ -> ¦ .. ¦ ** ¦  ¦ *. ¦ .* ¦ -> ?", puzzle(grid("xx/.."), grid("../**"), grid("*./.*"))),
        ("#ab ¦ ... ¦ -> ¦ ... ¦ ab. ¦  ¦ a.. ¦ -> ?", puzzle(grid("#ab/..."), grid(".../ab."), grid("a.."))),
        ("# 01/23 -> 23/01 ¦ #45/67 -> 54/76 ¦ 01/23 -> 10/32 #easy ¦ 45/67 -> ?", SQUARES),
        ("# ---- ¦ 0 1 ¦ 2 3 ¦ -> ¦ 1 0 ¦ 3 2 ¦  ¦ 4 5 ¦ 6 7 ¦ -> ?", SQUARES),
        ("# move right ¦ \t1\t1\t -> \t\t1\t1 ¦ 3\t\t\t -> ?", BLANKS),
        ("Flip ¦ 01 ¦ 23 ¦ -> ¦ 10 ¦ 32 ¦ --- ¦ Test: ¦ 45 ¦ 67", SQUARES),
        ("Input 1 ¦ 01 ¦ 23 ¦ Output 1 ¦ 10 ¦ 32 ¦ Input 2 ¦ 45 ¦ 67 ¦ Output 2", SQUARES),
        ("# move right ¦ 0 1 ¦ # one more ¦ 2 3 # last ¦ -> ¦ 1 0 ¦ 3 2 ¦  ¦ 4 5 ¦ 6 7 ¦ -> ?", SQUARES),
        ("# move right ¦ # . . ¦ # . # ¦ -> ¦ . . # ¦ # . # # the same ¦  ¦ . . . ¦ # # . ¦ -> ?", WALLS),
        ("#.. ¦ #.# ¦ -> ¦ ..# ¦ #.# ¦ --- ¦ ... ¦ ##. ¦ -> ?", WALLS),
        ("#../#.# -> ..#/#.# ¦ .../##. -> ?", WALLS),
        ("#. ¦ .. ¦ -> ¦ .. ¦ #. ¦  ¦ #. ¦ #. ¦ -> ?", puzzle(grid("#./.."), grid("../#."), grid("#./#."))),
        ("*** ¦ ... ¦ -> ¦ ... ¦ *** ¦  ¦ *** ¦ *** ¦ -> ?", puzzle(grid("***/..."), grid(".../***"), grid("***/***"))),
        ("-x- ¦ --- ¦ -> ¦ --- ¦ -x- ¦  ¦ x-- ¦ --- ¦ -> ?", puzzle(grid("-x-/---"), grid("---/-x-"), grid("x--/---"))),
        ("→↑ ¦ ↓→ ¦ -> ¦ ↑→ ¦ →↓ ¦  ¦ →→ ¦ ↓↓ ¦ -> ?", puzzle(grid("→↑/↓→"), grid("↑→/→↓"), grid("→→/↓↓"))),
        ("Mirror it ¦ ab ¦ cd ¦ -> ¦ ba ¦ dc ¦  ¦ ef ¦ gh ¦ -> ?", LETTERS),
        ("a b / c d -> b a / d c ¦ e f / g h -> ?", LETTERS),
        ("👍🏽é ¦ 🇫🇷. ¦ -> ¦ é ¦ . ¦  ¦ ab ¦ -> ?", puzzle([["👍🏽", "é"], ["🇫🇷", "."]], [["é"], ["."]], [["a", "b"]])),
    ],
)
def test_numbers_lists_and_grids(text, episode):
    assert read(text) == episode and not read(text).text


@pytest.mark.parametrize(
    "text",
    [
        "Puzzle 3: plurals ¦ cat -> cats ¦ dog -> ?",
        "Plurals ¦ cat -> cats ¦ dog -> ?",
        "add the letter s ¦ ===== ¦  ¦ cat -> cats ¦ --- ¦ Now try this one: ¦ dog -> ?",
        "Input cat ¦ Output cats ¦ Input dog ¦ Output",
        "## Example 1 ¦ ### Input ¦ ``` ¦ cat ¦ ``` ¦ ### Output ¦ ``` ¦ cats ¦ ``` ¦ ## Test ¦ ``` ¦ dog ¦ ```",
        "| Input | Output | ¦ |---|---| ¦ | `cat` | `cats` | ¦ | dog | ? |",
        "| # | Input | Output | ¦ |---|---|---| ¦ | 1 | cat | cats | ¦ | 2 | dog | |",
        'input,output ¦ "cat",cats ¦ dog,',
        "Output;Input;Note ¦ cats;cat;easy ¦ ;; ¦ ?;dog;",
        "Input\tOutput ¦ cat\tcats ¦ dog\t?",
        "Input -> Output ¦ cat -> cats ¦ dog -> ?",
        "> Input: cat ¦ > Output: cats ¦ > ¦ > Input: dog",
        '"cat" -> "cats", ¦ "dog" -> ?',
        "Word 1: cat -> cats ¦ Word 2: dog -> ?",
        "# cow -> cows ¦ #plurals ¦ cat -> cats # C# is easy ¦ # hen -> ? ¦ dog -> ?",
    ],
)
def test_titles_labels_and_tables(text):
    assert read(text) == puzzle(["cat"], ["cats"], ["dog"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Input: 0 1 ¦ Output: 1 0 ¦ 1 1 ¦ Input: 2 0", "line 3: '1 1' is in no pair"),
        ("Input: ¦ 01 ¦ 10 ¦ Output: ¦ 10 ¦ 01 ¦  ¦ 11 ¦ Input: ¦ 20 ¦ 02", "line 8: '11' is in no pair"),
        ("01/10 -> 10/01 ¦ 11 ¦ 20/02 -> ?", "line 2: '11' is in no pair"),
        ("cat dog -> cat # dog ¦ ox hen -> ?", "line 1: this # could be a symbol or begin a comment"),
        ("cat -> cats ¦ #ox -> oxen ¦ dog -> ?", "line 2: this # could be"),
        ("ab # top -> bottom ¦ cd ¦ -> ¦ ba ¦ dc ¦  ¦ ef ¦ gh ¦ -> ?", "line 1: this # could be"),
        ("cat -> cats #easy ¦ dog -> ?", "line 1: this # could be"),
        ("a b -> b a ¦ # c d -> d c ¦ e f -> ?", "line 2: this # could be"),
        ("#.. -> .#. ¦ # .#. -> ..# ¦ ##. -> ?", "line 2: this # could be"),
        ("## ¦ #. ¦ -> ¦ ## ¦  ¦ #. ¦ #. ¦ -> ?", "line 2: this # could be"),
        ("abc ¦ *** ¦ -> ¦ cba ¦ abc ¦  ¦ def ¦ fed ¦ -> ?", r"line 2: '\*\*\*' could be a row or a break"),
        ("Cat Cats ¦ Dog -> Dogs ¦ Hen -> ?", "line 1: 'Cat Cats' is in no pair"),
        ("red tan sky sky tan red ¦ up down -> down up ¦ ox hen -> ?", "line 1: .* is in no pair"),
        ("0 1 to 1 0 ¦ 2 0 -> 0 2 ¦ 3 0 -> ?", "line 1: .* is in no pair"),
        ("cat cats ¦ dog -> dogs ¦ ox -> ?", "line 1: 'cat cats' is in no pair"),
        ("Input: ¦ 01 ¦ Output: ¦ 10 ¦ 11 ¦ Input: ¦ 20 ¦ Output: ¦ 02 ¦ Input: ¦ 30", "line 1, output: only this"),
        ("ab ¦ cd ¦ ba ¦ dc ¦  ¦ ef ¦ gh ¦ -> ¦ fe ¦ hg ¦  ¦ ij ¦ kl ¦ -> ?", "line 1: 'ab' is in no pair"),
        ("01 -> 10 ¦ Test: ¦ What next ¦ 02 -> ?", "line 3: this input has no output"),
        ("01 -> 10 ¦ Test: ¦ 02 -> ? ¦ Good luck", "line 4: 'Good luck' is in no pair"),
        ('input,output ¦ "two ¦ lines",b ¦ c,?', "line 2: this is not one row of the table"),
        ("ab -> ba ¦ Your turn: cd -> ?", "line 2: .* begin with a label"),
        ("#.. ¦ #. ¦ -> ¦ ..# ¦ ..# ¦  ¦ #.. ¦ #.. ¦ -> ?", "line 1, input: rows of 2 and of 3"),
        ("abc ¦ de ¦ -> ¦ ba ¦ ed ¦  ¦ fg ¦ hi ¦ -> ?", "line 1, input: rows of 2 and of 3"),
        ("011/00 -> 110/000 ¦ 020/000 -> ?", "line 1, input: rows of 2 and of 3"),
        ("[1, 2 -> [2, 1] ¦ [3, 4] -> ?", "line 1, input: '\\[1' stands among numbers"),
        ("1 2 -> 2 ¦ 7 -> ¦ 3 4 -> ?", r"line 2: this input has no output; write \[\]"),
        ("1 2 -> 2 1 ¦ 3 4 -> 4 3", "no query.* train --files"),
        ('[{"input": [1], "output": [2]}, {"input": [2], "output": [3]}]', "no query.* train --files"),
        ('{"input": [1], "output": [2]} ¦ {"input": [2], "output": [3]}', "no query.* train --files"),
    ],
)
def test_what_could_be_misread_is_refused(text, message):
    with pytest.raises(AbductionError, match=message):
        read(text)


def test_the_manuals_items_are_read_as_it_says():
    rows = re.findall(r"`([^`]+) -> ([^`]+)` \| `(\[.*\])` \|$", PAGE.read_text("utf-8"), re.MULTILINE)
    assert len(rows) > 10
    for given, made, expected in rows:
        assert read(f"{given} -> {made} ¦ {given} -> ?").examples[0].input == Pair(json.loads(expected)).input


def test_a_list_of_pairs_in_any_symbols(tmp_path):
    (tmp_path / "p.txt").write_text("ab -> b\nc -> []\nde -> e\nf -> []\n")
    (entry,) = scan_episodes(tmp_path / "p.txt", pair_lists=True)
    assert entry.content.text and entry.content.queries == (Pair(["f"], []),)


ALPHABETS = {
    "colours": range(10),
    "numbers": [0, 7, -3, 12, 450, 10**20],
    "letters": "abcXYZé",
    "drawing": "#.",
    "signs": "#.*@-x",
    "emoji": ["🍎", "👍🏽", "🇫🇷", "⬛"],
    "words": ["sun", "два", "it's", "RED", "赤い"],
}
TALL = [
    "{x}\n->\n{y}\n",
    "{n}.\n{x}\n→\n{y}\n",
    "Example {n}:\n{x}\n\n=>\n\n{y}\n",
    "Input:\n{x}\nOutput:\n{y}",
    "Input\n{x}\nOutput\n{y}\n\n-----------",
    "## Example {n}\n\n**Input:**\n```\n{x}\n```\n\n**Output:**\n```\n{y}\n```\n",
]
FLAT = ["{x} -> {y}", "{n}. {x} → {y}", "• {x} => {y}", "`{x}` -> `{y}`", "Input: {x}\nOutput: {y}", "IN: {x} OUT: {y}"]
TITLES = ["", "# move right\n", "A small puzzle to try\n\n"]


def random_episode(rng, alphabet, height):
    def item():
        width = rng.randint(3, 5)
        rows = [rng.choices(alphabet, k=width) for _ in range(rng.randint(2, height) if height > 1 else 1)]
        return rows if height > 1 else rows[0]

    return Episode(tuple(Pair(item(), item()) for _ in range(3)), (Pair(item(), rng.choice([None, item()])),))


def notations(name, height):
    "Each way to print an item, with the layouts that take it."

    def joined(cells, rows="\n", around="{}"):
        def write(item):
            lines = (cells.join(map(str, row)) for row in (item if height > 1 else [item]))
            return rows.join(map(around.format, lines))

        return write

    def table(item):
        header, body = joined(" | ", around="| {} |")(item).split("\n", 1)
        return f"{header}\n{'|---' * len(item[0])}|\n{body}"

    separators = [" ", "\t"] + [",", ", ", ";", " | "] * (height > 1 or name in ("colours", "numbers"))
    separators += [""] * (name == "colours" or (height > 1 and name not in ("numbers", "words")))
    yield lambda item: json.dumps(item, ensure_ascii=False), FLAT + TALL
    if height == 1:
        yield from ((joined(cells), FLAT + TALL[3:]) for cells in separators)
    else:
        yield from ((joined(cells), TALL) for cells in separators)
        yield from [(joined(" ", " / "), FLAT), (table, TALL), (joined("|", around="|{}|"), TALL)]


@pytest.mark.parametrize("height", [1, 4])
@pytest.mark.parametrize("name", ALPHABETS)
def test_an_episode_printed_in_any_layout_is_read_back(name, height):
    rng = random.Random(0)
    for write, layouts in notations(name, height):
        for layout in layouts * 2:
            episode = random_episode(rng, ALPHABETS[name], height)
            pairs = [(write(pair.input), write(pair.output)) for pair in episode.examples]
            (query,) = episode.queries
            pairs.append((write(query.input), write(query.output) if query.output else "?"))
            blocks = [layout.format(n=n, x=x, y=y) for n, (x, y) in enumerate(pairs, 1)]
            blocks[-1] = "Test:\n" + blocks[-1].replace("Example", "Test")
            text = rng.choice(TITLES) + "\n".join(blocks)
            assert attempt(read, text) == episode, repr(text)


def cells_of(nested):
    return [nested] if isinstance(nested, str) else [cell for part in nested or () for cell in cells_of(part)]


def mutated(rng, items):
    "With one slip or oddity: a line in other symbols, a `#` in front, a row more, or a cell fewer."
    items = [[list(row) for row in item] for item in items]
    item = rng.choice(items)
    row = rng.choice(item)
    match rng.randrange(5):
        case 0:
            row[:] = rng.choices(rng.choice(["#.x", "ab", "*", "@~"]), k=len(row))
        case 1:
            row[0] = "#"
        case 2:
            row[rng.randrange(len(row))] = rng.choice("#x:*")
        case 3:
            item.append(list(row))
        case 4:
            row.pop()
    return items


@pytest.mark.parametrize("name", ["letters", "drawing", "emoji", "words"])
def test_no_symbol_of_a_mutated_puzzle_vanishes(name):
    rng, outcomes = random.Random(2), Counter()
    for _ in range(400):
        episode = random_episode(rng, ALPHABETS[name], 3)
        items = [item for pair in episode.examples for item in (pair.input, pair.output)] + [episode.queries[0].input]
        height = rng.choice([1, 3])
        items = mutated(rng, [item[:height] for item in items])
        cells = " " if name == "words" else rng.choice(["", " "])
        rows, layout = rng.choice([("\n", rng.choice(TALL)), (f"{cells}/{cells}", rng.choice(FLAT))])
        written = [rows.join(map(cells.join, item)) for item in items] + ["?"]
        text = "\n".join(layout.format(n=n + 1, x=written[2 * n], y=written[2 * n + 1]) for n in range(4))
        if re.search(r"(?<!\S)# [^#\n]*\w\w", "\n".join(written).replace("\n", " " if rows != "\n" else "\n")):
            continue  # the manual's comment
        result = attempt(read, text)
        outcomes[type(result)] += 1
        if isinstance(result, Episode):
            kept = "".join(cells_of([(pair.input, pair.output) for pair in result.examples + result.queries]))
            assert not Counter("".join(cells_of(items))) - Counter(kept), repr(text)
    assert outcomes[Episode] > 100 and outcomes[AbductionError] > 10


@pytest.mark.parametrize("format", ["typed", "json"])
@pytest.mark.parametrize("name", [*ALPHABETS, "awkward"])
def test_an_episode_in_any_symbols_is_written_and_read_back(tmp_path, name, format):
    rng = random.Random(1)
    alphabet = ALPHABETS.get(name, [*",;/|[]()'\"\\", "a b", "", "12", 12, "1.5", "Dax", "dax"])
    for height in [1, 3] * 10:
        episode = replace(random_episode(rng, alphabet, height), id="p")
        write_episodes(tmp_path / "p.txt", [episode], format)
        assert read_episodes(tmp_path / "p.txt") == [episode]


@pytest.mark.parametrize("format", ["typed", "json"])
def test_text_is_still_text_when_it_is_read_back(tmp_path, format):
    episode = read(task("lee,  ann", "[1.5]", "a, b", "", "#x"))
    write_episodes(tmp_path / "p.txt", [replace(episode, id="p")], format)
    (again,) = read_episodes(tmp_path / "p.txt")
    assert again.text and replace(again, id="") == episode

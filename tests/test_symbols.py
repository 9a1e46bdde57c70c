"""Puzzles in letters, words and numbers get answers in the same symbols, or are told why not."""

import json
import random
from dataclasses import replace
from functools import cache

import matplotlib.pyplot as plt
import pytest

from abduction_tx import AbductionError, Episode, Hardware, Pair, evaluate, load, train, viz, write_episodes
from abduction_tx.cli import main
from abduction_tx.default_models import choose_model
from abduction_tx.episodes import words
from abduction_tx.io.files import read_text
from abduction_tx.symbols import Renaming
from abduction_tx.viz.html import solution_html
from abduction_tx.viz.sheets import solution_sheet
from abduction_tx.viz.terminal import solution_text

load_once = cache(load)
UNDO = "tie -> untie ¦ lock -> unlock ¦ do -> undo ¦ fold -> ?"
SORT = "[12, 45, 7] -> [7, 12, 45] ¦ [80, 3] -> [3, 80] ¦ [9, 61, 20, 5] -> [5, 9, 20, 61] ¦ [50, 14, 33] -> ?"
SWAP = "red blue -> blue red ¦ up down -> down up ¦ tea cake -> cake tea ¦ cat dog -> ?"
EMOJI = "🍎🍌 -> 🍌🍎 ¦ 🐶🐱🐭 -> 🐭🐱🐶 ¦ 🌞🌙 -> 🌙🌞 ¦ 👍🏽🇫🇷👩‍👩‍👧 -> ?"
MIRROR = "a b / c d -> b a / d c ¦ x y z / p q r -> z y x / r q p ¦ m n / o o -> n m / o o ¦ cat dog / e f -> ?"


def typed(text):
    (episode,) = read_text(text.replace(" ¦ ", "\n"))
    return episode


@cache
def solved(text):
    episode = typed(text)
    return load_once(choose_model(episode, load_once).name).solve(episode)


@pytest.mark.parametrize(
    ("text", "answer", "reading"),
    [
        (UNDO, ("unfold",), "letters"),
        ("a b c -> c b a ¦ d e -> e d ¦ f g h i -> i h g f ¦ j k l -> ?", ("l", "k", "j"), "letters"),
        (SORT, (14, 33, 50), "numbers"),
        (SWAP, ("dog", "cat"), "words"),
        ("#... -> .#.. ¦ .##. -> ..## ¦ #.#. -> .#.# ¦ ..#. -> ?", ("...#",), "characters"),
        ("cat -> cats ¦ dog -> dogs ¦ car -> cars ¦ book -> ?", ("books",), "letters"),
        ("hello -> hllo ¦ tree -> tr ¦ level -> lvl ¦ between -> ?", ("btwn",), "letters"),
        ("the cat -> THE CAT ¦ the dog -> THE DOG ¦ a dog -> A DOG ¦ the pig -> ?", ("THE", "PIG"), "letters"),
        ("stop -> pots ¦ drawer -> reward ¦ flower -> rewolf ¦ blacksmith -> ?", ("htimskcalb",), "letters"),
        (EMOJI, ("👩‍👩‍👧🇫🇷👍🏽",), "characters"),
        (MIRROR, (("dog", "cat"), ("f", "e")), "words"),
        ("sun -> YELLOW ¦ sea -> BLUE ¦ sun twice -> YELLOW YELLOW ¦ sea twice -> ?", ("BLUE", "BLUE"), ""),
    ],
)
def test_the_answer_comes_in_the_puzzles_symbols(text, answer, reading):
    solution = solved(text)
    assert (solution.predictions, solution.reading, solution.from_example) == ((answer,), reading, (False,))
    assert solution.hypothesis(solution.episode.queries[0].input) == answer
    assert (f"read as {reading}" in solution_text(solution)) == bool(reading)


@pytest.mark.parametrize(
    "text", ["[12] -> [13] ¦ [20] -> [21] ¦ [5] -> [6] ¦ [40] -> ?", "ab -> bc ¦ mn -> no ¦ uv -> ?"]
)
def test_arithmetic_gets_no_confidence_and_a_reason(text):
    assert solved(text).confidence[0] <= 0.01
    assert "cannot work out new ones" in solved(text).warnings[0]


def test_too_many_symbols_are_refused_with_the_reason():
    rows = load_once("rows")
    with pytest.raises(AbductionError, match="9 symbols that their inputs lack.*cannot calculate"):
        rows.solve(Episode.of([([n, n + 2, n + 4], [n + 1, n + 3, n + 5]) for n in (10, 20, 30)], [[40]]))
    with pytest.raises(AbductionError, match="an input has 90 different symbols"):
        rows.solve(Episode.of([([10, 11], [11, 10])], [list(range(10, 100))]))


def test_pairs_that_only_look_alike_in_colours_are_neither_looked_up_nor_contradictions():
    solution = load_once("rows").solve(
        Episode.of([([10, 20], [20, 10]), ([30, 40], [30, 40])], [[50, 60], [10, 20]]), "none"
    )
    assert (solution.from_example, solution.warnings) == ((False, True), ())
    assert solution.predictions[1] == (20, 10)


def test_an_answer_depends_neither_on_the_examples_order_nor_on_a_known_output():
    episode = typed(UNDO)
    other = replace(episode, examples=episode.examples[::-1], queries=(Pair(("fold",), ("xyz",)),))
    solution = load_once("rows").solve(other)
    assert (solution.predictions, solution.confidence) == (solved(UNDO).predictions, solved(UNDO).confidence)


@pytest.mark.parametrize("unit", ["symbols", "runs", "characters"])
def test_there_and_back_loses_nothing(unit):
    chance = random.Random(0)
    for _ in range(200):
        item = words("".join(chance.choices([*"abcdefgABC019 ,-?é", "👍🏽"], k=chance.randint(1, 30))))
        renaming = Renaming(unit, tuple(chance.sample("abc,", chance.randint(0, 3))), chance.choice([None, " "]))
        assert renaming.restore(renaming.colours(item, item), item) == item


def test_a_hypothesis_keeps_its_symbols_in_a_file_in_a_chain_and_as_a_start(tmp_path):
    rows = load_once("rows")
    solved(UNDO).hypothesis.save(tmp_path / "undo")
    undo = rows.load_hypothesis(tmp_path / "undo")
    reverse = rows.infer([("stop", "pots"), ("drawer", "reward"), ("live", "evil")])
    assert (undo("pack"), reverse.then(undo)("pack")) == ("unpack", "unkcap")
    assert rows.solve(typed(UNDO), "none", start=undo).predictions == (("unfold",),)
    assert reverse._repr_png_().startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", [SORT, SWAP, EMOJI, MIRROR])
def test_every_picture_labels_every_cell(text):
    solution = solved(text)
    pictures = [picture for pair in solution_sheet(solution).pairs for picture in pair]
    cells = [cell for picture in pictures for row in picture.rows for cell in row]
    assert {cell.shape for cell in cells} <= {"tile", "word"}
    assert all(cell.text in solution_html(solution) and cell.text in solution_text(solution) for cell in cells)
    viz.plot_solution(solution).figure.canvas.draw()  # warns of a character that the font lacks
    plt.close("all")


def test_the_scrubber_plays_in_symbols():
    trace = viz.trace_search(load_once("rows"), typed(UNDO), steps=2, views=1, stop_early=False)
    assert [frame.reading for frame in trace.solutions] == ["letters"] * 3
    assert trace.solutions[trace.best].predictions == (("unfold",),)


def test_json_has_the_symbols_and_the_reading(tmp_path, capsys):
    write_episodes(tmp_path / "both.jsonl", [typed(SORT), typed(UNDO)])
    assert main(["solve", str(tmp_path / "both.jsonl"), "--json"]) == 0
    answers = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [each["predictions"] for each in answers] == [[[[14, 33, 50]]], [["unfold"]]]
    assert [each["reading"] for each in answers] == ["numbers", "letters"]


@pytest.mark.parametrize("as_text", [False, True])
def test_files_of_symbols_are_trained_on_and_scored(as_text, tmp_path):
    chance = random.Random(0)
    items = [
        "".join(chance.sample("abcdefghijklmnop", 5)) if as_text else chance.sample(range(99), 5) for _ in range(120)
    ]
    (tmp_path / "pairs.json").write_text(json.dumps([{"input": item, "output": item[::-1]} for item in items]))
    files, hardware = tmp_path / "pairs.json", Hardware("cpu")
    model = train(files=files, out=tmp_path / "run", steps=2, batch_size=2, hardware=hardware, progress=False)
    assert (model.task.name, model.info["source"]["left_out"]) == ("rows", 0)
    assert evaluate(load_once("rows"), files=files, search="none", views=1, progress=False).accuracy > 0.9

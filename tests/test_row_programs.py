"""Random programs on rows make well-formed, fair and repeatable episodes, and their rules do what their names say."""

import os
import subprocess
import sys
from collections import Counter
from functools import partial
from operator import add, eq
from random import Random

import pytest

from abduction_tx.errors import AbductionError
from abduction_tx.tasks.named_steps import NAMED_STEPS
from abduction_tx.tasks.programs import row_arithmetic as arithmetic
from abduction_tx.tasks.programs import row_cells, rows
from abduction_tx.tasks.programs import row_counting as counting
from abduction_tx.tasks.programs import row_games as games
from abduction_tx.tasks.programs import row_lengths as lengths
from abduction_tx.tasks.programs import row_moving as moving
from abduction_tx.tasks.programs import row_orders as orders
from abduction_tx.tasks.programs import row_painting as painting
from abduction_tx.tasks.programs import row_patterns as patterns
from abduction_tx.tasks.programs import row_plain as plain
from abduction_tx.tasks.programs import row_selections as selections
from abduction_tx.tasks.programs.language import Menu, Setting, Step, Unfit, draw_examples
from abduction_tx.tasks.programs.row_masks import is_coloured
from abduction_tx.tasks.programs.row_parts import blocks, gaps, lone_dot, runs
from abduction_tx.tasks.programs.row_summaries import block_count, colour_by_frequency, colour_by_length, length


def cells(text):
    return [int(digit) for digit in text]


@pytest.mark.parametrize("canvas", [6, 8, 12, 16, 24, 48, 96])
def test_episodes_are_well_formed(canvas):
    chance = Random(canvas)
    for number in range(300):
        pairs = 3 + number % 5
        name, inputs, outputs = rows.draw_episode(chance, canvas, pairs)
        assert len(inputs) == len(outputs) == pairs, name
        assert all(0 < len(row) <= canvas and set(row) <= set(range(10)) for row in inputs + outputs), name
        assert len(set(map(tuple, inputs))) == pairs, name
        assert len(set(map(tuple, outputs))) > 1, name
        assert sum(map(eq, inputs, outputs)) < pairs / 3, name


def test_rejection_starves_no_kind_of_episode():
    chance = Random(0)
    episodes = [rows.draw_episode(chance, 16, 4) for _ in range(1500)]
    kinds = Counter()
    for name, inputs, outputs in episodes:
        kinds["longer"] += len(outputs[0]) > len(inputs[0])
        kinds["shorter"] += len(outputs[0]) < len(inputs[0])
        kinds["several steps"] += " > " in name
        kinds["one length"] += len(set(map(len, inputs))) == 1
        kinds["fills the canvas"] += max(map(len, inputs + outputs)) > 0.55 * 16
    assert min(kinds.values()) > 0.05 * len(episodes)
    assert kinds["fills the canvas"] > 0.85 * len(episodes)
    assert len({episode.name for episode in episodes}) > 0.6 * len(episodes)


def test_the_narrowest_language_keeps_lengths():
    chance = Random(0)
    for _ in range(300):
        name, inputs, outputs = rows.draw_episode(chance, 16, 4, breadth=1)
        assert list(map(len, inputs)) == list(map(len, outputs)), name


def test_another_process_draws_the_same_episodes():
    episodes = "[rows.draw_episode(Random(seed), 16, 4) for seed in range(300)]"
    code = f"from random import Random; from abduction_tx.tasks.programs import rows; print({episodes})"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True)
    assert printed.stdout.strip() == str([rows.draw_episode(Random(seed), 16, 4) for seed in range(300)])


NAMED_CASES = {
    "reverse": ("1203", "3021"),
    "rotate-left-1": ("1203", "2031"),
    "rotate-right-1": ("1203", "3120"),
    "shift-left-2": ("10230", "23000"),
    "shift-right-2": ("12003", "00120"),
    "sort": ("3102", "0123"),
    "swap-pairs": ("12345", "21435"),
    "swap-ends": ("1234", "4231"),
    "mirror-left-half": ("12345", "12321"),
    "pack-left": ("0102", "1200"),
    "pack-right": ("1020", "0012"),
    "fill-right": ("010020", "011122"),
    "fill-between": ("100102", "111102"),
    "grow": ("001000", "011100"),
    "hollow": ("0333302", "0300302"),
    "erase-singles": ("10220", "00220"),
    "keep-longest": ("110222", "000222"),
    "paint-by-length": ("770777", "220333"),
    "add-1": ("089", "190"),
    "drop-zeros": ("0102", "12"),
    "trim": ("01020", "102"),
    "collapse-runs": ("110022", "102"),
    "double-cells": ("102", "110022"),
    "repeat-twice": ("102", "102102"),
}


@pytest.mark.parametrize("name", NAMED_STEPS)
def test_a_named_step_does_what_it_says(name):
    step = NAMED_STEPS[name]
    given, wanted = NAMED_CASES[name]
    assert step(cells(given)) == cells(wanted)
    for canvas in (8, 32):
        drawn = rows.draw_named(name, Random(0), canvas, pairs=5)
        assert drawn.outputs == [step(row) for row in drawn.inputs]


@pytest.mark.parametrize(
    ("edit", "given", "wanted"),
    [
        (partial(orders.rotate, by=2), "40000000123", "23400000001"),
        (partial(arithmetic.replace, old=3, new=7), "0633305530", "0677705570"),
        (
            partial(moving.sort_objects, cut=blocks, measure=length, descending=False, gap=None),
            "1110110100",
            "1011011100",
        ),
        (orders.pack, "0506700809", "5678900000"),
        (lengths.trim, "0091900", "919"),
        (partial(moving.stamp, centred=True, recoloured=True), "22200050000", "22200555000"),
        (partial(moving.slide, cut=blocks, select=selections.longest, gap=0), "1100020", "0001120"),
        (
            partial(painting.paint, cut=gaps, select=selections.longest, paints=painting.from_the_left),
            "1020003",
            "1022223",
        ),
        (partial(arithmetic.with_both_neighbours, operation=add, itself=True, wrap=False), "1290", "3219"),
        (patterns.continue_pattern, "0400400000", "0400400400"),
        (patterns.repair, "12127212", "12121212"),
        (patterns.fill_holes, "103120", "123123"),
        (partial(arithmetic.replace_pair, first=1, second=2, colour=5), "1221", "5521"),
        (partial(arithmetic.running, operation=add), "534", "582"),
        (partial(arithmetic.add_with_carry, base=2, number=1), "077", "700"),
        (partial(arithmetic.with_neighbour, operation=arithmetic.difference, edge="keep", side=1), "142", "132"),
        (partial(row_cells.fill_from_nearest, tie="left", margins=False), "0100020", "0111220"),
        (partial(row_cells.fill_from_nearest, tie="blank", margins=True), "010002", "111022"),
        (partial(row_cells.automaton, number=90, wrap=False), "00400", "04040"),
        (row_cells.fill_forward, "020030", "022233"),
        (partial(counting.encode_runs, cut=runs, count_first=True), "777255", "371225"),
        (partial(counting.decode_runs, count_first=False), "732152", "777255"),
        (partial(games.run_to_goal, runner=4, goal=8, trail=0, onto=False), "420282", "000482"),
        (partial(games.push, player=3, times=1), "31101", "03111"),
        (games.meet, "1000020", "0012000"),
        (lengths.cancel_pairs, "12213", "3"),
        (partial(lengths.refit, edit=lengths.collapse_runs, close_up=True), "44077", "47000"),
        (partial(lengths.intersperse, colour=0, period=1, at_end=False), "123", "10203"),
        (lambda row: moving.attract(row, lone_dot), "110050000", "001150000"),
        (lambda row: moving.reflect_about(row, lone_dot, keep=False), "110050000", "000050011"),
        (lambda row: moving.grow_by_colour(row, {1: 1, 5: -1}.get), "110050000", "111550000"),
        (partial(orders.among, mask=is_coloured, edit=orders.sort), "3012", "1023"),
        (lambda row: orders.riffle(orders.deal(row, hands=2, first=0), from_the_end=False), "12345", "12345"),
        (partial(painting.paint, cut=blocks, select=selections.every, paints=painting.numbered), "0333055", "0111022"),
        (plain.hollow, "0333055", "0303055"),
        (lambda row: [colour_by_frequency(row, max), colour_by_length(row, max), block_count(row)], "044077744", "473"),
    ],
)
def test_rules_on_worked_cases(edit, given, wanted):
    assert edit(cells(given)) == cells(wanted)


def test_a_tie_has_no_answer():
    with pytest.raises(Unfit):
        painting.keep(cells("11022"), blocks, selections.longest)


def test_rules_leave_their_input_alone(monkeypatch):
    def guarded(name, edit):
        def apply(row):
            before = list(row)
            output = edit(row)
            assert row == before, name
            return output

        return Step(name, apply)

    monkeypatch.setattr(rows, "Step", guarded)
    chance = Random(1)
    for _ in range(1500):
        rows.draw_episode(chance, 16, 3)


def test_an_entry_that_no_other_pair_shows_is_refused():
    setting = Setting(Random(0), canvas=8)
    table = setting.table(setting.new_colour)
    step = Step("table", lambda row: [table(cell) for cell in row] + [0])
    inputs = iter([[1, 2], [2, 1], [1, 9], [1, 1]])
    drawn = draw_examples([step], partial(next, inputs), setting, pairs=3, key=tuple)
    assert sorted(drawn.inputs) == [[1, 1], [1, 2], [2, 1]]


def test_a_menu_follows_its_weights():
    chance = Random(0)
    menu = Menu({"often": 3, "never": 0, "seldom": 1})
    counts = Counter(menu.draw(chance) for _ in range(4000))
    assert counts["never"] == 0 and counts["often"] == pytest.approx(3000, abs=120)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (partial(rows.draw_episode, Random(0), 2, 4), "canvas"),
        (partial(rows.draw_episode, Random(0), 16, 0), "pairs"),
        (partial(rows.draw_episode, Random(0), 16, 4, breadth=9), "breadth"),
        (partial(rows.draw_named, "juggle", Random(0), 16, 4), "juggle"),
    ],
)
def test_bad_arguments_are_named(draw, message):
    with pytest.raises(AbductionError, match=message):
        draw()

"""The 1-D ARC generator: its operations, its splits and the rows that it draws."""

from collections import Counter, defaultdict
from functools import cache
from itertools import groupby

import numpy as np
import pytest
from shared_data import read_jsonl

from abduction_tx.tasks.arc.rules import INPUTS, OPERATIONS, PIVOT, SPLITS, draw_rows, transform

KINDS = {rule: kind for rules in SPLITS.values() for rule, kind in rules.items()}
COLOURS = range(1, 10)


def runs(row):
    "(start, length, colour) of each coloured run, found without the generator's own helpers."
    found, start = [], 0
    for colour, cells in groupby(row.tolist()):
        length = len(list(cells))
        if colour:
            found.append((start, length, colour))
        start += length
    return found


def denoise(rows):
    "Keep the runs that are longer than one cell."
    padded = np.pad(rows, ((0, 0), (1, 1)))
    return rows * ((rows == padded[:, :-2]) | (rows == padded[:, 2:]))


def infill(rows):
    "The likeliest reading: from the left, join each cell to the next coloured one if it has the same colour."
    filled = rows.copy()
    for row in filled:
        cells = np.flatnonzero(row).tolist()
        while len(cells) > 1:
            first = cells.pop(0)
            if row[first] == row[cells[0]]:
                row[first : cells.pop(0)] = row[first]
    return filled


def apply(rule, rows):
    "A rule as a function of its input alone, so that it can be tried on another rule's inputs."
    for step in rule.split(">"):
        rows = (OPERATIONS | {"denoise": denoise, "infill": infill})[step](rows)
    return rows


@cache
def drawn(kind):
    return draw_rows(kind, np.random.default_rng(0), 3000)


@cache
def pairs(rule):
    return transform(rule, drawn(KINDS[rule])[:60], np.random.default_rng(1))


def assert_chance(events, probability):
    "Independent events happen at this rate, within 4.5 standard errors."
    error = np.sqrt(probability * (1 - probability) / np.size(events))
    assert abs(np.mean(events) - probability) <= 4.5 * error


def assert_uniform(values, support):
    assert set(np.unique(values)) == set(support)
    for value in support:
        assert_chance(np.asarray(values) == value, 1 / len(support))


# Operations


@pytest.mark.parametrize(("name", "split"), [("arc_seen.jsonl", "train"), ("arc_unseen.jsonl", "test")])
def test_operations_reproduce_the_reference_pairs(name, split):
    by_rule = defaultdict(list)
    for episode in read_jsonl(name):
        rule = episode["id"].partition("#")[0]
        by_rule[rule] += [(pair["input"][0], pair["output"][0]) for pair in episode["train"] + episode["test"]]
    assert set(by_rule) == set(SPLITS[split])
    for rule, rows in by_rule.items():
        if rule.startswith("infill"):  # the input does not always determine the output
            continue
        inputs, outputs = np.array(rows).transpose(1, 0, 2)
        source = denoise(inputs) if rule.startswith("denoise") else inputs
        assert np.array_equal(transform(rule, source, np.random.default_rng(0))[1], outputs), rule


def test_infill_hides_the_inside_of_every_run():
    rows = drawn("blocks")[:100]
    inputs, outputs = transform("infill", rows, np.random.default_rng(0))
    assert np.array_equal(outputs, rows)
    for row, hollow in zip(rows, inputs, strict=True):
        ends = {cell: colour for start, length, colour in runs(row) for cell in (start, start + length - 1)}
        assert hollow.tolist() == [ends.get(cell, 0) for cell in range(48)]


@pytest.mark.parametrize("split", SPLITS)
def test_rules_give_valid_rows_and_leave_their_argument_alone(split):
    for rule, kind in SPLITS[split].items():
        rows = drawn(kind)[:20].copy()
        inputs, outputs = transform(rule, rows, np.random.default_rng(0))
        assert np.array_equal(rows, drawn(kind)[:20]), rule
        assert inputs.shape == outputs.shape == rows.shape, rule
        assert np.isin([inputs, outputs], range(10)).all() and inputs.any(1).all(), rule
        assert not np.array_equal(inputs, outputs), rule


# Splits


def test_held_out_rules_compose_two_operations_met_in_training():
    assert (len(SPLITS["train"]), len(SPLITS["test"])) == (36, 14)
    assert len(KINDS) == sum(map(len, SPLITS.values()))
    for rule in SPLITS["validation"] | SPLITS["test"]:
        steps = rule.split(">")
        assert len(steps) == 2 and set(steps) <= set(SPLITS["train"]), rule


def likeness(rule, other):
    "The share of `rule`'s pairs that `other` reproduces: how far knowing `other` would get a solver."
    inputs, outputs = pairs(rule)
    return float((apply(other, inputs) == outputs).all(1).mean())


@pytest.mark.parametrize(
    ("held_out", "known"), [("test", "train"), ("validation", "train"), ("test", "validation"), ("validation", "test")]
)
def test_no_held_out_rule_behaves_like_one_in_another_split(held_out, known):
    shares = {(rule, other): likeness(rule, other) for rule in SPLITS[held_out] for other in SPLITS[known]}
    assert not {names: share for names, share in shares.items() if share > 0.1}


def test_likeness_finds_one_rule_under_two_names():
    assert all(likeness(rule, rule) > 0.7 for rule in KINDS)  # only infill falls short of 1
    assert likeness("denoise", "remove_shortest") == 1


# Inputs


@pytest.mark.parametrize("kind", INPUTS)
def test_rows_are_seeded_and_never_empty(kind):
    rows = drawn(kind)
    assert rows.shape == (3000, 48) and rows.any(1).all() and np.isin(rows, range(10)).all()
    first, again, other = (draw_rows(kind, np.random.default_rng(seed), 8) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize("kind", ["blocks", "blocks_pivot"])
def test_blocks_open_and_close_at_their_rates(kind):
    rows = drawn(kind) if kind == "blocks" else drawn(kind) * (drawn(kind) != PIVOT)
    before = np.pad(rows, ((0, 0), (1, 0)))[:, :-1]
    opened = (before == 0) & (rows > 0)
    assert_chance(rows[:, 0] > 0, 0.5 * 0.8)  # opened, and not closed at once
    assert_chance(rows[before == 0] > 0, 0.5 * 0.8)
    assert_chance(rows[before > 0] == 0, 0.2)
    assert (rows == before)[(rows > 0) & (before > 0)].all()  # a block has one colour, and ends in a blank
    assert_uniform(rows[opened], [colour for colour in COLOURS if kind == "blocks" or colour != PIVOT])


def test_one_block_is_a_run_of_five_anywhere():
    starts, lengths, colours = np.array([runs(row) for row in drawn("one_block")]).squeeze(1).T
    assert set(lengths) == {5}
    assert_uniform(starts, range(44))
    assert_uniform(colours, COLOURS)


def test_two_blocks_have_any_colours_and_either_order():
    found = [runs(row) for row in drawn("two_blocks")]
    shapes = Counter(tuple(length for _, length, _ in row) for row in found)
    assert set(shapes) == {(2, 3), (3, 2), (5,)}  # two runs of one colour may touch
    assert_chance([row[0][1] == 2 for row in found if len(row) == 2], 0.5)
    assert_chance([row[0][2] == row[-1][2] for row in found], 1 / 9)
    assert drawn("two_blocks").any(0).all()


def test_three_blocks_have_three_colours_and_any_order():
    _, lengths, colours = np.array([runs(row) for row in drawn("three_blocks")]).transpose(2, 0, 1)
    assert (np.sort(lengths) == [2, 4, 6]).all() and np.diff(np.sort(colours)).all()
    assert_uniform(lengths @ [100, 10, 1], [246, 264, 426, 462, 624, 642])
    assert_uniform(colours[lengths == 6], COLOURS)
    assert drawn("three_blocks").any(0).all()


@pytest.mark.parametrize(("kind", "colours"), [("pixels", COLOURS), ("pixels3", range(1, 4))])
def test_pixels_colour_a_tenth_of_the_cells(kind, colours):
    rows = drawn(kind)
    assert_chance(rows > 0, 0.1 / (1 - 0.9**48))  # empty rows are drawn again
    assert_uniform(rows[rows > 0], colours)


def test_a_motley_block_is_five_to_ten_adjacent_cells():
    rows = drawn("motley_block")
    painted = rows > 0
    assert np.array_equal(48 - painted[:, ::-1].argmax(1) - painted.argmax(1), painted.sum(1))
    assert_uniform(painted.sum(1), range(5, 11))
    assert_uniform(rows[painted], COLOURS)
    assert_chance((rows[:, 1:] == rows[:, :-1])[painted[:, 1:] & painted[:, :-1]], 1 / 9)
    assert painted.any(0).all()


@pytest.mark.parametrize("kind", ["blocks_pivot", "one_block_pivot"])
def test_there_is_one_pivot_and_it_can_be_anywhere(kind):
    pivots = drawn(kind) == PIVOT
    assert (pivots.sum(1) == 1).all() and pivots.any(0).all()


def test_the_pivot_takes_a_background_cell():
    rows = drawn("one_block_pivot")
    _, lengths, colours = np.array([runs(row) for row in rows * (rows != PIVOT)]).squeeze(1).T
    assert set(lengths) == {5}
    assert_uniform(colours, [colour for colour in COLOURS if colour != PIVOT])


def test_noise_colours_background_cells_unlike_their_neighbours():
    rows = drawn("one_block")
    noisy, clean = transform("denoise", rows, np.random.default_rng(1))
    assert np.array_equal(clean, rows) and np.array_equal(denoise(noisy), rows)
    assert_chance(noisy[rows == 0] > 0, 0.3)
    assert_uniform(noisy[(rows == 0) & (noisy > 0)], COLOURS)

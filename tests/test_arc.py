"""The 1-D ARC generator: its operations, its splits, the rows that it draws and the benchmark's families."""

import re
from collections import Counter, defaultdict
from functools import cache, partial
from itertools import groupby
from random import Random

import numpy as np
import pytest
from shared_data import read_jsonl

from abduction_tx.tasks.arc.families import FAMILIES, SHORTEST_ROW, draw_family
from abduction_tx.tasks.arc.rules import INPUTS, OPERATIONS, PIVOT, SPLITS, draw_rows, transform

KINDS = {rule: kind for rules in SPLITS.values() for rule, kind in rules.items()}
COLOURS = range(1, 10)


def cells(text):
    "A row from a string, with a dot for the background."
    return np.array([[int(cell) for cell in text.replace(".", "0")]])


def written(row):
    return "".join(map(str, row)).replace("0", ".")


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

WORKED = [  # rule, input, output
    ("translate1", "12..3.....45", "512..3.....4"),
    ("translate4", "12..3.....45", "..4512..3..."),
    ("reflect", "12..3.....45", "154.....3..2"),
    ("colorshift", ".123456789.", ".345678912."),
    ("expand", "..33...7....", ".3333.777..."),
    ("expand", "..7.2...", ".77222.."),  # a tie goes to the smaller colour
    ("expand", ".818.", "81818"),  # two neighbours outvote a cell
    ("expand", ".881.", "88811"),
    ("expand", "4.....", "44...4"),
    ("shrink", "1.22.333.4444", "1..2..3....4."),
    ("shrink", "55.2233.55", ".5..2.3..5"),  # runs may touch, and do not wrap
    ("endpoints", "1.22.333.4444", "1.22.3.3.4..4"),
    ("endpoints", "222333", "2.23.3"),
    ("right_align", "3..1.2...", "......312"),
    ("invert", "..66666.", "66.....6"),
    ("remove_longest", "111.22....333", "....22......."),
    ("remove_shortest", "11.222.33.4444", "...222....4444"),
    ("repaint", "11.....2222.333", "22.....2222.222"),
    ("reflect_pivot", ".12.5..3...", ".3..5.21..."),
    ("reflect_pivot", ".5..7...", ".5....7."),
    ("move_to_pivot", ".333...5.", "....3335."),
    ("move_to_pivot", ".5..777.", ".5777..."),
    ("move_to_pivot", ".335.", ".335."),
    ("extend_to_pivot", ".333...5.", ".3333335."),
    ("extend_to_pivot", ".5..777.", ".577777."),
    ("rotate", "..1234..", "..4123.."),
    ("sort", "3..1.2.1", "1..1.2.3"),
    ("magnets", "22....333", "..22..333"),
    ("magnets", "333...22.", "333.22..."),
    ("magnets", "22.333", "..2233"),
    ("expand>endpoints", "..44444..", ".4.....4."),
    ("endpoints>expand", "..44444..", ".444.444."),
]


@pytest.mark.parametrize(("rule", "row", "expected"), WORKED)
def test_a_rule_gives_the_worked_answer(rule, row, expected):
    inputs, outputs = transform(rule, cells(row), np.random.default_rng(0))
    assert (written(inputs[0]), written(outputs[0])) == (row, expected)


def test_every_operation_has_a_worked_case():
    assert set(OPERATIONS) <= {rule for rule, _, _ in WORKED}


def test_later_steps_apply_to_the_repaired_row():
    inputs, outputs = transform("infill>translate1", cells(".4444.22."), np.random.default_rng(0))
    assert (written(inputs[0]), written(outputs[0])) == (".4..4.22.", "..4444.22")

    inputs, outputs = transform("denoise>translate4", cells(".33333......").repeat(20, 0), np.random.default_rng(0))
    assert {written(row) for row in outputs} == {".....33333.."}
    assert all(re.fullmatch("[^3]33333[^3].{5}", written(row)) for row in inputs)
    assert (inputs > 0).sum() > (outputs > 0).sum()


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

SHAPES = {  # all that fits in a very short row: a, b and c are different colours, # is any colour and | is the pivot
    "blocks": {"a..", ".a.", "..a", "aa.", ".aa", "aaa", "a.a", "a.b"},
    "one_block": {"aaaaa.", ".aaaaa"},
    "two_blocks": {"aabbb", "aaabb", "aaaaa"},
    "three_blocks": {"aabbbbcccccc", "aabbbbbbcccc", "aaaabbcccccc", "aaaabbbbbbcc", "aaaaaabbcccc", "aaaaaabbbbcc"},
    "pixels": {"a.", ".a", "aa", "ab"},
    "pixels3": {"a.", ".a", "aa", "ab"},
    "motley_block": {("." * start + "#" * size).ljust(10, ".") for size in range(5, 11) for start in range(11 - size)},
    "blocks_pivot": {"|.", ".|", "a|", "|a"},
    "one_block_pivot": {"aaaaa|.", "aaaaa.|", "|aaaaa.", ".aaaaa|", "|.aaaaa", ".|aaaaa"},
}


def shape_of(row, kind):
    text = written(row)
    if kind == "motley_block":
        return re.sub(r"\d", "#", text)
    if kind.endswith("pivot"):
        text = text.replace(str(PIVOT), "|")
    for colour, letter in zip(dict.fromkeys(re.findall(r"\d", text)), "abc", strict=False):
        text = text.replace(colour, letter)
    return text


@pytest.mark.parametrize("kind", INPUTS)
def test_a_very_short_row_takes_every_possible_shape_and_no_other(kind):
    length = len(min(SHAPES[kind]))
    rows = draw_rows(kind, np.random.default_rng(0), 2000, length)
    assert {shape_of(row, kind) for row in rows.tolist()} == SHAPES[kind]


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


# The benchmark's families. Their generators never read an input, so here is each rule again as a function of it.


def shift(row, distance):
    return "." * distance + row[:-distance]


def slide(row, distance=None):
    gap = r"\.+" if distance is None else r"\." * distance
    return re.sub(rf"(\d+)({gap})(\d)", r"\2\1\3", row)


def paint(pattern, row):
    "Give all cells of each match the colour of its first."
    return re.sub(pattern, lambda match: match[0][0] * len(match[0]), row)


def mirror(row):
    pivot = len(row.rstrip(".")) - 1
    return (row[: 2 * pivot + 1].ljust(2 * pivot + 1, ".")[::-1] + "." * len(row))[: len(row)]


def flip(row):
    return re.sub(r"\d+", lambda match: match[0][::-1], row)


def hollow(row):
    return re.sub(r"(?<=\d)\d(?=\d)", ".", row)


def remove_specks(row):
    return re.sub(r"(?<!\d)\d(?!\d)", ".", row)


def stamp(row, own_colours):
    first = re.search(r"\d+", row)[0]
    arm = r"\." * (len(first) // 2)
    return re.sub(rf"{arm}(\d){arm}", lambda match: match[1] * len(first) if own_colours else first, row)


READINGS = {  # a worked input, its output, and the rule under each setting; the worked case has the first setting
    "move_1p": (".222....", "..222...", [partial(shift, distance=distance) for distance in (1, 4)]),
    "move_2p": (".222....", "...222..", [partial(shift, distance=distance) for distance in (2, 5)]),
    "move_3p": (".222....", "....222.", [partial(shift, distance=distance) for distance in (3, 6)]),
    "move_2p_dp": (".44..7..", "...447..", [partial(slide, distance=distance) for distance in (2, 1, 3, 4)]),
    "move_dp": ("44....7.", "....447.", [slide]),
    "scale_dp": (".44...7.", ".444447.", [partial(paint, r"\d\.+(?=\d)")]),
    "mirror": ("33.9....", "...9.33.", [mirror]),
    "flip": (".1666...", ".6661...", [flip]),
    "fill": (".8...8..", ".88888..", [partial(paint, r"\d\.+\d")]),
    "padded_fill": ("8.8..8.8", "888..888", [partial(paint, r"\d\.+\d")]),
    "hollow": (".88888..", ".8...8..", [hollow]),
    "denoising_1c": ("3.333..3", "..333...", [remove_specks]),
    "denoising_mc": (".33132233.", ".33333333.", [partial(paint, r"\d+")]),
    "pcopy_1c": ("222..2...2.", "222.222.222", [partial(stamp, own_colours=False)]),
    "pcopy_mc": ("222..4...6.", "222.444.666", [partial(stamp, own_colours=True)]),
}
RECOLOURINGS = {  # a worked input, its output, and what a run's new colour depends on
    "recolor_cnt": ("1.111.11.1", "4.666.22.4", lambda size, sizes: size),
    "recolor_oe": ("1.111.11.1", "4.444.22.4", lambda size, sizes: size % 2),
    "recolor_cmp": ("1.111.11.1", "1.666.11.1", lambda size, sizes: size == max(sizes)),
    "recolor_all": ("1.111.11.1", "4.444.44.4", lambda size, sizes: None),
}


def episodes_of(family):
    random = Random(0)
    for length in [*range(SHORTEST_ROW, 97, 4), *range(SHORTEST_ROW, 20)]:
        episode = [(written(row), written(output)) for row, output in draw_family(family, length, 4, random)]
        assert all(len(row) == len(output) == length for row, output in episode)
        yield episode


def test_every_family_has_a_worked_case():
    assert len(FAMILIES) == 18 and {*FAMILIES, "recolor_all"} == {*READINGS, *RECOLOURINGS}


@pytest.mark.parametrize("family", READINGS)
def test_one_setting_and_direction_explain_a_whole_episode(family):
    row, expected, settings = READINGS[family]
    assert settings[0](row) == expected
    for episode in episodes_of(family):
        backwards = [(row[::-1], output[::-1]) for row, output in episode]
        assert any(
            all(rule(row) == output for row, output in pairs) for rule in settings for pairs in (episode, backwards)
        ), episode


def is_a_recolouring(episode, case_of):
    "Runs of one colour stay in place, each case has a new colour of its own, and every row shows every case."
    tables = []
    for row, output in episode:
        if re.sub(r"\d", "#", row) != re.sub(r"\d", "#", output):
            return False
        found = runs(cells(output)[0])
        sizes = [size for _, size, _ in found]
        tables.append({(case_of(size, sizes), colour) for _, size, colour in found})
    cases, colours = zip(*tables[0], strict=True)
    one_to_one = len(set(cases)) == len(set(colours)) == len(tables[0])
    old_colours = {cell for row, _ in episode for cell in row} - {"."}
    return len(old_colours) == 1 and one_to_one and all(table == tables[0] for table in tables)


@pytest.mark.parametrize("family", RECOLOURINGS)
def test_one_table_of_colours_explains_a_whole_episode(family):
    case_of = RECOLOURINGS[family][2]
    for other, (row, output, _) in RECOLOURINGS.items():
        assert is_a_recolouring([(row, output)], case_of) == (other == family)
    for episode in episodes_of(family):
        assert is_a_recolouring(episode, case_of), episode

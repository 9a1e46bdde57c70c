"""The ways to choose single cells: by their value, their position or their neighbours."""

from collections.abc import Callable
from itertools import accumulate
from operator import eq, ge, gt, lt, ne

from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.row_parts import REGIONS, Cut, runs, size
from abduction_tx.tasks.programs.row_rules import (
    EITHER,
    PERIOD,
    Family,
    Row,
    mixture,
    shift,
    some_markers,
    wanted,
)
from abduction_tx.tasks.programs.row_summaries import KEY_COLOURS, Summary, first_cell, last_cell, mean

Mask = Callable[[Row], list[bool]]
Comparison = Callable[[int, int], bool]

BY_VALUE = Family(scenes.NUMBERS)
BY_POSITION = Family(scenes.VARIED)
BY_NEIGHBOURS = Family(scenes.REPEATS)
BY_FREQUENCY = Family(scenes.REPEATS)
SIMPLE_MASKS = mixture({BY_VALUE: 5, BY_POSITION: 3.5, BY_NEIGHBOURS: 3.5, BY_FREQUENCY: 2.5})
ONE_COLOUR = Family(scenes.REPEATS)
COMBINED = Family()
MASKS = mixture({SIMPLE_MASKS: 4, COMBINED: 0.6})


def neighbourhoods(row: Row) -> zip:
    "Each cell as (left neighbour, cell, right neighbour), with background beyond the ends."
    return zip(shift(row, 1), row, shift(row, -1), strict=True)


@BY_VALUE.rule(1, scenes=scenes.GAPPY)
def is_coloured(row: Row) -> list[bool]:
    return [cell != 0 for cell in row]


@ONE_COLOUR.rule(1, colour=wanted)
@BY_VALUE.rule(5, scenes=scenes.REPEATS, colour=wanted)
@BY_VALUE.rule(1, scenes=scenes.GAPPY, colour=(0,))
def has_colour(row: Row, colour: int) -> list[bool]:
    return [cell == colour for cell in row]


@BY_VALUE.rule(0.5, scenes=scenes.REPEATS, one=wanted, other=wanted)
def has_either_colour(row: Row, one: int, other: int) -> list[bool]:
    return [cell in (one, other) for cell in row]


@BY_VALUE.rule(3, remainder=(0, 1))
def has_parity(row: Row, remainder: int) -> list[bool]:
    return [cell != 0 and cell % 2 == remainder for cell in row]


@BY_VALUE.rule(0.3, numbers=((2, 3, 5, 7), (3, 6, 9), (0, 2, 4, 6, 8)))
def is_among(row: Row, numbers: tuple[int, ...]) -> list[bool]:
    return [cell in numbers for cell in row]


@BY_VALUE.rule(2.5, compare=(ge, lt), limit=(3, 4, 5, 5, 5, 5, 6, 6, 7))
def against_limit(row: Row, compare: Comparison, limit: int) -> list[bool]:
    return [cell != 0 and compare(cell, limit) for cell in row]


@BY_FREQUENCY.rule(5, summary=KEY_COLOURS, compare=(eq, eq, ne))
@BY_VALUE.rule(0.5, summary=(mean, first_cell, last_cell), compare=(gt, lt))
def against_summary(row: Row, summary: Summary, compare: Comparison) -> list[bool]:
    value = summary(row)
    return [cell != 0 and compare(cell, value) for cell in row]


@BY_POSITION.rule(5, period=PERIOD, phase=(0, -1, -1, 1))
def every_nth(row: Row, period: int, phase: int) -> list[bool]:
    return [index % period == phase % period for index in range(len(row))]


@BY_POSITION.rule(3, region=REGIONS)
def in_region(row: Row, region: Cut) -> list[bool]:
    mask = [False] * len(row)
    for part in region(row):
        mask[part] = [True] * size(part)
    return mask


@BY_POSITION.rule(1, index=(0, 0, 0, -1, -1, 1, 2, 3))
def at(row: Row, index: int) -> list[bool]:
    return [place == index % len(row) for place in range(len(row))]


@BY_POSITION.rule(0.8, count=(1, 1, 2))
def at_ends(row: Row, count: int) -> list[bool]:
    return [index < count or index >= len(row) - count for index in range(len(row))]


@BY_POSITION.rule(0.5)
def at_centre(row: Row) -> list[bool]:
    "The middle cell, or the middle two."
    return [abs(2 * index + 1 - len(row)) <= 1 for index in range(len(row))]


@BY_POSITION.rule(0.8, scenes=scenes.GAPPY, period=(2, 2, 3), phase=(0, -1))
def every_nth_coloured(row: Row, period: int, phase: int) -> list[bool]:
    counts = accumulate(is_coloured(row))
    return [cell != 0 and (count - 1) % period == phase % period for cell, count in zip(row, counts, strict=True)]


@BY_POSITION.rule(0.6, scenes=scenes.GAPPY, which=((0,), (-1,), (0, -1), (1,)))
def nth_coloured(row: Row, which: tuple[int, ...]) -> list[bool]:
    places = [index for index, cell in enumerate(row) if cell]
    chosen = [places[number] for number in which if len(places) > 1]
    return [index in chosen for index in range(len(row))]


@BY_NEIGHBOURS.rule(2, compare=(eq, eq, ne))
@BY_NEIGHBOURS.rule(1.5, scenes=scenes.DIGITS, compare=(gt, lt))
def against_previous(row: Row, compare: Comparison) -> list[bool]:
    return [False] + [compare(cell, previous) for previous, cell in zip(row, row[1:], strict=False)]


@BY_NEIGHBOURS.rule(2, scenes=scenes.NUMBERS, compare=(gt, gt, lt), ends_count=EITHER)
def is_peak(row: Row, compare: Comparison, ends_count: bool) -> list[bool]:
    "Cells above both neighbours, or below both."
    if len(row) < 2:
        return [False]
    padded = [row[1], *row, row[-2]] if ends_count else [row[0], *row, row[-1]]
    return [compare(cell, padded[index]) and compare(cell, padded[index + 2]) for index, cell in enumerate(row)]


@BY_NEIGHBOURS.rule(1.5, scenes=scenes.GAPPY, count=(0, 0, 0, 1, 2), filled=(True,))
@BY_NEIGHBOURS.rule(1, scenes=scenes.GAPPY, count=(0, 1, 2, 2), filled=(False,))
def has_neighbours(row: Row, count: int, filled: bool) -> list[bool]:
    "Coloured cells, or blank ones, that have `count` coloured neighbours."
    return [bool(cell) == filled and 2 - [left, right].count(0) == count for left, cell, right in neighbourhoods(row)]


@BY_NEIGHBOURS.rule(2.5, scenes=scenes.RUNS, compare=(eq, gt, gt), limit=(1, 2, 2))
def in_run_of(row: Row, compare: Comparison, limit: int) -> list[bool]:
    "Cells chosen by the length of the block that they are in."
    mask = []
    for part in runs(row):
        mask += [row[part.start] != 0 and compare(size(part), limit)] * size(part)
    return mask


@BY_NEIGHBOURS.rule(1)
def is_sandwiched(row: Row) -> list[bool]:
    return [left == right != cell and left != 0 for left, cell, right in neighbourhoods(row)]


@BY_NEIGHBOURS.rule(2, scenes=scenes.VARIED, colour=some_markers, reach=(1, 1, 1, 2), itself=(False, False, True))
def near_colour(row: Row, colour: int, reach: int, itself: bool) -> list[bool]:
    near = [colour in row[max(0, index - reach) : index + reach + 1] for index in range(len(row))]
    return [itself if cell == colour else close for cell, close in zip(row, near, strict=True)]


@BY_NEIGHBOURS.rule(3, scenes=scenes.VARIED, colour=some_markers, reach=(1, 1, 1, 1, 2))
@BY_NEIGHBOURS.rule(0.3, scenes=scenes.SPARSE, colour=(0,), reach=(1,))
def follows_colour(row: Row, colour: int, reach: int) -> list[bool]:
    return [cell != colour and colour in row[max(0, index - reach) : index] for index, cell in enumerate(row)]


@BY_NEIGHBOURS.rule(0.6, first=wanted, second=wanted)
def follows_in_pair(row: Row, first: int, second: int) -> list[bool]:
    return [left == first and cell == second for left, cell, _ in neighbourhoods(row)]


@BY_NEIGHBOURS.rule(0.6, scenes=scenes.DIGITS, best=(max, max, min))
def is_record(row: Row, best: Callable) -> list[bool]:
    "Cells that beat all before them."
    records = list(accumulate(row, best))
    return [index == 0 or records[index] != records[index - 1] for index in range(len(row))]


@BY_NEIGHBOURS.rule(0.7, scenes=mixture({scenes.SYMMETRIC: 1, scenes.FEW_COLOURS: 1}), compare=(eq, ne))
def against_mirror_image(row: Row, compare: Comparison) -> list[bool]:
    return list(map(compare, row, row[::-1]))


@BY_FREQUENCY.rule(5, first=EITHER)
def is_first_of_colour(row: Row, first: bool) -> list[bool]:
    return [cell != 0 and (row.index(cell) == index) == first for index, cell in enumerate(row)]


@BY_FREQUENCY.rule(3, compare=(eq, gt), times=(1, 1, 1, 1, 2))
def occurs(row: Row, compare: Comparison, times: int) -> list[bool]:
    return [cell != 0 and compare(row.count(cell), times) for cell in row]


@COMBINED.rule(2, mask=SIMPLE_MASKS)
def is_not(row: Row, mask: Mask) -> list[bool]:
    return [not chosen for chosen in mask(row)]


@COMBINED.rule(2, scenes=scenes.GAPPY, one=BY_POSITION, other=(is_coloured,))
def both(row: Row, one: Mask, other: Mask) -> list[bool]:
    return [first and second for first, second in zip(one(row), other(row), strict=True)]


def chosen_cells(row: Row, mask: Mask) -> Row:
    return [cell for cell, chosen in zip(row, mask(row), strict=True) if chosen]

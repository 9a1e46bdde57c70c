"""Steps that continue, repair or find a repeating pattern."""

from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.language import Unfit
from abduction_tx.tasks.programs.row_parts import coloured_places, index_of_best, span
from abduction_tx.tasks.programs.row_rules import EITHER, PERIOD, Family, Row, ink_or_blank, inks, mixture

PATTERNS = Family()


def _tiled(motif: Row, length: int, start: int = 0) -> Row:
    return [motif[(index - start) % len(motif)] for index in range(length)]


@PATTERNS.rule(1.2, scenes=scenes.PERIODIC)
def motif(row: Row) -> Row:
    "The shortest stretch that gives the row when it is repeated. At least two cells must show that it repeats."
    for period in range(1, len(row) - 1):
        if row[period:] == row[:-period]:
            return row[:period]
    raise Unfit


@PATTERNS.rule(4, scenes=scenes.UNFINISHED)
def continue_pattern(row: Row) -> Row:
    "Carry a pattern on over the background after it."
    part = span(row)[0]
    shown = row[part]
    repeating = shown[:-1] if shown[0] == shown[-1] and not any(shown[1:-1]) and len(shown) > 1 else motif(shown)
    return row[: part.start] + _tiled(repeating, len(row) - part.start)


@PATTERNS.rule(1.2, scenes=scenes.PERIODIC, count=(1, 1, 2, 3, 4))
def extend_pattern(row: Row, count: int) -> Row:
    return _tiled(motif(row), len(row) + count)


@PATTERNS.rule(
    3, scenes=mixture({scenes.LEADING: 3, scenes.ONE_MOTLEY: 1}), both_ways=EITHER, bouncing=(False,) * 5 + (True,)
)
def tile(row: Row, both_ways: bool, bouncing: bool) -> Row:
    "Repeat whatever is there to the end of the row."
    part = span(row)[0]
    cells = row[part] + row[part][::-1] if bouncing else row[part]
    tiled = _tiled(cells, len(row), part.start)
    return tiled if both_ways else row[: part.start] + tiled[part.start :]


@PATTERNS.rule(0.8, scenes=scenes.VARIED, period=PERIOD)
def tile_start(row: Row, period: int) -> Row:
    return _tiled(row[:period], len(row))


@PATTERNS.rule(2.5, scenes=scenes.HOLED)
def fill_holes(row: Row) -> Row:
    "The shortest period that agrees with every coloured cell fills the blanks."
    for period in range(1, len(row) // 2 + 1):
        columns = [set(row[start::period]) - {0} for start in range(period)]
        if all(len(column) == 1 for column in columns):
            return _tiled([column.pop() for column in columns], len(row))
    raise Unfit


@PATTERNS.rule(2.5, scenes=scenes.DAMAGED)
def repair(row: Row) -> Row:
    "The periodic row that differs least from this one."
    periods = range(2, min(6, len(row) // 3 + 1))
    if not periods:
        raise Unfit
    period = min(periods, key=lambda step: sum(map(int.__ne__, row, row[step:])) / (len(row) - step))
    repeating = []
    for start in range(period):
        column = row[start::period]
        colours = sorted(set(column))
        repeating.append(colours[index_of_best([column.count(colour) for colour in colours], max)])
    return _tiled(repeating, len(row))


@PATTERNS.rule(0.6, scenes=scenes.DAMAGED, colour=ink_or_blank)
def mark_flaws(row: Row, colour: int) -> Row:
    return [cell if cell == right else colour for cell, right in zip(row, repair(row), strict=True)]


@PATTERNS.rule(2, scenes=scenes.FEW_DOTS, period=(2, 2, 3, 3, 4), both_ways=(False, False, True))
def repeat_dots(row: Row, period: int, both_ways: bool) -> Row:
    "Each dot comes again every `period` cells."
    repeated = list(row)
    for place in coloured_places(row):
        for index in range(place % period if both_ways else place, len(row), period):
            repeated[index] = row[index] or row[place]
    return repeated


@PATTERNS.rule(1, scenes=scenes.TWO_DOTS)
def continue_spacing(row: Row) -> Row:
    "Two dots set the pace for more."
    places = coloured_places(row)
    if len(places) != 2:
        raise Unfit
    continued = list(row)
    for number, index in enumerate(range(places[0], len(row), places[1] - places[0])):
        continued[index] = row[places[number % 2]]
    return continued


@PATTERNS.rule(1.2, scenes=scenes.GAPPY, colours=inks, background=EITHER)
def show_through(row: Row, colours: Row, background: bool) -> Row:
    "A fixed pattern shows through the background, or through everything else."
    pattern = _tiled(colours, len(row))
    return [behind if (cell == 0) == background else cell for cell, behind in zip(row, pattern, strict=True)]


@PATTERNS.rule(0.8, scenes=scenes.PROGRESSION, more=(0, 0, 0, 1, 2, 3))
def continue_progression(row: Row, more: int) -> Row:
    if len(row) < 2:
        raise Unfit
    return [(row[0] + (row[1] - row[0]) * index) % 10 for index in range(len(row) + more)]

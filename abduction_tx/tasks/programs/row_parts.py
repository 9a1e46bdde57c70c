"""The ways to cut a row into parts, and to find one place in it."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.language import Unfit
from abduction_tx.tasks.programs.row_rules import (
    EXTREME,
    Family,
    Row,
    chunk_size,
    one_marker,
    some_markers,
    two_markers,
)

Parts = list[slice]
Cut = Callable[[Row], Parts]
Place = Callable[[Row], int]

THINGS = Family()  # cuts into what a person would call objects
SEGMENTS = Family(scenes.VARIED)  # cuts into several stretches of mixed cells
REGIONS = Family(scenes.VARIED)  # cuts that give one stretch
PLACES = Family()


def only(candidates: Sequence[int]) -> int:
    "The one candidate. A rule that finds none, or a tie, has no answer."
    if len(candidates) != 1:
        raise Unfit
    return candidates[0]


def index_of_best(values: Sequence[int], best: Callable) -> int:
    if not values or values.count(best(values)) > 1:
        raise Unfit
    return values.index(best(values))


def places_of(row: Row, colour: int) -> list[int]:
    return [index for index, cell in enumerate(row) if cell == colour]


def coloured_places(row: Row) -> list[int]:
    "Where the row is not background, which must be somewhere."
    places = [index for index, cell in enumerate(row) if cell]
    if not places:
        raise Unfit
    return places


def size(part: slice) -> int:
    return part.stop - part.start


def _cut_at(edges: list[int]) -> Parts:
    return [slice(start, stop) for start, stop in pairwise(edges) if start < stop]


@THINGS.rule(0.4, scenes=scenes.RUNS)
def runs(row: Sequence) -> Parts:
    "Stretches of equal cells, background included."
    parts = []
    start = 0
    for index in range(1, len(row)):
        if row[index] != row[start]:
            parts.append(slice(start, index))
            start = index
    parts.append(slice(start, len(row)))
    return parts


@THINGS.rule(8, scenes=scenes.OBJECTS)
def blocks(row: Sequence) -> Parts:
    "Stretches of one colour."
    return [part for part in runs(row) if row[part.start]]


@THINGS.rule(1.2, scenes=scenes.MOTLEY)
@SEGMENTS.rule(6, scenes=scenes.MOTLEY)
def objects(row: Row) -> Parts:
    "Stretches without background, of any colours."
    return blocks([cell != 0 for cell in row])


def blanks(row: Row) -> Parts:
    return blocks([cell == 0 for cell in row])


def gaps(row: Row) -> Parts:
    "Stretches of background with something on both sides."
    return [part for part in blanks(row) if part.start > 0 and part.stop < len(row)]


@SEGMENTS.rule(4, width=chunk_size)
def chunks(row: Row, width: int) -> Parts:
    return _cut_at([*range(0, len(row), width), len(row)])


@SEGMENTS.rule(1.2, multiple=2)
def halves(row: Row) -> Parts:
    "The middle cell of an odd row is in neither half."
    return _cut_at([0, len(row) // 2]) + _cut_at([(len(row) + 1) // 2, len(row)])


@SEGMENTS.rule(1.5, wall=some_markers)
def between_walls(row: Row, wall: int) -> Parts:
    return blocks([cell != wall for cell in row])


@PLACES.rule(8, colour=one_marker)
def marker(row: Row, colour: int) -> int:
    return only(places_of(row, colour))


@PLACES.rule(1, scenes=scenes.DIGITS, best=EXTREME)
def extreme_cell(row: Row, best: Callable) -> int:
    return index_of_best(row, best)


@PLACES.rule(0.6, scenes=scenes.SPARSE, colour=(0,))
@PLACES.rule(1, colour=some_markers)
def first_of(row: Row, colour: int) -> int:
    return only(places_of(row, colour)[:1])


def lone_dot(row: Row) -> int:
    "The one object that is a single cell."
    return only([part.start for part in objects(row) if size(part) == 1])


@REGIONS.rule(2, scenes=scenes.GAPPY)
def span(row: Row) -> Parts:
    "From the first coloured cell to the last."
    places = coloured_places(row)
    return [slice(places[0], places[-1] + 1)]


@REGIONS.rule(5, colour=two_markers)
def between_markers(row: Row, colour: int) -> Parts:
    places = places_of(row, colour)
    if len(places) != 2:
        raise Unfit
    return _cut_at([places[0] + 1, places[1]])


@REGIONS.rule(2.5, place=PLACES, inclusive=(False, False, False, True))
def before(row: Row, place: Place, inclusive: bool) -> Parts:
    return _cut_at([0, place(row) + 1 if inclusive else place(row)])


@REGIONS.rule(3, place=PLACES, inclusive=(False, False, False, True))
def after(row: Row, place: Place, inclusive: bool) -> Parts:
    return _cut_at([place(row) if inclusive else place(row) + 1, len(row)])


@REGIONS.rule(1.5, count=(2, 3, 3, 4, 5))
def first_cells(row: Row, count: int) -> Parts:
    return _cut_at([0, min(count, len(row))])


@REGIONS.rule(1.5, margin=(1, 1, 1, 2))
def inside(row: Row, margin: int) -> Parts:
    return _cut_at([margin, len(row) - margin])


@REGIONS.rule(0.5, reach=(0, 1, 1))
def middle_cells(row: Row, reach: int) -> Parts:
    return inside(row, max(0, (len(row) - 1) // 2 - reach))


@REGIONS.rule(1.8, multiple=2)
def first_half(row: Row) -> Parts:
    return halves(row)[:1]


@REGIONS.rule(1.2, multiple=2)
def second_half(row: Row) -> Parts:
    return halves(row)[1:]

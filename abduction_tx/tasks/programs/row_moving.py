"""Steps that move, grow, copy or reorder objects. All keep the row's length."""

from collections.abc import Callable
from functools import partial

from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.language import Unfit
from abduction_tx.tasks.programs.row_orders import SHUFFLES, pack, reflect
from abduction_tx.tasks.programs.row_parts import (
    Cut,
    Parts,
    Place,
    blocks,
    coloured_places,
    index_of_best,
    lone_dot,
    marker,
    objects,
    size,
    span,
)
from abduction_tx.tasks.programs.row_rules import (
    DISTANCE,
    EITHER,
    SELDOM,
    Edit,
    Family,
    Row,
    RowSetting,
    Table,
    distance_table,
    ink,
    inks,
    mixture,
    one_marker,
    shift,
)
from abduction_tx.tasks.programs.row_selections import CHOOSY, MOSTLY_ALL, SELECTIONS, Selection
from abduction_tx.tasks.programs.row_summaries import MEASURES, Summary, first_colour, length

MOVABLE = Family()  # cuts, with scenes that leave room
MOVABLE.add(5, blocks, scenes.ROOMY)
MOVABLE.add(2, objects, scenes.ROOMY)
ANCHORS = Family()  # a cell that objects move toward
ANCHORS.add(3, lone_dot, scenes.BLOCK_AND_DOT)
ANCHORS.add(3, marker, scenes.ROOMY, colour=one_marker)
DISTANCES = Family()  # how far an object goes, given its cells
DISTANCES.add(2, length, mixture({scenes.ONE_BLOCK: 1, scenes.BLOCKS: 1}))
DISTANCES.add(2.5, first_colour, scenes.SMALL_DOTS)
DISTANCES.add(0.7, first_colour, scenes.FEW_DOTS)
MOVING = Family()


@DISTANCES.rule(12, cells_along=DISTANCE)
def fixed(cells: Row, cells_along: int) -> int:
    return cells_along


def _draw(row: Row, cells: Row, start: int, over: bool = True) -> None:
    "Write the cells into the row, as far as they fall inside it. Unless `over`, only the background is written on."
    for index, cell in enumerate(cells, start):
        if 0 <= index < len(row) and (over or not row[index]):
            row[index] = cell


def _without(row: Row, parts: Parts) -> Row:
    rest = list(row)
    for part in parts:
        rest[part] = [0] * size(part)
    return rest


def _room_after(row: Row, part: slice) -> int:
    "How many blanks follow the part."
    room = 0
    while part.stop + room < len(row) and not row[part.stop + room]:
        room += 1
    return room


def _edge_table(setting: RowSetting) -> Callable[[str], str]:
    "What becomes of an object that would leave the row. This is a table, so that a second example must show it."
    return setting.table(partial(setting.pick, "unfit", "unfit", "lose", "wrap", "stop"))


@MOVING.rule(13, distance=DISTANCES, cut=MOVABLE, select=SELECTIONS, at_edge=_edge_table)
def move(row: Row, distance: Summary, cut: Cut, select: Selection, at_edge: Callable[[str], str]) -> Row:
    "The chosen objects move right. They must not run into others."
    chosen = select(row, cut(row))
    moved = _without(row, chosen)
    for part in reversed(chosen):
        start = part.start + distance(row[part])
        edge = at_edge("right") if start + size(part) > len(row) else None
        if edge == "stop":
            start = min(start, part.start + _room_after(moved, part))
        if any(moved[start : start + size(part)]) or edge == "unfit":
            raise Unfit
        _draw(moved, row[part], start)
        if edge == "wrap":
            _draw(moved, row[part], start - len(row))
    return moved


def _moved_by(row: Row, parts: Parts, distances: list[int]) -> Row:
    "Objects must neither collide nor leave the row."
    moved = _without(row, parts)
    for part, distance in zip(parts, distances, strict=True):
        _draw(moved, row[part], part.start + distance)
    if moved.count(0) != row.count(0):
        raise Unfit
    return moved


@MOVING.rule(1.2, scenes=scenes.ROOMY, table=distance_table)
def move_by_colour(row: Row, table: Table) -> Row:
    parts = blocks(row)
    return _moved_by(row, parts, [table(row[part.start]) for part in parts])


@MOVING.rule(1.5, scenes=mixture({scenes.DOTS: 1, scenes.BLOCKS: 1}), select=CHOOSY, distance=(1, 1, 1, 2))
def move_two_ways(row: Row, select: Selection, distance: int) -> Row:
    parts = blocks(row)
    chosen = select(row, parts)
    return _moved_by(row, parts, [distance if part in chosen else -distance for part in parts])


@MOVING.rule(0.7, scenes=scenes.ROOMY, distance=(1, 1, -1, 2))
def move_toward_centre(row: Row, distance: int) -> Row:
    parts = objects(row)
    return _moved_by(row, parts, [distance if part.start + part.stop < len(row) else -distance for part in parts])


@MOVING.rule(4, cut=MOVABLE, select=mixture({CHOOSY: 3, SELECTIONS: 1}), gap=(0, 0, 0, 0, 1))
def slide(row: Row, cut: Cut, select: Selection, gap: int) -> Row:
    "Objects go right until something stops them."
    slid = list(row)
    for part in reversed(select(row, cut(row))):
        distance = max(0, _room_after(slid, part) - gap)
        slid[part] = [0] * size(part)
        _draw(slid, row[part], part.start + distance)
    return slid


@MOVING.rule(2.5, scenes=scenes.OBJECTS, gap=(1, 1, 1, 2, 0), from_first=SELDOM)
def space_evenly(row: Row, gap: int, from_first: bool) -> Row:
    "Line the objects up, `gap` apart."
    spaced = [0] * coloured_places(row)[0] if from_first else []
    for part in objects(row):
        spaced += row[part] + [0] * gap
    if any(spaced[len(row) :]):
        raise Unfit
    return (spaced + [0] * len(row))[: len(row)]


@MOVING.rule(3, scenes=mixture({scenes.SINGLE: 4, scenes.ROOMY: 1}), centred=(True, True, False))
def align(row: Row, centred: bool) -> Row:
    "Everything moves together, to the left end or to the centre."
    part = span(row)[0]
    return shift(row, ((len(row) - size(part)) // 2 if centred else 0) - part.start)


@MOVING.rule(0.8, scenes=mixture({scenes.BLOCKS: 2, scenes.TWO_DOTS: 1}))
def push_to_ends(row: Row) -> Row:
    "The first object goes to the left end, and the last to the right."
    parts = objects(row)
    if len(parts) < 2:
        raise Unfit
    return _moved_by(row, [parts[0], parts[-1]], [-parts[0].start, len(row) - parts[-1].stop])


@MOVING.rule(3, anchor=ANCHORS)
def attract(row: Row, anchor: Place) -> Row:
    place = anchor(row)
    return pack(row[:place][::-1])[::-1] + [row[place]] + pack(row[place + 1 :])


@MOVING.rule(1.2, anchor=ANCHORS, distance=(1, 1, 2, 2, 3, -1, -2))
def step_toward(row: Row, anchor: Place, distance: int) -> Row:
    place = anchor(row)
    parts = [part for part in blocks(row) if part.start != place]
    return _moved_by(row, parts, [distance if part.start < place else -distance for part in parts])


PIVOTS = Family()
PIVOTS.add(3, marker, scenes.BESIDE_MARKER, colour=one_marker)
PIVOTS.add(1, lone_dot, scenes.BESIDE_DOT)


@MOVING.rule(2.5, anchor=PIVOTS, keep=EITHER)
def reflect_about(row: Row, anchor: Place, keep: bool) -> Row:
    "The mirror image must fit in the row."
    place = anchor(row)
    image = reflect(row, place, keep=False)
    if image.count(0) != row.count(0):
        raise Unfit
    return reflect(row, place, keep)


@MOVING.rule(1.8, anchor=ANCHORS)
def reach_toward(row: Row, anchor: Place) -> Row:
    "The nearest object on each side grows until it touches the anchor."
    place = anchor(row)
    reached = list(row)
    places = coloured_places(row)
    for start, stop in zip(places, places[1:], strict=False):
        if place in (start, stop):
            reached[start + 1 : stop] = [row[start if stop == place else stop]] * (stop - start - 1)
    return reached


@MOVING.rule(6.5, distance=DISTANCES, cut=MOVABLE, select=MOSTLY_ALL, both_ways=EITHER, colour=(0,))
@MOVING.rule(
    3,
    distance=(partial(fixed, cells_along=1),),
    cut=MOVABLE,
    select=MOSTLY_ALL,
    both_ways=(True, True, False),
    colour=ink,
)
@MOVING.rule(0.5, distance=DISTANCES, cut=MOVABLE, select=MOSTLY_ALL, both_ways=EITHER, colour=ink)
def grow(row: Row, distance: Summary, cut: Cut, select: Selection, both_ways: bool, colour: int) -> Row:
    "Objects grow into the background, in their own colour if `colour` is 0."
    grown = list(row)
    backwards = row[::-1]
    for part in select(row, cut(row)):
        reach = distance(row[part])
        _draw(grown, [colour or row[part.stop - 1]] * min(reach, _room_after(row, part)), part.stop, over=False)
        if both_ways:
            reach = min(reach, _room_after(backwards, slice(len(row) - part.start)))
            _draw(grown, [colour or row[part.start]] * reach, part.start - reach, over=False)
    return grown


@MOVING.rule(0.8, scenes=mixture({scenes.DOTS: 2, scenes.ROOMY: 1}), table=distance_table)
def grow_by_colour(row: Row, table: Table) -> Row:
    "Each colour grows its own way: to the right, or to the left if its distance is negative."
    grown = list(row)
    for part in blocks(row):
        reach = table(row[part.start])
        _draw(grown, [row[part.start]] * abs(reach), part.stop if reach > 0 else part.start + reach, over=False)
    return grown


@MOVING.rule(2.5, cut=MOVABLE, select=CHOOSY, colour=(0,), through=SELDOM)
@MOVING.rule(0.6, cut=MOVABLE, select=SELECTIONS, colour=ink, through=SELDOM)
def beam(row: Row, cut: Cut, select: Selection, colour: int, through: bool) -> Row:
    "Objects grow to the right until something stops them, or pass behind it."
    lit = list(row)
    for part in select(row, cut(row)):
        reach = len(row) if through else _room_after(row, part)
        _draw(lit, [colour or row[part.stop - 1]] * reach, part.stop, over=False)
    return lit


@MOVING.rule(1.2, scenes=scenes.SMALL_DOTS, new_size=(first_colour,))
@MOVING.rule(0.8, scenes=scenes.ROOMY, new_size=tuple(partial(fixed, cells_along=count) for count in (2, 3, 3, 4)))
def resize(row: Row, new_size: Summary) -> Row:
    "Each block starts where it did, and has a new length."
    resized = [0] * len(row)
    for part in blocks(row):
        _draw(resized, [row[part.start]] * new_size(row[part]), part.start)
    return resized


@MOVING.rule(0.5, scenes=scenes.BLOCKS, best=(max, min))
def equalise(row: Row, best: Callable) -> Row:
    common = best([size(part) for part in blocks(row)], default=0)
    return resize(row, partial(fixed, cells_along=common))


@MOVING.rule(
    2.5,
    scenes=mixture({scenes.SINGLE: 3, scenes.ROOMY: 1}),
    select=MOSTLY_ALL,
    gap=(0, 1, 1, 2),
    backwards=SELDOM,
    times=(1, 1, 1, 2, 48),
)
def copy_beside(row: Row, select: Selection, gap: int, backwards: bool, times: int) -> Row:
    "Copies follow the chosen objects, as far as there is background for them."
    copied = list(row)
    for part in select(row, objects(row)):
        cells = row[part][::-1] if backwards else row[part]
        _draw(copied, (([0] * gap + cells) * times)[: len(row)], part.stop, over=False)
    return copied


@MOVING.rule(1, scenes=scenes.ROOMY, distance=(2, 2, 3, 3, 4, 5), colour=(0,))
@MOVING.rule(0.3, scenes=scenes.ROOMY, distance=(1, 2, 3, 4), colour=ink)
def echo(row: Row, distance: int, colour: int) -> Row:
    return [cell or (image and (colour or image)) for cell, image in zip(row, shift(row, distance), strict=True)]


@MOVING.rule(2.5, scenes=scenes.TEMPLATE_AND_DOTS, centred=(True, True, False), recoloured=EITHER)
def stamp(row: Row, centred: bool, recoloured: bool) -> Row:
    "Each dot becomes a copy of the largest object."
    parts = objects(row)
    template = row[parts[index_of_best([size(part) for part in parts], max)]]
    stamped = list(row)
    for part in parts:
        if size(part) == 1:
            cells = row[part] * len(template) if recoloured else template
            _draw(stamped, cells, part.start - len(template) // 2 if centred else part.start)
    return stamped


@MOVING.rule(0.8, scenes=scenes.DOTS, around=inks, symmetric=EITHER)
def decorate(row: Row, around: Row, symmetric: bool) -> Row:
    "The same colours appear around every object."
    decorated = list(row)
    for part in objects(row):
        left = around[1::-1] if symmetric else around[1:2]
        _draw(decorated, left, part.start - len(left), over=False)
        _draw(decorated, around[:2] if symmetric else around[:1], part.stop, over=False)
    return decorated


def _in_order(row: Row, parts: Parts, order: Row) -> Row:
    "The parts in another order, with the gaps between them as they were."
    rebuilt: Row = []
    done = 0
    for part, number in zip(parts, order, strict=True):
        rebuilt += row[done : part.start] + row[parts[number]]
        done = part.stop
    return rebuilt + row[done:]


SORTABLE = Family()
SORTABLE.add(6, blocks, mixture({scenes.CROWDED: 1, scenes.SEVERAL: 1}))
SORTABLE.add(1, objects, scenes.MOTLEY)


@MOVING.rule(3, cut=SORTABLE, order=SHUFFLES)
def reorder(row: Row, cut: Cut, order: Edit) -> Row:
    parts = cut(row)
    return _in_order(row, parts, order(list(range(len(parts))))) if parts else row


@MOVING.rule(6, cut=SORTABLE, measure=MEASURES, descending=EITHER, gap=(None, None, None, None, 0, 1, 1))
def sort_objects(row: Row, cut: Cut, measure: Summary, descending: bool, gap: int | None) -> Row:
    "The gaps stay as they are, or else the objects are lined up from the left, `gap` apart."
    parts = cut(row)
    if len(parts) < 2:
        raise Unfit
    order = sorted(range(len(parts)), key=lambda number: measure(row[parts[number]]), reverse=descending)
    rebuilt = _in_order(row, parts, order)
    return rebuilt if gap is None else space_evenly(rebuilt, gap, from_first=False)


@MOVING.rule(0.6, scenes=scenes.SEVERAL)
def swap_longest_and_shortest(row: Row) -> Row:
    parts = blocks(row)
    sizes = [size(part) for part in parts]
    longest, shortest = index_of_best(sizes, max), index_of_best(sizes, min)
    order = list(range(len(parts)))
    order[longest], order[shortest] = shortest, longest
    return _in_order(row, parts, order)


@MOVING.rule(0.7, scenes=scenes.BLOCK_AND_DOT, gap=(0, 0, 1))
def jump_over_dot(row: Row, gap: int) -> Row:
    place = lone_dot(row)
    parts = [part for part in objects(row) if part.start != place]
    distances = [place + 1 + gap - part.start if part.start < place else place - gap - part.stop for part in parts]
    return _moved_by(row, parts, distances)

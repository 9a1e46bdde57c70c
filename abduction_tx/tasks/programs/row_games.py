"""Steps in which a special cell does something to the others, as a piece does in a game."""

from collections.abc import Callable

from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.language import Unfit
from abduction_tx.tasks.programs.row_arithmetic import Operation, replace, silhouette, swap_colours
from abduction_tx.tasks.programs.row_cells import NEW_VALUES
from abduction_tx.tasks.programs.row_lengths import agreement, either_alone, overlay, stencil
from abduction_tx.tasks.programs.row_masks import near_colour
from abduction_tx.tasks.programs.row_moving import ANCHORS
from abduction_tx.tasks.programs.row_orders import pack
from abduction_tx.tasks.programs.row_parts import Place, between_markers, blocks, marker, objects, size
from abduction_tx.tasks.programs.row_rules import (
    DISTANCE,
    EITHER,
    SELDOM,
    Edit,
    Family,
    Row,
    ink,
    ink_or_blank,
    mirrored,
    mixture,
    one_marker,
    shift,
    some_markers,
    two_markers,
    wanted,
)

GAMES = Family(scenes.BOARDS)
KEY_USES = Family()  # what a row's first cell may mean for the rest


@GAMES.rule(2, runner=one_marker, goal=one_marker, trail=(0, 0, 0, None), onto=SELDOM)
@GAMES.rule(0.7, runner=one_marker, goal=one_marker, trail=ink, onto=SELDOM)
def run_to_goal(row: Row, runner: int, goal: int, trail: int | None, onto: bool) -> Row:
    "The runner eats all in its way. A `trail` of None is its own colour."
    start = marker(row, runner)
    stop = marker(row, goal)
    if stop < start:
        return run_to_goal(row[::-1], runner, goal, trail, onto)[::-1]
    if not onto:
        stop -= 1
    return row[:start] + [runner if trail is None else trail] * (stop - start) + [runner] + row[stop + 1 :]


@GAMES.rule(1.2, runner=one_marker, distance=(*DISTANCE, 96, 96, 96, 96), trail=(0,))
@GAMES.rule(0.6, runner=one_marker, distance=(2, 3, 96, 96), trail=ink)
def run_ahead(row: Row, runner: int, distance: int, trail: int) -> Row:
    start = marker(row, runner)
    stop = min(start + distance, len(row) - 1)
    return row[:start] + [trail] * (stop - start) + [runner] + row[stop + 1 :]


def _next_obstacle(row: Row, start: int) -> int:
    return next((index for index in range(start + 1, len(row)) if row[index]), len(row))


@GAMES.rule(1.2, scenes=scenes.ROOMY, runner=one_marker, trail=(0, 0, None))
@GAMES.rule(0.5, scenes=scenes.ROOMY, runner=one_marker, trail=ink)
def roll(row: Row, runner: int, trail: int | None) -> Row:
    "The runner goes right until something stops it."
    start = marker(row, runner)
    return run_ahead(row, runner, _next_obstacle(row, start) - start - 1, runner if trail is None else trail)


@GAMES.rule(1, scenes=scenes.OBJECTS, gun=one_marker, ray=ink, damage=(None,))
@GAMES.rule(1, scenes=scenes.OBJECTS, gun=one_marker, ray=(0,), damage=ink_or_blank)
def shoot(row: Row, gun: int, ray: int, damage: int | None) -> Row:
    "A ray crosses the background to the next block, which takes the colour `damage` if there is one."
    start = marker(row, gun)
    stop = _next_obstacle(row, start)
    shot = row[: start + 1] + [ray] * (stop - start - 1) + row[stop:]
    for part in blocks(row):
        if part.start == stop and damage is not None:
            shot[part] = [damage] * size(part)
    return shot


@GAMES.rule(0.8, scenes=scenes.GAPPY, player=one_marker, times=(1, 1, 2))
def push(row: Row, player: int, times: int) -> Row:
    "The player steps right, and shoves along whatever it touches."
    for _ in range(times):
        start = marker(row, player)
        if 0 in row[start:]:
            blank = row.index(0, start)
            row = [*row[:start], 0, *row[start:blank], *row[blank + 1 :]]
    return row


@GAMES.rule(0.6, scenes=scenes.GAPPY, player=one_marker, capture=EITHER)
def leap(row: Row, player: int, capture: bool) -> Row:
    "The player jumps over the next object."
    start = marker(row, player)
    obstacle = _next_obstacle(row, start)
    if 0 not in row[obstacle:]:
        raise Unfit
    landing = row.index(0, obstacle)
    passed = [0] * (landing - start - 1) if capture else row[start + 1 : landing]
    return [*row[:start], 0, *passed, player, *row[landing + 1 :]]


@GAMES.rule(1.6, anchor=ANCHORS)
def repel(row: Row, anchor: Place) -> Row:
    place = anchor(row)
    return pack(row[:place]) + [row[place]] + mirrored(row[place + 1 :], pack)


@GAMES.rule(1.6, scenes=scenes.WANTED_DOTS, left=wanted, right=wanted)
def fall_apart(row: Row, left: int, right: int) -> Row:
    "One colour falls to the left, and another to the right."
    return [left] * row.count(left) + [cell for cell in row if cell not in (left, right)] + [right] * row.count(right)


@GAMES.rule(0.8, scenes=mixture({scenes.TWO_DOTS: 1, scenes.BLOCKS: 1}))
def meet(row: Row) -> Row:
    "Two objects move toward each other, at one speed, until they touch."
    parts = objects(row)
    if len(parts) != 2:
        raise Unfit
    first, second = parts
    gap = second.start - first.stop
    joined = row[first] + [0] * (gap % 2) + row[second]
    return shift(joined + [0] * (len(row) - len(joined)), first.start + gap // 2)


@GAMES.rule(3.5, scenes=scenes.VARIED, bomb=some_markers, reach=(1, 1, 1, 1, 2, 2), colour=(0, 0, None), itself=EITHER)
@GAMES.rule(0.8, bomb=some_markers, reach=(1, 1, 2), colour=ink, itself=EITHER)
def explode(row: Row, bomb: int, reach: int, colour: int | None, itself: bool) -> Row:
    "Cells near a bomb take the colour, or else the bomb's own."
    new = bomb if colour is None else colour
    return [new if hit else cell for cell, hit in zip(row, near_colour(row, bomb, reach, itself), strict=True)]


@GAMES.rule(0.8, scenes=scenes.LIGHTS, light=wanted, switch=some_markers, reach=(1, 1, 1, 2, 96))
def switch_lights(row: Row, light: int, switch: int, reach: int) -> Row:
    switched = swap_colours(row, light, 0)
    near = near_colour(row, switch, reach, itself=False)
    return [new if close else old for new, old, close in zip(switched, row, near, strict=True)]


@GAMES.rule(1.5, wall=two_markers, colour=(None,), which=("all", "all", "blank", "coloured"))
@GAMES.rule(2, wall=two_markers, colour=ink_or_blank, which=("all", "all", "blank", "coloured"))
def fill_between_walls(row: Row, wall: int, colour: int | None, which: str) -> Row:
    "Paint cells between two walls. A `colour` of None is that of the walls."
    prone = {"all": range(10), "coloured": range(1, 10), "blank": range(1)}[which]
    new = wall if colour is None else colour
    filled = list(row)
    for part in between_markers(row, wall):
        filled[part] = [new if cell in prone else cell for cell in row[part]]
    return filled


@GAMES.rule(0.8, scenes=scenes.OBJECTS, source=some_markers)
def spread_through_objects(row: Row, source: int) -> Row:
    "Fire takes all that it touches, and stops at the background."
    burnt = list(row)
    for part in objects(row):
        if source in row[part]:
            burnt[part] = [source] * size(part)
    return burnt


@GAMES.rule(0.7, scenes=scenes.TOUCHING_PAIRS, measure=(len, len, max))
def swallow(row: Row, measure: Callable[[Row], int]) -> Row:
    "Where blocks touch, the greatest gives its colour to the others."
    swallowed = list(row)
    for part in objects(row):
        cells = row[part]
        winner = max([cells[block] for block in blocks(cells)], key=measure)
        swallowed[part] = winner[:1] * len(cells)
    return swallowed


@GAMES.rule(
    1.2,
    scenes=scenes.TWO_SIDES,
    wall=one_marker,
    operation=(overlay, stencil, either_alone, agreement, max),
    colour=(None,),
)
@GAMES.rule(
    1.2,
    scenes=scenes.TWO_SIDES,
    wall=one_marker,
    operation=(overlay, stencil, either_alone),
    colour=ink,
)
def compare_sides(row: Row, wall: int, operation: Operation, colour: int | None) -> Row:
    "Combine the two sides of a central wall, cell by cell."
    place = marker(row, wall)
    if 2 * place + 1 != len(row):
        raise Unfit
    combined = list(map(operation, row[:place], row[place + 1 :]))
    return combined if colour is None else silhouette(combined, colour)


@KEY_USES.rule(3, scenes=scenes.KEYED_OBJECTS, old=wanted)
@KEY_USES.rule(1, scenes=scenes.KEYED_OBJECTS, old=(0,))
def paint_one_colour(rest: Row, key: int, old: int) -> Row:
    return replace(rest, old, key)


@KEY_USES.rule(2, scenes=scenes.KEYED_OBJECTS)
def paint_all(rest: Row, key: int) -> Row:
    return silhouette(rest, key)


@KEY_USES.rule(2, scenes=scenes.REPEATS, change=NEW_VALUES, matching=(True, True, False))
def change_matches(rest: Row, key: int, change: Edit, matching: bool) -> Row:
    return [new if old and (old == key) == matching else old for old, new in zip(rest, change(rest), strict=True)]


@KEY_USES.rule(0.7, scenes=scenes.NUMBERS)
def add_key(rest: Row, key: int) -> Row:
    return [(cell + key) % 10 for cell in rest]


@KEY_USES.rule(0.8, scenes=scenes.SMALL_KEYED)
def shift_by_key(rest: Row, key: int) -> Row:
    return shift(rest, key)


@GAMES.rule(4, use=KEY_USES, key_after=("stays", "stays", "stays", "blank", "gone"))
def obey_key(row: Row, use: Callable[[Row, int], Row], key_after: str) -> Row:
    "The first cell is a key to what happens to the rest."
    if len(row) < 2 or not row[0]:
        raise Unfit
    return {"stays": row[:1], "blank": [0], "gone": []}[key_after] + use(row[1:], row[0])

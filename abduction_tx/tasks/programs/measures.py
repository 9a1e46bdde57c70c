"""A *measure* gives one number for each part. It can serve as a colour, as a distance, or as a key to select by."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate

from abduction_tx.tasks.programs.cells import (
    Part,
    Place,
    ahead,
    at,
    box_of,
    by_count,
    coloured,
    mirror,
    picture,
    places_of,
    ray,
    shape,
)
from abduction_tx.tasks.programs.language import Grid, Step, require
from abduction_tx.tasks.programs.orders import Order
from abduction_tx.tasks.programs.parts import Cut

Measure = Callable[[list[Part], Grid], Sequence[int]]
Operation = Callable[[int, int], int]

# What a part is.


def first_colour(parts: list[Part], grid: Grid) -> list[int]:
    return [next(iter(part.values())) for part in parts]


def last_colour(parts: list[Part], grid: Grid) -> list[int]:
    return [next(reversed(part.values())) for part in parts]


def main_colour(parts: list[Part], grid: Grid, best: Callable = max) -> list[int]:
    "The commonest colour in each, or the rarest. The background does not count."
    return [by_count([cell for cell in part.values() if cell] or [0], best) for part in parts]


def size(parts: list[Part], grid: Grid) -> list[int]:
    return [len(part) for part in parts]


def weight(parts: list[Part], grid: Grid) -> list[int]:
    "How many coloured cells each has."
    return [sum(map(bool, part.values())) for part in parts]


def width(parts: list[Part], grid: Grid) -> list[int]:
    return [box_of(part).width for part in parts]


def variety(parts: list[Part], grid: Grid) -> list[int]:
    return [len(set(part.values())) for part in parts]


def count_of(parts: list[Part], grid: Grid, colour: int) -> list[int]:
    return [list(part.values()).count(colour) for part in parts]


def folded(parts: list[Part], grid: Grid, operation: Operation) -> list[int]:
    "The sum of each part's colours, say, or the largest."
    return [list(accumulate(part.values(), operation))[-1] for part in parts]


def form(parts: list[Part], grid: Grid) -> list[int]:
    "A number that parts share if they have one shape."
    return [hash(tuple(map(tuple, picture(dict.fromkeys(part, 1))))) for part in parts]


def is_rectangle(parts: list[Part], grid: Grid) -> list[bool]:
    return [len(part) == len(box_of(part).places()) for part in parts]


def is_symmetric(parts: list[Part], grid: Grid) -> list[bool]:
    return [each == mirror(each) for each in map(picture, parts)]


# Where it is.


def number(parts: list[Part], grid: Grid, start: int = 1) -> range:
    return range(start, len(parts) + start)


def position(parts: list[Part], grid: Grid, way: Place = (0, 1)) -> list[int]:
    "How far each part's first cell lies in a direction: its column, its row or its diagonal."
    return [y * way[0] + x * way[1] for y, x in map(min, parts)]


def depth(parts: list[Part], grid: Grid) -> list[int]:
    "The distance to the border, which in a row is its two ends."
    tall, wide = shape(grid)
    sideways = [min(min(x, wide - 1 - x) for _, x in part) for part in parts]
    if tall == 1:
        return sideways
    return [min(least, *(min(y, tall - 1 - y) for y, _ in part)) for least, part in zip(sideways, parts, strict=True)]


def past_marker(parts: list[Part], grid: Grid, marker: int) -> list[int]:
    "How many columns each lies to the right of the marker."
    left = box_of(places_of(grid, marker)).left
    return [column - left for column in position(parts, grid)]


def distance_to(parts: list[Part], grid: Grid, marker: int) -> list[int]:
    "In king's moves. The marker itself is as far away as can be."
    markers = places_of(grid, marker)
    require(markers)
    distances = [min(max(abs(y - v), abs(x - u)) for y, x in part for v, u in markers) for part in parts]
    return [distance or 99 for distance in distances]


# What is around it.


def next_colour(parts: list[Part], grid: Grid, way: Place) -> list[int]:
    "Of the first coloured cell that is met from each part, or 0."
    lasts = [[min(part), *ray(grid, min(part), way, stops=True)][-1] for part in parts]
    return [max(0, at(grid, ahead(last, way))) for last in lasts]


def nearest_colour(parts: list[Part], grid: Grid) -> list[int]:
    "Of the nearest cell that has another colour than the part, or 0 for a tie."
    sources = coloured(grid)
    require(len(sources) < 40)  # with more it would be slow, and hard to see
    found = []
    for part in parts:
        others = [(place, colour) for place, colour in sources.items() if colour not in part.values()]
        distances = [(abs(y - v) + abs(x - u), colour) for (v, u), colour in others for y, x in part]
        least = min(distances, default=(0, 0))[0]
        nearest = {colour for distance, colour in distances if distance == least}
        found.append(nearest.pop() if len(nearest) == 1 else 0)
    return found


def is_nested(parts: list[Part], grid: Grid) -> list[bool]:
    "Does each lie within the box of another?"
    boxes = [set(box_of(part).places()) for part in parts]
    return [any(box < other for other in boxes) for box in boxes]


def neighbours(parts: list[Part], grid: Grid, ways: Sequence[Place], colour: int | None = None) -> list[int]:
    "How many cells that touch each part are coloured, or have this colour."
    counted = {(y, x) for y, row in enumerate(grid) for x, cell in enumerate(row) if cell and colour in (None, cell)}
    touching = [{(y + down, x + right) for y, x in part for down, right in ways} for part in parts]
    return [len((around & counted) - part.keys()) for around, part in zip(touching, parts, strict=True)]


def in_image(parts: list[Part], grid: Grid, step: Step) -> list[int]:
    "The colour that another step leaves at each part's place."
    image = step(grid)
    require(shape(image) == shape(grid))
    return [image[y][x] for y, x in map(min, parts)]


def of_owner(parts: list[Part], grid: Grid, cut: Cut, measure: Measure) -> list[int]:
    "A measure of the larger part in which each lies, or 0."
    owners = cut(grid)
    values = {place: value for owner, value in zip(owners, measure(owners, grid), strict=True) for place in owner}
    return [values.get(min(part), 0) for part in parts]


# Measures made of others.


def constant(parts: list[Part], grid: Grid, value: int) -> list[int]:
    return [value] * len(parts)


def in_turn(parts: list[Part], grid: Grid, values: list[int]) -> list[int]:
    return [values[index % len(values)] for index in range(len(parts))]


def looked_up(parts: list[Part], grid: Grid, measure: Measure, table: Callable[[int], int]) -> list[int]:
    return [table(value) for value in measure(parts, grid)]


def combined(
    parts: list[Part], grid: Grid, operation: Operation, other: Measure, one: Measure = first_colour
) -> list[int]:
    return list(map(operation, one(parts, grid), other(parts, grid)))


def running(parts: list[Part], grid: Grid, operation: Operation, measure: Measure = first_colour) -> list[int]:
    return list(accumulate(measure(parts, grid), operation))


def previous(parts: list[Part], grid: Grid, measure: Measure = first_colour, first: int | None = None) -> list[int]:
    "The measure of the part before. The first part gets `first`, or keeps its own."
    values = list(measure(parts, grid))
    return (values[:1] if first is None else [first]) + values[:-1] if values else []


def reordered(parts: list[Part], grid: Grid, order: Order, measure: Measure = first_colour) -> list[int]:
    require(parts)
    return order(list(measure(parts, grid)))


def frequency(parts: list[Part], grid: Grid, measure: Measure = first_colour) -> list[int]:
    "How many parts share each one's value."
    values = measure(parts, grid)
    counts = Counter(values)
    return [counts[value] for value in values]


def occurrence(parts: list[Part], grid: Grid, measure: Measure = first_colour) -> list[int]:
    "1 for the first part with a value, 2 for the second, and so on."
    values = measure(parts, grid)
    return [values[: index + 1].count(value) for index, value in enumerate(values)]


def rank(parts: list[Part], grid: Grid, measure: Measure, descending: bool) -> list[int]:
    values = measure(parts, grid)
    levels = sorted(set(values), reverse=descending)
    return [levels.index(value) + 1 for value in values]


def remainder(parts: list[Part], grid: Grid, measure: Measure, period: int = 2) -> list[int]:
    return [value % period for value in measure(parts, grid)]

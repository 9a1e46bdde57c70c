"""An *order* rearranges a list of anything: a grid's columns, an object's cells, or the colours of objects."""

from collections.abc import Callable
from itertools import groupby

from abduction_tx.tasks.programs import scenes
from abduction_tx.tasks.programs.language import Family, mixture, require
from abduction_tx.tasks.programs.parameters import DISTANCE, EITHER, PERIOD, SELDOM, SMALL, divisor

Order = Callable[[list], list]

PLAIN = Family()  # the ones that people think of first
CYCLES = Family()  # these suit a list of two or three
SORT = Family()
OTHERS = Family()
SHORTER = Family()
LONGER = Family()
SHUFFLES = mixture({PLAIN: 8, OTHERS: 1})


@PLAIN.rule(rows=9, grids=5)
@CYCLES.rule(rows=3, grids=2)
def reverse(items: list) -> list:
    return items[::-1]


@PLAIN.rule(rows=8, grids=5, by=mixture({DISTANCE: 3, (-1, -1, -2): 1}))
@CYCLES.rule(rows=4, grids=3, by=(1, -1))
def rotate(items: list, by: int) -> list:
    require(abs(by) < len(items))
    return items[-by:] + items[:-by]


@PLAIN.rule(rows=6, grids=0.5, descending=SELDOM)
@CYCLES.rule(rows=1.5, grids=0.3, descending=EITHER)
@SORT.rule(rows=1, grids=1, descending=EITHER)
def sort(items: list, descending: bool) -> list:
    return sorted(items, reverse=descending)


@OTHERS.rule(rows=3, grids=3, count=(1, 1, 1, 1, 2))
@CYCLES.rule(rows=1.5, grids=1, count=(1,))
def swap_ends(items: list, count: int) -> list:
    require(len(items) >= 2 * count)
    return items[-count:] + items[count:-count] + items[:count]


@OTHERS.rule(rows=3.5, grids=2)
def swap_halves(items: list) -> list:
    "An odd one in the middle stays."
    return swap_ends(items, max(1, len(items) // 2))


@OTHERS.rule(rows=3.5, grids=1.5, size=divisor(2, 2, 2, 2, 3))
def reverse_groups(items: list, size: int) -> list:
    return [item for start in range(0, len(items), size) for item in items[start : start + size][::-1]]


@OTHERS.rule(rows=0.7, grids=0.7, one=(0, 0, 1), other=(1, 2, 3, -2))
def swap_two(items: list, one: int, other: int) -> list:
    require(len(items) > 3)
    swapped = list(items)
    swapped[one], swapped[other] = items[other], items[one]
    return swapped


@OTHERS.rule(rows=0.6)
def swap_extremes(items: list) -> list:
    table = {min(items): max(items), max(items): min(items)}
    return [table.get(item, item) for item in items]


@OTHERS.rule(rows=1.5, grids=0.2, first=(0, 0, 1))
def deal(items: list, first: int) -> list:
    "Every other item, and then the rest."
    return items[first::2] + items[1 - first :: 2]


@OTHERS.rule(rows=1.5, grids=0.2, from_both_ends=EITHER)
def riffle(items: list, from_both_ends: bool) -> list:
    half = (len(items) + 1) // 2
    mixed = list(items)
    mixed[::2], mixed[1::2] = items[:half], items[half:][:: -1 if from_both_ends else 1]
    return mixed


@OTHERS.rule(rows=3, grids=3, mirrored=(True, True, True, False))
def copy_first_half(items: list, mirrored: bool) -> list:
    half = items[: len(items) // 2]
    return items[: len(items) - len(half)] + (half[::-1] if mirrored else half)


@OTHERS.rule(rows=1.3, scenes=scenes.FEW_COLOURS, commonest_first=EITHER)
def group(items: list, commonest_first: bool) -> list:
    "Equal items come together."
    return sorted(items, key=lambda item: (-items.count(item) * commonest_first, items.index(item)))


@SHORTER.rule(rows=4.5, grids=3, first=(1, 1, 1, 2, 3), last=(0, 0, 1))
@SHORTER.rule(rows=1, grids=2, first=(1,), last=(1,))
def drop(items: list, first: int, last: int) -> list:
    return items[first : max(0, len(items) - last)]


@SHORTER.rule(rows=3, grids=3, count=(1, 2, 2, 3, 3, 3, 4, 5))
def take(items: list, count: int) -> list:
    return items[:count]


@SHORTER.rule(rows=2.5, grids=3, parts=divisor(2, 2, 2, 2, 3))
def first_share(items: list, parts: int) -> list:
    return items[: len(items) // parts]


@SHORTER.rule(rows=1, grids=1, count=(1, 1, 2))
def ends(items: list, count: int) -> list:
    return items[:count] + items[-count:]


@SHORTER.rule(rows=0.8, grids=1, reach=(0, 0, 1))
def middle(items: list, reach: int) -> list:
    return items[max(0, (len(items) - 1) // 2 - reach) : len(items) // 2 + reach + 1]


@SHORTER.rule(rows=4, grids=1, period=PERIOD, first=(0, 0, 1))
@SHORTER.rule(rows=0.5, grids=3, scenes=scenes.STRETCHED, period=(2, 2, 3), first=(0,))
def every_nth(items: list, period: int, first: int) -> list:
    return items[first::period]


@SHORTER.rule(rows=3.5, grids=2, scenes=mixture({scenes.RUNS: 3, scenes.STRETCHED: (0.3, 3), scenes.BLOCKS: 0.7}))
def collapse(items: list) -> list:
    return [item for item, _ in groupby(items)]


@SHORTER.rule(rows=3.5, grids=0.3, scenes=scenes.REPEATS, in_order=SELDOM)
def distinct(items: list, in_order: bool) -> list:
    firsts = list(dict.fromkeys(items))
    return sorted(firsts) if in_order else firsts


@LONGER.rule(rows=4.5, grids=5, times=(2, 2, 2, 3))
def stretch(items: list, times: int) -> list:
    return [item for item in items for _ in range(times)]


@LONGER.rule(rows=3, grids=4, times=(2, 2, 2, 3))
def repeat(items: list, times: int) -> list:
    return items * times


@LONGER.rule(rows=3.5, grids=5, shared=(0, 0, 0, 1))
def append_mirror_image(items: list, shared: int) -> list:
    return items + items[::-1][shared:]


@LONGER.rule(rows=2, grids=1, before=(0, 1), after=(1, 1, 2))
def repeat_ends(items: list, before: int, after: int) -> list:
    return items[:1] * before + items + items[-1:] * after


@LONGER.rule(rows=1.2, grids=0.5, count=SMALL)
def append_start(items: list, count: int) -> list:
    return items + items[:count]


@LONGER.rule(rows=0.4, scenes=scenes.SHORT)
def staircase(items: list) -> list:
    "The first item once, the second twice, and so on."
    return [item for times, item in enumerate(items, 1) for _ in range(times)]

"""Generators for the 18 families of the public 1D-ARC benchmark, written from files 0 to 2 of each.

A family builds a short pattern and its result side by side, more widely than those files show.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

Row = list[int]
RowPair = tuple[Row, Row]  # an input and its output


@dataclass(frozen=True)
class _Setting:
    "What all pairs of one episode share."

    length: int
    colours: Row  # 1 to 9 in a random order; a family gives the first few a meaning
    variant: float  # uniform on [0, 1): picks a distance or a size
    rng: random.Random

    def colour(self) -> int:
        "A colour for one pair. It is never the first of `colours`, which is the pivot's."
        return self.rng.choice(self.colours[1:])

    def choose(self, *options: int) -> int:
        "One of the options, and the same one for every pair."
        return options[int(self.variant * len(options))]

    def place(self, before: Row, after: Row) -> RowPair:
        "Put a pattern and its result at the same random place in two empty rows."
        spare = self.length - len(before)
        left = [0] * self.rng.randint(0, spare)
        right = [0] * (spare - len(left))
        return left + before + right, left + after + right


def _move(setting: _Setting, distances: tuple[int, ...]) -> RowPair:
    distance = min(setting.choose(*distances), setting.length - 2)
    colour = setting.colour()
    run = [colour] * setting.rng.randint(1, setting.length - distance)
    gap = [0] * distance
    return setting.place(run + gap, gap + run)


def _to_pivot(setting: _Setting, stretch: bool = False, fixed_gap: bool = False) -> RowPair:
    size = setting.rng.randint(2, setting.length - 5)
    if fixed_gap:
        distance = setting.choose(1, 2, 2, 3, 4)
    else:
        furthest = min(setting.length - size - 1, setting.rng.choice((8, 24)))
        distance = setting.rng.randint(1, furthest)
    colour = setting.colour()
    run = [colour] * size
    pivot = [setting.colours[0]]
    gap = [0] * distance
    trail = [colour] * distance if stretch else gap
    return setting.place(run + gap + pivot, trail + run + pivot)


def _mirror(setting: _Setting) -> RowPair:
    half = (setting.length - 1) // 2
    size = setting.rng.randint(2, half - 1)
    run = [setting.colour()] * size
    nearest = 1 if setting.variant < 0.8 else 0  # in some episodes the run may touch the pivot
    gap = [0] * setting.rng.randint(nearest, min(half - size, 8))
    pivot = [setting.colours[0]]
    empty = [0] * (size + len(gap))
    return setting.place(run + gap + pivot + empty, empty + pivot + gap + run)


def _flip(setting: _Setting) -> RowPair:
    head_colour, body_colour = setting.rng.sample(setting.colours, 2)
    head = [head_colour] * setting.choose(1, 1, 1, 1, 2)
    longest = min(setting.length - 2, setting.rng.choice((12, 30)))
    body = [body_colour] * setting.rng.randint(2, longest)
    return setting.place(head + body, body + head)


def _fill(setting: _Setting, hollow: bool = False, parts: tuple[int, ...] = (1,)) -> RowPair:
    "Pairs of cells and the runs between them, in one or more equal parts of the row."
    count = min(setting.choose(*parts), setting.length // 4)
    colour = setting.rng.choice(setting.colours)
    all_alike = setting.rng.random() < 0.6
    width = setting.length // count
    room = width if count == 1 else width - 1  # a blank cell keeps the parts apart
    ends: Row = []
    runs: Row = []
    for part in range(count):
        if part == 0 or not all_alike:
            size = setting.rng.randint(3, room)
            left = [0] * setting.rng.randint(0, room - size)
            right = [0] * (width - len(left) - size)
        ends += left + [colour] + [0] * (size - 2) + [colour] + right
        runs += left + [colour] * size + right
    return setting.place(runs, ends) if hollow else setting.place(ends, runs)


def _stamp(setting: _Setting, own_colours: bool) -> RowPair:
    "Every single cell grows into a copy of the first run."
    arm = [0] * (setting.choose(1, 1, 1, 2) if setting.length > 16 else 1)  # the room on each side of a single cell
    size = 2 * len(arm) + 1
    colour = setting.rng.choice(setting.colours)
    before = [colour] * size
    after = [colour] * size
    for _ in range(setting.rng.randint(1, 5)):
        room = setting.length - len(before) - size
        if room > 0:
            gap = [0] * setting.rng.randint(1, min(room, 5))
            dot = setting.rng.choice(setting.colours) if own_colours else colour
            before += gap + arm + [dot] + arm
            after += gap + [dot] * size
    return setting.place(before, after)


def _specks(setting: _Setting) -> RowPair:
    colour = setting.rng.choice(setting.colours)
    run = [colour] * setting.rng.randint(3, setting.length * 2 // 3)
    noisy, clean = setting.place(run, run)
    tries = max(2, setting.length // setting.rng.randint(2, 6))
    for cell in setting.rng.sample(range(setting.length), tries):
        neighbourhood = noisy[max(cell - 1, 0) : cell + 2]
        if not any(neighbourhood):
            noisy[cell] = colour
    return noisy, clean


def _stains(setting: _Setting) -> RowPair:
    colour = setting.rng.choice(setting.colours)
    size = setting.rng.randint(max(5, setting.length // 3), setting.length)
    stained = [colour] * size
    for _ in range(setting.rng.randint(1, max(1, size // 4))):
        stain = setting.rng.choice(setting.colours)
        cell = setting.rng.randint(1, size - 2)  # never an end of the run
        stained[cell] = stain
    return setting.place(stained, [colour] * size)


def _more_sizes(setting: _Setting, needed: list[int], longest: int) -> list[int]:
    "The `needed` lengths of runs and some random ones, as many as fit in the row, shuffled."
    extra = setting.rng.randint(0, max(3, setting.length // 8))
    sizes = needed + [setting.rng.randint(1, longest) for _ in range(extra)]
    while sum(sizes) + len(sizes) - 1 > setting.length:
        sizes.pop()
    setting.rng.shuffle(sizes)
    return sizes


def _varied_sizes(setting: _Setting, both_parities: bool = False) -> list[int]:
    "Lengths of runs, of which at least two differ."
    longest = min(9, setting.length // 3 + 1)
    first, second = setting.rng.sample(range(1, longest + 1), 2)
    if both_parities and first % 2 == second % 2:
        first = 2 if first == 1 else first - 1
    return _more_sizes(setting, [first, second], longest)


def _recolour(setting: _Setting, sizes: list[int], new_colours: list[int]) -> RowPair:
    "Runs of these sizes with gaps between them. All have one colour in the input, and their own in the output."
    spare = setting.length - sum(sizes) - (len(sizes) - 1)
    before: Row = []
    after: Row = []
    for size, colour in zip(sizes, new_colours, strict=True):
        if before:
            extra = setting.rng.randint(0, min(spare, 3))
            spare -= extra
            before += [0] * (1 + extra)
            after += [0] * (1 + extra)
        before += [setting.colours[0]] * size
        after += [colour] * size
    return setting.place(before, after)


def _recolour_by_length(setting: _Setting) -> RowPair:
    longest = setting.choose(3, 3, 4) if setting.length > 14 else 3
    sizes = _more_sizes(setting, list(range(1, longest + 1)), longest)
    return _recolour(setting, sizes, [setting.colours[size] for size in sizes])


def _recolour_by_parity(setting: _Setting) -> RowPair:
    even, odd = setting.colours[1:3]
    sizes = _varied_sizes(setting, both_parities=True)
    return _recolour(setting, sizes, [even if size % 2 == 0 else odd for size in sizes])


def _recolour_longest(setting: _Setting) -> RowPair:
    old, new = setting.colours[:2]
    sizes = _varied_sizes(setting)
    longest = max(sizes)
    return _recolour(setting, sizes, [new if size == longest else old for size in sizes])


def _recolour_all(setting: _Setting) -> RowPair:
    sizes = _varied_sizes(setting)
    return _recolour(setting, sizes, [setting.colours[1]] * len(sizes))


_FAMILIES: dict[str, Callable[[_Setting], RowPair]] = {
    "move_1p": partial(_move, distances=(1, 1, 1, 4)),
    "move_2p": partial(_move, distances=(2, 2, 2, 5)),
    "move_3p": partial(_move, distances=(3, 3, 3, 6)),
    "move_2p_dp": partial(_to_pivot, fixed_gap=True),
    "move_dp": _to_pivot,
    "scale_dp": partial(_to_pivot, stretch=True),
    "mirror": _mirror,
    "flip": _flip,
    "fill": _fill,
    "padded_fill": partial(_fill, parts=(2, 3, 3, 3, 4)),
    "hollow": partial(_fill, hollow=True, parts=(1, 1, 1, 2)),
    "denoising_1c": _specks,
    "denoising_mc": _stains,
    "pcopy_1c": partial(_stamp, own_colours=False),
    "pcopy_mc": partial(_stamp, own_colours=True),
    "recolor_cnt": _recolour_by_length,
    "recolor_oe": _recolour_by_parity,
    "recolor_cmp": _recolour_longest,
    "recolor_all": _recolour_all,  # not in the benchmark: a first lesson in new colours
}
FAMILIES = tuple(name for name in _FAMILIES if name != "recolor_all")
SHORTEST_ROW = 8


def draw_family(family: str, length: int, pairs: int, rng: random.Random) -> list[RowPair]:
    "One episode's (input, output) pairs, on rows of at least `SHORTEST_ROW` cells. One in four runs right to left."
    setting = _Setting(length, colours=rng.sample(range(1, 10), 9), variant=rng.random(), rng=rng)
    right_to_left = rng.random() < 0.25
    drawn = [_FAMILIES[family](setting) for _ in range(pairs)]
    if right_to_left:
        return [(before[::-1], after[::-1]) for before, after in drawn]
    return drawn

"""The steps on rows that have fixed names. The library of `rows` shows each, and they check the labels of a chain.

A step gives an empty row where it has no clear answer, as when two blocks tie for longest.
"""

from collections.abc import Callable
from itertools import groupby, pairwise

Row = list[int]


def _runs(row: Row) -> list[Row]:
    return [list(run) for _, run in groupby(row)]


def _each_block(row: Row, edit: Callable[[Row], Row]) -> Row:
    "Edit every run of one colour, and leave the background."
    return [cell for run in _runs(row) for cell in (edit(run) if run[0] else run)]


def _coloured_places(row: Row) -> list[int]:
    return [place for place, cell in enumerate(row) if cell]


def _fill_right(row: Row) -> Row:
    filled = list(row)
    for place in range(1, len(row)):
        filled[place] = row[place] or filled[place - 1]
    return filled


def _fill_between(row: Row) -> Row:
    filled = list(row)
    for left, right in pairwise(_coloured_places(row)):
        if row[left] == row[right]:
            filled[left:right] = [row[left]] * (right - left)
    return filled


def _keep_longest(row: Row) -> Row:
    sizes = [len(run) for run in _runs(row) if run[0]]
    if not sizes or sizes.count(max(sizes)) > 1:
        return []
    return _each_block(row, lambda block: block if len(block) == max(sizes) else [0] * len(block))


def _paint_by_length(row: Row) -> Row:
    painted = _each_block(row, lambda block: [len(block)] * len(block))
    return painted if max(painted) <= 9 else []


def _trim(row: Row) -> Row:
    places = _coloured_places(row)
    return row[places[0] : places[-1] + 1] if places else []


NAMED_STEPS: dict[str, Callable[[Row], Row]] = {
    "reverse": lambda row: row[::-1],
    "rotate-left-1": lambda row: row[1:] + row[:1],
    "rotate-right-1": lambda row: row[-1:] + row[:-1],
    "shift-left-2": lambda row: [*row, 0, 0][2:],
    "shift-right-2": lambda row: [0, 0, *row][:-2],
    "sort": sorted,
    "swap-pairs": lambda row: [cell for start in range(0, len(row), 2) for cell in row[start : start + 2][::-1]],
    "swap-ends": lambda row: row[-1:] + row[1:-1] + row[:1] if len(row) > 1 else row,
    "mirror-left-half": lambda row: row[: (len(row) + 1) // 2] + row[: len(row) // 2][::-1],
    "pack-left": lambda row: sorted(row, key=lambda cell: cell == 0),
    "pack-right": lambda row: sorted(row, key=lambda cell: cell != 0),
    "fill-right": _fill_right,
    "fill-between": _fill_between,
    "grow": lambda row: [own or left or right for left, own, right in zip([0, *row], row, [*row[1:], 0], strict=False)],
    "hollow": lambda row: _each_block(row, lambda block: block[:1] + [0] * (len(block) - 2) + block[1:2]),
    "erase-singles": lambda row: _each_block(row, lambda block: block if len(block) > 1 else [0]),
    "keep-longest": _keep_longest,
    "paint-by-length": _paint_by_length,
    "add-1": lambda row: [(cell + 1) % 10 for cell in row],
    "drop-zeros": lambda row: [cell for cell in row if cell],
    "trim": _trim,
    "collapse-runs": lambda row: [run[0] for run in _runs(row)],
    "double-cells": lambda row: [cell for cell in row for _ in range(2)],
    "repeat-twice": lambda row: row * 2,
}

"""`obeys`: whether a training rule takes one row to another, for rows that the generator did not draw."""

from itertools import groupby, pairwise

import numpy as np

from abduction_tx.tasks.arc.rules import OPERATIONS, PIVOT, Rows


def _runs(row: Rows) -> list[tuple[int, int]]:
    "The colour and the size of each run."
    return [(colour, len(list(cells))) for colour, cells in groupby(row[0].tolist())]


def _denoise(row: Rows) -> Rows:
    return np.array([[colour if size > 1 else 0 for colour, size in _runs(row) for _ in range(size)]])


def _has_gap(row: Rows) -> bool:
    "Do two lone cells of one colour face each other, with nothing between them?"
    coloured = [(colour, size) for colour, size in _runs(row) if colour]
    return any(left == right and left[1] == 1 for left, right in pairwise(coloured))


def obeys(rule: str, before: Rows, after: Rows) -> bool:
    "Does a rule of the `train` split take the row `before` [1, cells] to the row `after`?"
    if rule == "infill":
        return np.array_equal(OPERATIONS["endpoints"](after), before) and not _has_gap(after)
    if "pivot" in rule and (before == PIVOT).sum() != 1:
        return False
    row = before
    for step in rule.split(">"):
        row = _denoise(row) if step == "denoise" else OPERATIONS[step](row)
    return np.array_equal(row, after)

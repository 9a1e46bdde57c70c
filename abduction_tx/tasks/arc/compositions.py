"""The 1-D ARC compositions that no split lists, enumerated."""

from functools import cache
from itertools import product

import numpy as np

from abduction_tx.tasks.arc.rules import INPUTS, SPLITS, Rows, draw_rows, transform

_ON_THE_ROW = ["translate1", "translate4", "reflect", "colorshift"]
_ON_EACH_RUN = ["expand", "shrink", "endpoints", "remove_longest", "remove_shortest"]


def _chains(kind: str, depth: int) -> list[str]:
    "Every chain of `depth` operations that starts with one that is trained alone on this `kind` of row."
    firsts = [rule for rule, shown_on in SPLITS["train"].items() if shown_on == kind and ">" not in rule]
    endings = list(product(_ON_THE_ROW + _ON_EACH_RUN, repeat=depth - 1))
    return [">".join([first, *ending]) for first in firsts for ending in endings]


def _try(rule: str, drawn: Rows) -> Rows:
    "The rule's inputs and outputs [2, rows, cells]. Every rule gets the same noise, so that they can be compared."
    return np.array(transform(rule, drawn, np.random.default_rng(0)))


@cache
def unlisted_rules(depth: int) -> dict[str, str]:
    "Every new composition of `depth` operations, with the kind of row that it is shown on."
    listed = [rule for split in SPLITS.values() for rule in split]
    rules = {}
    for kind in INPUTS:
        drawn = draw_rows(kind, np.random.default_rng(0), 16)
        shorter = [rule for fewer in range(2, depth) for rule in _chains(kind, fewer)]
        seen = {_try(rule, drawn).tobytes() for rule in listed + shorter}
        for rule in _chains(kind, depth):
            behaviour = _try(rule, drawn)
            inputs, outputs = behaviour
            is_new = behaviour.tobytes() not in seen
            changes_something = (inputs != outputs).any()
            seldom_empty = outputs.any(axis=1).mean() > 0.9
            if is_new and changes_something and seldom_empty:
                rules[rule] = kind
            seen.add(behaviour.tobytes())
    return rules

"""Cuts a plain list of pairs that all follow one rule, as RE-ARC publishes them, into episodes."""

import math
from typing import Any, TypeVar

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.items import RawPair, build_episode

_AnyPair = TypeVar("_AnyPair", Pair, RawPair)
_PAIRS_IN_A_GROUP = 6
_EXAMPLES = 3


def _longest_side(item: Any) -> int:
    "Of a row or a grid. Typed text is not yet cut into cells, and counts as small."
    if not isinstance(item, list | tuple):
        return 0
    return max([len(item), *map(_longest_side, item[:1])])


def _size_class(pair: Pair | RawPair) -> int:
    return math.ceil(max(_longest_side(pair.input), _longest_side(pair.output)) / 4)


def cut_into_groups(pairs: list[_AnyPair]) -> list[list[_AnyPair]]:
    "Every pair once, in groups of six or a few more."
    ordered = sorted(pairs, key=_size_class)
    count = max(1, len(pairs) // _PAIRS_IN_A_GROUP)
    starts = [number * len(pairs) // count for number in range(count + 1)]
    return [ordered[start:stop] for start, stop in zip(starts, starts[1:], strict=False)]


def count_examples(pairs: int) -> int:
    "How many of a group's pairs are its examples. The others are its queries."
    if pairs < 2:
        raise AbductionError("only one pair with an output; give at least two, so that one can predict the other")
    return min(_EXAMPLES, pairs - 1)


def parse_group(group: list[RawPair]) -> Episode:
    "One of the groups that `cut_into_groups` made, as an episode."
    examples = count_examples(len(group))
    return build_episode(group[:examples], group[examples:])

"""`Entry`, which is an episode or the reason why there is none, and the entries made of a plain list of pairs."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.items import RawPair, build_episode
from abduction_tx.io.lines import attempt, located


@dataclass(frozen=True)
class Entry:
    "An episode of a file, or the reason why there is none where one should be."

    content: Episode | AbductionError
    id: str = ""
    place: str = ""  # the file, and the line or task if it holds several
    queries: int = 0  # how many it has, which may be known even if it cannot be read
    pair_places: tuple[str, ...] = ()  # within `place`, if the episode was cut from a list of pairs

    def refused(self, cause: object) -> "Entry":
        return replace(self, content=AbductionError(f"{self.place}: {cause}"))


def _longest_side(item: Any) -> int:
    "Of a row or a grid. Typed text is not yet cut into cells, and counts as small."
    return max([len(item), *map(_longest_side, item[:1])]) if isinstance(item, list | tuple) else 0


def cut_into_groups(pairs: list[RawPair]) -> list[list[RawPair]]:
    "Every pair once, in groups of six or a few more. Like sizes go together, so that few episodes are large."
    ordered = sorted(pairs, key=lambda pair: math.ceil(max(map(_longest_side, (pair.input, pair.output))) / 4))
    count = max(1, len(pairs) // 6)
    return [ordered[number * len(pairs) // count : (number + 1) * len(pairs) // count] for number in range(count)]


def _place(group: list[RawPair]) -> str:
    return " + ".join(dict.fromkeys(pair.place for pair in group))


def _count_examples(group: list[RawPair]) -> int:
    "The others are the group's queries."
    if len(group) < 2:
        raise AbductionError(f"{_place(group)}: only one pair is usable here; it takes two to show a rule")
    return min(3, len(group) - 1)


def group_episode(group: list[RawPair], text: bool = False) -> Episode:
    "The episode of a group of pairs that have been read already."
    pairs = tuple(Pair(pair.input, pair.output) for pair in group)
    examples = _count_examples(group)
    return Episode(pairs[:examples], pairs[examples:], text=text)


def _as_rows(group: list[RawPair]) -> list[RawPair]:
    "Rows were read as grids of one row if a grid stood among them. Without it they are rows again."
    if all(len(side) == 1 and isinstance(side[0], tuple) for pair in group for side in (pair.input, pair.output)):
        return [RawPair(pair.place, pair.input[0], pair.output[0]) for pair in group]
    return group


def _sift(group: list[RawPair], build: Callable[[list[RawPair]], Episode]) -> Iterator[Entry]:
    "The group's episode. If there is none, an entry for each pair that fails by itself, and one for the others."
    content = attempt(build, group)
    if isinstance(content, AbductionError):
        alone = [attempt(build, [pair, pair]) for pair in group]
        if sound := [pair for pair, result in zip(group, alone, strict=True) if isinstance(result, Episode)]:
            yield from (Entry(error) for error in alone if isinstance(error, AbductionError))
            group, content = sound, attempt(build, sound)
    yield Entry(content, pair_places=tuple(pair.place for pair in group))


def check_pair_lists(are_wanted: bool) -> None:
    if not are_wanted:
        raise AbductionError(
            'no query; add a pair like 0 1 1 0 -> ?, or in JSON use "train" and "test". '
            "A plain list of pairs is read by train --files and evaluate --files"
        )


def list_entries(pairs: list[RawPair]) -> Iterator[Entry]:
    "The episodes of pairs that all follow one rule, as RE-ARC publishes them."

    def parse(group: list[RawPair]) -> Episode:
        examples = _count_examples(group)
        read = build_episode(group, [])
        return replace(read, examples=read.examples[:examples], queries=read.examples[examples:])

    for group in cut_into_groups(pairs):
        yield from _sift(group, parse)


def checked(entry: Entry, check: Callable[[Episode], Any]) -> list[Entry]:
    "The entry, or why `check` refuses it. Of one that was cut from a list, only the pairs to blame are refused."
    if isinstance(entry.content, AbductionError):
        return [entry]
    refusal = attempt(check, entry.content)
    if not isinstance(refusal, AbductionError):
        return [entry]
    if not entry.pair_places:
        return [entry.refused(refusal)]

    def build(group: list[RawPair]) -> Episode:
        with located(entry.place):
            episode = group_episode(_as_rows(group), whole.text)
            if isinstance(refusal := attempt(check, episode), AbductionError):
                raise AbductionError(f"{_place(group)}: {str(refusal).removeprefix('example 1: ')}")
        return episode

    whole = entry.content
    pairs = zip(entry.pair_places, whole.examples + whole.queries, strict=True)
    group = [RawPair(place, pair.input, pair.output) for place, pair in pairs]
    return [replace(part, id=entry.id, place=entry.place) for part in _sift(group, build)]

"""Reads files or a list of episodes into a store, notes their checksums, and chooses the task that suits them."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from abduction_tx.episodes import Episode, Kind, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.files import Entry, folder_files, scan_episodes
from abduction_tx.io.items import located
from abduction_tx.io.pair_lists import count_examples, cut_into_groups
from abduction_tx.tasks.base import Task
from abduction_tx.tasks.dataset import lay_out, shape_of
from abduction_tx.tasks.registry import get_task
from abduction_tx.tasks.store import EpisodeStore, episode_text
from abduction_tx.tasks.words import Words, gather_vocabulary

_MOST_PAIRS = 32


def _is_item(item: Any) -> bool:
    "Is this a row, a sentence or a grid?"
    if not isinstance(item, tuple):
        return False
    cells = (cell for part in item for cell in (part if isinstance(part, tuple) else (part,)))
    return all(isinstance(cell, int | str) for cell in cells)


def _regrouped(pairs: list[Pair]) -> Episode:
    examples = count_examples(len(pairs))
    return Episode(tuple(pairs[:examples]), tuple(pairs[examples:]))


def _with_answers(episode: Episode) -> list[Episode]:
    "The episodes, each with an output for every pair, that can be made of this one."
    answered = tuple(query for query in episode.queries if query.output is not None)
    pairs = [*episode.examples, *answered]
    if not all(_is_item(pair.input) and _is_item(pair.output) for pair in pairs):
        raise AbductionError("an input or an example's output is not a list of whole numbers or of words")
    if len(pairs) > _MOST_PAIRS:
        return [_regrouped(group) for group in cut_into_groups(pairs)]
    if episode.examples and answered:
        return [Episode(episode.examples, answered)]
    return [_regrouped(pairs)]


def public_name(path: str | Path) -> str:
    "A path as a model records it. Models get shared, so of an absolute path only the last part is kept."
    return Path(path).name if Path(path).is_absolute() else str(path)


def _file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checksum(path: Path) -> str:
    "The SHA-256 of a file, or of a list of those of a folder's puzzle files."
    if path.is_file():
        return _file_checksum(path)
    digest = hashlib.sha256()
    for file in folder_files(path):
        digest.update(f"{_file_checksum(file)}\n".encode())
    return digest.hexdigest()


@dataclass
class Reading:
    "Fills a store, and keeps note of what went in."

    store: EpisodeStore
    files: list[dict[str, Any]] = field(default_factory=list)  # a name, a checksum and a count for each
    first_of_kind: dict[Kind, str] = field(default_factory=dict)  # where each kind of episode first occurs

    def add(self, name: str, entries: Iterable[Entry]) -> None:
        "Having no file, these get the checksum of their pairs."
        noted: dict[str, Any] = {"name": name, "sha256": "", "episodes": 0}
        digest = hashlib.sha256()

        def episodes() -> Iterator[tuple[str, Episode]]:
            for entry in entries:
                if isinstance(entry.content, AbductionError):
                    raise entry.content
                with located(entry.place):
                    made = _with_answers(entry.content)
                for episode in made:
                    self.first_of_kind.setdefault(episode.kind, entry.place)
                    digest.update(episode_text(episode).encode())
                    noted["episodes"] += 1
                    yield entry.place, episode

        self.store.add(episodes())
        self.files.append(noted | {"sha256": digest.hexdigest()})

    def add_file(self, source: str) -> None:
        self.add(public_name(source), scan_episodes(source, pair_lists=True))
        if source != "-" and (os.path.isfile(source) or os.path.isdir(source)):
            self.files[-1]["sha256"] = _checksum(Path(source))

    def add_list(self, episodes: Iterable[Any]) -> None:
        self.add("EPISODES", (_entry(episode, number) for number, episode in enumerate(episodes, 1)))
        if not self.first_of_kind:
            raise AbductionError("the list of episodes is empty; give at least one")


def _entry(episode: Any, number: int) -> Entry:
    if not isinstance(episode, Episode):
        raise AbductionError(f"item {number} is of type {type(episode).__name__}, not an Episode; give paths as files=")
    return Entry(episode.id, f"episode {number}", episode)


def _fits(task: Task, episode: Episode) -> bool:
    try:
        lay_out(task, episode)
    except AbductionError:
        return False
    return True


def suitable_task(reading: Reading) -> Task:
    "The task for episodes that came without one."
    kinds = reading.first_of_kind
    if "words" not in kinds:
        return get_task("rows" if set(kinds) == {"rows"} else "grids")
    if colours := [place for kind, place in kinds.items() if kind != "words"]:
        raise AbductionError(f"{kinds['words']} has words and {colours[0]} has colours; train a model on each")
    grammar = get_task("grammar")
    fits = [_fits(grammar, episode) for episode in islice(reading.store, 200)]
    return grammar if sum(fits) >= 0.9 * len(fits) else Words(gather_vocabulary(reading.store))


@dataclass
class LeftOut:
    "The episodes that a task cannot take."

    count: int = 0
    reasons: list[str] = field(default_factory=list)  # for the first few


def sort_by_shape(reading: Reading, task: Task) -> LeftOut:
    "Find the shape that each stored episode has for `task`. Refuses if most of them do not fit."
    left_out = LeftOut()

    def shape(place: str, episode: Episode) -> str | None:
        try:
            return shape_of(lay_out(task, episode))
        except AbductionError as error:
            left_out.count += 1
            if len(left_out.reasons) < 5:
                left_out.reasons.append(f"{place}: {error}")
            return None

    reading.store.sort(shape)
    total = sum(file["episodes"] for file in reading.files)
    if left_out.count > total / 2:
        raise AbductionError(f"{left_out.count:,} of {total:,} episodes do not fit, such as {left_out.reasons[0]}")
    return left_out

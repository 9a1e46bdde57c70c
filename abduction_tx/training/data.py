"""Reads files or a list of episodes into a store, notes their checksums, and chooses the task that suits them."""

# What cannot be read stops the run before it starts. What is sound but does not fit the task is named and left out.

import hashlib
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

from abduction_tx.episodes import Episode, Kind
from abduction_tx.errors import AbductionError
from abduction_tx.io.entries import Entry, checked, cut_into_groups, group_episode
from abduction_tx.io.files import folder_files, scan_episodes
from abduction_tx.io.items import RawPair
from abduction_tx.io.lines import attempt, located
from abduction_tx.readings import fitting, needs_renaming
from abduction_tx.symbols import cells_of, has_symbols, renamed_pair, renamings, spelling_cost
from abduction_tx.tasks.base import Batch, Task
from abduction_tx.tasks.dataset import lay_out, shape_of
from abduction_tx.tasks.registry import get_task
from abduction_tx.tasks.store import EpisodeStore, Placed, episode_text
from abduction_tx.tasks.words import Words, gather_vocabulary

_MOST_PAIRS = 32  # an episode with more is really a list of pairs


def _is_item(item: Any) -> bool:
    "Is this a row, a sentence or a grid?"
    return isinstance(item, tuple) and all(isinstance(cell, int | str) for cell in cells_of(item))


def _with_answers(entry: Entry) -> list[Placed]:
    "The episodes, each with an output for every pair, that can be made of an entry."
    episode = entry.content
    if isinstance(episode, AbductionError):
        raise episode
    given = episode.examples + episode.queries
    places = entry.pair_places or [f"pair {number}" for number in range(1, len(given) + 1)]
    pairs = [
        RawPair(place, pair.input, pair.output)
        for place, pair in zip(places, given, strict=True)
        if pair.output is not None or pair in episode.examples
    ]
    answered = tuple(query for query in episode.queries if query.output is not None)
    with located(entry.place):
        if not pairs or not all(_is_item(pair.input) and _is_item(pair.output) for pair in pairs):
            raise AbductionError("an input or an example's output is not a list of whole numbers or of words")
        if episode.examples and answered and len(pairs) <= _MOST_PAIRS and not entry.pair_places:
            return [(Episode(episode.examples, answered, text=episode.text), entry.place, ())]
        groups = cut_into_groups(pairs) if len(pairs) > _MOST_PAIRS else [pairs]
        return [
            (group_episode(group, episode.text), entry.place, tuple(pair.place for pair in group)) for group in groups
        ]


def _checksum(path: Path) -> str:
    "The SHA-256 of a file, or of a list of those of a folder's puzzle files."
    if path.is_dir():
        return hashlib.sha256("".join(f"{_checksum(file)}\n" for file in folder_files(path)).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _entry(number: int, episode: Any) -> Entry:
    if not isinstance(episode, Episode):
        raise AbductionError(f"item {number} is of type {type(episode).__name__}, not an Episode; give paths as files=")
    return Entry(episode, episode.id, f"episode {number}")


def _in_colours(task: Task, episode: Episode) -> Episode:
    "With its answers, under the first renaming that its examples suggest, if the task needs one."
    if not needs_renaming(task, episode):
        return episode
    rename = partial(renamed_pair, renaming=next(iter(fitting(task, episode))))
    return Episode(tuple(map(rename, episode.examples)), tuple(map(rename, episode.queries)))


def _has_a_slip(episode: Episode) -> bool:
    "Is all but one pair in colours? Renaming the others for its sake would spoil a rule that cares which is which."
    return sum(has_symbols(Episode((pair,), ())) for pair in episode.examples + episode.queries) == 1


def _is_about_places(task: Task, episode: Episode) -> bool:
    "Can the task write the answers, with no symbol that only one example makes?"
    if isinstance(attempt(_in_colours, task, episode), AbductionError):
        return False
    return spelling_cost(episode, renamings(episode)[0]) == 0


class Reading:
    "Fills a store, and keeps note of what went in."

    def __init__(self, store: EpisodeStore, sources: list[str], episodes: Iterable[Any] | None) -> None:
        self.store = store
        self.files: list[dict[str, Any]] = []  # a name, a checksum and a count for each
        self.first_of_kind: dict[Kind, str] = {}  # where each kind of episode first occurs
        self.left_out = 0
        self.reasons: list[str] = []  # for the first few of those
        for source in sources:
            name = Path(source).name if Path(source).is_absolute() else source  # since models get shared
            store.add(self._noted(name, scan_episodes(source, pair_lists=True)))
            if source != "-" and (Path(source).is_file() or Path(source).is_dir()):
                self.files[-1]["sha256"] = _checksum(Path(source))
        if episodes is not None:
            store.add(self._noted("EPISODES", (_entry(*numbered) for numbered in enumerate(episodes, 1))))
        if not self.first_of_kind:
            raise AbductionError("the list of episodes is empty; give at least one")

    def _noted(self, name: str, entries: Iterable[Entry]) -> Iterator[Placed]:
        "A list or a pipe has no file, and gets the checksum of its pairs."
        digest = hashlib.sha256()
        count = 0
        for entry in entries:
            for episode, place, pair_places in _with_answers(entry):
                self.first_of_kind.setdefault(episode.kind, place)
                digest.update(episode_text(episode).encode())
                count += 1
                yield episode, place, pair_places
        self.files.append({"name": name, "sha256": digest.hexdigest(), "episodes": count})

    def suitable_task(self) -> Task:
        "Nine in ten of the first episodes decide for words. A `grammar` learns most quickly, and `words` least."
        kinds = self.first_of_kind
        canvas = get_task("rows" if set(kinds) <= {"rows", "words"} else "grids")
        if "words" not in kinds:
            return canvas
        sentences = list(islice((episode for episode in self.store if episode.kind == "words"), 200))
        colours = [place for kind, place in kinds.items() if kind != "words"]
        grammar = get_task("grammar")
        if not colours and fmean(isinstance(attempt(lay_out, grammar, each), Batch) for each in sentences) >= 0.9:
            return grammar
        if fmean(_is_about_places(canvas, each) for each in sentences) >= 0.9:
            return canvas
        if colours:
            raise AbductionError(f"{kinds['words']} has words and {colours[0]} has colours; train a model on each")
        return Words(gather_vocabulary(self.store))

    def keep_what_fits(self, task: Task, by_pairs: bool) -> None:
        "Refuses if most episodes do not fit. Runs before format 5 had no renaming, nor left out `by_pairs`."

        @lru_cache(1)
        def laid_out(episode: Episode, rename: bool) -> tuple[Episode, str]:
            episode = _in_colours(task, episode) if rename else episode
            return episode, shape_of(lay_out(task, episode))

        def usable(episode: Episode, place: str, pair_places: tuple[str, ...]) -> Iterator[tuple[Episode, str]]:
            if pair_places and not by_pairs:
                place, pair_places = f"{place}: {' + '.join(pair_places)}", ()
            check = partial(laid_out, rename=by_pairs and not (pair_places and _has_a_slip(episode)))
            for entry in checked(Entry(episode, place=place, pair_places=pair_places), check):
                if isinstance(entry.content, Episode):
                    yield check(entry.content)
                else:
                    self.left_out += 1
                    self.reasons = [*self.reasons, str(entry.content)][:5]

        kept = self.store.keep(usable)
        total = sum(file["episodes"] for file in self.files)
        if kept < total / 2:
            raise AbductionError(f"{total - kept:,} of {total:,} episodes do not fit, such as {self.reasons[0]}")

"""`EpisodeStore`: any number of episodes in a scratch file, from which any one can be fetched at once."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError


def episode_text(episode: Episode) -> str:
    "An episode's pairs as JSON."
    groups = (episode.examples, episode.queries)
    return json.dumps([[[pair.input, pair.output] for pair in group] for group in groups], separators=(",", ":"))


def _episode(text: str) -> Episode:
    examples, queries = (tuple(Pair(*sides) for sides in group) for group in json.loads(text))
    return Episode(examples, queries)


def _lot(episode: Episode) -> str:
    "As good as random, but the same for episodes that have the same pairs in any order."
    pairs = sorted(map(repr, episode.examples + episode.queries))
    return hashlib.sha256("".join(pairs).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class EpisodeStore:
    "`add` the episodes, `sort` them by shape, and then part them with `split_store`."

    path: Path

    @contextmanager
    def connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise AbductionError(f"{self.path}: {error}; set TMPDIR to a folder with room for the episodes") from error

    def add(self, episodes: Iterable[tuple[str, Episode]]) -> None:
        "Each episode comes after its place, for messages."
        rows = ((json.dumps(place), _lot(episode), episode_text(episode)) for place, episode in episodes)
        with self.connected() as database:
            database.execute("CREATE TABLE IF NOT EXISTS episodes (place, lot, text)")
            database.executemany("INSERT INTO episodes VALUES (?, ?, ?)", rows)

    def __iter__(self) -> Iterator[Episode]:
        with self.connected() as database:
            for (text,) in database.execute("SELECT text FROM episodes ORDER BY rowid"):
                yield _episode(text)

    def sort(self, shape_of: Callable[[str, Episode], str | None]) -> None:
        "Note each episode's shape, given its place and itself. One that has `None` is never used."
        with self.connected() as database:
            database.execute("CREATE TABLE usable (episode, lot, shape)")
            for row, place, lot, text in database.execute("SELECT rowid, * FROM episodes ORDER BY rowid"):
                if shape := shape_of(json.loads(place), _episode(text)):
                    database.execute("INSERT INTO usable VALUES (?, ?, ?)", (row, lot, shape))


@dataclass(frozen=True)
class Split:
    "A store's episodes, parted into those for training and those held out."

    store: EpisodeStore
    by_shape: list[range]  # the numbers of the training episodes that have each shape
    held_out: int

    def fetch(self, numbers: Iterable[int]) -> list[Episode]:
        "Training episodes."
        query = "SELECT text FROM training JOIN episodes ON episode = episodes.rowid WHERE training.rowid = ?"
        with self.store.connected() as database:
            return [_episode(database.execute(query, (int(number),)).fetchone()[0]) for number in numbers]

    def fetch_held_out(self, most: int) -> list[Episode]:
        query = "SELECT text FROM held_out JOIN episodes ON episode = episodes.rowid ORDER BY held_out.rowid LIMIT ?"
        with self.store.connected() as database:
            return [_episode(text) for (text,) in database.execute(query, (most,))]


def split_store(store: EpisodeStore, share: float) -> Split:
    "Hold out a `share` of the different episodes in a sorted store, but never all."
    with store.connected() as database:
        (different,) = database.execute("SELECT COUNT(DISTINCT lot) FROM usable").fetchone()
        held_out = min(round(share * different), different - 1)
        lots = "SELECT DISTINCT lot FROM usable ORDER BY lot LIMIT 1 OFFSET ?"
        cut = database.execute(lots, (held_out,)).fetchone()
        lowest = "SELECT MIN(episode) AS episode FROM usable WHERE lot < ? GROUP BY lot ORDER BY lot"
        database.execute(f"CREATE TABLE held_out AS {lowest}", cut)
        database.execute("CREATE TABLE training AS SELECT * FROM usable WHERE lot >= ? ORDER BY shape, episode", cut)
        ends = database.execute("SELECT MIN(rowid), MAX(rowid) FROM training GROUP BY shape ORDER BY shape")
        return Split(store, [range(first, last + 1) for first, last in ends], held_out)

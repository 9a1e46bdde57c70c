"""`EpisodeStore`: any number of episodes in a scratch file, parted into those for training and those held out."""

# The file is an SQLite database, which sorts and counts without holding its rows in memory. A store keeps no connection
# open, so it can be handed to the processes that draw batches.

import hashlib
import json
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from filelock import FileLock

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.arc_json import item_json
from abduction_tx.storage import LOCK_FILE

MOST_SCORED = 200  # held-out episodes
Placed = tuple[Episode, str, tuple[str, ...]]  # with its place, and those of its pairs if it was cut from a list
_PREFIX = "abduction_tx-"
_FILE = "episodes.sqlite"
_TABLES = """
    CREATE TABLE given (places, text, is_text);
    CREATE TABLE usable (lot, shape, text);
    CREATE TABLE pairs (pair, lot, is_asked, PRIMARY KEY (pair, lot)) WITHOUT ROWID;
    CREATE TABLE withheld (lot PRIMARY KEY);
"""


def episode_text(episode: Episode) -> str:
    "An episode's pairs as JSON."
    groups = (episode.examples, episode.queries)
    return json.dumps([[[pair.input, pair.output] for pair in group] for group in groups], separators=(",", ":"))


def _episode(text: str, is_text: bool = False) -> Episode:
    examples, queries = (tuple(Pair(*sides) for sides in group) for group in json.loads(text))
    return Episode(examples, queries, text=bool(is_text))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def pair_key(pair: Pair) -> str:
    "The same for a pair of rows and for that pair as grids of one row."
    return _digest(repr((item_json(pair.input), item_json(pair.output or ()))))


def _lot(episode: Episode) -> str:
    "As good as random, but the same for episodes that have the same pairs in any order."
    return _digest("".join(sorted(map(repr, episode.examples + episode.queries))))


def _lots_to_withhold(database: sqlite3.Connection, most: int) -> set[str]:
    "Hold out the rarest query of each episode in turn, with every episode that shows it, as far as `most` allows."
    database.execute("CREATE TABLE counts AS SELECT pair, COUNT(*) AS count FROM pairs GROUP BY pair")
    rarest = "SELECT pair, MIN(count) FROM pairs JOIN counts USING (pair) WHERE is_asked GROUP BY lot ORDER BY lot"
    withheld: set[str] = set()
    for pair, count in database.execute(rarest):
        if len(withheld) + count <= most:
            withheld.update(lot for (lot,) in database.execute("SELECT lot FROM pairs WHERE pair = ?", (pair,)))
    return withheld


def _unseen_queries(database: sqlite3.Connection) -> Iterator[Episode]:
    "The withheld episodes, each with those of its queries that are neither trained on, nor shown, nor asked already."
    trained = "SELECT 1 FROM pairs WHERE pair = ? AND lot NOT IN withheld"
    one_of_each_lot = "SELECT text, MIN(rowid) FROM usable WHERE lot IN withheld GROUP BY lot ORDER BY lot"
    asked: set[str] = set()
    for text, _ in database.execute(one_of_each_lot):
        episode = _episode(text)
        queries = {pair_key(query): query for query in episode.queries if query not in episode.examples}
        unseen = [key for key in queries if key not in asked and not database.execute(trained, (key,)).fetchone()]
        asked.update(unseen)
        if unseen:
            yield Episode(episode.examples, tuple(queries[key] for key in unseen))


class EpisodeStore:
    "`add` what was given, `keep` what is usable, and then `split` that."

    def __init__(self, path: Path) -> None:
        self.path = path
        self.by_shape: list[range] = []  # the numbers of the training episodes that have each shape
        self.withheld = 0  # the number of episodes that are never trained on
        self.held_out: list[Episode] = []  # some of those, with only the queries that training never shows
        with self._connected() as database:
            database.executescript(_TABLES)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise AbductionError(f"{self.path}: {error}; set TMPDIR to a folder with room for the episodes") from error

    def add(self, episodes: Iterable[Placed]) -> None:
        rows = ((json.dumps(places), episode_text(episode), episode.text) for episode, *places in episodes)
        with self._connected() as database:
            database.executemany("INSERT INTO given VALUES (?, ?, ?)", rows)

    def __iter__(self) -> Iterator[Episode]:
        with self._connected() as database:
            yield from (_episode(*row) for row in database.execute("SELECT text, is_text FROM given ORDER BY rowid"))

    def keep(self, usable: Callable[[Episode, str, tuple[str, ...]], Iterable[tuple[Episode, str]]]) -> int:
        "`usable` takes an episode and its places, and gives what can be learned from, and its shape. Returns a count."
        with self._connected() as database:
            for places, *row in database.execute("SELECT places, text, is_text FROM given ORDER BY rowid"):
                for episode, shape in usable(_episode(*row), *json.loads(places)):
                    lot = _lot(episode)
                    pairs = episode.examples + episode.queries
                    rows = [(pair_key(pair), lot, pair not in episode.examples) for pair in pairs]
                    database.execute("INSERT INTO usable VALUES (?, ?, ?)", (lot, shape, episode_text(episode)))
                    database.executemany("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?)", rows)
            return database.execute("SELECT COUNT(*) FROM usable").fetchone()[0]

    def split(self, share: float, by_pairs: bool) -> None:
        """Withhold up to a `share` of the different episodes. Which ones depends neither on a seed nor on their order.

        Runs from before format 5 took the lowest lots, and not `by_pairs`, whatever those shared with the rest.
        """
        with self._connected() as database:
            (different,) = database.execute("SELECT COUNT(DISTINCT lot) FROM usable").fetchone()
            self.withheld = min(round(share * different), different - 1)
            if by_pairs:
                lots = _lots_to_withhold(database, self.withheld)
                self.withheld = database.executemany("INSERT INTO withheld VALUES (?)", zip(lots)).rowcount
            else:
                lowest = "SELECT DISTINCT lot FROM usable ORDER BY lot LIMIT ?"
                database.execute(f"INSERT INTO withheld {lowest}", (self.withheld,))
            self.held_out = list(islice(_unseen_queries(database), MOST_SCORED))
            others = "SELECT rowid AS episode, shape FROM usable WHERE lot NOT IN withheld ORDER BY shape, episode"
            database.execute(f"CREATE TABLE training AS {others}")
            ends = database.execute("SELECT MIN(rowid), MAX(rowid) FROM training GROUP BY shape ORDER BY shape")
            self.by_shape = [range(first, last + 1) for first, last in ends]

    def fetch(self, numbers: Iterable[int]) -> list[Episode]:
        "Training episodes."
        query = "SELECT text FROM training JOIN usable ON episode = usable.rowid WHERE training.rowid = ?"
        with self._connected() as database:
            return [_episode(database.execute(query, (int(number),)).fetchone()[0]) for number in numbers]


@contextmanager
def scratch_store() -> Iterator[EpisodeStore]:
    "A store in the temporary folder. It is locked while in use, so one that a killed run left is known, and removed."
    for lock in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{LOCK_FILE}"):
        with suppress(OSError):  # such as the lock's timeout
            if (lock.parent / _FILE).exists():
                with FileLock(lock, blocking=False):
                    (lock.parent / _FILE).unlink()
                shutil.rmtree(lock.parent)
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as folder, FileLock(Path(folder, LOCK_FILE)):
        yield EpisodeStore(Path(folder, _FILE))

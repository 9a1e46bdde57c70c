"""The puzzles that none of our generators made: invented rules, and the tasks of ARC-AGI-1."""

from importlib.util import find_spec
from typing import Literal

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.files import read_episodes
from abduction_tx.storage import shipped_folder


def invented(part: Literal["study", "tuning", "unread", "grid-study", "grid-tuning"]) -> list[Episode]:
    return list(read_episodes(shipped_folder("invented") / f"{part}.jsonl"))


def arc_agi(part: Literal["training", "evaluation"]) -> list[Episode]:
    if find_spec("arckit") is None:
        raise AbductionError("the tasks of ARC-AGI-1 come from another package; pip install arckit")
    import arckit

    training, evaluation = arckit.load_data("arcagi1")
    episodes = []
    for task in training if part == "training" else evaluation:
        examples = tuple(Pair(*pair) for pair in task.train)
        queries = tuple(Pair(*pair) for pair in task.test)
        episodes.append(Episode(examples, queries, task.id))
    return episodes

"""Reads ARC Prize's solutions, and writes its submissions."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from abduction_tx.episodes import Episode, Item
from abduction_tx.errors import AbductionError
from abduction_tx.io.arc_json import decode_json, item_json
from abduction_tx.io.items import RawPair, build_episode, located
from abduction_tx.io.lines import as_text, read_whole
from abduction_tx.io.tokens import quote
from abduction_tx.storage import write_atomically


def read_solutions(path: Path) -> dict[str, list[Any]]:
    "The outputs of each task's test inputs, by its id, as the file gives them."
    with located(str(path)):
        try:
            with path.open("rb") as file, as_text(file) as stream:
                values = list(decode_json(read_whole(stream)))
        except OSError as error:
            raise AbductionError(f"{error.strerror}; give a readable file of solutions") from error
        not_solutions = AbductionError('not a file of solutions; write {"id": [one output for each test input], ...}')
        if not values or not all(isinstance(value, tuple) for value in values):
            raise not_solutions
        solutions: dict[str, list[Any]] = {}
        for id, outputs in (entry for value in values for entry in value):
            if not isinstance(outputs, list) or any(isinstance(output, tuple) for output in outputs):
                raise not_solutions
            if solutions.setdefault(id, outputs) != outputs:
                raise AbductionError(f"{quote(id)} is given twice with different outputs; keep one")
        return solutions


def _as_lists(item: Any) -> Any:
    return [_as_lists(part) for part in item] if isinstance(item, tuple) else item


def with_solutions(episode: Episode, solutions: dict[str, list[Any]]) -> Episode:
    "The episode with the answers that `solutions` has for it."
    if episode.id not in solutions:
        raise AbductionError(f"the solutions have no task {quote(episode.id)}")
    outputs = solutions[episode.id]
    if len(outputs) != len(episode.queries):
        raise AbductionError(f"{len(episode.queries)} test inputs, but the solutions list {len(outputs)} outputs")
    examples = [RawPair("an example", _as_lists(pair.input), _as_lists(pair.output)) for pair in episode.examples]
    queries = [
        RawPair(f"solution {number}", _as_lists(query.input), output)
        for number, (query, output) in enumerate(zip(episode.queries, outputs, strict=True), 1)
    ]
    return replace(episode, queries=build_episode(examples, queries, all_words=episode.kind == "words").queries)


SUBMITTED_ATTEMPTS = ("attempt_1", "attempt_2")
_NO_ANSWER = ((0,),)


class Submission:
    "Two attempts at every test input, by task."

    def __init__(self) -> None:
        self.tasks: dict[str, list[dict[str, Item]]] = {}

    def add(self, id: str, attempts: Sequence[Sequence[Item]]) -> None:
        "`attempts` has any number of answers for each test input, best first."
        if id in self.tasks:
            raise AbductionError(f"an earlier task also has the id {quote(id)}, and the submission keeps that one")
        self.tasks[id] = []
        for answers in attempts:
            grids = [item_json(answer) for answer in answers if answer] or [_NO_ANSWER]
            self.tasks[id].append(dict(zip(SUBMITTED_ATTEMPTS, [*grids, grids[0]], strict=False)))

    def write(self, path: Path) -> None:
        check_submission_path(path)
        write_atomically(path, (json.dumps(self.tasks) + "\n").encode())


def _is_submission(path: Path) -> bool:
    try:
        tasks = json.loads(path.read_bytes())
        return all(tests and all(test.keys() == set(SUBMITTED_ATTEMPTS) for test in tests) for tests in tasks.values())
    except (ValueError, TypeError, AttributeError, RecursionError):
        return False


def check_submission_path(path: Path) -> None:
    "Refuse a `path` that holds anything but an earlier submission, or that cannot be written."
    if os.path.exists(path) and not (path.is_file() and (path.stat().st_size == 0 or _is_submission(path))):
        raise AbductionError(f"{path}: exists and is not a submission, so it is not replaced; choose another name")
    try:
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise AbductionError(f"{path}: cannot write ({error.strerror}); choose another place") from error

"""Reads ARC Prize's solutions, and writes its submissions."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from abduction_tx.episodes import Episode, Item
from abduction_tx.errors import AbductionError
from abduction_tx.io.arc_json import decode_json, item_json, pair_json
from abduction_tx.io.items import RawPair, build_episode
from abduction_tx.io.lines import as_text, located, quote, read_whole
from abduction_tx.storage import check_replaceable, write_atomically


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


def with_solutions(episode: Episode, solutions: dict[str, list[Any]]) -> Episode:
    "The episode with the answers that `solutions` has for it."
    if episode.id not in solutions:
        raise AbductionError(f"the solutions have no task {quote(episode.id)}")
    outputs = solutions[episode.id]
    if len(outputs) != len(episode.queries):
        raise AbductionError(f"{len(episode.queries)} test inputs, but the solutions list {len(outputs)} outputs")
    written = json.loads(json.dumps([pair_json(pair, episode.text) for pair in episode.examples + episode.queries]))
    examples = [RawPair("an example", **pair) for pair in written[: len(episode.examples)]]
    asked = zip(written[len(examples) :], outputs, strict=True)
    queries = [RawPair(f"solution {n}", pair["input"], output) for n, (pair, output) in enumerate(asked, 1)]
    return replace(episode, queries=build_episode(examples, queries).queries)


ATTEMPTS = ("attempt_1", "attempt_2")
_NO_ANSWER = dict.fromkeys(ATTEMPTS, [[0]])  # a submission is void unless every test input has both attempts


def _is_submission(content: bytes) -> bool:
    try:
        tasks = json.loads(content or "{}")
        return all(tests and all(test.keys() == set(ATTEMPTS) for test in tests) for tests in tasks.values())
    except (ValueError, TypeError, AttributeError, RecursionError):
        return False


class Submission:
    "Enters answers in a file as they come. Only an answer replaces an answer, so whatever else is there stays."

    def __init__(self, path: Path) -> None:
        self.path = path
        self.ids: set[str] = set()  # of the tasks that have been added
        self._answered = 0
        self._unwritten: dict[str, Sequence[Sequence[Item]]] = {}
        self._size = len(self._read())

    def _read(self) -> dict[str, list[Any]]:
        check_replaceable(self.path, "submission", _is_submission, self.path.parent)
        return json.loads(self.path.read_bytes() or "{}") if self.path.exists() else {}

    def add(self, id: str, attempts: Sequence[Sequence[Item]]) -> bool:
        "`attempts` has any number of answers for each test input, best first. False if the id has been used."
        if attempts and id in self.ids:
            return False
        if attempts:
            self.ids.add(id)
            self._answered += any(attempts)
            self._unwritten[id] = attempts
        if len(self._unwritten) > self._size // 1000:  # after every task, unless there are thousands
            self.write()
        return True

    def write(self) -> None:
        tasks = self._read()
        for id, attempts in self._unwritten.items():
            earlier = tasks.get(id, [])
            tests = earlier + [_NO_ANSWER] * (len(attempts) - len(earlier))
            for number, answers in enumerate(attempts):
                if grids := [item_json(answer) for answer in answers if answer]:
                    tests[number] = dict(zip(ATTEMPTS, grids * 2, strict=False))  # a lone answer is given twice
            tasks[id] = tests[: len(attempts)] if any(attempts) else tests
        write_atomically(self.path, (json.dumps(tasks) + "\n").encode())
        self._unwritten.clear()
        self._size = len(tasks)

    def __str__(self) -> str:
        return f"Entered new attempts for {self._answered:,} of the {self._size:,} tasks in {self.path}."

"""What `solve` prints: each result as text or as JSON, and how far it has got."""

import argparse
import json
import os
import sys
import time
from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING, Any

from abduction_tx.cli.options import say
from abduction_tx.errors import AbductionError
from abduction_tx.io.arc_json import item_json
from abduction_tx.io.entries import Entry
from abduction_tx.io.files import scan_episodes
from abduction_tx.progress import progress_bar

if TYPE_CHECKING:
    from abduction_tx.solutions import Solution

_MOST_COUNTED = 5_000  # episodes
_SECONDS_BETWEEN_LINES = 30


def _count(sources: list[str]) -> int:
    "The number of episodes, or 0 for a pipe or a very long file, since counting takes a reading of its own."
    if "-" in sources or not all(os.path.isfile(source) or os.path.isdir(source) for source in sources):
        return 0
    count = sum(1 for _ in islice(scan_episodes(*sources), _MOST_COUNTED + 1))
    return count if count <= _MOST_COUNTED else 0


def _wants_colour() -> bool:
    is_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return not os.environ.get("NO_COLOR") and bool(os.environ.get("FORCE_COLOR") or is_terminal)


def _solution_json(id: str, solution: "Solution", with_attempts: bool) -> str:
    answer: dict[str, Any] = {
        "id": id,
        "predictions": [item_json(prediction) for prediction in solution.predictions],
        "explains_examples": solution.explains_examples,
        "confidence": [round(chance, 3) for chance in solution.confidence],
    }
    if solution.reading:
        answer["reading"] = solution.reading
    if with_attempts:
        answer["attempts"] = [list(map(item_json, answers)) for answers in solution.attempts]
    if solution.chain:
        answer["chain"] = solution.chain
        answer["intermediates"] = [list(map(item_json, rows)) for rows in solution.intermediates]
    if any(solution.from_example):
        answer["from_example"] = solution.from_example
    if solution.warnings:
        answer["warnings"] = solution.warnings
    return json.dumps(answer)


class Printer:
    "A terminal gets a bar, which steps aside whenever a line is printed. A log gets a line now and then."

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        typing_in = "-" in options.files and sys.stdin.isatty()
        self.has_bar = sys.stderr.isatty() and not typing_in
        self.bar = progress_bar(_count(options.files) if self.has_bar else 0, "episode", show=self.has_bar)
        self.bar.leave = False
        self.failed = 0
        self.marks: Counter[bool | None] = Counter()  # of the episodes that were answered: right, wrong or unknown
        self._last_line = time.monotonic()

    def say(self, message: str) -> None:
        with self.bar.external_write_mode(sys.stderr):
            say(message)

    def _print(self, text: str) -> None:
        with self.bar.external_write_mode(sys.stdout):
            print(text, flush=True)

    def show(self, entry: Entry, result: "Solution | AbductionError") -> None:
        if isinstance(result, AbductionError):
            self.failed += 1
            self.say(f"abduction-tx: {result}")
            if self.options.json:
                self._print(json.dumps({"id": entry.id, "error": str(result)}))
        elif self.options.json:
            self.marks[result.correct] += 1
            for warning in result.warnings:
                self.say(f"abduction-tx: {entry.place}: warning: {warning}")
            self._print(_solution_json(entry.id, result, with_attempts=self.options.attempts is not None))
        else:
            from abduction_tx.viz.terminal import solution_text

            self.marks[result.correct] += 1
            self._print(solution_text(result, colour=_wants_colour()) + "\n")
        self.bar.update()
        if self.bar.disable and time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            say(f"Episodes so far: {self.marks.total() + self.failed}.")
            self._last_line = time.monotonic()

    def sum_up(self) -> None:
        answered = self.marks.total()
        known = answered - self.marks[None]
        score = f"; {self.marks[True]} of the {known} with known answers are right" if known else ""
        if answered + self.failed > 1 and not self.options.json:
            say(f"Answered {answered} of {answered + self.failed} episodes{score}.")

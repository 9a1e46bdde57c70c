"""The `solve` command: it answers the puzzles in files, in their order."""

import argparse
import io
import json
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from abduction_tx.cli.options import SEARCH_FLAGS, add_flags, given, say
from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.io.arc_json import item_json
from abduction_tx.io.arc_prize import SUBMITTED_ATTEMPTS, Submission, check_submission_path
from abduction_tx.io.entries import Entry
from abduction_tx.io.files import scan_episodes
from abduction_tx.progress import progress_bar
from abduction_tx.storage import write_atomically
from abduction_tx.tasks.registry import SHIPPED_MODELS

if TYPE_CHECKING:
    from abduction_tx.solutions import Solution
    from abduction_tx.solving import Model

_MOST_PLOTTED = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a file of puzzles, a folder of them, or - for standard input")
    add("--model", metavar="NAME|DIR", help=f"{', '.join(SHIPPED_MODELS)}, or a folder (default: by its kind)")
    add("--device", metavar="NAME", default="cpu", help="auto, cpu, cuda, cuda:N or mps (default: cpu)")
    add("--json", action="store_true", help="print one line of JSON for each episode")
    add(
        "--submission",
        type=Path,
        metavar="OUT.json",
        help="also write two attempts for every test input, for ARC Prize",
    )
    add("--plot", type=Path, metavar="OUT.png", help=f"also draw the first {_MOST_PLOTTED} solutions (png, svg or pdf)")
    add_flags(parser, "search (default: the model's best)", SEARCH_FLAGS)


def _with_advice(error: AbductionError, episode: Episode, model: "Model") -> AbductionError:
    from abduction_tx.default_models import choose_model

    if model.task.accepts(episode):
        return error
    default = choose_model(episode)
    return AbductionError(f"{error} (for {default.puzzles}, use --model {default.name})")


_MOST_COUNTED = 5_000  # episodes
_SECONDS_BETWEEN_LINES = 30


def _count(sources: list[str]) -> int:
    "The number of episodes, or 0 if that is not known."
    if "-" in sources or not all(os.path.isfile(source) or os.path.isdir(source) for source in sources):
        return 0
    count = sum(1 for _ in islice(scan_episodes(*sources), _MOST_COUNTED + 1))
    return count if count <= _MOST_COUNTED else 0


class _Progress:
    def __init__(self, sources: list[str]) -> None:
        typing_in = "-" in sources and sys.stdin.isatty()
        self.has_bar = sys.stderr.isatty() and not typing_in
        self.bar = progress_bar(_count(sources) if self.has_bar else 0, "episode", show=self.has_bar)
        self.bar.leave = False
        self.done = 0
        self.last_line = time.monotonic()

    def advance(self) -> None:
        self.done += 1
        self.bar.update()
        if self.bar.disable and time.monotonic() - self.last_line >= _SECONDS_BETWEEN_LINES:
            say(f"Episodes so far: {self.done}.")
            self.last_line = time.monotonic()

    def say(self, message: str) -> None:
        with self.bar.external_write_mode(sys.stderr):
            say(message)

    def print(self, text: str) -> None:
        with self.bar.external_write_mode(sys.stdout):
            print(text, flush=True)


class _Solver:
    "Solves entries with the named model, or each with the model for its kind. A model is loaded once, when needed."

    def __init__(self, options: argparse.Namespace, progress: _Progress) -> None:
        self.name = options.model
        self.device = options.device
        self.search = given(options, SEARCH_FLAGS)
        if options.submission:
            self.search["attempts"] = max(len(SUBMITTED_ATTEMPTS), options.attempts or 0)
        self.progress = progress
        self.said: set[str] = set()
        self.models: dict[str, Model] = {}
        if self.name is not None:
            self.load(self.name).solver(**self.search)  # a bad option stops us before any reading

    def load(self, name: str) -> "Model":
        from abduction_tx.solving import load

        if name not in self.models:
            self.models[name] = load(name, device=self.device)
        return self.models[name]

    def model_for(self, episode: Episode) -> "Model | AbductionError":
        from abduction_tx.default_models import choose_model

        if self.name is not None:
            return self.load(self.name)
        choice = choose_model(episode, self.load)
        model = self.load(choice.name)
        if str(choice) not in self.said:
            self.said.add(str(choice))
            self.progress.say(str(choice))
        try:
            model.solver(**self.search)  # a search may suit one kind and not another
        except AbductionError as error:
            return error
        return model


def _results(solver: _Solver, entries: list[Entry]) -> "Iterator[Solution | AbductionError]":
    "A result for each entry, in order, as it becomes ready."
    episodes = {index: entry.content for index, entry in enumerate(entries) if isinstance(entry.content, Episode)}
    models = {index: solver.model_for(episode) for index, episode in episodes.items()}
    answers = {}
    for loaded in solver.models.values():
        its_episodes = [episode for index, episode in episodes.items() if models[index] is loaded]
        answers[loaded] = loaded.solve_many(its_episodes, progress=solver.progress.has_bar, **solver.search)
    for index, entry in enumerate(entries):
        if isinstance(entry.content, AbductionError):
            yield entry.content
        elif isinstance(model := models[index], AbductionError):
            yield AbductionError(f"{entry.place}: {model}")
        elif isinstance(result := next(answers[model]), AbductionError):
            yield AbductionError(f"{entry.place}: {_with_advice(result, entry.content, model)}")
        else:
            yield result


def _wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR"):
        return True
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def _solution_json(id: str, solution: "Solution", with_attempts: bool) -> dict[str, Any]:
    answer: dict[str, Any] = {
        "id": id,
        "predictions": [item_json(prediction) for prediction in solution.predictions],
        "explains_examples": solution.explains_examples,
        "confidence": [round(chance, 3) for chance in solution.confidence],
    }
    if with_attempts:
        answer["attempts"] = [list(map(item_json, answers)) for answers in solution.attempts]
    if solution.chain:
        answer["chain"] = solution.chain
        answer["intermediates"] = [list(map(item_json, rows)) for rows in solution.intermediates]
    if any(solution.from_example):
        answer["from_example"] = solution.from_example
    if solution.warnings:
        answer["warnings"] = solution.warnings
    return answer


def _show(entry: Entry, result: "Solution | AbductionError", options: argparse.Namespace, progress: _Progress) -> None:
    if isinstance(result, AbductionError):
        progress.say(f"abduction-tx: {result}")
        if options.json:
            progress.print(json.dumps({"id": entry.id, "error": str(result)}))
    elif options.json:
        for warning in result.warnings:
            progress.say(f"abduction-tx: {entry.place}: warning: {warning}")
        progress.print(json.dumps(_solution_json(entry.id, result, with_attempts=options.attempts is not None)))
    else:
        from abduction_tx.viz.terminal import solution_text

        progress.print(solution_text(result, colour=_wants_colour()) + "\n")


def _is_picture(path: Path) -> bool:
    content = path.read_bytes()
    if content.startswith(b"%PDF"):
        return b"/Creator (Matplotlib" in content
    is_svg = content.lstrip().startswith((b"<?xml", b"<svg")) and b"<svg" in content[:1000]
    return is_svg or content.startswith(b"\x89PNG")


def _check_plot(path: Path, sources: list[str]) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise AbductionError(f"{path}: cannot draw this kind of file; end its name in .png, .svg or .pdf")
    if not os.path.isdir(path.parent):
        raise AbductionError(f"{path}: there is no folder {path.parent}; make it first")
    if not path.exists():
        return
    if any(os.path.exists(source) and path.samefile(source) for source in sources):
        raise AbductionError(f"{path}: --plot would replace an input; choose another name")
    if not path.is_file() or (path.stat().st_size and not _is_picture(path)):
        raise AbductionError(f"{path}: --plot would replace something that is not a picture; choose another name")


def _plot(solutions: "list[Solution]", path: Path) -> None:
    from matplotlib.figure import Figure

    from abduction_tx.viz.plots import plot_solution

    pair_counts = [len(solution.episode.examples + solution.episode.queries) for solution in solutions]
    heights = [1 + 0.45 * count for count in pair_counts]  # inches
    figure = Figure(figsize=(10, min(sum(heights), 200)), layout="constrained")
    axes = figure.subplots(len(solutions), squeeze=False, height_ratios=heights)[:, 0]
    for solution, ax in zip(solutions, axes, strict=True):
        plot_solution(solution, ax=ax)
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=120, bbox_inches="tight")
    write_atomically(path, picture.getvalue())


@dataclass
class _Tally:
    answered: int = 0
    failed: int = 0
    marked: int = 0  # of those answered, the ones that give their answers
    right: int = 0

    def add(self, result: "Solution | AbductionError") -> None:
        if isinstance(result, AbductionError):
            self.failed += 1
            return
        self.answered += 1
        if result.correct is not None:
            self.marked += 1
        if result.correct:
            self.right += 1

    def __str__(self) -> str:
        marks = f"; {self.right} of the {self.marked} with known answers are right" if self.marked else ""
        return f"Answered {self.answered} of {self.answered + self.failed} episodes{marks}."


def _submit(submission: Submission, entry: Entry, result: "Solution | AbductionError") -> "Solution | AbductionError":
    "Enter a task in the submission, answered or not. Returns its result, or why it could not be entered."
    attempts = [()] * entry.queries if isinstance(result, AbductionError) else result.attempts
    try:
        if attempts:
            submission.add(entry.id, attempts)
    except AbductionError as error:
        return AbductionError(f"{entry.place}: {error}")
    return result


def run(options: argparse.Namespace) -> int:
    if options.plot:
        _check_plot(options.plot, options.files)
    if options.submission:
        check_submission_path(options.submission)
    submission = Submission()
    tally = _Tally()
    plotted: list[Solution] = []
    progress = _Progress(options.files)
    with progress.bar:
        solver = _Solver(options, progress)
        entries = scan_episodes(*options.files)
        while chunk := list(islice(entries, 128)):
            for entry, result in zip(chunk, _results(solver, chunk), strict=True):
                if options.submission:
                    result = _submit(submission, entry, result)
                _show(entry, result, options, progress)
                progress.advance()
                tally.add(result)
                if options.plot and not isinstance(result, AbductionError) and len(plotted) < _MOST_PLOTTED:
                    plotted.append(result)
    if tally.answered + tally.failed > 1 and not options.json:
        say(str(tally))
    if submission.tasks:
        submission.write(options.submission)
        say(f"Wrote the attempts for {len(submission.tasks):,} tasks in {options.submission}.")
    if plotted:
        _check_plot(options.plot, options.files)  # again, since the solving may have taken hours
        _plot(plotted, options.plot)
        say(f"Drew {len(plotted)} of {tally.answered} in {options.plot}.")
    return 1 if tally.failed else 0

"""The `solve` command: it answers the puzzles in files, in their order."""

import argparse
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from abduction_tx.cli.options import SEARCH_FLAGS, add_flags, given, say
from abduction_tx.cli.plot import MOST_PLOTTED, check_plot, write_plot
from abduction_tx.cli.printing import Printer
from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.io.arc_prize import ATTEMPTS, Submission
from abduction_tx.io.entries import Entry
from abduction_tx.io.files import scan_episodes
from abduction_tx.tasks.registry import SHIPPED_MODELS

if TYPE_CHECKING:
    from abduction_tx.solutions import Solution


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a file of puzzles, a folder of them, or - for standard input")
    add("--model", metavar="NAME|DIR", help=f"{', '.join(SHIPPED_MODELS)}, or a folder (default: by the puzzle)")
    add("--device", metavar="NAME", default="cpu", help="auto, cpu, cuda, cuda:N or mps (default: cpu)")
    add("--json", action="store_true", help="print one line of JSON for each episode")
    add("--submission", type=Path, metavar="OUT.json", help="also enter two attempts a test input, for ARC Prize")
    add("--plot", type=Path, metavar="OUT.png", help=f"also draw the first {MOST_PLOTTED} solutions (png, svg or pdf)")
    add_flags(parser, "search (default: the model's best)", SEARCH_FLAGS)


def _results(options: argparse.Namespace, printer: Printer) -> "Iterator[tuple[Entry, Solution | AbductionError]]":
    "Each entry with its result, as soon as it and those before it are ready."
    from abduction_tx.checkpoints import model_folder
    from abduction_tx.default_models import choose_model
    from abduction_tx.solving import Model, load

    @cache
    def load_once(name: str) -> Model:
        return load(name if name == options.model else model_folder(name), device=options.device)

    say_once = cache(printer.say)
    search = given(options, SEARCH_FLAGS)
    if options.submission:
        search["attempts"] = max(len(ATTEMPTS), options.attempts or 0)
    if options.model is not None:
        load_once(options.model).solver(**search)  # a bad option stops us before any reading

    def name_for(episode: Episode) -> str:
        if options.model is not None:
            return options.model
        choice = choose_model(episode, load_once)
        load_once(choice.name)
        say_once(str(choice))
        return choice.name

    def solve_all(name: str, episodes: list[Episode]) -> "Iterator[Solution | AbductionError]":
        model = load_once(name)
        try:
            model.solver(**search)  # an option may suit one default model and not another
        except AbductionError as error:
            yield from [error] * len(episodes)
            return
        results = model.solve_many(episodes, progress=printer.has_bar, **search)
        for episode, result in zip(episodes, results, strict=True):
            if isinstance(result, AbductionError) and not model.task.accepts(episode):
                better = choose_model(episode, load_once)
                if better.name != name:
                    result = AbductionError(f"{result} (for {better.puzzles}, use --model {better.name})")
            yield result

    entries = scan_episodes(*options.files)
    while chunk := list(islice(entries, 128)):  # enough for a search to batch them, and memory stays flat
        episodes = {place: entry.content for place, entry in enumerate(chunk) if isinstance(entry.content, Episode)}
        names = {place: name_for(episode) for place, episode in episodes.items()}
        answers = {
            name: solve_all(name, [episodes[place] for place in names if names[place] == name])
            for name in names.values()
        }
        for place, entry in enumerate(chunk):
            if isinstance(entry.content, AbductionError):
                yield entry, entry.content
            elif isinstance(result := next(answers[names[place]]), AbductionError):
                yield entry, AbductionError(f"{entry.place}: {result}")
            else:
                yield entry, result


def run(options: argparse.Namespace) -> int:
    if options.plot:
        check_plot(options.plot, options.files)
    submission = Submission(options.submission) if options.submission else None
    printer = Printer(options)
    plotted: list[Solution] = []
    try:
        for entry, result in _results(options, printer):
            if submission:
                attempts = [()] * entry.queries if isinstance(result, AbductionError) else result.attempts
                if not submission.add(entry.id, attempts):
                    result = AbductionError(f"{entry.place}: an earlier task has this id, and the submission keeps it")
            printer.show(entry, result)
            if not isinstance(result, AbductionError) and len(plotted) < MOST_PLOTTED:
                plotted.append(result)
    finally:
        printer.bar.close()
        if submission and submission.ids:
            submission.write()
            say(str(submission))
    printer.sum_up()
    if options.plot and plotted:
        check_plot(options.plot, options.files)  # again, since the solving may have taken hours
        write_plot(plotted, options.plot)
        say(f"Drew {len(plotted)} of {printer.marks.total()} in {options.plot}.")
    return 1 if printer.failed else 0

"""`Sheet`: what to draw of an episode or a solution, as plain data for the terminal, notebooks and figures.

Episodes and solutions show themselves through this module, so it reads their fields and does not import them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Literal, NamedTuple
from zlib import crc32

from abduction_tx.viz.colours import ARC_COLOURS, SYMBOL_COLOURS, VALUE_COLOURS, WORD_COLOURS


def printable(text: Any) -> str:
    "A user's text, with control characters spelt out."
    joiners = "\u200c\u200d"  # part of many an emoji, and of Persian and Indic spelling
    return "".join(char if char.isprintable() or char in joiners else ascii(char)[1:-1] for char in str(text))


class Cell(NamedTuple):
    text: str
    shape: Literal["square", "circle", "tile", "word"] = "word"  # a square or a circle shows its colour, not its text
    colour: str = "#DDDDDD"
    wrong: bool = False


def cell_of(symbol: Any, kind: str, is_output: bool = True) -> Cell:
    "How a symbol looks in this kind of puzzle. Every display gets its cells here."
    if kind == "symbols":
        text = printable(symbol)
        return Cell(text, "tile", SYMBOL_COLOURS[crc32(text.encode()) % len(SYMBOL_COLOURS)])
    if isinstance(symbol, str):
        if is_output and symbol.lower() in WORD_COLOURS:
            return Cell(symbol, "circle", WORD_COLOURS[symbol.lower()])
        return Cell(printable(symbol))
    colours = VALUE_COLOURS if kind == "raven" else ARC_COLOURS
    if isinstance(symbol, int) and 0 <= symbol < len(colours):
        return Cell(str(symbol), "tile" if kind == "raven" else "square", colours[symbol])
    return Cell(printable(symbol), "tile")


class Picture(NamedTuple):
    "An input, an output or a prediction. A row or a sentence has one row of cells."

    label: str = ""
    rows: Sequence[Sequence[Cell]] = ()


def rows_of(item: Sequence[Any]) -> Sequence[Sequence[Any]]:
    return item if item and all(isinstance(row, tuple) for row in item) else (item,)


def picture_of(label: str, item: Any, kind: str, truth: Any = None, is_output: bool = True) -> Picture:
    "Cells that differ from `truth` are marked, and so are cells that are missing. An unknown item is a question mark."
    if item is None:
        return Picture(label, [[Cell("?", "tile")]])
    rows = []
    for row, true_row in zip_longest(rows_of(item), rows_of(item if truth is None else truth), fillvalue=()):
        cells = [cell_of(symbol, kind, is_output) for symbol in row]
        for place, symbol in enumerate(row):
            if place >= len(true_row) or symbol != true_row[place]:
                cells[place] = cells[place]._replace(wrong=True)
        rows.append(cells + [Cell("_", "square", "#FFFFFF", wrong=True)] * (len(true_row) - len(row)))
    return Picture(printable(label), rows)


class Line(NamedTuple):
    "A line of a table whose pictures stand in columns."

    label: str
    pictures: Sequence[Picture]  # any label that one has goes above it
    opens: bool = True  # does a new pair start here?


ARROW = Cell("→")


@dataclass(frozen=True)
class Sheet:
    kind: str  # as `layout_of` gives it
    pairs: Sequence[Sequence[Picture]]  # each is an input, and then what it gives
    title: str = ""
    headline: str = ""
    remarks: Sequence[str] = ()
    warnings: Sequence[str] = ()

    def lines(self, across: int = 6) -> list[Line]:
        "The table. Rows go one below another, words beside their input, and grids in columns, `across` pairs wide."
        lines = []
        if self.kind == "grids":
            for first in range(0, len(self.pairs), across):
                levels = zip_longest(*self.pairs[first : first + across], fillvalue=Picture())
                lines += [Line("", pictures) for pictures in levels]
            return lines
        for given, *results in self.pairs:
            opening = [Picture("", [row]) for row in given.rows]
            if self.kind != "rows" and results:
                opening += [Picture("", [[ARROW]]), Picture("", results.pop(0).rows)]
            indent = [Picture()] * (len(opening) - 1)
            lines.append(Line(given.label, opening))
            lines += [Line(result.label, [*indent, Picture("", result.rows)], opens=False) for result in results]
        return lines


def kind_of(episode: Any) -> str:
    "`Episode.kind`, or `symbols` if the cells need labels. Two rows may give one without being a Raven's panels."
    pairs = episode.examples + episode.queries
    inputs = {cell for pair in pairs for row in rows_of(pair.input) for cell in row}
    outputs = {cell for pair in pairs for row in rows_of(pair.output or ()) for cell in row}
    if episode.kind == "words":
        return "symbols" if inputs & outputs else "words"
    if not inputs | outputs <= set(range(10)):
        return "symbols"
    widths = {len(row) for pair in pairs for row in rows_of(pair.input)}
    return "grids" if episode.kind == "raven" and widths != {4} else episode.kind


def layout_of(episode: Any) -> str:
    "Labelled cells differ in width, so rows of them are set out like words."
    kind = kind_of(episode)
    if kind != "symbols":
        return kind
    return "words" if episode.kind in ("rows", "words") else "grids"


def episode_sheet(episode: Any) -> Sheet:
    "The examples and the queries."
    kind = kind_of(episode)
    drawn = []
    for name, result, pairs in (("example", "output", episode.examples), ("query", "answer", episode.queries)):
        for number, pair in enumerate(pairs, 1):
            given = picture_of(f"{name} {number}", pair.input, kind, is_output=False)
            drawn.append([given, picture_of(result, pair.output, kind)])
    return Sheet(layout_of(episode), drawn, printable(episode.id))


def percent(chance: float) -> str:
    "An estimate is never rounded to certainty."
    if chance > 0.99:
        return "over 99%"
    return "under 1%" if chance < 0.01 else f"{chance:.0%}"


def headline(solution: Any) -> str:
    "How likely each prediction is to be wholly right."
    label = "Confidence" if len(solution.confidence) == 1 else "Confidence, query by query"
    return f"{label}: {', '.join(map(percent, solution.confidence))}"


def _which(concerned: Sequence[Any]) -> str:
    "Names the queries that a sentence concerns, unless it concerns them all."
    numbers = [str(number) for number, flag in enumerate(concerned, 1) if flag]
    return f" for query {' and '.join(numbers)}" if any(concerned) and not all(concerned) else ""


def remarks(solution: Any) -> Iterator[str]:
    "Where the predictions come from, and how many are right if any answer is known."
    inferred = [not taken for taken in solution.from_example]
    if solution.reading:
        yield f"The puzzle was read as {solution.reading}."
    if any(solution.from_example):
        yield f"The answer{_which(solution.from_example)} is taken from an example with the same input."
    if solution.chain:
        yield f"Hypothesis{_which(solution.intermediates)}: {', then '.join(solution.chain)}."
    after = {0: "", 1: " after 1 search step"}.get(solution.steps, f" after {solution.steps} search steps")
    if any(inferred) and solution.explains_examples:
        yield f"The hypothesis explains every example{after}."
    elif any(inferred):
        yield f"The hypothesis does not explain the examples{after}, so the prediction{_which(inferred)} is a guess."

    queries = zip(solution.episode.queries, solution.attempts, strict=True)
    known = [(query.output, attempts) for query, attempts in queries if query.output is not None]
    right = sum(answer == attempts[0] for answer, attempts in known)
    later = [attempts.index(answer) + 1 for answer, attempts in known if answer in attempts[1:]]
    if len(known) > 1:
        rescued = f", and a later attempt at {len(later)} more" if later else ""
        yield f"{right} of {len(known)} predictions are right{rescued}."
    elif later:
        yield f"The prediction is wrong, but attempt {later[0]} is right."
    elif known:
        yield "The prediction is right." if right else "The prediction is wrong."


def solution_sheet(solution: Any, everything: bool = False) -> Sheet:
    "What the model made of a pair is set beside the truth only where they differ, unless `everything` is asked for."
    episode = solution.episode
    puzzle = episode_sheet(episode)
    kind = kind_of(episode)
    drawn = []
    for pictures, example, fitted in zip(puzzle.pairs, episode.examples, solution.example_predictions, strict=False):
        differs = everything or fitted != example.output
        drawn.append([*pictures, picture_of("model", fitted, kind, example.output)] if differs else pictures)
    for index, query in enumerate(episode.queries):
        given, answer = puzzle.pairs[len(episode.examples) + index]
        pictures = [given]
        if everything:  # the truth, and then the model's, as for an example
            pictures.append(answer)
        elif puzzle.kind in ("words", "raven"):  # something must follow the arrow
            pictures.append(picture_of("", None, kind))
        for name, item in zip(solution.chain, solution.intermediates[index], strict=False):
            pictures.append(picture_of(f"after {name}", item, kind))
        pictures.append(picture_of("prediction", solution.predictions[index], kind, query.output))
        for number, attempt in enumerate(solution.attempts[index][1:], 2):
            pictures.append(picture_of(f"attempt {number}", attempt, kind, query.output))
        differs = not everything and query.output not in (None, solution.predictions[index])
        drawn.append([*pictures, answer] if differs else pictures)
    warnings = [f"Warning: {printable(warning)}" for warning in solution.warnings]
    return Sheet(
        puzzle.kind, drawn, puzzle.title, headline(solution), list(map(printable, remarks(solution))), warnings
    )

"""What goes where, decided once for the notebook, the figure and the terminal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Literal

from abduction_tx.episodes import Episode, Item, Kind, Pair
from abduction_tx.viz.colours import ARC_COLOURS, VALUE_COLOURS, WORD_COLOURS
from abduction_tx.viz.verdicts import headline, remarks

if TYPE_CHECKING:
    from abduction_tx.solutions import Solution


def printable(text: Any) -> str:
    "Text from a user's file, with control characters spelt out."
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


@dataclass(frozen=True)
class Cell:
    text: str
    shape: Literal["square", "number", "circle", "word", "note"] = "word"  # a square or circle shows only its colour
    colour: str = "#DDDDDD"
    wrong: bool = False


Block = tuple[Cell, ...]


@dataclass(frozen=True)
class Line:
    label: str
    blocks: tuple[Block, ...]
    opens: bool = True  # does a new pair start here?


@dataclass(frozen=True)
class Grid:
    "An input, an output or a prediction, with its label. A row or a sentence is a grid of one row."

    label: str
    rows: tuple[Block, ...]

    @property
    def width(self) -> int:
        return max(map(len, self.rows))


Band = tuple[Grid, ...]


@dataclass(frozen=True)
class Sheet:
    kind: Kind
    lines: tuple[Line, ...] = ()
    bands: tuple[Band, ...] = ()
    title: str = ""
    headline: str = ""  # above the cells
    remarks: tuple[str, ...] = ()  # below them
    warnings: tuple[str, ...] = ()

    @property
    def look(self) -> "Look":
        return LOOKS[self.kind]


@dataclass(frozen=True)
class Look:
    "How one kind of puzzle is drawn."

    pixels: int  # a cell's size in a notebook
    inches: float  # and in a figure
    film_inches: float  # and in a frame of a search
    gap: float  # the space above a pair, in cells
    stacked: bool = False  # is an output below its input, and not beside it?
    banded: bool = False  # is a pair a band of grids, and not lines?
    shape: Literal["square", "number"] = "square"  # of a cell that holds a number
    colours: tuple[str, ...] = ARC_COLOURS
    arrow: bool = False  # is one needed to tell the input from the output?


LOOKS: dict[Kind, Look] = {
    "rows": Look(pixels=13, inches=0.22, film_inches=0.136, gap=0.6, stacked=True),
    "grids": Look(pixels=16, inches=0.19, film_inches=0.19, gap=0.6, banded=True),
    "raven": Look(pixels=26, inches=0.36, film_inches=0.3, gap=0.4, shape="number", colours=VALUE_COLOURS),
    "words": Look(pixels=17, inches=0.21, film_inches=0.146, gap=0.2, arrow=True),
}
_RAVEN_FEATURES = 4


def rows_of(item: Item) -> Sequence[Item]:
    "A grid's rows. Anything else is one row."
    is_grid = bool(item) and all(isinstance(row, tuple) for row in item)
    return item if is_grid else (item,)


def _drawn_as(episode: Episode) -> Kind:
    "Two rows may give one without being the panels of a Raven's matrix."
    if episode.kind != "raven":
        return episode.kind
    widths = {len(row) for pair in episode.examples + episode.queries for row in rows_of(pair.input)}
    return "raven" if widths == {_RAVEN_FEATURES} else "grids"


_UNKNOWN = Cell("?", "number")


@lru_cache(256)  # the frames of a search on large grids hold a million of these
def _coloured(value: int, shape: Literal["square", "number"], colour: str, wrong: bool) -> Cell:
    return Cell(str(value), shape, colour, wrong)


def _cell(value: Any, look: Look, circles: bool, wrong: bool) -> Cell:
    "With `circles`, a word that names a colour is drawn as that colour."
    if isinstance(value, str):
        if circles and value.lower() in WORD_COLOURS:
            return Cell(value, "circle", WORD_COLOURS[value.lower()], wrong)
        return Cell(printable(value), wrong=wrong)
    if isinstance(value, int) and 0 <= value < len(look.colours):
        return _coloured(int(value), look.shape, look.colours[value], wrong)
    return Cell(printable(value), "number", wrong=wrong)


def _grid(label: str, item: Item | None, look: Look, truth: Item | None = None, circles: bool = True) -> Grid:
    "Cells that differ from `truth` are marked, and so are cells that are missing."
    if item is None:
        return Grid(label, ((_UNKNOWN,),))
    if truth is None:
        truth = item
    missing = Cell("_", look.shape, "#FFFFFF", wrong=True)
    blocks = []
    for row, true_row in zip_longest(rows_of(item), rows_of(truth), fillvalue=()):
        cells = []
        for place, value in enumerate(row):
            wrong = place >= len(true_row) or value != true_row[place]
            cells.append(_cell(value, look, circles, wrong))
        cells += [missing for _ in true_row[len(row) :]]
        blocks.append(tuple(cells))
    return Grid(label, tuple(blocks))


@dataclass(frozen=True)
class _Pair:
    given: Grid
    stages: list[Grid]
    attempts: Sequence[Grid] = ()
    aside: Grid | None = None

    def band(self) -> Band:
        asides = [self.aside] if self.aside else []
        return (self.given, *self.stages, *self.attempts, *asides)


def _stacked_lines(pair: _Pair) -> list[Line]:
    lines: list[Line] = []
    for grid in pair.band():
        for row, block in enumerate(grid.rows):
            label = grid.label if row == 0 else ""
            lines.append(Line(label, (block,), opens=not lines))
    return lines


def _side_by_side_lines(pair: _Pair, look: Look) -> list[Line]:
    blocks = list(pair.given.rows)
    if look.arrow:
        blocks.append((Cell("→", "note"),))
    blanks = tuple(() for _ in blocks)
    blocks += pair.stages[-1].rows
    if pair.aside:
        blocks.append((Cell(pair.aside.label, "note"),))
        blocks += pair.aside.rows
    attempts = [Line(attempt.label, blanks + attempt.rows, opens=False) for attempt in pair.attempts]
    return [Line(pair.given.label, tuple(blocks)), *attempts]


def _arrange(kind: Kind, pairs: list[_Pair]) -> Sheet:
    look = LOOKS[kind]
    if look.banded:
        return Sheet(kind, bands=tuple(pair.band() for pair in pairs))
    lines = []
    for pair in pairs:
        lines += _stacked_lines(pair) if look.stacked else _side_by_side_lines(pair, look)
    return Sheet(kind, tuple(lines))


def rows_sheet(items: Sequence[Item], labels: Sequence[str]) -> Sheet:
    "Bare items, one to a line or band. They are drawn as the inputs of an episode would be."
    kind = _drawn_as(Episode((), tuple(Pair(item) for item in items)))
    grids = [_grid(printable(label), item, LOOKS[kind]) for item, label in zip(items, labels, strict=True)]
    if LOOKS[kind].banded:
        return Sheet(kind, bands=tuple((grid,) for grid in grids))
    return Sheet(kind, tuple(Line(grid.label, grid.rows) for grid in grids))


def episode_sheet(episode: Episode) -> Sheet:
    "The examples and the queries."
    kind = _drawn_as(episode)
    look = LOOKS[kind]
    drawn = []
    for name, pairs, output_name in (("example", episode.examples, "output"), ("query", episode.queries, "answer")):
        for number, pair in enumerate(pairs, 1):
            given = _grid(f"{name} {number}", pair.input, look, circles=False)
            drawn.append(_Pair(given, [_grid(output_name, pair.output, look)]))
    return replace(_arrange(kind, drawn), title=printable(episode.id))


def _example_pairs(solution: "Solution", look: Look, everything: bool) -> list[_Pair]:
    drawn = []
    for index, pair in enumerate(solution.episode.examples):
        given = _grid(f"example {index + 1}", pair.input, look, circles=False)
        fitted = solution.example_predictions[index]
        aside = None
        if everything or fitted != pair.output:
            aside = _grid("model", fitted, look, pair.output)
        drawn.append(_Pair(given, [_grid("output", pair.output, look)], aside=aside))
    return drawn


def _query_pairs(solution: "Solution", look: Look, everything: bool) -> list[_Pair]:
    drawn = []
    for index, pair in enumerate(solution.episode.queries):
        given = _grid(f"query {index + 1}", pair.input, look, circles=False)
        predicted = solution.predictions[index]
        between = solution.intermediates[index] if solution.intermediates else ()
        stages = []
        for name, row in zip(solution.chain, between, strict=False):
            stages.append(_grid(f"after {printable(name)}", row, look))
        stages.append(_grid("prediction", predicted, look, pair.output))
        further = solution.attempts[index][1:] if solution.attempts else ()
        attempts = [_grid(f"attempt {number}", item, look, pair.output) for number, item in enumerate(further, 2)]
        aside = None
        if pair.output is not None and (everything or predicted != pair.output):
            aside = _grid("answer", pair.output, look)
        drawn.append(_Pair(given, stages, attempts, aside))
    return drawn


def warning_sentences(solution: "Solution") -> tuple[str, ...]:
    return tuple(f"Warning: {printable(warning)}" for warning in solution.warnings)


def _with_verdict(sheet: Sheet, solution: "Solution") -> Sheet:
    return replace(
        sheet, headline=headline(solution), remarks=tuple(remarks(solution)), warnings=warning_sentences(solution)
    )


def answer_sheet(solution: "Solution") -> Sheet:
    "Only the queries with their predictions, and what there is to say about them."
    kind = _drawn_as(solution.episode)
    return _with_verdict(_arrange(kind, _query_pairs(solution, LOOKS[kind], everything=False)), solution)


def solution_sheet(solution: "Solution", everything: bool = False) -> Sheet:
    "A prediction is set beside the truth only where they differ, unless `everything` is asked for."
    kind = _drawn_as(solution.episode)
    pairs = _example_pairs(solution, LOOKS[kind], everything) + _query_pairs(solution, LOOKS[kind], everything)
    sheet = _with_verdict(_arrange(kind, pairs), solution)
    return replace(sheet, title=printable(solution.episode.id))

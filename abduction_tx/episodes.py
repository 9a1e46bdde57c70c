"""`Pair` and `Episode`: a puzzle's examples, its queries, and what kind of puzzle it is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from abduction_tx.errors import AbductionError

Symbol = int | str  # a colour is a whole number from 0 to 9
Item = tuple[Any, ...]  # a row of symbols, or a grid as a tuple of rows
Kind = Literal["rows", "words", "raven", "grids"]


def characters(text: str) -> tuple[str, ...]:
    "As people count them: a flag, or a letter with its accents, is one."
    import regex  # here, since training does without it

    return tuple(regex.findall(r"\X", text))


def words(text: str) -> Item:
    "What stands between single spaces, so that joining them gives the text back."
    return tuple(text.split(" ")) if text else ()


def _freeze(item: Any) -> Any:
    if hasattr(item, "tolist"):  # an array or a tensor
        item = item.tolist()
    if isinstance(item, list | tuple):
        return tuple(_freeze(part) for part in item)
    return item


def _has_words(item: Any) -> bool:
    return any(map(_has_words, item)) if isinstance(item, tuple) else isinstance(item, str)


def _height(item: Any) -> int:
    "The number of rows."
    is_grid = isinstance(item, tuple) and any(isinstance(part, tuple) for part in item)
    return len(item) if is_grid else 1


@dataclass(frozen=True)
class Pair:
    "An input x and its output y, which is `None` for a query whose answer is unknown."

    input: Item
    output: Item | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "input", _freeze(self.input))
        object.__setattr__(self, "output", _freeze(self.output))


@dataclass(frozen=True)
class Episode:
    "One puzzle: the examples X, and queries that follow the same rule."

    examples: tuple[Pair, ...]
    queries: tuple[Pair, ...]
    id: str = ""
    text: bool = field(default=False, compare=False)  # are the items running text, whose words may be spelt out?

    def __post_init__(self) -> None:
        for name in ("examples", "queries"):
            pairs = getattr(self, name)
            if not isinstance(pairs, list | tuple) or not all(isinstance(pair, Pair) for pair in pairs):
                raise AbductionError(f"an episode's {name} must be a list of Pair; for plain lists, use Episode.of")
            object.__setattr__(self, name, tuple(pairs))

    @classmethod
    def of(
        cls, examples: Iterable[tuple[Sequence[Any], Sequence[Any]]], queries: Iterable[Sequence[Any]], id: str = ""
    ) -> "Episode":
        "An episode from (input, output) examples and query inputs: plain lists, or else strings of running text."
        try:
            shown = [(x, y) for x, y in examples]
            asked = list(queries)
        except (TypeError, ValueError) as error:
            raise AbductionError("give the examples as a list of (input, output), and a list of queries") from error
        items = [*(item for pair in shown for item in pair), *asked]
        text = bool(shown) and not isinstance(queries, str) and all(isinstance(item, str) for item in items)
        read: Any = words if text else _freeze
        return cls(tuple(Pair(read(x), read(y)) for x, y in shown), tuple(Pair(read(x)) for x in asked), id, text)

    @property
    def kind(self) -> Kind:
        "Rows of numbers, words, a Raven's matrix (two panels give a third), or other grids. Answers have no say."
        inputs = [pair.input for pair in (*self.examples, *self.queries)]
        outputs = [pair.output for pair in self.examples]
        has_words = any(map(_has_words, inputs + outputs))
        if all(_height(item) == 1 for item in inputs + outputs):
            return "words" if has_words else "rows"
        two_give_one = all(_height(item) == 2 for item in inputs) and all(_height(item) == 1 for item in outputs)
        return "raven" if two_give_one and not has_words else "grids"

    def canonical(self) -> "Episode":
        "What a solver may know: no answers, and the examples in a fixed order, since floating-point sums depend on it."
        examples = tuple(sorted(self.examples, key=repr))
        queries = tuple(Pair(query.input) for query in self.queries)
        return replace(self, examples=examples, queries=queries)

    def _repr_html_(self) -> str:
        from abduction_tx.viz.html import episode_html

        return episode_html(self)

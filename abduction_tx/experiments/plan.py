"""Every accuracy that a study of `abduction-tx reproduce` measures, as data."""

from dataclasses import dataclass

from abduction_tx.experiments.variants import COMPONENTS, LADDER, same_model
from abduction_tx.tasks.registry import get_task
from abduction_tx.training.recipes import make_recipe


@dataclass(frozen=True)
class Cell:
    "One figure of a table or a plot: where it stands, how it is measured, and what the paper reports."

    row: str
    column: str
    task: str
    variant: str
    split: str = "test"
    method: str = "gradient"  # or none, chain or fine-tune
    steps: int = 100
    paper: float | None = None
    tuned: bool = True  # are its learning rates and its search chosen by trials?
    costly: bool = False  # is it scored on fewer episodes on a CPU? Chains always are.

    @property
    def searches(self) -> bool:
        return self.method != "none" and self.steps > 0

    def record(self, preset: str, seed: int) -> str:
        "Where one seed's record is kept, under the folder of results."
        method = f"{self.method}-{self.steps}" if self.searches else "none"
        return f"{self.task}/{same_model(self.task, self.variant, preset)}/seed-{seed}/{self.split}-{method}.json"


_ROWS = {
    "abduction": "Abduction Transformer",
    "lpn": "LPN",
    "deterministic": "Deterministic encoder-decoder",
    "decoder-only": "Decoder-only",
    "no-kl": "Abduction Transformer, no KL",
    "no-search": "Abduction Transformer, no search",
    "lpn-sliced": "LPN, a slice per token",
}
_NEVER_SEARCH = ("decoder-only", "no-search")
_PAPERS_TABLE_1 = [25.1, 1.9, 0.1, 5.2, 16.7, 0.1]
_PAPERS_TABLE_6 = [98.39, 97.90]


def _column(
    name: str, task: str, paper: list[float], steps: int = 100, split: str = "test", more: tuple[str, ...] = ()
) -> list[Cell]:
    "As many of the `_ROWS` as the paper has figures for, in percent, and then any `more`."
    figures = {variant: round(figure / 100, 4) for variant, figure in zip(_ROWS, paper, strict=False)}
    column = []
    for variant in [*figures, *more]:
        method = "none" if variant in _NEVER_SEARCH else "gradient"
        column.append(Cell(_ROWS[variant], name, task, variant, split, method, steps, figures.get(variant)))
    return column


_SLICED = ("lpn-sliced",)
_TABLES = {
    "table-1": _column("1-D ARC", "arc", _PAPERS_TABLE_1),
    "table-2": _column("SRAVEN 1%", "sraven-1", [46.1, 37.1, 10.8, 28.8, 16.8, 20.9], more=_SLICED)
    + _column("SRAVEN 90%", "sraven-90", [96.4, 93.5, 27.2, 95.3, 33.7, 96.7], steps=10, more=_SLICED),
    "table-6": _column("1-D ARC", "arc", _PAPERS_TABLE_6, split="train"),
    "table-7": _column("SRAVEN 90%", "sraven-90", [99.95, 99.90], split="train", more=_SLICED),
}


def _by_examples(row: str, variant: str, method: str) -> list[Cell]:
    counts = (1, 2, 3, 5, 7, 10, 12, 14)
    return [Cell(row, str(count), "grammar", variant, f"test-{count}", method, 30) for count in counts]


def _by_steps(name: str, task: str, more: tuple[str, ...] = ()) -> list[Cell]:
    return [
        Cell(f"{_ROWS[variant]}, {name}", str(steps), task, variant, steps=steps)
        for variant in ("abduction", "lpn", "deterministic", *more)
        for steps in (0, 1, 3, 10, 30, 100)
    ]


_FIGURES = {
    "figure-3": _by_examples("Abduction Transformer", "abduction", "gradient")
    + _by_examples("Lake and Baroni's", "lake-baroni", "none"),
    "figure-6": _by_steps("1-D ARC", "arc") + _by_steps("SRAVEN 1%", "sraven-1", _SLICED),
}


def _rung(name: str) -> list[Cell]:
    label, variant = LADDER[name].label, f"rung-{name}"
    return [
        Cell(label, "Seen rules, no search", "arc-short", variant, "train", "none", tuned=False),
        Cell(label, "Validation, 30 steps", "arc-short", variant, "validation", steps=30, tuned=False),
    ]


_OTHERS = ("deterministic", "decoder-only", "no-kl", "no-search")
_PLAIN = {
    "plain-table-1": _column("1-D ARC", "arc-short", _PAPERS_TABLE_1)
    + [Cell("Abduction Transformer, search at test time only", "1-D ARC", "arc-short", "no-search")],
    "plain-table-6": _column("1-D ARC", "arc-short", _PAPERS_TABLE_6, split="train", more=_OTHERS),
    "plain-figure-6": _by_steps("1-D ARC", "arc-short"),
}
_LADDER = [cell for name in LADDER for cell in _rung(name)]


def _with_and_without(row: str, variant: str) -> list[Cell]:
    return [Cell(row, "No search", "arc", variant, method="none"), Cell(row, "Gradient search", "arc", variant)]


OPEN_QUESTIONS = {
    "components": [cell for count in COMPONENTS for cell in _with_and_without(str(count), f"components-{count}")],
    "mean": _with_and_without("Union", "union") + _with_and_without("Element-wise", "elementwise"),
    "training-search": [cell for steps in "01" for cell in _with_and_without(steps, f"search-steps-{steps}")],
    "fine-tuning": [
        Cell("Search the hypothesis", "1-D ARC", "arc", "abduction"),
        Cell("Fine-tune the weights", "1-D ARC", "arc", "abduction", method="fine-tune", steps=67),
    ],
    "chains": [
        Cell(_ROWS[variant], column, "arc", variant, method=method)
        for variant in ("abduction", "lpn")
        for column, method in [("Gradient search", "gradient"), ("Chained", "chain")]
    ],
    "ladder": _LADDER,
}
_PATTERN = [
    Cell(_ROWS[variant], f"{setting}, {search}", task, variant, steps=steps, tuned=False, costly=True)
    for variant in ("abduction", "lpn")
    for task, setting in [("pattern", "Density 1"), ("pattern-sparse", "Density 0.5")]
    for steps, search in [(0, "no search"), (100, "100 steps")]
]
EXPERIMENTS = _PLAIN | _TABLES | _FIGURES | OPEN_QUESTIONS | {"pattern": _PATTERN}


def cells(experiment: str, preset: str) -> list[Cell]:
    "Those of an experiment's figures that a preset can measure."

    def measurable(cell: Cell) -> bool:
        needs_designed_tokens = cell.variant == "lpn-sliced" or cell.method == "chain"
        return not (needs_designed_tokens and make_recipe(get_task(cell.task), preset).model.plain_tokens)

    return list(filter(measurable, EXPERIMENTS[experiment]))

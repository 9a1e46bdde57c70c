"""Every experiment of `reproduce` by name, and every accuracy that a study measures. Importing it needs no torch."""

from collections.abc import Sequence
from typing import NamedTuple

from abduction_tx.experiments.variants import COMPONENTS, KL_STRENGTHS, LADDER


class Cell(NamedTuple):
    "One figure of a study's table or plot: where it stands, how it is measured, and what the paper reports."

    row: str
    column: str
    task: str
    variant: str
    split: str = "test"
    method: str = "gradient"  # or fine-tune
    steps: int = 100  # 0 for no search
    paper: float | None = None
    tunes_rates: bool = True  # are its learning rates chosen by trials?
    search_of: str | None = "abduction"  # the variant on which its search is chosen; `None` for the task's own search


class Experiment(NamedTuple):
    "A study is an experiment that has cells: it trains variants of a preset, and scores them."

    summary: str
    cells: Sequence[Cell] = ()
    preset: str = "cpu"
    seeds: int = 3
    one_seed: bool = False  # whatever `--seeds` says, so that two methods are compared on the same model
    jobs: str = "study:jobs"  # the module of this package, and its function that yields them


_ROWS = {
    "abduction": "Abduction Transformer",
    "lpn": "LPN",
    "deterministic": "Deterministic encoder-decoder",
    "decoder-only": "Decoder-only",
    "no-kl": "Abduction Transformer, no KL",
    "no-search": "Abduction Transformer, no search",
    "lpn-sliced": "LPN, a slice per token",
}
_SIX = list(_ROWS)[:6]  # the rows of the paper's Tables 1 and 2
_PAPER = {  # its accuracies, in the order of those rows
    "table-1": [0.251, 0.019, 0.001, 0.052, 0.167, 0.001],
    "table-2-1": [0.461, 0.371, 0.108, 0.288, 0.168, 0.209],
    "table-2-90": [0.964, 0.935, 0.272, 0.953, 0.337, 0.967],
    "table-6": [0.9839, 0.979],
    "table-7": [0.9995, 0.999],
}
_TITLES = {"arc": "1-D ARC", "arc-short": "1-D ARC", "sraven-1": "SRAVEN 1%", "sraven-90": "SRAVEN 90%"}


def _column(table: str, task: str, variants: Sequence[str], split: str = "test", steps: int = 100) -> list[Cell]:
    paper = dict(zip(_ROWS, _PAPER[table], strict=False))
    cells = []
    for variant in variants:
        most = 0 if variant in ("decoder-only", "no-search") else steps
        cell = Cell(_ROWS[variant], _TITLES[task], task, variant, split, steps=most, paper=paper.get(variant))
        cells.append(cell._replace(search_of=variant))
    return cells


def _by_steps(task: str, *more: str) -> list[Cell]:
    return [
        Cell(f"{_ROWS[variant]}, {_TITLES[task]}", str(steps), task, variant, steps=steps, search_of=variant)
        for variant in ("abduction", "lpn", "deterministic", *more)
        for steps in (0, 1, 3, 10, 30, 100)
    ]


def _with_and_without_search(variants: dict[str, str]) -> list[Cell]:
    return [
        Cell(row, column, "arc", variant, steps=steps)
        for row, variant in variants.items()
        for column, steps in [("No search", 0), ("Gradient search", 100)]
    ]


def _flat(row: str, name: str, steps: int = 100, paper: float | None = None) -> list[Cell]:
    "A model that is trained until flat, on seen rules and on unseen compositions."
    variant = f"flat-{name}"
    seen = Cell(row, "Seen rules", "arc-short", variant, "train", steps=steps, tunes_rates=False, search_of=variant)
    return [seen, seen._replace(column="Unseen compositions", split="test", paper=paper)]


def _claims() -> list[Cell]:
    paper = dict(zip(_SIX, _PAPER["table-1"], strict=True))
    cells = []
    for name in ("abduction", "lpn", "deterministic", "no-kl"):
        cells += _flat(_ROWS[name], name, paper=paper[name])
    cells += _flat(_ROWS["no-search"], "abduction", 0, paper["no-search"])
    cells += _flat(_ROWS["decoder-only"], "decoder-only", 0, paper["decoder-only"])
    return cells + _flat("Abduction Transformer, element-wise mean", "elementwise")


def _kl_strengths() -> list[Cell]:
    cells = []
    for name, (label, _) in KL_STRENGTHS.items():
        seen, unseen = _flat(label, name)
        cells += [seen, seen._replace(column="Validation", split="validation", steps=30), unseen]
    return cells


_KL_LONGER = [cell._replace(search_of="flat-paper-kl") for cell in _flat("The paper's, longer", "paper-kl-longer")]
_LPN_LONGER = [cell._replace(search_of="flat-lpn") for cell in _flat("LPN, trained twice as long", "lpn-longer")]
_TABLE_2 = _column("table-2-1", "sraven-1", list(_ROWS)) + _column("table-2-90", "sraven-90", list(_ROWS), steps=10)
_TABLE_7 = _column("table-7", "sraven-90", ["abduction", "lpn", "lpn-sliced"], "train")
_FIGURE_3 = [
    Cell(row, str(examples), "grammar", variant, f"test-{examples}", steps=steps)
    for row, variant, steps in [("Abduction Transformer", "abduction", 30), ("Lake and Baroni's", "lake-baroni", 0)]
    for examples in (1, 2, 3, 5, 7, 10, 12, 14)
]
_COMPONENTS = _with_and_without_search({str(count): f"components-{count}" for count in COMPONENTS})
_MEAN = _with_and_without_search({"Union": "union", "Element-wise": "elementwise"})
_TRAINING_SEARCH = _with_and_without_search({"0": "search-steps-0", "1": "search-steps-1"})
_FINE_TUNING = [  # a step that also takes the weights' gradients costs half as much again
    Cell("Search the hypothesis", "1-D ARC", "arc", "abduction"),
    Cell("Fine-tune the weights", "1-D ARC", "arc", "abduction", method="fine-tune", steps=67),
]
_PLAIN_TABLE_1 = _column("table-1", "arc-short", _SIX)
_PLAIN_TABLE_1.append(Cell("Abduction Transformer, search at test time only", "1-D ARC", "arc-short", "no-search"))
_LADDER = [
    Cell(label, column, "arc-short", f"rung-{name}", split, steps=steps, tunes_rates=False, search_of=None)
    for name, (label, _) in LADDER.items()
    for column, split, steps in [("Seen rules, no search", "train", 0), ("Validation, 30 steps", "validation", 30)]
]
_PATTERN = [
    Cell(_ROWS["abduction"], f"{density}, {search}", task, "abduction", steps=steps, tunes_rates=False, search_of=None)
    for task, density in [("pattern", "Density 1"), ("pattern-sparse", "Density 0.5")]
    for steps, search in [(0, "no search"), (100, "100 steps")]
]

DEFAULT_EXPERIMENTS = {
    "table-1": Experiment("unseen compositions of 1-D ARC", _column("table-1", "arc", _SIX)),
    "table-2": Experiment("unseen rule combinations of SRAVEN", _TABLE_2),
    "table-6": Experiment("seen rules of 1-D ARC", _column("table-6", "arc", ["abduction", "lpn"], "train")),
    "table-7": Experiment("seen rule combinations of SRAVEN", _TABLE_7),
    "figure-3": Experiment("grammars, by the number of examples", _FIGURE_3),
    "figure-6": Experiment("accuracy by steps of search", _by_steps("arc") + _by_steps("sraven-1", "lpn-sliced")),
    "components": Experiment("how many components a pair needs", _COMPONENTS, one_seed=True),
    "mean": Experiment("the two readings of the mean of mixtures", _MEAN, one_seed=True),
    "training-search": Experiment("a step of search inside training", _TRAINING_SEARCH, one_seed=True),
    "fine-tuning": Experiment("searching the hypothesis, against fine-tuning the weights", _FINE_TUNING, one_seed=True),
}
EXPERIMENTS = DEFAULT_EXPERIMENTS | {
    "claims": Experiment("the plain network, its baselines and its ablations, trained until flat", _claims(), "plain"),
    "kl-strength": Experiment("the same from no KL to ten times the paper's", _kl_strengths(), "plain"),
    "kl-longer": Experiment("the paper's KL, trained three times as long", _KL_LONGER, "plain", one_seed=True),
    "lpn-longer": Experiment("the LPN, trained twice as long", _LPN_LONGER, "plain"),
    "plain-table-1": Experiment("shorter runs that search in training, on unseen rules", _PLAIN_TABLE_1, "plain"),
    "plain-table-6": Experiment("the same on seen rules", _column("table-6", "arc-short", _SIX, "train"), "plain"),
    "plain-figure-6": Experiment("the same by steps of search", _by_steps("arc-short"), "plain"),
    "ladder": Experiment("from the paper's recipe to ours, one change at a time", _LADDER, "plain", one_seed=True),
    "pattern": Experiment("our network on the LPN paper's Pattern task", _PATTERN),
    "tpr-grid": Experiment("TPR-Attention and its baselines on feature substitution", seeds=5, jobs="tpr_grid:jobs"),
    "pixels": Experiment("the same from pixels, and the search for a hidden action", jobs="pixels:jobs"),
    "outside": Experiment("rows and grids on unread rules and on ARC-AGI-1", jobs="outside:jobs"),
    "language": Experiment("short runs on random programs, on the tuning puzzles", jobs="outside:language_jobs"),
    "sizes": Experiment("short runs of the long preset, for three shapes of network", jobs="sizes:jobs"),
    "symbols": Experiment("the default models on puzzles in letters, words and numbers", jobs="any_symbols:jobs"),
    "libraries": Experiment("choose the plain models' libraries, as training does", jobs="calibration:library_jobs"),
    "confidence": Experiment("fit each shipped model's confidence, and store it in the model", jobs="calibration:jobs"),
}

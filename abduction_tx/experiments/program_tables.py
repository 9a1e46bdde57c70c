"""The published tables of the models that learn from random programs, and of every model's confidence."""

from abduction_tx.experiments.table import Table, results_of, with_error
from abduction_tx.records import read_record
from abduction_tx.tasks.registry import SHIPPED_MODELS

_ROWS = {
    "unread-arc-wide": "Unread rules: `arc-wide`, which knows a list of rules",
    "unread-one-view": "Unread rules: `rows`, first guess",
    "unread-no-search": "The same, with views that vote",
    "unread": "The same, with search too (the default)",
    "benchmark": "1D-ARC, files 3 and 4 of each family",
}
_GRIDS = {
    "mini-arc": "Mini-ARC, half of it",
    "arc-small": "ARC-AGI-1 evaluation, within 12 × 12",
    "arc-large": "ARC-AGI-1 evaluation, the others",
}


_HEADLINE = {
    "rows/unread": "One-row rules that language models invented",
    "rows/benchmark": "The public 1D-ARC benchmark",
    "grids/mini-arc": "Mini-ARC, written by people",
    "grids/arc-small": "ARC-AGI-1 evaluation, within 12 × 12",
    "grids/arc-large": "ARC-AGI-1 evaluation, the others",
}


def headline() -> Table:
    rows = []
    for name, label in _HEADLINE.items():
        score = results_of(name)
        rows.append([label, str(score["episodes"]), f"{score['solved']:.1%}", f"{score['solved_in_attempts']:.1%}"])
    return Table(["Puzzles", "Number", "First answer", "One of two"], rows, "")


def on_rows() -> Table:
    rows = []
    for name, label in _ROWS.items():
        score = results_of(f"rows/{name}")
        rows.append([label, str(score["episodes"]), with_error(score), f"{score['accuracy_in_attempts']:.1%}"])
    return Table(["Puzzles", "Number", "First answer", "One of two"], rows, "rows")


def on_grids() -> Table:
    "A task counts only if all its test inputs are right."
    counts = {}
    for name, label in _GRIDS.items():
        score = results_of(f"grids/{name}")
        counts[label] = [
            round(share * score["episodes"]) for share in (1, score["solved"], score["solved_in_attempts"])
        ]
    both_parts = zip(counts[_GRIDS["arc-small"]], counts[_GRIDS["arc-large"]], strict=True)
    counts["ARC-AGI-1 evaluation, all"] = list(map(sum, both_parts))
    rows = []
    for label, (tasks, *solved) in counts.items():
        rows.append([label, str(tasks), *(f"{count} ({count / tasks:.1%})" for count in solved)])
    return Table(["Tasks", "Number", "Solved, first answer", "One of two"], rows, "grids")


_CONFIDENT = 0.8
_TESTED = {
    "rows/unread": "`rows`, unread rules",
    "grids/arc-small": "`grids`, ARC within 12 × 12",
    "grids/arc-large": "`grids`, larger ARC",
}


def _share(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else ""


def confidence_tested() -> Table:
    rows = []
    for name, label in _TESTED.items():
        score = results_of(name)
        claims, right = score["confidence"], score["right"]
        confident = [mark for claim, mark in zip(claims, right, strict=True) if claim >= _CONFIDENT]
        overall = [_share(sum(claims), len(claims)), _share(sum(right), len(right))]
        of_confident = [_share(sum(confident), len(confident)), _share(sum(confident), sum(right))]
        rows.append([label, *overall, str(len(confident)), *of_confident])
    header = [
        "Test",
        "Mean confidence",
        "Right",
        "Answers at 0.8 or more",
        "Right among those",
        "Their share of all right",
    ]
    return Table(header, rows, "")


def confidence_fitted() -> Table:
    rows = []
    for name in SHIPPED_MODELS:
        record = read_record(f"confidence/{name}")
        fit = record["results"]
        counts = [f"{record['sample_size']:,}", f"{fit['confident']:,}"]
        rows.append([f"`{name}`", *counts, f"{fit['right_if_confident']:.1%}"])
    return Table(["Model", "Answers", "At 0.8 or more", "Right among those"], rows, "confidence")


def solve_cost() -> Table:
    labels = {"arc-wide": "`arc-wide`, invented rows", "rows": "`rows`, the same", "grids": "`grids`, 30 × 30"}
    rows = []
    for name, cost in results_of("benchmark/solve").items():
        rows.append([labels[name], str(cost["episodes"]), f"{cost['core_seconds']:.0f}", f"{cost['peak_mib']:.0f}"])
    return Table(["`solve`", "Puzzles", "Core-seconds", "Peak memory (MiB)"], rows, "benchmark/solve.json")


def own_files() -> Table:
    record = read_record("own-files/tuning")
    tuning = record["results"]
    minutes = record["budget"]["training"]["cost"]["core_seconds"] / 60
    rows = [
        [f"`{tuning['rule']}`, before", with_error(tuning["before"])],
        [f"After {minutes:.1f} core-minutes of fine-tuning", with_error(tuning["after"])],
    ]
    for run in results_of("own-files/memory")["runs"]:
        rows.append([f"Peak memory with {run['episodes']:,} episodes", f"{run['peak_mib']:.0f} MiB"])
    return Table(["Measure", "Figure"], rows, "own-files")

"""From one record for each seed to one record for each study."""

from itertools import count, takewhile
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from abduction_tx.errors import AbductionError
from abduction_tx.experiments.jobs import Settings
from abduction_tx.experiments.plan import EXPERIMENTS, Cell
from abduction_tx.experiments.study import record_path
from abduction_tx.records import read_record

Summary = dict[str, dict[str, dict[str, Any]]]  # by row, then by column


def _figure(cell: Cell, records: list[dict[str, Any]]) -> dict[str, Any]:
    "The standard error is over seeds. With one seed it can only be over test episodes."
    scores = [float(record["results"]["accuracy"]) for record in records]
    trainings = [record["budget"]["training"] for record in records]
    figure = {
        "accuracy": fmean(scores),
        "standard_error": stdev(scores) / len(scores) ** 0.5 if scores[1:] else records[0]["results"]["standard_error"],
        "seeds": scores,
        "episodes": records[0]["sample_size"],
        "paper": cell.paper,
        "parameters": trainings[0]["parameters"],
        "training_episodes": trainings[0]["cost"]["episodes"],
        "training_core_minutes": round(fmean(training["cost"]["core_seconds"] for training in trainings) / 60, 1),
        "test_core_seconds": round(fmean(record["budget"]["core_seconds"] for record in records), 1),
    }
    if "curve" in trainings[0]:
        curves = [training["curve"] for training in trainings]
        figure["curve"] = [fmean(shares) for shares in zip(*curves, strict=True)]
    if "components" in records[0]["results"]:
        uses = [record["results"]["components"] for record in records]
        figure["components"] = {name: fmean(use[name] for use in uses if name in use) for name in uses[0]}
    return figure


def summarise(settings: Settings) -> Summary:
    "Every figure of a study that has a record. The study's own record is rewritten, unless it is already right."
    study = EXPERIMENTS[settings.experiment]
    summary: Summary = {}
    for cell in study.cells:
        seeds = [0] if study.one_seed else count()
        if paths := list(takewhile(Path.exists, (record_path(settings, cell, seed) for seed in seeds))):
            try:
                summary.setdefault(cell.row, {})[cell.column] = _figure(cell, list(map(read_record, paths)))
            except (KeyError, TypeError, ValueError) as error:
                raise AbductionError(f"{paths[0]}, or a later seed's: not a record of this study; delete it") from error
    path = settings.results / f"{settings.experiment}.json"
    figures = [figure for row in summary.values() for figure in row.values()]
    if figures and not (path.exists() and read_record(path)["results"] == summary):
        seeds = list(range(max(len(figure["seeds"]) for figure in figures)))
        size = min(figure["episodes"] for figure in figures)
        budgets = sorted({figure["training_episodes"] for figure in figures})
        settings.record(path, summary, seeds, size, training_episodes=budgets)
    return summary


def print_summary(settings: Settings) -> None:
    print(settings.experiment)
    for row, columns in summarise(settings).items():
        for column, figure in columns.items():
            seeds = len(figure["seeds"])
            ours = f"{figure['accuracy']:6.1%} ± {figure['standard_error']:5.1%} ({seeds} seed{'s' * (seeds > 1)})"
            paper = "" if figure["paper"] is None else f"  the paper's {100 * figure['paper']:.4g}%"
            print(f"  {row:42} {column:16} {ours}{paper}")

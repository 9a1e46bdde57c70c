"""From one record for each seed to one record for each table."""

from collections.abc import Iterable
from itertools import count, takewhile
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from abduction_tx.errors import AbductionError
from abduction_tx.experiments.plan import OPEN_QUESTIONS, Cell, cells
from abduction_tx.records import read_record, write_record

Summary = dict[str, dict[str, dict[str, Any]]]  # by row, then by column


def _figure(cell: Cell, preset: str, folder: Path, seeds: Iterable[int]) -> dict[str, Any] | None:
    paths = list(takewhile(Path.exists, (folder / cell.record(preset, seed) for seed in seeds)))
    if not paths:
        return None
    records = [read_record(path) for path in paths]
    try:
        scores = [float(record["results"]["accuracy"]) for record in records]
        first = records[0]
        training = first["budget"]["training"]
        return {
            "accuracy": fmean(scores),
            "standard_error": stdev(scores) / len(scores) ** 0.5 if scores[1:] else first["results"]["standard_error"],
            "seeds": scores,
            "episodes": first["sample_size"],
            "paper": cell.paper,
            "parameters": training["parameters"],
            "training_episodes": training["cost"]["episodes"],
            "training_core_minutes": round(
                fmean(r["budget"]["training"]["cost"]["core_seconds"] for r in records) / 60, 1
            ),
            "test_core_seconds": round(fmean(record["budget"]["core_seconds"] for record in records), 1),
        }
    except (KeyError, TypeError, ValueError) as error:
        raise AbductionError(f"{paths[0]}, or a later seed's: not a record of this experiment; delete it") from error


def summarise(experiment: str, preset: str, folder: Path) -> Summary:
    "Every figure of an experiment that has a record in `folder`."
    summary: Summary = {}
    for cell in cells(experiment, preset):
        if figure := _figure(cell, preset, folder, [0] if experiment in OPEN_QUESTIONS else count()):
            summary.setdefault(cell.row, {})[cell.column] = figure
    return summary


def write_summary(experiment: str, preset: str, folder: Path, device: str = "cpu") -> Summary:
    "Bring `folder/EXPERIMENT.json` up to date. A file that is already right is left as it is."
    summary, path = summarise(experiment, preset, folder), folder / f"{experiment}.json"
    figures = [figure for row in summary.values() for figure in row.values()]
    if figures and not (path.exists() and read_record(path)["results"] == summary):
        write_record(
            path,
            summary,
            command=f"abduction-tx reproduce {experiment} --preset {preset}",
            seed=list(range(max(len(figure["seeds"]) for figure in figures))),
            sample_size=min(figure["episodes"] for figure in figures),
            budget={"training_episodes": sorted({figure["training_episodes"] for figure in figures})},
            device=device,
        )
    return summary


def summary_text(summary: Summary) -> str:
    "One line for each figure."
    lines = []
    for row, columns in summary.items():
        for column, figure in columns.items():
            seeds = len(figure["seeds"])
            ours = f"{figure['accuracy']:6.1%} ± {figure['standard_error']:5.1%} ({seeds} seed{'s' * (seeds > 1)})"
            paper = "" if figure["paper"] is None else f"  the paper's {100 * figure['paper']:.4g}%"
            lines.append(f"  {row:42} {column:16} {ours}{paper}")
    return "\n".join(lines)

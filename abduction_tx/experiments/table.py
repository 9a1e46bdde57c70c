"""A Markdown table with a link to its records, and the usual ways to fill one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from abduction_tx.records import read_record, results_folder


@dataclass(frozen=True)
class Table:
    "Cells as they will be shown, and where they came from."

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    source: str  # a record's file, or a folder of records, under `results/`
    text_columns: int = 1  # these come first and are aligned left; figures are aligned right

    def markdown(self, results: str) -> str:
        "The table and its link. `results` is the path from the page to the folder of that name."
        figure_columns = len(self.header) - self.text_columns
        rule = "|" + "---|" * self.text_columns + "--:|" * figure_columns
        header, *rows = ["| " + " | ".join(cells) + " |" for cells in [self.header, *self.rows]]
        link = f"From [`results/{self.source}`]({results}/{self.source})."
        return "\n".join([header, rule, *rows, "", link])


def results_of(record: str) -> Any:
    return read_record(record)["results"]


def recorded(folder: str, names: Sequence[str]) -> list[str]:
    "Those of the `names` that have a record in `folder`."
    return [name for name in names if (results_folder() / folder / f"{name}.json").exists()]


def with_error(score: dict[str, Any]) -> str:
    "An accuracy and its standard error."
    return f"{score['accuracy']:.1%} ± {score['standard_error']:.1%}"


def paper_figure(score: dict[str, Any]) -> str:
    "What the paper reports for a cell of a study, or nothing."
    return "" if score["paper"] is None else f"{100 * score['paper']:.4g}%"


def scores(heading: str, folder: str, records: dict[str, str]) -> Table:
    "A row for each evaluation. `records` gives the label of each record in `folder`."
    rows = []
    for name, label in records.items():
        score = results_of(f"{folder}/{name}")
        rows.append([label, with_error(score), f"{score['episodes']:,}"])
    return Table([heading, "Right", "Episodes"], rows, folder)


def comparison(summary: str, column: str) -> Table:
    "One column of a study: each model's score beside the paper's, with its size and the cost of training it."
    rows = []
    for model, columns in results_of(summary).items():
        score = columns[column]
        cost = [f"{score['parameters']:,}", f"{score['training_core_minutes']:.1f}"]
        rows.append([model, with_error(score), paper_figure(score), *cost])
    return Table(["Model", "Ours", "The paper's", "Parameters", "Core-minutes"], rows, f"{summary}.json")


def grid(heading: str, summary: str, transposed: bool = False) -> Table:
    "Every score of a study, in its own rows and columns or the other way round."
    cells: dict[str, dict[str, str]] = {}
    for row, columns in results_of(summary).items():
        for column, score in columns.items():
            down, across = (column, row) if transposed else (row, column)
            cells.setdefault(down, {})[across] = with_error(score)
    header = list(dict.fromkeys(column for row in cells.values() for column in row))
    rows = [[label, *(row.get(column, "") for column in header)] for label, row in cells.items()]
    return Table([heading, *header], rows, f"{summary}.json")

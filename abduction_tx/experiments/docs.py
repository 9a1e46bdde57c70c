"""`reproduce docs`: rewrite the tables in the README and the manual from the project's records."""

import re
from pathlib import Path

from abduction_tx.errors import AbductionError
from abduction_tx.experiments.published import TABLES
from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.records import results_folder

_START = re.compile(r"^<!-- table: (\S+) -->$", re.MULTILINE)
_END = "<!-- end of table -->"


def refreshed(page: Path) -> str:
    "The text of `page`, with each of its tables as the records give it."
    results = "../results" if page.parent.name == "docs" else "results"
    opening, *pieces = _START.split(page.read_text(encoding="utf-8"))  # a name, the text after it, a name, ...
    parts = [opening]
    for name, following in zip(pieces[::2], pieces[1::2], strict=True):
        if name not in TABLES:
            raise AbductionError(f"{page}: there is no table {name!r}; use {', '.join(TABLES)}")
        if _END not in following:
            raise AbductionError(f"{page}: the table {name!r} has no end; put {_END} after it")
        prose = following.partition(_END)[2]
        table = TABLES[name]().markdown(results)
        parts.append(f"<!-- table: {name} -->\n\n{table}\n\n{_END}{prose}")
    return "".join(parts)


def pages() -> list[Path]:
    root = results_folder().parent
    return [*root.glob("README.md"), *sorted(root.glob("docs/*.md"))]


def _rewrite(page: Path) -> None:
    page.write_text(refreshed(page), encoding="utf-8", newline="\n")


def jobs(settings: Settings) -> list[Job]:
    "A job for each page that is out of date."
    return [Job(page, _rewrite) for page in pages() if refreshed(page) != page.read_text(encoding="utf-8")]

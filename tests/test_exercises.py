"""Solutions are labelled, folded and silent, and every exercise has one."""

import json
import re
from pathlib import Path

import pytest

NOTEBOOKS = [path for path in (Path(__file__).parent.parent / "nbs").rglob("*.ipynb") if path.parent.name[0] != "."]


def code_cells(path):
    return [cell for cell in json.loads(path.read_text("utf-8"))["cells"] if cell["cell_type"] == "code"]


@pytest.mark.parametrize(
    "path", sorted(path for path in NOTEBOOKS if "@exercise" in path.read_text("utf-8")), ids=lambda path: path.name
)
def test_every_exercise_has_a_solution_that_gives_nothing_away(path):
    checks, solved = [], []
    for cell in code_cells(path):
        source = "".join(cell["source"])
        checks += re.findall(r"^@exercise\ndef (\w+)", source, flags=re.M)
        if names := re.findall(r"^@(\w+)\.solution$", source, flags=re.M):
            solved += names
            assert source.startswith("# @title Solution"), cell["id"]
            assert cell["metadata"].get("jupyter", {}).get("source_hidden"), cell["id"]
            assert not cell["outputs"], cell["id"]
    assert checks and sorted(checks) == sorted(solved)

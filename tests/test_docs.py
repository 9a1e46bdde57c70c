"""The README and the manual say what the records and the code say."""

import importlib
import json
import re
from pathlib import Path

import pytest

import abduction_tx

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
NOTEBOOKS = sorted(path for path in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)


def markdown(path):
    if path.suffix == ".md":
        return path.read_text()
    return "\n".join(
        "".join(c["source"]) for c in json.loads(path.read_text())["cells"] if c["cell_type"] == "markdown"
    )


@pytest.mark.parametrize("path", [*PAGES, *NOTEBOOKS], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]*\$", "", markdown(path), flags=re.S)
    targets = re.findall(r"\]\((?![a-z]+:|#)([^)#\s]+)", prose)
    assert not [target for target in targets if not (path.parent / target).exists()]


def test_the_public_interface_exists():
    rows = re.findall(r"^\| `(abduction_tx[\w.]*)` \| (.*) \|$", (ROOT / "docs/api.md").read_text(), flags=re.M)
    listed = {module: re.findall(r"`(\w+)`", names) for module, names in rows}
    assert set(listed["abduction_tx"]) == set(abduction_tx.__all__)
    for module, names in listed.items():
        assert all(hasattr(importlib.import_module(module), name) for name in names), module


def test_the_readme_python_example_runs(monkeypatch):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), flags=re.S)
    names = {}
    monkeypatch.chdir(ROOT)
    exec(example, names)
    assert names["solution"].explains_examples


def test_the_index_lists_every_chapter_and_names_code_that_is_in_it():
    index = markdown(ROOT / "nbs/index.ipynb")
    chapters = [path.relative_to(ROOT / "nbs").as_posix() for path in NOTEBOOKS if path.parent.name[0].isdigit()]
    assert sorted(re.findall(r"\]\(([^)]+)\)&nbsp;\(\d+\)", index)) == sorted(chapters)
    rows = re.findall(r"\]\(([^)]+)\) \| (`.*`) \|$", index, flags=re.M)
    assert len(rows) > 20
    for chapter, names in rows:
        source = (ROOT / "nbs" / chapter).read_text()
        assert all(re.search(rf"(def|class) {name}\b", source) for name in re.findall(r"`(\w+)`", names)), chapter

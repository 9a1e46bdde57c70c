"""The README and the manual say what the records and the code say."""

import importlib
import json
import re
import shutil
from pathlib import Path

import pytest

import abduction_tx
from abduction_tx.cli import main
from abduction_tx.experiments import docs, table
from abduction_tx.experiments.published import TABLES
from abduction_tx.records import read_record

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
NOTEBOOKS = sorted(path for path in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)
GENERATED = re.compile(r"<!-- table: (\S+) -->.*?<!-- end of table -->", re.S)


def markdown(path):
    if path.suffix == ".md":
        return path.read_text()
    return "\n".join(
        "".join(c["source"]) for c in json.loads(path.read_text())["cells"] if c["cell_type"] == "markdown"
    )


@pytest.mark.parametrize("page", docs.pages(), ids=lambda page: page.name)
def test_tables_equal_their_records(page):
    assert page.read_text("utf-8") == docs.refreshed(page), "run `abduction-tx reproduce docs`"


def test_every_table_is_shown_and_no_score_is_typed_into_a_table():
    texts = [page.read_text("utf-8") for page in docs.pages()]
    assert {name for text in texts for name in GENERATED.findall(text)} == set(TABLES)
    typed = GENERATED.sub("", "\n".join(texts))
    assert not re.findall(r"\| [\d.]+(?:%| ±)[\d.%± ]* \|", typed)
    assert not re.findall(r'\.json "[^"]*"\)', typed)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    "A copy of one page and its record, in place of the project's."
    for name in ("docs/files.md", "results/files/scaling.json"):
        (tmp_path / name).parent.mkdir(parents=True)
        shutil.copy(ROOT / name, tmp_path / name)
    monkeypatch.setattr(docs, "results_folder", lambda: tmp_path / "results")
    monkeypatch.setattr(table, "read_record", lambda name: read_record(tmp_path / "results" / f"{name}.json"))
    return tmp_path


def test_a_changed_record_is_noticed_and_only_its_figure_is_rewritten(checkout, capsys):
    page, path = checkout / "docs/files.md", checkout / "results/files/scaling.json"
    before, record = page.read_text("utf-8"), read_record(path)
    old = record["results"]["runs"][0]["peak_mib"]
    record["results"]["runs"][0]["peak_mib"] = 12.3
    path.write_text(json.dumps(record))
    assert main(["reproduce", "docs", "--list"]) == 0
    assert capsys.readouterr().out == f"{page}\n" and page.read_text("utf-8") == before
    assert main(["reproduce", "docs"]) == 0
    assert page.read_text("utf-8") == before.replace(f"|  | {old} |", "|  | 12.3 |") != before


@pytest.mark.parametrize(("marker", "message"), [("nothing", "no table 'nothing'"), ("scaling", "has no end")])
def test_a_bad_marker_is_named_and_the_page_is_kept(checkout, capsys, marker, message):
    page = checkout / "docs/files.md"
    text = f"<!-- table: {marker} -->\nMy prose.\n" + page.read_text("utf-8")
    page.write_text(text, "utf-8")
    assert main(["reproduce", "docs"]) == 1
    assert message in capsys.readouterr().err and page.read_text("utf-8") == text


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

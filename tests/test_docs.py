"""The README and the manual say what the records and the code say."""

import importlib
import json
import re
from pathlib import Path
from urllib.parse import unquote

import pytest

import abduction_tx
from abduction_tx.cli import main

ROOT = Path(__file__).parent.parent
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *MANUAL]
NOTEBOOKS = sorted(path for path in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)


def markdown(path):
    if path.suffix == ".md":
        return path.read_text("utf-8")
    return "\n".join(
        "".join(c["source"]) for c in json.loads(path.read_text("utf-8"))["cells"] if c["cell_type"] == "markdown"
    )


def links(path):
    "The file and the anchor, which may be empty, of each link within the project."
    prose = re.sub(r"```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]*\$", "", markdown(path), flags=re.S)
    found = re.findall(r"\]\((?![a-z]+:)([^)#\s]*)#?([^)\s]*)", prose)
    return [(path.parent / file if file else path, unquote(anchor)) for file, anchor in found]


def anchors(path):
    """Those that land in JupyterLab, which keeps a heading's capitals and punctuation.

    GitHub drops both from the headings of a Markdown page, so there an anchor must be of that form too.
    """
    text = re.sub(r"```.*?```", "", markdown(path), flags=re.S)
    headings = [re.sub(r"[`*]", "", heading) for heading in re.findall(r"^#+ (.*)", text, flags=re.M)]
    in_jupyter = {heading.replace(" ", "-") for heading in headings}
    if path.suffix == ".ipynb":
        return in_jupyter
    on_github = {re.sub(r"[^\w-]", "", anchor.lower()) for anchor in in_jupyter}
    marked = set(re.findall(r'^<a id="(.*)"></a>\n\n#', text, flags=re.M))
    return (in_jupyter | marked) & on_github


@pytest.mark.parametrize("path", [*PAGES, *NOTEBOOKS], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    assert not [target for target, _ in links(path) if not target.exists()]


@pytest.mark.parametrize("path", [*PAGES, *NOTEBOOKS], ids=lambda path: path.name)
def test_links_land_on_their_section(path):
    astray = [f"{target.name}#{anchor}" for target, anchor in links(path) if anchor and anchor not in anchors(target)]
    assert not astray, "CONTRIBUTING.md says how to write an anchor"


def test_an_anchor_must_suit_both_jupyterlab_and_github(tmp_path):
    page = tmp_path / "page.md"
    page.write_text('## solve\n\n## Not marked\n\n<a id="marked-too"></a>\n\n## Marked, too\n\n```\n# code\n```\n')
    assert anchors(page) == {"solve", "marked-too"}


def test_the_manual_has_at_most_10_pages_and_12000_words():
    assert len(MANUAL) <= 10
    assert sum(len(markdown(page).split()) for page in MANUAL) <= 12_000


def test_the_site_and_the_readme_list_every_page_of_the_manual():
    for listing in ("README.md", "nbs/_quarto.yml"):
        text = (ROOT / listing).read_text("utf-8")
        assert not [page.name for page in MANUAL if f"docs/{page.name}" not in text], listing


def test_the_readme_shows_what_solve_prints(monkeypatch, capsys, tmp_path):
    session = r'\$ echo "(.*?)" \| abduction-tx solve -\n\.\.\.\n(.*?)\.\.\.\n```'
    ((puzzle, shown),) = re.findall(session, markdown(ROOT / "README.md"), flags=re.S)
    (tmp_path / "typed").write_text(puzzle)
    with (tmp_path / "typed").open() as typed:
        monkeypatch.setattr("sys.stdin", typed)
        assert main(["solve", "-"]) == 0
    assert "prediction" in shown and shown in capsys.readouterr().out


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

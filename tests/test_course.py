"""The course leads from one chapter to the next, and reads well without being run."""

import json
import re
import runpy
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest

ROOT = Path(__file__).parent.parent
INDEX = ROOT / "nbs/index.ipynb"
CHAPTERS = sorted((ROOT / "nbs").glob("[0-9]*/*.ipynb"))
CORE = [path for path in CHAPTERS if path.parent.name == "1_core"]
colab = SimpleNamespace(**runpy.run_path(str(ROOT / "docs/colab.py")))
every_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


def cells(path, kind):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]


def prose(path):
    return "\n".join(cell.source for cell in cells(path, "markdown"))


def test_the_index_opens_with_the_core_path_and_each_chapter_leads_to_the_next():
    listed = re.findall(r"\]\(([^)]+)\)&nbsp;\(\d+\)", prose(INDEX))
    assert [INDEX.parent / link for link in listed[: len(CORE)]] == CORE
    for chapter, following in zip(CORE, CORE[1:], strict=False):
        assert f"]({following.name})" in cells(chapter, "markdown")[-1].source, chapter.name


@pytest.mark.parametrize("path", CORE, ids=lambda path: path.stem)
def test_a_core_chapter_has_exercises_and_each_gives_a_hint_and_a_size(path):
    everything = nbformat.read(path, as_version=4).cells
    questions = [above for above, cell in pairwise(everything) if "\n@exercise\n" in cell.source]
    assert questions
    for question in questions:
        assert "Hint:" in question.source, question.id
        assert re.search(r"\b(one|two|three|four|five|six|seven|eight|nine|ten)\s+lines?\b", question.source, re.I)


@every_chapter
def test_cells_are_short_and_widgets_leave_a_picture(path):
    for cell in cells(path, "code"):
        assert len(cell.source.splitlines()) <= 50, cell.id
        kinds = {kind for output in cell.outputs for kind in output.get("data", {})}
        if "application/vnd.jupyter.widget-view+json" in kinds:
            assert "image/png" in kinds, cell.id


@every_chapter
def test_titled_cells_are_folded_and_solutions_are_silent(path):
    for cell in cells(path, "code"):
        if cell.source.startswith(("# @title", "#| code-fold: true")):
            assert cell.metadata.get("jupyter", {}).get("source_hidden"), cell.id
        if re.search(r"^@\w+\.solution$", cell.source, re.MULTILINE):
            assert cell.source.startswith("# @title Solution"), cell.id
        if cell.source.startswith("# @title Solution"):
            assert not cell.outputs, cell.id


def test_colab_badges_follow_the_settings():
    assert not [path.name for path, _ in colab.outdated(ROOT)], "run `make export`"


@pytest.fixture
def chapter(tmp_path):
    "A copy of a core chapter, in a repository of its own that has no address."
    (tmp_path / "nbs/1_core").mkdir(parents=True)
    copy = Path(shutil.copy(CORE[2], tmp_path / "nbs/1_core"))
    set_repository(tmp_path, "")
    return copy


def set_repository(root, address):
    (root / "settings.ini").write_text(f"[DEFAULT]\nrepository = {address}\nbranch = main\n")
    colab.update(root)


@pytest.mark.parametrize("ending", ["", "/", ".git"])
def test_a_badge_comes_and_goes_with_the_address(chapter, tmp_path, ending):
    before = json.loads(chapter.read_text("utf-8"))
    assert "colab.research" not in prose(chapter)
    set_repository(tmp_path, "https://github.com/old/name")
    set_repository(tmp_path, f"https://github.com/owner/name{ending}")
    links = re.findall(r"\(https://colab.research.google.com/github/([^)]+)\)", prose(chapter))
    assert links == [f"owner/name/blob/main/nbs/1_core/{chapter.name}"]
    nbformat.validate(nbformat.read(chapter, as_version=4))
    set_repository(tmp_path, "")
    assert json.loads(chapter.read_text("utf-8")) == before


def test_the_first_cell_installs_the_package_on_colab_only(chapter, tmp_path, monkeypatch):
    set_repository(tmp_path, "https://github.com/owner/name")
    commands = []
    monkeypatch.setattr(subprocess, "run", lambda command, check: commands.append(command))
    exec(cells(chapter, "code")[0].source, {})
    assert not commands
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
    exec(cells(chapter, "code")[0].source, {})
    assert [command[-1] for command in commands] == ["git+https://github.com/owner/name@main"]


def test_an_address_that_colab_cannot_open_is_refused(chapter, tmp_path):
    with pytest.raises(SystemExit, match="github.com/OWNER/NAME"):
        set_repository(tmp_path, "https://example.org/owner/name")

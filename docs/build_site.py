"""Build the notebooks and the manual into a static site in _docs/, from their saved outputs.

`nbdev-docs` would execute the exported cells and then hide them, and here they are the text. So this runs only
nbdev's front matter and directive processing, and hands the result to Quarto. Arguments replace the `quarto` command.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

from fastcore.nbio import mk_cell, nb2str, read_nb
from nbdev.frontmatter import FrontmatterProc
from nbdev.process import NBProcessor

ROOT = Path(__file__).resolve().parent.parent
WIDGET_NOTICE = ("choose Run → Run All Cells", "run this chapter in JupyterLab")  # in a notebook, and on the site
FOLD = "#| code-fold: true\n"
TITLE = re.compile(r"# @title (.*)\n")  # the first line of a folded cell
LINK = re.compile(r"(?<=\]\()(?![a-z]+:|#)[^)#\s]+")
ANCHOR = re.compile(r"(\]\((?![a-z]+:)[^)#\s]*#)([^)\s]+)")
MARK = re.compile(r'<a id="[^"]*"></a>\n\n')  # a heading's anchor for JupyterLab, which Quarto makes by itself


def staged(path):
    "Where a file of the repository is in the site, which has the notebooks at its top."
    return path.relative_to(ROOT / "nbs" if path.is_relative_to(ROOT / "nbs") else ROOT)


def stage_records(folder, stage):
    "A site cannot show a folder, so copy its records and write a page that lists them. Returns that page."
    shutil.copytree(folder, stage / staged(folder), dirs_exist_ok=True)
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.json"))
    lines = [f"# `{staged(folder).as_posix()}`", "", *(f"- [{name}]({name})" for name in names)]
    (stage / staged(folder) / "index.md").write_text("\n".join(lines) + "\n", "utf-8")
    return folder / "index.md"


def quarto_anchor(link):
    "JupyterLab's anchors keep a heading's capitals and punctuation. Quarto's do not, and begin with a letter."
    anchor = re.sub(r"[^\w.-]", "", unquote(link[2]).lower())
    return link[1] + re.sub(r"^[\W\d_]+", "", anchor)


def convert(markdown, page, stage):
    "Point links at the staged files, bringing along any that are not pages, and number equations as MathML can."

    def relink(match):
        target = (page.parent / match[0]).resolve()
        if target.is_dir() and target.is_relative_to(ROOT / "results"):
            target = stage_records(target, stage)
        elif not (target.is_file() and target.is_relative_to(ROOT)):
            return match[0]
        if not (copy := stage / staged(target)).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(target, copy)
        return Path(os.path.relpath(staged(target), staged(page).parent)).as_posix()

    markdown = ANCHOR.sub(quarto_anchor, MARK.sub("", markdown))
    markdown = re.sub(r"(\\log|\\exp) ", r"\1\\, ", markdown)  # browsers put no space after a function's name
    return re.sub(r"\\tag\{([^}]*)\}", r"\\qquad\\text{(\1)}", LINK.sub(relink, markdown))


def stage_notebook(page, stage, order):
    notebook = read_nb(page)
    if page.parent.name == "1_core":  # the text refers to these chapters by number
        number = int(page.name.partition("_")[0])
        notebook.cells[0].source = notebook.cells[0].source.replace("# ", f"# Chapter {number}. ", 1)
    # nbdev turns the first cell into front matter and drops the rest of it, so the opening prose gets its own.
    if heading := re.match(r"# .*\n*(>.*\n?)*", opening := notebook.cells[0].source):
        notebook.cells[:1] = [mk_cell(text, "markdown") for text in (heading[0], opening[heading.end() :])]
    folded = [cell for cell in notebook.cells if cell.source.startswith(FOLD) or TITLE.match(cell.source)]
    NBProcessor(nb=notebook, procs=[FrontmatterProc]).process()
    for cell in folded:  # nbdev removes every directive, and this one is Quarto's
        cell.source = FOLD + TITLE.sub(r'#| code-summary: "\1"\n', cell.source.removeprefix(FOLD), count=1)
    notebook.cells[0].source = notebook.cells[0].source.replace("---\n", f"---\norder: {order}\n", 1)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = convert(cell.source, page, stage)
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]
    (stage / staged(page)).write_text(nb2str(notebook).replace(*WIDGET_NOTICE), "utf-8")


def stage_page(page, stage):
    "The first heading becomes the title, so that the table of contents lists the sections."
    heading, _, text = convert(page.read_text("utf-8"), page, stage).partition("\n")
    (stage / staged(page)).write_text(f"---\ntitle: {heading.removeprefix('# ')}\n---\n{text}", "utf-8")


def reading_order(page):
    "A key by which chapter 10 follows chapter 9."
    return re.sub(r"\d+", lambda number: number[0].zfill(3), page.as_posix())


def stage_site(stage):
    notebooks = [page for page in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in page.parts]
    notebooks.sort(key=reading_order)
    for order, page in enumerate([*notebooks, *sorted((ROOT / "docs").glob("*.md"))]):
        (stage / staged(page)).parent.mkdir(parents=True, exist_ok=True)
        if page.suffix == ".ipynb":
            stage_notebook(page, stage, order)
        else:
            stage_page(page, stage)
    shutil.copy(ROOT / "nbs" / "_quarto.yml", stage)


if __name__ == "__main__":
    quarto, stage = sys.argv[1:] or ["quarto"], ROOT / "_proc"
    if not shutil.which(quarto[0]):
        sys.exit(f"{quarto[0]} was not found; install Quarto from quarto.org or conda-forge")
    shutil.rmtree(stage, ignore_errors=True)
    stage_site(stage)
    if status := subprocess.run([*quarto, "render", stage]).returncode:
        sys.exit(status)
    shutil.rmtree(ROOT / "_docs", ignore_errors=True)
    (stage / "_site").rename(ROOT / "_docs")
    print("The site is at _docs/index.html")

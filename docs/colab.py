"""Give each core chapter a Colab badge and a cell that installs the package, from `repository` in settings.ini.

Colab opens a notebook as it is on GitHub, so both are written into the chapters. With no address they are removed.
"""

import json
import re
import sys
from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")
BADGE = "https://colab.research.google.com/assets/colab-badge.svg"
INSTALL = """# @title On Colab, install the package
import subprocess
import sys

if "google.colab" in sys.modules:
    address = "git+https://github.com/{project}@{branch}"
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", address], check=True)"""


def colab_cells(settings, chapter):
    "The cells for a chapter, given by its path in the repository."
    address = settings["repository"]
    if not address:
        return []
    if not (match := GITHUB.fullmatch(address)):
        sys.exit(f"settings.ini: Colab needs a repository like https://github.com/OWNER/NAME, not {address}")
    project = match[1]
    branch = settings["branch"]
    link = f"https://colab.research.google.com/github/{project}/blob/{branch}/{chapter.as_posix()}"
    badge = {
        "cell_type": "markdown",
        "id": "colab-badge",
        "metadata": {},
        "source": [f"[![Open in Colab]({BADGE})]({link})"],
    }
    install = {
        "cell_type": "code",
        "id": "colab-install",
        "metadata": {"cellView": "form", "jupyter": {"source_hidden": True}},
        "source": INSTALL.format(project=project, branch=branch).splitlines(keepends=True),
        "execution_count": None,
        "outputs": [],
    }
    return [badge, install]


def outdated(root):
    "Each core chapter whose Colab cells differ from what the settings ask for, with the notebook as it should be."
    parser = ConfigParser()
    parser.read(root / "settings.ini", encoding="utf-8")
    for path in sorted((root / "nbs/1_core").glob("*.ipynb")):
        notebook = json.loads(path.read_text("utf-8"))
        present = [cell for cell in notebook["cells"] if cell["id"].startswith("colab-")]
        wanted = colab_cells(parser["DEFAULT"], path.relative_to(root))
        if [cell["source"] for cell in present] != [cell["source"] for cell in wanted]:
            title, *rest = (cell for cell in notebook["cells"] if cell not in present)
            yield path, notebook | {"cells": [title, *wanted, *rest]}


def update(root):
    for path, notebook in outdated(root):
        path.write_text(json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    update(ROOT)

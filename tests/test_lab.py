"""`lab` keeps a reader's edits, and every link and picture is served, however JupyterLab was started."""

import json
import posixpath
import re
import shlex
import sys
import sysconfig
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, unquote

import pytest
from jupyter_lab import jupyter_lab

from abduction_tx.cli.lab import lay_out

ROOT = Path(__file__).parent.parent
CODE_OR_MATHEMATICS = re.compile(r"```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]*\$", re.S)
LOCAL_LINK = re.compile(r"""(?:\]\(|\b(?:src|href)=["'])(?![a-z]+:|#)([^)#\s"']+)""")


def make_lab(folder):
    (recipe,) = re.findall(r"^lab:.*\n\t(.*)", (ROOT / "Makefile").read_text(), re.M)
    return shlex.split(recipe.replace("$(BIN)", Path(sysconfig.get_path("scripts")).as_posix()))


def abduction_tx_lab(folder):
    return [sys.executable, "-m", "abduction_tx", "lab", str(folder / "tutorial"), "--"]


def fetch(server, path):
    "What the browser gets for a file, or for a folder its listing. None if the server has neither."
    service = "files" if posixpath.splitext(path)[1] else "api/contents"
    connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("GET", f"/{service}/{quote(path)}?token={server.token}")
    response = connection.getresponse()
    content = response.read()
    connection.close()
    return content if response.status == 200 else None


def links(path, content):
    "Where a notebook's text and Markdown outputs, or a Markdown page, lead: from the server's root."
    texts = [content.decode()] if path.endswith(".md") else []
    for cell in json.loads(content)["cells"] if path.endswith(".ipynb") else []:
        if cell["cell_type"] == "markdown":
            texts.append("".join(cell["source"]))
        texts += ["".join(output.get("data", {}).get("text/markdown", "")) for output in cell.get("outputs", [])]
    targets = [target for text in texts for target in LOCAL_LINK.findall(CODE_OR_MATHEMATICS.sub("", text))]
    return {posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(target))) for target in targets}


@pytest.mark.skipif(sys.platform == "win32", reason="there the server is a child process, which would outlive the test")
@pytest.mark.parametrize("command", [make_lab, abduction_tx_lab])
def test_every_link_is_served(command, tmp_path):
    notebooks = [path for path in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts]
    waiting = {path.relative_to(ROOT).as_posix(): "the tutorial" for path in notebooks}  # each with a page that has it
    served, broken = set(), {}
    with jupyter_lab(command(tmp_path), ROOT, tmp_path) as server:
        while waiting:
            path, page = waiting.popitem()
            content = None if path.startswith("..") else fetch(server, path)
            if content is None:
                broken[path] = page
                continue
            served.add(path)
            waiting |= dict.fromkeys(links(path, content) - served - broken.keys(), path)
    assert broken == {}
    assert {"docs/models.md", "docs/files.md"} <= served


def test_laying_out_again_keeps_an_edited_file(tmp_path):
    assert lay_out(tmp_path)[0] > 0
    edited = tmp_path / "nbs/index.ipynb"
    edited.write_text("my notes")
    assert lay_out(tmp_path) == (0, 1) and edited.read_text() == "my notes"

"""The package as a user gets it: built, installed in a fresh environment, and used away from the checkout.

Run with `make test-install`. Building and installing need a package index; using the package must not.
"""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tarfile
import time
import venv
import zipfile
from importlib.metadata import version
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import pytest

ROOT = Path(__file__).parents[2]
# One chapter for each thing that a notebook takes from the installation: models, examples, records, and widgets.
CHAPTERS = ["index.ipynb", "1_core/08_*.ipynb", "1_core/11_*.ipynb", "2_tasks/6_*.ipynb", "3_models/4_*.ipynb"]
CORE = sorted(path.name for path in (ROOT / "nbs/1_core").glob("*.ipynb"))
OFFLINE = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(f"used the network: {event}")

sys.addaudithook(refuse)
"""


class Environment:
    "A virtual environment with a home of its own for Jupyter. Commands run in `folder`."

    def __init__(self, folder):
        self.folder, self.bin = folder, folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        venv.create(folder / "venv", with_pip=True)
        self.variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        self.variables |= {f"JUPYTER_{name}_DIR": str(folder / name.lower()) for name in ("CONFIG", "DATA", "RUNTIME")}
        self.variables["PATH"] = f"{self.bin}{os.pathsep}{os.environ['PATH']}"

    def run(self, program, *arguments, **variables):
        options = {"cwd": self.folder, "env": self.variables | variables, "capture_output": True, "text": True}
        done = subprocess.run([self.bin / program, *arguments], timeout=1200, **options)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    def install(self, requirement):
        "Replace the package. torch is held to the build in use here, so a CPU build does not bring CUDA's gigabytes."
        self.run("python", "-m", "pip", "uninstall", "--yes", "abduction_tx")
        self.run("python", "-m", "pip", "install", "--no-compile", f"torch=={version('torch')}", requirement)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    "The sdist, and the wheel that is built from it."
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True, cwd=folder)
    return {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("user"))


@pytest.fixture(scope="module")
def tutorial(environment, built):
    "The folder that `lab` lays out, with the lab extra installed."
    environment.install(f"{built['wheel']}[lab]")
    environment.run("abduction-tx", "lab", "--no-open")
    return environment.folder / "abduction-tutorial"


def test_the_wheel_is_small_and_complete(built):
    shipped = ["nbs/**/[!.]*.ipynb", "results/**/*.json", "examples/**/*.*", "docs/*.md"]
    wanted = {path.relative_to(ROOT) for pattern in shipped for path in ROOT.glob(pattern)}
    package = ROOT / "abduction_tx"
    wanted |= {path.relative_to(package) for path in [*package.rglob("*.py"), *package.glob("pretrained/*/*")]}
    names = {f"abduction_tx/{path.as_posix()}" for path in wanted if ".ipynb_checkpoints" not in path.parts}
    with zipfile.ZipFile(built["wheel"]) as wheel:
        assert not (names | {"abduction_tx/py.typed"}) - set(wheel.namelist())
    assert built["wheel"].stat().st_size < 30_000_000


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_the_sdist_has_every_file_that_its_tests_might_read(built):
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    with tarfile.open(built["sdist"]) as sdist:
        shipped = {name.partition("/")[2] for name in sdist.getnames()}
    assert set(tracked) - shipped == {".gitattributes", ".gitignore"}


def test_the_page_on_pypi_has_no_relative_link(built):
    with zipfile.ZipFile(built["wheel"]) as wheel:
        (page,) = (wheel.read(name).decode() for name in wheel.namelist() if name.endswith("dist-info/METADATA"))
    assert "Description-Content-Type: text/markdown" in page and "abduction-tx solve" in page
    assert not re.findall(r"""(?:\]\(|\]: |(?:src|href)=["'])(?![a-z]+:|#)\S+""", page)


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_it_solves_a_puzzle_offline(environment, built, source, tmp_path):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    environment.install(f"git+{ROOT.as_uri()}" if source == "git" else str(built[source]))
    (tmp_path / "sitecustomize.py").write_text(OFFLINE)
    offline = {"PYTHONPATH": str(tmp_path)}
    place = environment.run("python", "-c", "import abduction_tx; print(abduction_tx.__file__)")
    assert Path(place.strip()).resolve().is_relative_to(environment.folder.resolve())
    environment.run("abduction-tx", "lab", tmp_path, "--no-open", **offline)
    answer = environment.run("abduction-tx", "solve", tmp_path / "examples/move.json", "--json", **offline)
    (query,) = json.loads((ROOT / "examples/move.json").read_text())["test"]
    answer = json.loads(answer)
    assert 0 < answer.pop("confidence")[0] <= 1
    assert answer == {"id": "move", "predictions": [query["output"]], "explains_examples": True}


def test_every_import_of_every_notebook_is_installed_without_nbdev(environment, tutorial):
    assert not {"nbdev", "fastcore"} & set(environment.run("python", "-m", "pip", "list").split())
    notebooks = [json.loads(path.read_bytes()) for path in tutorial.rglob("*.ipynb")]
    cells = ["".join(c["source"]) for notebook in notebooks for c in notebook["cells"] if c["cell_type"] == "code"]
    imports = {line for cell in cells for line in re.findall(r"^(?:import|from) [\w.]+", cell, re.MULTILINE)}
    assert "import torch" in imports
    environment.run("python", "-c", "\n".join(sorted({f"import {line.split()[1]}" for line in imports})))


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_runs_where_it_is_laid_out(environment, tutorial, chapter):
    (path,) = (tutorial / "nbs").glob(chapter)
    environment.run("jupyter", "execute", path)


@pytest.mark.parametrize("chapter", CORE)
def test_a_core_chapter_runs_alone_in_an_empty_folder(environment, tutorial, chapter, tmp_path):
    "As on Colab. A notebook runs in the folder that holds it."
    environment.run("jupyter", "execute", shutil.copy(tutorial / "nbs/1_core" / chapter, tmp_path))


def test_lab_opens_the_notebooks_and_keeps_edits(environment, tutorial):
    edited, token = tutorial / "examples/fill.txt", secrets.token_hex()
    edited.write_text("my puzzle")
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--IdentityProvider.token={token}"]
    command = [environment.bin / "abduction-tx", "lab", tutorial, "--", *options]
    with subprocess.Popen(command, cwd=environment.folder, env=environment.variables) as server:
        try:
            deadline = time.monotonic() + 180
            while not list(environment.folder.glob("runtime/jpserver-*-open.html")):
                assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
                time.sleep(0.5)
            url = json.loads(next(environment.folder.glob("runtime/jpserver-*.json")).read_text())["url"]
            opener = build_opener(ProxyHandler({}))
            opener.addheaders = [("Authorization", f"token {token}")]
            while True:
                try:
                    page = opener.open(url, timeout=60)
                    break
                except URLError:
                    assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not answer"
                    time.sleep(0.5)
            assert page.url.rstrip("?").endswith("/lab/tree/nbs/index.ipynb")
            assert json.load(opener.open(f"{url}api/contents/nbs/index.ipynb", timeout=60))["type"] == "notebook"
        finally:
            server.terminate()
    assert edited.read_text() == "my puzzle"

"""The package is exactly what the notebooks export, and its imports point one way."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def modules(root):
    package = root / "abduction_tx"
    found = {str(path.relative_to(package)): path.read_text() for path in package.rglob("*.py")}
    return {name: text for name, text in found.items() if text}  # empty __init__.py files come from no notebook


def test_the_package_is_what_the_notebooks_export(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs", ignore=shutil.ignore_patterns(".*"))
    for name in ("pyproject.toml", "settings.ini"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "abduction_tx").mkdir()
    subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=tmp_path, check=True)
    fresh, committed = modules(tmp_path), modules(ROOT)
    differing = sorted(name for name in fresh | committed if fresh.get(name) != committed.get(name))
    assert not differing, "run `make export`, and delete modules whose notebook is gone"


def imported_by(code):
    script = f"{code}\nimport sys\nprint(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    )


def test_training_and_solving_import_nothing_that_draws():
    loaded = imported_by(
        "import abduction_tx as a\na.train, a.evaluate\nmodel = a.load('arc')\nmodel.solve(model.task.draw(1)[0])"
    )
    assert not loaded & {"matplotlib", "ipywidgets", "IPython", "sklearn", "nbdev", "fastcore", "abduction_tx.viz"}


def test_the_layers_can_be_lifted_out():
    loaded = imported_by("import abduction_tx.nvib.layer, abduction_tx.nvib.multihead, abduction_tx.tpr.attention")
    parts = {name.split(".")[1] for name in loaded if name.startswith("abduction_tx.")}
    assert parts <= {"nvib", "tpr", "errors"}

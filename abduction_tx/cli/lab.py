"""`abduction-tx lab`, which lays out the tutorial for a reader who has no checkout, and opens it."""

import argparse
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from abduction_tx.cli.options import say
from abduction_tx.errors import AbductionError
from abduction_tx.storage import shipped_folder, write_atomically


def lay_out(folder: Path) -> tuple[int, int]:
    "Copy the tutorial into `folder`. Returns how many files were new, and how many differing ones were kept."
    new = 0
    kept = 0
    for name in ("nbs", "examples", "docs", "results"):
        for source in sorted(shipped_folder(name).rglob("*.*")):
            relative = source.relative_to(shipped_folder(name))
            if not source.is_file() or any(part.startswith((".", "_")) for part in relative.parts):
                continue
            target = folder / name / relative
            if not os.path.lexists(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(target, source.read_bytes())
                new += 1
            elif not target.is_file() or target.read_bytes() != source.read_bytes():
                kept += 1
    return new, kept


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Options for JupyterLab follow the folder and --, as in: abduction-tx lab tutorial -- --port 9000"
    add = parser.add_argument
    add("folder", nargs="?", type=Path, default="abduction-tutorial", metavar="DIR", help="default: %(default)s")
    add("jupyter", nargs="*", default=[], help=argparse.SUPPRESS)
    add("--no-open", action="store_true", help="only lay out the files")


def run(options: argparse.Namespace) -> int:
    if str(options.folder).startswith("-"):
        raise AbductionError(f"name a folder before JupyterLab's options: abduction-tx lab DIR -- {options.folder}")
    new, kept = lay_out(options.folder)
    note = f" Kept {kept} that differ from this release's; delete one to get a fresh copy." if kept else ""
    say(f"Copied {new} files to {options.folder}.{note}")
    if options.no_open:
        return 0
    if find_spec("jupyterlab") is None:
        raise AbductionError(
            'JupyterLab is not installed; install the lab extra, as in pip install "abduction_tx[lab]"'
        )
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={options.folder.resolve()}"]
    command += ["--LabApp.default_url=/lab/tree/nbs/index.ipynb", *options.jupyter]
    if os.name == "posix":
        os.execv(sys.executable, command)  # JupyterLab takes this process's place, and with it Ctrl-C
    return subprocess.call(command)

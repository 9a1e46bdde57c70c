"""Hands setuptools the metadata in settings.ini, and puts the tutorial and its records inside the wheel."""

import shutil
from configparser import ConfigParser
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


class BuildWithTutorial(build_py):
    "`abduction_tx.storage.shipped_folder` finds these folders inside the package, or beside it in a checkout."

    def run(self):
        super().run()
        if self.editable_mode:
            return
        for name in ("nbs", "results", "examples", "docs"):
            target = Path(self.build_lib, "abduction_tx", name)
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(ROOT / name, target, ignore=shutil.ignore_patterns(".*", "_*", "runs", "*.py"))


parser = ConfigParser()
parser.read(ROOT / "settings.ini", encoding="utf-8")
settings = parser["DEFAULT"]
extras = {name: settings[f"{name}_requirements"].split() for name in ("lab", "tensorboard", "dev")}
extras["dev"] += extras["lab"] + extras["tensorboard"]

setup(
    version=settings["version"],
    description=settings["description"],
    install_requires=settings["requirements"].split(),
    extras_require=extras,
    cmdclass={"build_py": BuildWithTutorial},
)

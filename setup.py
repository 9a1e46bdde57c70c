"""Hands setuptools the metadata in settings.ini, and puts the tutorial and its records inside the wheel."""

import re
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


def readme_for_pypi(text, repository, branch):
    "PyPI has none of our files. Links lead to the repository, or without one become text, and pictures are left out."

    def outside(link):
        is_picture, label, path = link.groups()
        if not repository:
            return "" if is_picture else label
        address = repository.removesuffix("/").removesuffix(".git")
        return f"{is_picture}[{label}]({address}/{'raw' if is_picture else 'blob'}/{branch}/{path})"

    return re.sub(r"(!?)\[([^][]*)\]\((?![a-z]+:|#)([^)]+)\)", outside, text)


if __name__ == "__main__":
    parser = ConfigParser()
    parser.read(ROOT / "settings.ini", encoding="utf-8")
    settings = parser["DEFAULT"]
    extras = {name: settings[f"{name}_requirements"].split() for name in ("lab", "tensorboard", "dev")}
    extras["dev"] += extras["lab"] + extras["tensorboard"]
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    setup(
        version=settings["version"],
        description=settings["description"],
        long_description=readme_for_pypi(readme, settings["repository"], settings["branch"]),
        long_description_content_type="text/markdown",
        install_requires=settings["requirements"].split(),
        extras_require=extras,
        cmdclass={"build_py": BuildWithTutorial},
    )

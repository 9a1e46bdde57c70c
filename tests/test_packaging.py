"""The README as PyPI shows it. tests/install builds and installs the package itself."""

import runpy
from pathlib import Path

import pytest

pytest.importorskip("setuptools")
readme_for_pypi = runpy.run_path(str(Path(__file__).parents[1] / "setup.py"))["readme_for_pypi"]
README = "![A film](docs/a.gif) [`solve`](docs/b.md#solve), [a paper](https://example.org/c) and [below](#d)"


def test_without_a_repository_no_link_leads_nowhere():
    assert readme_for_pypi(README, "", "main") == " `solve`, [a paper](https://example.org/c) and [below](#d)"


@pytest.mark.parametrize("end", ["", "/", ".git"])
def test_with_a_repository_links_lead_there(end):
    assert readme_for_pypi(README, f"https://example.org/x{end}", "main") == (
        "![A film](https://example.org/x/raw/main/docs/a.gif) "
        "[`solve`](https://example.org/x/blob/main/docs/b.md#solve), [a paper](https://example.org/c) and [below](#d)"
    )

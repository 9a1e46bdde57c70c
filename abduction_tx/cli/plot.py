"""`solve --plot`, which replaces only a picture."""

import io
import os
from pathlib import Path
from typing import Any

from abduction_tx.errors import AbductionError
from abduction_tx.storage import check_replaceable, write_atomically

MOST_PLOTTED = 12


def _is_picture(content: bytes) -> bool:
    "A PDF is usually a document, so it counts only if Matplotlib drew it."
    if content.startswith(b"%PDF"):
        return b"/Creator (Matplotlib" in content
    is_svg = content.lstrip().startswith((b"<?xml", b"<svg")) and b"<svg" in content[:1000]
    return is_svg or content.startswith(b"\x89PNG") or not content


def check_plot(path: Path, sources: list[str]) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise AbductionError(f"{path}: cannot draw this kind of file; end its name in .png, .svg or .pdf")
    if os.path.realpath(path) in map(os.path.realpath, sources):
        raise AbductionError(f"{path}: --plot would replace an input; choose another name")
    check_replaceable(path, "picture", _is_picture, path.parent)


def write_plot(solutions: list[Any], path: Path) -> None:
    import matplotlib.pyplot as plt

    from abduction_tx.viz.plots import plot_solutions

    plot_solutions(solutions, columns=1)
    picture = io.BytesIO()
    plt.savefig(picture, format=path.suffix[1:].lower(), dpi=120, bbox_inches="tight")
    plt.close()
    write_atomically(path, picture.getvalue())

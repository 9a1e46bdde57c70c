"""`save_gif`, which writes the frames of one search, or of two one above the other."""

import os
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from abduction_tx.config import check_number
from abduction_tx.errors import AbductionError
from abduction_tx.storage import as_path, write_atomically
from abduction_tx.viz.film import Film
from abduction_tx.viz.trace import Trace

_SIGNATURE = b"A search drawn by abduction_tx"


def _is_signed(path: Path) -> bool:
    with suppress(OSError), Image.open(path, formats=["GIF"]) as picture:
        return picture.info.get("comment") == _SIGNATURE
    return False


def write_gif(films: Sequence[Film], path: Path) -> None:
    "The films in step, and then their answers. The frames share a palette, so that only what changes is stored."
    if os.path.lexists(path) and not (path.is_file() and _is_signed(path)):
        raise AbductionError(f"{path}: exists and is not a GIF that save_gif wrote; choose another name, or delete it")
    last = max(film.trace.last for film in films)
    steps = [*np.linspace(0, last, min(last + 1, 49)).round().astype(int), last + 1]
    frames = [np.vstack([np.asarray(film.frame(step)) for film in films]) for step in steps]
    palette = Image.fromarray(np.vstack([frames[0], frames[-1]])).quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    pauses = [1000, *[min(400, 4000 // len(steps))] * (len(steps) - 2), 2500]  # in milliseconds
    gif = BytesIO()
    first.save(gif, "gif", save_all=True, append_images=rest, duration=pauses, loop=0, comment=_SIGNATURE)
    try:
        write_atomically(path, gif.getvalue())
    except OSError as error:
        raise AbductionError(f"{path}: cannot write ({error.strerror})") from error


def save_gif(trace: Trace, path: str | Path, dpi: int = 90, versus: Trace | None = None) -> None:
    "A search, and below it the search `versus`, as a loop of at most 50 frames. It replaces only a GIF that it wrote."
    check_number("dpi", dpi, float, least=10, most=1000)
    write_gif([Film(each, dpi=dpi) for each in (trace, versus) if each is not None], as_path("path", path))

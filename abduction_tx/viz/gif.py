"""`save_gif`, which writes the frames of one search, or of two one above the other."""

import os
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from abduction_tx.config import check_number
from abduction_tx.errors import AbductionError
from abduction_tx.storage import write_atomically
from abduction_tx.viz.frames import Film

if TYPE_CHECKING:
    from abduction_tx.viz.trace import Trace

_MOST_FRAMES = 50
_SIGNATURE = b"A search drawn by abduction_tx"


def _stacked(pictures: Sequence[Image.Image]) -> Image.Image:
    return Image.fromarray(np.vstack([np.asarray(picture) for picture in pictures]))


def _encode(films: Sequence[Film]) -> bytes:
    last = max(film.trace.last for film in films)
    steps = np.linspace(0, last, min(last + 1, _MOST_FRAMES))
    frames = [_stacked([film.frame(round(step)) for film in films]) for step in steps]

    samples = _stacked([frames[0], frames[len(frames) // 2], frames[-1]])
    palette = samples.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)

    pauses = [min(400, 6000 // len(frames))] * len(frames)  # in milliseconds
    pauses[0] = 1200
    pauses[-1] = 2500
    buffer = BytesIO()
    duration = pauses if rest else 0
    first.save(buffer, "gif", save_all=True, append_images=rest, duration=duration, loop=0, comment=_SIGNATURE)
    return buffer.getvalue()


def _is_signed(path: Path) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        with Image.open(path, formats=["GIF"]) as picture:
            return picture.info.get("comment") == _SIGNATURE
    except OSError:
        return False


def write_gif(films: Sequence[Film], path: Path) -> None:
    "The films one above the other, in step."
    if os.path.lexists(path) and not _is_signed(path):
        raise AbductionError(f"{path}: exists and is not a GIF that save_gif wrote; choose another name, or delete it")
    if not os.path.isdir(path.parent):
        raise AbductionError(f"{path}: cannot write, because there is no folder {path.parent}")
    content = _encode(films)
    try:
        write_atomically(path, content)
    except OSError as error:
        raise AbductionError(f"{path}: cannot write ({error.strerror})") from error
    except ValueError as error:
        raise AbductionError(f"{path}: cannot write (not a file name)") from error


def save_gif(trace: "Trace", path: str | Path, dpi: int = 90, versus: "Trace | None" = None) -> None:
    """Write a search, and below it the search `versus`, as a looping GIF that pauses on its first and last frames.

    It has at most 50 frames. A file that `save_gif` did not write is never replaced.
    """
    check_number("dpi", dpi, float, least=10, most=1000)
    films = [Film(trace, dpi=dpi)]
    if versus is not None:
        films.append(Film(versus, dpi=dpi, beside=films[0]))
    write_gif(films, Path(path))

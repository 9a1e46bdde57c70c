"""A progress bar that suits a terminal, a notebook or a pipe."""

import sys
from typing import Any, TypeAlias

from tqdm import tqdm

Bar: TypeAlias = "tqdm[Any]"


def printable(text: str) -> str:
    "`text` on one line, with control characters written as escapes."
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _in_notebook() -> bool:
    return type(sys.stdout).__module__.startswith("ipykernel")


def note(text: str) -> None:
    "Print one line where a bar would be drawn."
    print(printable(text), file=sys.stdout if _in_notebook() else sys.stderr)


def progress_bar(total: int, unit: str, done: int = 0, show: bool = True) -> Bar:
    "A bar that suits wherever the program is running. Its `disable` is true if it draws nothing."
    if _in_notebook():
        return tqdm(total=total, unit=unit, initial=done, disable=not show, file=sys.stdout, ncols=100)
    hidden = None if show else True  # None: only in a terminal
    return tqdm(total=total, unit=unit, initial=done, disable=hidden, leave=None)  # a bar under another goes when done

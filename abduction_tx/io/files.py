"""Episodes from files, folders, standard input and text. The format is told from the content, not from the name."""

# JSON Lines is read a line at a time, so any length takes the same memory, and a bad line costs only that line. The
# other formats are read whole, up to a limit.

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.io.arc_json import format_task, is_json, is_json_lines, json_entries, json_lines_entries
from abduction_tx.io.entries import Entry, check_pair_lists, list_entries
from abduction_tx.io.items import build_episode
from abduction_tx.io.lake_baroni import format_lake_baroni, is_lake_baroni, parse_sections, split_episodes
from abduction_tx.io.lines import SILENT_LINE, as_text, attempt, located, quote, read_lines, read_whole
from abduction_tx.io.typed import read_typed, typed_text
from abduction_tx.storage import as_path, write_atomically, writing

SUFFIXES = (".json", ".jsonl", ".ndjson", ".txt")  # what is taken from a folder


def _parse(stream: TextIO, pair_lists: bool) -> Iterator[Entry]:
    with io.StringIO() as start:
        lines = read_lines(stream, start)
        head = list(islice(lines, 3))
        text = start.getvalue()
    if is_json_lines(head):
        yield from json_lines_entries(head[0], chain(head, lines), pair_lists)
        return
    if "\0" in text or not text.strip():
        fault = "not a text file" if "\0" in text else "empty"
        raise AbductionError(f"{fault}; give ARC's JSON, or lines like 0 1 1 0 -> 0 0 1 1, in UTF-8")
    text = read_whole(stream, text)
    opening = SILENT_LINE.sub("", text).lstrip()[:100_000]
    if is_json(opening):
        yield from json_entries(text, pair_lists)
    elif is_lake_baroni(opening):
        yield from (Entry(attempt(parse_sections, sections)) for sections in split_episodes(text))
    else:
        examples, queries = read_typed(text)
        if queries:
            yield Entry(attempt(build_episode, examples, queries), queries=len(queries))
        else:
            check_pair_lists(pair_lists)
            yield from list_entries(examples)


def _entries(stream: TextIO, pair_lists: bool = False) -> Iterator[Entry]:
    "A fault that stops the reading becomes the last entry."
    try:
        yield from _parse(stream, pair_lists)
    except AbductionError as error:
        yield Entry(error)


def _file_entries(path: Path | None, pair_lists: bool) -> Iterator[Entry]:
    "The entries of a file, or of standard input for `None`."
    try:
        if path is not None:
            with path.open("rb") as file, as_text(file) as stream:
                yield from _entries(stream, pair_lists)
        elif hasattr(sys.stdin, "buffer"):
            stream = as_text(sys.stdin.buffer)
            try:
                yield from _entries(stream, pair_lists)
            finally:
                stream.detach()  # so that standard input stays open
        else:
            yield from _entries(sys.stdin or io.StringIO(), pair_lists)
    except OSError as error:
        yield Entry(AbductionError(f"{error.strerror}; give a readable file, a folder, or - for standard input"))


def _named(entries: Iterator[Entry], file: str, stem: str) -> Iterator[Entry]:
    "An episode without an id is named after its file: `puzzle`, or `puzzle#1` if there are several."
    head = list(islice(entries, 2))
    for number, entry in enumerate(chain(head, entries), 1):
        id = entry.id or (f"{stem}#{number}" if len(head) > 1 else stem)
        place = f"{file}: {entry.place}" if entry.place else file
        if isinstance(entry.content, Episode):
            yield replace(entry, id=id, place=place, content=replace(entry.content, id=id))
        else:
            yield replace(entry, id=id, place=place).refused(entry.content)


def _natural_order(path: Path) -> str:
    "A key that sorts 2 before 10."
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))


def folder_files(folder: Path) -> list[Path]:
    "The puzzle files at any depth, hidden ones excepted."
    found = [path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES and path.is_file()]
    shown = [path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts)]
    return sorted(sorted(shown), key=_natural_order)


def source_names(files: Any) -> list[str]:
    "`files` as a list of names, whether it is one path or many. Each must exist."
    paths = [files] if isinstance(files, str) or not isinstance(files, Iterable) else list(files)
    if not paths:
        raise AbductionError("files names no file; give files or folders of episodes that have answers")
    for path in paths:
        if not os.path.exists(as_path("a file", path)) and path != "-":
            raise AbductionError(f"{path}: No such file or directory; give a file, a folder, or - for standard input")
    return [os.fspath(path) for path in paths]


def scan_episodes(*sources: str | Path, pair_lists: bool = False) -> Iterator[Entry]:
    """Everything in these files or folders, in order and as it is read. `-` is standard input.

    With `pair_lists`, a file that only lists pairs is taken to show one rule, and is cut into episodes.
    """
    for source in sources:
        given = as_path("each file or folder", source)
        if source == "-":
            yield from _named(_file_entries(None, pair_lists), "standard input", "stdin")
            continue
        paths = folder_files(given) if os.path.isdir(source) else [given]
        if not paths:
            problem = f"{source}: no puzzles in this folder; their names must end in .json, .jsonl or .txt"
            yield Entry(AbductionError(problem), given.name, str(source))
        for path in paths:
            yield from _named(_file_entries(path, pair_lists), str(path), path.stem)


def _episodes(entries: Iterable[Entry]) -> list[Episode]:
    episodes = []
    for entry in entries:
        if isinstance(entry.content, AbductionError):
            raise entry.content
        episodes.append(entry.content)
    return episodes


def read_episodes(*sources: str | Path) -> list[Episode]:
    "The episodes in these files or folders. Raises `AbductionError` at the first that cannot be read."
    return _episodes(scan_episodes(*sources))


def read_text(text: str, name: str = "text") -> list[Episode]:
    "The episodes that a file holding `text` would give. `name` stands for the file in ids and messages."
    if not isinstance(text, str):
        raise AbductionError(f"{quote(text)} is not text; give the puzzle as one string")
    return _episodes(_named(_entries(io.StringIO(text, newline=None)), name, name))


_WRITERS: dict[str, Callable[[Episode], str]] = {
    "json": format_task,
    "typed": typed_text,
    "lake-baroni": format_lake_baroni,
}


def _checked_text(episode: Any, format: str) -> str:
    "No format holds every episode, since a word may be an arrow, say. So the text is read back before it is saved."
    if not isinstance(episode, Episode):
        raise AbductionError(f"{quote(episode)} is not an Episode")
    try:
        text = _WRITERS[format](episode)
    except TypeError:
        raise AbductionError("an input or output is not a list of whole numbers or of strings") from None
    again, *more = _episodes(_entries(io.StringIO(text, newline=None)))
    if more or again != (episode if format == "json" else replace(episode, id="")):
        raise AbductionError("it would be read back as another")
    return text


def write_episodes(path: str | Path, episodes: Iterable[Episode], format: str = "json") -> None:
    "Save episodes as `json` (one a line), `typed` (one a file) or `lake-baroni`. Only JSON keeps their ids."
    path = as_path("path", path)
    if not isinstance(format, str) or format not in _WRITERS:
        raise AbductionError(f"there is no format {quote(format)}; use {', '.join(_WRITERS)}")
    if not isinstance(episodes, Iterable):
        raise AbductionError(f"{path}: give a list of episodes, even if there is only one")
    texts = []
    for number, episode in enumerate(episodes, 1):
        with located(f"{path}: episode {number} cannot be written as {format}"):
            texts.append(_checked_text(episode, format))
    if not texts or (format == "typed" and len(texts) > 1):
        raise AbductionError(f"{path}: {len(texts)} episodes; a file needs one, and the typed form holds only one")
    if format != "json":
        with located(str(path)):
            read_whole(io.StringIO(), "".join(texts))  # for its limit
    with writing(path):
        write_atomically(path, "".join(texts).encode())

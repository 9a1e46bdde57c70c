"""Episodes from files, folders, standard input and text, in whichever format they come."""

import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.io.arc_json import (
    count_queries,
    decode_json,
    find_tasks,
    format_task,
    is_pair,
    is_pair_list,
    parse_task,
    raw_pair,
)
from abduction_tx.io.items import MOST_PAIRS, RawPair, located
from abduction_tx.io.lake_baroni import format_lake_baroni, is_lake_baroni, parse_sections, split_sections
from abduction_tx.io.lines import MOST_CHARACTERS, TOO_LARGE, Line, keep_blocks, lines_of, read_blocks, text_of
from abduction_tx.io.pair_lists import cut_into_groups, parse_group
from abduction_tx.io.tokens import quote, split_at_arrows
from abduction_tx.io.typed import parse_pairs, read_typed, typed_text
from abduction_tx.storage import as_path, write_atomically

SUFFIXES = (".json", ".jsonl", ".ndjson", ".txt")  # what is taken from a folder


@dataclass(frozen=True)
class Entry:
    "An episode of a file, or the reason why there is none where one should be."

    id: str
    place: str  # the file, and the line or task if it holds several
    content: Episode | AbductionError
    queries: int = 0  # how many it has, which may be known even if it cannot be read


def _attempt(parse: Callable[[], Episode], id: str = "", place: str = "", queries: int = 0) -> Entry:
    try:
        episode = parse()
    except AbductionError as error:
        return Entry(id, place, error, queries)
    return Entry(id, place, episode, len(episode.queries))


def _is_object(line: Line) -> bool:
    try:
        return line.text.rstrip().endswith("}") and all(isinstance(value, tuple) for value in decode_json(line.text))
    except AbductionError:
        return False


def _is_json_lines(head: list[Line]) -> bool:
    first, *others = head
    return bool(others) and (_is_object(first) or all(map(_is_object, others)))


def _is_json(opening: list[str]) -> bool:
    "A typed row can begin with a bracket too, but then an arrow follows."
    start = " ".join(opening)
    if re.match(r"[\s\[]*+\{", start):
        return True
    return start.startswith("[") and len(split_at_arrows(start)) == 1


def _group_entries(pairs: list[RawPair]) -> Iterator[Entry]:
    for group in cut_into_groups(pairs):
        entry = _attempt(partial(parse_group, group))
        yield replace(entry, place=group[0].place) if isinstance(entry.content, Episode) else entry


def _is_pair_line(line: Line) -> bool:
    return _is_object(line) and all(map(is_pair, decode_json(line.text)))


def _pair_line_entries(lines: Iterable[Line]) -> Iterator[Entry]:
    "JSON Lines with one pair a line."
    pairs: list[RawPair] = []
    for line in lines:
        if len(pairs) >= MOST_PAIRS:
            yield from _group_entries(pairs[:-100])  # some wait, so that the last pair is never alone
            del pairs[:-100]
        pairs += [raw_pair(value, f"line {line.number}") for value in decode_json(line.text, line.number)]
    yield from _group_entries(pairs)


def _json_entries(text: str, first_line: int, pair_lists: bool, place: str = "") -> Iterator[Entry]:
    prefix = f"{place}, " if place else ""
    try:
        for value in decode_json(text, first_line):
            if pair_lists and is_pair_list(value):
                yield from _group_entries([raw_pair(pair, f"{prefix}pair {n}") for n, pair in enumerate(value, 1)])
                continue
            tasks = find_tasks(value)
            for number, task in enumerate(tasks, 1):
                where = f"{prefix}task {task.id[:60] or number}" if len(tasks) > 1 else place
                yield _attempt(partial(parse_task, task), task.id, where, count_queries(task))
    except AbductionError as error:
        yield Entry("", "", error)


def _parse(stream: TextIO, pair_lists: bool) -> Iterator[Entry]:
    unread = read_blocks(stream)
    first_blocks = []
    head: list[Line] = []  # the first three lines
    for block in unread:
        first_blocks.append(block)
        head += islice(lines_of([block]), 3 - len(head))
        if len(head) == 3:
            break
    blocks = chain(first_blocks, unread)
    if not head:
        raise AbductionError("empty; give ARC's JSON, or lines like 0 1 1 0 -> 0 0 1 1")
    if _is_json_lines(head):
        if pair_lists and _is_pair_line(head[0]):
            yield from _pair_line_entries(lines_of(blocks))
            return
        for line in lines_of(blocks):
            yield from _json_entries(line.text, line.number, pair_lists, f"line {line.number}")
        return
    if any("\0" in line.text for line in head):
        raise AbductionError("not a text file; give ARC's JSON, or lines like 0 1 1 0 -> 0 0 1 1, in UTF-8")
    kept = keep_blocks(blocks)
    opening = [line.text.strip()[:10_000] for line in islice(lines_of(kept), 200)]
    if _is_json(opening):
        yield from _json_entries(text_of(kept), 1, pair_lists)
    elif is_lake_baroni("\n".join(opening)):
        for sections in split_sections(lines_of(kept)):
            yield _attempt(partial(parse_sections, sections))
    else:
        examples, queries = read_typed(lines_of(kept))
        if pair_lists and not queries:
            yield from _group_entries(examples)
        else:
            yield _attempt(partial(parse_pairs, examples, queries), queries=len(queries))


def _stream_entries(stream: TextIO, pair_lists: bool = False) -> Iterator[Entry]:
    "A fault that stops the reading becomes the last entry."
    try:
        yield from _parse(stream, pair_lists)
    except AbductionError as error:
        yield Entry("", "", error)


def _byte_entries(raw: Any, pair_lists: bool) -> Iterator[Entry]:
    stream = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4]), errors="replace")
    try:
        yield from _stream_entries(stream, pair_lists)
    finally:
        stream.detach()  # closing is for whoever opened it


def _file_entries(path: Path | None, pair_lists: bool) -> Iterator[Entry]:
    "The entries of a file, or of standard input for `None`."
    try:
        if path is not None:
            with path.open("rb") as file:
                yield from _byte_entries(file, pair_lists)
        elif hasattr(sys.stdin, "buffer"):
            yield from _byte_entries(sys.stdin.buffer, pair_lists)
        else:
            yield from _stream_entries(sys.stdin or io.StringIO(), pair_lists)
    except OSError as error:
        problem = AbductionError(f"{error.strerror}; give a readable file, a folder, or - for standard input")
        yield Entry("", "", problem)


def _named(entries: Iterator[Entry], file: str, stem: str) -> Iterator[Entry]:
    head = list(islice(entries, 2))
    for number, entry in enumerate(chain(head, entries), 1):
        id = entry.id or (f"{stem}#{number}" if len(head) > 1 else stem)
        place = f"{file}: {entry.place}" if entry.place else file
        if isinstance(entry.content, Episode):
            yield Entry(id, place, replace(entry.content, id=id), entry.queries)
        else:
            yield Entry(id, place, AbductionError(f"{place}: {entry.content}"), entry.queries)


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
            yield Entry(given.name, str(source), AbductionError(problem))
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
    return _episodes(_named(_stream_entries(io.StringIO(text, newline=None)), name, name))


_WRITERS: dict[str, Callable[[Episode], str]] = {
    "json": format_task,
    "typed": typed_text,
    "lake-baroni": format_lake_baroni,
}


def _checked_text(episode: Any, format: str) -> str:
    if not isinstance(episode, Episode):
        raise AbductionError(f"{quote(episode)} is not an Episode")
    try:
        text = _WRITERS[format](episode)
    except TypeError:
        raise AbductionError("an input or output is not a list of whole numbers or of words") from None
    again = _episodes(_stream_entries(io.StringIO(text, newline=None)))
    if again != [episode if format == "json" else replace(episode, id="")]:
        raise AbductionError("it would be read back as another")
    return text


def write_episodes(path: str | Path, episodes: Iterable[Episode], format: str = "json") -> None:
    "Save episodes as `json` (one a line), `typed` (one a file) or `lake-baroni`. Only JSON keeps their ids."
    path = as_path("path", path)
    if not isinstance(format, str) or format not in _WRITERS:
        raise AbductionError(f"there is no format {quote(format)}; use {', '.join(_WRITERS)}")
    if not isinstance(episodes, Iterable):
        raise AbductionError(f"{path}: give a list of episodes, even if there is only one")
    if os.path.isdir(path):
        raise AbductionError(f"{path}: a folder; give the name of a file")
    texts = []
    for number, episode in enumerate(episodes, 1):
        with located(f"{path}: episode {number} cannot be written as {format}"):
            texts.append(_checked_text(episode, format))
    if not texts or (format == "typed" and len(texts) > 1):
        raise AbductionError(f"{path}: {len(texts)} episodes; a file needs one, and the typed form holds only one")
    if format != "json" and sum(map(len, texts)) > MOST_CHARACTERS:
        raise AbductionError(f"{path}: {TOO_LARGE}")
    try:
        write_atomically(path, "".join(texts).encode())
    except OSError as error:
        raise AbductionError(f"{path}: cannot write ({error.strerror}); choose another place") from error

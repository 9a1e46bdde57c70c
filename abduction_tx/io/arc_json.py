"""Reads and writes ARC's JSON: one task, a list of tasks, ARC Prize's tasks by id, or JSON Lines of any of these."""

# Objects are decoded as tuples of (key, value) pairs. A `dict` would silently keep only the last of two equal keys, and
# with it lose half of a puzzle.

import json
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.decorations import with_arrows
from abduction_tx.io.entries import Entry, check_pair_lists, list_entries
from abduction_tx.io.items import RawPair, build_episode
from abduction_tx.io.lines import LIMITS, SILENT_LINE, Line, attempt, check_encoding, check_size, located
from abduction_tx.io.marks import ARROW

DEEPEST = 100  # levels of brackets; a task needs five

_DECODER = json.JSONDecoder(object_pairs_hook=tuple, strict=False)
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_NOT_BRACKETS = re.compile(rf'{_STRING}|[^"\[\]{{}}]++')
_LAST_COMMA = re.compile(r",(?=\s*+[]}])")
_STRING_OR_LAST_COMMA = re.compile(rf"({_STRING})|{_LAST_COMMA.pattern}")
_GAP = re.compile(r"[\s,]*+")


def _check_shape(text: str) -> None:
    "Refuse what would take long to decode, or overflow the stack."
    values = max(text.count(","), text.count("["))
    check_size(cells=values // (text.count("{") + 1))  # if the average object is too large, then so is some task
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in _NOT_BRACKETS.sub("", text))
    if any(depth > DEEPEST for depth in depths):
        raise AbductionError(f"nested deeper than the limit of {DEEPEST} levels; a task needs 5")


def decode_json(text: str, first_line: int = 1) -> Iterator[Any]:
    "Each JSON value in `text`, which begins on `first_line` of its file."
    text = SILENT_LINE.sub("", text).rstrip()
    with located(f"line {first_line}"):
        _check_shape(text)
    if _LAST_COMMA.search(text):
        text = _STRING_OR_LAST_COMMA.sub(lambda found: found[1] or " ", text)
    end = 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        try:
            value, end = _DECODER.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            cause = "it stops short" if error.pos == len(text) else error.msg.removesuffix(" at")
            raise AbductionError(
                f"line {first_line + error.lineno - 1}, column {error.colno}: not valid JSON ({cause}); "
                "close every bracket, put commas between items, and use double quotes"
            ) from None
        except ValueError:
            raise AbductionError(f"line {first_line}: a number of thousands of digits; write it as a string") from None
        yield value


def _values(json_object: Any, name: str) -> list[Any]:
    "Every value under the key `name`, in any letter case."
    if not isinstance(json_object, tuple):
        return []
    return [value for key, value in json_object if key.strip().casefold() == name]


def _field(json_object: Any, name: str) -> Any:
    found = _values(json_object, name)
    if any(other != found[0] for other in found[1:]):
        raise AbductionError(f'"{name}" is given {len(found)} times with different values; keep one')
    return found[0] if found else None


def _is_task(value: Any) -> bool:
    return bool(_values(value, "train") or _values(value, "test"))


def _own_id(task: Any) -> str:
    ids = _values(task, "id")
    return str(ids[0]) if ids and type(ids[0]) in (str, int, float) else ""


def _find_tasks(value: Any) -> list[tuple[str, Any]]:
    "Each task in a decoded value, after its id if it has one."
    if isinstance(value, list) and any(map(_is_task, value)):
        return [(_own_id(task), task) for task in value]
    if isinstance(value, tuple) and value and not _is_task(value):
        tasks = [task for _, task in value]
        if any(map(_is_task, tasks)) or all(task is None for task in tasks):
            return [(key or _own_id(task), task) for key, task in value]
    return [(_own_id(value), value)]


def _is_pair(value: Any) -> bool:
    return bool(_values(value, "input")) and not _is_task(value)


def _raw_pair(value: Any, place: str) -> RawPair:
    with located(place):
        if not isinstance(value, tuple):
            raise AbductionError('not an object; write {"input": ..., "output": ...}')
        return RawPair(place, _field(value, "input"), _field(value, "output"))


def _pairs(task: Any, key: str, noun: str) -> list[RawPair]:
    entries = _field(task, key)
    if isinstance(entries, tuple):  # one pair, without its list
        entries = [entries]
    if not entries or not isinstance(entries, list):
        raise AbductionError(f'no {noun}; "{key}" must list at least one, as {{"input": ..., "output": ...}}')
    return [_raw_pair(entry, f"{noun} {number}") for number, entry in enumerate(entries, 1)]


def _parse_task(task: Any, id: str) -> Episode:
    if not _is_task(task):
        raise AbductionError('not a task; a task is an object with "train" and "test" lists of inputs and outputs')
    check_encoding(id)
    return build_episode(_pairs(task, "train", "example"), _pairs(task, "test", "query"), id)


def json_entries(text: str, pair_lists: bool, line: int | None = None) -> Iterator[Entry]:
    "The entries of a whole file, or of one `line` of JSON Lines."
    place = f"line {line}" if line else ""
    prefix = f"{place}, " if line else ""
    for value in decode_json(text, line or 1):
        if isinstance(value, list) and any(map(_is_pair, value)) and not any(map(_is_task, value)):
            check_pair_lists(pair_lists)
            yield from list_entries([_raw_pair(pair, f"{prefix}pair {n}") for n, pair in enumerate(value, 1)])
            continue
        tasks = _find_tasks(value)
        for number, (id, task) in enumerate(tasks, 1):
            where = f"{prefix}task {id[:60] or number}" if len(tasks) > 1 else place
            tests = [*_values(task, "test"), None][0]
            queries = len(tests) if isinstance(tests, list) else 0
            is_meant_as_a_task = bool(id or where) or _is_task(task)
            yield Entry(attempt(_parse_task, task, id), id, where, queries or int(is_meant_as_a_task))


def _is_object(line: Line) -> bool:
    try:
        return line.text.rstrip().endswith("}") and all(isinstance(value, tuple) for value in decode_json(line.text))
    except AbductionError:
        return False


def is_json_lines(head: list[Line]) -> bool:
    "The first line may be the damaged one, so the next two also count: inside one value they would need a comma."
    return len(head) > 1 and (_is_object(head[0]) or all(map(_is_object, head[1:])))


def is_json(start: str) -> bool:
    "A typed item can begin with a bracket too, but then a key does not follow, and an arrow or a label does."
    has_key = re.match(r"""[\s\[]*+\{\s*+(?:"[^"]*+"|'[^']*+'|\w++)\s*+:""", start)
    return bool(has_key or (start.startswith(("[", "{")) and ARROW not in with_arrows(start)))


def json_lines_entries(first: Line, lines: Iterable[Line], pair_lists: bool) -> Iterator[Entry]:
    "The entries of all the `lines`, which hold tasks, or single pairs if the `first` of them does."
    if _is_object(first) and all(map(_is_pair, decode_json(first.text))):
        check_pair_lists(pair_lists)
        pairs: list[RawPair] = []
        for line in lines:
            if len(pairs) >= LIMITS["pairs"]:
                yield from list_entries(pairs[:-100])  # some wait, so that the last pair is never alone
                del pairs[:-100]
            pairs += [_raw_pair(value, f"line {line.number}") for value in decode_json(line.text, line.number)]
        yield from list_entries(pairs)
        return
    for line in lines:
        try:
            yield from json_entries(line.text, pair_lists, line.number)
        except AbductionError as error:
            yield Entry(error)


def item_json(item: Item) -> Item:
    "An item in the shape that ARC's files give it."
    is_row = bool(item) and all(isinstance(cell, int) for cell in item)
    return (item,) if is_row else item


def pair_json(pair: Pair, is_text: bool) -> dict[str, Any]:
    sides = {"input": pair.input, "output": pair.output}
    return {name: " ".join(item) if is_text else item_json(item) for name, item in sides.items() if item is not None}


def format_task(episode: Episode) -> str:
    "An episode as one line of JSON."
    task: dict[str, Any] = {"id": episode.id} if episode.id else {}
    task["train"] = [pair_json(pair, episode.text) for pair in episode.examples]
    task["test"] = [pair_json(pair, episode.text) for pair in episode.queries]
    return json.dumps(task, ensure_ascii=False) + "\n"

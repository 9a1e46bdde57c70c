"""Reads and writes ARC's JSON: one task, a list of tasks, ARC Prize's tasks by id, or JSON Lines of any of these."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.items import RawPair, build_episode, check_encoding, check_size, located

DEEPEST = 100  # levels of brackets; a task needs five

_DECODER = json.JSONDecoder(object_pairs_hook=tuple, strict=False)
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_NOT_BRACKETS = re.compile(rf'{_STRING}|[^"\[\]{{}}]++')
_LAST_COMMA = re.compile(r",(?=\s*+[]}])")
_STRING_OR_LAST_COMMA = re.compile(rf"({_STRING})|{_LAST_COMMA.pattern}")
_GAP = re.compile(r"[\s,\ufeff]*+")


def _check_shape(text: str) -> None:
    "Refuse what would take long to decode, or overflow the stack."
    values = max(text.count(","), text.count("["))
    check_size(cells=values // (text.count("{") + 1))  # if the average object is too large, then so is some task
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in _NOT_BRACKETS.sub("", text))
    if any(depth > DEEPEST for depth in depths):
        raise AbductionError(f"nested deeper than the limit of {DEEPEST} levels; a task needs 5")


def decode_json(text: str, first_line: int = 1) -> Iterator[Any]:
    "Each JSON value in `text`, which begins on `first_line` of its file."
    with located(f"line {first_line}"):
        _check_shape(text)
    text = text.rstrip()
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
            raise AbductionError(f"line {first_line}: a number of thousands of digits; use 0 to 9") from None
        yield value


@dataclass(frozen=True)
class RawTask:
    id: str  # empty if it has none
    value: Any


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


def find_tasks(value: Any) -> list[RawTask]:
    "The tasks in a decoded value."
    if isinstance(value, list) and any(map(_is_task, value)):
        return [RawTask(_own_id(task), task) for task in value]
    if isinstance(value, tuple) and not _is_task(value) and any(_is_task(task) for _, task in value):
        return [RawTask(key or _own_id(task), task) for key, task in value]
    return [RawTask(_own_id(value), value)]


def is_pair(value: Any) -> bool:
    return bool(_values(value, "input")) and not _is_task(value)


def is_pair_list(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_pair, value)) and not any(map(_is_task, value))


def raw_pair(value: Any, place: str) -> RawPair:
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
    check_size(pairs=len(entries))
    return [raw_pair(entry, f"{noun} {number}") for number, entry in enumerate(entries, 1)]


def count_queries(task: RawTask) -> int:
    "The test inputs of a task, even if something is wrong with it."
    tests = _values(task.value, "test")
    if not tests:
        return 0
    return len(tests[0]) if isinstance(tests[0], list) else 1


def parse_task(task: RawTask) -> Episode:
    "One of the tasks that `find_tasks` gave, as an episode."
    if not _is_task(task.value):
        raise AbductionError('not a task; a task is an object with "train" and "test" lists of inputs and outputs')
    check_encoding(task.id)
    return build_episode(_pairs(task.value, "train", "example"), _pairs(task.value, "test", "query"), task.id)


def item_json(item: Item) -> Item:
    "An item in the shape that ARC's files give it."
    is_row = bool(item) and not isinstance(item[0], tuple | str)
    return (item,) if is_row else item


def _pair_json(pair: Pair) -> dict[str, Item]:
    entry = {"input": item_json(pair.input)}
    if pair.output is not None:
        entry["output"] = item_json(pair.output)
    return entry


def format_task(episode: Episode) -> str:
    "An episode as one line of JSON."
    task: dict[str, Any] = {"id": episode.id} if episode.id else {}
    task["train"] = [_pair_json(pair) for pair in episode.examples]
    task["test"] = [_pair_json(pair) for pair in episode.queries]
    return json.dumps(task, ensure_ascii=False) + "\n"

"""Tells whether two runs had the same files and the same first model, and lists the runs behind a model."""

import hashlib
import json
from typing import Any

_ONLY_FOR_PEOPLE = ("name", "history")


def _essence(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _essence(part) for key, part in value.items() if key not in _ONLY_FOR_PEOPLE}
    return [_essence(part) for part in value] if isinstance(value, list) else value


def fingerprint(source: dict[str, Any] | None) -> str | None:
    "A short text that is the same for sources that would train the same model."
    if source is None:
        return None
    return hashlib.sha256(json.dumps(_essence(source), sort_keys=True).encode()).hexdigest()[:16]


def _change(stored: dict[str, Any], wanted: dict[str, Any]) -> str:
    if _essence(stored.get("init")) != _essence(wanted.get("init")):
        if "init" not in stored:
            return "that started from random weights"
        return f"that started from the model {stored['init']['name']}, as it was then"
    if "files" not in stored:
        return "that does not train on files"
    if len(stored["files"]) != len(wanted.get("files", [])):
        return "on the files " + ", ".join(file["name"] for file in stored["files"][:5])
    for before, now in zip(stored["files"], wanted["files"], strict=True):
        if before["sha256"] != now["sha256"] and before["name"] == now["name"]:
            return f"on {before['name']}, which has changed since"
        if before["sha256"] != now["sha256"]:
            return f"on {before['name']}, not on {now['name']}"
    for name, value in wanted["options"].items():
        if stored["options"][name] != value:
            return f"with {name} {stored['options'][name]}, not {value}"
    return "that read its files differently"


def source_change(stored: Any, wanted: dict[str, Any] | None) -> str:
    "How a run's `stored` source differs from the `wanted` one, in words that follow 'a run'. Empty if it does not."
    if fingerprint(stored) == fingerprint(wanted):
        return ""
    try:
        return _change(stored or {}, wanted or {})
    except (AttributeError, KeyError, TypeError):
        return "whose source is damaged"


_ADDED_UP = ("steps", "episodes", "seconds", "core_seconds")


def runs_behind(info: dict[str, Any]) -> list[dict[str, Any]]:
    "The command and the cost of every run that went into a model, oldest first."
    init = info.get("source", {}).get("init")
    earlier = runs_behind(init["history"]) if init else []
    return [*earlier, {"command": info["command"], "cost": info["cost"]}]


def total_cost(info: dict[str, Any]) -> dict[str, float]:
    costs = [run["cost"] for run in runs_behind(info)]
    return {name: round(sum(cost[name] for cost in costs), 1) for name in _ADDED_UP}


def training_budget(info: dict[str, Any]) -> dict[str, Any]:
    "What a record says of a model's training."
    *earlier, last = runs_behind(info)
    return last | {"earlier_runs": earlier, "total_cost": total_cost(info)} if earlier else last

"""What a model came from: its task, its recipe, and its *source*, which lists any files and any first model."""

# Files and models are known by their checksums, so they may be moved or renamed in the course of a run, but not
# changed.

import hashlib
import json
from typing import Any

# A recipe that was stored before a field existed gets the value that keeps its behaviour, whatever today's default
# is. A new field of `Recipe` or `ModelConfig` needs a line here.
ADDED_FIELDS: dict[str, Any] = {
    # since format 2
    "arch": "abduction",
    "joint_examples": False,
    # since format 3
    "positions": "absolute",
    "cross_entropy": "per-token",
    "gaussian_kl": "per-dimension",
    "prior_delta": 0.0,
    "curriculum": 0.0,
    "search_clip": 0.0,
}

# Models that an earlier release shipped under these names, by their checksums. Stored runs may have begun with them.
REPLACED_MODELS = {
    "8ed07dfc4f4ce3761f4daba317806e38859c73a0f3a4d20ce3d0fe754f4ce462": "rows",
    "6bd923fe2246953a1f57c784b7bfe6776f06ebeb403ea42c9b247fc206b41ad4": "grids",
}


def upgrade_recipe(recipe: dict[str, Any]) -> dict[str, Any]:
    return ADDED_FIELDS | recipe


def _essence(value: Any) -> Any:
    "A source without what is only for people."
    if isinstance(value, dict):
        return {key: _essence(part) for key, part in value.items() if key not in ("name", "history")}
    return [_essence(part) for part in value] if isinstance(value, list) else value


def owner_of(description: dict[str, Any]) -> dict[str, Any]:
    "What tells one run's files from another's, given its `model.json` or `run.json`."
    source = _essence(description.get("source"))
    fingerprint = hashlib.sha256(json.dumps(source, sort_keys=True).encode()).hexdigest()[:16]
    return {"task": description["task"]} | description["recipe"] | {"source": None if source is None else fingerprint}


def differences(stored: dict[str, Any], wanted: dict[str, Any]) -> str:
    "How a `stored` owner differs from the `wanted` one, such as `seed 0, not 1`. Only `accumulate` may change."
    found = upgrade_recipe(stored)
    changed = [name for name in wanted if name != "accumulate" and found.get(name) != wanted[name]]
    return "; ".join(f"{name} {found.get(name)}, not {wanted[name]}" for name in changed)


def source_change(stored: dict[str, Any], wanted: dict[str, Any]) -> str:
    "How a run's `stored` source differs from the `wanted` one, in words that follow 'a run'. Empty if it does not."
    if _essence(stored) == _essence(wanted):
        return ""
    if _essence(stored.get("init")) != _essence(wanted.get("init")):
        if "init" not in stored:
            return "that started from random weights"
        return f"that started from the model {stored['init']['name']}, as it was then"
    if "files" not in stored:
        return "that does not train on files"
    if _essence(stored["files"]) != _essence(wanted.get("files")):
        changed = [file for file in stored["files"] if _essence(file) not in _essence(wanted.get("files", []))]
        names = ", ".join(file["name"] for file in (changed or stored["files"])[:5])
        return f"on {names}, which has changed since or is not given" if changed else f"on the files {names}"
    options = differences(stored["options"], wanted["options"])
    return f"with {options}" if options else "that read its files differently"


def was_split_otherwise(source: dict[str, Any]) -> bool:
    "Did a run behind the first model learn from one of these files, and hold out other episodes than this one would?"

    def split(source: dict[str, Any]) -> tuple[set[str], float | None]:
        return {file["sha256"] for file in source.get("files", [])}, source.get("options", {}).get("held_out")

    earlier = source
    while earlier := earlier.get("init", {}).get("history", {}).get("source"):
        if split(earlier) != split(source) and split(earlier)[0] & split(source)[0]:
            return True
    return False


_ADDED_UP = ("steps", "episodes", "seconds", "core_seconds")


def runs_behind(info: dict[str, Any]) -> list[dict[str, Any]]:
    "The command and the cost of every run that went into a model, oldest first. Its own `cost` is the last's."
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


def as_flags(settings: dict[str, Any]) -> list[str]:
    "The words of a command line that give these settings."
    given = [(f"--{name.replace('_', '-')}", str(value)) for name, value in settings.items() if value is not None]
    return [word for flag in given for word in flag]

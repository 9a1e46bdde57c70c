"""Reading and writing the JSON files that every published figure comes from."""

import json
import os
from pathlib import Path
from typing import Any

from abduction_tx.errors import AbductionError
from abduction_tx.hardware import describe_hardware
from abduction_tx.storage import as_path, check_replaceable, read_versioned, shipped_folder, write_atomically, writing

RECORD_FORMAT = 1


def results_folder() -> Path:
    "Where the project's own records are."
    return shipped_folder("results")


def read_record(name: str | Path) -> dict[str, Any]:
    "One of the project's records by name, such as `arc/test-chain`, or any record by its path."
    path = as_path("the record's name", name)
    shipped = results_folder() / f"{name}.json"
    if path.suffix != ".json" and (os.path.isfile(shipped) or not os.path.isfile(path)):
        path = shipped
    return read_versioned(path, RECORD_FORMAT, {"results": object})


def _is_record(content: bytes) -> bool:
    try:
        record = json.loads(content)
        return record["format"] == RECORD_FORMAT and record.keys() >= {"command", "hardware", "results"}
    except (KeyError, TypeError, ValueError, RecursionError):
        return False


def check_record_path(path: str | Path) -> None:
    "A record replaces only another record. A command that measures for a long time asks this first."
    path = as_path("record", path)
    if os.path.isdir(path) or path.name == "..":
        raise AbductionError(f"{path}: is a folder; give the record a file name, such as {path / 'record.json'}")
    check_replaceable(path, "record", _is_record, next(filter(os.path.exists, path.absolute().parents)))


def write_record(
    path: str | Path,
    results: dict[str, Any],
    *,
    command: str,
    seed: int | list[int],
    sample_size: int,
    budget: dict[str, Any],
    device: str = "cpu",
) -> None:
    "Store `results` with the facts needed to repeat them."
    check_record_path(path)
    record = {
        "format": RECORD_FORMAT,
        "command": command,
        "seed": seed,
        "sample_size": sample_size,
        "budget": budget,
        "hardware": describe_hardware(device),
        "results": results,
    }
    with writing(Path(path)):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(Path(path), (json.dumps(record, indent=1) + "\n").encode())

"""Reading and writing the JSON files that every published figure comes from."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from abduction_tx.errors import AbductionError
from abduction_tx.hardware import describe_hardware
from abduction_tx.storage import as_path, read_versioned, shipped_folder, write_atomically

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


def check_record_path(path: str | Path) -> None:
    "Refuse a `path` that holds anything but a record, or that cannot be written."
    path = as_path("record", path)
    try:
        if path.is_dir() or path.name == "..":
            raise AbductionError(f"{path}: is a folder; give the record a file name, such as {path / 'record.json'}")
        if path.exists() and not _is_record(path):
            raise AbductionError(f"{path}: exists and is not a record, so it is not replaced; choose another name")
        nearest_folder = next(folder for folder in path.absolute().parents if folder.exists())
        tempfile.TemporaryFile(dir=nearest_folder).close()
    except OSError as error:
        raise AbductionError(f"{path}: cannot write ({error.strerror}); choose another place") from error


def _is_record(path: Path) -> bool:
    if not path.is_file():  # such as a pipe, which would keep a reader waiting
        return False
    try:
        read_versioned(path, RECORD_FORMAT, {"command": str, "hardware": dict, "results": object})
    except AbductionError:
        return False
    return True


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
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(Path(path), (json.dumps(record, indent=1) + "\n").encode())
    except OSError as error:
        raise AbductionError(f"{path}: cannot write ({error.strerror}); choose another place") from error

"""Atomic writes, versioned JSON, locks on folders, and the folders that ship with the package."""

import json
import os
import secrets
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from abduction_tx.errors import AbductionError


def as_path(name: str, value: Any) -> Path:
    "The argument `name` as a path, if it can be one."
    if not isinstance(value, str | os.PathLike):
        raise AbductionError(f"{name} is of type {type(value).__name__}; use a path")
    if "\0" in str(value):
        raise AbductionError(f"{name} is {value!r}; a path cannot hold a null character")
    return Path(value)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    "Turns a failure to write `path` into a message."
    try:
        yield
    except OSError as error:
        raise AbductionError(f"{path}: cannot write ({error.strerror}); choose another place") from error


def write_together(contents: dict[Path, bytes]) -> None:
    "Write each file beside its place, and only when all are on the disk rename them into place, in order."
    partials = {path: path.parent / f".abduction_tx-{secrets.token_hex(8)}.partial" for path in contents}
    try:
        for path, partial in partials.items():
            with partial.open("xb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, partial in partials.items():
            partial.replace(path)
    except OSError as error:
        error.filename = str(path)  # the file that the caller knows, not the partial one
        raise
    finally:
        for partial in partials.values():
            partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    "Replace `path` with `content`, or leave it as it was."
    write_together({path: content})


def check_replaceable(path: Path, kind: str, is_of_kind: Callable[[bytes], bool], folder: Path) -> None:
    "Refuse a `path` that holds anything but an earlier file of this `kind`, or whose `folder` cannot be written."
    with writing(path):
        if path.exists() and not (path.is_file() and is_of_kind(path.read_bytes())):
            raise AbductionError(f"{path}: exists and is not a {kind}, so it is not replaced; choose another name")
        tempfile.TemporaryFile(dir=folder).close()


def remove_partial_files(folder: Path) -> None:
    "Remove what a killed writer left unfinished. Only the holder of the folder's lock may do this."
    for partial in folder.glob(".abduction_tx-*.partial"):
        partial.unlink(missing_ok=True)


def read_versioned(
    path: Path, newest: int, required: Mapping[str, Any], optional: Mapping[str, Any] = {}
) -> dict[str, Any]:
    "The JSON object in `path`, which must have a format no later than `newest`, and entries of these types."
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise AbductionError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise AbductionError(f"{path}: truncated or not JSON ({error}); restore it from a copy") from error
    version = content.get("format") if isinstance(content, dict) else None
    if type(version) is not int or version < 1:
        raise AbductionError(f"{path}: has no format version, so abduction_tx did not write it")
    if version > newest:
        raise AbductionError(f"{path}: format {version} is newer than {newest}; upgrade abduction_tx")
    if missing := [key for key in required if key not in content]:
        raise AbductionError(f"{path}: lacks {', '.join(missing)}; restore it from a copy")
    for key, kind in {**required, **optional}.items():
        if key in content and not isinstance(content[key], kind):
            raise AbductionError(f"{path}: damaged: its {key} is of the wrong kind; restore it from a copy")
    return content


LOCK_FILE = ".abduction_tx.lock"


class FolderBusy(AbductionError):
    "Another process holds the folder."


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    "Make `folder` if need be, and hold it until the block or the process ends. Raises `FolderBusy` if another does."
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder.resolve() / LOCK_FILE, is_singleton=True)
    try:
        held = lock.acquire(blocking=False)
    except filelock.Timeout as error:
        raise FolderBusy(f"{folder}: another process is training here; stop it first") from error
    with held:
        yield


def shipped_folder(name: str) -> Path:
    "A folder of the package. In a checkout, `results`, `nbs`, `examples` and `docs` are beside the package."
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name

"""Reference data from the original generators. It is not distributed, and tests that use it skip when it is absent."""

import json
from pathlib import Path
from typing import Any

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def data_path(name: str) -> Path:
    "The file or folder `name`. Skips the calling test if it is absent."
    if not (DATA / name).exists():
        pytest.skip(f"the reference data {name} is absent")
    return DATA / name


def read_jsonl(name: str) -> list[Any]:
    "The objects in a JSON Lines file. Skips the calling test if it is absent."
    return [json.loads(line) for line in data_path(name).read_text().splitlines()]

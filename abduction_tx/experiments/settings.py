"""What `abduction-tx reproduce` tells an experiment, and the jobs that it gets back."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from abduction_tx.config import check_number
from abduction_tx.hardware import Hardware


@dataclass(frozen=True)
class Job:
    "A file to write, and the function that writes it when given that path."

    path: Path
    write: Callable[[Path], None]


class OutOfTime(Exception):
    "Raised by a job that leaves its file for the next call of the command."


@dataclass(frozen=True)
class Settings:
    "The flags of `reproduce`, with the experiment's own defaults filled in."

    results: Path
    runs: Path
    hardware: Hardware
    preset: str = "cpu"
    seeds: int = 3
    accumulate: int = 1

    def __post_init__(self) -> None:
        check_number("accumulate", self.accumulate, least=1)

    def missing(self, writers: dict[str, Callable[[Path], None]]) -> list[Job]:
        "A job for each record that does not exist yet. `writers` is keyed by paths under the results folder."
        jobs = [Job(self.results / name, write) for name, write in writers.items()]
        return [job for job in jobs if not job.path.exists()]

"""How every experiment runs: it yields jobs, and those whose records are missing are done."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from abduction_tx.hardware import Hardware
from abduction_tx.records import write_record
from abduction_tx.storage import FolderBusy


@dataclass(frozen=True)
class Settings:
    "What an experiment is told. Only a study has a preset."

    experiment: str
    results: Path
    runs: Path
    preset: str = ""
    seeds: int = 3
    hardware: Hardware = Hardware()
    accumulate: int = 1

    def record(self, path: Path, results: dict[str, Any], seed: int | list[int], size: int, **budget: Any) -> None:
        command = f"abduction-tx reproduce {self.experiment}" + (f" --preset {self.preset}" if self.preset else "")
        device = str(self.hardware.torch_device)
        write_record(path, results, command=command, seed=seed, sample_size=size, budget=budget, device=device)


class Job(NamedTuple):
    path: Path  # of a record
    write: Callable[[Path], None]
    seed: int = 0


def missing(jobs: Iterable[Job]) -> list[Job]:
    "A job for each record that does not exist. Every experiment gets its first seed before any gets a second."
    todo: dict[Path, Job] = {}
    for job in sorted(jobs, key=lambda job: job.seed):
        todo.setdefault(job.path, job)
    return [job for job in todo.values() if not job.path.exists()]


def run_jobs(jobs: list[Job]) -> Iterator[Path]:
    "Write the missing records, and yield the path of each. Work that another process holds is passed over."
    while todo := missing(jobs):
        for job in todo:
            job.path.parent.mkdir(parents=True, exist_ok=True)  # fail before the work, if the place cannot be written
            try:
                job.write(job.path)
            except FolderBusy:
                continue
            yield job.path
            break
        else:
            time.sleep(2)  # other processes hold all that is left

"""What these scripts share. Each measures afresh; `--results results` replaces the project's own record.

Time things on an idle machine, with `OMP_NUM_THREADS=1` unless the manual's page says otherwise.
"""

import argparse
import re
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import torch

from abduction_tx.cli import main
from abduction_tx.hardware import keep_freed_memory
from abduction_tx.records import write_record

Results = dict[str, Any]


def results_folder(description: str | None) -> Path:
    "Read the script's command line."
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--results", type=Path, default="runs/benchmarks", metavar="DIR", help="default: %(default)s")
    keep_freed_memory()
    return parser.parse_args().results


def record(path: Path, results: Results, size: int, seed: int | list[int] = 0, **budget: Any) -> None:
    command = f"python benchmarks/{Path(sys.argv[0]).name}"
    write_record(path, results, command=command, seed=seed, sample_size=size, budget=budget)
    print("wrote", path)


def median_seconds(job: Callable[[], Any], repeats: int, warm_up: int = 2) -> float:
    times = []
    for _ in range(warm_up + repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return statistics.median(times[warm_up:])


def peak_mib() -> float:
    "The most memory that this process has held. Only Linux reports it apart from that of the process's parent."
    (kib,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return round(int(kib) / 1024, 1)


def in_fresh_process(measure: Callable[[], Results]) -> Results:
    "So that the peak memory belongs to this measurement alone."
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(measure).result()


def _run_command(words: list[str]) -> Results:
    torch.set_num_threads(1)
    with TemporaryFile("w+") as output:
        with redirect_stdout(output):
            status = main(words)
        if status:
            raise RuntimeError(f"abduction-tx {words[0]} failed")
        output.seek(0)
        answered = sum('"predictions"' in line for line in output)
    return {"episodes": answered, "core_seconds": round(time.process_time(), 2), "peak_mib": peak_mib()}


def command_cost(*words: object) -> Results:
    "Of `abduction-tx` with these arguments, on one thread and with start-up. `episodes` counts answers in JSON."
    return in_fresh_process(partial(_run_command, [str(word) for word in words]))

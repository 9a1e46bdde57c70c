"""A short form of `reproduce benchmark` that can run single parts, and measures afresh each time."""

import argparse
from functools import partial
from pathlib import Path

from abduction_tx.cli.reproduce import run_jobs
from abduction_tx.experiments.benchmark import PARTS, record_part
from abduction_tx.experiments.settings import Job
from abduction_tx.hardware import Hardware


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--only", nargs="+", choices=list(PARTS), default=list(PARTS), help="the parts to run")
    add("--device", default="auto", help="auto, cpu, cuda or mps")
    add("--compile", action="store_true", help="also time a compiled step; needs a C++ compiler")
    add("--out", type=Path, default="runs/benchmark", help="the folder for the records (default: %(default)s)")


def run(options: argparse.Namespace) -> int:
    hardware = Hardware(options.device, compile=options.compile)
    jobs = [Job(options.out / f"{name}.json", partial(record_part, name, hardware)) for name in options.only]
    run_jobs("benchmark", jobs)
    return 0

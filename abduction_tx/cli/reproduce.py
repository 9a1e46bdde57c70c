"""The command that runs experiments, from wherever they have got to."""

import argparse
import os
from pathlib import Path
from pkgutil import resolve_name

from abduction_tx.cli.options import HARDWARE_FLAGS, add_flags, given, say
from abduction_tx.config import check_number
from abduction_tx.errors import AbductionError
from abduction_tx.experiments.jobs import Job, Settings, missing, run_jobs
from abduction_tx.experiments.plan import DEFAULT_EXPERIMENTS, EXPERIMENTS
from abduction_tx.hardware import Hardware
from abduction_tx.training.recipes import PRESETS

_GPU_FLAGS = ("minutes", "bundle", "unpack")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [EXPERIMENT ...] [options]"
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    lines = [f"  {name:16} {experiment.summary}" for name, experiment in EXPERIMENTS.items()]
    parser.epilog = "\n".join(["experiments:", *lines, f"  {'gpu':16} check a GPU, and train the paper preset on it"])

    add = parser.add_argument
    add("experiments", nargs="*", metavar="EXPERIMENT", help="listed below (default: table-1 to fine-tuning)")
    add("--preset", choices=PRESETS, help="the recipe that a study, or gpu, starts from (default: its own)")
    add("--seeds", type=int, metavar="N", help="training seeds (default: 3 for studies, and 5 for tpr-grid)")
    add("--results", type=Path, metavar="DIR", help="for records (default: results; for studies, results/reproduce)")
    add("--runs", type=Path, metavar="DIR", help="for run folders (default: runs; for studies, runs/reproduce)")
    add("--accumulate", type=int, default=1, metavar="N", help="parts in which to work through a batch (default: 1)")
    add("--list", action="store_true", help="name the records that are missing, and stop")
    add("--minutes", type=float, metavar="N", help="gpu only: how long this call may take")
    add("--bundle", type=Path, metavar="DIR", help="gpu only: pack what this call made into DIR")
    add("--unpack", type=Path, metavar="DIR", help="gpu only: take in the bundle in DIR")
    add_flags(parser, "hardware", HARDWARE_FLAGS)


def _settings(name: str, options: argparse.Namespace, hardware: Hardware) -> Settings:
    if name not in EXPERIMENTS:
        raise AbductionError(f"there is no experiment {name!r} to run here; use {', '.join(EXPERIMENTS)}, or gpu alone")
    experiment = EXPERIMENTS[name]
    preset = (options.preset or experiment.preset) if experiment.cells else ""
    subfolder = "reproduce" if experiment.cells else ""
    results = (options.results or Path("results", subfolder)) / preset
    runs = (options.runs or Path("runs", subfolder)) / preset
    return Settings(name, results, runs, preset, options.seeds or experiment.seeds, hardware, options.accumulate)


def _run_gpu(options: argparse.Namespace, hardware: Hardware) -> int:
    from abduction_tx.experiments.gpu.job import run as run_job

    return run_job(
        hardware=hardware,
        preset=options.preset or "paper",
        results=options.results or Path("results"),
        runs=options.runs or Path("runs"),
        accumulate=options.accumulate,
        only_list=options.list,
        **{flag: getattr(options, flag) for flag in _GPU_FLAGS},
    )


def run(options: argparse.Namespace) -> int:
    check_number("accumulate", options.accumulate, least=1)
    if options.seeds is not None:
        check_number("seeds", options.seeds, least=1)
    if os.environ.get("WORLD_SIZE", "1") != "1":
        raise AbductionError("reproduce does not run under torchrun; start it once for each GPU, with --device cuda:N")
    hardware = Hardware(**given(options, HARDWARE_FLAGS))
    if options.experiments == ["gpu"]:
        return _run_gpu(options, hardware)
    if unread := [flag for flag in _GPU_FLAGS if getattr(options, flag) is not None]:
        raise AbductionError(f"--{unread[0]} is only for `reproduce gpu`")

    from abduction_tx.experiments.summary import print_summary

    chosen = [_settings(name, options, hardware) for name in options.experiments or DEFAULT_EXPERIMENTS]
    jobs: list[Job] = []
    for settings in chosen:
        jobs += resolve_name(f"abduction_tx.experiments.{EXPERIMENTS[settings.experiment].jobs}")(settings)
    say(f"{len(missing(jobs))} records are missing")
    if options.list:
        for job in missing(jobs):
            print(job.path)
        return 0
    for path in run_jobs(jobs):
        say(f"wrote {path}")
    for settings in chosen:
        if EXPERIMENTS[settings.experiment].cells:
            print_summary(settings)
    return 0

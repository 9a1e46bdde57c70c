"""The command that runs any experiment in the table, from wherever it has got to."""

import argparse
import os
from pathlib import Path

from abduction_tx.cli.options import HARDWARE_FLAGS, add_flags, given, say
from abduction_tx.errors import AbductionError
from abduction_tx.experiments.registry import DEFAULT_EXPERIMENTS, EXPERIMENTS, Experiment, get_experiment
from abduction_tx.experiments.settings import Job, OutOfTime, Settings
from abduction_tx.hardware import Hardware
from abduction_tx.training.recipes import PRESETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [EXPERIMENT ...] [--preset NAME] [options]"
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    lines = [f"  {name:20}  {experiment.summary}" for name, experiment in EXPERIMENTS.items()]
    parser.epilog = "\n".join(["experiments:", *lines])

    default = list(DEFAULT_EXPERIMENTS)
    add = parser.add_argument
    add("experiments", nargs="*", metavar="EXPERIMENT", help=f"listed below (default: {default[0]} to {default[-1]})")
    add("--preset", choices=PRESETS, help="the recipe to start from (default: the experiment's own)")
    add("--seeds", type=int, metavar="N", help="training seeds (default for studies: 3)")
    add("--results", type=Path, metavar="DIR", help="for records (default: results; for studies, results/reproduce)")
    add("--runs", type=Path, metavar="DIR", help="for run folders (default: runs; for studies, runs/reproduce)")
    add("--accumulate", type=int, default=1, metavar="N", help="parts in which to work through a batch (default: 1)")
    add("--list", action="store_true", help="name the records that are missing, and stop")
    add("--minutes", type=float, metavar="N", help="gpu only: how long this call may take")
    add("--bundle", type=Path, metavar="DIR", help="gpu only: pack what this call made into DIR")
    add("--unpack", type=Path, metavar="DIR", help="gpu only: take in the bundle in DIR")
    add_flags(parser, "hardware", HARDWARE_FLAGS)


def _settings(experiment: Experiment, options: argparse.Namespace) -> Settings:
    subfolder = "reproduce" if experiment.is_study else ""
    return Settings(
        results=options.results or Path("results", subfolder),
        runs=options.runs or Path("runs", subfolder),
        hardware=Hardware(**given(options, HARDWARE_FLAGS)),
        preset=options.preset or experiment.preset,
        seeds=options.seeds or experiment.seeds,
        accumulate=options.accumulate,
    )


def _run_studies(names: list[str], settings: Settings, only_list: bool) -> None:
    from abduction_tx.experiments.study import Study, missing, reproduce
    from abduction_tx.experiments.summary import summary_text, write_summary

    preset = settings.preset
    device = str(settings.hardware.torch_device)
    study = Study(preset, settings.results / preset, settings.runs / preset, settings.hardware, settings.accumulate)
    todo = missing(study, names, settings.seeds)
    say(f"{len(todo)} records are missing from {study.results}")
    if only_list:
        for record in todo:
            print(record)
        return
    try:
        for record in reproduce(study, names, settings.seeds):
            say(f"wrote {record}")
    finally:  # studies share records, so any of them may have changed
        studies = [name for name, experiment in EXPERIMENTS.items() if experiment.is_study]
        summaries = {name: write_summary(name, preset, study.results, device) for name in studies}
    for name in names:
        print(name)
        print(summary_text(summaries[name]))


def run_jobs(name: str, jobs: list[Job], only_list: bool = False) -> None:
    "Do the jobs of the experiment `name`, or only print their paths."
    if not jobs:
        say(f"{name}: nothing is left to write")
    for job in jobs:
        if only_list:
            print(job.path)
            continue
        job.path.parent.mkdir(parents=True, exist_ok=True)  # fail before the work, if the place cannot be written
        try:
            job.write(job.path)
            say(f"wrote {job.path}")
        except OutOfTime:
            say(f"left {job.path} for next time")


def _run_gpu(options: argparse.Namespace) -> int:
    from abduction_tx.experiments.gpu.job import run as run_job

    return run_job(
        hardware=Hardware(**given(options, HARDWARE_FLAGS)),
        preset=options.preset or "paper",
        results=options.results or Path("results"),
        runs=options.runs or Path("runs"),
        minutes=options.minutes,
        bundle=options.bundle,
        unpack=options.unpack,
        accumulate=options.accumulate,
        only_list=options.list,
    )


def run(options: argparse.Namespace) -> int:
    experiments = {name: get_experiment(name) for name in options.experiments} or DEFAULT_EXPERIMENTS
    if options.seeds is not None and options.seeds < 1:
        raise AbductionError(f"seeds is {options.seeds}; use 1 or more")
    if os.environ.get("WORLD_SIZE", "1") != "1":
        raise AbductionError("reproduce does not run under torchrun; start it once for each GPU, with --device cuda:N")
    if options.experiments == ["gpu"]:
        return _run_gpu(options)
    if "gpu" in options.experiments:
        raise AbductionError("gpu runs alone; name the other experiments in a command of their own")
    for flag in ("minutes", "bundle", "unpack"):
        if getattr(options, flag) is not None:
            raise AbductionError(f"--{flag} is only for `reproduce gpu`")

    studies: dict[Settings, list[str]] = {}
    for name, experiment in experiments.items():
        if experiment.is_study:
            studies.setdefault(_settings(experiment, options), []).append(name)
    for settings, names in studies.items():
        _run_studies(names, settings, options.list)

    for name, experiment in experiments.items():
        if not experiment.is_study:
            run_jobs(name, experiment.jobs(_settings(experiment, options)), options.list)
    return 0

"""A short form of `reproduce tpr-grid` and `reproduce tpr-cost` that can choose settings and change the budget."""

import argparse
from pathlib import Path

from abduction_tx.cli.reproduce import run_jobs
from abduction_tx.config import check_number
from abduction_tx.experiments.settings import Job


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, default="results/tpr", help="the folder for the records (default: %(default)s)")
    add("--only", default="*", metavar="PATTERN", help="settings to run, such as 'none-tpr-*'")
    add("--steps", type=int, default=3000, help="steps for each model (default: %(default)s)")
    add("--seeds", type=int, default=5, help="seeds for each split (default: %(default)s)")
    add("--cost", action="store_true", help="measure the two forms of matching; train nothing")


def run(options: argparse.Namespace) -> int:
    from abduction_tx.experiments.tpr_grid import Budget, grid_jobs
    from abduction_tx.experiments.tpr_timing import record_cost

    check_number("steps", options.steps, least=1)
    check_number("seeds", options.seeds, least=1)
    if options.cost:
        path = options.out / "cost.json"
        run_jobs("tpr-cost", [] if path.exists() else [Job(path, record_cost)])
    else:
        budget = Budget(options.steps, checkpoints=min(Budget.checkpoints, options.steps), seeds=options.seeds)
        run_jobs("tpr-grid", grid_jobs(options.out, budget, options.only))
    return 0

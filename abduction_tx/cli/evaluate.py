"""A model's score on fresh episodes, and the record that a published figure comes from."""

import argparse
from pathlib import Path

from abduction_tx.cli.options import SEARCH_FLAGS, add_flags, given, say
from abduction_tx.tasks.registry import SHIPPED_MODELS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", required=True, metavar="NAME|DIR", help=f"{', '.join(SHIPPED_MODELS)}, or a folder")
    add("--split", default="test", metavar="NAME", help="the split to draw episodes from (default: test)")
    add("--episodes", type=int, default=500, metavar="N", help="how many to draw (default: 500)")
    add("--files", nargs="+", default=(), metavar="FILE", help="score these files or folders in place of a split")
    add("--solutions", metavar="FILE", help="ARC Prize's file of answers to the challenges in --files")
    add("--families", action="store_true", help="count files named fill_0, fill_1 and so on as one rule")
    add("--device", metavar="NAME", help="auto, cpu, cuda, cuda:N or mps (default: cpu)")
    add("--seed", type=int, default=0, metavar="N", help="decides which episodes are drawn (default: 0)")
    add("--record", type=Path, metavar="OUT.json", help="write the result, with its cost and hardware")
    add_flags(parser, "search (default: the model's best)", SEARCH_FLAGS)


def run(options: argparse.Namespace) -> int:
    from abduction_tx.evaluation import evaluate

    evaluation = evaluate(
        options.model,
        options.split,
        options.episodes,
        files=options.files,
        solutions=options.solutions,
        families=options.families,
        seed=options.seed,
        record=options.record,
        device=options.device,
        **given(options, SEARCH_FLAGS),
    )
    for problem in evaluation.unsuitable:
        say(f"Counted as wrong: {problem}")
    print(evaluation)
    if options.solutions or options.attempts:
        print(evaluation.by_task())
    return 0

"""A flag for every field of the recipe, the network and the hardware."""

import argparse
import os
from pathlib import Path

from abduction_tx.cli.options import HARDWARE_FLAGS, Flag, add_flags, flags_of, given, say
from abduction_tx.hardware import Hardware
from abduction_tx.models.config import ModelConfig
from abduction_tx.sources import total_cost
from abduction_tx.tasks.registry import SHIPPED_MODELS, TASK_NAMES
from abduction_tx.training.recipes import PRESETS, DataOptions, Recipe

_TASKS = (*TASK_NAMES, "words")  # the last has no generator, and needs files
_DATA = flags_of(DataOptions)
_RECIPE = flags_of(Recipe)
_NETWORK = flags_of(ModelConfig)
_LOGGING = {
    "tensorboard": Flag(bool, "also write TensorBoard events, in DIR/tensorboard"),
    "log_every": Flag(int, "steps between lines of metrics.jsonl"),
    "save_every": Flag(float, "seconds between checkpoints"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    presets = "|".join(PRESETS)
    parser.usage = f"%(prog)s [TASK] [--files FILE...] [--init MODEL] --out DIR [--preset {presets}] [options]"
    add = parser.add_argument
    add("task", nargs="?", choices=_TASKS, metavar="TASK", help=f"{', '.join(_TASKS)} (default: by the model or files)")
    add("--files", nargs="+", metavar="FILE", help="learn from these files or folders, not from the task's generator")
    add("--init", metavar="MODEL", help="start from this shipped model or folder, with gentler rates")
    add("--out", type=Path, required=True, metavar="DIR", help="the run's folder; repeat the command to resume")
    add("--preset", default="quick", metavar=presets, help="the recipe to start from (default: quick)")
    add_flags(parser, "training on files", _DATA)
    parser.set_defaults(refuse=parser.error)
    add_flags(parser, "recipe (default: the preset's)", _RECIPE)
    add_flags(parser, "network (default: the preset's)", _NETWORK)
    add_flags(parser, "hardware (may change when a run is resumed)", HARDWARE_FLAGS)
    add_flags(parser, "logging", _LOGGING)


def _spent(cost: dict[str, float]) -> str:
    return f"{cost['steps']:,} steps in {cost['seconds']:,.0f} s"


def run(options: argparse.Namespace) -> int:
    if not (options.task or options.files or options.init):
        options.refuse("give a TASK, --files or --init")

    from abduction_tx.training.loop import train

    hardware = Hardware(**given(options, HARDWARE_FLAGS))
    changes = given(options, _LOGGING | _DATA | _RECIPE | _NETWORK)
    model = train(
        options.task, options.out, options.preset, files=options.files, init=options.init, hardware=hardware, **changes
    )
    if os.environ.get("RANK", "0") == "0":
        folder = f"./{options.out}" if str(options.out) in SHIPPED_MODELS else options.out
        spent = _spent(model.info["cost"])
        if options.init:
            spent += f", or {_spent(total_cost(model.info))} with the runs before"
        say(f"Trained for {spent}. Use it with --model {folder}")
    return 0

"""The parser of `abduction-tx`, its table of commands, and its exit statuses."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from abduction_tx.cli.options import say
from abduction_tx.errors import AbductionError
from abduction_tx.hardware import keep_freed_memory

_COMMANDS = {
    "solve": "Answer the puzzles in files.",
    "train": "Train or fine-tune a model, or resume its run.",
    "evaluate": "Score a model on fresh episodes of its task, or on files.",
    "reproduce": "Run experiments, or go on with them.",
    "lab": "Lay out the tutorial's notebooks and open them in JupyterLab.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        say(f"{self.prog}: {message}; see {self.prog} --help")
        raise SystemExit(2)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        print("abduction-tx", import_module("abduction_tx").__version__)
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="abduction-tx", description="Work out a puzzle's rule from a few examples.")
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        module = import_module(f"abduction_tx.cli.{name}")
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    "Run `abduction-tx` with these arguments, or the process's. Returns the exit status."
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may not have every script
    try:
        options = _parser().parse_args(words)
        if words[0] != "lab":  # every other command computes, and has the process to itself
            keep_freed_memory()
        status = options.run(options)
        sys.stdout.flush()
        return status
    except SystemExit as stop:
        return int(stop.code or 0)
    except AbductionError as error:
        say(f"abduction-tx: {error}")
        return 1
    except KeyboardInterrupt as stop:
        say(f"abduction-tx: {str(stop) or 'interrupted'}")
        return 130
    except BrokenPipeError:  # as in `abduction-tx solve ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        say(f"abduction-tx: {error.filename or 'the output'}: {error.strerror}; choose a place that can be written")
        return 1

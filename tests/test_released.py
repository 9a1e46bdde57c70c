"""What was released keeps working: names, parameters, flags, and the shipped models' answers."""

import importlib
import inspect
import json
import re
from functools import reduce
from pathlib import Path

import pytest

from abduction_tx import load
from abduction_tx.cli import main

FOLDER = Path(__file__).parent / "fixtures" / "released"
NAMES, FLAGS, PREDICTIONS = (json.loads((FOLDER / f"{x}.json").read_text()) for x in ("names", "flags", "predictions"))

# The one default that has changed. None still means no workers on a CPU, and now means enough to feed a CUDA device.
NAMES["abduction_tx:Hardware"][4] = ["workers", "POSITIONAL_OR_KEYWORD", "None"]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_takes_the_arguments_that_it_took(name):
    module, path = name.split(":")
    found = reduce(getattr, path.split("."), importlib.import_module(module))
    if NAMES[name] is None:
        return
    today = dict(inspect.signature(found).parameters)
    order = list(today)
    for place, (argument, kind, *default) in enumerate(NAMES[name]):
        parameter = today.pop(argument)
        assert parameter.kind.name == kind
        if kind == "POSITIONAL_OR_KEYWORD":
            assert order[place] == argument
        if default:
            assert parameter.default is not parameter.empty
            assert default[0] in ("...", repr(parameter.default))
    assert all(added.default is not added.empty or added.kind.name.startswith("VAR") for added in today.values())


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_has_the_flags_that_it_had(command, capsys):
    assert main([command, "--help"]) == 0
    assert set(FLAGS[command]) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_shipped_model_gives_the_answers_that_it_gave(name):
    model = load(name)
    solutions = model.solve_many(model.task.draw(6, "validation", seed=0), "none")
    assert json.loads(json.dumps([solution.predictions for solution in solutions])) == PREDICTIONS[name]

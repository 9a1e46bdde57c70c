"""The shipped models give the answers that they gave when they were released."""

import json
from pathlib import Path

import pytest

from abduction_tx import load

PREDICTIONS = json.loads((Path(__file__).parent / "fixtures/released/predictions.json").read_text())


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_shipped_model_gives_the_answers_that_it_gave(name):
    model = load(name)
    solutions = model.solve_many(model.task.draw(6, "validation", seed=0), "none")
    assert json.loads(json.dumps([solution.predictions for solution in solutions])) == PREDICTIONS[name]

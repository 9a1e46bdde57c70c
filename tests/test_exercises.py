"""Wrong answers are told what is wrong, and every exercise has a solution that is labelled, folded and silent."""

import json
import re
from pathlib import Path

import pytest
import torch

from abduction_tx.exercises import exercise, expect

NBS = Path(__file__).parent.parent / "nbs"
NOTEBOOKS = [path for path in NBS.rglob("*.ipynb") if path.parent.name[0] != "."]


def code_cells(path):
    return [cell for cell in json.loads(path.read_text("utf-8"))["cells"] if cell["cell_type"] == "code"]


@pytest.mark.parametrize(
    "path", sorted(path for path in NOTEBOOKS if "@exercise" in path.read_text("utf-8")), ids=lambda path: path.name
)
def test_every_exercise_has_a_solution_that_gives_nothing_away(path):
    checks, solved = [], []
    for cell in code_cells(path):
        source = "".join(cell["source"])
        checks += re.findall(r"^@exercise\ndef (\w+)", source, flags=re.M)
        if names := re.findall(r"^@(\w+)\.solution$", source, flags=re.M):
            solved += names
            assert source.startswith("# @title Solution"), cell["id"]
            assert cell["metadata"].get("jupyter", {}).get("source_hidden"), cell["id"]
            assert not cell["outputs"], cell["id"]
    assert checks and sorted(checks) == sorted(solved)


@exercise
def check_double(double):
    expect(double(torch.tensor([1.0, 3.0])), [2.0, 6.0], "twice 1 and 3")
    assert double(torch.ones(2, 5)).shape == (2, 5), "the shape must stay as it is"


def misspelt(numbers):
    return numbers.twice()


WRONG = {
    "Not written yet": lambda numbers: ...,
    "expected [2, 6], but got [1, 9]": lambda numbers: numbers**2,
    "expected the shape [2], but got []": lambda numbers: 2 * numbers.sum(),
    "expected numbers, but got 'two'": lambda numbers: "two",
    "the shape must stay as it is": lambda numbers: 2 * numbers.flatten(),
    "in the line: return numbers.twice()": misspelt,
    "It was given: a tensor of float32 with the shape [2]": lambda numbers: numbers @ torch.ones(3),
    "your function stopped": lambda numbers: numbers.long().softmax(0),  # torch calls this not implemented
    "every number is off by 1000": lambda numbers: 2 * numbers + 1000,
    "every number is multiplied by -1": lambda numbers: -2 * numbers,
    "the check cannot use your answer, [[2.0, 2.0": lambda numbers: (2 * numbers).tolist(),
}


@pytest.mark.parametrize("words", WRONG)
def test_a_wrong_attempt_is_told_why_and_cannot_stand_as_a_solution(words):
    assert words in check_double.verdict(WRONG[words])
    with pytest.raises((AssertionError, NotImplementedError)):
        check_double.solution(WRONG[words])


def test_a_right_attempt_is_told_so(capsys):
    check_double(check_double.solution(lambda numbers: numbers + numbers))
    assert capsys.readouterr().out == "✓ Right.\n"


def test_a_log_density_is_not_right_merely_for_having_the_right_gradient():
    cells = {cell["id"]: "".join(cell["source"]) for cell in code_cells(NBS / "1_core/03_denoising_attention.ipynb")}
    names = {}
    for cell in ("imports", "chapter-imports", "bias", "game", "integral", "exercise-2", "solution-2"):
        exec(cells[cell], names)
    changes = {
        "expected the shape [4], but got []": lambda right: right.sum() + 1000,
        "log p(u): expected": lambda right: right + 1000,
        "no gradient reaches": torch.Tensor.detach,
        "expected a tensor": torch.Tensor.tolist,
    }
    for words, change in changes.items():
        verdict = names["check_log_density"].verdict(lambda *given, f=change: f(names["log_density_solution"](*given)))
        assert words in verdict

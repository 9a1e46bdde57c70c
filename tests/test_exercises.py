"""Wrong answers are told what is wrong, and every exercise has a solution that is labelled, folded and silent."""

import functools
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


# For each of the first chapters, the cells that its exercises need. None of them trains or draws.
SETUP = {
    "00_one_page": [],
    "01_background": [],
    "02_dirichlet_processes": ["imports", "chapter-imports", "stick"],
    "03_denoising_attention": ["imports", "chapter-imports", "denoise", "bias", "integral"],
    "04_nvib_kl": ["chapter-imports"],
}
MISTAKES = {
    "a scalar": lambda right: right.sum() + 1000,
    "a constant added": lambda right: right + 0.5,
    "the wrong sign": lambda right: -right,
    "doubled": lambda right: 2 * right,
    "zeros": torch.zeros_like,
    "an extra axis": lambda right: right[None],
    "not a number": lambda right: right * torch.nan,
    "words": lambda right: "right",
}


@functools.cache
def solved_exercises(chapter):
    "Each check of a chapter, with the course's solution to it."
    names = {"torch": torch, "exercise": exercise, "expect": expect}
    solved = {}
    for cell in code_cells(NBS / "1_core" / f"{chapter}.ipynb"):
        source = "".join(cell["source"])
        if cell["id"] in SETUP[chapter] or cell["id"].startswith(("exercise-", "solution-")):
            exec(source, names)
        for check, solution in re.findall(r"^@(\w+)\.solution\ndef (\w+)", source, flags=re.M):
            solved[check] = names[check], names[solution]
    return solved


def spoiled(solution, mistake):
    return lambda *given: mistake(torch.as_tensor(solution(*given)))


@pytest.mark.parametrize("chapter", SETUP)
def test_typical_mistakes_get_a_message_about_the_answer(chapter):
    assert len(solved_exercises(chapter)) >= 2
    for name, (check, solution) in solved_exercises(chapter).items():
        attempts = {words: spoiled(solution, mistake) for words, mistake in MISTAKES.items()}
        attempts["the input, unchanged"] = lambda first, *others: first
        for words, attempt in attempts.items():
            verdict = check.verdict(attempt)
            assert re.match("✗ Not right yet: .*(expected|must be|no gradient)", verdict), (name, words, verdict)


@pytest.mark.parametrize(
    ("chapter", "name"),
    [("02_dirichlet_processes", "check_draw_weights"), ("03_denoising_attention", "check_log_density")],
)
def test_right_numbers_without_a_gradient_are_refused(chapter, name):
    check, solution = solved_exercises(chapter)[name]
    assert "no gradient reaches" in check.verdict(spoiled(solution, torch.Tensor.detach))

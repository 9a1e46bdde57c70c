"""Checks that mark a reader's function, and that hold the course's own solutions to the same test."""

import reprlib
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor


def _brief(numbers: Tensor) -> str:
    shown = ", ".join(f"{number:.5g}" for number in numbers.flatten().tolist())
    return shown if numbers.ndim == 0 else f"[{shown}]"


def as_numbers(answer: Any, what: str) -> Tensor:
    "A number, list, array or tensor as a tensor of float64. `what` names the case for the reader."
    try:
        return torch.as_tensor(answer, dtype=torch.float64)
    except (TypeError, ValueError, RuntimeError):
        raise AssertionError(f"{what}: expected numbers, but got {_describe(answer)}") from None


def expect_shape(got: Any, shape: Sequence[int], what: str) -> None:
    "Assert that an answer is a tensor of this shape."
    if not isinstance(got, Tensor):
        raise AssertionError(f"{what}: expected a tensor, but got {_describe(got)}")
    if list(got.shape) != list(shape):
        raise AssertionError(f"{what}: expected the shape {list(shape)}, but got {list(got.shape)}")


def expect(got: Any, wanted: Any, what: str, tolerance: float = 1e-4) -> None:
    "Assert that numbers, lists, arrays or tensors agree."
    got = as_numbers(got, what)
    wanted = torch.as_tensor(wanted, dtype=torch.float64)
    expect_shape(got, wanted.shape, what)
    wrong = ~torch.isclose(got, wanted, rtol=tolerance, atol=tolerance)
    if not wrong.any():
        return
    pattern = _pattern(got, wanted)
    if wanted.numel() > 6:  # too many to show, so point at one
        place = tuple(wrong.nonzero()[0].tolist())
        what, got, wanted = f"{what}, at {list(place)}", got[place], wanted[place]
    raise AssertionError(f"{what}: expected {_brief(wanted)}, but got {_brief(got)}{pattern}")


def _pattern(got: Tensor, wanted: Tensor) -> str:
    "What all the wrong numbers have in common, if anything."
    for words, errors in [("off by", got - wanted), ("multiplied by", got / wanted)]:
        if len(wanted.unique()) > 1 and torch.allclose(errors, errors.mean(), rtol=1e-3):
            return f" (every number is {words} {errors.mean():.4g})"
    return ""


Function = Callable[..., Any]


@dataclass(frozen=True)
class Exercise:
    "A `test` that takes a function and asserts things about it. Call this with an attempt to have it marked."

    test: Callable[[Function], None]

    def __call__(self, attempt: Function) -> None:
        print(self.verdict(attempt))

    def verdict(self, attempt: Function) -> str:
        "Not written yet, what is wrong, or right."
        try:
            self._run(attempt)
        except NotImplementedError:
            return "✎ Not written yet: make the function return its answer, and run this cell again."
        except AssertionError as error:
            return f"✗ Not right yet: {str(error) or traceback.extract_tb(error.__traceback__)[-1].line}"
        except Exception as error:
            return f"✗ The check could not start ({error}). Run the cells above it first."
        return "✓ Right."

    def solution(self, function: Function) -> Function:
        "A decorator for the course's own answer, which raises unless that is right."
        self._run(function)
        return function

    def _run(self, attempt: Function) -> None:
        answers: list[Any] = []  # the last is the one under test

        def answered(*arguments: Any, **options: Any) -> Any:
            answers.clear()
            try:
                answer = attempt(*arguments, **options)
            except Exception as error:
                if isinstance(error, NotImplementedError) and not str(error):  # the reader's; torch's has a message
                    raise
                raise AssertionError(_failure(error, attempt, arguments)) from error
            if answer is None or answer is ...:
                raise NotImplementedError("the function returns nothing")
            answers.append(answer)
            return answer

        with torch.random.fork_rng([]):  # the same verdict every time, and no effect on the chapter's random numbers
            torch.default_generator.manual_seed(0)
            try:
                self.test(answered)
            except Exception as error:
                if isinstance(error, AssertionError) or not answers:
                    raise
                raise AssertionError(f"the check cannot use your answer, {_describe(answers[-1])}") from error


def _describe(answer: Any) -> str:
    if isinstance(answer, Tensor):
        return f"a tensor of {str(answer.dtype).removeprefix('torch.')} with the shape {list(answer.shape)}"
    return reprlib.repr(answer)


def _failure(error: Exception, attempt: Function, arguments: Sequence[Any]) -> str:
    "Where an attempt stopped, what it had been given, and why."
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line for frame in frames if frame.name == getattr(attempt, "__name__", None)]
    place = f" in the line: {lines[-1]}" if lines else ""
    given = "; ".join(map(_describe, arguments)) or "nothing"
    return f"your function stopped{place}\n  It was given: {given}\n  The reason: {error}"


def exercise(test: Callable[[Function], None]) -> Exercise:
    """A decorator that turns a test of a function into a check for the reader, which prints a verdict and never raises.

    Our own answer goes in a cell titled `# @title Solution`, under `@check.solution` and with a name of its own. GitHub
    folds no cells, so solutions come after all of a chapter's exercises.
    """
    return Exercise(test)

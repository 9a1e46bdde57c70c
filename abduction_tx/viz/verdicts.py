"""The sentences about a solution, which every display shares."""

from collections.abc import Iterator, Sequence
from typing import Any


def percent(chance: float) -> str:
    "An estimate is never rounded to certainty."
    if chance > 0.99:
        return "over 99%"
    return "under 1%" if chance < 0.01 else f"{chance:.0%}"


def headline(solution: Any) -> str:
    "How likely each prediction is to be wholly right."
    label = "Confidence" if len(solution.confidence) == 1 else "Confidence, query by query"
    return f"{label}: {', '.join(map(percent, solution.confidence))}"


def _which(concerned: Sequence[Any]) -> str:
    "Names the queries that a sentence concerns, unless it concerns them all."
    numbers = [str(number) for number, flag in enumerate(concerned, 1) if flag]
    return f" for query {' and '.join(numbers)}" if any(concerned) and not all(concerned) else ""


def remarks(solution: Any) -> Iterator[str]:
    "Where the predictions come from, and how many are right if any answer is known."
    inferred = [not taken for taken in solution.from_example]
    if any(solution.from_example):
        yield f"The answer{_which(solution.from_example)} is taken from an example with the same input."
    if solution.chain:
        yield f"Hypothesis{_which(solution.intermediates)}: {', then '.join(solution.chain)}."
    after = {0: "", 1: " after 1 search step"}.get(solution.steps, f" after {solution.steps} search steps")
    if any(inferred) and solution.explains_examples:
        yield f"The hypothesis explains every example{after}."
    elif any(inferred):
        yield f"The hypothesis does not explain the examples{after}, so the prediction{_which(inferred)} is a guess."

    queries = zip(solution.episode.queries, solution.attempts, strict=True)
    known = [(query.output, attempts) for query, attempts in queries if query.output is not None]
    right = sum(answer == attempts[0] for answer, attempts in known)
    later = [attempts.index(answer) + 1 for answer, attempts in known if answer in attempts[1:]]
    if len(known) > 1:
        rescued = f", and a later attempt at {len(later)} more" if later else ""
        yield f"{right} of {len(known)} predictions are right{rescued}."
    elif later:
        yield f"The prediction is wrong, but attempt {later[0]} is right."
    elif known:
        yield "The prediction is right." if right else "The prediction is wrong."

"""The sentences on confidence, on the examples and on the known answers, which every display shares."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from abduction_tx.solutions import Solution


def percent(chance: float) -> str:
    "An estimate is never rounded to certainty."
    if chance > 0.99:
        return "over 99%"
    if chance < 0.01:
        return "under 1%"
    return f"{chance:.0%}"


def headline(solution: "Solution") -> str:
    "How likely each prediction is to be wholly right, or nothing if that was not estimated."
    chances = [percent(chance) for chance in solution.confidence]
    if not chances:
        return ""
    if len(chances) == 1:
        return f"Confidence: {chances[0]}"
    return f"Confidence, query by query: {', '.join(chances)}"


def explanation(solution: "Solution") -> str:
    "A sentence on whether the hypothesis reproduces the examples."
    after = ""
    if solution.steps:
        after = " after 1 search step" if solution.steps == 1 else f" after {solution.steps} search steps"
    if all(solution.from_example):
        return "The answer is taken from an example with the same input."
    if solution.explains_examples:
        return f"The hypothesis explains every example{after}."
    return f"The hypothesis does not explain the examples{after}, so the prediction is a guess."


def marking(solution: "Solution") -> str:
    "A sentence on how many predictions are right, or nothing if no answer is known."
    marks = []
    later_attempts = []  # the numbers of those that are right
    for index, query in enumerate(solution.episode.queries):
        if query.output is None:
            continue
        marks.append(solution.predictions[index] == query.output)
        if solution.attempts and query.output in solution.attempts[index][1:]:
            later_attempts.append(solution.attempts[index].index(query.output) + 1)
    if not marks:
        return ""
    if len(marks) > 1:
        rescued = f", and a later attempt at {len(later_attempts)} more" if later_attempts else ""
        return f"{sum(marks)} of {len(marks)} predictions are right{rescued}."
    if later_attempts:
        return f"The prediction is wrong, but attempt {later_attempts[0]} is right."
    return "The prediction is right." if marks[0] else "The prediction is wrong."

"""A mark for every query of an episode, and `Evaluation`, which adds marks up."""

# An answer is right only if all of it is, since copying the input already gets most cells right. The unit of the
# standard error is the episode, because its queries lean on one hypothesis, and stand or fall together.

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.progress import progress_bar
from abduction_tx.search.base import Search
from abduction_tx.solutions import Solution
from abduction_tx.solving import Model

SCORING: dict[str, Any] = {"look_up": False}  # a score is the network's, also where a query repeats an example


@dataclass(frozen=True)
class QueryMark:
    "How one query went. The defaults are for one that could not be tried."

    confidence: float = 0.0
    right: bool = False  # is the first answer wholly right?
    among_attempts: bool = False  # is any of the attempts?


@dataclass(frozen=True)
class Mark:
    "How one episode went."

    id: str
    queries: tuple[QueryMark, ...] = (QueryMark(),)
    explained: bool = False
    steps: int = 0
    problem: str = ""  # why the episode could not be tried


def has_answers(episode: Episode) -> bool:
    return all(query.output is not None for query in episode.queries)


def mark(solution: Solution) -> Mark:
    "Of a solution whose episode has its answers."
    if not has_answers(solution.episode):
        raise AbductionError("scoring needs an answer for every query")
    queries = []
    for number, query in enumerate(solution.episode.queries):
        right = solution.predictions[number] == query.output
        among_attempts = query.output in solution.attempts[number]
        queries.append(QueryMark(solution.confidence[number], right, among_attempts))
    return Mark(solution.episode.id, tuple(queries), solution.explains_examples, solution.steps)


def mark_episodes(
    model: Model,
    episodes: Sequence[Episode],
    search: str | Search | None = None,
    *,
    progress: bool = False,
    **options: Any,
) -> list[Mark]:
    "Solve episodes that have answers, and mark each. One that does not fit is wrong. `options` go to the search."
    marks = []
    with progress_bar(len(episodes), "episode", show=progress) as bar:
        for episode, result in zip(episodes, model.solve_many(episodes, search, **SCORING | options), strict=True):
            if isinstance(result, AbductionError):
                marks.append(Mark(episode.id, (QueryMark(),) * max(1, len(episode.queries)), problem=str(result)))
            else:
                marks.append(mark(result))
            bar.update()
    return marks


@dataclass(frozen=True)
class Evaluation:
    "The score of a set of solutions."

    episodes: int
    accuracy: float  # the share of an episode's queries that are wholly right, averaged over episodes
    standard_error: float  # over episodes
    explained: float  # the share of episodes whose examples are all reproduced
    explained_but_wrong: float  # of those, the share with a wrong answer
    mean_steps: float
    by_rule: dict[str, list[float]]  # [accuracy, episodes]
    unsuitable: tuple[str, ...] = ()  # for each episode that counts as wrong without a try: where it is, and why
    solved: float = 0.0  # the share of episodes that have every query right
    attempts: int = 1
    accuracy_in_attempts: float = 0.0  # in these two, a query is right if any of its attempts is
    solved_in_attempts: float = 0.0
    right_if_confident: float = 0.0  # of the answers with a confidence of 0.8 or more, the share that are right
    confident_if_right: float = 0.0  # and the share of all right answers that they hold

    def __str__(self) -> str:
        text = (
            f"{self.accuracy:.1%} ± {self.standard_error:.1%} right on {self.episodes} episodes; "
            f"{self.explained:.1%} explained, of which {self.explained_but_wrong:.1%} have a wrong answer"
        )
        if self.unsuitable:
            text += f"; {len(self.unsuitable)} unsuitable, counted as wrong"
        if self.attempts > 1:
            text += f"; {self.accuracy_in_attempts:.1%} right in one of {self.attempts} attempts"
        return text

    def by_task(self) -> str:
        "The stricter count, in which an episode needs every query right."
        text = f"Tasks with every test input right: {self.solved:.1%} at the first answer"
        if self.attempts > 1:
            text += f", {self.solved_in_attempts:.1%} in {self.attempts} attempts"
        return text


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0.0


def add_up(marks: Sequence[Mark], attempts: int = 1) -> Evaluation:
    "The score of episodes that were allowed so many `attempts`. An episode's rule is its id, up to any `#`."
    if not marks:
        raise AbductionError("scoring needs at least one solution")
    count = len(marks)
    shares = [_mean([query.right for query in each.queries]) for each in marks]
    shares_in_attempts = [_mean([query.among_attempts for query in each.queries]) for each in marks]
    accuracy = _mean(shares)
    variance = sum((share - accuracy) ** 2 for share in shares) / max(count - 1, 1)
    explained = [share for each, share in zip(marks, shares, strict=True) if each.explained]
    queries = [query for each in marks for query in each.queries]
    by_rule = defaultdict(list)
    for each, share in zip(marks, shares, strict=True):
        by_rule[each.id.partition("#")[0]].append(share)
    return Evaluation(
        episodes=count,
        accuracy=accuracy,
        standard_error=math.sqrt(variance / count),
        explained=len(explained) / count,
        explained_but_wrong=_mean([share < 1 for share in explained]),
        mean_steps=_mean([each.steps for each in marks]),
        by_rule={rule: [round(_mean(its), 4), len(its)] for rule, its in sorted(by_rule.items())},
        unsuitable=tuple(each.problem for each in marks if each.problem),
        solved=shares.count(1) / count,
        attempts=attempts,
        accuracy_in_attempts=_mean(shares_in_attempts),
        solved_in_attempts=shares_in_attempts.count(1) / count,
        right_if_confident=_mean([query.right for query in queries if query.confidence >= 0.8]),
        confident_if_right=_mean([query.confidence >= 0.8 for query in queries if query.right]),
    )

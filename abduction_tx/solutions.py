"""`Solution`: the voters' answers in an episode's own terms, with the reasons to believe or to doubt them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import accumulate, combinations, islice, product
from typing import NamedTuple

from torch import Tensor

from abduction_tx.checkpoints import Checkpoint
from abduction_tx.confidence import GUESS, NO_ANSWER, Signs, calibration_of, confidence, signs_of
from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.hypothesis import UNNAMED, Frame, Hypothesis, Part
from abduction_tx.readings import unit_name
from abduction_tx.search.chain import REFINED
from abduction_tx.search.endings import OWN
from abduction_tx.search.options import Voting
from abduction_tx.search.voting import Voter, rank
from abduction_tx.symbols import UNKNOWN, Renaming, are_all_new, cells_of, renamed
from abduction_tx.tasks.base import Task


@dataclass(frozen=True)
class Solution:
    "What a model makes of an episode. The first five tuples have an entry for each query."

    episode: Episode
    predictions: tuple[Item, ...]
    confidence: tuple[float, ...] = field(compare=False)  # the chance that a prediction is wholly right
    attempts: tuple[tuple[Item, ...], ...]  # different answers, the prediction first
    from_example: tuple[bool, ...]  # is the query an example's input, and the prediction that example's output?
    intermediates: tuple[tuple[Item, ...], ...]  # the rows between a chain's steps; none if no chain gave the answer
    chain: tuple[str, ...]  # a name for each of those steps
    explains_examples: bool  # do the hypotheses behind the predictions reproduce every example?
    example_predictions: tuple[Item, ...]  # by one that does not, if there is one; in the episode's order
    warnings: tuple[str, ...]  # reasons to distrust the predictions, such as a word that no example shows
    search: str
    steps: int  # gradient steps taken, in all views
    hypothesis: Hypothesis = field(repr=False, compare=False)  # the one behind the first prediction
    signs: tuple[Signs, ...] = field(repr=False, compare=False)  # from which the confidence was estimated
    reading: str = ""  # what was taken for one symbol, such as "letters", if they had to be renamed

    @property
    def correct(self) -> bool | None:
        "Is every known answer matched? `None` if the episode gives no answer."
        pairs = zip(self.predictions, self.episode.queries, strict=True)
        marks = [prediction == query.output for prediction, query in pairs if query.output is not None]
        return all(marks) if marks else None

    def _repr_html_(self) -> str:
        from abduction_tx.viz.html import solution_html

        return solution_html(self)


def _items(task: Task, known: Episode, voter: Voter, rows: Tensor) -> list[Item]:
    "A voter's `rows`, one for each pair, as the episode writes them."
    pairs = zip(task.redraw(rows, voter.view.undo).tolist(), known.examples + known.queries, strict=True)
    return [task.decode(symbols, known, pair) for symbols, pair in pairs]


def _fitted(task: Task, known: Episode, voter: Voter) -> dict[Pair, Item]:
    "What a voter makes of each example."
    return dict(zip(known.examples, _items(task, known, voter, voter.answer.outputs), strict=False))


def _mistakes(fitted: dict[Pair, Item]) -> int:
    return sum(output != example.output for example, output in fitted.items())


def _chain_names(task: Task, known: Episode, voter: Voter) -> tuple[str, ...]:
    "A step of a chain keeps its name only if it did to the examples what the name says."
    before = [example.input for example in known.examples]
    names = []
    for name, rows in zip(voter.answer.found.names, (*voter.answer.between, voter.answer.outputs), strict=False):
        after = _items(task, known, voter, rows)[: len(before)]
        rule = name.removesuffix(REFINED)
        apt = rule == OWN or all(map(partial(task.follows, rule), before, after))
        names.append(name if apt else UNNAMED)
        before = after
    return tuple(names)


def _hypothesis(checkpoint: Checkpoint, known: Episode, voter: Voter, frame: Frame) -> Hypothesis:
    found = voter.answer.found
    mixtures = tuple(mixture[0] for mixture in (*found.before, found.hypothesis))
    names = _chain_names(checkpoint.task, known, voter) or ("",) * len(mixtures)
    return Hypothesis(checkpoint, (Part(frame, mixtures, names),))


def _contradictions(episode: Episode) -> list[str]:
    return [
        f"examples {first} and {second} contradict each other: they have the same input and different outputs"
        for (first, one), (second, other) in combinations(enumerate(episode.examples, 1), 2)
        if one.input == other.input and one.output != other.output
    ]


class _Reply(NamedTuple):
    "All that is said about one query."

    attempts: tuple[Item, ...]
    confidence: float
    doubts: list[str]
    between: tuple[Item, ...]
    from_example: bool
    voter: Voter
    signs: Signs


def _reply(checkpoint: Checkpoint, known: Episode, voters: list[Voter], number: int, voting: Voting) -> _Reply:
    task, query = checkpoint.task, known.queries[number]
    pair = len(known.examples) + number
    ranked = rank(task, checkpoint.network.adapter, voters, pair, runners_up=4 * (voting.attempts - 1))
    answers = [task.decode(answer.symbols.tolist(), known, query) for answer in ranked]
    winner = ranked[0].voter
    signs = signs_of(ranked[0], voters)
    chance = confidence(signs, calibration_of(checkpoint.info))
    between = tuple(_items(task, known, winner, rows)[pair] for rows in winner.answer.between)
    return _Reply(tuple(answers), chance, task.doubts(known, query, answers[0]), between, False, winner, signs)


def _in_symbols(episode: Episode, renaming: Renaming, given: Item, replies: Iterator[_Reply]) -> _Reply:
    "The next replies, one for each layer of the input `given`, as one. An answer that can be written comes first."
    layers = list(islice(replies, len(renaming.colours(given, given))))
    answers = [renaming.restore(each, given) for each in product(*(layer.attempts for layer in layers))]
    whole = [answer for answer in answers if not any(UNKNOWN in str(cell) for cell in cells_of(answer))]
    chance = min(layer.confidence for layer in layers)
    doubts = list(dict.fromkeys(doubt for layer in layers for doubt in layer.doubts))
    if are_all_new(episode, renaming):
        doubts.append("most outputs have a symbol of their own; the model moves symbols, and cannot work out new ones")
    elif not whole:
        doubts.append("the answer needs a symbol that is not in the input, and that the examples do not add")
    return layers[0]._replace(
        attempts=tuple(whole or answers),
        confidence=chance if answers[0] in whole else min(chance, GUESS),
        doubts=doubts,
        between=tuple(renaming.restore(each, given) for each in zip(*(each.between for each in layers), strict=False)),
    )


def _looked_up(episode: Episode, query: Pair, reply: _Reply) -> _Reply:
    "A query that is an example's input gets that example's output."
    examples = episode.canonical().examples
    shown = Counter(example.output or () for example in examples if example.input == query.input)
    if not shown:
        return reply
    attempts = (*(output for output, _ in shown.most_common()), *reply.attempts)
    chance = GUESS if _contradictions(episode) else 1.0
    return reply._replace(attempts=attempts, confidence=chance, doubts=[], between=(), from_example=True)


def _limited(reply: _Reply, explains: bool) -> float:
    "The confidence, within the limits that stand above the regression."
    if reply.doubts:
        return min(reply.confidence, NO_ANSWER)
    return reply.confidence if explains or reply.from_example else min(reply.confidence, GUESS)


def _voted(
    checkpoint: Checkpoint,
    episode: Episode,
    voters: list[Voter],
    search: str,
    voting: Voting,
    renaming: Renaming | None,
) -> Solution:
    "Each query goes to the answer that the `voters` find likeliest."
    task, colours = checkpoint.task, renamed(episode, renaming)
    known = colours.canonical()
    replies = [_reply(checkpoint, known, voters, number, voting) for number in range(len(known.queries))]
    winners = list(dict.fromkeys(reply.voter for reply in replies))
    worst = max(winners, key=lambda winner: _mistakes(_fitted(task, known, winner)))
    fitted = _fitted(task, known, worst)
    example_predictions = [fitted[example] for example in colours.examples]

    def hypothesis_of(voter: Voter) -> Hypothesis:
        return _hypothesis(checkpoint, known, voter, Frame(episode.canonical(), voter.view, renaming))

    if renaming:
        layers = iter(replies)
        replies = [_in_symbols(episode, renaming, query.input, layers) for query in episode.queries]
        example_predictions = list(map(hypothesis_of(worst), (example.input for example in episode.examples)))
    if voting.look_up:
        replies = list(map(partial(_looked_up, episode), episode.queries, replies))
    explains = example_predictions == [example.output for example in episode.examples]
    chains = [reply.voter for reply in replies if reply.voter.answer.found.names and not reply.from_example]
    doubts = [f"query {number}: {doubt}" for number, reply in enumerate(replies, 1) for doubt in reply.doubts]
    return Solution(
        episode,
        predictions=tuple(reply.attempts[0] for reply in replies),
        confidence=tuple(_limited(reply, explains) for reply in replies),
        attempts=tuple(tuple(dict.fromkeys(reply.attempts))[: voting.attempts] for reply in replies),
        from_example=tuple(reply.from_example for reply in replies),
        intermediates=tuple(reply.between for reply in replies),
        chain=_chain_names(task, known, chains[0]) if chains else (),
        explains_examples=explains,
        example_predictions=tuple(example_predictions),
        warnings=(*_contradictions(episode), *doubts),
        search=search,
        steps=sum(voter.answer.found.steps for voter in voters),
        hypothesis=hypothesis_of(winners[0]),
        signs=tuple(reply.signs for reply in replies),
        reading=unit_name(episode, renaming) if renaming else "",
    )


def _stages(start: Hypothesis, item: Item) -> list[Item]:
    "An input, and what each step but the last in turn makes of it."
    return list(accumulate(start.steps[:-1], lambda item, step: step(item), initial=item))


def before_last_step(start: Hypothesis, episode: Episode) -> Episode:
    "The episode that is left for the last step of `start`."

    def moved(pairs: tuple[Pair, ...]) -> tuple[Pair, ...]:
        return tuple(Pair(_stages(start, pair.input)[-1], pair.output) for pair in pairs)

    return replace(episode, examples=moved(episode.examples), queries=moved(episode.queries))


def make_solution(
    checkpoint: Checkpoint,
    episode: Episode,
    voters: list[Voter],
    search: str,
    voting: Voting = Voting(),
    start: Hypothesis | None = None,
    renaming: Renaming | None = None,
) -> Solution:
    "The `voters`' solution. After a `start` of several steps they found only the end of it."
    if start is None or len(start.steps) == 1:
        return _voted(checkpoint, episode, voters, search, voting, renaming)
    end = _voted(checkpoint, before_last_step(start, episode), voters, search, voting, renaming)
    hypothesis = reduce(Hypothesis.then, [*start.steps[:-1], end.hypothesis])
    queries = zip(episode.queries, end.intermediates, strict=True)
    intermediates = tuple((*_stages(start, query.input)[1:], *later) for query, later in queries)
    chain = tuple(step.name or UNNAMED for step in hypothesis.steps)
    return replace(end, episode=episode, hypothesis=hypothesis, intermediates=intermediates, chain=chain)

"""`Model` and `Solution`: from an episode to an answer, the same way every time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from abduction_tx.checkpoints import Checkpoint, load_checkpoint, save_checkpoint
from abduction_tx.confidence import Calibration, Signs, calibration_of, confidence, signs_of
from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.hardware import choose_device
from abduction_tx.models.base import Network
from abduction_tx.models.blocks import fuse_attention
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.progress import Bar, progress_bar
from abduction_tx.search.base import Chain, Search
from abduction_tx.search.config import SearchConfig
from abduction_tx.search.names import checked_names
from abduction_tx.search.panel import convene, episodes_at_once
from abduction_tx.search.registry import SEARCHES, search_class
from abduction_tx.search.voters import Viewed, Voter, examples_of, hold_out, make_voters
from abduction_tx.search.voting import rank
from abduction_tx.tasks.base import Batch, Task
from abduction_tx.tasks.views import View


@dataclass(frozen=True)
class Solution:
    "What a model makes of an episode."

    episode: Episode
    predictions: tuple[Item, ...]  # one per query
    explains_examples: bool  # does the final hypothesis reproduce every example?
    example_predictions: tuple[Item, ...]  # one per example, in the episode's order
    search: str  # the method used
    steps: int  # gradient steps taken
    hypotheses: tuple[Mixture, ...] = field(repr=False, compare=False)  # one, or a chain's in turn
    chain: tuple[str, ...] = ()  # a name for each step of a chain
    intermediates: tuple[tuple[Item, ...], ...] = ()  # for each query, the rows between those steps
    warnings: tuple[str, ...] = ()  # reasons to distrust the predictions, such as a word that no example shows
    confidence: tuple[float, ...] = field(default=(), compare=False)  # the chance that each prediction is wholly right
    attempts: tuple[tuple[Item, ...], ...] = ()  # for each query, different answers, the prediction first
    view: View = field(default=View(), repr=False)  # of the episode, to which `hypotheses` apply
    signs: tuple[Signs, ...] = field(default=(), repr=False, compare=False)  # from which the confidence was estimated

    @property
    def correct(self) -> bool | None:
        "Is every known answer matched? `None` if the episode gives no answer."
        pairs = zip(self.predictions, self.episode.queries, strict=True)
        marks = [prediction == query.output for prediction, query in pairs if query.output is not None]
        return all(marks) if marks else None

    def _repr_html_(self) -> str:
        from abduction_tx.viz.html import solution_html

        return solution_html(self)


class _Teller(NamedTuple):
    "What it takes to put a vote in an episode's own terms."

    network: Network
    task: Task
    calibration: Calibration
    search: str
    attempts: int = 1

    def items(self, rows: Tensor, view: View, known: Episode) -> list[Item]:
        pairs = zip(self.task.redraw(rows, view.undo).tolist(), known.examples + known.queries, strict=True)
        return [self.task.decode(symbols, known, pair) for symbols, pair in pairs]

    def solution(self, episode: Episode, voters: list[Voter]) -> Solution:
        known = episode.canonical()
        shown = len(known.examples)
        firsts, attempts = [], []
        for pair, query in enumerate(known.queries, shown):
            ranked = rank(self.task, self.network.adapter, voters, pair, runners_up=4 * (self.attempts - 1))
            answers = dict.fromkeys(self.task.decode(answer.symbols.tolist(), known, query) for answer in ranked)
            firsts.append(ranked[0])
            attempts.append(tuple(answers)[: self.attempts])
        winner = firsts[0].voter
        *between, last = (self.items(rows, winner.episode.view, known) for rows in winner.stages)
        stages = [[example.input for example in known.examples], *(rows[:shown] for rows in (*between, last))]
        fitted: dict[Pair, Item] = dict(zip(known.examples, last[:shown], strict=True))
        predictions = tuple(answers[0] for answers in attempts)
        signs = tuple(signs_of(first, voters) for first in firsts)
        return Solution(
            episode,
            predictions,
            explains_examples=all(output == example.output for example, output in fitted.items()),
            example_predictions=tuple(fitted[example] for example in episode.examples),
            search=self.search,
            steps=sum(voter.chain.steps for voter in voters),
            hypotheses=tuple(link[0] for link in winner.chain.links),
            chain=checked_names(self.task, winner.chain.names, stages),
            intermediates=tuple(zip(*(stage[shown:] for stage in between), strict=True)),
            warnings=tuple(self.task.warnings(known, predictions)),
            confidence=tuple(confidence(each, self.calibration) for each in signs),
            attempts=tuple(attempts),
            view=winner.episode.view,
            signs=signs,
        )


@torch.no_grad()
def apply_chains(
    network: Network,
    task: Task,
    episodes: list[Episode],
    batches: list[Batch],
    chains: list[Chain],
    search: str,
    calibration: Calibration | None = None,
) -> list[Solution]:
    "The solution that each chain gives alone, for episodes of one shape whose `batches` come from `prepare`."
    teller = _Teller(network, task, calibration or calibration_of({}), search)
    viewed = [Viewed(batch) for batch in batches]
    checks = {id(each.batch): each for each in viewed}  # frames of one search share a batch, and need one check
    held_out = {key: hold_out(network, *examples_of([each]))[0] for key, each in checks.items()}
    voters = make_voters(network, viewed, chains, [held_out[id(batch)] for batch in batches])
    return [teller.solution(episode, [voter]) for episode, voter in zip(episodes, voters, strict=True)]


def apply_chain(network: Network, task: Task, episode: Episode, batch: Batch, chain: Chain, search: str) -> Solution:
    return apply_chains(network, task, [episode], [batch], [chain], search)[0]


def prepare(task: Task, episode: Episode) -> Batch:
    "An episode as the network sees it: checked, in canonical order and without its answers."
    if not isinstance(episode, Episode):
        raise AbductionError(f"an Episode is needed, not a {type(episode).__name__}; for a list of them use solve_many")
    pairs = (*episode.examples, *episode.queries)
    if not all(isinstance(pair, Pair) and isinstance(pair.input, tuple) for pair in pairs):
        raise AbductionError("an episode holds pairs of lists; make it with Episode.of(examples, queries)")
    if not 1 <= len(episode.examples) <= task.most_examples:
        raise AbductionError(
            f"{len(episode.examples) or 'no'} examples, but the {task.name} model takes 1 to {task.most_examples}"
        )
    if not episode.queries:
        raise AbductionError("no query; add an input to answer")
    for number, example in enumerate(episode.examples, 1):
        if example.output is None:
            raise AbductionError(f"example {number} has no output; only a query may lack one")
    known = episode.canonical()
    task.encode(replace(known, examples=episode.examples))  # so that a complaint counts examples in the user's order
    return task.encode(known)


def _choose_search(checkpoint: Checkpoint, options: dict[str, Any]) -> SearchConfig:
    "A model's own search with the caller's `options`. A search that it cannot run is refused if it was asked for."
    network = checkpoint.network
    own = checkpoint.info.get("search", {})
    if not isinstance(own, dict):
        raise AbductionError("the model's search is damaged; restore model.json from a copy")
    if unknown := (own | options).keys() - {option.name for option in fields(SearchConfig)}:
        raise AbductionError(f"a search has no option {', '.join(sorted(unknown))}")
    as_trained = {"clip": checkpoint.info.get("recipe", {}).get("search_clip", 0.0)}
    config = SearchConfig(**as_trained | network.adapter.search | checkpoint.task.search | own | options)
    lacking = {method: search_class(method).lacks(network, checkpoint.library) for method in SEARCHES}
    if not lacking[config.method]:
        return config
    possible = [method for method in SEARCHES if not lacking[method]]
    if "method" in options:
        name = f"{checkpoint.task.name} {network.arch}"
        raise AbductionError(f"this {name} model has no {lacking[config.method]}; use {' or '.join(possible)}")
    return replace(config, method=possible[0])


class Model:
    "A trained network with its task, ready to solve episodes."

    def __init__(self, checkpoint: Checkpoint, device: torch.device | str = "cpu") -> None:
        self.checkpoint = checkpoint
        self.task = checkpoint.task
        self.info = checkpoint.info
        self.calibration = calibration_of(checkpoint.info)
        self.device = choose_device(str(device))
        self.network = checkpoint.network.to(self.device)
        fuse_attention(self.network, self.network.fuses_well or self.device.type == "cuda")

    def search_config(self, search: str | None = None, **options: Any) -> SearchConfig:
        "The model's best search, with another method or other fields of `SearchConfig` if given."
        given = {name: value for name, value in options.items() if value is not None}
        if search is not None and given.setdefault("method", search) != search:
            raise AbductionError(f"search is {search!r} but method is {given['method']!r}; give one of them")
        return _choose_search(self.checkpoint, given)

    def solve(self, episode: Episode, search: str | None = None, **options: Any) -> Solution:
        "Answer an episode's queries. Raises `AbductionError` if the episode does not fit the model."
        (result,) = self.solve_many([episode], search, **options)
        if isinstance(result, AbductionError):
            raise result
        return result

    def solve_many(
        self, episodes: Iterable[Episode], search: str | None = None, *, progress: bool = False, **options: Any
    ) -> Iterator[Solution | AbductionError]:
        "One result per episode, in order, searching many at once. An episode that does not fit yields its error."
        if isinstance(episodes, str) or not isinstance(episodes, Iterable):
            raise AbductionError(f"solve_many takes a list of episodes, not a {type(episodes).__name__}")
        config = self.search_config(search, **options)
        with torch.no_grad():
            searcher = search_class(config.method)(self.network, config, self.checkpoint.library)
        stream = iter(episodes)
        with progress_bar(0, "view", show=progress) as bar:  # how many it will take is not known in advance
            while chunk := list(islice(stream, 128 if searcher.batched else 1)):
                yield from _solve_chunk(self, chunk, searcher, bar)

    def save(self, folder: str | Path) -> None:
        save_checkpoint(self.checkpoint, folder)

    def __repr__(self) -> str:
        return f"Model({self.task.name!r}, {sum(p.numel() for p in self.network.parameters()):,} parameters)"


def load(model: str | Path, task: Task | None = None, device: torch.device | str = "cpu") -> Model:
    "A shipped model by name, or any checkpoint or run folder. A model of a task of your own needs that `task`."
    return Model(load_checkpoint(model, task), device)


class _Job(NamedTuple):
    place: int  # in its chunk
    episode: Episode
    batch: Batch


@torch.no_grad()
def _solve_group(model: Model, jobs: list[_Job], search: Search, bar: Bar) -> list[Solution]:
    "Solve episodes of one shape together."
    teller = _Teller(model.network, model.task, model.calibration, search.config.method, search.config.attempts)
    panels = convene(model.task, search, [job.batch for job in jobs], bar, model.checkpoint.library)
    return [teller.solution(job.episode, voters) for job, voters in zip(jobs, panels, strict=True)]


def _solve_chunk(
    model: Model, episodes: list[Episode], search: Search, bar: Bar
) -> Iterator[Solution | AbductionError]:
    "Each episode's result, as soon as it and those before it are ready."
    results: dict[int, Solution | AbductionError] = {}
    shapes = {}
    waiting = defaultdict(list)  # by shape
    for place, episode in enumerate(episodes):
        try:
            batch = prepare(model.task, episode).to(model.device)
        except AbductionError as error:
            results[place] = error
            continue
        shapes[place] = (batch.examples, batch.inputs.shape, batch.outputs.shape)
        waiting[shapes[place]].append(_Job(place, episode, batch))
    for place in range(len(episodes)):
        if place not in results:
            size = episodes_at_once(search, waiting[shapes[place]][0].batch)
            jobs = waiting[shapes[place]][:size]
            del waiting[shapes[place]][:size]
            for job, solution in zip(jobs, _solve_group(model, jobs, search, bar), strict=True):
                results[job.place] = solution
        yield results.pop(place)

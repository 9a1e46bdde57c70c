"""`Model`: from an episode to a solution, the same way every time.

It sees the examples in a fixed order and never the answers, and only episodes of one shape share a batch.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from abduction_tx.checkpoints import Checkpoint, load_checkpoint, save_checkpoint
from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.hardware import choose_device
from abduction_tx.hypothesis import Hypothesis, read_hypothesis
from abduction_tx.models.base import Network
from abduction_tx.models.blocks import fuse_attention
from abduction_tx.progress import Bar, progress_bar
from abduction_tx.readings import fitting, needs_renaming, read_all
from abduction_tx.search.base import Search
from abduction_tx.search.views import episodes_at_once, solve_views, vote
from abduction_tx.search.voting import Voter
from abduction_tx.solutions import Solution, before_last_step, make_solution
from abduction_tx.solver import Solver, StartingFrom, make_solver
from abduction_tx.symbols import Renaming, renamed
from abduction_tx.tasks.base import Batch, Task


def _check(task: Task, episode: Episode) -> None:
    if not isinstance(episode, Episode):
        raise AbductionError(f"an Episode is needed, not a {type(episode).__name__}; for a list of them use solve_many")
    if not all(isinstance(pair.input, tuple) for pair in episode.examples + episode.queries):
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


def prepare(task: Task, episode: Episode) -> Batch:
    "An episode as the network sees it: checked, in canonical order, without its answers, and under its first renaming."
    _check(task, episode)
    if needs_renaming(task, episode):
        return next(iter(fitting(task, episode).values()))
    known = episode.canonical()
    task.encode(replace(known, examples=episode.examples))  # so that a complaint counts examples in the user's order
    return task.encode(known)


def _as_episode(examples: Any) -> Episode:
    are_pairs = isinstance(examples, list | tuple) and all(isinstance(each, Pair) for each in examples)
    return Episode(tuple(examples), ()) if are_pairs else Episode.of(examples, [])


class Model:
    "A trained network with its task, ready to solve episodes."

    def __init__(self, checkpoint: Checkpoint, device: torch.device | str = "cpu") -> None:
        self.checkpoint = checkpoint
        self.task = checkpoint.task
        self.info = checkpoint.info
        self.device = choose_device(str(device))
        self.network = checkpoint.network.to(self.device)
        fuse_attention(self.network, self.network.fuses_well or self.device.type == "cuda")

    def solver(self, search: str | Search | None = None, **options: Any) -> Solver:
        "The model's best search, or another, with these options. One that would not be read is refused."
        return make_solver(self.checkpoint, search, options)

    def solve(self, episode: Episode, search: str | Search | None = None, **options: Any) -> Solution:
        "Answer an episode's queries. Raises `AbductionError` if the episode does not fit the model."
        (result,) = self.solve_many([episode], search, **options)
        if isinstance(result, AbductionError):
            raise result
        return result

    def solve_many(
        self, episodes: Iterable[Episode], search: str | Search | None = None, *, progress: bool = False, **options: Any
    ) -> Iterator[Solution | AbductionError]:
        "One result per episode, in order, searching many at once. An episode that does not fit yields its error."
        if isinstance(episodes, str) or not isinstance(episodes, Iterable):
            raise AbductionError(f"solve_many takes a list of episodes, not a {type(episodes).__name__}")
        solver = self.solver(search, **options)
        stream = iter(episodes)
        with progress_bar(0, "view", show=progress) as bar:  # how many it will take is not known in advance
            while chunk := list(islice(stream, 128 if solver.search.batched else 1)):
                yield from _solve_chunk(self, chunk, solver, bar)

    def infer(
        self, examples: Episode | Iterable[Any], search: str | Search | None = None, **options: Any
    ) -> Hypothesis:
        "The rule behind some (input, output) pairs, or behind an episode's examples. Takes the options of `solve`."
        episode = examples if isinstance(examples, Episode) else _as_episode(examples)
        stand_in = tuple(Pair(example.input) for example in episode.canonical().examples[:1])  # views vote on a query
        return self.solve(replace(episode, queries=episode.queries or stand_in), search, **options).hypothesis

    def load_hypothesis(self, path: str | Path) -> Hypothesis:
        "A hypothesis that this model inferred, from the file that its `save` wrote."
        return read_hypothesis(path, self.checkpoint, self.device)

    def save(self, folder: str | Path) -> None:
        save_checkpoint(self.checkpoint, folder)

    def __repr__(self) -> str:
        return f"Model({self.task.name!r}, {self.network.parameter_count():,} parameters)"


@torch.inference_mode(False)  # weights that were made in inference mode could not be searched through
def load(
    model: str | Path, task: Task | None = None, device: torch.device | str = "cpu", arch: type[Network] | None = None
) -> Model:
    "A shipped model by name, or any checkpoint or run folder. A `task` or an `arch` of your own must be passed."
    return Model(load_checkpoint(model, task, arch), device)


@torch.inference_mode(False)
@torch.no_grad()
def find_voters(model: Model, solver: Solver, batches: list[Batch], bar: "Bar | None" = None) -> list[list[Voter]]:
    "The voters for each of some episodes of one shape."
    if solver.start is None:
        return solve_views(model.network, model.task, solver.search, solver.voting, batches, solver.chain, bar)
    last = solver.start.steps[-1]
    asked = [(batch, last.parts[0].frame.view) for batch in batches]
    return [[voter] for voter in vote(model.network, model.task, StartingFrom(last.mixture, solver.search), asked, bar)]


def prepare_for(model: Model, solver: Solver, episode: Episode) -> tuple[Batch, Renaming | None]:
    "What the search is given, and how it came to be in colours. From a start of several steps it moves only the last."
    _check(model.task, episode)
    renaming = None
    if solver.start is not None:
        episode = before_last_step(solver.start, episode)
        renaming = solver.start.parts[-1].frame.renaming
    if renaming is None and needs_renaming(model.task, episode):
        renaming = read_all(model.checkpoint, episode)[0].renaming
    return prepare(model.task, renamed(episode, renaming)).to(model.device), renaming


def _shape(batch: Batch) -> tuple[Any, ...]:
    return batch.examples, batch.inputs.shape, batch.outputs.shape


def _solve_chunk(
    model: Model, episodes: list[Episode], solver: Solver, bar: Bar
) -> Iterator[Solution | AbductionError]:
    "Each episode's result, as soon as it and those before it are ready."
    results: dict[int, Solution | AbductionError] = {}
    batches, renamings = {}, {}
    waiting = defaultdict(list)  # the places of the episodes that have each shape
    for place, episode in enumerate(episodes):
        try:
            batches[place], renamings[place] = prepare_for(model, solver, episode)
            waiting[_shape(batches[place])].append(place)
        except AbductionError as error:
            results[place] = error
    for place in range(len(episodes)):
        if place not in results:
            alike = waiting[_shape(batches[place])]
            group = alike[: episodes_at_once(model.network, batches[place])]
            del alike[: len(group)]
            found = find_voters(model, solver, [batches[each] for each in group], bar)
            for each, voters in zip(group, found, strict=True):
                results[each] = make_solution(
                    model.checkpoint, episodes[each], voters, solver.name, solver.voting, solver.start, renamings[each]
                )
        yield results.pop(place)

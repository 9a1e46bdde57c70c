"""`evaluate`, which scores a model on fresh episodes or on files, and records the result."""

import copy
import re
import shlex
import time
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from abduction_tx.checkpoints import model_folder, model_name
from abduction_tx.config import check_number
from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.hardware import choose_device
from abduction_tx.io.arc_prize import read_solutions, with_solutions
from abduction_tx.io.entries import Entry, checked
from abduction_tx.io.files import scan_episodes, source_names
from abduction_tx.marking import SCORING, Evaluation, Mark, add_up, has_answers, mark, mark_episodes
from abduction_tx.records import check_record_path, write_record
from abduction_tx.search.base import Search
from abduction_tx.solutions import Solution
from abduction_tx.solving import Model, load, prepare
from abduction_tx.sources import as_flags, training_budget
from abduction_tx.storage import as_path


def score(solutions: list[Solution]) -> Evaluation:
    "Mark solutions whose episodes have answers. An episode's rule is its id, up to any `#`."
    attempts = max((len(answers) for solution in solutions for answers in solution.attempts), default=1)
    return add_up([mark(solution) for solution in solutions], attempts)


def _with_answers(entry: Entry, solutions: dict[str, list[Any]] | None) -> Entry:
    episode = entry.content
    if isinstance(episode, AbductionError):
        return entry
    if solutions is not None and (episode.id in solutions or not has_answers(episode)):
        try:
            episode = with_solutions(episode, solutions)
        except AbductionError as error:
            return entry.refused(error)
    if not has_answers(episode):
        return entry.refused("a query has no answer to mark against; give a file of solutions, or use solve")
    return replace(entry, content=episode)


def _mark_files(model: Model, sources: list[str], solutions: str | Path | None, **search: Any) -> list[Mark]:
    "What cannot be read, marked or tried counts as wrong, since leaving it out would flatter the score."
    answers = None if solutions is None else read_solutions(as_path("solutions", solutions))
    entries = [_with_answers(entry, answers) for entry in scan_episodes(*sources, pair_lists=True)]
    if not any(isinstance(entry.content, Episode) for entry in entries):
        raise AbductionError(entries[0].content if entries else f"{sources[0]}: holds no episodes")
    entries = [part for entry in entries for part in checked(entry, partial(prepare, model.task))]
    episodes = [replace(entry.content, id=entry.id) for entry in entries if isinstance(entry.content, Episode)]
    wrong = [Mark(entry.id, problem=str(entry.content)) for entry in entries if not isinstance(entry.content, Episode)]
    return mark_episodes(model, episodes, **search) + wrong


def _listed(episodes: Any) -> list[Episode]:
    listed = list(episodes) if isinstance(episodes, Iterable) else []
    if not listed or not all(isinstance(episode, Episode) for episode in listed):
        kind = type(episodes).__name__
        raise AbductionError(f"split is of type {kind}; use a split's name or some episodes, or pass paths as files=")
    for number, episode in enumerate(listed, 1):
        if not has_answers(episode):
            raise AbductionError(f"episode {number}: a query has no answer to mark against; give it one, or use solve")
    return listed


def _family(id: str) -> str:
    "`fill` for the file `fill_3`."
    return re.sub(r"_\d+$", "", Path(id.partition("#")[0]).name)


def _on_device(model: Model | str | Path, device: torch.device | str | None) -> Model:
    if not isinstance(model, Model):
        return load(model, device=choose_device(device or "cpu"))
    if device is None or choose_device(device) == model.device:
        return model
    return Model(copy.deepcopy(model.checkpoint), choose_device(device))  # the caller's model stays where it is


def evaluate(
    model: Model | str | Path,
    split: str | Iterable[Episode] = "test",
    episodes: int = 500,
    search: str | Search | None = None,
    *,
    files: str | Path | Iterable[str | Path] = (),
    solutions: str | Path | None = None,
    families: bool = False,
    seed: int = 0,
    record: str | Path | None = None,
    device: torch.device | str | None = None,
    progress: bool = True,
    **options: Any,
) -> Evaluation:
    """Score a model, and write any `record`. `options` go to the search.

    The episodes are fresh ones of a `split`, or a list in the split's place, or those in `files`.
    """
    given = None if isinstance(split, str) else _listed(split)
    if given and files:
        raise AbductionError("give a list of episodes or files, not both")
    check_number("episodes", episodes, least=1, most=10_000_000)
    check_number("seed", seed, most=2**64 - 1)
    if record is not None:
        check_record_path(record)
    if solutions is not None and not files:
        raise AbductionError("solutions need their challenges; give those as files")
    name = model.task.name if isinstance(model, Model) else model_name(model_folder(model))
    model = _on_device(model, device)
    solver = model.solver(search, **SCORING | options)
    if isinstance(split, str) and not files:
        drawn = model.task.draw(episodes, split, seed)

    began, began_cores = time.monotonic(), time.process_time()
    if files:
        sources = source_names(files)
        marks = _mark_files(model, sources, solutions, search=search, progress=progress, **options)
        source = ["--files", *sources, *as_flags({"solutions": solutions})]
    elif given:
        marks = mark_episodes(model, given, search, progress=progress, **options)
        source = ["--files", "EPISODES"]
    else:
        marks = mark_episodes(model, drawn, search, progress=progress, **options)
        source = as_flags({"split": split, "episodes": episodes})
    cost = {"seconds": round(time.monotonic() - began, 2), "core_seconds": round(time.process_time() - began_cores, 2)}
    if families:
        marks = [replace(each, id=_family(each.id)) for each in marks]
        source.append("--families")
    evaluation = add_up(marks, solver.voting.attempts)
    if evaluation.unsuitable and not (files or given):
        raise AbductionError(f"the task drew what it cannot solve: {evaluation.unsuitable[0]}")

    if record is not None:
        flags = as_flags({"search": solver.name, **options, "seed": seed, "device": device})
        write_record(
            record,
            asdict(evaluation),
            command=shlex.join(["abduction-tx", "evaluate", "--model", name, *source, *flags]),
            seed=int(seed),
            sample_size=len(marks),
            budget={"search": solver.options, **cost, "training": training_budget(model.info)},
            device=str(model.device),
        )
    return evaluation

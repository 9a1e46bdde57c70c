"""`evaluate`, which scores a model on fresh episodes or on files, and records the result."""

import copy
import re
import shlex
import time
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from abduction_tx.config import check_number
from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.hardware import choose_device
from abduction_tx.io.arc_prize import read_solutions, with_solutions
from abduction_tx.io.files import Entry, scan_episodes, source_names
from abduction_tx.marking import SCORING, Evaluation, Mark, add_up, has_answers, mark, mark_episodes
from abduction_tx.records import check_record_path, write_record
from abduction_tx.solutions import Solution
from abduction_tx.solving import Model, load
from abduction_tx.sources import training_budget
from abduction_tx.storage import as_path


def score(solutions: list[Solution]) -> Evaluation:
    "Mark solutions whose episodes have answers. An episode's rule is its id, up to any `#`."
    attempts = max((len(answers) for solution in solutions for answers in solution.attempts), default=1)
    return add_up([mark(solution) for solution in solutions], attempts)


def _with_answers(episode: Episode, solutions: dict[str, list[Any]] | None) -> Episode:
    if solutions is not None and (episode.id in solutions or not has_answers(episode)):
        episode = with_solutions(episode, solutions)
    if not has_answers(episode):
        raise AbductionError("a query has no answer to mark against; give a file of solutions, or use solve")
    return episode


def _read(sources: list[str], solutions: Path | None) -> list[Entry]:
    "What the files hold, with a reason in place of each episode that cannot be marked."
    answers = None if solutions is None else read_solutions(solutions)
    entries = []
    for entry in scan_episodes(*sources, pair_lists=True):
        if isinstance(entry.content, Episode):
            try:
                entry = replace(entry, content=_with_answers(entry.content, answers))
            except AbductionError as error:
                entry = replace(entry, content=AbductionError(f"{entry.place}: {error}"))
        entries.append(entry)
    if not any(isinstance(entry.content, Episode) for entry in entries):
        raise AbductionError(entries[0].content if entries else f"{sources[0]}: holds no episodes")
    return entries


def _family(id: str) -> str:
    "`fill` for the file `fill_3`."
    return re.sub(r"_\d+$", "", Path(id.partition("#")[0]).name)


def _mark_all(model: Model, entries: list[Entry], search: dict[str, Any], progress: bool) -> list[Mark]:
    episodes = [entry.content for entry in entries if isinstance(entry.content, Episode)]
    tried = iter(mark_episodes(model, episodes, progress=progress, **search))
    marks = []
    for entry in entries:
        if isinstance(entry.content, AbductionError):
            marks.append(Mark(entry.id, problem=str(entry.content)))
        elif (result := next(tried)).problem:
            marks.append(replace(result, problem=f"{entry.place}: {result.problem}"))
        else:
            marks.append(result)
    return marks


def _on_device(model: Model | str | Path, device: torch.device | str | None) -> Model:
    if not isinstance(model, Model):
        return load(model, device=choose_device(device or "cpu"))
    if device is None or choose_device(device) == model.device:
        return model
    return Model(copy.deepcopy(model.checkpoint), choose_device(device))  # the caller's model stays where it is


def _command(name: str, source: list[str], settings: dict[str, Any]) -> str:
    "The command line that repeats an evaluation."
    words = ["abduction-tx", "evaluate", "--model", name, *source]
    for setting, value in settings.items():
        if value is not None:
            words += ["--" + setting.replace("_", "-"), str(value)]
    return shlex.join(words)


def evaluate(
    model: Model | str | Path,
    split: str = "test",
    episodes: int = 500,
    search: str | None = None,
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
    "Score a model on fresh episodes of a split, or on `files`, and write any `record`. `options` go to the search."
    _check_arguments(split, episodes, seed, record)
    name = model.task.name if isinstance(model, Model) else as_path("model", model).name
    model = _on_device(model, device)
    solver = model.solver(search, **SCORING | options)
    sources = source_names(files) if files else []
    if sources:
        entries = _read(sources, None if solutions is None else as_path("solutions", solutions))
        source = ["--files", *sources] + ([] if solutions is None else ["--solutions", str(solutions)])
    elif solutions is not None:
        raise AbductionError("solutions need their challenges; give those as files")
    else:
        drawn = model.task.draw(episodes, split, seed)
        entries = [Entry(episode.id, f"episode {number}", episode) for number, episode in enumerate(drawn, 1)]
        source = ["--split", split, "--episodes", str(episodes)]
    began = time.monotonic()
    began_cores = time.process_time()
    marks = _mark_all(model, entries, {"search": search, **options}, progress)
    cost = {"seconds": round(time.monotonic() - began, 2), "core_seconds": round(time.process_time() - began_cores, 2)}
    if families:
        marks = [replace(each, id=_family(each.id)) for each in marks]
        source.append("--families")
    evaluation = add_up(marks, solver.voting.attempts)
    if evaluation.unsuitable and not sources:
        raise AbductionError(f"the task drew what it cannot solve: {evaluation.unsuitable[0]}")
    if record is not None:
        write_record(
            record,
            asdict(evaluation),
            command=_command(name, source, {"search": solver.name, **options, "seed": seed, "device": device}),
            seed=int(seed),
            sample_size=len(marks),
            budget={"search": solver.options, **cost, "training": training_budget(model.info)},
            device=str(model.device),
        )
    return evaluation


def _check_arguments(split: Any, episodes: Any, seed: Any, record: Any) -> None:
    "Whatever can be refused is refused before any time is spent."
    if not isinstance(split, str):
        raise AbductionError(f"split is of type {type(split).__name__}; use a split's name, or pass paths as files=")
    check_number("episodes", episodes, least=1, most=10_000_000)
    check_number("seed", seed, most=2**64 - 1)
    if record is not None:
        check_record_path(record)

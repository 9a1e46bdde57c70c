"""`Plan`: the task, the recipe, the first weights and the episodes that the arguments of `train` ask for."""

import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from abduction_tx.checkpoints import DESCRIPTION_FILE, Checkpoint, load_checkpoint, task_as_trained
from abduction_tx.config import options_of
from abduction_tx.errors import AbductionError
from abduction_tx.hardware import Hardware
from abduction_tx.io.files import source_names
from abduction_tx.solving import Model
from abduction_tx.storage import as_path
from abduction_tx.tasks.base import Task
from abduction_tx.tasks.dataset import Dataset
from abduction_tx.tasks.registry import TASK_NAMES, get_task
from abduction_tx.tasks.store import EpisodeStore, split_store
from abduction_tx.tasks.words import Words, gather_vocabulary
from abduction_tx.tensor_files import checksum
from abduction_tx.training.data import Reading, public_name, sort_by_shape, suitable_task
from abduction_tx.training.recipes import DataOptions, Recipe, continued_recipe, make_recipe
from abduction_tx.training.runs import earlier_behaviour
from abduction_tx.training.step import Learner, Parts


@dataclass(frozen=True)
class Request:
    "The arguments of `train` that decide what is learned."

    task: Task | str | None
    episodes: Iterable[Any] | None
    files: list[str]
    init: Model | str | Path | None
    preset: str
    changes: dict[str, Any]  # to the recipe and to the data options

    @property
    def has_data(self) -> bool:
        return self.episodes is not None or bool(self.files)

    @property
    def init_name(self) -> str:
        return "MODEL" if isinstance(self.init, Model) else public_name(self.init or "")


def make_request(task: Any, files: Any, init: Any, preset: Any, changes: dict[str, Any]) -> Request:
    "Check the arguments, of which `task` may be a list of episodes."
    episodes = None
    if not isinstance(task, Task | str | None):
        has_a_task = isinstance(task, list | tuple) and any(isinstance(item, Task) for item in task)
        if has_a_task or not isinstance(task, Iterable):
            kind = type(task).__name__
            raise AbductionError(f"task is of type {kind}; use a task's name, a Task object or a list of episodes")
        episodes = task
        task = None
    if not isinstance(preset, str):
        raise AbductionError(f"preset is of type {type(preset).__name__}; use a preset's name")
    if not isinstance(init, Model | None):
        as_path("init", init)
    request = Request(task, episodes, [] if files is None else source_names(files), init, preset, changes)
    if task is None and init is None and not request.has_data:
        raise AbductionError("nothing to train on; give a task or files")
    return request


@dataclass(frozen=True)
class Plan:
    "All that decides a run."

    task: Task
    recipe: Recipe
    command: str
    source: dict[str, Any] | None  # `None` if nothing but the task and the recipe goes into the run
    init: Checkpoint | None
    dataset: Dataset | None
    notes: list[str]  # for whoever is watching

    def learner(self, hardware: Hardware) -> Learner:
        learner = Learner(self.task, self.recipe, hardware)
        drawing = self.recipe
        if self.init is not None:
            weights = self.init.network.state_dict()
            try:
                learner.network.load_state_dict(weights)
            except RuntimeError as error:
                raise AbductionError(
                    f"the weights of a {self.init.task.name} model do not fit the task {self.task.name}; name no task"
                ) from error
            drawing = replace(drawing, seed=drawing.seed ^ int(checksum(weights, {})[:15], 16))
        learner.parts = Parts(self.dataset or self.task, drawing)
        return learner


def _load_init(request: Request, folder: Path) -> Checkpoint | None:
    if request.init is None:
        return None
    if isinstance(request.init, Model):
        return request.init.checkpoint
    task = request.task
    init = load_checkpoint(request.init, task if isinstance(task, Task) and task.name not in TASK_NAMES else None)
    if (folder / DESCRIPTION_FILE).exists() and Path(request.init).resolve() == folder.resolve():
        raise AbductionError(f"{folder}: holds the model to start from, which stays as it is; train in a new folder")
    return init


def _describe_init(request: Request, init: Checkpoint) -> dict[str, Any]:
    history = {key: init.info[key] for key in ("command", "cost", "source") if key in init.info}
    return {"name": request.init_name, "sha256": checksum(init.network.state_dict(), {}), "history": history}


def _read(request: Request, folder: Path, store: EpisodeStore) -> Reading:
    reading = Reading(store)
    for source in request.files:
        if os.path.isdir(source) and folder.resolve().is_relative_to(Path(source).resolve()):
            raise AbductionError(f"{folder}: is inside {source}, so its files would be read as puzzles; use another")
        reading.add_file(source)
    if request.episodes is not None:
        reading.add_list(request.episodes)
    return reading


def _choose_task(request: Request, init: Checkpoint | None, reading: Reading) -> Task:
    "The one that was named, or else the model's, or else the one that suits the episodes."
    if isinstance(request.task, Task):
        return request.task
    if init is not None and request.task in (None, init.task.name):
        return get_task(init.task.name) if init.task.name in TASK_NAMES else init.task
    if request.task is None:
        return suitable_task(reading)
    if request.task == Words.name and request.has_data:
        return Words(gather_vocabulary(reading.store))
    return get_task(request.task)


def _command(request: Request, task: Task, folder: Path) -> str:
    words = ["abduction-tx", "train", task.name]
    if request.has_data:
        words += ["--files", *(map(public_name, request.files) if request.files else ["EPISODES"])]
    if request.init is not None:
        words += ["--init", request.init_name]
    words += ["--preset", request.preset]
    for name, value in request.changes.items():
        words += [f"--{name.replace('_', '-')}", str(value)]
    return shlex.join([*words, "--out", folder.name])


def _make_plan(request: Request, folder: Path, store: EpisodeStore) -> Plan:
    changes = dict(request.changes)
    given = {field.name: changes.pop(field.name) for field in options_of(DataOptions) if field.name in changes}
    if given and not request.has_data:
        raise AbductionError(f"{' and '.join(given)} is for training on files; give some, or leave it out")
    options = DataOptions(**given)
    init = _load_init(request, folder)
    reading = _read(request, folder, store)
    task = _choose_task(request, init, reading)

    changes = earlier_behaviour(folder) | changes
    if init is None:
        recipe = make_recipe(task, request.preset, **changes)
    else:
        recipe = continued_recipe(task, init.info["recipe"], request.preset, **changes)
    task = task.seeded(recipe.seed)

    source: dict[str, Any] = {}
    dataset = None
    notes = []
    if init is not None:
        source["init"] = _describe_init(request, init)
    if isinstance(task, Words):
        source["vocabulary"] = asdict(task.vocabulary)
    if request.has_data:
        left_out = sort_by_shape(reading, task)
        stored = split_store(store, options.held_out)
        dataset = Dataset(task, stored, options.regroup, options.augment)
        source |= {"files": reading.files, "left_out": left_out.count, "options": options.flat()}
        counts = f"{sum(map(len, stored.by_shape)):,} episodes, with {stored.held_out:,} more held out"
        notes.append(f"Training a {task.name} model on {counts}.")
        if left_out.count:
            notes += [f"Left out {left_out.count:,} that it cannot take, such as:", *left_out.reasons]
    else:
        task.draw(1, recipe.split)  # so that a split that does not exist is refused now
    command = _command(request, task, folder)
    return Plan(task_as_trained(task, {"source": source}), recipe, command, source or None, init, dataset, notes)


@contextmanager
def planned(request: Request, folder: Path) -> Iterator[Plan]:
    "The plan of a run in `folder`. Its episodes are kept in a scratch file for as long as the `with` block lasts."
    with TemporaryDirectory(prefix="abduction_tx-") as scratch:
        yield _make_plan(request, folder, EpisodeStore(Path(scratch, "episodes.sqlite")))

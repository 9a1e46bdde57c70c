"""`Plan`: the task, the recipe, the first weights and the episodes that the arguments of `train` ask for."""

import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from abduction_tx.checkpoints import Checkpoint, load_checkpoint, model_folder, model_name, task_as_trained
from abduction_tx.config import options_of
from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.hardware import Hardware
from abduction_tx.io.files import source_names
from abduction_tx.solving import Model
from abduction_tx.sources import ADDED_FIELDS, as_flags, upgrade_recipe, was_split_otherwise
from abduction_tx.storage import as_path
from abduction_tx.tasks.base import Task
from abduction_tx.tasks.dataset import Dataset
from abduction_tx.tasks.registry import TASK_NAMES, get_task
from abduction_tx.tasks.store import EpisodeStore, scratch_store
from abduction_tx.tasks.words import Words, gather_vocabulary
from abduction_tx.tensor_files import checksum
from abduction_tx.training.data import Reading, public_name
from abduction_tx.training.recipes import DataOptions, Recipe, continued_recipe, make_recipe
from abduction_tx.training.runs import read_claim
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
    def init_name(self) -> str | None:
        if self.init is None or isinstance(self.init, Model):
            return "MODEL" if self.init else None
        folder = model_folder(self.init)
        return str(folder) if len(folder.parts) > 1 and not folder.is_absolute() else model_name(folder)


def make_request(task: Any, files: Any, init: Any, preset: Any, changes: dict[str, Any]) -> Request:
    "Check the arguments, of which `task` may be a list of episodes."
    episodes = None
    if not isinstance(task, Task | str | None):
        has_a_task = isinstance(task, list | tuple) and any(isinstance(item, Task) for item in task)
        if has_a_task or not isinstance(task, Iterable):
            kind = type(task).__name__
            raise AbductionError(f"task is of type {kind}; use a task's name, a Task object or a list of episodes")
        task, episodes = None, task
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
    dataset: Dataset | None = None
    held_out: list[Episode] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for whoever is watching

    def learner(self, hardware: Hardware) -> Learner:
        "A model's seed is kept, since it may decide the splits. Its episodes must be new, so its weights vary them."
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
    if model_folder(request.init).resolve() == folder.resolve():
        raise AbductionError(f"{folder}: holds the model to start from, which stays as it is; train in a new folder")
    return init


def _choose_task(request: Request, init: Checkpoint | None, reading: Reading | None) -> Task:
    "The one that was named, or else the model's, or else the one that suits the episodes."
    if isinstance(request.task, Task):
        return request.task
    if init is not None and request.task in (None, init.task.name):
        return get_task(init.task.name) if init.task.name in TASK_NAMES else init.task
    if reading and request.task is None:
        return reading.suitable_task()
    if reading and request.task == Words.name:
        return Words(gather_vocabulary(reading.store))
    return get_task(str(request.task))


def _command(request: Request, task: Task, folder: Path) -> str:
    words = ["abduction-tx", "train", task.name]
    if request.has_data:
        words += ["--files", *(map(public_name, request.files) if request.files else ["EPISODES"])]
    settings = {"init": request.init_name, "preset": request.preset, **request.changes, "out": folder.name}
    return shlex.join(words + as_flags(settings))


def _left_to_the_preset(claim: dict[str, Any], request: Request, task: Task) -> dict[str, Any]:
    """The fields that a run's first command did not set, as they were then, since the preset may have changed.

    A request for another task, preset or kind of start gets only the fields that the run is too old to have.
    """
    words = claim.get("command", "").split()
    flags = {flag[2:].replace("-", "_"): value for flag, value in pairwise(words) if flag.startswith("--")}
    if (claim["task"], flags.get("preset"), "init" in flags) == (task.name, request.preset, request.init is not None):
        return {name: value for name, value in upgrade_recipe(claim["recipe"]).items() if name not in flags}
    return {name: value for name, value in ADDED_FIELDS.items() if name not in claim["recipe"]}


def _with_data(plan: Plan, reading: Reading, options: DataOptions, by_pairs: bool) -> Plan:
    store = reading.store
    reading.keep_what_fits(plan.task, by_pairs)
    source = (plan.source or {}) | {"files": reading.files, "left_out": reading.left_out, "options": options.flat()}
    is_known = was_split_otherwise(source)
    store.split(0 if is_known and by_pairs else options.held_out, by_pairs)
    held_out = [] if is_known else store.held_out
    more = f", with {store.withheld:,} more held out" if held_out else ""
    notes = [f"Training a {plan.task.name} model on {sum(map(len, store.by_shape)):,} episodes{more}."]
    if options.held_out and not held_out:
        cause = "the first model was trained on them" if is_known else "they are too few, or share their pairs"
        notes.append(f"Nothing can be held out of these episodes for a score: {cause}.")
    if reading.left_out:
        notes += [f"Left out {reading.left_out:,} that it cannot take, such as:", *reading.reasons]
    task = task_as_trained(plan.task, {"source": source})
    dataset = Dataset(task, store, options.regroup, options.augment)
    return replace(plan, task=task, source=source, dataset=dataset, held_out=held_out, notes=notes)


def _make_plan(request: Request, folder: Path, store: EpisodeStore) -> Plan:
    changes = dict(request.changes)
    given = {option.name: changes.pop(option.name) for option in options_of(DataOptions) if option.name in changes}
    if given and not request.has_data:
        raise AbductionError(f"{' and '.join(given)} is for training on files; give some, or leave it out")
    options = DataOptions(**given)
    for name in request.files:
        if os.path.isdir(name) and folder.resolve().is_relative_to(Path(name).resolve()):
            raise AbductionError(f"{folder}: is inside {name}, so its files would be read as puzzles; use another")
    init = _load_init(request, folder)
    reading = Reading(store, request.files, request.episodes) if request.has_data else None
    task = _choose_task(request, init, reading)

    if claim := read_claim(folder):
        changes = _left_to_the_preset(claim, request, task) | changes
    source: dict[str, Any] = {}
    if init is None:
        recipe = make_recipe(task, request.preset, **changes)
    else:
        recipe = continued_recipe(task, init.info["recipe"], request.preset, **changes)
        sha256 = checksum(init.network.state_dict(), {})
        history = {key: init.info[key] for key in ("command", "cost", "source") if key in init.info}
        source["init"] = {"name": request.init_name, "sha256": sha256, "history": history}
    if isinstance(task, Words):
        source["vocabulary"] = asdict(task.vocabulary)

    plan = Plan(task.seeded(recipe.seed), recipe, _command(request, task, folder), source or None, init)
    if reading:
        return _with_data(plan, reading, options, by_pairs=claim is None or claim["format"] >= 5)
    plan.task.draw(1, recipe.split)  # so that a split that does not exist is refused now
    return plan


@contextmanager
def planned(request: Request, folder: Path) -> Iterator[Plan]:
    "The plan of a run in `folder`. Its episodes are kept in a scratch file for as long as the `with` block lasts."
    with scratch_store() as store:
        yield _make_plan(request, folder, store)

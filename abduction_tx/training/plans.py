"""`Plan`: the task, the recipe, the first weights and the episodes that the arguments of `train` ask for."""

import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from abduction_tx.checkpoints import STATE_FILE, Checkpoint, load_checkpoint, model_folder, model_name, task_as_trained
from abduction_tx.config import PassedClass, options_of
from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.hardware import Hardware
from abduction_tx.io.files import source_names
from abduction_tx.models.registry import arch_name
from abduction_tx.solving import Model
from abduction_tx.sources import ADDED_FIELDS, REPLACED_MODELS, as_flags, upgrade_recipe, was_split_otherwise
from abduction_tx.storage import as_path
from abduction_tx.tasks.base import Task
from abduction_tx.tasks.dataset import Dataset
from abduction_tx.tasks.registry import TASK_NAMES, get_task
from abduction_tx.tasks.store import EpisodeStore, scratch_store
from abduction_tx.tasks.words import Words, gather_vocabulary
from abduction_tx.training.data import Reading
from abduction_tx.training.parts import Parts
from abduction_tx.training.processes import process_place
from abduction_tx.training.recipes import DataOptions, Recipe, continued_recipe, make_recipe
from abduction_tx.training.runs import read_claim
from abduction_tx.training.step import Learner
from abduction_tx.training.task_checks import check_attributes, check_sample


@dataclass(frozen=True)
class Plan:
    "All that decides a run."

    task: Task
    recipe: Recipe
    command: str
    source: dict[str, Any] | None  # `None` if nothing but the task and the recipe goes into the run
    init: Checkpoint | None  # the first weights, unless they are random or only the run's saved state has them
    dataset: Dataset | None = None
    held_out: list[Episode] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for whoever is watching

    def learner(self, hardware: Hardware) -> Learner:
        "A model's seed is kept, since it may decide the splits. Its episodes must be new, so its weights vary them."
        parts = self.recipe.accumulate * process_place().processes
        if self.recipe.batch_size % parts:
            raise AbductionError(
                f"a batch of {self.recipe.batch_size} cannot be cut into {parts} equal parts (processes × accumulate)"
            )
        learner = Learner(self.task, self.recipe, hardware)
        if self.init is not None:
            try:
                learner.network.load_state_dict(self.init.network.state_dict())
            except RuntimeError as error:
                raise AbductionError(
                    f"the weights of a {self.init.task.name} model do not fit the task {self.task.name}; name no task"
                ) from error
        drawing = self.recipe
        if self.source and "init" in self.source:
            drawing = replace(drawing, seed=drawing.seed ^ int(self.source["init"]["sha256"][:15], 16))
        learner.parts = Parts(self.dataset or self.task, drawing)
        return learner


def _load_init(init: Model | str | Path, task: Any, arch: str | None, folder: Path) -> tuple[Checkpoint, str]:
    "The model to start from, and what a stored command calls it."
    if isinstance(init, Model):
        return init.checkpoint, "MODEL"
    as_path("init", init)
    own_task = task if isinstance(task, Task) and task.name not in TASK_NAMES else None
    checkpoint = load_checkpoint(init, own_task, arch.value if isinstance(arch, PassedClass) else None)
    path = model_folder(init)
    if path.resolve() == folder.resolve():
        raise AbductionError(f"{folder}: holds the model to start from, which stays as it is; train in a new folder")
    return checkpoint, str(path) if len(path.parts) > 1 and not path.is_absolute() else model_name(path)


def _replaces_its_first_model(init: Checkpoint, claim: dict[str, Any]) -> bool:
    "Is `init` today's version of a shipped model, where the run began with an earlier release's?"
    match claim:
        case {"source": {"init": {"sha256": str(first)}}} if first in REPLACED_MODELS:
            return init.fingerprint() == load_checkpoint(REPLACED_MODELS[first]).fingerprint()
    return False


def _read(task: Any, files: Any, folder: Path, store: EpisodeStore) -> Reading | None:
    "The `files`, and any list of episodes that stands in the `task`'s place."
    episodes = None if isinstance(task, Task | str) else task
    has_a_task = isinstance(task, list | tuple) and any(isinstance(item, Task) for item in task)
    if has_a_task or not isinstance(episodes, Iterable | None):
        kind = type(task).__name__
        raise AbductionError(f"task is of type {kind}; use a task's name, a Task object or a list of episodes")
    names = [] if files is None else source_names(files)
    for name in names:
        if os.path.isdir(name) and folder.resolve().is_relative_to(Path(name).resolve()):
            raise AbductionError(f"{folder}: is inside {name}, so its files would be read as puzzles; use another")
    return Reading(store, names, episodes) if names or episodes is not None else None


def _choose_task(task: Any, init: Checkpoint | None, reading: Reading | None) -> Task:
    "The one that was named, or else the model's, or else the one that suits the episodes."
    if isinstance(task, Task):
        check_attributes(task)
        return task
    if isinstance(task, str) and (init is None or task != init.task.name):
        return Words(gather_vocabulary(reading.store)) if reading and task == Words.name else get_task(task)
    if init:
        return get_task(init.task.name) if init.task.name in TASK_NAMES else init.task
    if reading:
        return reading.suitable_task()
    raise AbductionError("nothing to train on; give a task or files")


def _left_to_the_preset(claim: dict[str, Any], task: Task, preset: str, has_init: bool) -> dict[str, Any]:
    """The fields that a run's first command did not set, as they were then, since the preset may have changed.

    A request for another task, preset or kind of start gets only the fields that the run is too old to have.
    """
    words = claim.get("command", "").split()
    flags = {flag[2:].replace("-", "_"): value for flag, value in pairwise(words) if flag.startswith("--")}
    if (claim["task"], flags.get("preset"), "init" in flags) == (task.name, preset, has_init):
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


@contextmanager
def planned(folder: Path, task: Any, files: Any, init: Any, preset: str, changes: dict[str, Any]) -> Iterator[Plan]:
    "The plan of a run in `folder`. Its episodes are kept in a scratch file for as long as the `with` block lasts."
    if not isinstance(preset, str):
        raise AbductionError(f"preset is of type {type(preset).__name__}; use a preset's name")
    given = {option.name: changes[option.name] for option in options_of(DataOptions) if option.name in changes}
    options = DataOptions(**given)
    if "arch" in changes:
        changes = changes | {"arch": arch_name(changes["arch"])}
    first, init_name = (None, None) if init is None else _load_init(init, task, changes.get("arch"), folder)
    with scratch_store() as store:
        reading = _read(task, files, folder, store)
        if given and not reading:
            raise AbductionError(f"{' and '.join(given)} is for training on files; give some, or leave it out")
        claim = read_claim(folder)
        if claim and reading and first is None and not isinstance(task, Task | str):
            task = claim["task"] if claim["task"] == Words.name else task  # an earlier release may have chosen it
        task = _choose_task(task, first, reading)

        fields = _left_to_the_preset(claim, task, preset, first is not None) if claim else {}
        fields |= {name: value for name, value in changes.items() if name not in given}
        source: dict[str, Any] = {}
        if first is None:
            recipe = make_recipe(task, preset, **fields)
        elif claim and (folder / STATE_FILE).exists() and _replaces_its_first_model(first, claim):
            recipe = continued_recipe(task, upgrade_recipe(claim["recipe"]), preset, **fields)
            source["init"] = claim["source"]["init"]
            first = None
        else:
            fields["arch"] = changes.get("arch", first.network.config.arch)  # which carries a class of the user's own
            recipe = continued_recipe(task, first.info["recipe"], preset, **fields)
            history = {key: first.info[key] for key in ("command", "cost", "source") if key in first.info}
            source["init"] = {"name": init_name, "sha256": first.fingerprint(), "history": history}
        if isinstance(task, Words):
            source["vocabulary"] = asdict(task.vocabulary)

        file_flag = ["--files", *(file["name"] for file in reading.files)] if reading else []
        flags = as_flags({"init": init_name, "preset": preset, **changes, "out": folder.name})
        command = shlex.join(["abduction-tx", "train", task.name, *file_flag, *flags])
        plan = Plan(task.seeded(recipe.seed), recipe, command, source or None, first)
        if reading:
            plan = _with_data(plan, reading, options, by_pairs=claim is None or claim["format"] >= 5)
        else:
            check_sample(plan.task, recipe.split)
        yield plan

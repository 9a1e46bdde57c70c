"""What a run keeps on disk, so that stopping it loses nothing."""

import copy
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import torch

from abduction_tx.checkpoints import (
    ADDED_FIELDS,
    DESCRIPTION_FILE,
    FIRST_SEALED_FORMAT,
    RUN_FILE,
    STATE_FILE,
    WEIGHTS_FILE,
    Checkpoint,
    described_owner,
    differences,
    read_description,
    write_checkpoint,
)
from abduction_tx.errors import AbductionError
from abduction_tx.hardware import describe_hardware
from abduction_tx.search.chain import choose_library
from abduction_tx.sources import source_change
from abduction_tx.storage import (
    LOCK_FILE,
    FolderBusy,
    as_path,
    locked,
    read_versioned,
    remove_partial_files,
    write_atomically,
)
from abduction_tx.tasks.base import Task
from abduction_tx.tensor_files import read_tensors, same_tensors
from abduction_tx.training.processes import process_place, same_in_all_processes
from abduction_tx.training.states import COSTS, restore_state, save_state
from abduction_tx.training.step import Learner

RUN_FORMAT = 4
METRICS_FILE = "metrics.jsonl"


def read_metrics(folder: str | Path) -> list[dict[str, float]]:
    "A run's logged metrics, oldest first. A last line that was cut short is left out."
    path = as_path("folder", folder) / METRICS_FILE
    whole_lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    try:
        return [entry | {"step": int(entry["step"])} for entry in map(json.loads, whole_lines)]
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise AbductionError(f"{path}: damaged; delete it, and the run will go on without its earlier curve") from error


def rewind_metrics(folder: Path, step: int) -> list[dict[str, float]]:
    "Forget what was logged after `step`, which the run is about to do again. Returns the rest."
    kept = [entry for entry in read_metrics(folder) if entry["step"] <= step]
    write_atomically(folder / METRICS_FILE, "".join(json.dumps(entry) + "\n" for entry in kept).encode())
    return kept


def _check_folder(folder: Path, claim: dict[str, Any]) -> int:
    "Refuse a folder that is neither free nor this run's. Returns the format in which the run began."
    ours = (DESCRIPTION_FILE, WEIGHTS_FILE, STATE_FILE, METRICS_FILE)
    present = [name for name in ours if os.path.lexists(folder / name)]  # first, as another process may be claiming it
    if not os.path.lexists(folder / RUN_FILE):
        if present:
            raise AbductionError(
                f"{folder}: holds {', '.join(present)}, which training would overwrite; use a new folder"
            )
        return RUN_FORMAT
    stored = read_versioned(folder / RUN_FILE, RUN_FORMAT, ("task", "recipe"))
    if not isinstance(stored["recipe"], dict):
        raise AbductionError(f"{folder / RUN_FILE}: damaged: it has no recipe; restore it from a copy")
    if change := source_change(stored.get("source"), claim.get("source")):
        raise AbductionError(f"{folder}: holds a run {change}. Give it what it began with, or use a new folder")
    if changed := differences(described_owner(stored), described_owner(claim)):
        raise AbductionError(f"{folder}: holds a run with {changed}. Repeat its settings or use a new folder")
    return stored["format"]


def earlier_behaviour(folder: Path) -> dict[str, Any]:
    "The fields that the run in `folder` is too old to have, with the values that it ran with."
    if not (folder / RUN_FILE).is_file():
        return {}
    recipe = read_versioned(folder / RUN_FILE, RUN_FORMAT, ("task", "recipe"))["recipe"]
    return {name: value for name, value in ADDED_FIELDS.items() if isinstance(recipe, dict) and name not in recipe}


@contextmanager
def _claimed(folder: Path, claim: dict[str, Any]) -> Iterator[None]:
    "Hold the folder, and make it this run's if it is nobody's yet."
    with _removed_if_unused(folder), locked(folder):
        remove_partial_files(folder)
        is_new = not (folder / RUN_FILE).exists()
        if is_new:
            write_atomically(folder / RUN_FILE, json.dumps(claim, indent=1).encode())
        try:
            yield
        except BaseException:
            with suppress(OSError, AbductionError):
                if is_new and not (folder / STATE_FILE).exists() and not read_metrics(folder):
                    (folder / METRICS_FILE).unlink(missing_ok=True)
                    (folder / RUN_FILE).unlink()
            raise


@contextmanager
def _removed_if_unused(folder: Path) -> Iterator[None]:
    "After a failure, remove `folder` and its parents, as far as they are new and still empty."
    new_folders = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        yield
    except FolderBusy:
        raise  # another process is about to use it
    except BaseException:
        with suppress(OSError):
            if new_folders and not (folder / RUN_FILE).exists():
                (folder / LOCK_FILE).unlink(missing_ok=True)
                for path in new_folders:
                    path.rmdir()
        raise


def _resume(folder: Path, learner: Learner, claim: dict[str, Any]) -> dict[str, float]:
    "Put the learner back as it was last saved, if it was. Returns the cost so far."
    sealed = _check_folder(folder, claim) >= FIRST_SEALED_FORMAT
    owner = described_owner(claim)
    if (folder / STATE_FILE).exists():
        cost = restore_state(folder / STATE_FILE, learner, owner, sealed)
        _check_against_checkpoint(folder, learner, owner, sealed)
        return cost
    if (folder / DESCRIPTION_FILE).exists() or (folder / WEIGHTS_FILE).exists():
        raise AbductionError(
            f"{folder}: {STATE_FILE} is missing, so training would start again and overwrite the model. "
            "Restore it, use the model as it is, or train in a new folder"
        )
    return dict.fromkeys(COSTS, 0.0)


def _check_against_checkpoint(folder: Path, learner: Learner, owner: dict[str, Any], sealed: bool) -> None:
    try:
        description = read_description(folder)
        weights = read_tensors(folder / WEIGHTS_FILE)
    except AbductionError:
        return  # a checkpoint that is missing or damaged is made again
    model_owner = weights.owner or described_owner(description)
    if differences(model_owner, owner):
        agrees = False
    elif description["cost"].get("steps") in range(learner.steps_done):  # the state is ahead
        logged_steps = [entry["step"] for entry in read_metrics(folder)]
        agrees = sealed or not logged_steps or learner.steps_done in logged_steps
    else:
        agrees = same_tensors(weights.tensors, learner.network.state_dict())
    if not agrees:
        raise AbductionError(
            f"{folder}: mismatched files: {STATE_FILE} did not lead to the model here, which training would overwrite. "
            f"Restore the run's latest state, or move {DESCRIPTION_FILE} and {WEIGHTS_FILE} away to go on from this one"
        )


def _clocks() -> dict[str, float]:
    return {"seconds": time.monotonic(), "core_seconds": time.process_time()}


def _claim(task: Task, learner: Learner, source: dict[str, Any] | None) -> dict[str, Any]:
    "What `run.json` holds."
    claim = {"format": RUN_FORMAT, "task": task.name, "recipe": learner.recipe.flat()}
    return claim if source is None else claim | {"source": source}


def _describe(run: "Run") -> dict[str, Any]:
    "A checkpoint's `info`. Nothing that was measured on earlier weights, such as a calibration, is carried over."
    learner = run.learner
    cost = {
        "steps": learner.steps_done,
        "episodes": learner.steps_done * learner.recipe.batch_size,
        **run.spent,
        "processes": process_place().processes,
        "precision": str(learner.hardware.dtype).removeprefix("torch."),
        **describe_hardware(str(learner.hardware.torch_device)),
    }
    info = {"recipe": learner.recipe.flat(), "command": run.command, "cost": cost}
    return info if run.source is None else info | {"source": run.source}


class Run:
    "A learner and its folder. Every process keeps the books, and only the first writes."

    def __init__(
        self, task: Task, learner: Learner, folder: Path, command: str, source: dict[str, Any] | None = None
    ) -> None:
        self.task = task
        self.learner = learner
        self.folder = folder
        self.command = command
        self.source = source
        self.leads = process_place().rank == 0
        claim = _claim(task, learner, source)
        self._owner = described_owner(claim)
        self.spent = _resume(folder, learner, claim)  # up to the last save
        self._saved_at = _clocks()
        self.saved_step = learner.steps_done
        self.history = rewind_metrics(folder, learner.steps_done) if self.leads else []

    @property
    def finished(self) -> bool:
        return self.learner.steps_done == self.learner.recipe.steps

    def unsaved_seconds(self) -> float:
        return time.monotonic() - self._saved_at["seconds"]

    def cost(self) -> dict[str, float]:
        now = _clocks()
        return {name: round(self.spent[name] + now[name] - self._saved_at[name], 1) for name in COSTS}

    def log(self, metrics: dict[str, float]) -> None:
        "Note the metrics of the steps since the last call."
        self.history.append({"step": self.learner.steps_done, **metrics, **self.cost()})
        if self.leads:
            with (self.folder / METRICS_FILE).open("a") as file:
                file.write(json.dumps(self.history[-1]) + "\n")

    def save(self) -> None:
        self.spent = self.cost()
        self._saved_at = _clocks()
        if self.leads:
            save_state(self.folder / STATE_FILE, self.learner, self.spent, self._owner)
            if not self.finished:
                write_checkpoint(Checkpoint(self.learner.network, self.task, _describe(self)), self.folder)
        self.saved_step = self.learner.steps_done


def finish(run: Run) -> Checkpoint:
    "The run's network, frozen for use. After the last step it is written, with a library if its rules can be chained."
    network = run.learner.network
    if run.learner.hardware.compile:
        network = copy.deepcopy(network)  # a copy is not compiled, so solving does not compile anew for each shape
    network.requires_grad_(False).eval()
    chainable = run.task.library_rules and network.searchable and not network.adapter.autoregressive
    library = choose_library(network, run.task, run.learner.recipe.seed) if chainable and run.finished else None
    checkpoint = Checkpoint(network, run.task, _describe(run), library)
    if run.leads and run.finished:
        write_checkpoint(checkpoint, run.folder)
    return checkpoint


@contextmanager
def open_run(
    task: Task, learner: Learner, folder: Path, command: str, source: dict[str, Any] | None = None
) -> Iterator[Run]:
    "Claim `folder` and put `learner` back where it was last saved there."
    claim = _claim(task, learner, source)
    leads = process_place().rank == 0
    _check_folder(folder, claim)  # before even a lock is put in it
    try:
        with _claimed(folder, claim) if leads else nullcontext():
            run = Run(task, learner, folder, command, source)
            if not same_in_all_processes(learner.steps_done, learner.hardware.torch_device):
                raise AbductionError(f"{folder}: the processes found different steps here; use a folder that all share")
            yield run
    except OSError as error:
        raise AbductionError(
            f"{folder}: cannot write ({error.strerror or error}); any earlier checkpoint is kept. Run again to resume"
        ) from error
    except torch.OutOfMemoryError as error:
        if process_place().processes > 1:  # a learner splits its batch by itself only when it is alone
            raise AbductionError(f"{folder}: a device ran out of memory; raise accumulate and run again") from error
        raise AbductionError(
            f"{folder}: the device ran out of memory, even for one episode at a time; any earlier checkpoint is kept. "
            "Free the device or use a larger one and run again, or train a smaller network"
        ) from error

"""What a run keeps on disk, so that stopping it loses nothing. docs/formats.md lists the files."""

# `run.json` says whose a folder is. The state is written before the checkpoint, which can always be made again from it.
# So after a crash the state may be ahead of the checkpoint, but it is never missing or behind.

import copy
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from abduction_tx.checkpoints import (
    DESCRIPTION_FILE,
    FIRST_SEALED_FORMAT,
    FORMAT,
    RUN_FILE,
    STATE_FILE,
    WEIGHTS_FILE,
    Checkpoint,
    holds_weights,
    load_checkpoint,
    read_description,
    write_checkpoint,
)
from abduction_tx.errors import AbductionError
from abduction_tx.hardware import describe_hardware
from abduction_tx.search.library import EPISODES, can_chain, choose_library
from abduction_tx.sources import differences, owner_of, source_change
from abduction_tx.storage import LOCK_FILE, as_path, locked, read_versioned, remove_partial_files, write_atomically
from abduction_tx.tasks.base import Task
from abduction_tx.tensor_files import read_tensors
from abduction_tx.training.processes import from_all_processes, process_place
from abduction_tx.training.states import COSTS, restore_state, save_state
from abduction_tx.training.step import Learner

METRICS_FILE = "metrics.jsonl"


def read_metrics(folder: str | Path) -> list[dict[str, float]]:
    "A run's logged metrics, oldest first. A last line that was cut short is left out."
    path = as_path("folder", folder) / METRICS_FILE
    whole_lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    try:
        return [entry | {"step": int(entry["step"])} for entry in map(json.loads, whole_lines)]
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise AbductionError(f"{path}: damaged; delete it, and the run will go on without its earlier curve") from error


def read_claim(folder: Path) -> dict[str, Any] | None:
    "The folder's `run.json`, if a run has begun there. Before format 5, only `model.json` had the command."
    if not os.path.lexists(folder / RUN_FILE):
        return None
    claim = read_versioned(folder / RUN_FILE, FORMAT, {"task": str, "recipe": dict}, {"source": dict, "command": str})
    if "command" not in claim:
        with suppress(AbductionError):
            claim["command"] = read_description(folder)["command"]
    return claim


def _check_folder(folder: Path, claim: dict[str, Any]) -> int:
    "Refuse a folder that is neither free nor this run's. Returns the format in which the run began."
    ours = (DESCRIPTION_FILE, WEIGHTS_FILE, STATE_FILE, METRICS_FILE)
    present = ", ".join(name for name in ours if os.path.lexists(folder / name))  # first, as it may just be claimed
    stored = read_claim(folder)
    if stored is None:
        if present:
            raise AbductionError(f"{folder}: holds {present}, which training would overwrite; use a new folder")
        return FORMAT
    try:
        change = source_change(stored.get("source", {}), claim.get("source", {}))
    except (AttributeError, KeyError, TypeError):
        change = "whose source is damaged"
    if change:
        raise AbductionError(f"{folder}: holds a run {change}. Give it what it began with, or use a new folder")
    if changed := differences(owner_of(stored), owner_of(claim)):
        raise AbductionError(f"{folder}: holds a run with {changed}. Repeat its settings or use a new folder")
    return stored["format"]


@contextmanager
def _claimed(folder: Path, claim: dict[str, Any]) -> Iterator[None]:
    "Hold the folder, and claim it if it is nobody's. A run that fails before it logs anything leaves nothing."
    new_folders = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    with locked(folder):
        remove_partial_files(folder)
        is_new = not (folder / RUN_FILE).exists()
        try:
            if is_new:
                write_atomically(folder / RUN_FILE, json.dumps(claim, indent=1).encode())
            yield
        except BaseException:
            with suppress(OSError, AbductionError):
                if is_new and not (folder / STATE_FILE).exists() and not read_metrics(folder):
                    for name in (METRICS_FILE, RUN_FILE, LOCK_FILE):
                        (folder / name).unlink(missing_ok=True)
                    for path in new_folders:
                        path.rmdir()
            raise


def _resume(folder: Path, learner: Learner, claim: dict[str, Any]) -> dict[str, float]:
    "Put the learner back as it was last saved, if it was. Returns the cost so far."
    sealed = _check_folder(folder, claim) >= FIRST_SEALED_FORMAT
    if not (folder / STATE_FILE).exists():
        if (folder / DESCRIPTION_FILE).exists() or (folder / WEIGHTS_FILE).exists():
            raise AbductionError(
                f"{folder}: {STATE_FILE} is missing, so training would start again and overwrite the model. "
                "Restore it, use the model as it is, or train in a new folder"
            )
        return dict.fromkeys(COSTS, 0.0)
    cost = restore_state(folder / STATE_FILE, learner, owner_of(claim), sealed)
    if not _follows_checkpoint(folder, learner, owner_of(claim), sealed):
        raise AbductionError(
            f"{folder}: mismatched files: {STATE_FILE} did not lead to the model here, which training would overwrite. "
            f"Restore the run's latest state, or move {DESCRIPTION_FILE} and {WEIGHTS_FILE} away to go on from this one"
        )
    return cost


def _follows_checkpoint(folder: Path, learner: Learner, owner: dict[str, Any], sealed: bool) -> bool:
    "Is the learner at the folder's checkpoint, or further along the same run?"
    try:
        description = read_description(folder)
        _, weights_owner = read_tensors(folder / WEIGHTS_FILE)
    except AbductionError:
        return True  # a checkpoint that is missing or damaged is made again
    if differences(weights_owner or owner_of(description), owner):
        return False
    if description["cost"].get("steps") in range(learner.steps_done):
        logged_steps = [entry["step"] for entry in read_metrics(folder)]
        return sealed or not logged_steps or learner.steps_done in logged_steps
    return holds_weights(folder, learner.network)


def _clocks() -> dict[str, float]:
    return {"seconds": time.monotonic(), "core_seconds": time.process_time()}


class Run:
    "A learner and its folder. Every process keeps the books, and only the first writes."

    def __init__(self, task: Task, learner: Learner, folder: Path, claim: dict[str, Any]) -> None:
        self.task = task
        self.learner = learner
        self.folder = folder
        self.claim = claim
        self.leads = process_place().rank == 0
        self.spent = _resume(folder, learner, claim)  # up to the last save
        self._saved_at = _clocks()
        self.saved_step = learner.steps_done
        self.history: list[dict[str, float]] = []
        if self.leads:  # what was logged after the last save is about to be done again
            self.history = [entry for entry in read_metrics(folder) if entry["step"] <= learner.steps_done]
            write_atomically(folder / METRICS_FILE, "".join(json.dumps(each) + "\n" for each in self.history).encode())

    @property
    def finished(self) -> bool:
        return self.learner.steps_done == self.learner.recipe.steps

    def unsaved_seconds(self) -> float:
        return time.monotonic() - self._saved_at["seconds"]

    def cost(self) -> dict[str, float]:
        now = _clocks()
        return {name: round(self.spent[name] + now[name] - self._saved_at[name], 1) for name in COSTS}

    def info(self) -> dict[str, Any]:
        "For a checkpoint. Nothing that was measured on earlier weights, such as a calibration, is carried over."
        learner = self.learner
        cost = {
            "steps": learner.steps_done,
            "episodes": learner.steps_done * learner.recipe.batch_size,
            **self.spent,
            "processes": process_place().processes,
            "precision": str(learner.hardware.dtype).removeprefix("torch."),
            **describe_hardware(str(learner.hardware.torch_device)),
        }
        return {key: value for key, value in self.claim.items() if key != "task"} | {"cost": cost}

    def log(self, metrics: dict[str, float]) -> None:
        "Note the metrics of the steps since the last call."
        self.history.append({"step": self.learner.steps_done, **metrics, **self.cost()})
        if self.leads:
            with (self.folder / METRICS_FILE).open("a") as file:
                file.write(json.dumps(self.history[-1]) + "\n")

    def save(self) -> None:
        "The last checkpoint waits for `finish`, since choosing its library takes a few seconds."
        self.spent = self.cost()
        self._saved_at = _clocks()
        if self.leads:
            save_state(self.folder / STATE_FILE, self.learner, self.spent, owner_of(self.claim))
            if not self.finished:
                write_checkpoint(Checkpoint(self.learner.network, self.task, self.info()), self.folder)
        self.saved_step = self.learner.steps_done


def finish(run: Run) -> Checkpoint:
    "The run's network, frozen for use. After the last step it is written, with a library if its rules can be chained."
    network = run.learner.network
    if run.learner.hardware.compile:
        network = copy.deepcopy(network)  # a copy is not compiled, so solving does not compile anew for each shape
    checkpoint = Checkpoint(network.requires_grad_(False).eval(), run.task, run.info())
    if not run.finished:
        return checkpoint
    with suppress(AbductionError):
        written = load_checkpoint(run.folder, run.task, type(network))
        if written.info["cost"].get("steps") == run.learner.steps_done:  # by an earlier call, and perhaps edited since
            return replace(written, network=network)
    if can_chain(network, run.task):
        recipe = run.learner.recipe
        source = run.learner.parts.task.variant(augment=0)  # a view of a user's rule is not one of their rules
        count = min(EPISODES, recipe.steps * recipe.batch_size)
        checkpoint = replace(checkpoint, library=choose_library(network, source, recipe.split, recipe.seed, count))
    if run.leads:
        write_checkpoint(checkpoint, run.folder)
    return checkpoint


@contextmanager
def open_run(task: Task, learner: Learner, folder: Path, command: str, source: dict[str, Any] | None) -> Iterator[Run]:
    "Claim `folder` and put `learner` back where it was last saved there. The machine's failures become messages."
    claim = {"format": FORMAT, "task": task.name, "recipe": learner.recipe.flat(), "command": command}
    if source is not None:
        claim["source"] = source
    _check_folder(folder, claim)  # before even a lock is put in it
    try:
        with _claimed(folder, claim) if process_place().rank == 0 else nullcontext():
            run = Run(task, learner, folder, claim)
            if len(set(from_all_processes(learner.steps_done))) > 1:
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

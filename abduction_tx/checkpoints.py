"""Saving and loading a trained model: a folder of two files, of which nothing is unpickled."""

import copy
import json
import os
from dataclasses import dataclass, fields
from importlib.resources import files
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from abduction_tx.config import check_number
from abduction_tx.errors import AbductionError
from abduction_tx.models.base import Network
from abduction_tx.models.config import ModelConfig
from abduction_tx.models.registry import build_network
from abduction_tx.sources import fingerprint
from abduction_tx.storage import as_path, read_versioned, write_together
from abduction_tx.tasks.base import Batch, Task
from abduction_tx.tasks.registry import SHIPPED_MODELS, TASK_NAMES, get_task
from abduction_tx.tasks.words import Vocabulary, Words
from abduction_tx.tensor_files import pack_tensors, read_tensors, same_tensors

CHECKPOINT_FORMAT = 4
FIRST_SEALED_FORMAT = 3
DESCRIPTION_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
RUN_FILE = "run.json"  # these two are in a checkpoint that is also a run folder
STATE_FILE = "state.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    "A network, its task, and how it was made."

    network: Network
    task: Task
    info: dict[str, Any]  # "recipe", "command" and "cost", and any "source", "held_out", "search" and "calibration"
    library: Batch | None = None  # one training episode per rule, for chained hypotheses


ADDED_FIELDS: dict[str, Any] = {
    # since format 2
    "arch": "abduction",
    "joint_examples": False,
    # since format 3
    "positions": "absolute",
    "cross_entropy": "per-token",
    "gaussian_kl": "per-dimension",
    "prior_delta": 0.0,
    "curriculum": 0.0,
    "search_clip": 0.0,
}
_FREE_FIELDS = ("accumulate",)  # may change in the course of a run


def upgrade_recipe(recipe: dict[str, Any]) -> dict[str, Any]:
    "A stored recipe in today's terms. What it does say is kept."
    return ADDED_FIELDS | recipe


def owner_of(task: str, recipe: dict[str, Any], source: dict[str, Any] | None = None) -> dict[str, Any]:
    "What tells one run's files from another's."
    return {"task": task} | recipe | {"source": fingerprint(source)}


def differences(stored: dict[str, Any], wanted: dict[str, Any]) -> str:
    "How a `stored` owner differs from the `wanted` one, such as `seed 0, not 1`. Empty if they are the same run."
    found = upgrade_recipe(stored)
    changed = [name for name in wanted if name not in _FREE_FIELDS and found.get(name) != wanted[name]]
    return "; ".join(f"{name} {found.get(name)}, not {wanted[name]}" for name in changed)


_DESCRIPTION_TYPES: dict[str, Any] = {"task": str, "recipe": dict, "command": str, "cost": dict, "library": dict | None}


def read_description(folder: Path) -> dict[str, Any]:
    "A checkpoint's `model.json`, with its recipe upgraded."
    path = folder / DESCRIPTION_FILE
    description = read_versioned(path, CHECKPOINT_FORMAT, tuple(_DESCRIPTION_TYPES))
    for key, kind in _DESCRIPTION_TYPES.items():
        if not isinstance(description[key], kind):
            raise AbductionError(f"{path}: damaged: its {key} is of the wrong kind; restore it from a copy")
    if not isinstance(description.get("source", {}), dict):
        raise AbductionError(f"{path}: damaged: its source is of the wrong kind; restore it from a copy")
    return description | {"recipe": upgrade_recipe(description["recipe"])}


def described_owner(description: dict[str, Any]) -> dict[str, Any]:
    return owner_of(description["task"], description["recipe"], description.get("source"))


def _mismatch(folder: Path, cause: object) -> AbductionError:
    return AbductionError(
        f"{folder}: mismatched files: model.json does not describe these weights ({cause}); restore both"
    )


def _read_weights(folder: Path, description: dict[str, Any]) -> dict[str, Tensor]:
    stored = read_tensors(folder / WEIGHTS_FILE)
    if stored.owner is None:
        if description["format"] >= FIRST_SEALED_FORMAT:
            raise _mismatch(folder, "they have no checksum")
    elif changed := differences(stored.owner, described_owner(description)):
        raise _mismatch(folder, f"they were trained with {changed}")
    return stored.tensors


_NAMES_BEFORE_FOLDERS = ("arc", "arc-wide", "sraven-90", "sraven-1", "grammar")


def shipped_model_folder(name: str) -> Path:
    return Path(str(files("abduction_tx"))) / "pretrained" / name


def _find(model: str | Path) -> Path:
    folder = as_path("model", model)
    holds_a_model = os.path.lexists(folder / DESCRIPTION_FILE) or os.path.lexists(folder / RUN_FILE)
    if model in _NAMES_BEFORE_FOLDERS or (model in SHIPPED_MODELS and not holds_a_model):
        folder = shipped_model_folder(str(model))
    if not os.path.isfile(folder / DESCRIPTION_FILE):
        raise AbductionError(
            f"{model}: not a model; use {', '.join(SHIPPED_MODELS)}, or a folder that holds model.json"
        )
    return folder


def _choose_task(folder: Path, description: dict[str, Any], given: Task | None) -> Task:
    name = description["task"]
    if given is None:
        if vocabulary := description.get("source", {}).get("vocabulary"):
            try:
                return Words(Vocabulary(**vocabulary))
            except (TypeError, ValueError) as error:
                raise _mismatch(folder, "its vocabulary is damaged") from error
        if name not in TASK_NAMES:
            raise AbductionError(
                f"{folder}: trained on the task {name!r}; load it in Python and pass that task as task="
            )
        return get_task(name)
    if not isinstance(given, Task):
        raise AbductionError(f"task is of type {type(given).__name__}; use a Task object, or leave it out")
    if given.name != name:
        raise AbductionError(f"{folder}: mismatched task: trained on {name!r}, not on {given.name!r}")
    return given


def _read_config(recipe: dict[str, Any], weights: dict[str, Tensor]) -> ModelConfig:
    "Sizes are checked against the weights first, so that a damaged file cannot ask for all the memory there is."
    config = ModelConfig(**{field.name: recipe[field.name] for field in fields(ModelConfig)})
    largest = max(size for tensor in weights.values() for size in tensor.shape)
    layers = config.encoder_layers + config.decoder_layers
    if max(config.width, config.hidden) > largest or layers > len(weights):
        raise ValueError("the recipe is larger than the weights")
    return config


def _read_library(stored: dict[str, Any] | None, task: Task) -> Batch | None:
    if stored is None:
        return None
    symbols = torch.tensor([stored["inputs"], stored["outputs"]], dtype=torch.long)
    inputs, outputs = symbols  # each [rules, pairs, length]
    if inputs.ndim != 3 or len(inputs) != len(stored["rules"]) or inputs.shape[-1] > task.input_length:
        raise ValueError("the library has the wrong shape")
    if symbols.min() < 0 or symbols.max() >= task.symbols:
        raise ValueError("the library does not fit the task")
    return Batch(inputs, outputs, examples=inputs.shape[1], rules=tuple(map(str, stored["rules"])))


def task_as_trained(task: Task, info: dict[str, Any]) -> Task:
    "A model that learned from files is not asked under views if it never saw any, or if it does better without."
    never_saw_views = info.get("source", {}).get("options", {}).get("augment") == 0
    better_without = info.get("held_out", {}).get("views") == 1
    if not (never_saw_views or better_without):
        return task
    task = copy.copy(task)
    task.search = task.search | {"views": 1}
    return task


def load_checkpoint(model: str | Path, task: Task | None = None) -> Checkpoint:
    "A shipped model by name, or a folder. A model of a task of your own needs that `task`."
    folder = _find(model)
    description = read_description(folder)
    task = _choose_task(folder, description, task)
    weights = _read_weights(folder, description)
    recipe = description["recipe"]
    try:
        check_number("seed", recipe["seed"])
        task = task_as_trained(task.seeded(recipe["seed"]), description)
        with torch.random.fork_rng([]):
            network = build_network(task, _read_config(recipe, weights))
        network.load_state_dict(weights)
        library = _read_library(description["library"], task)
    except KeyError as error:
        raise _mismatch(folder, f"it lacks {error}") from error
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise _mismatch(folder, error) from error
    except RuntimeError as error:
        raise _mismatch(folder, "the shapes differ") from error
    if not all(parameter.isfinite().all() for parameter in network.parameters()):
        raise AbductionError(f"{folder}: damaged weights: some are NaN or infinite; restore them from a copy")
    info = {key: value for key, value in description.items() if key not in ("task", "library")}
    info["format"] = CHECKPOINT_FORMAT
    return Checkpoint(network.requires_grad_(False).eval(), task, info, library)


def description_text(description: dict[str, Any]) -> str:
    "The text of a `model.json`: one entry a line."
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in description.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def write_checkpoint(checkpoint: Checkpoint, folder: Path) -> None:
    "Write the two files into a folder that is known to be ours."
    description = {**checkpoint.info, "format": CHECKPOINT_FORMAT, "task": checkpoint.task.name, "library": None}
    if checkpoint.library is not None:
        description["library"] = {
            "rules": checkpoint.library.rules,
            "inputs": checkpoint.library.inputs.tolist(),
            "outputs": checkpoint.library.outputs.tolist(),
        }
    text = description_text(description)
    weights = pack_tensors(checkpoint.network.state_dict(), described_owner(description))
    write_together({folder / WEIGHTS_FILE: weights, folder / DESCRIPTION_FILE: text.encode()})


def _holds_weights(folder: Path, checkpoint: Checkpoint) -> bool:
    try:
        return same_tensors(read_tensors(folder / WEIGHTS_FILE).tensors, checkpoint.network.state_dict())
    except AbductionError:
        return False


def _check_replaceable(folder: Path, checkpoint: Checkpoint) -> None:
    try:
        if os.path.lexists(folder / DESCRIPTION_FILE):
            read_description(folder)
        if os.path.lexists(folder / WEIGHTS_FILE) and not _holds_weights(folder, checkpoint):
            _read_weights(folder, read_description(folder))
    except AbductionError as error:
        raise AbductionError(
            f"{folder}: saving would overwrite a {DESCRIPTION_FILE} or {WEIGHTS_FILE} that is not part of a sound "
            "checkpoint; use a new folder"
        ) from error


def save_checkpoint(checkpoint: Checkpoint, folder: str | Path) -> None:
    "Save in a new folder, beside other files, or over an earlier checkpoint."
    folder = as_path("folder", folder)
    if os.path.lexists(folder / RUN_FILE) or os.path.lexists(folder / STATE_FILE):
        if _holds_weights(folder, checkpoint) and os.path.lexists(folder / DESCRIPTION_FILE):
            return  # the run has saved this very model
        raise AbductionError(f"{folder}: holds a training run that saving would overwrite; use a new folder")
    _check_replaceable(folder, checkpoint)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_checkpoint(checkpoint, folder)
    except OSError as error:
        raise AbductionError(f"{folder}: cannot write ({error.strerror}); choose another place") from error

"""Saving and loading a trained model: a folder of two files, of which nothing is unpickled."""

# The seal on the weights repeats all that decides the model's answers in `model.json`, but for its `search`, which is
# the user's to edit. docs/formats.md describes both files.

import json
import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from abduction_tx.confidence import calibration_of
from abduction_tx.config import check_number
from abduction_tx.errors import AbductionError
from abduction_tx.models.base import Network
from abduction_tx.models.config import ModelConfig
from abduction_tx.models.registry import ARCHITECTURES, arch_name, build_network
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.progress import note
from abduction_tx.search.answers import Library
from abduction_tx.sources import differences, owner_of, upgrade_recipe
from abduction_tx.storage import as_path, read_versioned, shipped_folder, write_together, writing
from abduction_tx.tasks.base import Task
from abduction_tx.tasks.registry import SHIPPED_MODELS, TASK_NAMES, get_task
from abduction_tx.tasks.words import Vocabulary, Words
from abduction_tx.tensor_files import checksum, pack_tensors, read_tensors

FORMAT = 5  # of checkpoints and of run folders
FIRST_SEALED_FORMAT = 3
DESCRIPTION_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
RUN_FILE = "run.json"  # these two are in a checkpoint that is also a run folder
STATE_FILE = "state.safetensors"

_ENTRIES = {"task": str, "recipe": dict, "command": str, "cost": dict, "library": dict | None}
_OPTIONAL_ENTRIES = dict.fromkeys(("source", "search", "held_out", "calibration"), dict)
_SEALED_ENTRIES = ("calibration", "library", "held_out")  # since format 5
_LIBRARY_TENSORS = ("library/vectors", "library/log_weights")  # beside the weights


@dataclass(frozen=True)
class Checkpoint:
    "A network, its task, and how it was made."

    network: Network
    task: Task
    info: dict[str, Any]  # "recipe", "command" and "cost", and any "source", "held_out", "search" and "calibration"
    library: Library | None = None  # the hypotheses that it can chain

    def fingerprint(self) -> str:
        "The checksum of the weights, by which a stored hypothesis or run knows its model."
        return checksum(self.network.state_dict(), {})


def model_folder(model: str | Path) -> Path:
    "A shipped model's name always means that model. A folder of the same name is `./rows`, or a `Path`."
    return shipped_folder("pretrained") / model if model in SHIPPED_MODELS else as_path("model", model)


def model_name(folder: Path) -> str:
    "What a stored command calls the model in `folder`. Models get shared, so it does not say where that was."
    is_namesake = folder.name in SHIPPED_MODELS and folder.resolve() != model_folder(folder.name).resolve()
    return f"./{folder.name}" if is_namesake else folder.name


def read_description(folder: Path) -> dict[str, Any]:
    "A checkpoint's `model.json`, with its recipe upgraded."
    description = read_versioned(folder / DESCRIPTION_FILE, FORMAT, _ENTRIES, _OPTIONAL_ENTRIES)
    return description | {"recipe": upgrade_recipe(description["recipe"])}


def _mismatch(folder: Path, cause: object) -> AbductionError:
    return AbductionError(
        f"{folder}: mismatched files: model.json does not describe these weights ({cause}); restore both"
    )


def _read_weights(folder: Path, description: dict[str, Any]) -> dict[str, Tensor]:
    "The weights, if their seal agrees with the `description`. The seal says what it covers, not the format's number."
    weights, owner = read_tensors(folder / WEIGHTS_FILE)
    if owner is None:
        if description["format"] >= FIRST_SEALED_FORMAT:
            raise _mismatch(folder, "they have no checksum")
        return weights
    if changed := differences(owner, owner_of(description)):
        raise _mismatch(folder, f"they were trained with {changed}")
    for name, sealed in owner.get("entries", {}).items():
        # A run adds a library and a score at its end, and may have been killed between renaming the two files.
        is_to_come = name != "calibration" and description.get(name) is None and (folder / STATE_FILE).exists()
        if description.get(name) != sealed and not is_to_come:
            raise _mismatch(folder, f"its {name} has been changed")
    return weights


def _choose_task(folder: Path, description: dict[str, Any], given: Task | None) -> Task:
    name = description["task"]
    if given is None:
        if vocabulary := description.get("source", {}).get("vocabulary"):
            return Words(Vocabulary(**vocabulary))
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


def _choose_arch(folder: Path, name: Any, given: type[Network] | None) -> str:
    if given is None and name not in tuple(ARCHITECTURES):
        raise AbductionError(f"{folder}: its architecture is {name!r}; load it in Python and pass that class as arch=")
    if given is not None and arch_name(given) != name:
        raise AbductionError(f"{folder}: mismatched architecture: it is {name!r}, not {arch_name(given)!r}")
    return name if given is None else arch_name(given)


def _of_the_network(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor for name, tensor in tensors.items() if name not in _LIBRARY_TENSORS}


def _read_network(task: Task, recipe: dict[str, Any], weights: dict[str, Tensor]) -> Network:
    "Sizes are checked against the weights first, so that a damaged file cannot ask for all the memory there is."
    config = ModelConfig(**{field.name: recipe[field.name] for field in fields(ModelConfig)})
    largest = max(size for tensor in weights.values() for size in tensor.shape)
    layers = config.encoder_layers + config.decoder_layers
    uses_every_size = config.arch in ARCHITECTURES  # a class of the user's own need not
    if uses_every_size and (max(config.width, config.hidden) > largest or layers > len(weights)):
        raise ValueError("the recipe is larger than the weights")
    with torch.random.fork_rng([]):
        network = build_network(task, config)
    network.load_state_dict(weights)
    return network.requires_grad_(False).eval()


def _read_library(stored: dict[str, Any], tensors: dict[str, Tensor], network: Network, task: Task) -> Library:
    "A library may instead hold an episode for each hypothesis, which the network reads again, as that of `rows` does."
    if "names" in stored:
        hypotheses = Mixture(*(tensors[name] for name in _LIBRARY_TENSORS))
        return Library(hypotheses.to(torch.float32), tuple(stored["names"]))
    symbols = torch.tensor([stored["inputs"], stored["outputs"]], dtype=torch.long)
    inputs, outputs = symbols  # each [rules, pairs, length]
    if inputs.ndim != 3 or len(inputs) != len(stored["rules"]) or inputs.shape[-1] > task.input_length:
        raise ValueError("the library has the wrong shape")
    if symbols.min() < 0 or symbols.max() >= task.symbols:
        raise ValueError("the library does not fit the task")
    return Library(network.hypothesise(inputs, outputs), tuple(map(str, stored["rules"])))


def task_as_trained(task: Task, info: dict[str, Any]) -> Task:
    "A model that learned from files is not asked under views if it never saw any, or if it does better without."
    never_saw_views = info.get("source", {}).get("options", {}).get("augment") == 0
    better_without = info.get("held_out", {}).get("views") == 1
    return task.variant(search=task.search | {"views": 1}) if never_saw_views or better_without else task


def load_checkpoint(model: str | Path, task: Task | None = None, arch: type[Network] | None = None) -> Checkpoint:
    "A shipped model by name, or a folder. A `task` or an `arch` of your own must be passed."
    folder = model_folder(model)
    if not os.path.isfile(folder / DESCRIPTION_FILE):
        raise AbductionError(f"{model}: not a model; use {', '.join(SHIPPED_MODELS)}, or a folder with a model.json")
    if model in SHIPPED_MODELS and os.path.isfile(Path(model, DESCRIPTION_FILE)):
        note(f"{model} is the shipped model; for the folder of that name, write ./{model}")
    description = read_description(folder)
    weights = _read_weights(folder, description)  # first, since their seal vouches for any vocabulary
    task = _choose_task(folder, description, task)
    recipe = description["recipe"] | {"arch": _choose_arch(folder, description["recipe"]["arch"], arch)}
    try:
        calibration_of(description)
        check_number("seed", recipe["seed"])
        task = task_as_trained(task.seeded(recipe["seed"]), description)
        network = _read_network(task, recipe, _of_the_network(weights))
        stored = description["library"]
        library = None if stored is None else _read_library(stored, weights, network, task)
    except KeyError as error:
        raise _mismatch(folder, f"it lacks {error}") from error
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise _mismatch(folder, error) from error
    except RuntimeError as error:
        raise _mismatch(folder, "the shapes differ") from error
    if not all(parameter.isfinite().all() for parameter in network.parameters()):
        raise AbductionError(f"{folder}: damaged weights: some are NaN or infinite; restore them from a copy")
    info = {key: value for key, value in description.items() if key not in ("task", "library")}
    return Checkpoint(network, task, info | {"format": FORMAT}, library)


def _write_files(folder: Path, description: dict[str, Any], weights: dict[str, Tensor]) -> None:
    calibration_of(description)  # what could not be loaded is not written
    description = description | {"format": FORMAT}
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in description.items()]
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    owner = owner_of(description) | {"entries": {name: description.get(name) for name in _SEALED_ENTRIES}}
    write_together({folder / WEIGHTS_FILE: pack_tensors(weights, owner), folder / DESCRIPTION_FILE: text.encode()})


def write_checkpoint(checkpoint: Checkpoint, folder: Path) -> None:
    "Write the two files into a folder that is known to be ours."
    description = checkpoint.info | {"task": checkpoint.task.name, "library": None}
    tensors = dict(checkpoint.network.state_dict())
    if (library := checkpoint.library) is not None:
        description["library"] = {"names": library.names}
        hypotheses = library.hypotheses.to(next(checkpoint.network.parameters()).dtype)
        tensors |= zip(_LIBRARY_TENSORS, (hypotheses.vectors, hypotheses.log_weights), strict=True)
    _write_files(folder, description, tensors)


def set_calibration(folder: Path, calibration: dict[str, float]) -> None:
    "Replace the calibration of the model in `folder`, and seal it anew. Its weights stay as they are stored."
    description = read_description(folder)
    _write_files(folder, description | {"calibration": calibration}, _read_weights(folder, description))


def holds_weights(folder: Path, network: Network) -> bool:
    "Are the weights in `folder` those of this network?"
    try:
        weights, _ = read_tensors(folder / WEIGHTS_FILE)
    except AbductionError:
        return False
    return checksum(_of_the_network(weights), {}) == checksum(network.state_dict(), {})


def save_checkpoint(checkpoint: Checkpoint, folder: str | Path) -> None:
    "Save beside other files, or over an earlier checkpoint. Other programs use the same two names, so theirs are safe."
    folder = as_path("folder", folder)
    has_description = os.path.lexists(folder / DESCRIPTION_FILE)
    is_same_model = holds_weights(folder, checkpoint.network)
    if os.path.lexists(folder / RUN_FILE) or os.path.lexists(folder / STATE_FILE):
        if is_same_model and has_description:
            return
        raise AbductionError(f"{folder}: holds a training run that saving would overwrite; use a new folder")
    try:
        if has_description:
            read_description(folder)
        if os.path.lexists(folder / WEIGHTS_FILE) and not is_same_model:
            _read_weights(folder, read_description(folder))
    except AbductionError as error:
        raise AbductionError(
            f"{folder}: saving would overwrite a {DESCRIPTION_FILE} or {WEIGHTS_FILE} that is not part of a sound "
            "checkpoint; use a new folder"
        ) from error
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        write_checkpoint(checkpoint, folder)

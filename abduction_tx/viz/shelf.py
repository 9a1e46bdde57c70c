"""The models that the scrubber offers, and the searches that it records with them."""

from pathlib import Path
from typing import Any

from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.latents import Latents
from abduction_tx.solving import Model, load, prepare
from abduction_tx.tasks.base import Task
from abduction_tx.tasks.registry import SHIPPED_MODELS, get_task
from abduction_tx.viz.frames import Film, model_name
from abduction_tx.viz.trace import trace_search

_NOTHING_TO_SEARCH = ("arc-decoder-only",)


class Shelf:
    "Models by name. Each is loaded, and has its landmarks encoded, at most once. `options` are the search's."

    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        self.models: dict[str, Model] = {}
        self.given: list[str] = []  # the names of those that were added
        self.landmarks: dict[str, Latents] = {}

    def add(self, model: Model | str | Path) -> str:
        "Returns the model's name on the shelf."
        name = f"{model_name(model)} (given)" if isinstance(model, Model) else str(model)
        while name in self.models:
            name += "′"
        self.models[name] = model if isinstance(model, Model) else load(model)
        self.given.append(name)
        return name

    def __getitem__(self, name: str) -> Model:
        if name not in self.models:
            self.models[name] = load(name)
        return self.models[name]

    def names(self) -> list[str]:
        "The models that were added, then the shipped ones."
        shipped = [name for name in SHIPPED_MODELS if name not in _NOTHING_TO_SEARCH]
        return list(dict.fromkeys([*self.given, *shipped]))

    def film(self, name: str, episode: Episode, stop_early: bool, beside: Film | None = None) -> Film:
        options = self.options | {"stop_early": stop_early}
        trace = trace_search(self[name], episode, self.landmarks.get(name), **options)
        self.landmarks[name] = trace.landmarks
        return Film(trace, name.removesuffix(" (given)"), beside=beside)

    def taker(self, episode: Episode, preferred: str) -> str:
        "The name of a model that can take the episode: the preferred one, one that was given, or the default."
        for name in [preferred, *self.given]:
            task = self[name].task
            suits = name in self.given or task.kind in (None, episode.kind)  # `grids` can read a row, but badly
            if suits and not objection(task, episode):
                return name
        return default_model(episode)


def objection(task: Task, episode: Episode) -> str:
    "Why a model of this task cannot take the episode, or nothing if it can."
    try:
        prepare(task, episode)
    except AbductionError as error:
        return str(error)
    return ""


_DEFAULT_MODELS = ("rows", "sraven-90", "grammar", "grids")  # `grids` takes whatever has colours, so it comes last


def default_model(episode: Episode) -> str:
    "The first default model that can take the episode. If there is none, the one for its kind says why not."
    tasks = [get_task(name) for name in _DEFAULT_MODELS]
    for task in tasks:
        if not objection(task, episode):
            return task.name
    of_its_kind = [task for task in tasks if task.accepts(episode)]
    raise AbductionError(objection((of_its_kind or tasks)[0], episode))

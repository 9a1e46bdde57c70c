"""`import abduction_tx` is instant, because each name loads its module on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from abduction_tx.episodes import Episode as Episode
    from abduction_tx.episodes import Pair as Pair
    from abduction_tx.errors import AbductionError as AbductionError
    from abduction_tx.evaluation import evaluate as evaluate
    from abduction_tx.hardware import Hardware as Hardware
    from abduction_tx.hypothesis import Hypothesis as Hypothesis
    from abduction_tx.io.files import read_episodes as read_episodes
    from abduction_tx.io.files import write_episodes as write_episodes
    from abduction_tx.models.base import Network as Network
    from abduction_tx.search.answers import Found as Found
    from abduction_tx.search.base import Search as Search
    from abduction_tx.solutions import Solution as Solution
    from abduction_tx.solving import Model as Model
    from abduction_tx.solving import load as load
    from abduction_tx.tasks.base import Batch as Batch
    from abduction_tx.tasks.base import Task as Task
    from abduction_tx.tasks.registry import get_task as get_task
    from abduction_tx.training.loop import train as train

_MODULES = {
    "AbductionError": "errors",
    "Batch": "tasks.base",
    "Episode": "episodes",
    "Found": "search.answers",
    "Hardware": "hardware",
    "Hypothesis": "hypothesis",
    "Model": "solving",
    "Network": "models.base",
    "Pair": "episodes",
    "Search": "search.base",
    "Solution": "solutions",
    "Task": "tasks.base",
    "evaluate": "evaluation",
    "get_task": "tasks.registry",
    "load": "solving",
    "read_episodes": "io.files",
    "train": "training.loop",
    "write_episodes": "io.files",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("abduction_tx")
    if name not in _MODULES:
        raise AttributeError(f"module 'abduction_tx' has no attribute {name!r}")
    return getattr(import_module(f"abduction_tx.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return list(_MODULES)

"""Pictures of episodes, solutions, training, the latent space and searches."""

from importlib import import_module
from typing import Any

from abduction_tx.errors import AbductionError

_NAMES = {
    ".plots": ["LivePlot", "plot_episode", "plot_metrics", "plot_rows", "plot_solution", "plot_solutions"],
    ".reliability": ["plot_reliability"],
    "..latents": [
        "Latents",
        "components_carrying",
        "constituent_recall",
        "embed",
        "encode_episodes",
        "latent_map",
        "neighbour_accuracy",
    ],
    ".maps": ["plot_composition", "plot_map", "plot_moves"],
    ".trace": ["Trace", "trace_search"],
    ".frames": ["plot_search"],
    ".gif": ["save_gif"],
    ".widgets": ["Scrubber"],
    ".explorer": ["Explorer"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'abduction_tx.viz' has no attribute {name!r}")
    try:
        return getattr(import_module(_MODULES[name], "abduction_tx.viz"), name)
    except ModuleNotFoundError as error:
        missing = (error.name or "").partition(".")[0]
        if missing not in ("sklearn", "ipywidgets"):
            raise
        raise AbductionError(f"{name} needs {missing}; install abduction_tx with its [lab] extra") from error


def __dir__() -> list[str]:
    return sorted(_MODULES)

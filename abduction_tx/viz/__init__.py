"""Pictures of episodes, solutions, training, the latent space and searches. Each is imported when it is first used."""

from importlib import import_module
from typing import Any

from abduction_tx.errors import AbductionError

_NAMES = {
    ".plots": [
        "LivePlot",
        "plot_episode",
        "plot_metrics",
        "plot_reliability",
        "plot_rows",
        "plot_solution",
        "plot_solutions",
    ],
    "..latents": ["encode_episodes", "latent_map"],
    ".maps": ["plot_map"],
    ".hypotheses": ["decoder_attention", "hypothesis_png"],
    ".trace": ["Trace", "trace_search"],
    ".film": ["plot_search"],
    ".gif": ["save_gif"],
    ".scrubber": ["Scrubber"],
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
        raise AbductionError(f"{name} needs {error.name}; install abduction_tx with its [lab] extra") from error


def __dir__() -> list[str]:
    return __all__

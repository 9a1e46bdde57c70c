"""`Recipe`, which holds every decision about a run, and the presets that it starts from."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal

from abduction_tx.config import check_options, option, options_of
from abduction_tx.errors import AbductionError
from abduction_tx.models.config import ModelConfig
from abduction_tx.models.registry import arch_name, network_class

if TYPE_CHECKING:
    from abduction_tx.tasks.base import Task


@dataclass(frozen=True)
class Recipe:
    """What is learned, as against `Hardware`, which decides only how soon. Lengths are in steps, never in minutes.

    The defaults have the paper's loss, and our small network and optimiser.
    """

    model: ModelConfig = ModelConfig()
    seed: int = option(0, "decides the first weights and every episode", most=2**64 - 1)
    split: str = option("train", "the split to draw episodes from")
    steps: int = option(1000, "the length of the run", least=1, most=10**12)
    batch_size: int = option(16, "episodes per step, over all processes", least=1, most=10**6)
    accumulate: int = option(1, "parts in which each process works through its share of a batch", least=1)
    targets: Literal["every-pair", "queries"] = option("every-pair", "which pairs of an episode are decoded")
    optimizer: Literal["muon", "adamw"] = option("muon", "Muon takes the blocks' matrices and leaves the rest to AdamW")
    rate: float = option(0.005, "AdamW's learning rate")
    muon_rate: float = option(0.01, "Muon's learning rate")
    weight_decay: float = option(0.01, "the optimizers' weight decay")
    clip: float = option(1.0, "the largest norm of a gradient; 0 for no limit")
    warmup: int = option(50, "steps over which the rates rise", most=10**12)
    decay: float = option(0.4, "the last part of the run, over which the rates fall to zero")
    dirichlet_weight: float = option(0.1, "the weight of the Dirichlet KL")
    gaussian_weight: float = option(0.001, "the weight of the Gaussian KL")
    kl_ramp: float = option(1 / 3, "the first part of the run, over which the KL weights rise")
    search_steps: int = option(0, "steps of gradient search inside each training step")
    search_rate: float = option(0.1, "the size of those steps")
    search_clip: float = option(0.0, "the largest norm of their gradient, also at test time; 0 for no limit")
    cross_entropy: Literal["summed", "per-token"] = option("summed", "summed over an output's tokens, or averaged")
    gaussian_kl: Literal["per-dimension", "summed"] = option("per-dimension", "averaged over dimensions, or summed")
    prior_delta: float = option(1.0, "what each pseudo-observation adds to the prior's concentration")
    curriculum: float = option(0.0, "the first part of the run, over which the task grows to its full size", most=1)

    def __post_init__(self) -> None:
        check_options(self)
        if not isinstance(self.model, ModelConfig):
            raise AbductionError(f"model is {self.model!r}; use a ModelConfig")
        if self.search_steps and self.targets != "queries":
            raise AbductionError("search inside training fits the examples, so it needs targets set to queries")
        if self.model.joint_examples and self.targets != "queries":
            raise AbductionError("joint examples read each other's answers, so they need targets set to queries")
        if self.search_steps and not network_class(self.model.arch).searchable:
            raise AbductionError(f"the {self.model.arch} network has no hypothesis to search; set search_steps to 0")

    def flat(self) -> dict[str, Any]:
        "Every field by name, the model's included."
        values = asdict(self)
        return values.pop("model") | values

    def rate_factor(self, step: int) -> float:
        "What the learning rates are multiplied by at a step, counted from 0."
        rising = (step + 1) / max(self.warmup, 1)
        falling = (self.steps - step) / max(self.decay * self.steps, 1)
        return min(1.0, rising, falling)

    def kl_factor(self, step: int) -> float:
        return min(1.0, (step + 1) / max(self.kl_ramp * self.steps, 1))

    def difficulty(self, step: int) -> float:
        return min(1.0, (step + 1) / max(self.curriculum * self.steps, 1))


_MEAN_LOSS = {"cross_entropy": "per-token", "dirichlet_weight": 0.001, "gaussian_weight": 0.0001, "prior_delta": 0.0}

PRESETS: dict[str, dict[str, Any]] = {
    "quick": {"steps": 1500, **_MEAN_LOSS},
    "cpu": {"steps": 12000, **_MEAN_LOSS},
    "plain": {
        **{"plain_tokens": True, "positions": "rotary", "encoder_layers": 2},
        **{"steps": 12000, "muon_rate": 0.007},
    },
    "long": {"steps": 100000, **_MEAN_LOSS},  # meant for the tasks rows and grids
    "gpu": {"steps": 30000, "batch_size": 256, **_MEAN_LOSS},
    "full-arc": {"steps": 200000, "batch_size": 256, **_MEAN_LOSS},  # meant for the task grids
    "paper": {
        **{"width": 96, "heads": 6, "hidden": 384, "encoder_layers": 4, "decoder_layers": 5},  # Table 3
        **{"steps": 30000, "batch_size": 1024, "optimizer": "adamw", "rate": 0.001},  # Table 4
        **{"search_steps": 1, "targets": "queries"},  # Algorithm 1
        **{"gated": False, "plain_tokens": True, "counts": "relu"},
        **{"warmup": 0, "decay": 0.0, "kl_ramp": 0.0},  # the paper names no schedule
    },
}


def make_recipe(task: "Task", preset: str = "quick", **changes: Any) -> Recipe:
    "A preset, then the task's changes to it, then yours. Any field of `Recipe` or `ModelConfig` can be changed."
    if preset not in tuple(PRESETS):
        raise AbductionError(f"there is no preset {preset!r}; use {', '.join(PRESETS)}")
    defaults = Recipe().flat()
    values = defaults | PRESETS[preset] | task.presets.get(preset, {})
    arch = arch_name(changes.get("arch", values["arch"]))
    values |= network_class(arch).matched(values)
    values |= changes | {"arch": arch}
    for name in values:
        if name not in defaults:
            raise AbductionError(f"a recipe has no field {name!r}; it has {', '.join(defaults)}")
    if values["curriculum"] and task.pads_when_easier and not values["plain_tokens"]:
        raise AbductionError(f"the curriculum of {task.name} needs plain_tokens")
    shape = {setting.name: values.pop(setting.name) for setting in options_of(ModelConfig)}
    return Recipe(ModelConfig(**shape), **values)


_CONTINUED = {"accumulate": 1, "warmup": 20, "decay": 0.6, "kl_ramp": 0.0, "curriculum": 0.0}
_HIGHEST_RATES = {"rate": 0.001, "muon_rate": 0.003}
_FINE_TUNING = {"steps": 500, "batch_size": 16}


def continued_recipe(task: "Task", earlier: dict[str, Any], preset: str = "quick", **changes: Any) -> Recipe:
    "The recipe for going on from a model with the `earlier` one. A preset gives only the length of the run."
    values = {name: earlier.get(name, default) for name, default in Recipe().flat().items()}
    for name in (setting.name for setting in options_of(ModelConfig)):
        if changes.get(name, values[name]) != values[name]:
            raise AbductionError(f"the model to start from has {name} {values[name]}, which cannot change")
    values["arch"] = changes.get("arch", values["arch"])  # the same name, but perhaps with its class
    as_trained = make_recipe(task, **values).flat()
    rates = {name: min(as_trained[name], highest) for name, highest in _HIGHEST_RATES.items()}
    length = _FINE_TUNING
    if preset != "quick":
        of_preset = make_recipe(task, preset).flat()
        length = {name: of_preset[name] for name in _FINE_TUNING}
    values = as_trained | _CONTINUED | rates | length | changes
    return make_recipe(task, **values)


@dataclass(frozen=True)
class DataOptions:
    "How to use episodes that come from files or from a list."

    held_out: float = option(0.1, "the share of episodes that is never trained on, and is scored at the end", most=0.9)
    regroup: bool = option(True, "deal an episode's pairs anew into examples and queries")
    augment: float = option(0.25, "the share of episodes shown mirrored or turned, with colours renamed", most=1)

    def __post_init__(self) -> None:
        check_options(self)

    def flat(self) -> dict[str, Any]:
        return {"held_out": float(self.held_out), "regroup": bool(self.regroup), "augment": float(self.augment)}

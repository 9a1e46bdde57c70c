"""The one table of architectures, and the function that builds a network from its configuration."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from abduction_tx.errors import AbductionError

if TYPE_CHECKING:
    from abduction_tx.models.base import Network
    from abduction_tx.models.config import ModelConfig
    from abduction_tx.tasks.base import Task

ARCHITECTURES = {
    "abduction": "abduction_tx.models.abduction:AbductionTransformer",
    "lpn": "abduction_tx.models.lpn:LatentProgramNetwork",
    "lpn-sliced": "abduction_tx.models.lpn:SlicedLatentProgramNetwork",
    "deterministic": "abduction_tx.models.abduction:DeterministicTransformer",
    "decoder-only": "abduction_tx.models.in_context:DecoderOnlyTransformer",
    "lake-baroni": "abduction_tx.models.in_context:LakeBaroniTransformer",
}


def network_class(arch: str) -> "type[Network]":
    "The class of an architecture."
    if arch not in tuple(ARCHITECTURES):
        raise AbductionError(f"arch is {arch!r}; use {' or '.join(ARCHITECTURES)}")
    return resolve_name(ARCHITECTURES[arch])


def build_network(task: "Task", config: "ModelConfig") -> "Network":
    "The untrained network that `config.arch` names."
    return network_class(config.arch)(task, config)

"""The one table of architectures, and the function that builds a network from its configuration."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from abduction_tx.config import PassedClass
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


def arch_name(arch: Any) -> str:
    "What a configuration holds for an architecture, which is given by name or as a class."
    from abduction_tx.models.base import Network  # here, so that `--help` needs no torch

    if isinstance(arch, str):
        return arch
    if not (isinstance(arch, type) and issubclass(arch, Network)):
        raise AbductionError(f"arch is {arch!r}; use {' or '.join(ARCHITECTURES)}, or a subclass of Network")
    if arch.arch in ARCHITECTURES and network_class(arch.arch) is not arch:
        raise AbductionError(f"{arch.__name__} calls itself {arch.arch!r}, as one of ours does; give it another arch")
    if missing := sorted(arch.__abstractmethods__):
        raise AbductionError(f"{arch.__name__} lacks {' and '.join(missing)}, which every Network needs")
    name = PassedClass(arch.arch)
    name.value = arch
    return name


def network_class(arch: str) -> "type[Network]":
    "The class of an architecture."
    if isinstance(arch, PassedClass):
        return arch.value
    if arch not in tuple(ARCHITECTURES):
        raise AbductionError(f"arch is {arch!r}; use {' or '.join(ARCHITECTURES)}")
    return resolve_name(ARCHITECTURES[arch])


def build_network(task: "Task", config: "ModelConfig") -> "Network":
    "The untrained network that `config.arch` names."
    return network_class(config.arch)(task, config)

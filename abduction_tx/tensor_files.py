"""Safetensors files that carry a *seal*: what they belong to, and a checksum of that and of the tensors."""

# The format notices a file that is cut short, but not numbers that have changed. Each file vouches for itself, so a
# crash between two files of one save spoils neither.

import hashlib
import json
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from abduction_tx.errors import AbductionError

_SEAL = "abduction_tx"


def checksum(tensors: dict[str, Tensor], owner: dict[str, Any]) -> str:
    "The SHA-256 of tensors and of what they belong to."
    digest = hashlib.sha256(json.dumps(owner, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.cpu().flatten().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()


def pack_tensors(tensors: dict[str, Tensor], owner: dict[str, Any]) -> bytes:
    "The bytes of a sealed file."
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    seal = {"owner": owner, "sha256": checksum(tensors, owner)}
    return safetensors.torch.save(tensors, metadata={_SEAL: json.dumps(seal)})


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any] | None]:
    "The tensors of a file that is not damaged, and their owner, which is `None` if it is too old to have a seal."
    try:
        with safetensors.safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            seal = json.loads((file.metadata() or {}).get(_SEAL, "null"))
        if seal is None:
            if path.read_bytes().endswith(bytes(512)):  # as a copy that stopped early does, and trained numbers never
                raise AbductionError(f"{path}: damaged: it ends in zeros; restore it from a copy")
            return tensors, None
        if seal["sha256"] != checksum(tensors, seal["owner"]):
            raise AbductionError(f"{path}: damaged: it does not match its checksum; restore it from a copy")
        return tensors, seal["owner"]
    except OSError as error:
        raise AbductionError(f"{path}: missing or unreadable; restore it from a copy") from error
    except (safetensors.SafetensorError, json.JSONDecodeError, KeyError, TypeError, RuntimeError) as error:
        raise AbductionError(f"{path}: truncated or not a safetensors file; restore it from a copy") from error

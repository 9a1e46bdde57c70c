"""Safetensors files that carry a checksum, and say which run they belong to."""

import hashlib
import json
from dataclasses import dataclass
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


_EMPTY_SECTOR = bytes(512)


@dataclass(frozen=True)
class TensorFile:
    "What a file holds."

    tensors: dict[str, Tensor]
    owner: dict[str, Any] | None  # `None` if the file has no seal


def read_tensors(path: Path) -> TensorFile:
    "Everything in a safetensors file, unless it is damaged."
    try:
        content = path.read_bytes()
        tensors = safetensors.torch.load(content)
        header_length = int.from_bytes(content[:8], "little")
        metadata = json.loads(content[8 : 8 + header_length]).get("__metadata__") or {}
        seal = json.loads(metadata[_SEAL]) if _SEAL in metadata else None
        owner = None if seal is None else dict(seal["owner"])
    except OSError as error:
        raise AbductionError(f"{path}: {error.strerror}") from error
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise AbductionError(f"{path}: truncated or not a safetensors file; restore it from a copy") from error
    if seal is None or owner is None:
        if content.endswith(_EMPTY_SECTOR):
            raise AbductionError(f"{path}: damaged: it ends in zeros; restore it from a copy")
    elif seal.get("sha256") != checksum(tensors, owner):
        raise AbductionError(f"{path}: damaged: it does not match its checksum; restore it from a copy")
    return TensorFile(tensors, owner)


def same_tensors(first: dict[str, Tensor], second: dict[str, Tensor]) -> bool:
    "Do they have the same names, and under each the same numbers?"
    return first.keys() == second.keys() and all(torch.equal(first[name].cpu(), second[name].cpu()) for name in first)

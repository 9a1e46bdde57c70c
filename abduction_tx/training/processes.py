"""Joining the processes of a `torchrun` job, and the few things that they agree on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
import torch.distributed as dist


class Place(NamedTuple):
    "Where this process stands in its job."

    rank: int  # counted from 0
    processes: int  # how many train together


def process_place() -> Place:
    "This process's rank, and how many processes train together."
    if dist.is_available() and dist.is_initialized():
        return Place(dist.get_rank(), dist.get_world_size())
    return Place(rank=0, processes=1)


def from_all_processes(value: Any) -> list[Any]:
    "Every process's `value`, in the order of their ranks."
    values = [value] * process_place().processes
    if len(values) > 1:
        dist.all_gather_object(values, value)
    return values


def choose_backend(device: torch.device) -> str:
    "The library that carries gradients between processes."
    return "nccl" if device.type == "cuda" and dist.is_nccl_available() else "gloo"


@contextmanager
def process_group(device: torch.device) -> Iterator[None]:
    "Join the other processes of a `torchrun` job, unless the caller already has."
    must_join = int(os.environ.get("WORLD_SIZE", "1")) > 1 and not dist.is_initialized()
    if device.type == "cuda":
        torch.cuda.set_device(device)
    if must_join:
        dist.init_process_group(choose_backend(device))
    try:
        yield
    finally:
        if must_join:
            dist.destroy_process_group()

"""Joining the processes of a `torchrun` job, and the few things that they agree on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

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


def average_over_processes(values: torch.Tensor) -> list[float]:
    "The mean of every process's `values`, as Python numbers. The host waits here for the device."
    processes = process_place().processes
    total = values.clone()
    if processes > 1:
        dist.all_reduce(total)
    return (total / processes).tolist()


def same_in_all_processes(number: int, device: torch.device) -> bool:
    "Does every process hold the same `number`? All get the same answer."
    extremes = torch.tensor([number, -number], device=device)
    if process_place().processes > 1:
        dist.all_reduce(extremes, dist.ReduceOp.MAX)
    largest, minus_smallest = extremes.tolist()
    return largest == -minus_smallest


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

"""Where and how a run computes: the device, the precision and the workers."""

import ctypes
import os
import platform
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from abduction_tx.config import check_number, check_options, option
from abduction_tx.errors import AbductionError

if TYPE_CHECKING:
    import torch


def choose_device(name: "str | torch.device" = "auto") -> "torch.device":
    "The device of that name, or the best one present. Under `torchrun` each process gets a GPU of its own."
    import torch

    alone = int(os.environ.get("WORLD_SIZE", "1")) == 1
    # torch cannot average gradients between processes on MPS.
    available = {"cuda": torch.cuda.is_available(), "mps": alone and torch.backends.mps.is_available(), "cpu": True}
    present = [kind for kind in available if available[kind]]  # the best comes first
    name = present[0] if name == "auto" else str(name)
    kind, _, number = name.partition(":")
    number = number or os.environ.get("LOCAL_RANK", "0")
    if kind not in present or not number.isdecimal():
        raise AbductionError(f"there is no device {name!r} here; use auto or {', '.join(present)}")
    if kind != "cuda":
        return torch.device(kind)
    count = torch.cuda.device_count()
    if int(number) >= count:
        raise AbductionError(f"there is no device 'cuda:{number}' here; this machine has {count}, for one process each")
    return torch.device(kind, int(number))


def has_bfloat16(device: "torch.device") -> bool:
    "Does the device multiply bfloat16 matrices in hardware? Emulated, that is far slower than float32."
    import torch

    if device.type == "cuda":
        major_version, _ = torch.cuda.get_device_capability(device)
        return major_version >= 8
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()


_MOST_WORKERS = 8


def _workers_for_a_gpu() -> int:
    "This process's share of the machine's cores, less one for the trainer itself."
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    trainers = int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    spare_cores = max(cores // trainers - 1, 0)
    return min(spare_cores, _MOST_WORKERS)


@dataclass(frozen=True)
class Hardware:
    "How to compute. These choices change speed and rounding, and nothing else."

    device: str = option("auto", "auto, cpu, cuda, cuda:N or mps")
    precision: Literal["auto", "bfloat16", "float16", "float32"] = option(
        "auto", "auto takes bfloat16 where the hardware has it, and float16 on an older CUDA device"
    )
    compile: bool = option(False, "compile the blocks with torch.compile, which needs a C++ compiler")
    reference: bool = option(False, "no fused kernels, and float32 unless asked otherwise")
    workers: int | None = option(None, "processes that draw episodes ahead (default: up to 8 for CUDA, or else none)")

    def __post_init__(self) -> None:
        check_options(self)
        if self.workers is not None:
            check_number("workers", self.workers, most=256)

    @cached_property
    def torch_device(self) -> "torch.device":
        return choose_device(self.device)

    @cached_property
    def dtype(self) -> "torch.dtype":
        "The type in which matrices are multiplied."
        import torch

        if self.precision != "auto":
            return getattr(torch, self.precision)
        if self.reference:
            return torch.float32
        if has_bfloat16(self.torch_device):
            return torch.bfloat16
        return torch.float16 if self.torch_device.type == "cuda" else torch.float32

    @property
    def fuses_attention(self) -> bool:
        "For every network? On a CPU the fused kernel is slower than the written-out form for short sequences."
        return not self.reference and self.torch_device.type == "cuda"

    @property
    def worker_count(self) -> int:
        "`workers` if it was given, or else as many as suit the device."
        if self.workers is not None:
            return self.workers
        return _workers_for_a_gpu() if self.torch_device.type == "cuda" else 0

    def autocast(self) -> AbstractContextManager[Any]:
        import torch

        return nullcontext() if self.dtype == torch.float32 else torch.autocast(self.torch_device.type, self.dtype)


def describe_hardware(device: str = "cpu") -> dict[str, Any]:
    "The processor, the accelerator if `device` is one, and the threads that torch is using."
    from importlib.metadata import version

    import torch

    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return {
        "processor": names[0] if names else platform.processor() or platform.machine(),
        "device": torch.cuda.get_device_name(device) if device.startswith("cuda") else device,
        "threads": torch.get_num_threads(),
        "torch": version("torch"),
    }


def keep_freed_memory() -> None:
    """Ask glibc's allocator to reuse freed memory. Does nothing on other systems.

    By default it hands a step's large tensors back to the system, and faults them in again page by page. The setting
    is for the whole process, so the command line makes it and the library does not.
    """
    if platform.system() == "Linux" and platform.libc_ver()[0] == "glibc":
        trim_threshold = -1  # the numbers of two settings in glibc's malloc.h
        mmap_threshold = -3
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**30)
        libc.mallopt(mmap_threshold, 32 * 2**20)

"""Times `DenoisingMultiheadAttention` against `nn.MultiheadAttention`, for `abduction-tx reproduce layer-speed`."""

import statistics
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.nvib.multihead import DenoisingMultiheadAttention
from abduction_tx.records import write_record


@dataclass(frozen=True)
class Case:
    "The sizes and options of one comparison. There are as many queries as `tokens`."

    width: int
    heads: int
    tokens: int
    batch: int
    dropout: float = 0.0
    need_weights: bool = False


CASES = {
    "small": Case(width=64, heads=4, tokens=48, batch=32),
    "medium": Case(width=256, heads=8, tokens=128, batch=8),
    "large": Case(width=512, heads=8, tokens=128, batch=8),
    "long": Case(width=512, heads=8, tokens=512, batch=2),
    "dropout": Case(width=256, heads=8, tokens=128, batch=8, dropout=0.1),
    "weights": Case(width=256, heads=8, tokens=128, batch=8, need_weights=True),
}


def _now(device: torch.device) -> float:
    if device.type != "cpu":
        torch.accelerator.synchronize(device)
    return time.perf_counter()


def _calls(case: Case, device: torch.device) -> dict[str, Callable[[], tuple[Tensor, Tensor | None]]]:
    "Each layer with its inputs."
    theirs = nn.MultiheadAttention(case.width, case.heads, case.dropout, batch_first=True, device=device)
    ours = DenoisingMultiheadAttention.from_torch(theirs)
    random = partial(torch.randn, device=device, requires_grad=True)
    query = random(case.batch, case.tokens, case.width)
    vectors = random(case.batch, case.tokens, case.width)
    mixture = Mixture(random(case.batch, case.tokens + 1, case.width), random(case.batch, case.tokens + 1))
    lengths = torch.randint(case.tokens // 2, case.tokens + 1, (case.batch, 1), device=device)
    padding_mask = torch.arange(case.tokens, device=device) >= lengths
    return {
        "torch": partial(theirs, query, vectors, vectors, padding_mask, case.need_weights),
        "ours": partial(ours, query, mixture, mixture, padding_mask, case.need_weights),
    }


def time_case(case: Case, device: torch.device, repeats: int, warm_up: int = 3) -> dict[str, Any]:
    "Median seconds of each layer's forward pass, and of forward and backward together, with their ratios."
    calls = _calls(case, device)
    forward: dict[str, list[float]] = {name: [] for name in calls}
    both: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(warm_up + repeats):
        for name, call in calls.items():
            start = _now(device)
            read, _weights = call()
            forward[name].append(_now(device) - start)
            read.backward(torch.ones_like(read))
            both[name].append(_now(device) - start)

    results: dict[str, Any] = asdict(case)
    for passes, times in {"forward": forward, "forward_and_backward": both}.items():
        seconds = {name: statistics.median(times[name][warm_up:]) for name in calls}
        results[passes] = {"seconds": seconds, "ratio": seconds["ours"] / seconds["torch"]}
    return results


def write_layer_speed(path: Path, device: torch.device, cases: dict[str, Case] = CASES, repeats: int = 30) -> None:
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(0)
        results = {name: time_case(case, device, repeats) for name, case in cases.items()}
    write_record(
        path,
        results,
        command="abduction-tx reproduce layer-speed",
        seed=0,
        sample_size=repeats,
        budget={"threads": torch.get_num_threads()},
        device=str(device),
    )


def jobs(settings: Settings) -> list[Job]:
    return settings.missing(
        {"benchmark/layers.json": partial(write_layer_speed, device=settings.hardware.torch_device)}
    )

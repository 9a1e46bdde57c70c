"""`DenoisingMultiheadAttention` against `nn.MultiheadAttention`, with the same weights, inputs and padding mask.

The layers take turns, so that a slow spell of the machine falls on both.
"""

import statistics
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import torch
from harness import Results, record, results_folder
from torch import Tensor, nn

from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.nvib.multihead import DenoisingMultiheadAttention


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


def layer_calls(case: Case) -> dict[str, Callable[[], tuple[Tensor, Tensor | None]]]:
    "Each layer with its inputs."
    theirs = nn.MultiheadAttention(case.width, case.heads, case.dropout, batch_first=True)
    ours = DenoisingMultiheadAttention.from_torch(theirs)
    random = partial(torch.randn, requires_grad=True)
    query = random(case.batch, case.tokens, case.width)
    vectors = random(case.batch, case.tokens, case.width)
    mixture = Mixture(random(case.batch, case.tokens + 1, case.width), random(case.batch, case.tokens + 1))
    lengths = torch.randint(case.tokens // 2, case.tokens + 1, (case.batch, 1))
    padding_mask = torch.arange(case.tokens) >= lengths
    return {
        "torch": partial(theirs, query, vectors, vectors, padding_mask, case.need_weights),
        "ours": partial(ours, query, mixture, mixture, padding_mask, case.need_weights),
    }


def time_case(case: Case, repeats: int, warm_up: int = 3) -> Results:
    "Median seconds of each layer's forward pass, and of forward and backward together, with their ratios."
    calls = layer_calls(case)
    forward: dict[str, list[float]] = {name: [] for name in calls}
    both: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(warm_up + repeats):
        for name, call in calls.items():
            start = time.perf_counter()
            read, _weights = call()
            forward[name].append(time.perf_counter() - start)
            read.backward(torch.ones_like(read))
            both[name].append(time.perf_counter() - start)

    results: dict[str, Any] = asdict(case)
    for passes, times in {"forward": forward, "forward_and_backward": both}.items():
        seconds = {name: statistics.median(times[name][warm_up:]) for name in calls}
        results[passes] = {"seconds": seconds, "ratio": seconds["ours"] / seconds["torch"]}
    return results


if __name__ == "__main__":
    path = results_folder(__doc__) / "benchmark/layers.json"
    torch.manual_seed(0)
    results = {name: time_case(case, repeats=30) for name, case in CASES.items()}
    record(path, results, 30, threads=torch.get_num_threads())

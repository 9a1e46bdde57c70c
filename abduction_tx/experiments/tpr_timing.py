"""The time and space of TPR-Attention's two forms of matching, and `reproduce tpr-cost`, which records them."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from abduction_tx.errors import AbductionError
from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.records import write_record
from abduction_tx.tpr.attention import TPRAttention, match
from abduction_tx.tpr.memory import match_by_memory


class _LargestTensor(TorchFunctionMode):
    "While active, notes the most numbers that any torch call has returned in one tensor."

    numbers = 0

    def __torch_function__(self, func: Callable, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, torch.Tensor):
            self.numbers = max(self.numbers, result.numel())
        return result


def time_matching(objects: int, roles: int, filler_size: int, heads: int = 4, repeats: int = 3) -> dict[str, Any]:
    "Each form's least CPU time and largest tensor on one random sequence, and how much their results differ."
    if min(objects, repeats) < 1:
        raise AbductionError("objects and repeats must be at least 1")
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        layer = TPRAttention(roles, filler_size, heads)
        sequence = torch.randn(objects, roles, filler_size)
        query = layer.query(sequence.flatten(-2))
    seconds = {}
    largest = {}
    results = {}
    for name, form in [("literal", match_by_memory), ("direct", match)]:
        with _LargestTensor() as watch:
            results[name] = form(sequence, query)
        times = []
        for _ in range(repeats):
            start = time.process_time()
            form(sequence, query)
            times.append(time.process_time() - start)
        seconds[name] = min(times)
        largest[name] = watch.numbers
    difference = float((results["literal"] - results["direct"]).abs().max() / results["direct"].abs().max())
    sizes = {"objects": objects, "roles": roles, "filler_size": filler_size, "heads": heads}
    return sizes | {"seconds": seconds, "largest_tensor": largest, "difference": difference}


def record_cost(path: Path) -> None:
    results = {
        "more_objects": [time_matching(objects, 5, 30) for objects in (10, 100, 1000)],
        "larger_objects": [time_matching(100, roles, size) for roles, size in [(5, 3), (5, 30), (50, 30)]],
    }
    write_record(path, results, command="abduction-tx reproduce tpr-cost", seed=0, sample_size=1, budget={"repeats": 3})


def jobs(settings: Settings) -> list[Job]:
    return settings.missing({"tpr/cost.json": record_cost})

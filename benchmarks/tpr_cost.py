"""The time and space of TPR-Attention's two forms of matching, as objects grow in number and in size."""

import time
from collections.abc import Callable
from typing import Any

import torch
from harness import Results, record, results_folder
from torch.overrides import TorchFunctionMode

from abduction_tx.tpr.attention import TPRAttention, match
from abduction_tx.tpr.memory import match_by_memory


class LargestTensor(TorchFunctionMode):
    "While active, notes the most numbers that any torch call has returned in one tensor."

    numbers = 0

    def __torch_function__(self, func: Callable, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, torch.Tensor):
            self.numbers = max(self.numbers, result.numel())
        return result


def time_matching(objects: int, roles: int, filler_size: int, heads: int = 4, repeats: int = 3) -> Results:
    "Each form's least CPU time and largest tensor on one random sequence, and how much their results differ."
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        layer = TPRAttention(roles, filler_size, heads)
        sequence = torch.randn(objects, roles, filler_size)
        query = layer.query(sequence.flatten(-2))
    seconds = {}
    largest = {}
    results = {}
    for name, form in [("literal", match_by_memory), ("direct", match)]:
        with LargestTensor() as watch:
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


if __name__ == "__main__":
    path = results_folder(__doc__) / "tpr/cost.json"
    torch.set_num_threads(1)  # or processor time would count threads that only wait
    results = {
        "more_objects": [time_matching(objects, 5, 30) for objects in (10, 100, 1000)],
        "larger_objects": [time_matching(100, roles, size) for roles, size in [(5, 3), (5, 30), (50, 30)]],
    }
    record(path, results, 1, repeats=3)

"""`reproduce benchmark`: the speed and memory of training and search, a record for each part."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from abduction_tx.experiments.isolation import in_fresh_process
from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.hardware import Hardware
from abduction_tx.records import write_record

Results = dict[str, Any]


def _run_arms(arms: dict[str, Callable[[], Results]]) -> dict[str, Results]:
    return {name: in_fresh_process(measure) for name, measure in arms.items()}


def _step(hardware: Hardware, repeats: int) -> Results:
    from abduction_tx.experiments.measurements import time_step

    fast = Hardware(hardware.device)
    other_attention = "written-out attention" if fast.fuses_attention else "fused attention"
    arms: dict[str, Callable[[], Results]] = {
        "plain": partial(time_step, Hardware(hardware.device, plain=True), repeats),
        "fast": partial(time_step, fast, repeats),
        f"fast, {other_attention}": partial(time_step, fast, repeats, fused=not fast.fuses_attention),
    }
    if hardware.compile:
        arms["fast, compiled"] = partial(time_step, Hardware(hardware.device, compile=True), repeats)
    results = _run_arms(arms)
    return {"ratio": results["plain"]["seconds"] / results["fast"]["seconds"], "arms": results}


def _learning(hardware: Hardware, episodes: int) -> Results:
    from abduction_tx.experiments.measurements import time_to_accuracy

    compact = partial(time_to_accuracy, Hardware(hardware.device), "quick", target=0.8, limit=600.0, episodes=episodes)
    return {"arms": _run_arms({"compact": compact})}


def _search(hardware: Hardware, episodes: int) -> Results:
    from abduction_tx.experiments.measurements import time_search

    search = partial(time_search, hardware.device, episodes, steps=100)
    results = _run_arms(
        {
            "batched": partial(search, batched=True, stop_early=True),
            "loop": partial(search, batched=False, stop_early=False),
        }
    )
    return {"ratio": results["loop"]["seconds"] / results["batched"]["seconds"], "arms": results}


def _memory(hardware: Hardware, episodes: int) -> Results:
    from abduction_tx.experiments.measurements import time_search

    search = partial(time_search, hardware.device, batched=True, stop_early=False)
    arms: dict[str, Callable[[], Results]] = {}
    for count, steps in [(episodes, 1), (10 * episodes, 1), (8, 20), (8, 200)]:
        arms[f"{count} episodes, {steps} steps"] = partial(search, count, steps)
    return {"arms": _run_arms(arms)}


@dataclass(frozen=True)
class Part:
    measure: Callable[[Hardware, int], Results]
    sample_size: int  # timed steps for `step`, and episodes for the others


PARTS = {
    "step": Part(_step, 20),
    "learning": Part(_learning, 256),
    "search": Part(_search, 256),
    "memory": Part(_memory, 256),
}


def _show(name: str, results: Results) -> None:
    print(f"{name}: {results['ratio']:.2f} times faster" if "ratio" in results else f"{name}:")
    for arm, values in results["arms"].items():
        shown = {key: round(value, 3) if isinstance(value, float) else value for key, value in values.items()}
        shown.pop("curve", None)
        print(f"  {arm}: {json.dumps(shown)}", flush=True)


def record_part(name: str, hardware: Hardware, path: Path) -> None:
    "Run one part, write its record and print it. Of `hardware` it takes the device, and whether to try compiling."
    part = PARTS[name]
    device = str(hardware.torch_device)
    began = time.monotonic()
    results = part.measure(hardware, part.sample_size)
    budget = {"seconds": round(time.monotonic() - began)}

    command = f"abduction-tx benchmark --only {name}"
    if hardware.compile and name == "step":
        command += " --compile"
    write_record(path, results, command=command, seed=0, sample_size=part.sample_size, budget=budget, device=device)
    _show(name, results)


def jobs(settings: Settings) -> list[Job]:
    return settings.missing({f"benchmark/{name}.json": partial(record_part, name, settings.hardware) for name in PARTS})

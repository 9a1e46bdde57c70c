"""Episodes a second in training on one CPU thread, against the first release in the same run. Needs git.

Each arm has a process of its own, and they take turns at the same steps, so that a machine's drift falls on all alike.
"""

import json
import os
import subprocess
import sys
import tarfile
import time
from itertools import product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch._dynamo.utils import counters  # torch has no public count of the graphs that it compiled

from abduction_tx import Hardware, get_task
from abduction_tx.hardware import keep_freed_memory
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.step import Learner

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "19889d4"
PRESETS = {"rows": "cpu", "arc-short": "plain", "grids": "cpu"}
STEPS, TURN = 200, 5


def serve(name: str, compile: bool) -> None:
    "Take a turn for each line of standard input, with whichever version of the package this process has imported."
    keep_freed_memory()
    torch.set_num_threads(1)
    task = get_task(name)
    learner = Learner(task, make_recipe(task, PRESETS[name]), Hardware("cpu", compile=compile))
    for _ in sys.stdin:
        steps = []
        for _ in range(TURN):
            graphs = counters["stats"]["unique_graphs"]
            began = time.perf_counter()
            parts = learner.parts[learner.steps_done]
            loss = float(learner.step(parts)[0])
            step = {"seconds": time.perf_counter() - began, "episodes": len(parts[0].inputs), "loss": loss}
            steps.append(step | {"compiled": counters["stats"]["unique_graphs"] > graphs})
        print(json.dumps(steps), flush=True)


def start(package: Path, name: str, cache: Path, compile: bool = False) -> "subprocess.Popen[str]":
    command = [sys.executable, "-c", f"import training_speed; training_speed.serve({name!r}, {compile})"]
    variables = os.environ | {"PYTHONPATH": str(package), "TORCHINDUCTOR_CACHE_DIR": str(cache)}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=ROOT / "benchmarks", env=variables)


def summary(steps: list[dict[str, float]], untimed: set[int]) -> dict[str, float]:
    timed = [step for number, step in enumerate(steps) if number not in untimed]
    return {
        "episodes_a_second": sum(step["episodes"] for step in timed) / sum(step["seconds"] for step in timed),
        "compiling_seconds": sum(step["seconds"] for step in steps if step["compiled"]),
        "loss": fmean(step["loss"] for step in steps[-20:]),
    }


def compare(name: str, released: Path) -> dict[str, Any]:
    cache = released / f"cache-{name}"  # so that compiling starts from nothing
    arms = {"released": start(released, name, cache), "eager": start(ROOT, name, cache)}
    arms["compiled"] = start(ROOT, name, cache, compile=True)
    steps: dict[str, list[dict[str, float]]] = {kind: [] for kind in arms}
    for _, (kind, process) in product(range(STEPS // TURN), arms.items()):
        assert process.stdout is not None
        print(file=process.stdin, flush=True)
        steps[kind] += json.loads(process.stdout.readline())
    for process in arms.values():
        process.communicate()
    untimed = {number for number, step in enumerate(steps["compiled"]) if step["compiled"]}  # in every arm
    results = {kind: summary(each, untimed) for kind, each in steps.items()}
    speed = results["released"]["episodes_a_second"]
    return {kind: each | {"ratio": each["episodes_a_second"] / speed} for kind, each in results.items()}


if __name__ == "__main__":
    from harness import record, results_folder

    folder = results_folder(__doc__) / "benchmark"
    with TemporaryDirectory() as scratch:
        subprocess.run(["git", "archive", "-o", f"{scratch}/old.tar", RELEASE, "abduction_tx"], cwd=ROOT, check=True)
        with tarfile.open(f"{scratch}/old.tar") as archive:
            archive.extractall(scratch, filter="data")
        results = {name: compare(name, Path(scratch)) for name in PRESETS}
    precision = str(Hardware("cpu").dtype).removeprefix("torch.")
    record(folder / "training.json", results, STEPS, release=RELEASE, presets=PRESETS, precision=precision)

"""Episodes a second in training on one CPU thread, against the first release in the same run. Needs git.

Each arm takes the same steps in a process of its own. The first of them, which include any compiling, are timed apart.
"""

import json
import os
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import torch

from abduction_tx import Hardware, get_task
from abduction_tx.hardware import keep_freed_memory
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.step import Learner

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "19889d4"
PRESETS = {"rows": "cpu", "arc-short": "plain", "grids": "cpu"}
STEPS, WARM_UP, LAST = 200, 60, 20


def measure(name: str, compile: bool) -> dict[str, Any]:
    "With whichever version of the package this process has imported."
    keep_freed_memory()
    torch.set_num_threads(1)
    task = get_task(name)
    learner = Learner(task, make_recipe(task, PRESETS[name]), Hardware("cpu", compile=compile))
    times, episodes, losses = [time.perf_counter()], [], []
    for step in range(STEPS):
        parts = learner.parts[step]
        losses.append(float(learner.step(parts)[0]))
        episodes.append(len(parts[0].inputs))
        times.append(time.perf_counter())
    return {
        "episodes_a_second": sum(episodes[WARM_UP:]) / (times[-1] - times[WARM_UP]),
        "warm_up_seconds": times[WARM_UP] - times[0],
        "loss": fmean(losses[-LAST:]),
        "precision": str(learner.hardware.dtype).removeprefix("torch."),
    }


def arm(package: Path, name: str, compile: bool = False) -> dict[str, Any]:
    code = f"import json, training_speed; print(json.dumps(training_speed.measure({name!r}, {compile})))"
    with TemporaryDirectory() as cache:  # so that compiling starts from nothing
        variables = os.environ | {"PYTHONPATH": str(package), "TORCHINDUCTOR_CACHE_DIR": cache}
        return json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "benchmarks", env=variables))


if __name__ == "__main__":
    from harness import record, results_folder

    folder = results_folder(__doc__) / "benchmark"
    results = {}
    with TemporaryDirectory() as scratch:
        subprocess.run(["git", "archive", "-o", f"{scratch}/old.tar", RELEASE, "abduction_tx"], cwd=ROOT, check=True)
        with tarfile.open(f"{scratch}/old.tar") as archive:
            archive.extractall(scratch, filter="data")
        for name in PRESETS:
            arms = {"released": arm(Path(scratch), name), "eager": arm(ROOT, name), "compiled": arm(ROOT, name, True)}
            speed = arms["released"]["episodes_a_second"]
            results[name] = {kind: each | {"ratio": each["episodes_a_second"] / speed} for kind, each in arms.items()}
            print(name, results[name], flush=True)
    record(folder / "training.json", results, STEPS, release=RELEASE, presets=PRESETS, warm_up=WARM_UP)

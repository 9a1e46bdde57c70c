"""Record the time and memory of `abduction-tx solve` on JSON Lines files of 1,000 and 10,000 episodes. Needs Unix.

python tests/measure_scaling.py --model sraven-90 --record results/files/scaling.json
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

SIZES = (1, 1_000, 10_000)  # the first measures start-up
SEED = 0
DRAW = """
import sys
from abduction_tx import load
from abduction_tx.io.files import write_episodes

model, folder, seed, *sizes = sys.argv[1:]
episodes = load(model).task.draw(int(sizes[-1]), "validation", int(seed))
for size in sizes:
    write_episodes(f"{folder}/{size}.jsonl", episodes[: int(size)])
"""


def measure(model, folder, size):
    command = [sys.executable, "-m", "abduction_tx", "solve", folder / f"{size}.jsonl", "--model", model]
    with subprocess.Popen([*command, "--search", "none", "--json"], stdout=subprocess.PIPE) as process:
        answered = sum(b'"predictions"' in line for line in process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    if answered != size:
        sys.exit(f"solve answered {answered} of {size} episodes")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {"episodes": size, "core_seconds": round(usage.ru_utime + usage.ru_stime, 2), "peak_mib": round(peak, 1)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="sraven-90")
    parser.add_argument("--record", required=True)
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    # A child's peak memory starts from its parent's, so torch is kept out of this process until the end.
    with TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", DRAW, options.model, folder, *map(str, (SEED, *SIZES))], check=True)
        runs = [measure(options.model, Path(folder), size) for size in SIZES]
    for run in runs[1:]:
        run["ms_per_episode"] = round(1000 * (run["core_seconds"] - runs[0]["core_seconds"]) / run["episodes"], 2)

    from abduction_tx.records import write_record

    command = f"python tests/measure_scaling.py --model {options.model} --record {options.record}"
    budget = {"model": options.model, "search": "none"}
    write_record(options.record, {"runs": runs}, command=command, seed=SEED, sample_size=SIZES[-1], budget=budget)
    print(*runs, sep="\n")


if __name__ == "__main__":
    main()

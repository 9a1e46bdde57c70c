"""The time and memory of `abduction-tx solve` on JSON Lines files of growing length. Needs Linux."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Results, command_cost, record, results_folder

from abduction_tx import get_task, write_episodes

MODEL = "sraven-90"
SIZES = (1, 1_000, 10_000)


def measure(sizes: Sequence[int]) -> Results:
    "The first size measures start-up, which the others' time per episode leaves out."
    episodes = get_task(MODEL).draw(max(sizes), "validation", 0)
    runs = []
    with TemporaryDirectory() as folder:
        for size in sizes:
            file = Path(folder, f"{size}.jsonl")
            write_episodes(file, episodes[:size])
            runs.append(command_cost("solve", file, "--model", MODEL, "--search", "none", "--json"))
    for run in runs[1:]:
        run["ms_per_episode"] = round(1000 * (run["core_seconds"] - runs[0]["core_seconds"]) / run["episodes"], 2)
    return {"runs": runs}


if __name__ == "__main__":
    record(results_folder(__doc__) / "files/scaling.json", measure(SIZES), max(SIZES), model=MODEL, search="none")

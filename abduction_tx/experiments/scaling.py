"""`reproduce scaling`: the time and memory of `abduction-tx solve` on JSON Lines files of growing length. It needs
Unix.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from abduction_tx.experiments.command_cost import command_cost
from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.io.files import write_episodes
from abduction_tx.records import write_record
from abduction_tx.tasks.registry import get_task

_MODEL = "sraven-90"


def record_scaling(path: Path, sizes: Sequence[int] = (1, 1_000, 10_000)) -> None:
    "Solve a file of each size. The first measures start-up, which the others' time per episode leaves out."
    episodes = get_task(_MODEL).draw(max(sizes), "validation", 0)
    runs = []
    with TemporaryDirectory() as folder:
        for size in sizes:
            file = Path(folder, f"{size}.jsonl")
            write_episodes(file, episodes[:size])
            runs.append(command_cost("solve", file, "--model", _MODEL, "--search", "none", "--json"))
    start_up = runs[0]["core_seconds"]
    for run in runs[1:]:
        run["ms_per_episode"] = round(1000 * (run["core_seconds"] - start_up) / run["episodes"], 2)
    command = "abduction-tx reproduce scaling"
    budget = {"model": _MODEL, "search": "none"}
    write_record(path, {"runs": runs}, command=command, seed=0, sample_size=max(sizes), budget=budget)


def jobs(settings: Settings) -> list[Job]:
    return settings.missing({"files/scaling.json": record_scaling})

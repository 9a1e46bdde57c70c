"""`reproduce solve-cost`: the time and memory of `solve` with `rows` beside `arc-wide`, and with `grids` on a 30 × 30
task.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from abduction_tx.episodes import Episode
from abduction_tx.experiments.command_cost import command_cost
from abduction_tx.experiments.outside import invented
from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.io.files import write_episodes
from abduction_tx.records import write_record
from abduction_tx.tasks.registry import get_task


def keeps_its_length(episode: Episode) -> bool:
    return all(len(pair.input) == len(pair.output or ()) for pair in episode.examples + episode.queries)


def record_cost(path: Path) -> None:
    puzzles = list(filter(keeps_its_length, invented("tuning")))
    with TemporaryDirectory() as folder:
        rows = Path(folder, "rows.jsonl")
        grid = Path(folder, "grid.jsonl")
        write_episodes(rows, puzzles)
        write_episodes(grid, get_task("grids").draw(1, "largest"))
        results = {
            "arc-wide": command_cost("solve", rows, "--model", "arc-wide", "--json"),
            "rows": command_cost("solve", rows, "--model", "rows", "--json"),
            "grids": command_cost("solve", grid, "--model", "grids", "--json", "--give-up", 0),
        }
    command = "abduction-tx reproduce solve-cost"
    write_record(path, results, command=command, seed=0, sample_size=len(puzzles), budget={"threads": 1})


def jobs(settings: Settings) -> list[Job]:
    return settings.missing({"benchmark/solve.json": record_cost})

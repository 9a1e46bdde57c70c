"""The time and memory of `solve`: `rows` beside `arc-wide`, and `grids` on a 30 × 30 task. Needs Linux."""

from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Results, command_cost, record, results_folder

from abduction_tx import Episode, get_task, write_episodes
from abduction_tx.experiments.outside import invented


def keeps_its_length(episode: Episode) -> bool:
    return all(len(pair.input) == len(pair.output or ()) for pair in episode.examples + episode.queries)


def measure(puzzles: list[Episode], grid: list[Episode]) -> Results:
    with TemporaryDirectory() as folder:
        rows_file, grid_file = Path(folder, "rows.jsonl"), Path(folder, "grid.jsonl")
        write_episodes(rows_file, puzzles)
        write_episodes(grid_file, grid)
        return {
            "arc-wide": command_cost("solve", rows_file, "--model", "arc-wide", "--json"),
            "rows": command_cost("solve", rows_file, "--model", "rows", "--json"),
            "grids": command_cost("solve", grid_file, "--model", "grids", "--json", "--give-up", 0),
        }


if __name__ == "__main__":
    path = results_folder(__doc__) / "benchmark/solve.json"
    puzzles = list(filter(keeps_its_length, invented("tuning")))
    record(path, measure(puzzles, get_task("grids").draw(1, "largest")), len(puzzles), threads=1)

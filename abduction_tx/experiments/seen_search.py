"""`reproduce seen-search`: every shipped model on seen rules, with and without its search."""

from functools import partial
from pathlib import Path

from abduction_tx.evaluation import evaluate
from abduction_tx.experiments.settings import Job, Settings
from abduction_tx.records import write_record
from abduction_tx.solving import load
from abduction_tx.tasks.registry import SHIPPED_MODELS

_FEWER = {"rows": 200, "grids": 50}  # episodes, for the slowest models


def compare(name: str, path: Path, episodes: int = 500, seed: int = 0) -> None:
    model = load(name)
    results = {}
    own = "noisy" if model.solver().name == "noisy" else "gradient"
    for search in ("none", own) if model.network.searchable else ("none",):
        results[search] = evaluate(model, "train", episodes, search, seed=seed, progress=False).accuracy
    budget = {"search": model.solver(search).options}
    command = "abduction-tx reproduce seen-search"
    write_record(path, results, command=command, seed=seed, sample_size=episodes, budget=budget)


def jobs(settings: Settings) -> list[Job]:
    writers = {name: partial(compare, name, episodes=_FEWER.get(name, 500)) for name in SHIPPED_MODELS}
    return settings.missing({f"seen-search/{name}.json": write for name, write in writers.items()})

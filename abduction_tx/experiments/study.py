"""Train and score whatever has no record yet."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from abduction_tx.errors import AbductionError
from abduction_tx.evaluation import Evaluation, evaluate, score
from abduction_tx.experiments.fine_tuning import fine_tune
from abduction_tx.experiments.plan import OPEN_QUESTIONS, Cell, cells
from abduction_tx.experiments.variants import same_model, variants
from abduction_tx.hardware import Hardware
from abduction_tx.records import read_record, write_record
from abduction_tx.solving import Model
from abduction_tx.storage import FolderBusy, locked
from abduction_tx.tasks.registry import get_task
from abduction_tx.training.loop import train
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.runs import read_metrics


@dataclass(frozen=True)
class Study:
    "Where one preset's records and runs are kept, and how much is measured."

    preset: str
    results: Path
    runs: Path
    hardware: Hardware = Hardware()
    accumulate: int = 1
    episodes: int = 500  # test episodes for each seed
    validation: int = 140  # episodes on which the settings of a search are chosen

    def write(self, name: str, results: dict[str, Any], experiment: str, seed: int, size: int, **budget: Any) -> None:
        command = f"abduction-tx reproduce {experiment} --preset {self.preset}"
        device = str(self.hardware.torch_device)
        write_record(
            self.results / name, results, command=command, seed=seed, sample_size=size, budget=budget, device=device
        )

    def choice(self, name: str, key: str, kind: Any) -> Any:
        "What the trials recorded under `name` chose."
        results = read_record(self.results / name)["results"]
        if not isinstance(results, dict) or not isinstance(results.get(key), kind):
            raise AbductionError(f"{self.results / name}: not a record of these trials; delete it")
        return results[key]


_FACTORS = (1, 2, 0.5)
_SAME_RATES = {"sraven-1": "sraven-90"}


def _train(study: Study, task: str, variant: str, name: str, factor: float, **more: Any) -> Model:
    "Train a variant, or finish doing so, with both learning rates multiplied by `factor`."
    changes = variants(task, study.preset)[variant] | more
    recipe = make_recipe(get_task(task), study.preset, **changes)
    changes |= {"rate": factor * recipe.rate, "muon_rate": factor * recipe.muon_rate}
    if study.accumulate != 1:
        changes["accumulate"] = study.accumulate
    folder = study.runs / task / variant / name
    return train(task, folder, study.preset, hardware=study.hardware, progress=sys.stderr.isatty(), **changes)


def _rate_factor(study: Study, task: str, arch: str, experiment: str) -> float:
    task = _SAME_RATES.get(task, task)
    name = f"{task}/{arch}/rates.json"
    if not (study.results / name).exists():
        steps = max(variants(task, study.preset)[arch]["steps"] // 10, 1)
        with locked(study.runs / task / arch):
            losses, costs = {}, []
            for factor in _FACTORS:
                costs.append(_train(study, task, arch, f"rate-{factor}", factor, steps=steps).info["cost"])
                losses[factor] = read_metrics(study.runs / task / arch / f"rate-{factor}")[-1]["cross_entropy"]
            results = {"cross_entropy": losses, "factor": min(losses, key=losses.__getitem__)}
            study.write(name, results, experiment, 0, len(losses), trials=costs)
    return study.choice(name, "factor", int | float)


_OWN_SEARCH = ("abduction", "lpn", "lpn-sliced", "deterministic", "no-kl")


def _score(model: Model, cell: Cell, split: str, episodes: int, seed: int, options: dict[str, Any]) -> Evaluation:
    if cell.method == "fine-tune":
        return score([fine_tune(model, e, cell.steps, **options) for e in model.task.draw(episodes, split, seed)])
    method = cell.method if cell.searches else "none"
    return evaluate(
        model,
        split,
        episodes,
        method,
        seed=seed,
        progress=sys.stderr.isatty(),
        steps=cell.steps if cell.searches else None,
        **options,
    )


def _try_searches(study: Study, model: Model, cell: Cell, name: str, experiment: str) -> None:
    tried: list[dict[str, Any]]
    if cell.method == "fine-tune":
        tried = [{"rate": rate} for rate in (0.001, 0.003, 0.0003, 0.01)]
    else:
        default = model.solver("gradient").search.config
        own = {"optimizer": default.optimizer, "rate": default.rate}
        adams = [{"optimizer": "adam", "rate": rate} for rate in (0.1, 0.3, 0.03, 1.0)]
        tried = [own, *(options for options in adams if options != own)]
        cell = replace(cell, method="gradient", steps=default.steps)
    scores = [_score(model, cell, "validation", study.validation, 0, options).accuracy for options in tried]
    results = {"tried": tried, "accuracy": scores, "chosen": tried[scores.index(max(scores))]}
    study.write(name, results, experiment, 0, study.validation, steps=cell.steps)


def _search_options(study: Study, cell: Cell, experiment: str) -> dict[str, Any]:
    if not cell.searches or not cell.tuned:
        return {}
    variant = cell.variant if cell.variant in _OWN_SEARCH else "abduction"
    name = f"{cell.task}/{variant}/{'fine-tune' if cell.method == 'fine-tune' else 'search'}.json"
    if not (study.results / name).exists():
        with _model(study, replace(cell, variant=variant), 0, experiment) as model:
            _try_searches(study, model, cell, name, experiment)
    return study.choice(name, "chosen", dict)


@contextmanager
def _model(study: Study, cell: Cell, seed: int, experiment: str) -> Iterator[Model]:
    "A cell's model, trained if need be, and held against other processes."
    variant = same_model(cell.task, cell.variant, study.preset)
    arch = variants(cell.task, study.preset)[variant].get("arch", "abduction")
    factor = _rate_factor(study, cell.task, arch, experiment) if cell.tuned else 1
    with locked(study.runs / cell.task / variant / f"seed-{seed}"):
        yield _train(study, cell.task, variant, f"seed-{seed}", factor, seed=seed)


def _measure(study: Study, cell: Cell, seed: int, experiment: str) -> None:
    options = _search_options(study, cell, experiment)
    costly = (cell.costly or cell.method == "chain") and study.hardware.torch_device.type == "cpu"
    episodes = min(study.episodes, 200) if costly else study.episodes
    with _model(study, cell, seed, experiment) as model:
        began = time.process_time()
        results = asdict(_score(model, cell, cell.split, episodes, seed, options))
        if len(results["by_rule"]) > 50:  # one or two episodes of each would say nothing
            del results["by_rule"]
        search = {"method": cell.method, "steps": cell.steps if cell.searches else 0, **options}
        budget = {"search": search, "core_seconds": round(time.process_time() - began, 1)}
        training = {key: model.info[key] for key in ("recipe", "cost")}
        training["parameters"] = sum(weight.numel() for weight in model.network.parameters())
        study.write(cell.record(study.preset, seed), results, experiment, seed, episodes, **budget, training=training)


class Wanted(NamedTuple):
    cell: Cell
    seed: int
    experiment: str


def missing(study: Study, experiments: Sequence[str], seeds: int) -> dict[str, Wanted]:
    "The records still to make, by name. The first seed of everything comes first."
    todo: dict[str, Wanted] = {}
    for seed in range(seeds):
        for experiment in (name for name in experiments if seed == 0 or name not in OPEN_QUESTIONS):
            for cell in cells(experiment, study.preset):
                todo.setdefault(cell.record(study.preset, seed), Wanted(cell, seed, experiment))
    return {name: wanted for name, wanted in todo.items() if not (study.results / name).exists()}


def reproduce(study: Study, experiments: Sequence[str], seeds: int) -> Iterator[str]:
    "Make the missing records, yielding the name of each when it is written."
    while todo := missing(study, experiments, seeds):
        for name, wanted in todo.items():
            try:
                if not (study.results / name).exists():
                    _measure(study, *wanted)
                    yield name
                break
            except FolderBusy:
                continue
        else:
            time.sleep(2)  # other processes hold all that is left

"""`reproduce tpr-grid`. Its models are so small that a step is all overhead, so many train as one tensor."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from abduction_tx.errors import AbductionError
from abduction_tx.experiments.jobs import Job, Settings
from abduction_tx.hardware import Hardware
from abduction_tx.records import read_record
from abduction_tx.tpr.models import ARCHITECTURES, SubstitutionModel
from abduction_tx.tpr.substitution import FACTORS, INTERACTIONS, SPLITS, Problems, make_problems


@dataclass(frozen=True)
class Setting:
    "One cell of the grid: a model and an interaction."

    interaction: str
    architecture: str
    layers: int
    heads: int
    literal: bool = False  # the target keeps the reference's interaction role, and the scales lie on an arc

    @property
    def name(self) -> str:
        "The name of this cell's record."
        return f"{self.interaction}-{self.architecture}-{self.layers}x{self.heads}" + (
            "-literal" if self.literal else ""
        )


@dataclass(frozen=True)
class Run:
    "What may differ between models that train side by side. The seed sets the weights, data and mixing table."

    split: str
    seed: int
    rate: float


@dataclass(frozen=True)
class Budget:
    "What every model gets. Sizes count problems per action, so a batch holds five times `batch`."

    steps: int = 3000
    batch: int = 8
    training_size: int = 2048
    test_size: int = 256
    checkpoints: int = 12
    seeds: int = 5
    rates: tuple[float, ...] = (0.003, 0.01, 0.03, 0.1)

    def checkpoint_steps(self) -> list[int]:
        "The steps after which errors are noted, from 0 to the last."
        return [self.steps * index // self.checkpoints for index in range(self.checkpoints + 1)]


class _Ensemble:
    "E models of one shape, with their weights as the rows of one matrix `[E, parameters]`."

    def __init__(self, setting: Setting, seeds: Sequence[int]) -> None:
        roles = len(FACTORS) if setting.interaction == "none" else len(FACTORS) + 1
        rows = []
        with torch.random.fork_rng(devices=[]):
            for seed in seeds:
                torch.manual_seed(seed)
                self.model = SubstitutionModel(setting.architecture, roles, setting.heads, setting.layers)
                rows.append(nn.utils.parameters_to_vector(self.model.parameters()).detach())
        self.weights = torch.stack(rows).requires_grad_()
        self.shapes = {name: parameter.shape for name, parameter in self.model.named_parameters()}

    def squared_errors(self, problems: Problems, rows: slice = slice(None)) -> Tensor:
        "Each model's squared errors `[E, A, n, roles, 3]` on some rows of its own problems."
        pieces = self.weights.split([shape.numel() for shape in self.shapes.values()], dim=1)
        parameters = {name: piece.view(-1, *self.shapes[name]) for name, piece in zip(self.shapes, pieces, strict=True)}
        inputs = problems.reference[:, :, rows], problems.transform[:, :, rows], problems.action
        predict = torch.vmap(lambda own, arguments: torch.func.functional_call(self.model, own, arguments))
        return (predict(parameters, inputs) - problems.target[:, :, rows]).square()


def _stacked_problems(runs: Sequence[Run], setting: Setting, part: str, size: int) -> Problems:
    "Every run's own problems, along a new first dimension."
    reading = (True, "arc") if setting.literal else (False, "spiral")
    each = [vars(make_problems(run.split, setting.interaction, part, size, run.seed, *reading)) for run in runs]
    return Problems(**{field: torch.stack([problems[field] for problems in each]) for field in each[0]})


def train(
    setting: Setting, runs: Sequence[Run], budget: Budget, parts: Sequence[str] = ("validation",)
) -> dict[str, Tensor]:
    "Train one model per run. For each part, the mean squared error `[runs, checkpoints + 1, roles]` along the way."
    if not runs or not 1 <= budget.checkpoints <= budget.steps or not 1 <= budget.batch <= budget.training_size:
        raise AbductionError("training needs a run, 1 <= checkpoints <= steps and 1 <= batch <= training_size")
    ensemble = _Ensemble(setting, [run.seed for run in runs])
    training = _stacked_problems(runs, setting, "train", budget.training_size)
    tests = {part: _stacked_problems(runs, setting, part, budget.test_size) for part in parts}
    rates = torch.tensor([run.rate for run in runs])[:, None]
    mean = torch.zeros_like(ensemble.weights)  # Adam's m, written out so that each row has its own rate
    square = torch.zeros_like(ensemble.weights)  # and v
    checkpoints = budget.checkpoint_steps()
    curves: dict[str, list[Tensor]] = {part: [] for part in parts}
    for done in range(budget.steps + 1):
        if done in checkpoints:
            with torch.no_grad():
                for part, problems in tests.items():
                    curves[part].append(ensemble.squared_errors(problems).mean((1, 2, 4)))
        if done == budget.steps:
            break
        start = done % (budget.training_size // budget.batch) * budget.batch
        losses = ensemble.squared_errors(training, slice(start, start + budget.batch)).flatten(1).mean(1)
        (gradient,) = torch.autograd.grad(losses.sum(), ensemble.weights)  # a row's gradient is its own loss's
        step = done + 1
        rising = step / (0.05 * budget.steps)
        falling = (1 - done / budget.steps) / 0.95
        schedule = min(rising, falling, 1)
        mean.lerp_(gradient, 0.1)
        square.lerp_(gradient.square(), 0.01)
        with torch.no_grad():
            spread = (square / (1 - 0.99**step)).sqrt_().add_(1e-8)
            ensemble.weights.addcdiv_(mean * (rates * schedule / (1 - 0.9**step)), spread, value=-1)
    return {part: torch.stack(curve, 1) for part, curve in curves.items()}


def _rounded(errors: Tensor) -> Any:
    "Nested lists with three significant digits."
    return [_rounded(row) for row in errors] if errors.ndim else float(f"{float(errors):.3g}")


def run_setting(setting: Setting, budget: Budget) -> dict[str, Any]:
    "Choose a learning rate on validation data and a spare seed, then train every split and seed at that rate."
    start = time.process_time()
    trials = [Run(split, budget.seeds, rate) for rate in budget.rates for split in SPLITS]
    final = train(setting, trials, budget)["validation"][:, -1].mean(-1).view(len(budget.rates), -1)
    validation = final.nan_to_num(torch.inf).log().mean(1).exp()  # the geometric mean over the splits
    rate = budget.rates[int(validation.argmin())]
    runs = [Run(split, seed, rate) for split in SPLITS for seed in range(budget.seeds)]
    errors: dict[str, dict[str, Any]] = {split: {} for split in SPLITS}
    for part, curves in train(setting, runs, budget, ("validation", "test1", "test2", "test3")).items():
        for split, own in zip(SPLITS, curves.split(budget.seeds), strict=True):  # [seeds, checkpoints + 1, roles]
            errors[split][part] = {"curve": _rounded(own.mean(-1)), "by_role": _rounded(own[:, -1])}
    return asdict(setting) | {
        "parameters": _Ensemble(setting, [0]).weights.numel(),
        "validation_by_rate": _rounded(validation),
        "rate": rate,
        "steps": budget.checkpoint_steps(),
        "errors": errors,
        "cpu_seconds": round(time.process_time() - start, 1),
    }


_CONDITIONS = [
    *product(INTERACTIONS, [1], [False]),
    ("categorical", 2, False),
    *product(["numerical", "categorical"], [1], [True]),
]
GRID = tuple(
    Setting(interaction, architecture, layers, heads, literal)
    for interaction, layers, literal in _CONDITIONS
    for architecture, heads in product(ARCHITECTURES, (4, 8))
)


def _record(settings: Settings, setting: Setting, path: Path) -> None:
    budget = Budget(seeds=settings.seeds)
    on_cpu = replace(settings, hardware=Hardware("cpu"))  # the tensors are tiny
    on_cpu.record(path, run_setting(setting, budget), list(range(budget.seeds)), budget.test_size, **asdict(budget))


def jobs(settings: Settings) -> Iterator[Job]:
    for setting in GRID:
        path = settings.results / "tpr" / f"{setting.name}.json"
        if path.exists() and read_record(path).get("seed") != list(range(settings.seeds)):
            raise AbductionError(f"{path}: has other seeds; delete it or choose another folder")
        yield Job(path, partial(_record, settings, setting))

"""Each *variant* of a preset that a study can ask for, as changes to its recipe."""

from functools import cache
from typing import Any

from abduction_tx.models.registry import ARCHITECTURES, network_class
from abduction_tx.tasks.registry import get_task
from abduction_tx.training.recipes import Recipe, make_recipe

Changes = dict[str, Any]

COMPONENTS = (1, 3, 12, 48)
_SMALL = {"width": 48, "heads": 3, "hidden": 96, "encoder_layers": 2, "decoder_layers": 3}
LADDER: dict[str, tuple[str, Changes]] = {  # from the `paper` preset; each rung keeps the changes above it
    "paper": ("The paper's recipe", {"steps": 1200, "batch_size": 16}),
    "small": ("An eighth of the size", _SMALL),
    "muon": ("Muon", {"optimizer": "muon", "muon_rate": 0.007, "rate": 0.005}),
    "shared": ("Shared positions", {"positions": "shared"}),
    "rotary": ("Rotary positions", {"positions": "rotary"}),
    "no-search": ("No search step in training", {"search_steps": 0}),
    "every-pair": ("Every pair a target", {"targets": "every-pair"}),
    "schedules": ("Warm-up, decay and a KL ramp", {"warmup": 50, "decay": 0.4, "kl_ramp": 1 / 3}),
    "gated": ("A gated MLP", {"gated": True}),
    "softplus": ("Softplus counts: our plain recipe", {"counts": "softplus"}),
    "delta-0": ("A prior with δ = 0", {"prior_delta": 0.0}),
    "designed": ("Designed tokens", {"plain_tokens": False, "positions": "absolute"}),
}

_KAPPA, _WIDTH = 33, 48  # on arc-short, where the loss divides Eq. 11 by κ₀, and Eq. 12 by κ₀ times the width


def _times_the_papers_kl(factor: float) -> Changes:
    "Weights that undo that division, against the paper's prior."
    return {
        "dirichlet_weight": factor * 0.1 * _KAPPA,
        "gaussian_weight": factor * 0.001 * _KAPPA * _WIDTH,
        "prior_delta": 0.0,
    }


KL_STRENGTHS: dict[str, tuple[str, Changes]] = {
    "no-kl": ("No KL", {"dirichlet_weight": 0.0, "gaussian_weight": 0.0}),
    "abduction": ("Ours", {}),
    "tenth-kl": ("A tenth of the paper's", _times_the_papers_kl(0.1)),
    "paper-kl": ("The paper's", _times_the_papers_kl(1)),
    "tenfold-kl": ("Ten times the paper's", _times_the_papers_kl(10)),
    "relu": ("A tenth, with ReLU counts", _times_the_papers_kl(0.1) | {"counts": "relu"}),
}
_UNTIL_FLAT = {"steps": 4000, "decay": 0.9}
_STEPS = {("cpu", "arc"): 4000, ("cpu", "grammar"): 2500}  # shorter than the shipped models' runs
_AS_IN_THE_PAPER = {"arc-short": {"split": "train-queries", "targets": "queries", "search_steps": 1}}


def _rungs() -> dict[str, Changes]:
    recipe = make_recipe(get_task("arc-short"), "paper").flat()
    del recipe["seed"], recipe["accumulate"]  # a study chooses these
    recipes = {}
    for name, (_, changes) in LADDER.items():
        recipe = recipe | changes
        recipes[f"rung-{name}"] = recipe
    return recipes


def _until_flat() -> dict[str, Changes]:
    "The preset itself, with its rivals and its ablations, each trained until it has learned the seen rules."
    changes: dict[str, Changes] = {arch: {"arch": arch} for arch in ARCHITECTURES}
    changes |= {name: strength for name, (_, strength) in KL_STRENGTHS.items()}
    changes["elementwise"] = {"mean": "elementwise"}
    changes["paper-kl-longer"] = changes["paper-kl"] | {"steps": 12000}  # these two learn more slowly
    changes["lpn-longer"] = changes["lpn"] | {"steps": 8000}
    return {f"flat-{name}": _UNTIL_FLAT | own for name, own in changes.items()}


def _questions(recipe: Recipe, steps: int) -> dict[str, Changes]:
    "The choices that the paper leaves open."
    tokens = 96 if recipe.model.plain_tokens else 48  # in one pair of 1-D ARC
    questions: dict[str, Changes] = {mean: {"mean": mean} for mean in ("union", "elementwise")}
    questions |= {f"components-{count}": {"tokens_per_component": tokens // count} for count in COMPONENTS}
    questions |= {f"search-steps-{count}": {"targets": "queries", "search_steps": count} for count in (0, 1)}
    return {name: changes | {"steps": steps} for name, changes in questions.items()}


@cache
def variants(task: str, preset: str) -> dict[str, Changes]:
    recipe = make_recipe(get_task(task), preset)
    steps = _STEPS.get((preset, task), recipe.steps)
    common = {"steps": steps} | _AS_IN_THE_PAPER.get(task, {})
    rivals = {}
    for arch in ARCHITECTURES:
        rivals[arch] = {"arch": arch} | common | network_class(arch).matched(recipe.flat() | common)
    rivals["no-kl"] = common | {"dirichlet_weight": 0.0, "gaussian_weight": 0.0}
    rivals["no-search"] = common | {"search_steps": 0}
    if task == "arc-short":
        return rivals | _rungs() | _until_flat()
    return rivals | _questions(recipe, steps // 2 if preset == "cpu" else steps)  # compared only with each other


@cache
def same_model(task: str, variant: str, preset: str) -> str:
    "The first variant that has this one's recipe, so that no model is trained twice."
    recipes = {name: make_recipe(get_task(task), preset, **changes) for name, changes in variants(task, preset).items()}
    return next(name for name, recipe in recipes.items() if recipe == recipes[variant])

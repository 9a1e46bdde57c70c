"""Each *variant* of a preset that a study can ask for, as changes to its recipe."""

from functools import cache
from typing import Any, NamedTuple

from abduction_tx.models.registry import ARCHITECTURES, network_class
from abduction_tx.tasks.registry import get_task
from abduction_tx.training.recipes import make_recipe

Changes = dict[str, Any]


class Rung(NamedTuple):
    label: str
    changes: Changes


LADDER = {
    "paper": Rung("The paper's recipe", {"steps": 1200, "batch_size": 16}),
    "small": Rung(
        "An eighth of the size", {"width": 48, "heads": 3, "hidden": 96, "encoder_layers": 2, "decoder_layers": 3}
    ),
    "muon": Rung("Muon", {"optimizer": "muon", "muon_rate": 0.007, "rate": 0.005}),
    "shared": Rung("Shared positions", {"positions": "shared"}),
    "rotary": Rung("Rotary positions", {"positions": "rotary"}),
    "no-search": Rung("No search step in training", {"search_steps": 0}),
    "every-pair": Rung("Every pair a target", {"targets": "every-pair"}),
    "schedules": Rung("Warm-up, decay and a KL ramp", {"warmup": 50, "decay": 0.4, "kl_ramp": 1 / 3}),
    "gated": Rung("A gated MLP", {"gated": True}),
    "softplus": Rung("Softplus counts: our plain recipe", {"counts": "softplus"}),
    "delta-0": Rung("A prior with δ = 0", {"prior_delta": 0.0}),
    "designed": Rung("Designed tokens", {"plain_tokens": False, "positions": "absolute"}),
}


def rungs() -> dict[str, Changes]:
    "The whole recipe of each rung, but for what a study chooses."
    recipe = make_recipe(get_task("arc-short"), "paper").flat()
    del recipe["seed"], recipe["accumulate"]
    recipes = {}
    for name, rung in LADDER.items():
        recipe = recipe | rung.changes
        recipes[f"rung-{name}"] = recipe
    return recipes


_STEPS = {("cpu", "arc"): 4000, ("cpu", "grammar"): 2500}  # shorter than the shipped models' runs
_AS_IN_THE_PAPER = {"arc-short": {"split": "train-queries", "targets": "queries", "search_steps": 1}}
COMPONENTS = (1, 3, 12, 48)


def _rivals(task: str, preset: str) -> dict[str, Changes]:
    recipe = make_recipe(get_task(task), preset)
    common = {"steps": _STEPS.get((preset, task), recipe.steps)} | _AS_IN_THE_PAPER.get(task, {})
    rivals = {}
    for arch in ARCHITECTURES:
        rivals[arch] = {"arch": arch} | common | network_class(arch).matched(recipe.flat() | common)
    rivals["no-kl"] = common | {"dirichlet_weight": 0.0, "gaussian_weight": 0.0}
    rivals["no-search"] = common | {"search_steps": 0}
    return rivals


def _questions(task: str, preset: str, steps: int) -> dict[str, Changes]:
    plain = make_recipe(get_task(task), preset).model.plain_tokens
    tokens = 96 if plain else 48  # in one pair of 1-D ARC
    questions: dict[str, Changes] = {mean: {"mean": mean} for mean in ("union", "elementwise")}
    for count in COMPONENTS:
        questions[f"components-{count}"] = {"tokens_per_component": tokens // count}
    for count in (0, 1):
        questions[f"search-steps-{count}"] = {"targets": "queries", "search_steps": count}
    shorter = steps // 2 if preset == "cpu" else steps  # these are compared only with each other
    return {name: changes | {"steps": shorter} for name, changes in questions.items()}


@cache
def variants(task: str, preset: str) -> dict[str, Changes]:
    "Each model that an experiment can ask for, as its changes to the preset."
    rivals = _rivals(task, preset)
    if task == "arc-short":
        return rivals | rungs()
    return rivals | _questions(task, preset, rivals["abduction"]["steps"])


@cache
def same_model(task: str, variant: str, preset: str) -> str:
    "The first variant that has this one's recipe, so that no model is trained twice."
    recipes = {name: make_recipe(get_task(task), preset, **changes) for name, changes in variants(task, preset).items()}
    return next(name for name, recipe in recipes.items() if recipe == recipes[variant])

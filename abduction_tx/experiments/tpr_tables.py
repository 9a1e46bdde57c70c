"""The tables of `docs/tpr.md`, from the records of the grid and of the cost of matching."""

from itertools import product
from statistics import mean
from typing import Any

from abduction_tx.experiments.table import Table, results_of
from abduction_tx.experiments.tpr_grid import GRID
from abduction_tx.tpr.models import ARCHITECTURES
from abduction_tx.tpr.substitution import FACTORS, SPLITS

_TESTS = ("test1", "test2", "test3")
_INTERACTION_ROLE = len(FACTORS)  # it follows the factors' own roles


def _grid_results() -> dict[str, Any]:
    return {setting.name: results_of(f"tpr/{setting.name}") for setting in GRID}


def _final(results: dict[str, Any], split: str, test: str) -> float:
    "The error after the last step, averaged over seeds."
    return mean(curve[-1] for curve in results["errors"][split][test]["curve"])


def _by_role(results: dict[str, Any], split: str) -> list[float]:
    "The same in Test 3, for each role."
    seeds = results["errors"][split]["test3"]["by_role"]
    return [mean(role) for role in zip(*seeds, strict=True)]


def headline() -> Table:
    "The worst case of each claim, over splits, tests and head counts."
    grid = _grid_results()
    errors, leads, gains = [], [], []
    for heads, split, test in product((4, 8), SPLITS, _TESTS):
        baselines = {kind: _final(grid[f"none-{kind}-1x{heads}"], split, test) for kind in ARCHITECTURES}
        ours = baselines.pop("tpr")
        errors.append(ours)
        leads.append(min(baselines.values()) / ours)
        if split != "square_red":
            shallow = _final(grid[f"categorical-tpr-1x{heads}"], split, test)
            deep = _final(grid[f"categorical-tpr-2x{heads}"], split, test)
            gains.append(shallow / deep)

    categorical = [results for results in grid.values() if results["interaction"] == "categorical"]
    unseen = min(_by_role(results, "square_red")[_INTERACTION_ROLE] for results in categorical)
    minutes = sum(results["cpu_seconds"] for results in grid.values()) / 60
    rows = [
        ["No interaction: TPR-Attention's highest held-out error", f"{max(errors):.1e}"],
        ["No interaction: its smallest lead over the better baseline", f"{min(leads):.0f}×"],
        ["Categorical, `scale_pos` and `square_pos`: smallest gain from a second layer", f"{min(gains):.0f}×"],
        ["Categorical, `square_red`, Test 3: lowest error of any model in the interaction role", f"{unseen:.2f}"],
        ["The whole grid on one core", f"{minutes:.0f} minutes"],
    ]
    return Table(["Measure", "Figure"], rows, "tpr")


def worst_errors() -> Table:
    rows = []
    for name, results in _grid_results().items():
        worst = [max(_final(results, split, test) for test in _TESTS) for split in SPLITS]
        rows.append([f"`{name}`", str(results["parameters"]), *(f"{error:.1e}" for error in worst)])
    return Table(["Setting", "Parameters", *(f"`{split}`" for split in SPLITS)], rows, "tpr")


def errors_by_role() -> Table:
    cases = [("numerical", "scale_pos"), ("categorical", "square_pos"), ("categorical", "square_red")]
    rows = []
    for (interaction, split), architecture in product(cases, ARCHITECTURES):
        name = f"{interaction}-{architecture}-1x8"
        errors = _by_role(results_of(f"tpr/{name}"), split)
        worst_factor = max(errors[:_INTERACTION_ROLE])
        rows.append([f"`{name}`", f"`{split}`", f"{worst_factor:.1e}", f"{errors[_INTERACTION_ROLE]:.1e}"])
    return Table(["Setting", "Split", "Worst of the five factors", "Interaction role"], rows, "tpr", text_columns=2)


def cost() -> Table:
    sweeps = results_of("tpr/cost")
    forms = ("literal", "direct")
    rows = []
    for point in sweeps["more_objects"] + sweeps["larger_objects"]:
        sizes = [str(point["objects"]), str(point["roles"] * point["filler_size"])]
        times = [f"{1000 * point['seconds'][form]:.1f}" for form in forms]
        tensors = [f"{point['largest_tensor'][form]:,}" for form in forms]
        rows.append(sizes + times + tensors)
    header = ["Objects", "Roles × filler size", "Literal, ms", "Direct, ms"]
    header += ["Literal, largest tensor", "Direct, largest tensor"]
    return Table(header, rows, "tpr/cost.json", text_columns=0)

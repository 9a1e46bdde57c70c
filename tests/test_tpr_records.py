"""The TPR-Attention records belong to today's code, and docs/tpr.md gives their figures."""

from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from statistics import mean

import pytest

from abduction_tx.experiments.tpr_grid import GRID, Budget, Run, train
from abduction_tx.records import read_record
from abduction_tx.tpr.models import ARCHITECTURES
from abduction_tx.tpr.substitution import SPLITS

PAGE = Path(__file__).parent.parent / "docs" / "tpr.md"
TESTS = ("test1", "test2", "test3")
RECORDS = {setting.name: read_record(f"tpr/{setting.name}") for setting in GRID}


def final(name, split, part):
    return mean(curve[-1] for curve in RECORDS[name]["results"]["errors"][split][part]["curve"])


def by_role(name, split):
    return [mean(role) for role in zip(*RECORDS[name]["results"]["errors"][split]["test3"]["by_role"], strict=True)]


def row(*cells):
    return "| " + " | ".join(f"{cell:.1e}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"


def headline_rows():
    cells = list(product((4, 8), SPLITS, TESTS))
    plain = [[final(f"none-{kind}-1x{heads}", *cell) for kind in ARCHITECTURES] for heads, *cell in cells]
    depths = [
        final(f"categorical-tpr-1x{heads}", split, test) / final(f"categorical-tpr-2x{heads}", split, test)
        for heads, split, test in cells
        if split != "square_red"
    ]
    unseen = min(by_role(name, "square_red")[5] for name in RECORDS if name.startswith("categorical"))
    minutes = sum(record["results"]["cpu_seconds"] for record in RECORDS.values()) / 60
    return [
        row("No interaction: TPR-Attention's highest held-out error", max(errors[0] for errors in plain)),
        row(
            "No interaction: its smallest lead over the better baseline",
            f"{min(min(e[1:]) / e[0] for e in plain):.0f}×",
        ),
        row("Categorical, `scale_pos` and `square_pos`: smallest gain from a second layer", f"{min(depths):.0f}×"),
        row("Categorical, `square_red`, Test 3: lowest error of any model in the interaction role", f"{unseen:.2f}"),
        row("The whole grid on one core", f"{minutes:.0f} minutes"),
    ]


def grid_rows():
    return [
        row(f"`{name}`", record["results"]["parameters"], *(max(final(name, s, t) for t in TESTS) for s in SPLITS))
        for name, record in RECORDS.items()
    ]


def role_rows():
    cases = [("numerical", "scale_pos"), ("categorical", "square_pos"), ("categorical", "square_red")]
    names = [(f"{interaction}-{kind}-1x8", split) for (interaction, split), kind in product(cases, ARCHITECTURES)]
    return [row(f"`{n}`", f"`{s}`", max(by_role(n, s)[:5]), by_role(n, s)[5]) for n, s in names]


def cost_rows():
    sweeps = read_record("tpr/cost")["results"]
    return [
        row(
            point["objects"],
            point["roles"] * point["filler_size"],
            *(f"{1000 * point['seconds'][form]:.1f}" for form in ("literal", "direct")),
            *(f"{point['largest_tensor'][form]:,}" for form in ("literal", "direct")),
        )
        for point in sweeps["more_objects"] + sweeps["larger_objects"]
    ]


@pytest.mark.parametrize("rows", [headline_rows, grid_rows, role_rows, cost_rows])
def test_the_page_gives_the_recorded_figures(rows):
    table = "\n".join(rows())
    assert f"-:|\n{table}\n\n" in PAGE.read_text(encoding="utf-8"), f"docs/tpr.md should have the rows\n{table}"


def test_the_page_gives_the_recorded_method():
    page = " ".join(PAGE.read_text(encoding="utf-8").split())
    for record in RECORDS.values():
        budget = record["budget"]
        assert budget == asdict(Budget()) | {"rates": list(Budget.rates)}
        assert f"{budget['steps']} Adam steps" in page and f"{budget['seeds']} seeds" in page
        assert f"{budget['batch']} per batch, {budget['training_size']} in training and {budget['test_size']}" in page
        assert ", ".join(map(str, budget["rates"])) in page and record["hardware"]["processor"] in page


@pytest.mark.parametrize("setting", GRID, ids=lambda setting: setting.name)
def test_a_recorded_curve_starts_where_the_code_does(setting):
    "The error before the first step depends on the model, its initial weights and the test problems."
    budget = replace(Budget(), steps=1, checkpoints=1, training_size=Budget.batch)
    start = train(setting, [Run("square_pos", 2, rate=0.01)], budget, ["test3"])["test3"][0, 0].mean()
    recorded = RECORDS[setting.name]["results"]["errors"]["square_pos"]["test3"]["curve"][2][0]
    assert float(start) == pytest.approx(recorded, rel=0.006)  # records keep three digits

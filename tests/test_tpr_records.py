"""The TPR-Attention records belong to today's code, and docs/tpr.md gives their method."""

from dataclasses import asdict, replace
from pathlib import Path

import pytest

from abduction_tx.experiments.tpr_grid import GRID, Budget, Run, train
from abduction_tx.records import read_record

PAGE = Path(__file__).parent.parent / "docs" / "tpr.md"
RECORDS = {setting.name: read_record(f"tpr/{setting.name}") for setting in GRID}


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

"""The TPR-Attention records belong to today's code."""

from dataclasses import asdict, replace
from functools import partial

import pytest
import torch
from torch.nn.functional import mse_loss

from abduction_tx.cli import main
from abduction_tx.experiments import tpr_grid
from abduction_tx.experiments.tpr_grid import GRID, Budget, Run, Setting, train
from abduction_tx.records import read_record
from abduction_tx.tpr.models import SubstitutionModel
from abduction_tx.tpr.substitution import make_problems

RECORDS = {setting.name: read_record(f"tpr/{setting.name}") for setting in GRID}


def test_the_records_have_todays_budget():
    for record in RECORDS.values():
        budget = record["budget"]
        assert budget == asdict(Budget()) | {"rates": list(Budget.rates)}


@pytest.mark.parametrize("setting", GRID, ids=lambda setting: setting.name)
def test_a_recorded_curve_starts_where_the_code_does(setting):
    "The error before the first step depends on the model, its initial weights and the test problems."
    budget = replace(Budget(), steps=1, checkpoints=1, training_size=Budget.batch)
    start = train(setting, [Run("square_pos", 2, rate=0.01)], budget, ["test3"])["test3"][0, 0].mean()
    recorded = RECORDS[setting.name]["results"]["errors"]["square_pos"]["test3"]["curve"][2][0]
    assert float(start) == pytest.approx(recorded, rel=0.006)  # records keep three digits


def test_training_side_by_side_is_the_same_as_training_alone():
    budget = Budget(steps=40, training_size=64, test_size=16)
    runs = [Run("square_red", 0, rate=0.01), Run("scale_pos", 1, rate=0.1)]
    together = train(Setting("none", "tpr", 1, 4), runs, budget)["validation"][0, -1].mean()

    torch.manual_seed(0)
    model = SubstitutionModel("tpr", roles=5, heads=4)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01, betas=(0.9, 0.99))
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda done: min((done + 1) / 2, (40 - done) / 38, 1))
    data = make_problems("square_red", "none", "train", budget.training_size, seed=0)
    for step in range(budget.steps):
        rows = (torch.arange(budget.batch) + step * budget.batch) % budget.training_size
        optimizer.zero_grad()
        mse_loss(model(data.reference[:, rows], data.transform[:, rows], data.action), data.target[:, rows]).backward()
        optimizer.step()
        scheduler.step()
    data = make_problems("square_red", "none", "validation", budget.test_size, seed=0)
    assert torch.isclose(mse_loss(model(data.reference, data.transform, data.action), data.target), together, rtol=1e-3)


def test_the_grid_goes_on_repeats_and_mixes_no_seeds(tmp_path, monkeypatch, capsys):
    def grid(folder, settings, seeds=1):
        monkeypatch.setattr(tpr_grid, "GRID", GRID[:settings])
        return main(["reproduce", "tpr-grid", "--results", str(tmp_path / folder), "--seeds", str(seeds)])

    monkeypatch.setattr(tpr_grid, "Budget", partial(Budget, steps=2, checkpoints=1, training_size=8, test_size=4))
    first, again = (tmp_path / folder / "tpr" / f"{GRID[0].name}.json" for folder in "ab")
    assert grid("a", 1) == 0
    written = first.stat().st_mtime_ns
    assert grid("a", 2) == grid("b", 1) == 0 and len(list(first.parent.iterdir())) == 2
    assert read_record(first)["results"]["errors"] == read_record(again)["results"]["errors"]
    assert grid("a", 2, seeds=2) == 1 and "other seeds" in capsys.readouterr().err
    assert first.stat().st_mtime_ns == written

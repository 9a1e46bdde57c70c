"""The Pattern task is the LPN paper's, and its curriculum and splits give nothing of the test away."""

import numpy as np
import pytest

from abduction_tx import get_task
from abduction_tx.training.recipes import make_recipe


def sample(task, split, count=500):
    return task.sample(count, split, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("name", "densities"), [("pattern", [1, 1, 1]), ("pattern-sparse", [0.5, 0.75, 1])], ids=["full", "sparse"]
)
def test_each_split_has_its_density_and_its_own_episodes(name, densities):
    batches = [sample(get_task(name), split) for split in ("train", "validation", "test")]
    found = [(batch.outputs > 0).sum(-1).float().mean().item() / 16 for batch in batches]
    assert found == pytest.approx(densities, abs=0.02)
    assert not batches[1].inputs.equal(batches[2].inputs)


def test_one_marker_falls_anywhere_in_the_first_seven_rows_and_columns():
    batch = sample(get_task("pattern"), "train")
    assert batch.inputs.shape == (500, 4, 100) and batch.examples == 3
    assert (batch.inputs.sum(-1) == 1).all()
    assert batch.inputs.argmax(-1).unique().tolist() == [10 * row + column for row in range(7) for column in range(7)]
    assert batch.outputs.unique().tolist() == list(range(10))


def test_the_curriculum_grows_the_grid_and_keeps_the_density():
    task = get_task("pattern-sparse")
    stages = [task.easier(difficulty, np.random.default_rng(0)) for difficulty in np.linspace(0, 1, 21)]
    grids = [stage.grid for stage in stages]
    assert grids == sorted(grids) and grids[0] < grids[-1] == task.grid == 10
    for stage in stages:
        coloured = (sample(stage, "train").outputs > 0).sum(-1).float().mean().item()
        assert coloured / min(4, stage.grid) ** 2 == pytest.approx(0.5, abs=0.04)


def test_the_first_setting_takes_a_hundredth_of_the_lpn_papers_episodes():
    recipe = make_recipe(get_task("pattern"), "cpu")
    assert recipe.steps * recipe.batch_size <= 2_560_000 / 100

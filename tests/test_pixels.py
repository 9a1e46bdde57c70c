"""Sprites, the model that sees them, the search for a hidden action, and their study."""

from dataclasses import replace

import pytest
import torch

from abduction_tx.cli import main
from abduction_tx.errors import AbductionError
from abduction_tx.experiments import pixels
from abduction_tx.records import read_record
from abduction_tx.search.actions import (
    ActionSet,
    CentredSet,
    FreeHeads,
    OneAction,
    horizontal_episodes,
    sample_episodes,
)
from abduction_tx.tpr.pixels import PixelModel, load_pixels, score_pixels, train_pixels
from abduction_tx.tpr.sprites import draw, is_right, overlap
from abduction_tx.tpr.substitution import FACTORS, SPLITS, sample_objects


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


def test_every_sprite_is_whole_in_every_corner():
    values = [range(3), [0], [5], range(40), [0, 31, 992, 1023]]
    images = draw(torch.cartesian_prod(*map(torch.tensor, values)), size=64)  # so that the border is thin
    assert not images[..., [0, -1], :].any() and not images[..., [0, -1]].any()


def test_no_symmetry_hides_a_shape_a_scale_or_a_turn():
    values = [range(3), [0], range(6), range(40), [500]]
    images = draw(torch.cartesian_prod(*map(torch.tensor, values))).flatten(1)
    assert torch.pdist(images).min() > 0.02


def test_the_right_of_the_splits_is_the_right_of_the_picture():
    objects = sample_objects(100, seeded())
    objects[:, 0] = 0  # a square's mass is centred on its position
    columns = draw(objects).sum((1, 2))
    assert torch.equal(columns[:, 16:].sum(1) > columns[:, :16].sum(1), objects[:, 4] // 32 >= 16)


def test_the_measures_fail_a_wrong_shape_a_wrong_colour_and_a_blank():
    objects = sample_objects(50, seeded())
    for factor in (0, 1):
        wrong = objects.clone()
        wrong[:, factor] = (wrong[:, factor] + 1) % 3
        assert not is_right(draw(wrong), objects).any()
    assert not overlap(torch.zeros(50, 3, 32, 32), objects).any()


def test_an_episode_takes_the_same_two_to_four_factors_throughout():
    reference, transform, target = sample_episodes(200, seeded(), triples=20).unbind(2)
    taken = (target != reference).any(1, keepdim=True)
    assert torch.equal(target, torch.where(taken, transform, reference))
    assert len(taken.unique(dim=0)) == 25 and set(taken.sum(-1).flatten().tolist()) == {2, 3, 4}


def test_a_horizontal_episode_takes_the_column_alone():
    reference, transform, target = horizontal_episodes(20, seeded()).unbind(2)
    assert torch.equal(target[..., :4], reference[..., :4])
    assert torch.equal(target[..., 4] // 32, transform[..., 4] // 32)
    assert torch.equal(target[..., 4] % 32, reference[..., 4] % 32)


def test_the_shipped_model_is_the_recorded_one():
    record = read_record("pixels/tpr/square_red-0")
    scores = score_pixels(load_pixels(), "square_red", "test3", record["sample_size"], seed=-2)
    assert scores == pytest.approx(record["results"]["test3"], abs=1e-3)


@pytest.mark.parametrize("split", SPLITS)
def test_the_records_bear_out_the_manual(split):
    for seed in range(3):
        for scores in read_record(f"pixels/tpr/{split}-{seed}")["results"].values():
            assert scores["right"] >= 0.98 and scores["overlap"] >= 0.92


@pytest.mark.parametrize("kind", [ActionSet, CentredSet, OneAction, FreeHeads])
def test_a_search_lowers_each_episodes_own_loss_and_leaves_the_model_alone(kind):
    model = load_pixels().requires_grad_()
    images = draw(sample_episodes(2, seeded(), triples=3))
    together, alone = (kind(model).search(examples, steps=5, rate=0.03) for examples in (images, images[1:]))
    assert (together.loss < together.losses[:, 0]).all()
    torch.testing.assert_close(together.losses[1:], alone.losses, rtol=1e-2, atol=0)
    for weights, shipped in zip(model.parameters(), load_pixels().parameters(), strict=True):
        assert weights.grad is None and torch.equal(weights, shipped)


def test_a_blank_picture_gives_numbers():
    assert load_pixels()(torch.zeros(2, 3, 32, 32), torch.eye(len(FACTORS))[0]).isfinite().all()


def test_the_study_goes_on_from_its_weights(tmp_path, monkeypatch):
    variants = {name: replace(variant, steps=4, splits=("square_red",)) for name, variant in pixels.VARIANTS.items()}
    monkeypatch.setattr(pixels, "VARIANTS", variants)
    monkeypatch.setattr(pixels, "SIZES", dict.fromkeys(pixels.SIZES, 1))
    monkeypatch.setattr(pixels, "RATES", (0.01,))
    monkeypatch.setattr(pixels, "SEARCH_STEPS", 1)
    monkeypatch.setattr(pixels, "TRIAL_STEPS", 1)
    command = ["reproduce", "pixels", "--seeds", "1", "--results", str(tmp_path), "--runs", str(tmp_path / "runs")]
    assert main(command) == 0
    path = tmp_path / "pixels/cnn/square_red-0.json"
    first = read_record(path)
    path.unlink()
    monkeypatch.setattr(pixels, "train_pixels", None)
    assert main(command) == 0 and read_record(path) == first


BAD_CALLS = {
    "need a layer": lambda: PixelModel("lstm"),
    "images must be": lambda: PixelModel().encode(torch.zeros(2, 32, 32, 3)),
    "pairs must be": lambda: PixelModel()(torch.zeros(3, 32, 32), torch.eye(5)[0]),
    "examples must be": lambda: ActionSet(PixelModel()).search(torch.zeros(3, 3, 3, 32, 32)),
    "objects must be": lambda: draw(torch.tensor([3, 0, 0, 0, 0])),
    "need a split": lambda: next(train_pixels(PixelModel(), "heart_red", 1, 0.01, 0)),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_bad_input_is_explained(message):
    with pytest.raises(AbductionError, match=message):
        BAD_CALLS[message]()

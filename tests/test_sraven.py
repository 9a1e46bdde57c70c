"""SRAVEN: the generator, the splits, the reference solver, the tokens and the shipped models."""

import math

import numpy as np
import pytest
import torch
from shared_data import read_jsonl

import abduction_tx
from abduction_tx import AbductionError, Episode, Pair, get_task
from abduction_tx.models.abduction import AbductionTransformer
from abduction_tx.records import read_record
from abduction_tx.tasks.base import PAD, PlainTokens
from abduction_tx.tasks.sraven.bayes import answer_probabilities, fitting_rules
from abduction_tx.tasks.sraven.rules import COMBINATIONS, RULES, draw_features, draw_puzzles
from abduction_tx.training.recipes import make_recipe

NAMES = ("sraven-90", "sraven-1")
INPUT, OUTPUT = [[0, 1, 2, 3], [4, 5, 6, 7]], [[0, 1, 2, 3]]


def untrained(name, preset="quick"):
    task = get_task(name)
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        return task, AbductionTransformer(task, make_recipe(task, preset).model).requires_grad_(False)


@pytest.mark.parametrize("rule", range(len(RULES)), ids=RULES)
def test_a_drawn_feature_follows_its_rule(rule):
    for *rows, (first, second, third) in draw_features(np.full(200, rule), np.random.default_rng(0)).tolist():
        assert fitting_rules(rows, first, second)[rule] == third


WORKED = {  # rows that a rule allows, and near misses that it does not
    "constant": ({(0, 0, 0), (6, 6, 6)}, {(6, 6, 7)}),
    "up1": ({(2, 3, 4), (7, 0, 1)}, {(4, 3, 2), (2, 3, 5)}),
    "up2": ({(1, 3, 5), (5, 7, 1)}, {(5, 3, 1), (1, 2, 3)}),
    "down1": ({(5, 4, 3), (1, 0, 7)}, {(3, 4, 5)}),
    "down2": ({(6, 4, 2), (1, 7, 5)}, {(2, 4, 6), (6, 5, 4)}),
    "add": ({(2, 3, 5), (6, 5, 3)}, {(6, 5, 1), (6, 5, 7)}),
    "subtract": ({(6, 5, 1), (2, 5, 5)}, {(5, 6, 1), (6, 5, 3)}),  # the first minus the second
    "distribute": ({(0, 7, 3), (3, 0, 7)}, {(3, 3, 7), (3, 7, 3), (7, 3, 3)}),
}


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_draws_the_worked_rows_and_not_their_near_misses(rule):
    tables = draw_features(np.full(2000, RULES.index(rule)), np.random.default_rng(0))
    rows = set(map(tuple, tables.reshape(-1, 3).tolist()))
    allowed, near_misses = WORKED[rule]
    assert allowed <= rows and not near_misses & rows
    same_values_in_every_row = (np.sort(tables) == np.sort(tables[:, :1])).all()
    assert same_values_in_every_row == (rule == "distribute")


@pytest.mark.parametrize("features", [1, 2, 3, 4])
def test_a_puzzle_may_have_fewer_features(features):
    puzzles = draw_puzzles(np.full((50, features), RULES.index("up1")), np.random.default_rng(0))
    assert puzzles.shape == (50, 3, 3, features)
    assert np.array_equal(np.sort((puzzles[:, :, :2] + 1) % 8), np.sort(puzzles[:, :, 1:]))


def test_columns_are_shuffled_independently_and_rows_alike():
    constants = draw_puzzles(np.zeros((8000, 4), dtype=np.int64), np.random.default_rng(0))
    features = np.einsum("nrcf,r->ncf", constants, [1, 8, 64])  # a feature's three rows as one number
    assert (np.sort(features) == np.sort(features[:, :1])).all()
    assert len(np.unique(features.argsort()[:, :, 0], axis=0)) == 4**3
    orders = np.take_along_axis(features.argsort()[:, 1:], features[:, :1].argsort().argsort(), -1)
    assert len(np.unique(orders, axis=0)) == 576


@pytest.mark.parametrize(("name", "seen"), [("sraven-90", 297), ("sraven-1", 4)])
def test_splits_divide_the_combinations_and_follow_the_seed(name, seen):
    tasks = [get_task(name).seeded(seed) for seed in range(10)]
    for task in tasks:
        train, test = task.combinations("train"), task.combinations("test")
        assert len(train) == seen and len(COMBINATIONS) == 330 and sorted(train + test) == list(COMBINATIONS)
        assert set(np.ravel(train)) == set(range(8)) and task.combinations("validation") == train
        drawn = task.sample(50, "test", np.random.default_rng(0)).rules
        assert {tuple(map(RULES.index, rule.split("+"))) for rule in drawn} <= set(test)
    assert len({task.combinations("train") for task in tasks}) == len(tasks)


def test_a_reloaded_model_keeps_its_own_split(tmp_path):
    abduction_tx.train("sraven-1", tmp_path, steps=1, batch_size=2, seed=5, progress=False)
    assert abduction_tx.load(tmp_path).task.combinations("test") == get_task("sraven-1").seeded(5).combinations("test")


def test_the_reference_solver_agrees_with_the_annotated_puzzles():
    for puzzle in read_jsonl("sraven.jsonl"):
        examples = [(pair["input"], pair["output"]) for pair in puzzle["train"]]
        posterior = answer_probabilities(Episode.of(examples, [puzzle["test"][0]["input"]]))
        assert len(posterior) == puzzle["consistent_answers"]
        assert posterior[(tuple(puzzle["bayes_answer"]),)] == pytest.approx(max(posterior.values()))  # ties aside
        assert (tuple(puzzle["test"][0]["output"][0]),) in posterior


def test_the_reference_solver_weighs_a_worked_ambiguity():
    """The first panel's features follow constant, up1, add, and either add or subtract, since a + 4 = a − 4.

    A combination with two additions has half as many orders, so each is twice as likely.
    """
    examples = [([[7, 2, 5, 1], [4, 6, 3, 7]], [[3, 7, 5, 4]]), ([[3, 7, 6, 2], [4, 7, 0, 3]], [[5, 3, 6, 1]])]
    posterior = answer_probabilities(Episode.of(examples, [[[5, 6, 7, 3], [1, 2, 7, 5]]]))
    assert posterior == pytest.approx({((1, 5, 4, 0),): 2 / 3, ((1, 5, 2, 0),): 1 / 3})


def test_the_reference_solver_has_no_answer_when_no_rule_fits():
    row = ([[1] * 4, [1] * 4], [[5] * 4])
    assert answer_probabilities(Episode.of([row, row], [row[0]])) == {}


@pytest.mark.parametrize(
    ("example", "message"),
    [
        (([[0] * 5] * 2, [[0] * 5]), "example 2: 5 features, but the sraven-90 model takes exactly 4"),
        ((INPUT, [[0] * 3]), "example 2: 3 features"),
        ((INPUT, [[0, 1, 2, 8]]), "value 8, but the sraven-90 model knows 0 to 7"),
        ((INPUT, [[0, 1, 2, -1]]), "value -1"),
        ((INPUT, [[0, 1, 2, 1.5]]), "value 1.5"),
        ((INPUT * 2, OUTPUT), "a grid of 2 panels"),
        ((INPUT, INPUT), "a grid of 1 panel"),
        ((["dax", "fep"], ["RED"]), "a grid of 2 panels"),
    ],
)
def test_an_episode_that_does_not_fit_is_refused_with_the_limit(example, message):
    with pytest.raises(AbductionError, match=message):
        get_task("sraven-90").encode(Episode.of([(INPUT, OUTPUT), example], [INPUT]))


@pytest.mark.parametrize("preset", ["quick", "paper"])
def test_a_feature_is_predicted_from_earlier_ones_only(preset):
    task, network = untrained("sraven-90", preset)
    assert isinstance(network.adapter, PlainTokens) == (preset == "paper")
    batch = task.sample(2, "train", np.random.default_rng(0))
    hypothesis = network.hypothesise(batch.inputs[:, :2], batch.outputs[:, :2])
    before = network.decode(hypothesis, batch.inputs, batch.outputs)
    assert torch.allclose(before.exp().sum(-1), torch.tensor(1.0), atol=1e-5)
    for feature in range(4):
        changed = batch.outputs.clone()
        changed[..., feature:] = (changed[..., feature:] + 1) % 8
        after = network.decode(hypothesis, batch.inputs, changed)
        assert torch.equal(after[:, :, : feature + 1], before[:, :, : feature + 1])
        assert feature == 3 or not torch.equal(after, before)


@pytest.mark.parametrize("name", NAMES)
def test_only_isolated_tokens_ignore_the_rest_of_the_query(name):
    task, network = untrained(name)
    batch, scores = task.sample(1, "train", np.random.default_rng(0)), []
    hypothesis = network.hypothesise(batch.inputs, batch.outputs)
    changed = batch.inputs.clone()
    changed[..., 3] = (changed[..., 3] + 1) % 8  # only the last 16 tokens hold this value
    with network.adapter.head.register_forward_hook(lambda layer, hidden, result: scores.append(result[:, :48])):
        network.decode(hypothesis, batch.inputs, batch.outputs)
        network.decode(hypothesis, changed, batch.outputs)
    assert torch.equal(*scores) == (name == "sraven-1")


def test_the_readout_keeps_full_precision_under_autocast():
    task, network = untrained("sraven-90")
    batch = task.sample(1, "train", np.random.default_rng(0))
    tokens = network.adapter.embed_queries(batch.inputs[0], batch.outputs[0])
    with torch.autocast("cpu", torch.bfloat16):
        mixed = network.adapter.read_out(50 * tokens.vectors, tokens)
    assert torch.equal(mixed, network.adapter.read_out(50 * tokens.vectors, tokens))


@pytest.mark.parametrize("name", NAMES)
def test_the_shipped_model_is_the_cpu_preset_and_matches_its_record(name):
    model, record = abduction_tx.load(name), read_record(f"{name}/test-gradient")
    assert model.info["recipe"] == make_recipe(model.task, "cpu").flat()
    assert record["budget"]["training"]["cost"] == model.info["cost"]
    accuracy = record["results"]["accuracy"]
    fresh = abduction_tx.evaluate(model, "test", 200, seed=11, progress=False)
    assert abs(fresh.accuracy - accuracy) < 3.5 * math.sqrt(accuracy * (1 - accuracy) / 200)


@pytest.mark.parametrize(("name", "target"), [("sraven-90", 0.88), ("sraven-1", 0.5)])
def test_scores_lie_between_the_target_and_the_ceiling_and_search_does_no_harm(name, target):
    searched, plain, ceiling = (read_record(f"{name}/test-{run}")["results"] for run in ("gradient", "none", "ceiling"))
    assert target <= searched["accuracy"] <= ceiling["accuracy"] + 2 * ceiling["standard_error"]
    assert searched["accuracy"] >= plain["accuracy"] - plain["standard_error"]


def test_a_query_is_answered_as_a_grid_without_looking_at_its_answer():
    model = abduction_tx.load("sraven-90")
    episode = model.task.draw(1, "validation")[0]
    misled = Episode(episode.examples, (Pair(episode.queries[0].input, OUTPUT),))
    assert model.solve(misled).predictions == model.solve(episode).predictions
    assert np.shape(model.solve(episode).predictions) == (1, 1, 4)


def test_the_curriculum_starts_small_rehearses_and_ends_at_the_whole_task():
    task, rng = get_task("sraven-90"), np.random.default_rng(0)
    first = task.easier(0.0, rng).sample(200, "train", rng)
    arithmetic = [name in ("add", "subtract") for name in first.rules]
    assert first.inputs[arithmetic].max() == 2
    assert (first.outputs != PAD).sum(-1).unique().tolist() == [1]

    last = [task.easier(0.99, rng).sample(20, "train", rng) for _ in range(100)]
    features = [int((batch.outputs[0, 0] != PAD).sum()) for batch in last]
    assert set(features) == {1, 2, 3, 4} and features.count(4) > 50
    assert all(batch.inputs.max() == 7 for batch in last)
    assert (task.sample(20, "train", rng).outputs != PAD).all()

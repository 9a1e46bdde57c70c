"""What every task does alike, the canvas, the designed tokens, and what solving imports."""

import subprocess
import sys

import numpy as np
import pytest
import torch

from abduction_tx import AbductionError, Episode, Task, get_task
from abduction_tx.tasks.arc import small
from abduction_tx.tasks.arc.tokens import CellTokens, describe_cells
from abduction_tx.tasks.base import PAD
from abduction_tx.tasks.canvas_tokens import OUTSIDE, CanvasTokens
from abduction_tx.tasks.named_steps import NAMED_STEPS
from abduction_tx.tasks.registry import TASK_NAMES
from abduction_tx.tasks.shared_positions import SharedPositionTokens

SOLVE = """
import sys
from abduction_tx import Episode, load

rows = [[1, 0, 2, 3, 0, 4], [0, 5, 6, 0, 0, 7, 8], [9, 0, 0, 1, 5, 0, 2, 0]]
pairs = [(row, [cell for cell in reversed(row) if cell]) for row in rows]
print(*load("rows").solve(Episode.of(pairs, [[3, 0, 4, 0, 5]]), "chain").chain, sep=",")
load("grids").solve(Episode.of([([[1, 2], [3, 4]], [[2, 1], [4, 3]])], [[[5, 6], [7, 8]]]), steps=1)
print(*sys.modules, sep=",")
"""


def test_solving_names_a_chains_steps_and_imports_no_generator():
    printed = subprocess.run([sys.executable, "-c", SOLVE], capture_output=True, text=True, check=True).stdout
    chain, modules = (line.split(",") for line in printed.splitlines())
    assert set(chain) & set(NAMED_STEPS)
    assert "abduction_tx.tasks.rows_and_grids" in modules
    assert not [name for name in modules if name.startswith(("abduction_tx.tasks.programs", "abduction_tx.tasks.arc"))]


@pytest.mark.parametrize("name", TASK_NAMES)
def test_a_drawn_episode_survives_encoding_and_decoding(name):
    task = get_task(name)
    assert task.name == name
    for episode in task.draw(3, "validation", seed=3):
        rows = task.encode(episode).outputs[0].tolist()
        for row, example in zip(rows, episode.examples, strict=False):
            assert task.decode(row, episode, example) == example.output
        hidden = task.encode(episode.canonical())
        assert (hidden.outputs[0, hidden.examples :] == PAD).all()


@pytest.mark.parametrize("name", ["arc", "sraven-1", "pattern"])
def test_training_and_solving_get_the_same_tensors(name):
    task = get_task(name)
    batch = task.sample(1, "test", np.random.default_rng(0))
    again = task.encode(task.episodes(batch)[0])
    assert torch.equal(again.inputs, batch.inputs) and torch.equal(again.outputs, batch.outputs)


@pytest.mark.parametrize("name", TASK_NAMES)
def test_every_listed_split_can_be_drawn_and_no_other(name):
    task = get_task(name)
    for split in set(task.splits) - {"deep"}:  # which takes long to enumerate, and its chapter does
        assert len(task.draw(1, split)) == 1
    with pytest.raises(AbductionError, match=f"{name} has no split 'dense'; use train"):
        task.draw(1, "dense")


@pytest.mark.parametrize(
    ("name", "example", "message"),
    [
        ("arc", ([1] * 49, [1] * 49), "a row of 49 cells, but the arc model takes 1 to 48"),
        ("arc", ([1, 2], [1]), "2 cells go in and 1 come out"),
        ("arc", ([1], [12]), "colour 12"),
        ("arc-wide", ([1] * 97, [1] * 97), "a row of 97 cells"),
        ("rows", ([[1], [2]], [1]), "a grid of several rows"),
        ("rows", (["dax"], [1]), "words, but"),
        ("rows", ([], [1]), "a row of 0 cells"),
        ("grids", ([1], []), "a grid of 1 × 0 cells"),
        ("grids", ([[1, 2], [3]], [1]), "a grid whose rows differ in length"),
        ("grids", ([1], [[1]] * 31), "a grid of 31 × 1 cells, but the grids model takes 1 to 30 a side"),
    ],
)
def test_the_pair_that_does_not_fit_is_named(name, example, message):
    with pytest.raises(AbductionError, match=f"example 2: {message}"):
        get_task(name).encode(Episode.of([([1], [1]), example], [[1]]))


@pytest.mark.parametrize("query", [[0], [0, 3], [0, -1], ["a", "b"], [[0, 1], [1, 0]]])
def test_the_base_task_takes_only_rows_of_its_own_length_and_symbols(query):
    task = Task().variant(name="tiny", symbols=3, input_length=2, output_length=1)
    with pytest.raises(AbductionError, match="query 1: the tiny model needs 2 whole numbers from 0 to 2"):
        task.encode(Episode.of([([1, 2], [0])], [query]))


@pytest.mark.parametrize(("name", "cells"), [("arc", 48), ("arc-wide", 8)])
def test_a_short_row_is_padded_and_cut_back(name, cells):
    task, episode = get_task(name), Episode.of([([1, 0, 2], [2, 0, 1])], [[3, 0]])
    query = task.encode(episode).inputs[0, 1].tolist()
    assert query == [3] + [0] * (cells - 1)
    assert task.decode(query, episode, episode.queries[0]) == (3, 0)


def test_wide_rows_have_any_length():
    lengths = {len(episode.examples[0].input) for episode in get_task("arc-wide").draw(300)}
    assert min(lengths) < 12 and 80 < max(lengths) <= 96


@pytest.mark.parametrize(
    ("name", "rule", "before", "after", "wanted"),
    [
        ("arc", "infill", "30307007", "33307777", True),
        ("arc", "infill", "30307007", "33307007", False),
        ("arc", "denoise>colorshift", "40112", "00330", True),
        ("arc", "reflect_pivot", "150", "051", True),
        ("arc", "reflect_pivot", "555", "555", False),
        ("arc", "juggle", "1", "1", False),
        ("rows", "keep-longest", "11020", "11000", True),
        ("rows", "keep-longest", "11022", "11022", False),
        ("rows", "trim", "000", "0", False),
        ("rows", "juggle", "1", "1", False),
    ],
)
def test_a_step_is_named_only_for_what_it_does(name, rule, before, after, wanted):
    assert get_task(name).follows(rule, tuple(map(int, before)), tuple(map(int, after))) is wanted


@pytest.mark.parametrize(("rule", "shift"), list(zip(small.UNSEEN, [2, 1, -2, -1], strict=True)))
def test_a_small_unseen_rule_is_two_seen_ones(rule, shift):
    reshape, move = rule.split(">")
    assert reshape in small.SEEN and move in small.SEEN and rule not in small.SEEN
    inputs, outputs = small.draw_episodes([rule], 5, seed=0)
    same_inputs, reshaped = small.draw_episodes([reshape], 5, seed=0)
    assert inputs.shape == (5, 4, small.CELLS) and torch.equal(inputs, same_inputs)
    assert torch.equal(outputs, reshaped.roll(shift, -1))
    inputs, outputs = small.draw_episodes([move], 5, seed=0)
    assert torch.equal(outputs, inputs.roll(shift, -1))


def test_a_canvas_has_room_for_the_answer():
    doubling = Episode.of([([1, 2], [1, 2, 1, 2])], [[3, 4, 5, 6, 7]])
    assert get_task("rows").encode(doubling).inputs[0, 1].tolist() == [3, 4, 5, 6, 7] + [OUTSIDE] * 7


@pytest.mark.parametrize("name", ["rows", "grids"])
def test_the_splits_of_random_programs_are_different_draws(name):
    assert get_task(name).draw(1, "validation", seed=3) != get_task(name).draw(1, "test", seed=3)


def test_a_training_step_has_fewer_episodes_on_a_large_canvas():
    largest = get_task("grids").training_batch(40, "largest", np.random.default_rng(0))
    assert len(largest.inputs) == 2 and largest.inputs.shape[-1] == 900


def test_canvas_tokens_need_heads_that_can_turn_on_two_axes():
    with pytest.raises(AbductionError, match="multiple of 4"):
        CanvasTokens(width=12, heads=2, square=True)


def test_a_cell_sees_its_own_colour_and_those_of_the_runs_beside_it():
    features = describe_cells(torch.tensor([[0, 2, 2, 0, 0, 3, 3, 3, 3, 0, 8, 0]]))
    assert features[0, 7, :30].view(3, 10).argmax(-1).tolist() == [3, 2, 8]


@pytest.mark.parametrize("length", [8, 48, 96])
def test_cell_tokens_give_distributions_and_never_read_the_outputs(length):
    adapter = CellTokens(width=16, heads=2)
    inputs, outputs = torch.randint(0, 10, (2, 5, length), generator=torch.Generator().manual_seed(0))
    tokens = adapter.embed_queries(inputs, outputs)
    assert torch.allclose(adapter.read_out(tokens.vectors, tokens).exp().sum(-1), torch.ones(5, length), atol=1e-5)
    assert torch.equal(tokens.vectors, adapter.embed_queries(inputs, 9 - outputs).vectors)


def test_shared_positions_number_both_rows_alike_and_from_the_nearer_end():
    adapter = SharedPositionTokens(symbols=10, width=16, rotary_size=8)
    short, long = (adapter.embed_pairs(*torch.ones(2, 1, length, dtype=torch.long)) for length in (16, 48))
    assert torch.equal(short.angles[:16], short.angles[16:])
    torch.testing.assert_close(short.vectors[:, :8], long.vectors[:, :8])
    torch.testing.assert_close(short.vectors[:, -8:], long.vectors[:, -8:])

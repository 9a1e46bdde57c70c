"""Rows and grids of any size: views, ranked attempts and confidence."""

from dataclasses import replace

import numpy as np
import pytest

from abduction_tx import AbductionError, Episode, Pair, get_task, load
from abduction_tx.experiments.outside import invented
from abduction_tx.io.files import read_text
from abduction_tx.records import read_record
from abduction_tx.tasks.registry import SHIPPED_MODELS


@pytest.fixture(scope="module")
def rows():
    return load("rows")


def typed(lines):
    return read_text(lines.replace(" ¦ ", "\n"))[0]


@pytest.mark.parametrize("name", ["rows", "grids"])
def test_every_view_and_the_canvas_can_be_undone(name):
    task = get_task(name)
    for seed in range(12):
        (episode,) = task.draw(1, "validation", seed)
        view = task.view(seed)
        (shown,) = task.episodes(task.encode(view.of(episode)))
        assert [view.undo(pair.output) for pair in shown.examples] == [pair.output for pair in episode.examples]
    assert len({task.view(number) for number in range(16)}) == 16


def test_attempts_differ_and_start_with_the_prediction(rows):
    for episode in invented("study")[:8:2]:
        alone = rows.solve(episode, "none", views=2)
        (attempts,) = rows.solve(episode, "none", views=2, attempts=3).attempts
        assert len(set(attempts)) == 3 and attempts[0] == alone.predictions[0]


def test_an_answer_depends_on_neither_its_neighbours_nor_the_true_answer(rows):
    episodes = invented("study")[:6]
    together = list(rows.solve_many(episodes, views=3, steps=2))
    for episode, wanted in zip(episodes, together, strict=True):
        misled = replace(episode, queries=(Pair(episode.queries[0].input, (9,) * 50),))
        found = rows.solve(misled, views=3, steps=2)
        assert found.predictions == wanted.predictions
        assert found.confidence == pytest.approx(wanted.confidence, abs=0.01)


def test_rows_may_have_96_cells_and_no_more(rows):
    def erase(length):
        return Episode.of([([3] * length, [0] * length)] * 2, [[3] * length])

    assert rows.solve(erase(96), "none", views=1).predictions[0]
    with pytest.raises(AbductionError, match="example 1: a row of 97 cells"):
        rows.solve(erase(97))


def test_a_larger_output_grid_is_predicted():
    inputs = np.random.default_rng(0).integers(0, 5, (4, 3, 3))
    *examples, (query, answer) = [(grid.tolist(), np.kron(grid, np.ones((2, 2), int)).tolist()) for grid in inputs]
    (prediction,) = load("grids").solve(Episode.of(examples, [query]), "none", views=2).predictions
    assert np.shape(prediction) == np.shape(answer)


@pytest.mark.parametrize(
    "puzzle",
    [
        "300012 -> 123000 ¦ 00000456 -> 56000004 ¦ 7800000009 -> 0978000000 ¦ 40000000123 -> ? 23400000001",
        "0330550300 -> 0770550700 ¦ 2003330010 -> 2007770010 ¦ 3304400330 -> 7704400770 ¦ 0633305530 -> ? 0677705570",
        "1110110100 -> 1011011100 ¦ 2202220200 -> 2022022200 ¦ 3330303300 -> 3033033300 ¦ 4404044400 -> ? 4044044400",
        "0120304056 -> 1234560000 ¦ 7008901020 -> 7891200000 ¦ 0034005600 -> 3456000000 ¦ 0506700809 -> ? 5678900000",
        "00340000 -> 34 ¦ 0712000 -> 712 ¦ 000005586 -> 5586 ¦ 0091900 -> ? 919",
    ],
    ids=["rotate", "recolour", "sort", "pack", "crop"],
)
def test_small_invented_puzzles(rows, puzzle):
    assert rows.solve(typed(puzzle)).correct


def test_a_chain_votes_where_no_view_reads_the_examples(rows):
    puzzle = typed("1110110100 -> 1011011100 ¦ 2202220200 -> 2022022200 ¦ 3330303300 -> 3033033300 ¦ 4404044400 -> ?")
    assert len(rows.solve(puzzle).chain) == 2
    assert not rows.solve(puzzle, chain_above=0).chain and not rows.solve(puzzle, "none").chain


def test_examples_that_contradict_each_other_lower_the_confidence(rows):
    two_right = "0220000000 -> 0022000000 ¦ 0000550000 -> 0000055000"
    agreeing = rows.solve(typed(f"{two_right} ¦ 0007700000 -> 0000770000 ¦ 0000044000 -> ?"))
    contradicting = rows.solve(typed(f"{two_right} ¦ 0007700000 -> 0077000000 ¦ 0000044000 -> ?"))
    assert contradicting.confidence[0] < 0.5 < 0.8 < agreeing.confidence[0]


def test_a_contradiction_that_search_explains_lowers_it_too(rows):
    puzzle = typed("00330000 -> 00033000 ¦ 05550000 -> 00555000 ¦ 00077000 -> 00770000 ¦ 00440000 -> ?")
    assert rows.solve(puzzle).confidence[0] < 0.5


@pytest.mark.parametrize("name", SHIPPED_MODELS)
def test_a_shipped_calibration_is_the_recorded_one(name):
    assert load(name).info["calibration"] == read_record(f"confidence/{name}")["results"]["calibration"]


def test_a_chain_names_no_rule_that_it_did_not_follow():
    rows = [[0] * 8 + [colour] * size + [0] * (8 - size) for colour, size in [(3, 2), (5, 4), (7, 3), (2, 5)]]
    *examples, (query, _) = [(row, row[4:] + [0] * 4) for row in rows]  # four to the left, which `arc` never learned
    solution = load("arc").solve(Episode.of(examples, [query]), "chain", steps=5)
    assert solution.chain and not any("expand" in name for name in solution.chain)


def test_rows_chains_two_steps_and_grids_has_none_to_chain(rows):
    puzzle = typed("3010200 -> 123 ¦ 0905007 -> 579 ¦ 8004062 -> 2468 ¦ 0700310 -> ? 137")
    solution = rows.solve(puzzle, "chain")
    assert solution.correct and solution.chain
    with pytest.raises(AbductionError, match="no library to chain"):
        load("grids").solver("chain")


def test_a_hopeless_puzzle_is_not_searched_unless_asked():
    noise = np.random.default_rng(0).integers(0, 10, (3, 2, 10, 10)).tolist()
    puzzle = Episode.of(noise[:2], [noise[2][0]])
    model = load("grids")
    given_up = model.solve(puzzle)
    assert given_up.steps == 0 and given_up.confidence[0] < 0.1
    assert model.solve(puzzle, give_up=0, views=2, steps=1).steps > 0

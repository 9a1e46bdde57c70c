"""Random programs on grids make well-formed, fair and repeatable episodes, and their steps do what their names say."""

from collections import Counter
from contextlib import suppress
from copy import deepcopy
from random import Random

import numpy as np
import pytest

from abduction_tx.errors import AbductionError
from abduction_tx.tasks.programs import (
    grid_actions,
    grid_colours,
    grid_larger,
    grid_motions,
    grid_relations,
    grid_smaller,
    grid_whole,
)
from abduction_tx.tasks.programs import grid_cells as cells
from abduction_tx.tasks.programs import grid_parts as parts
from abduction_tx.tasks.programs.grid_setting import GridSetting
from abduction_tx.tasks.programs.grid_zones import zones
from abduction_tx.tasks.programs.grids import draw_episode, illustrate
from abduction_tx.tasks.programs.language import Unfit

PAGES = (grid_actions, grid_colours, grid_relations, grid_whole, grid_smaller, grid_larger)
MAKERS = [make for page in PAGES for make in page.STEPS.options] + [grid_smaller.on_same_grid]
every_step = pytest.mark.parametrize("make", MAKERS, ids=lambda make: make.__name__)


def as_lists(drawn):
    return drawn.name, [grid.tolist() for grid in drawn.inputs], [grid.tolist() for grid in drawn.outputs]


def arrays(episode):
    return [(np.array(pair.input), np.array(pair.output)) for pair in episode.examples + episode.queries]


@pytest.mark.parametrize("canvas", [3, 4, 5, 7, 10, 16, 30])
def test_episodes_are_well_formed_and_fair(canvas):
    chance = Random(canvas)
    for number in range(1000 // canvas):
        pairs = 3 + number % 4
        name, inputs, outputs = draw_episode(chance, canvas, pairs)
        assert len(inputs) == len(outputs) == pairs, name
        for grid in inputs + outputs:
            assert grid.ndim == 2 and 0 < min(grid.shape) <= max(grid.shape) <= canvas, name
            assert 0 <= grid.min() <= grid.max() <= 9, name
        assert len({str(grid.tolist()) for grid in inputs}) == pairs, name
        assert len({str(grid.tolist()) for grid in outputs}) > 1, name
        assert sum(map(np.array_equal, inputs, outputs)) < pairs / 3, name


def test_a_seed_fixes_the_episode():
    def draw(seed):
        return as_lists(draw_episode(Random(seed), 7, 4))

    assert all(draw(seed) == draw(seed) != draw(seed + 1) for seed in range(30))


def test_rejection_starves_no_common_kind_of_rule():
    chance = Random(0)
    firsts = Counter(draw_episode(chance, 7, 4).name.split()[0].split("(")[0] for _ in range(800))
    for step in ("flip", "tile", "combine_panels", "crop_to_part", "move", "decorate"):
        assert firsts[step] >= 16, step


@every_step
def test_every_step_gives_episodes(make):
    assert any(not np.array_equal(before, after) for before, after in arrays(illustrate(make, canvas=9)))


@every_step
def test_a_step_takes_any_grid_or_calls_it_unfit(make):
    "A later step gets whatever the one before it made: thin, oblong or full."
    rng = np.random.default_rng(0)
    for seed in range(120):
        shape = rng.integers(1, 8, size=2)
        grid = (rng.integers(1, 10, shape) * (rng.random(shape) < rng.choice([0.2, 0.6, 1]))).tolist()
        grid[0][0] = 1  # an empty grid never reaches a step
        before = deepcopy(grid)
        with suppress(Unfit):
            output = make(GridSetting(Random(seed), canvas=9)).apply(grid)
            assert len(set(map(len, output))) <= 1
        assert grid == before


@pytest.mark.parametrize("seed", range(10))
def test_a_flip_is_one_symmetry_for_the_whole_episode(seed):
    pairs = arrays(illustrate(grid_whole.flip, seed=seed))
    assert any(
        all(np.array_equal(np.rot90(before.T if transposed else before, turns), after) for before, after in pairs)
        for turns in range(4)
        for transposed in (False, True)
    )


@pytest.mark.parametrize("make", [grid_whole.gravity, grid_whole.turn_rings, grid_whole.sort_rows, grid_actions.slide])
def test_steps_that_rearrange_keep_every_cell(make):
    for seed in range(10):
        for before, after in arrays(illustrate(make, seed=seed)):
            assert sorted(before.flat) == sorted(after.flat)


def test_two_panels_are_combined_by_each_kind_of_logic():
    all_cases = [[1, 1, 0, 0, 5, 2, 0, 2, 0]]  # both, the left, the right, neither
    tables = set()
    for seed in range(100):
        with suppress(Unfit):
            (row,) = grid_smaller.combine_panels(GridSetting(Random(seed), canvas=9)).apply(all_cases)
            tables.add("".join("1" if colour else "0" for colour in row))
    assert {"1000", "1110", "0110", "0001"} <= tables  # AND, OR, XOR, NOR


def test_a_pattern_goes_on_along_its_diagonals():
    start = [[1, 2, 3], [2, 3, 0], [3, 0, 0]]
    assert grid_whole.continued(start, 3, 4) == [[1, 2, 3, 1], [2, 3, 1, 2], [3, 1, 2, 3]]


def test_the_geometry_of_cells():
    ring = cells.in_colour(cells.Box(0, 0, 2, 2).outline(), 4)
    assert cells.holes_of(ring, cells.box_of(ring)) == [(1, 1)]
    diagonal = cells.coloured([[1, 0], [0, 1]])
    assert [len(cells.groups(diagonal, touching)) for touching in (cells.STRAIGHT, cells.AROUND)] == [2, 1]
    assert len({str(symmetry([[1, 2], [3, 4]])) for symmetry in cells.SYMMETRIES}) == 8
    assert sorted(zones(4, 6)["border"] + zones(4, 6)["inside"]) == zones(4, 6)["everywhere"]


def test_one_grid_has_different_parts_under_different_cuts():
    grid = [[1, 1, 0, 2], [1, 0, 0, 0], [0, 0, 1, 3]]
    cuts = (parts.CELLS, parts.OBJECTS, parts.MOTLEY_OBJECTS, parts.LAYERS)
    assert [len(cut.parts(grid)) for cut in cuts] == [6, 4, 3, 3]
    assert parts.panel_boxes([[0, 5, 1], [1, 5, 0]]) == [cells.Box(0, 0, 1, 0), cells.Box(0, 2, 1, 2)]


def test_steps_on_worked_cases():
    assert grid_motions.slid({(0, 0): 2}, (0, 1), [[0, 0, 0, 5]]) == {(0, 2): 2}
    assert grid_relations.connections([[3, 0, 0, 3, 0, 1]], (cells.RIGHT,)) == [(3, 3, [(0, 1), (0, 2)])]
    assert grid_larger.joined([[[[1]], [[2]]], [[[3]], [[4]]]]) == [[1, 2], [3, 4]]
    assert grid_colours.permute_colours(GridSetting(Random(0), canvas=5)).apply([[1, 0, 2]]) == [[2, 0, 1]]
    small = [[1, 0], [2, 3]]
    assert grid_smaller.downscale(GridSetting(Random(0), canvas=4)).apply(cells.enlarged(small, 2, 2)) == small


@pytest.mark.parametrize(("canvas", "pairs"), [(2, 4), (31, 4), (5, 0), (5, 17)])
def test_impossible_sizes_are_refused(canvas, pairs):
    with pytest.raises(AbductionError, match="3 to 30"):
        draw_episode(Random(0), canvas, pairs)


def test_a_step_without_room_cannot_be_illustrated():
    with pytest.raises(AbductionError, match="try a larger one"):
        illustrate(grid_larger.fractal, canvas=3)

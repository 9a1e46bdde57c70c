"""Random programs make well-formed, fair and repeatable episodes, and their steps do what their names say."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from functools import partial
from itertools import compress
from operator import add, eq, gt
from pathlib import Path

import numpy as np
import pytest
import torch

from abduction_tx import AbductionError, Episode, Hardware, get_task, load, train
from abduction_tx.tasks.canvas import room_needed
from abduction_tx.tasks.canvas_tokens import OUTSIDE, SYMBOLS, likeliest_rectangle
from abduction_tx.tasks.named_steps import NAMED_STEPS
from abduction_tx.tasks.programs import arranging, moving, orders, painting, parts, regions, resizing, selections
from abduction_tx.tasks.programs import measures as m
from abduction_tx.tasks.programs.cells import DOWN, RIGHT, STRAIGHT, mirror, shape, unchanged, upend
from abduction_tx.tasks.programs.episodes import ON_ANYTHING, ON_OBJECTS, PLAIN, draw_episode, illustrate
from abduction_tx.tasks.programs.language import Chance, Family, Rule, Setting, Unfit, draw_examples, run
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.step import Learner

CPU = Hardware("cpu")


def grid(text):
    return [[int(digit) for digit in row] for row in text.split("/")]


@pytest.mark.parametrize(
    ("kind", "canvas", "count"),
    [("rows", 6, 200), ("rows", 16, 300), ("rows", 96, 60), ("grids", 3, 150), ("grids", 8, 200), ("grids", 30, 12)],
)
def test_episodes_are_well_formed(kind, canvas, count):
    chance = Chance(canvas)
    for number in range(count):
        pairs = 3 + number % 4
        name, inputs, outputs = draw_episode(chance, kind, canvas, pairs)
        assert len(inputs) == len(outputs) == pairs, name
        for each in inputs + outputs:
            assert len(set(map(len, each))) == 1 and max(shape(each)) <= canvas, name
            assert set(sum(each, [])) <= set(range(10)), name
            assert len(each) == 1 if kind == "rows" else each[0], name
        assert all(each[0] for each in inputs), name
        assert len(set(map(str, inputs))) == pairs and len(set(map(str, outputs))) > 1, name
        assert sum(map(eq, inputs, outputs)) < pairs / 3, name


def rules_of(family, kind):
    for source, weight in zip(family.sources, family.weights[kind], strict=True):
        if weight:
            yield from rules_of(source, kind) if isinstance(source, Family) else [source]


@pytest.mark.parametrize(("kind", "canvas"), [("rows", 16), ("grids", 9)])
def test_every_rule_gives_fair_episodes(kind, canvas):
    for rule in [*rules_of(ON_OBJECTS, kind), *rules_of(ON_ANYTHING, kind)]:
        assert len(illustrate(rule, Chance(0), kind, canvas).inputs) == 4


@pytest.mark.parametrize("kind", ["rows", "grids"])
def test_no_rule_asks_a_family_that_has_nothing_for_its_kind(kind):
    waiting, seen = [ON_OBJECTS, ON_ANYTHING, PLAIN], set()
    while waiting:
        source = waiting.pop()
        if isinstance(source, Family) and source not in seen:
            assert any(source.weights[kind]), [each.function for each in source.sources]
            seen.add(source)
            waiting += compress(source.sources, source.weights[kind])
        elif isinstance(source, Rule):
            waiting += [source.scenes, *source.parameters.values()]


def test_rows_have_what_outside_puzzles_need():
    chance = Chance(0)
    kinds = Counter()
    for name, inputs, outputs in (draw_episode(chance, "rows", 12) for _ in range(1500)):
        rows = [row for [row] in inputs]
        kinds["several steps"] += " > " in name
        kinds["longer"] += len(outputs[0][0]) > len(rows[0])
        kinds["shorter"] += len(outputs[0][0]) < len(rows[0])
        kinds["dense, of several lengths"] += all(map(all, rows)) and len(set(map(len, rows))) > 1
        kinds["numbered pair by pair"] += all(set(row) == set(range(1, max(row) + 1)) for row in rows)
        kinds["empty"] += [[]] in outputs
    assert kinds.pop("empty") >= 5
    assert min(kinds.values()) > 45, kinds


def test_grids_favour_no_size():
    rng = np.random.default_rng(0)
    task = get_task("grids")
    episodes = [task.episodes(task.sample(1, "train", rng))[0] for _ in range(500)]
    sides = Counter(map(room_needed, episodes))
    assert all(25 < sides[side] < 75 for side in range(3, 13)), sides
    assert 20 < sum(count for side, count in sides.items() if side > 12) < 80


def test_another_process_draws_the_same_episodes():
    episodes = "[draw_episode(Chance(seed), kind, 8) for seed in range(100) for kind in ('rows', 'grids')]"
    code = f"from abduction_tx.tasks.programs.episodes import Chance, draw_episode; print({episodes})"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True)
    assert printed.stdout.strip() == str(eval(episodes))


def test_an_entry_of_a_table_is_shown_twice_or_not_at_all():
    setting = Setting(Chance(0), "rows")
    table = setting.table(setting.new_colour)
    program = [lambda given: [[table(cell) for cell in given[0]]]]
    examples = draw_examples(lambda: run(program, [setting.chance.choices(range(1, 7), k=4)], setting), 4, patience=50)
    assert min(Counter(colour for each in examples for colour in set(each.input[0])).values()) >= 2


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(AbductionError, match="no fair episode"):
        illustrate(Rule(unchanged), Chance(0), "rows", 8)
    with pytest.raises(AbductionError, match="6 cells or more"):
        draw_episode(Chance(0), "rows", 2)
    with pytest.raises(Unfit):
        painting.keep(grid("11022"), parts.blocks, LARGEST)


LARGEST = partial(selections.extreme, measure=m.size, best=max)
RED = partial(m.constant, value=2)
RIGHTWARD = partial(moving.always, way=RIGHT)
TO_THE_5 = partial(moving.toward_marker, marker=5, sign=1)
PAINT = partial(painting.paint, cut=parts.blocks)
DECORATE = partial(painting.decorate, cut=parts.blocks, colour=m.first_colour)
OVER_3 = partial(selections.where, measure=m.first_colour, compare=gt, value=3)


@pytest.mark.parametrize(
    ("step", "given", "wanted"),
    [
        (partial(PAINT, select=LARGEST, colour=RED), "1103330", "1102220"),
        (partial(PAINT, select=LARGEST, colour=RED), "110/003/033", "110/002/022"),
        (partial(PAINT, colour=m.size), "7707770", "2203330"),
        (partial(PAINT, region=partial(regions.interior, ways=STRAIGHT), colour=RED), "111/111/111", "111/121/111"),
        (partial(PAINT, cut=parts.gaps, colour=RED), "0100100", "0122100"),
        (partial(PAINT, cut=parts.gaps, colour=RED), "1110/1010/1110", "1110/1210/1110"),
        (partial(PAINT, cut=parts.cells, colour=partial(m.running, operation=add)), "1203", "1336"),
        (partial(DECORATE, region=partial(regions.rays, ways=[RIGHT], stops=True)), "0100300", "0111333"),
        (partial(DECORATE, region=partial(regions.bridges, ways=[RIGHT], alike=True)), "1001020", "1111020"),
        (partial(DECORATE, region=partial(regions.halo, ways=STRAIGHT, length=1)), "000/040/000", "040/444/040"),
        (partial(painting.keep, cut=parts.blocks, select=LARGEST), "110222", "000222"),
        (partial(moving.shift, cut=parts.foreground, heading=RIGHTWARD, distance=RED, wrap=True), "00123", "23001"),
        (partial(moving.slide, cut=parts.dots, heading=partial(moving.always, way=DOWN)), "12/30/00", "00/10/32"),
        (partial(moving.slide, cut=parts.blocks, heading=RIGHTWARD, gap=1), "1102000", "0001102"),
        (partial(moving.slide, cut=parts.blocks, heading=TO_THE_5), "110050030", "001153000"),
        (partial(moving.slide, cut=parts.blocks, heading=TO_THE_5, trail=None), "0110050", "0111150"),
        (partial(moving.reflect, marker=5, copy=False, colour=0), "1205000", "0005021"),
        (partial(moving.in_place, cut=parts.objects, select=selections.every, step=mirror), "012034", "021043"),
        (partial(moving.reorder, order=sorted, key=m.size), "1110220030", "3022001110"),
        (partial(moving.stamp, recoloured=True, keep=True), "11100400", "11104440"),
        (partial(arranging.arrange, order=orders.reverse), "12/34", "21/43"),
        (partial(arranging.arrange, order=partial(orders.stretch, times=2), both_axes=True), "12", "1122/1122"),
        (partial(arranging.within, cut=parts.rings, order=partial(orders.rotate, by=1)), "12/43", "41/32"),
        (partial(arranging.to_front, select=OVER_3), "15274", "57412"),
        (partial(arranging.symmetrise, images=(mirror, upend), colour=0), "100/000/000", "101/000/101"),
        (arranging.continue_pattern, "12310000", "12312312"),
        (partial(arranging.repair, mark=0), "12127212", "12121212"),
        (partial(resizing.crop, cut=parts.blocks, select=LARGEST), "1022/0020", "22/20"),
        (partial(resizing.pad, colour=7, before=0, after=0, both_axes=False, period=1), "123", "17273"),
        (partial(resizing.overlay, cut=partial(parts.panels, divider=5), operation=max, colour=0), "10502", "12"),
        (partial(resizing.write_out, cut=parts.blocks, first=m.size, second=m.first_colour), "77044", "2724"),
        (partial(resizing.write_out, cut=parts.cells, first=m.first_colour, select=OVER_3), "123", ""),
    ],
)
def test_a_step_does_what_it_says(step, given, wanted):
    argument = grid(given)
    assert step(argument) == grid(wanted)
    assert argument == grid(given)


NAMED_CASES = {
    "reverse": ("1203", "3021"),
    "rotate-left-1": ("1203", "2031"),
    "rotate-right-1": ("1203", "3120"),
    "shift-left-2": ("10230", "23000"),
    "shift-right-2": ("12003", "00120"),
    "sort": ("3102", "0123"),
    "swap-pairs": ("12345", "21435"),
    "swap-ends": ("1234", "4231"),
    "mirror-left-half": ("12345", "12321"),
    "pack-left": ("0102", "1200"),
    "pack-right": ("1020", "0012"),
    "fill-right": ("010020", "011122"),
    "fill-between": ("100102", "111102"),
    "grow": ("001000", "011100"),
    "hollow": ("0333302", "0300302"),
    "erase-singles": ("10220", "00220"),
    "keep-longest": ("110222", "000222"),
    "paint-by-length": ("770777", "220333"),
    "add-1": ("089", "190"),
    "drop-zeros": ("0102", "12"),
    "trim": ("01020", "102"),
    "collapse-runs": ("110022", "102"),
    "double-cells": ("102", "110022"),
    "repeat-twice": ("102", "102102"),
}


@pytest.mark.parametrize("name", NAMED_STEPS)
def test_a_named_step_does_what_it_says(name):
    step = NAMED_STEPS[name]
    given, wanted = NAMED_CASES[name]
    assert [step(*grid(given))] == grid(wanted)


def test_a_row_may_be_empty_and_a_grid_may_not():
    outside = torch.nn.functional.one_hot(torch.full((1, 3, 3), OUTSIDE), SYMBOLS).float()
    assert (likeliest_rectangle(outside) != OUTSIDE).sum() == 1
    assert get_task("rows").lift(likeliest_rectangle(outside[:, :1]).flatten().tolist()) == ()


def test_a_model_learns_to_answer_with_an_empty_row(tmp_path):
    def episode(colour):
        return Episode.of([([colour] * length, []) for length in (2, 3, 4)], [[colour] * 5])

    shape = {"width": 16, "heads": 1, "hidden": 16, "encoder_layers": 1, "decoder_layers": 1}
    episodes = [episode(colour) for colour in range(1, 9)]
    model = train(episodes, tmp_path, hardware=CPU, steps=30, warmup=0, rate=0.02, batch_size=2, held_out=0, **shape)
    solution = model.solve(episode(9), views=2, steps=1)
    assert solution.predictions == ((),) and solution.explains_examples


@pytest.mark.parametrize(
    ("sizes", "query", "side"),
    [
        ([((2, 4), (4, 4)), ((3, 6), (6, 6))], (5, 5), 10),  # only the shorter side doubles
        ([((2, 2), (4, 4)), ((3, 3), (9, 9))], (4, 4), 16),  # each side is squared
        ([((2, 2), (3, 3)), ((3, 3), (5, 5))], (7, 7), 13),  # twice, less one
        ([((2, 5), (5, 4)), ((3, 5), (5, 6))], (6, 6), 12),  # turned, and then twice as wide
        ([((3, 3), (6, 6)), ((3, 3), (9, 9))], (3, 3), 12),  # the factor varies
        ([((3, 3), (9, 9))], (4, 4), 12),  # a factor is the simplest reading
    ],
)
def test_a_canvas_holds_the_answer_that_the_sizes_suggest(sizes, query, side):
    examples = [(np.ones(before, int), np.ones(after, int)) for before, after in sizes]
    assert room_needed(Episode.of(examples, [np.ones(query, int)])) == side


@pytest.mark.parametrize(("task", "split"), [("rows", "breadth-1"), ("rows", "reverse"), ("grids", "smaller")])
def test_a_split_that_is_gone_is_read_as_train(task, split):
    assert get_task(task).draw(3, split) == get_task(task).draw(3, "train")


def test_a_half_finished_run_of_the_first_release_goes_on(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "fixtures/format_4/run_on_smaller", tmp_path / "run")
    assert load(folder, device="cpu").info["cost"]["steps"] == 3
    shape = {"width": 4, "heads": 1, "hidden": 4, "encoder_layers": 1, "decoder_layers": 1}
    model = train("grids", folder, "cpu", hardware=CPU, steps=4, batch_size=1, **shape)
    assert model.info["cost"]["steps"] == 4
    assert json.loads((folder / "run.json").read_text())["recipe"]["split"] == "smaller"


@pytest.mark.parametrize("name", ["rows", "grids"])
def test_the_long_preset_and_48_hypotheses_are_small_enough_to_ship(name):
    task = get_task(name)
    network = Learner(task, make_recipe(task, "long"), CPU).network
    library = 48 * 96 * (network.config.width + 1)  # hypotheses, components, and a vector and a weight for each
    assert 2 * (network.parameter_count() + library) < 3.95e6  # in float16

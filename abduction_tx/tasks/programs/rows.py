"""Draw a program, then inputs that suit it, and keep the episode if it is fair."""

from collections.abc import Iterable
from functools import cache, partial
from random import Random
from typing import NamedTuple

from abduction_tx.errors import AbductionError
from abduction_tx.tasks.named_steps import NAMED_STEPS
from abduction_tx.tasks.programs import row_plain as plain
from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.language import COLOURS, Drawn, Menu, Step, Unfit, draw_examples
from abduction_tx.tasks.programs.row_arithmetic import ARITHMETIC, RECOLOURINGS, swap_colours
from abduction_tx.tasks.programs.row_cells import CELLS
from abduction_tx.tasks.programs.row_counting import COUNTING
from abduction_tx.tasks.programs.row_games import GAMES
from abduction_tx.tasks.programs.row_lengths import LENGTHS
from abduction_tx.tasks.programs.row_moving import MOVING
from abduction_tx.tasks.programs.row_orders import ORDERS
from abduction_tx.tasks.programs.row_painting import PAINTING
from abduction_tx.tasks.programs.row_patterns import PATTERNS
from abduction_tx.tasks.programs.row_plain import NAMED_SCENES
from abduction_tx.tasks.programs.row_rules import Edit, Family, Row, RowSetting, background, describe, mirrored, mixture

FULL = 4  # the breadth that takes in every group of steps
SMALLEST_CANVAS = 6
MIRRORED_SHARE = 0.42  # rules are written the way round that people prefer


ON_BACKGROUND = Family()


@ON_BACKGROUND.rule(1, colour=background, edit=mixture({PAINTING: 1, MOVING: 1, plain.PLAIN_OBJECTS: 1}))
def on_background(row: Row, colour: int, edit: Edit) -> Row:
    return swap_colours(edit(swap_colours(row, colour, 0)), colour, 0)


class Group(NamedTuple):
    family: Family
    breadth: int  # the least that takes it in
    weight: float
    needs_room: bool = False


GROUPS = {
    "painting objects": Group(PAINTING, 1, 18, needs_room=True),
    "moving objects": Group(MOVING, 1, 14, needs_room=True),
    "objects on another background": Group(ON_BACKGROUND, 1, 0.5, needs_room=True),
    "orders and symmetries": Group(ORDERS, 2, 15),
    "cells and neighbours": Group(CELLS, 2, 12),
    "colour tables": Group(RECOLOURINGS, 3, 5),
    "arithmetic": Group(ARITHMETIC, 3, 6),
    "periodic patterns": Group(PATTERNS, 3, 3.8, needs_room=True),
    "markers, keys and games": Group(GAMES, 4, 6.5),
    "counting": Group(COUNTING, 4, 8.5),
    "other lengths": Group(LENGTHS, 4, 16),
}
PLAIN_GROUPS = [
    Group(plain.PLAIN_OBJECTS, 1, 2.5, needs_room=True),
    Group(plain.PLAIN_ORDERS, 2, 3.5),
    Group(plain.PLAIN_COLOURS, 3, 2.8),
    Group(plain.PLAIN_LENGTHS, 4, 2.2),
]


def _any_of(groups: Iterable[Group], breadth: int, canvas: int) -> Family:
    "People set puzzles about digits on short rows, and about objects on long ones."
    room = min(5, (canvas / 15) ** 1.5)
    included = [group for group in groups if group.breadth <= breadth]
    return mixture({group.family: group.weight * (room if group.needs_room else 1) for group in included})


@cache
def _recipes(breadth: int, canvas: int) -> Menu[tuple[Family, ...]]:
    "Which family each step of a program comes from. Two rare steps together could seldom be told from examples."
    any_step = _any_of(GROUPS.values(), breadth, canvas)
    plain_step = _any_of(PLAIN_GROUPS, breadth, canvas)
    return Menu(
        {
            (any_step,): 82,
            (plain_step,): 4.5,
            (plain_step, plain_step): 10,
            (any_step, plain_step): 2,
            (plain_step, any_step): 1,
            (plain_step, plain_step, plain_step): 0.5,
        }
    )


def _palette(setting: RowSetting) -> Row:
    "The colours that the scene may use, beside those that the program looks for."
    taken = [setting.background, *setting.markers, *setting.wanted]
    if setting.maybe(0.7):
        taken += setting.written
    others = [colour for colour in COLOURS if colour not in taken]
    if len(others) < 5:
        others = list(COLOURS)
    return others if setting.maybe(0.1) else scenes.shuffled(others, setting.chance)


class _Inputs:
    "The source of an episode's inputs."

    def __init__(self, setting: RowSetting, family: Family) -> None:
        self.setting = setting
        self.scene = family(setting)
        self.colours = _palette(setting)
        self.same_colours = setting.same_colours or setting.maybe(0.2)
        self.blank_allowed = setting.maybe(0.15)
        self.shortest_share = setting.pick(1, 1, 1, 0.8, 0.75, 0.7, 0.6, 0.6, 0.5)
        least = 0.65 if self.shortest_share == 1 else 0.8  # share of the canvas that the longest row fills
        if setting.maybe(0.1):
            least = 0.3
        self.longest = max(4, round(setting.canvas * setting.chance.uniform(least, 1)))
        self.latest_length = 0

    def draw(self) -> Row:
        setting = self.setting
        chance = setting.chance
        shortest = max(min(3, self.longest), round(self.longest * self.shortest_share))
        length = scenes.between(shortest, self.longest, chance)
        if length > setting.multiple:
            length -= length % setting.multiple
        self.latest_length = length
        colours = self.colours if self.same_colours else scenes.shuffled(self.colours, chance)
        row = self.scene(length, setting.wanted + colours, chance)
        if setting.markers:
            markers = [colour for colour, counts in setting.markers.items() for _ in range(setting.pick(*counts))]
            row = scenes.with_markers(row, markers, chance)
        if not any(row):
            raise Unfit
        return swap_colours(row, setting.background, 0) if setting.background else row

    def key(self, row: Row) -> tuple[int, ...]:
        "The row as a tuple, if it may stand in an episode."
        if len(row) > self.setting.canvas:
            fitting = self.latest_length * self.setting.canvas // len(row)
            self.longest = max(2, min(self.longest, max(fitting, self.longest // 2)))
            raise Unfit
        if not row or (len(row) > 2 and not any(row) and not self.blank_allowed):
            raise Unfit
        return tuple(row)


def _try_scenes(program: list[Step], setting: RowSetting, pairs: int) -> Drawn | None:
    "An episode of the program, on one of a few scenes. Now and then the first is any scene at all."
    suitable = setting.scenes or scenes.VARIED
    for family in (scenes.ANY if setting.maybe(0.08) else suitable, suitable, suitable, suitable):
        inputs = _Inputs(setting, family)
        some_idle = setting.maybe(0.3)  # people seldom show a pair in which nothing happens
        drawn = draw_examples(program, inputs.draw, setting, pairs, inputs.key, patience=5, some_idle=some_idle)
        if drawn:
            return drawn
    return None


def _draw_program(families: tuple[Family, ...], setting: RowSetting) -> list[Step]:
    "The first step faces the way that its scenes do. The others may face either way."
    edits = [family(setting) for family in families]
    edits[1:] = [partial(mirrored, edit=edit) if setting.maybe(MIRRORED_SHARE) else edit for edit in edits[1:]]
    return [Step(describe(edit), edit) for edit in edits]


def _mirror_image(drawn: Drawn) -> Drawn:
    inputs = [row[::-1] for row in drawn.inputs]
    outputs = [row[::-1] for row in drawn.outputs]
    return Drawn(f"{drawn.name}, from the right", inputs, outputs)


def _check(canvas: int, pairs: int) -> None:
    if canvas < SMALLEST_CANVAS or not 1 <= pairs <= 16:
        raise AbductionError(f"Random programs need a canvas of {SMALLEST_CANVAS} cells or more, and 1 to 16 pairs.")


def draw_episode(chance: Random, canvas: int, pairs: int, breadth: int = FULL) -> Drawn:
    "An episode of a random program, with no row longer than `canvas`. `breadth` says which `GROUPS` take part."
    _check(canvas, pairs)
    if breadth not in range(1, FULL + 1):
        raise AbductionError(f"The breadth must be from 1 to {FULL}, not {breadth}.")
    families = _recipes(breadth, canvas).draw(chance)
    while True:
        setting = RowSetting(chance, canvas)
        if drawn := _try_scenes(_draw_program(families, setting), setting, pairs):
            return _mirror_image(drawn) if setting.maybe(MIRRORED_SHARE) else drawn


def draw_named(name: str, chance: Random, canvas: int, pairs: int) -> Drawn:
    "An episode of one of the `NAMED_STEPS`."
    _check(canvas, pairs)
    if name not in NAMED_STEPS:
        raise AbductionError(f"There is no step called {name!r}. The steps are: {', '.join(NAMED_STEPS)}.")
    while True:
        setting = RowSetting(chance, canvas)
        setting.scenes = NAMED_SCENES[name]
        if drawn := _try_scenes([Step(name, NAMED_STEPS[name])], setting, pairs):
            return drawn

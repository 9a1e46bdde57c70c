"""How the rules of the row language are written down, and how their parameters are drawn.

A rule is a plain function. Its decorator gives its weight in a `Family`, and the source of each parameter.
"""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any, NamedTuple, TypeVar

from abduction_tx.tasks.programs.language import Menu, Setting

Row = list[int]
Edit = Callable[[Row], Row]
Table = Callable[[Any], int]
Function = TypeVar("Function", bound=Callable)


class RowSetting(Setting):
    "A setting in which the rules also note what they need of the scene. The first rule to ask has its way."

    def __init__(self, chance: Random, canvas: int) -> None:
        super().__init__(chance, canvas)
        self.scenes: Family | None = None
        self.multiple = 1  # of which the rows' lengths should be
        self.written: list[int] = []  # colours that the program paints with
        self.markers: dict[int, tuple[int, ...]] = {}  # special colours, and how often a row may have each
        self.background = 0
        self.same_colours = False  # whether every row should draw on the same few colours


class Rule(NamedTuple):
    "A function, with the source of each of its parameters, and what it needs of the scene."

    function: Callable
    parameters: dict[str, Any]
    scenes: "Family | None"
    usual_scenes: "Family | None"
    multiple: int

    def draw(self, setting: RowSetting) -> Callable:
        "The function, with its parameters drawn."
        setting.scenes = setting.scenes or self.scenes
        setting.multiple = max(setting.multiple, self.multiple)
        drawn = {}
        for name, source in self.parameters.items():
            drawn[name] = setting.pick(*source) if isinstance(source, tuple) else source(setting)
        setting.scenes = setting.scenes or self.usual_scenes
        return partial(self.function, **drawn) if drawn else self.function


class Family:
    "Rules that can stand in for each other. `scenes` suit those that name none, and whose parameters name none."

    def __init__(self, scenes: "Family | None" = None) -> None:
        self.scenes = scenes
        self.menu: Menu[Callable[[RowSetting], Callable]] = Menu()

    def include(self, weight: float, other: "Family") -> None:
        self.menu.add(weight)(other)

    def add(
        self, weight: float, function: Callable, scenes: "Family | None" = None, multiple: int = 1, **parameters: Any
    ) -> None:
        self.menu.add(weight)(Rule(function, parameters, scenes, self.scenes, multiple).draw)

    def rule(self, weight: float, **details: Any) -> Callable[[Function], Function]:
        "`add`, as a decorator."

        def register(function: Function) -> Function:
            self.add(weight, function, **details)
            return function

        return register

    def __call__(self, setting: RowSetting) -> Callable:
        return self.menu.draw(setting.chance)(setting)


def mixture(weights: dict[Family, float]) -> Family:
    "A family that draws from others."
    mixed = Family()
    for family, weight in weights.items():
        mixed.include(weight, family)
    return mixed


def describe(value: Any) -> str:
    "A drawn rule, written as a call."
    if isinstance(value, partial):
        parameters = [f"{name}={describe(each)}" for name, each in value.keywords.items()]
        return f"{value.func.__name__}({', '.join(parameters)})"
    return value.__name__ if callable(value) else str(value)


EITHER = (False, True)
SELDOM = (False, False, False, True)
DISTANCE = (1, 1, 1, 1, 2, 2, 2, 3, 3, 4)
SMALL = (1, 1, 1, 2, 2, 3)
PERIOD = (2, 2, 2, 3, 3, 4)
EXTREME = (max, max, max, min, min)


def ink(setting: RowSetting) -> int:
    "A colour to paint with."
    setting.written.append(setting.new_colour())
    return setting.written[-1]


def ink_or_blank(setting: RowSetting) -> int:
    return ink(setting) if setting.maybe(0.6) else 0


def inks(setting: RowSetting) -> list[int]:
    "Two to four colours to paint with in turn. People often count them off: 1, 2, 3."
    count = setting.pick(*PERIOD)
    return list(range(1, count + 1)) if setting.maybe(0.3) else [ink(setting) for _ in range(count)]


def wanted(setting: RowSetting) -> int:
    "A colour to look for."
    return setting.wanted_colour()


def ink_table(setting: RowSetting) -> Table:
    return setting.table(setting.new_colour)


def colour_table(setting: RowSetting) -> Table:
    "A table whose keys are colours, which must therefore come up again and again."
    setting.same_colours = True
    return setting.table(setting.new_colour)


def distance_table(setting: RowSetting) -> Table:
    setting.same_colours = True
    return setting.table(partial(setting.pick, -2, -1, -1, 0, 1, 1, 2, 3))


def chunk_size(setting: RowSetting) -> int:
    size = setting.pick(2, 2, 3, 3, 3, 4)
    setting.multiple = size
    return size


def _marker(setting: RowSetting, counts: tuple[int, ...]) -> int:
    colour = setting.new_colour()
    setting.markers[colour] = counts
    return colour


def one_marker(setting: RowSetting) -> int:
    "A colour that each row has once."
    return _marker(setting, (1,))


def two_markers(setting: RowSetting) -> int:
    return _marker(setting, (2,))


def some_markers(setting: RowSetting) -> int:
    return _marker(setting, (1, 1, 2, 2, 3))


def background(setting: RowSetting) -> int:
    setting.background = setting.new_colour()
    return setting.background


def unchanged(row: Row) -> Row:
    return row


def shift(row: Row, by: int) -> Row:
    "Move everything to the right, or to the left if `by` is negative. What leaves the row is lost."
    padding = [0] * abs(by)
    return (padding + row)[: len(row)] if by >= 0 else (row + padding)[-by:]


def mirrored(row: Row, edit: Edit) -> Row:
    "The same edit, with left and right exchanged."
    return edit(row[::-1])[::-1]

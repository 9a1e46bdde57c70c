"""Draw a program, then inputs that suit it, and keep the episode if it is fair."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from abduction_tx.errors import AbductionError
from abduction_tx.tasks.programs import arranging, moving, painting, parts, resizing, scenes
from abduction_tx.tasks.programs.cells import IMAGES, exchange, mirror, shape, unchanged
from abduction_tx.tasks.programs.language import (
    COLOURS,
    Chance,
    Example,
    Family,
    Grid,
    Rule,
    Setting,
    Source,
    Step,
    Unfit,
    describe,
    draw,
    draw_examples,
    mixture,
    require,
    run,
)
from abduction_tx.tasks.programs.parameters import SMALL


class Drawn(NamedTuple):
    "An episode, with the name of the program that made it."

    name: str
    inputs: list[Grid]
    outputs: list[Grid]


def each_row(grid: Grid, step: Step) -> Grid:
    return [step([row])[0] if any(row) else row for row in grid]


def _step_on_rows(setting: Setting) -> Step:
    "Any step of a row that keeps its length is also a step of a grid, whose scenes are rows stacked up."
    setting.kind = "rows"
    step = mixture({painting.ON_OBJECTS: 3, moving.STEPS: 3, arranging.PATTERNS: 0.5})(setting)
    scene = draw(setting.scenes or scenes.ANY, setting)
    setting.kind = "grids"
    setting.scenes = Rule(scenes.stacked, scene=(scene,), fullness=(0.5, 0.7, 1))
    return step


ON_OBJECTS = mixture(  # these need room
    {
        painting.ON_OBJECTS: (19, 32),
        moving.STEPS: (15, 18),
        arranging.PATTERNS: (4, 6),
        Rule(each_row, step=_step_on_rows): (0, 4),
    }
)
ON_ANYTHING = mixture(
    {
        arranging.STEPS: (17, 14),
        painting.ON_CELLS: (12, 8),
        painting.RECOLOURINGS: (6, 7),
        painting.ARITHMETIC: (6, 0.4),
        resizing.STEPS: (17, 20),
        resizing.COUNTING: (8, 3.5),
    }
)

_NUDGE = Rule(arranging.push, scenes.OBJECTS, by=SMALL)
_FALL = Rule(moving.slide, scenes.GAPPY, cut=parts.DOTS, heading=moving.ONE_WAY)
_ADD = Rule(painting.paint, scenes.DIGITS, cut=parts.CELLS, colour=painting.ADDITION)
PLAIN = mixture(  # two rare steps together could seldom be told from examples, so the others of a program are plain
    {
        arranging.PLAIN: (3.5, 5),
        painting.RECOLOURINGS: (2, 4),
        resizing.PLAIN: (2.2, 1.5),
        _NUDGE: (0.8, 0.7),
        _FALL: (0.8, 0.7),
        _ADD: (0.7, 0),
    }
)


@cache
def _first_steps(kind: str, canvas: int) -> Family:
    "People set puzzles about digits and whole pictures on small canvases, and about objects on large ones."
    room = min(4, (canvas / 15) ** 1.5) if kind == "rows" else min(2, (canvas / 6.5) ** 1.5)
    return mixture({ON_OBJECTS: room * (38 if kind == "rows" else 60), ON_ANYTHING: 66 if kind == "rows" else 53})


def _draw_rules(chance: Chance, kind: str, canvas: int) -> list[Source]:
    "The rules of a program, before their parameters are drawn."
    any_step = _first_steps(kind, canvas)
    lengths = {(any_step,): 83, (PLAIN,): 4, (PLAIN, PLAIN): 8, (any_step, PLAIN): 4.5, (PLAIN, PLAIN, PLAIN): 0.5}
    rules: list[Source] = []
    for source in chance.choices(list(lengths), list(lengths.values()))[0]:
        while isinstance(source, Family):
            source = source.choose(chance, kind)
        rules.append(source)
    return rules


class Inputs:
    "The source of an episode's examples. It decides what their inputs share: a scene, and perhaps colours and a size."

    def __init__(self, program: Sequence[Step], setting: Setting, canvas: int, source: Source) -> None:
        chance = setting.chance
        self.program, self.setting, self.canvas = program, setting, canvas
        self.scene = draw(source, setting)
        self.colours = self._free_colours()
        self.same_colours = setting.same_colours or chance.maybe(0.2 if setting.kind == "rows" else 0.4)
        self.blank_allowed = chance.maybe(0.15)
        if setting.kind == "rows":
            self.least_share = chance.pick((1, 1, 1, 0.8, 0.75, 0.7, 0.6, 0.6, 0.5, 0.3))
            self.square = False
            self.height, self.width = 1, chance.between(round(canvas * chance.pick((0.7,) * 9 + (0.3,))), canvas)
        else:
            self.least_share = chance.pick((1, 1, 0.8, 0.7, 0.5))
            self.square = chance.maybe(0.55)
            longer = chance.between(canvas - canvas // 7, canvas)
            shorter = longer if self.square else chance.between(max(2, longer // 2), longer)
            self.height, self.width = chance.shuffled((shorter, longer))

    def _free_colours(self) -> list[int]:
        "Those that the scene may use, beside the ones that the program looks for."
        setting = self.setting
        taken = [*setting.markers, *setting.wanted, *(setting.written if setting.chance.maybe(0.8) else ())]
        free = [colour for colour in COLOURS if colour not in taken]
        require(len(free) >= 4)
        return setting.chance.shuffled(free)

    def _size(self) -> tuple[int, int]:
        def shortened(side: int) -> int:
            return self.setting.chance.between(max(min(3, side), round(side * self.least_share)), side)

        width = shortened(self.width)
        if width > self.setting.multiple:
            width -= width % self.setting.multiple
        return width if self.square else shortened(self.height), width

    def _make_room(self, example: Example) -> None:
        "An output was too large for the canvas, so the next inputs are smaller."

        def fitting(side: int, before: int, after: int) -> int:
            return side if after <= self.canvas else max(2, side // 3, min(side, before * self.canvas // after))

        self.height, self.width = map(fitting, (self.height, self.width), shape(example.input), shape(example.output))
        if self.square:
            self.width = min(self.height, self.width)

    def __call__(self) -> Example:
        setting, chance = self.setting, self.setting.chance
        colours = setting.wanted + (self.colours if self.same_colours else chance.shuffled(self.colours))
        grid = self.scene(*self._size(), colours, chance)
        for colour, put in setting.markers.items():
            grid = put(grid, colour, chance)
        require(any(map(any, grid)) and max(shape(grid)) <= self.canvas)
        example = run(self.program, grid, setting)
        height, width = shape(example.output)
        if max(height, width) > self.canvas:
            self._make_room(example)
            raise Unfit
        require(height == 1 if setting.kind == "rows" else width > 0)
        require(self.blank_allowed or height * width < 3 or any(map(any, example.output)))
        return example


def _try_rules(rules: Sequence[Source], chance: Chance, kind: str, canvas: int, pairs: int) -> Drawn | None:
    "Draw the parameters, and try a few scenes. Now and then the first is any scene at all."
    setting = Setting(chance, kind)
    program = [draw(rule, setting) for rule in rules]
    suitable = setting.scenes or scenes.ANY
    for source in (scenes.ANY if chance.maybe(0.03) else suitable, suitable):
        with suppress(Unfit):
            most_idle = (pairs - 1) // 3 if chance.maybe(0.25) else 0  # people seldom show a pair with no change
            examples = chance.shuffled(draw_examples(Inputs(program, setting, canvas, source), pairs, most_idle))
            name = " > ".join(map(describe, program))
            return Drawn(name, [each.input for each in examples], [each.output for each in examples])
    return None


def _disguised(drawn: Drawn, chance: Chance, kind: str) -> Drawn:
    "Rules are written one way round and on black, so the whole episode may be turned and get another background."
    image = chance.pick((unchanged,) * 4 + (mirror,) * 3 if kind == "rows" else (unchanged, *IMAGES))
    background = chance.pick(COLOURS) if chance.maybe(0.01 if kind == "rows" else 0.08) else 0

    def shown(grids: list[Grid]) -> list[Grid]:
        return [image(exchange(grid, 0, background) if background else grid) for grid in grids]

    return Drawn(drawn.name, shown(drawn.inputs), shown(drawn.outputs))


def _check(kind: str, canvas: int, pairs: int) -> None:
    smallest = {"rows": 6, "grids": 3}
    if kind not in smallest or canvas < smallest[kind] or not 2 <= pairs <= 16:
        raise AbductionError("random programs need rows of 6 cells or more, or grids of 3 a side, and 2 to 16 pairs")


def draw_episode(chance: Chance, kind: str, canvas: int, pairs: int = 4) -> Drawn:
    "An episode of a random program on rows or on grids, in which no side is longer than `canvas`."
    _check(kind, canvas, pairs)
    while True:
        rules = _draw_rules(chance, kind, canvas)
        for _ in range(3):  # with new parameters, or fussy rules would be rare
            if drawn := _try_rules(rules, chance, kind, canvas, pairs):
                return _disguised(drawn, chance, kind)


def illustrate(rule: Source, chance: Chance, kind: str, canvas: int, pairs: int = 4) -> Drawn:
    "An episode of one rule, or of a family, the way round that it is written."
    _check(kind, canvas, pairs)
    for _ in range(1000):
        if drawn := _try_rules([rule], chance, kind, canvas, pairs):
            return drawn
    raise AbductionError(f"this rule gives no fair episode of {kind} on a canvas of {canvas}")

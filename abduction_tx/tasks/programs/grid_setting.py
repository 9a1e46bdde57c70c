"""What a program on grids asks of its inputs: their sizes, their colours and their markers."""

from collections.abc import Callable, Hashable, Sequence
from random import Random

from abduction_tx.tasks.programs.grid_cells import (
    AROUND,
    DIAGONAL,
    DOWN,
    LEFT,
    RIGHT,
    STRAIGHT,
    UP,
    Grid,
    Place,
    require,
)
from abduction_tx.tasks.programs.language import COLOURS, Menu, Option, Setting, Step


class GridSetting(Setting):
    "A `Setting` with wishes for the size and the colours of the inputs."

    def __init__(self, chance: Random, canvas: int) -> None:
        super().__init__(chance, canvas)
        self.tallest = canvas
        self.widest = canvas
        self.same_size = False  # all inputs have one size
        self.square = False
        self.same_colours = False  # all inputs draw on the same few colours
        self.colour_counts: Sequence[int] = (1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 7)  # one is drawn for the episode
        self.roles: list[int] = []  # colours that the program names
        self.marker = 0  # the colour of the markers, if there are any
        self.touches: list[Callable[[Grid], None]] = []  # these finish every input, in place

    def between(self, least: int, most: int) -> int:
        "Both ends are included. If `most` is too small, `least` wins."
        return least + int(self.chance.random() * max(1, most - least + 1))

    def one_of(self, options: Sequence[Option]) -> Option:
        require(options)
        return options[int(self.chance.random() * len(options))]

    def new_colour(self) -> int:
        self.roles.append(super().new_colour())
        return self.roles[-1]

    def note(self, *fact: Hashable) -> None:
        "This input shows something about the program, so another input must show it too."
        self.facts.add(fact)

    def make_room(self, taller: int = 1, wider: int = 1, margin: int = 0) -> None:
        "Keep the inputs small enough to be enlarged by these factors, and then by a margin."
        self.tallest = (self.tallest - margin) // taller
        self.widest = (self.widest - margin) // wider
        require(min(self.tallest, self.widest) >= 2)


GridStep = Step[Grid]
Maker = Callable[[GridSetting], GridStep]

WAYS: Menu[tuple[Place, ...]] = Menu(
    {
        **{(way,): 5 for way in STRAIGHT},
        **{(way,): 2 for way in DIAGONAL},
        (LEFT, RIGHT): 7,
        (UP, DOWN): 7,
        (DOWN, RIGHT): 4,
        (LEFT, DOWN, RIGHT): 1,
        ((-1, -1), (1, 1)): 4,
        ((1, -1), (1, 1)): 2,
        STRAIGHT: 16,
        DIAGONAL: 11,
        AROUND: 6,
    }
)


def draw_way(setting: GridSetting, diagonal: float = 0.2) -> Place:
    return setting.one_of(DIAGONAL if setting.maybe(diagonal) else STRAIGHT)


def draw_sizes(setting: GridSetting) -> Callable[[], tuple[int, int]]:
    "A function that gives each input's height and width. Most come close to the largest that is allowed."
    tallest, widest = setting.tallest, setting.widest
    small_canvas = setting.canvas <= 5
    if setting.maybe(0.02 if small_canvas else 0.06):
        shortfall = setting.between(1, min(tallest, widest) // 2)
    else:
        shortfall = setting.between(0, min(tallest, widest) // 6) if setting.canvas > 10 else 0
    tallest = max(tallest - shortfall, min(tallest, 3))
    widest = max(widest - shortfall, min(widest, 3))
    square = setting.square or setting.maybe(0.94 if small_canvas else 0.68)
    if square:
        tallest = widest = min(tallest, widest)

    def shortened(side: int, share: float) -> int:
        return setting.between(max(2 if side <= 4 else 3, round(side * share)), side)

    def varied() -> tuple[int, int]:
        height = shortened(tallest, 0.45)
        return height, height if square else shortened(widest, 0.65)

    if not setting.same_size and setting.maybe(0.05 if small_canvas else 0.38):
        return varied
    fixed = (tallest if square else shortened(tallest, 0.3), widest)
    return lambda: fixed


def draw_palette(setting: GridSetting) -> Callable[[], list[int]]:
    "A function that gives each input's colours. Those that the program looks for come first."
    wanted = [colour for colour in setting.wanted if colour != setting.marker]
    taken = [setting.marker, *wanted] + (setting.roles if setting.maybe(0.88) else [])
    free = [colour for colour in COLOURS if colour not in taken] or list(COLOURS)
    count = setting.one_of(setting.colour_counts)
    if setting.same_colours:
        count = min(count, 6)
    if wanted and len(setting.colour_counts) > 1:
        count = max(count, len(wanted) + setting.pick(0, 1, 1, 1))
    others = min(len(free), max(0, count - len(wanted)))
    if setting.same_colours or setting.maybe(0.45):
        free = setting.chance.sample(free, others)
        if setting.maybe(0.6):
            return lambda: wanted + free

    def palette() -> list[int]:
        colours = wanted + setting.chance.sample(free, others)
        if wanted and setting.maybe():
            colours.append(colours.pop(0))  # or the first object would always have the wanted colour
        return colours

    return palette

"""What programs on rows and on grids share: steps, weighted tables of them, and the filter for fair episodes."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Generic, NamedTuple, TypeVar

Item = TypeVar("Item")  # a row or a grid
Option = TypeVar("Option")

COLOURS = (1, 2, 3, 4, 5, 6, 7, 8, 9)  # 0 is the background


class Drawn(NamedTuple):
    "An episode, with the name of the program that made it."

    name: str
    inputs: list
    outputs: list


class Unfit(Exception):
    "A step has no clear answer for this input, as when two objects tie for longest. Another input is drawn."


@dataclass
class Step(Generic[Item]):
    "One step of a program, with its parameters fixed. `apply` leaves its argument as it is."

    name: str
    apply: Callable[[Item], Item]
    scenes: Any = None  # the scenes that suit it as a first step, if it cares


class Menu(Generic[Option]):
    "Options with weights."

    def __init__(self, weights: dict[Option, float] | None = None) -> None:
        self.options: list[Option] = []
        self._totals: list[float] = []
        for option, weight in (weights or {}).items():
            self.add(weight)(option)

    def add(self, weight: float) -> Callable[[Option], Option]:
        "A decorator that puts a function on the menu."

        def register(option: Option) -> Option:
            self.options.append(option)
            self._totals.append(weight + (self._totals[-1] if self._totals else 0))
            return option

        return register

    def draw(self, chance: Random) -> Option:
        return self.options[bisect(self._totals, chance.random() * self._totals[-1])]


class Setting:
    "What the steps and the scene of one episode share."

    def __init__(self, chance: Random, canvas: int) -> None:
        self.chance = chance
        self.canvas = canvas
        self.wanted: list[int] = []  # colours that the program looks for, and the scene should have
        self.facts: set[Hashable] = set()  # what the latest input needed to know of the program
        self._unused: list[int] = []

    def maybe(self, probability: float = 0.5) -> bool:
        return self.chance.random() < probability

    def pick(self, *options: Option) -> Option:
        "One of the options. To make one likelier, repeat it."
        return options[int(self.chance.random() * len(options))]

    def new_colour(self) -> int:
        "A colour that has no other role in this episode, as long as there is one."
        if not self._unused:
            self._unused = list(COLOURS)
        return self._unused.pop(self.chance.randrange(len(self._unused)))

    def wanted_colour(self) -> int:
        "A new colour that the scene should have."
        self.wanted.append(self.new_colour())
        return self.wanted[-1]

    def table(self, draw_entry: Callable[[], Option]) -> Callable[[Hashable], Option]:
        "A random table, as a function. An entry is drawn when it is first used, and every use is noted as a fact."
        entries: dict[Hashable, Option] = {}

        def look_up(key: Hashable) -> Option:
            if key not in entries:
                entries[key] = draw_entry()
            self.facts.add((look_up, key))
            return entries[key]

        return look_up


STEP_COUNTS = Menu({1: 60, 2: 32, 3: 8})


def draw_program(makers: Menu[Callable[[Any], Step]], setting: Setting, counts: Menu[int] = STEP_COUNTS) -> list[Step]:
    "One to three steps, each from a maker on the menu."
    return [makers.draw(setting.chance)(setting) for _ in range(counts.draw(setting.chance))]


def program_name(program: Iterable[Step]) -> str:
    return " > ".join(step.name for step in program)


class _Example(NamedTuple):
    input: Any
    output: Any
    input_key: Hashable
    output_key: Hashable
    idle: bool  # some step, or the program as a whole, changed nothing
    facts: set[Hashable]


def _run(program: Sequence[Step], item: Item, setting: Setting, key: Callable[[Item], Hashable]) -> _Example:
    setting.facts = set()
    keys = [key(item)]
    idle = False
    output = item
    for step in program:
        output = step.apply(output)
        keys.append(key(output))
        idle = idle or keys[-1] == keys[-2]
    return _Example(item, output, keys[0], keys[-1], idle or keys[0] == keys[-1], setting.facts)


def _odd_one_out(examples: list[_Example]) -> int | None:
    "The index of an example that the others do not fix, if there is one."
    shown = Counter(fact for example in examples for fact in example.facts)
    for index, example in enumerate(examples):
        if any(shown[fact] == 1 for fact in example.facts):
            return index
    if len({example.output_key for example in examples}) == 1:
        return 0
    return None


def draw_examples(
    program: Sequence[Step],
    scene: Callable[[], Item],
    setting: Setting,
    pairs: int,
    key: Callable[[Item], Hashable],
    patience: int = 12,
    some_idle: bool = True,
) -> Drawn | None:
    """A fair episode of `program` on inputs from `scene`, or None if they do not suit each other.

    `key` makes an item hashable, and raises `Unfit` for one that is empty or too large for the canvas. We give up after
    `patience` wasted inputs, and allow half as many again for each input that was kept. Unless `some_idle`, every step
    changes every input.
    """
    examples: list[_Example] = []
    idle_allowed = (pairs - 1) // 3 if some_idle else 0
    wasted = 0
    while wasted < patience * (1 + len(examples) / 2):
        wasted += 1
        try:
            new = _run(program, scene(), setting, key)
        except Unfit:
            continue
        if any(new.input_key == old.input_key for old in examples):
            continue
        if new.idle and sum(old.idle for old in examples) >= idle_allowed:
            continue
        examples.append(new)
        if len(examples) < pairs:
            wasted -= 1
            continue
        odd = _odd_one_out(examples) if pairs > 1 else None
        if odd is None:
            setting.chance.shuffle(examples)  # or the idle pair would tend to come first
            return Drawn(program_name(program), [e.input for e in examples], [e.output for e in examples])
        del examples[odd]
    return None

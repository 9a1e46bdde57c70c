"""What the scrubber can be asked to draw, and the menus that ask for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import ipywidgets as widgets

from abduction_tx.viz.controls import Message

OWN = "your own"
GIVEN = "the one given"


@dataclass(frozen=True)
class Choice:
    "One setting of all the menus."

    model: str
    versus: str | None
    source: str  # OWN, GIVEN, or a split of the model's task
    number: int | None  # which episode of a split
    stop_early: bool


def _menu(label: str, options: Sequence[Any]) -> widgets.Dropdown:
    layout = {"width": "auto", "margin": "2px 14px 2px 0"}
    return widgets.Dropdown(description=label, options=options, layout=layout, style={"description_width": "initial"})


class Menus:
    "`changed` is called when the user changes a menu, and not when `show` does."

    def __init__(self, models: list[str], changed: Callable[[Choice], None]) -> None:
        self.model = _menu("Model", models)
        self.versus = _menu("Versus", ["none", *models])
        self.source = _menu("Puzzle", [OWN])
        self.number = _menu("Episode", ["–", *map(str, range(100))])
        self.stop = widgets.Checkbox(description="Stop once explained", indent=False, layout={"width": "auto"})
        self.message = Message("menu")
        controls = [self.model, self.versus, self.source, self.number, self.stop]
        self.box = widgets.VBox([widgets.HBox(controls, layout={"flex_flow": "row wrap"}), self.message])
        self._changed = changed
        self._showing = False
        for control in controls:
            control.observe(lambda _: self._report(), "value")

    def _report(self) -> None:
        if not self._showing:
            self._changed(self.choice())

    def choice(self) -> Choice:
        versus = None if self.versus.value == "none" else self.versus.value
        number = None if self.number.value == "–" else int(self.number.value)
        return Choice(self.model.value, versus, self.source.value, number, self.stop.value)

    def show(self, choice: Choice, sources: tuple[str, ...]) -> None:
        self._showing = True
        if self.source.options != sources:
            self.source.options = sources
        self.model.value = choice.model
        self.versus.value = choice.versus or "none"
        self.source.value = choice.source
        self.number.value = "–" if choice.number is None else str(choice.number)
        self.stop.value = choice.stop_early
        self._showing = False

"""The part of the scrubber that takes a puzzle of your own."""

from contextlib import suppress

import ipywidgets as widgets

from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.io.typed import typed_text
from abduction_tx.viz.canvas import Canvas
from abduction_tx.viz.controls import Message, action_button
from abduction_tx.viz.painting import LIMITS, MOST_PICTURES, Resize, Stroke, paint, paintable, read_puzzle, resize

_HINT = (
    "Type pairs like <code>0 1 1 0 -&gt; 0 0 1 1</code> and then a query like <code>0 2 0 0 -&gt; ?</code>, "
    "with <code>/</code> between a grid's rows, or paste a file. An empty box gives a blank canvas."
)
_NO_CANVAS = f"A canvas appears while the box holds a puzzle of colours: at most {MOST_PICTURES} {LIMITS}."


def _blank(grids: bool) -> str:
    cells = [[0] * 5] * 5 if grids else [[0] * 16]
    return typed_text(Episode.of([(cells, cells)] * 3, [cells]))


def _drawer(title: str, contents: list[widgets.Widget]) -> widgets.Accordion:
    drawer = widgets.Accordion([widgets.VBox(contents)], selected_index=None)
    drawer.set_title(0, title)
    return drawer


class Editor:
    "A drawer with the box, the canvas and the Solve button."

    def __init__(self) -> None:
        self.text = widgets.Textarea(rows=5, layout={"width": "99%"}).add_class("abduction-puzzle")
        self.canvas = Canvas(self._change, self._change)
        self.no_canvas = widgets.HTML(_NO_CANVAS)
        self.easel = widgets.VBox(layout={"margin": "6px 0"})
        self.solve = action_button("Solve", button_style="primary")
        self.message = Message("solve")
        self.message.layout.margin = "4px 10px"
        last_line = widgets.HBox([self.solve, self.message])
        self.box = _drawer("Your own puzzle", [widgets.HTML(_HINT), self.text, self.easel, last_line])
        self._suggestion = ""
        self._blank = _blank(grids=False)
        self.text.observe(lambda _: self._update_canvas(), "value")
        self.box.observe(lambda _: self._update_canvas(), "selected_index")

    def suggest(self, episode: Episode) -> None:
        "Put a puzzle in the box, unless it holds the user's own."
        self._blank = _blank(grids=episode.kind == "grids")
        if self.text.value in ("", self._suggestion):
            self.text.value = self._suggestion = typed_text(episode)

    def puzzle(self) -> Episode:
        "What the box holds. It is the user's from now on, even if it began as a suggestion."
        self._suggestion = ""
        return read_puzzle(self.text.value)

    def _update_canvas(self) -> None:
        self.message.clear()  # it spoke of an earlier text
        if self.box.selected_index is None:
            return  # the buttons are made only once the drawer is open
        with suppress(AbductionError):  # a puzzle that is still being typed
            if paintable(episode := read_puzzle(self.text.value.strip() or self._blank)):
                self.canvas.show(episode)
                self.easel.children = [self.canvas]
                return
        self.easel.children = [self.no_canvas]

    def _change(self, change: Stroke | Resize) -> None:
        text = self.text.value if self.text.value.strip() else self._blank
        with self.message.reporting():
            self.text.value = paint(text, change) if isinstance(change, Stroke) else resize(text, change)
            return
        self.canvas.show(self.canvas.episode)  # a size that was refused goes back

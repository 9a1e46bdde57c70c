"""`Explorer`, a figure that controls redraw, and what it shares with the scrubber."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from html import escape

import ipywidgets as widgets
from IPython.display import Image, display
from matplotlib.figure import Figure

from abduction_tx.errors import AbductionError
from abduction_tx.viz.colours import ARC_COLOURS, ink
from abduction_tx.viz.plots import as_png
from abduction_tx.viz.sheets import printable

# Shown until a kernel has made the widget. Its cell alone would fail, since it needs the names of earlier cells.
SAVED_NOTICE = "This is a saved picture. To get its controls, choose Run → Run All Cells."
_STYLES = """<style>
.jp-OutputArea-child:has(.abduction-live) + .jp-OutputArea-child {display: none}
.abduction-scrubber textarea {font-family: monospace; white-space: pre}
.abduction-scrubber .widget-hbox {flex-wrap: wrap}
.abduction-scrubber :is(.widget-inline-hbox, .widget-label, .widget-button) {width: auto; margin-right: 10px}
.abduction-scrubber .widget-text input {width: 4em}
.abduction-scrubber .widget-html-content {line-height: 1.5; overflow-wrap: anywhere; min-width: 0}
.abduction-scrubber .abduction-canvas {align-items: center; gap: 4px}
.abduction-scrubber .abduction-canvas .widget-button {width: 20px; height: 20px; padding: 0; margin: 0 0 1px}
.abduction-scrubber .abduction-brush button {width: 28px; padding: 0}
.abduction-scrubber .abduction-brush button.mod-active {border-radius: 50%}
.abduction-scrubber:has(.abduction-busy) :is(button, select, input) {pointer-events: none; opacity: 0.6}
"""
_POT = ".abduction-scrubber .abduction-brush button[value='{}'] {{background: {}; color: {}}}"
_STYLES += "".join(_POT.format(number, colour, ink(colour)) for number, colour in enumerate(ARC_COLOURS)) + "</style>"


def show_with_still(widget: widgets.Widget, png: bytes) -> None:
    "Display a widget, and below it a picture for pages that cannot run it. A style hides that picture in Jupyter."
    style = widgets.HTML(_STYLES, layout={"display": "none"})
    live = widgets.VBox([style, widget]).add_class("abduction-live")
    view = {"version_major": 2, "version_minor": 0, "model_id": live.model_id}  # the same in ipywidgets 7 and 8
    bundle = {"application/vnd.jupyter.widget-view+json": view, "text/plain": SAVED_NOTICE}
    display(bundle, raw=True)
    display(Image(png))


class Message(widgets.HTML):
    "A line of text beside the controls that it reports on."

    waiting = False

    def say(self, text: str) -> None:
        self.value = escape(printable(text))

    @contextmanager
    def reporting(self, doing: str = "") -> Iterator[None]:
        "Say what the block is `doing`, which stops all clicks, and why it failed, which a notebook would hide."
        self.value = notice = doing and f"<i class='abduction-busy'>{doing}</i>"
        self.waiting = True
        try:
            yield
        except Exception as error:
            self.say(f"⚠ {error}")
            if not isinstance(error, AbductionError):
                raise
        finally:
            self.waiting = False
            self.value = self.value.replace(notice, "")


class Explorer:
    "Labelled controls above a figure. `draw` gets the controls' values in order, and returns a new figure."

    def __init__(self, draw: Callable[..., Figure], controls: Mapping[str, widgets.ValueWidget]) -> None:
        self.draw = draw
        self.controls = controls
        self.picture = widgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
        for label, control in controls.items():
            control.description = label
            control.continuous_update = False  # a slider redraws when it is let go
            control.observe(lambda _: self._redraw(), "value")
        self._redraw()

    def _redraw(self) -> None:
        self.picture.value = as_png(self.draw(*(control.value for control in self.controls.values())))

    def _ipython_display_(self) -> None:
        show_with_still(widgets.VBox([*self.controls.values(), self.picture]), bytes(self.picture.value))

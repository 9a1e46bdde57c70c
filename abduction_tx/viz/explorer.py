"""`Explorer`, a figure that controls redraw. A saved notebook holds no live widget, so each leaves a picture too."""

from collections.abc import Callable, Mapping

import ipywidgets as widgets
from IPython.display import Image, display
from matplotlib.figure import Figure

from abduction_tx.viz.plots import as_png

_HIDE_THE_STILL = "<style>.jp-OutputArea-child:has(.abduction-live) + .jp-OutputArea-child {display: none}</style>"


def show_with_still(widget: widgets.Widget, png: bytes) -> None:
    "Display a widget, and below it a picture for pages that cannot run it."
    style = widgets.HTML(_HIDE_THE_STILL, layout={"display": "none"})
    live = widgets.VBox([style, widget]).add_class("abduction-live")
    view = {"version_major": 2, "version_minor": 0, "model_id": live.model_id}  # the same in ipywidgets 7 and 8
    bundle = {"application/vnd.jupyter.widget-view+json": view, "text/plain": "Run this cell to get its controls."}
    display(bundle, raw=True)
    display(Image(png))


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

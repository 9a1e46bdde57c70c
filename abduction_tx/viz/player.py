"""The slider, the play button and the pictures of the scrubber, and its Save GIF button."""

import os
from pathlib import Path

import ipywidgets as widgets

from abduction_tx.errors import AbductionError
from abduction_tx.viz.controls import Message, action_button
from abduction_tx.viz.frames import Film, as_png
from abduction_tx.viz.gif import write_gif


def _new_gif(name: str) -> Path:
    "The full path of a GIF that does not exist yet. A button never replaces a file, not even an earlier search."
    name = name.strip()
    if not name:
        raise AbductionError("give the file a name, such as search.gif")
    if not name.lower().endswith(".gif"):
        raise AbductionError(f"{name}: the name must end in .gif")
    path = Path(os.path.expanduser(name)).absolute()
    if os.path.lexists(path):
        raise AbductionError(f"{path} already exists; choose another name")
    return path


class Player:
    "Shows one film, or two in step."

    def __init__(self) -> None:
        self.films: list[Film] = []
        self.play = widgets.Play(interval=150, layout={"flex": "none"})
        self.slider = widgets.IntSlider(
            description="Step", style={"description_width": "initial"}, layout={"flex": "1"}
        )
        self.link = widgets.jslink((self.play, "value"), (self.slider, "value"))
        self.file = widgets.Text("search.gif", layout={"width": "130px"}).add_class("abduction-file")
        self.save = action_button("Save GIF")
        self.message = Message("save")
        self.message.layout.align_self = "flex-end"  # under the button
        self.pictures = [widgets.Image(format="png", layout={"width": "100%", "margin": "2px 0"}) for _ in range(2)]
        self.screen = widgets.VBox()
        buttons = widgets.HBox([self.play, self.slider, self.file, self.save])
        self.box = widgets.VBox([buttons, self.message, self.screen])
        self.slider.observe(lambda _: self._redraw(), "value")
        self.save.on_click(lambda _: self._save())

    def load(self, films: list[Film], step: int) -> None:
        self.films = []  # nothing is drawn while the slider moves
        self.play.playing = self.play._playing = False  # its names in ipywidgets 8 and 7
        last = max(film.trace.last for film in films)
        # The browser clips a value to the range that it knows, so that widens before the move and narrows after it.
        self.slider.max = self.play.max = max(last, self.slider.max)
        self.slider.value = self.play.value = step
        self.slider.max = self.play.max = last
        self.films = films
        self._redraw()
        self.screen.children = self.pictures[: len(films)]
        self.message.clear()

    def _redraw(self) -> None:
        for picture, film in zip(self.pictures, self.films, strict=False):
            picture.value = as_png(film.frame(self.slider.value))

    def _save(self) -> None:
        self.message.say("Saving…")
        with self.message.reporting():
            path = _new_gif(self.file.value)
            write_gif(self.films, path)
            self.message.say(f"Saved {path}")

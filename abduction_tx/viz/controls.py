"""The styles, buttons and message lines that the parts of the scrubber share."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

import ipywidgets as widgets

from abduction_tx.errors import AbductionError
from abduction_tx.viz.layout import printable

STYLE_SHEET = """<style>
.abduction-puzzle textarea {font-family: monospace; white-space: pre}
.abduction-message .widget-html-content {line-height: 1.5; overflow-wrap: anywhere; min-width: 0}
.abduction-scrubber .abduction-dark {color: white !important}
.abduction-scrubber .abduction-light {color: black !important}
.abduction-scrubber .abduction-brush {border-radius: 50%; font-weight: bold}
</style>"""


def action_button(label: str, button_style: str = "") -> widgets.Button:
    return widgets.Button(description=label, button_style=button_style, layout={"width": "auto", "flex": "none"})


class Message(widgets.HTML):
    "A line of text that sits beside the controls that it reports on."

    def __init__(self, name: str) -> None:
        super().__init__(layout={"min_width": "0", "flex": "1 1 auto"})
        self.add_class("abduction-message")
        self.add_class(f"abduction-{name}-message")

    def say(self, text: str) -> None:
        self.value = escape(printable(text))

    def clear(self) -> None:
        self.value = ""

    @contextmanager
    def reporting(self) -> Iterator[None]:
        "Shows why the block failed, if its input was at fault. Any other error is raised too."
        try:
            yield
        except AbductionError as error:
            self.say(f"⚠ {error}")
        except Exception as error:
            self.say(f"⚠ {type(error).__name__}: {error}")  # a notebook hides errors in a widget's callbacks
            raise

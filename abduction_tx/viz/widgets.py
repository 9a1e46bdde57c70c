"""`Scrubber`, which joins menus, a player and an editor."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from abduction_tx.episodes import Episode
from abduction_tx.solving import Model
from abduction_tx.viz.controls import STYLE_SHEET, Message
from abduction_tx.viz.editor import Editor
from abduction_tx.viz.explorer import show_with_still
from abduction_tx.viz.frames import Film
from abduction_tx.viz.html import solution_html
from abduction_tx.viz.menus import GIVEN, OWN, Choice, Menus
from abduction_tx.viz.plan import Plan, next_plan, opening_plan
from abduction_tx.viz.player import Player
from abduction_tx.viz.shelf import Shelf
from abduction_tx.viz.trace import Trace


def _answer_step(films: list[Film]) -> int:
    "A step that shows the first search's answer, and if possible the second's as well."
    first = films[0].trace
    if first.best < first.last:
        return first.best
    return max(film.trace.best for film in films)  # a film stays at its last step


def _answer_html(trace: Trace) -> str:
    "The film's answer. A model whose views vote gives the vote's instead, since its confidence was fitted to that."
    options: dict[str, Any] = {"attempts": 2} | trace.options
    views = trace.model.solver().voting.views
    if views == 1:
        return solution_html(trace.solutions[trace.best])
    note = f"<div>For this answer, {views} mirrored or recoloured views voted. The film follows one.</div>"
    return solution_html(trace.model.solve(trace.episode, **options)) + note


class _Parts:
    "The widgets, and the plan that they show."

    def __init__(self, shelf: Shelf, menu_changed: Callable[[Choice], None]) -> None:
        self.shelf = shelf
        self.menus = Menus(shelf.names(), menu_changed)
        self.player = Player()
        self.editor = Editor()
        styles = widgets.HTML(STYLE_SHEET, layout={"display": "none"})
        self.box = widgets.VBox([styles, self.menus.box, self.player.box, self.editor.box])
        self.box.layout.max_width = "1000px"
        self.box.add_class("abduction-scrubber")

    def draw(self, plan: Plan, film: Film | None) -> None:
        "`film` is the first model's, if it has been recorded already."
        choice = plan.choice
        episode = plan.episode()
        films = [film or self.shelf.film(choice.model, episode, choice.stop_early)]
        if choice.versus:
            films.append(self.shelf.film(choice.versus, episode, choice.stop_early, beside=films[0]))
        self.player.load(films, _answer_step(films) if choice.source == OWN else 0)
        self.shown = plan
        self.editor.suggest(episode)

    def set_menus(self) -> None:
        splits = self.shelf[self.shown.choice.model].task.splits
        given = (GIVEN,) if GIVEN in self.shown.puzzles else ()
        self.menus.show(self.shown.choice, (*given, OWN, *splits))


class _Stage(_Parts):
    def __init__(self, plan: Plan, film: Film | None) -> None:
        super().__init__(plan.shelf, self._menu_changed)
        self.editor.solve.on_click(lambda _: self._solve())
        self.draw(plan, film)
        self.set_menus()

    def _attempt(self, asked: Choice, message: Message, read_the_box: bool) -> None:
        self.menus.message.clear()
        self.editor.message.clear()
        message.say("Searching…")
        try:
            with message.reporting():
                plan = next_plan(self.shown, asked, self.editor.puzzle() if read_the_box else None)
                self.draw(plan, self.player.films[0] if plan.same_first_search(self.shown) else None)
                # The pictures may be off the screen, so the answer comes beside the Solve button too.
                answer = _answer_html(self.player.films[0].trace) if message is self.editor.message else ""
                message.say(" ".join(plan.notes))
                message.value += answer
        finally:
            self.set_menus()

    def _menu_changed(self, asked: Choice) -> None:
        turned_to_own = asked.source == OWN and self.shown.choice.source != OWN
        self._attempt(asked, self.menus.message, read_the_box=turned_to_own)

    def _solve(self) -> None:
        self._attempt(replace(self.shown.choice, source=OWN), self.editor.message, read_the_box=True)


class Scrubber:
    """Move through a gradient search. `model` is a name, a folder, a `Model`, or a `Trace` to start from.

    `versus` is a second model for the same `episode`, and `options` are the search's.
    """

    def __init__(
        self,
        model: Trace | Model | str | Path = "arc",
        episode: Episode | None = None,
        versus: Model | str | Path | None = None,
        **options: Any,
    ) -> None:
        trace = None
        if isinstance(model, Trace):
            trace = model
            model = trace.model
            episode = episode or trace.episode
            options = trace.options | options
        shelf = Shelf(options)
        name = shelf.add(model)
        plan = opening_plan(shelf, name, None if versus is None else shelf.add(versus), episode)
        film = None
        if trace is not None:
            shelf.landmarks[name] = trace.landmarks
            recorded = trace.model.solver("gradient", **trace.options).search.config
            if episode == trace.episode and plan.choice.stop_early == recorded.stop_early:
                film = Film(trace)
        self._stage = _Stage(plan, film)

    @property
    def traces(self) -> list[Trace]:
        "The searches on show: the model's, then that of the one it is compared with."
        return [film.trace for film in self._stage.player.films]

    def _ipython_display_(self) -> None:
        show_with_still(self._stage.box, bytes(self._stage.player.pictures[0].value))

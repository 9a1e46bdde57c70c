"""The scrubber: menus, a player and an editor."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from abduction_tx.default_models import choose_model
from abduction_tx.episodes import Episode
from abduction_tx.errors import AbductionError
from abduction_tx.latents import Latents, draw_landmarks, encode_episodes
from abduction_tx.search.base import Search
from abduction_tx.search.options import SEARCHES
from abduction_tx.solving import Model, load, prepare
from abduction_tx.tasks.registry import SHIPPED_MODELS
from abduction_tx.viz.editor import Editor, read_puzzle
from abduction_tx.viz.explorer import Message, show_with_still
from abduction_tx.viz.film import Film, model_name, step_sheet
from abduction_tx.viz.gif import write_gif
from abduction_tx.viz.html import sheet_html
from abduction_tx.viz.trace import Trace, implied_search, trace_search


class Player(widgets.VBox):
    "Shows one film, or two in step."

    def __init__(self, message: Message) -> None:
        self.films: list[Film] = []
        self.play = widgets.Play(interval=200)
        self.slider = widgets.IntSlider(description="Step", layout={"flex": "1"})
        self.link = widgets.jslink((self.play, "value"), (self.slider, "value"))
        self.save = widgets.Button(description="Save GIF")
        self.pictures = [widgets.Image(layout={"width": "100%"}) for _ in range(2)]
        self.buttons = widgets.HBox([self.play, self.slider, self.save])
        super().__init__()
        self.save.on_click(lambda _: self._save(message))
        self.slider.observe(lambda _: self._redraw(), "value")

    def load(self, films: list[Film]) -> None:
        "Opens on the answer: the first film's, and the second's too if the first is over by then."
        self.films = []  # nothing is drawn while the slider moves
        self.play.playing = self.play._playing = False  # its names in ipywidgets 8 and 7
        self.layout.visibility = "visible" if films else "hidden"
        if not films:
            return
        self.children = [self.buttons, *self.pictures[: len(films)]]
        latest = max(film.trace.best for film in films)
        step = latest if latest > films[0].trace.last else films[0].trace.best
        last = max(film.trace.last for film in films)
        # The browser clips a value to the range that it knows, so that widens before the move and narrows after it.
        self.slider.max = self.play.max = max(last, self.slider.max)
        self.slider.value = self.play.value = step
        self.slider.max = self.play.max = last
        self.films = films
        self._redraw()

    def _redraw(self) -> None:
        for picture, film in zip(self.pictures, self.films, strict=False):
            png = BytesIO()
            film.frame(self.slider.value).save(png, "png", compress_level=1)
            picture.value = png.getvalue()

    def _save(self, message: Message) -> None:
        with message.reporting("Saving…"):
            path = next(path for number in count(1) if not (path := Path(f"search-{number}.gif")).exists())
            write_gif(self.films, path)
            message.say(f"Saved {path.absolute()}")


def _allows(function: Callable[..., Any], *arguments: Any) -> bool:
    try:
        function(*arguments)
    except AbductionError:
        return False
    return True


class Shelf(dict[str, Model]):
    "Models by name, each loaded when it is first needed, and searched with only those options that it reads."

    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        self.searches: dict[str, str | Search] = {name: name for name in SEARCHES}
        self.landmarks: dict[str, Latents] = {}

    def __missing__(self, name: str) -> Model:
        return self.setdefault(name, load(name))

    def add(self, model: Model | str | Path) -> str:
        "Returns its name, which is a shipped model's only if it was asked for by that."
        name = model_name(model) if isinstance(model, Model) else str(model)
        while not isinstance(model, str) and name in (*self, *SHIPPED_MODELS):
            name += " (given)"
        self[name] = model if isinstance(model, Model) else load(model)
        return name

    def film(self, name: str, episode: Episode, search: str | None, stop_early: bool, inside: bool) -> Film:
        model = self[name]
        asked = self.searches.get(search or "")
        asked = asked if _allows(model.solver, asked) else None
        solver = model.solver(asked)
        options = self.options | {"stop_early": stop_early}
        read = {
            option: value
            for option, value in options.items()
            if _allows(partial(model.solver, asked, **{option: value}))
        }
        if inside and name not in self.landmarks:
            split = model.info.get("recipe", {}).get("split", "train")
            self.landmarks[name] = encode_episodes(model, draw_landmarks(model.task, 288, split))
        landmarks = self.landmarks[name] if inside else None
        return Film(trace_search(model, episode, landmarks, asked or solver.name, **read), name)


SHOWCASE, GIVEN, OWN = "the showcase", "the one given", "your own"
# For each of these models, a test episode on which a long search by gradients ends well.
SHOWCASES = {"arc-short": 1296, "arc-plain": 122, "arc": 13, "arc-lpn": 23, "arc-wide": 6, "rows": 241, "grids": 1878}


class Menus(widgets.HBox):
    "What to draw. `given` is an episode that a program passed in."

    def __init__(self, shelf: Shelf, given: Episode | None) -> None:
        self.shelf = shelf
        self.given = given
        models = [(name, name) for name in dict.fromkeys([*shelf, *SHIPPED_MODELS])]
        self.model = widgets.Dropdown(description="Model", options=[("automatic", ""), *models])
        self.search = widgets.Dropdown(description="Search", options=["its own", *shelf.searches])
        self.versus = widgets.Dropdown(description="Versus", options=[("none", ""), *models])
        sources = [GIVEN] * bool(given) + [SHOWCASE, OWN, "test", "validation", "train"]
        self.source = widgets.Dropdown(description="Puzzle", options=sources)
        self.number = widgets.BoundedIntText(description="Episode", max=9999)
        self.stop = widgets.Checkbox(description="Stop once explained", indent=False)
        self.inside = widgets.Checkbox(description="Show the hypothesis", indent=False)
        super().__init__([self.model, self.search, self.versus, self.source, self.number, self.stop, self.inside])

    def puzzle(self, text: str) -> tuple[str, Episode]:
        "The model's name, and the episode."
        source = self.source.value
        episode = read_puzzle(text) if source == OWN else self.given if source == GIVEN else None
        if episode:
            return self.model.value or choose_model(episode, self.shelf.__getitem__).name, episode
        name = self.model.value or "arc-plain"
        model = self.shelf[name]
        if source != SHOWCASE:
            return name, model.task.draw(1, source, self.number.value)[0]
        split = "test" if "test" in model.task.splits else model.task.splits[0]
        return name, model.task.draw(1, split, SHOWCASES.get(model_name(model), 0))[0]

    def films(self, text: str) -> list[Film]:
        "Search as the menus say, and leave on offer only what applies. `text` is what the box holds."
        name, episode = self.puzzle(text)
        solver = self.shelf[name].solver
        offered = [label for label, search in self.shelf.searches.items() if _allows(solver, search)]
        search = self.search.value if self.search.value in offered else None
        self.search.options = ["its own", *offered]
        self.search.value = search or "its own"
        self.stop.disabled = "stop_early" not in solver(self.shelf.searches.get(search or "")).options
        self.number.disabled = self.source.value in (SHOWCASE, GIVEN, OWN)
        names = filter(None, [name, self.versus.value])
        return [self.shelf.film(each, episode, search, self.stop.value, self.inside.value) for each in names]


class Stage(widgets.VBox):
    "The menus above the player, and the editor below it. Every control leads to `draw`, which never writes in the box."

    def __init__(self, menus: Menus) -> None:
        self.menus = menus
        self.message = Message().add_class("abduction-menu-message")
        self.player = Player(self.message)
        self.player.load(menus.films(""))
        self.editor = Editor()
        drawer = widgets.Accordion([self.editor], selected_index=None)
        drawer.set_title(0, "Your own puzzle")
        super().__init__([menus, self.message, self.player, drawer], layout={"max_width": "900px"})
        self.add_class("abduction-scrubber")
        self.editor.solve.on_click(lambda _: self.draw(self.editor.message, solving=True))
        for control in menus.children:
            control.observe(lambda _: self.draw(self.message), "value")

    def draw(self, message: Message, solving: bool = False) -> None:
        if self.message.waiting or self.editor.message.waiting:  # it was this routine that changed a menu
            return
        self.message.value = self.editor.message.value = ""
        films = []
        with message.reporting("Searching…"):
            if solving:
                self._turn_to_own()
            films = self.menus.films(self.editor.text.value)
        self.player.load(films)
        if films and self.menus.source.value == OWN:  # the film may be off the screen, so repeat the answer here
            trace = films[0].trace
            sheet = step_sheet(trace, trace.best, everything=False)
            queries = sheet.pairs[len(trace.episode.examples) :]
            self.editor.message.value = sheet_html(replace(sheet, pairs=queries, title=films[0].title))

    def _turn_to_own(self) -> None:
        "A model that does not suit the puzzle gives way."
        self.menus.source.value = OWN
        episode = read_puzzle(self.editor.text.value)
        for menu in (self.menus.model, self.menus.versus):
            task = menu.value and self.menus.shelf[menu.value].task
            if task and not (task.accepts(episode) and _allows(prepare, task, episode)):
                menu.value = ""


class Scrubber:
    "Move through a search by `model`, and by `versus` too. A `Trace` brings its episode and its options."

    def __init__(
        self,
        model: Trace | Model | str | Path | None = None,
        episode: Episode | None = None,
        versus: Model | str | Path | None = None,
        search: str | Search | None = None,
        **options: Any,
    ) -> None:
        landmarks = None
        if isinstance(model, Trace):
            episode = episode or model.episode
            search = search or model.search
            options = model.options | options
            landmarks = model.landmarks
            model = model.model
        search = search or implied_search(options) or (None if model or episode else "gradient")  # the paper's
        label = type(search).__name__ if isinstance(search, Search) else search
        shelf = Shelf(options)
        if isinstance(search, Search):
            shelf.searches[type(search).__name__] = search
        name, other = (shelf.add(each) if each else "" for each in (model, versus))
        menus = Menus(shelf, episode)
        menus.model.value = name
        menus.versus.value = other
        name, _ = menus.puzzle("")
        menus.stop.value = shelf[name].solver(search, **options).options.get("stop_early", True)
        menus.search.value = label or "its own"
        if landmarks:
            shelf.landmarks[name] = landmarks
            menus.inside.value = True
        self.stage = Stage(menus)

    @property
    def traces(self) -> list[Trace]:
        "The searches on show: the model's, then that of the one it is compared with."
        return [film.trace for film in self.stage.player.films]

    def _ipython_display_(self) -> None:
        show_with_still(self.stage, bytes(self.stage.player.pictures[0].value))

"""A film shows the search behind the answer, and the box is the user's. tests/test_browser.py clicks the real thing."""

import re
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
import torch
from documented import documented_puzzles
from PIL import Image

from abduction_tx import AbductionError, Pair, get_task, load, viz
from abduction_tx.io.files import read_text
from abduction_tx.latents import expected_vectors
from abduction_tx.tasks.registry import SHIPPED_MODELS
from abduction_tx.viz.cells import Layout
from abduction_tx.viz.colours import ARC_COLOURS
from abduction_tx.viz.editor import ALL, Editor, pictures_of, read_puzzle
from abduction_tx.viz.film import Film, model_name, step_sheet
from abduction_tx.viz.scrubber import GIVEN, OWN, SHOWCASE, SHOWCASES
from abduction_tx.viz.sheets import headline

TYPED = "# 1 step right\n0110 -> 0011\n2000 -> 0200\n0030 -> ?"
GRIDS = "# turn\n100/110 -> 11/10/00\n22/02 -> 02/22  # easy\n33/00/00 -> ?"
WORDS = "sun -> YELLOW\nsun twice -> YELLOW YELLOW\nsun twcie -> ?"


@pytest.fixture(scope="module")
def trace():
    model = load("arc-short")
    return viz.trace_search(model, model.task.draw(1, "validation")[0], steps=3, stop_early=False)


@pytest.fixture(scope="module")
def landmarks(trace):
    return viz.encode_episodes(trace.model, trace.model.task.draw(12))


@pytest.mark.parametrize(
    ("name", "search"),
    [("arc-short", "gradient"), ("arc-short", "noisy"), ("arc-lpn", "gradient"), ("arc", "chain"), ("rows", "noisy")]
    + [("grids", "noisy"), ("grammar", "gradient"), ("sraven-90", "gradient")],
)
def test_a_film_ends_on_the_solvers_answer_and_says_so(name, search):
    model = load(name)
    (episode,) = model.task.draw(1, "test", seed=2)
    trace = viz.trace_search(model, episode, viz.encode_episodes(model, model.task.draw(4)), search, steps=2)
    solved = model.solve(episode, search, steps=2)
    assert trace.solution == solved and trace.solutions[trace.best].predictions[0] == solved.predictions[0]
    film = Film(trace)
    film.frame(trace.last + 1)
    assert film.title.startswith(f"{name} on") and headline(solved)[:50] in film.heading.get_text()
    said = " ".join(step_sheet(trace, trace.best).remarks)
    steps = trace.solutions[trace.best].steps
    assert steps == trace.best or search == "chain" or solved.chain  # such a film begins with the chains it tried
    assert re.findall(r"after (\d+) search", said) == ([str(steps)] if steps else [])
    assert trace.solutions[-1].steps + sum(map(int, re.findall(r"took (\d+) steps", said))) == solved.steps


def test_a_trace_is_of_the_models_own_search_unless_it_is_given_gradient_options():
    model, (episode,) = load("rows"), read_text(TYPED)
    assert viz.trace_search(model, episode).solution == model.solve(episode)
    trace = viz.trace_search(model, episode, steps=2, stop_early=False, views=1, chain_above=0)
    assert (trace.solution.search, trace.last) == ("gradient", 2)
    assert torch.allclose(trace.path.vectors[trace.best], expected_vectors(trace.solution.hypothesis.mixture))
    with pytest.raises(AbductionError, match="does not read stop_early"):
        viz.trace_search(model, episode, search="noisy", stop_early=False)


def test_only_the_answer_has_a_confidence_and_other_steps_count_their_crosses(trace):
    for step, solution in enumerate(trace.solutions):
        truth = [example.output for example in trace.episode.examples]
        counted = f"Step {step}. Mistakes in the examples: {np.not_equal(solution.example_predictions, truth).sum()}"
        answer = f"Step {step} is the answer. {headline(trace.solution)}"
        assert step_sheet(trace, step).headline == (answer if step == trace.best else counted)


def test_weights_sit_beside_the_example_that_they_came_from(trace):
    model, episode = trace.model, trace.episode
    for examples in (episode.examples, episode.examples[1:] + episode.examples[:1]):
        weights = viz.trace_search(model, replace(episode, examples=examples), steps=0).weights[0]
        for row, example in zip(weights, examples, strict=True):
            alone = model.solve(replace(episode, examples=(example,)), "none").hypothesis.mixture.log_weights
            assert torch.allclose(row / row.sum(), alone.exp(), atol=1e-4)


def test_a_film_has_room_for_every_prediction_and_shows_warnings_as_text(trace):
    odd = r"$\nosuchcommand$"
    guesses = [Pair(np.full(size, 3)).input for size in (1, 96, 2, 5)]
    solutions = [replace(each, predictions=(guess,)) for each, guess in zip(trace.solutions, guesses, strict=True)]
    solution = replace(trace.solution, episode=replace(trace.episode, id=odd), warnings=(odd,))
    film = Film(replace(trace, solutions=tuple(solutions), solution=solution, best=0))
    assert f"Warning: {odd}" in film.caption.get_text().replace("\n", " ")
    assert len({film.frame(step).size for step in range(4)}) == 1
    assert film.puzzle.get_xlim()[1] == Layout(film.sheets[1]).width == 96


def test_a_frame_shows_the_first_prediction_above_its_own(trace):
    guesses = [Pair(np.full(16, colour)).input for colour in range(4)]
    solutions = [replace(each, predictions=(guess,)) for each, guess in zip(trace.solutions, guesses, strict=True)]
    *_, start, now = Film(replace(trace, solutions=tuple(solutions), best=3)).sheets[2].pairs[-1]
    assert [(each.label, each.rows[0][0].text) for each in (start, now)] == [("at step 0", "0"), ("prediction", "2")]


def test_a_gif_plays_each_step_and_replaces_only_an_earlier_search(trace, tmp_path):
    notes, holiday, search = tmp_path / "notes.gif", tmp_path / "holiday.gif", tmp_path / "search.gif"
    notes.write_text("my notes")
    Image.new("P", (4, 4)).save(holiday)
    for path in (notes, holiday):
        before = path.read_bytes()
        with pytest.raises(AbductionError, match="not a GIF that save_gif wrote"):
            viz.save_gif(trace, path)
        assert path.read_bytes() == before
    heights = []
    for versus in (None, trace):
        viz.save_gif(trace, search, dpi=30, versus=versus)
        with Image.open(search) as gif:
            heights.append(gif.height)
            assert gif.n_frames == len(trace.solutions) + (trace.best != trace.last)
    assert heights[1] == 2 * heights[0]
    with pytest.raises(AbductionError, match="cannot write"):
        viz.save_gif(trace, tmp_path / "missing" / "search.gif", dpi=30)
    with pytest.raises(AbductionError, match="steps 0 to 3"):
        viz.plot_search(trace, 4)


@pytest.mark.parametrize("name", SHOWCASES)
def test_each_model_has_a_long_search_that_succeeds(name):
    model = load(name)
    search = "gradient" if name.startswith("arc") else None
    trace = viz.trace_search(model, model.task.draw(1, "test", SHOWCASES[name])[0], search=search)
    assert model_name(model) == name in SHIPPED_MODELS
    assert trace.best >= 8 and not trace.solutions[0].explains_examples
    assert trace.solution.correct and trace.solution.explains_examples and not any(trace.solution.from_example)
    assert min(trace.solution.confidence) > 0.5


@pytest.fixture
def stage(trace):
    return viz.Scrubber(trace).stage


def drawn(stage):
    return [(model_name(film.trace.model), film.trace.episode) for film in stage.player.films]


def solve(stage, text):
    stage.editor.text.value = text
    stage.editor.solve.click()
    return stage.editor.message.value


def test_it_opens_on_the_answer_of_the_plain_networks_success(monkeypatch):
    scrubber = viz.Scrubber()
    (trace,), player = scrubber.traces, scrubber.stage.player
    assert drawn(scrubber.stage) == [("arc-plain", get_task("arc").draw(1, "test", SHOWCASES["arc-plain"])[0])]
    assert player.slider.value == trace.best >= 15
    shown = []
    monkeypatch.setattr("abduction_tx.viz.explorer.display", lambda thing, **_: shown.append(thing))
    scrubber._ipython_display_()
    assert "application/vnd.jupyter.widget-view+json" in shown[0] and shown[1].data == player.pictures[0].value
    player.slider.value = 2
    assert Image.open(BytesIO(player.pictures[0].value)).tobytes() == viz.plot_search(trace, 2).tobytes()


def test_it_opens_on_what_it_was_given_or_refuses(trace, landmarks):
    scrubber = viz.Scrubber(replace(trace, landmarks=landmarks))
    (shown,) = scrubber.traces
    assert shown.solutions == trace.solutions and torch.equal(shown.landmarks.vectors, landmarks.vectors)
    assert (scrubber.stage.menus.model.value, scrubber.stage.menus.source.value) == ("arc-short (given)", GIVEN)
    for arguments in ({"versus": "grammar"}, {"views": 4}, {"search": "beam"}):
        with pytest.raises(AbductionError):
            viz.Scrubber(trace, **arguments)


def test_the_menus_name_what_is_drawn_and_nothing_writes_in_the_box(stage, trace):
    menus, writes = stage.menus, []
    stage.editor.text.observe(writes.append, "value")
    for control, value, pictures in [
        (menus.source, "test", [("arc-short", get_task("arc-short").draw(1, "test", 0)[0])]),
        (menus.number, 7, [("arc-short", get_task("arc-short").draw(1, "test", 7)[0])]),
        (menus.model, "sraven-90", [("sraven-90", get_task("sraven-90").draw(1, "test", 7)[0])]),
        (menus.source, GIVEN, []),
        (menus.model, "arc-short", [("arc-short", trace.episode)]),
        (menus.versus, "grammar", []),
        (menus.versus, "arc-wide", [("arc-short", trace.episode), ("arc-wide", trace.episode)]),
        (menus.source, OWN, []),
    ]:
        control.value = value
        assert control.value == value and drawn(stage) == pictures
        assert ("⚠" in stage.message.value) == (not pictures) == (stage.player.layout.visibility == "hidden")
    assert writes == [] and stage.editor.text.value == ""


def test_every_menu_solves_what_the_box_holds_now(stage):
    menus = stage.menus
    solve(stage, TYPED)
    changes = [(menus.model, "arc-wide"), (menus.stop, True), (menus.search, "none"), (menus.versus, "arc-short")]
    for colour, (control, value) in enumerate(changes, 4):
        stage.editor.text.value = TYPED.replace("3", str(colour))
        assert stage.editor.message.value == ""
        control.value = value
        assert {episode for _, episode in drawn(stage)} == {read_puzzle(stage.editor.text.value)}
        assert "Confidence" in stage.editor.message.value


def test_only_the_options_that_a_model_reads_are_offered():
    stage = viz.Scrubber("arc-short", read_text(TYPED)[0], steps=1, tolerance=0.1).stage
    menus = stage.menus
    assert "chain" in menus.search.options and not menus.stop.disabled
    menus.search.value = "noisy"
    assert menus.stop.disabled and stage.player.films[0].trace.options == {"steps": 1}
    menus.source.value = SHOWCASE
    menus.model.value = "arc-decoder-only"
    assert menus.search.options == ("its own", "none") and stage.player.films[0].trace.last == 0


def test_solve_finds_a_model_and_shows_its_answer_or_says_what_is_wrong():
    stage = viz.Scrubber("sraven-90", versus="sraven-1", steps=1).stage
    for text, name in [
        (GRIDS, "grids"),
        ("5 0 7 1 / 5 1 5 3 -> 5 2 3 4\n2 4 6 5 / 2 5 4 2 -> 2 6 2 7\n7 2 5 6 / 7 3 3 4 -> ?", "sraven-90"),
        (TYPED, "rows"),
        (WORDS, "grammar"),
    ]:
        said = solve(stage, text)
        (film,) = stage.player.films
        assert f"{name} on your puzzle" in said and step_sheet(film.trace, stage.player.slider.value).headline in said
    assert (stage.menus.model.label, stage.menus.versus.label) == ("automatic", "none")
    assert "twcie" in said.partition("Warning")[2]
    two = 2 * '{"train": [{"input": [1], "output": [1]}], "test": [{"input": [1]}]}\n'
    for text, complaint in [("11 -> 11\n0300\n11 -> ?", "line 2"), (two, "2 puzzles"), ("", "⚠"), ("<b>x", "&lt;b")]:
        assert complaint in solve(stage, text) and drawn(stage) == []


def test_the_button_saves_both_models_and_replaces_nothing(stage, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "search-1.gif").write_text("mine")
    stage.menus.versus.value = "arc-short"
    stage.player.save.click()
    assert stage.message.value == f"Saved {tmp_path / 'search-2.gif'}"
    assert (tmp_path / "search-1.gif").read_text() == "mine"
    with Image.open("search-2.gif") as gif:
        assert gif.height == sum(film.frame(0).height for film in stage.player.films)


def editing(text):
    editor = Editor()
    editor.text.value = text
    return editor


def in_box(editor):
    return {name: cells.tolist() for name, cells in pictures_of(read_puzzle(editor.text.value)).items()}


def boards(editor):
    labels = editor.canvas.children[::2]
    return {label.value: board.children for label, board in zip(labels, editor.canvas.children[1::2], strict=True)}


def on_canvas(editor):
    return {name: [ARC_COLOURS.index(b.style.button_color) for b in board] for name, board in boards(editor).items()}


def resize(editor, height, width, which=ALL):
    editor.which.value, editor.height.value, editor.width.value = which, height, width
    editor.resize.click()


@pytest.mark.parametrize("text", [TYPED, GRIDS, *documented_puzzles()])
def test_a_stroke_changes_one_cell_however_the_puzzle_was_written(text):
    editor = editing(text)
    assert bool(boards(editor)) == (read_puzzle(text).kind != "words")
    for name in boards(editor):
        wanted = in_box(editor)
        wanted[name][-1][-1] = 0 if wanted[name][-1][-1] == editor.brush.value else editor.brush.value
        boards(editor)[name][-1].click()
        assert in_box(editor) == wanted
        assert on_canvas(editor) == {name: sum(rows, []) for name, rows in wanted.items()}


def test_comments_survive_the_canvas_and_a_late_click_changes_nothing():
    editor = editing(GRIDS)
    last = boards(editor)["example 1 output"][-1]
    last.click()
    resize(editor, 2, 2)
    text = editor.text.value
    last.click()
    assert editor.text.value == text and text.startswith("# turn\n# easy\n1 0 / 1 1 ->")


def test_one_size_applies_to_all_pictures_or_to_one():
    editor = editing("")
    resize(editor, 4, 4)
    assert list(in_box(editor).values()) == [[[0] * 4] * 4] * 7
    resize(editor, 2, 3, "example 2 output")
    assert [np.shape(rows) for rows in in_box(editor).values()] == [(4, 4)] * 3 + [(2, 3)] + [(4, 4)] * 3


@pytest.mark.parametrize(("text", "size"), [("123 -> 321\n567 -> ?", (1, 3)), ("12/34 -> 43/21\n56/78 -> ?", (2, 2))])
@pytest.mark.parametrize("which", [ALL, "query 1"])
def test_shrinking_and_growing_again_keeps_the_colours(text, size, which):
    editor = editing(text)
    wanted = in_box(editor)
    resize(editor, 1, 2, which)
    resize(editor, 1, 1, which)
    boards(editor)["query 1"][0].click()
    editor.text.value += "# typed meanwhile"
    resize(editor, *size, which)
    wanted["query 1"][0][0] = editor.brush.value
    assert in_box(editor) == wanted


def test_a_new_puzzle_inherits_no_colours():
    editor = editing("1234 -> 4321\n5678 -> ?")
    resize(editor, 1, 2)
    editor.text.value = "99 -> 99\n99 -> ?"
    resize(editor, 1, 3)
    assert list(in_box(editor).values()) == [[[9, 9, 0]]] * 3


@pytest.mark.parametrize(("text", "size", "why"), [(WORDS, (1, 3), "colours 0 to 9")])
def test_a_change_that_cannot_be_printed_leaves_the_text(text, size, why):
    editor = editing(text)
    resize(editor, *size)
    assert why in editor.message.value and editor.text.value == text


def test_a_large_puzzle_is_painted_one_picture_at_a_time():
    editor = editing("")
    resize(editor, 12, 12)
    assert not boards(editor) and "choose one picture" in editor.message.value
    editor.which.value = "query 1"
    boards(editor)["query 1"][-1].click()
    assert list(boards(editor)) == ["query 1"] and in_box(editor)["query 1"][11][11] == 1

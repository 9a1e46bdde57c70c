"""The scrubber keeps the user's puzzle, and its menus name what is drawn. tests/test_browser.py clicks the real one."""

from dataclasses import replace
from io import BytesIO

import pytest
from documented import documented_puzzles
from PIL import Image

from abduction_tx import AbductionError, Model, get_task, load, viz
from abduction_tx.checkpoints import Checkpoint
from abduction_tx.io.files import read_text
from abduction_tx.models.config import ModelConfig
from abduction_tx.models.registry import build_network
from abduction_tx.viz.canvas import Stroke, labelled_rows, paintable
from abduction_tx.viz.colours import ARC_COLOURS
from abduction_tx.viz.editor import Editor, paint
from abduction_tx.viz.menus import GIVEN, OWN, Choice

TYPED = "# 1 step right\n0110 -> 0011\n2000 -> 0200\n0030 -> ?"


@pytest.fixture(scope="module", autouse=True)
def few_landmarks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("abduction_tx.viz.trace._LANDMARKS", 6)
        yield


@pytest.fixture(scope="module")
def trace(few_landmarks):
    model = load("arc")
    return viz.trace_search(model, model.task.draw(1, "validation")[0], steps=2, stop_early=False)


@pytest.fixture
def stage(trace):
    return viz.Scrubber(trace)._stage


def drawn(stage):
    return [(film.trace.model.task.name, film.trace.episode) for film in stage.player.films]


def solve(stage, text):
    stage.editor.text.value = text
    stage.editor.solve.click()
    return stage.editor.message.value


def on_canvas(editor):
    if editor.easel.children != (editor.canvas,):
        return None
    lines = editor.canvas.children[1:]
    return [[ARC_COLOURS.index(button.style.button_color) for button in line.children[1:]] for line in lines]


def test_it_opens_on_what_it_was_given(trace):
    scrubber = viz.Scrubber(trace)
    stage = scrubber._stage
    assert scrubber.traces[0] is trace
    assert stage.menus.choice() == Choice("arc (given)", None, GIVEN, None, stop_early=False)
    stage.player.slider.value = 2
    assert Image.open(BytesIO(stage.player.pictures[0].value)).tobytes() == viz.plot_search(trace, 2).tobytes()
    assert scrubber._repr_mimebundle_()["application/vnd.jupyter.widget-view+json"]["model_id"] == stage.box.model_id
    with pytest.raises(AbductionError):
        viz.Scrubber(trace, versus="grammar")


def test_the_menus_name_what_is_drawn_and_the_text_survives_them(stage, trace):
    menus, (own,) = stage.menus, read_text(TYPED, "your puzzle")
    solve(stage, TYPED)
    panels = get_task("sraven-90").draw(1, "test", 7)[0]
    for control, value, choice, pictures in [
        (menus.versus, "arc-wide", ("arc (given)", "arc-wide", OWN, None), [("arc", own), ("arc-wide", own)]),
        (menus.versus, "grammar", ("arc (given)", None, OWN, None), [("arc", own)]),
        (menus.model, "arc-wide", ("arc-wide", None, OWN, None), [("arc-wide", own)]),
        (menus.number, "7", ("arc-wide", None, "test", 7), [("arc-wide", get_task("arc-wide").draw(1, "test", 7)[0])]),
        (menus.model, "sraven-90", ("sraven-90", None, "test", 7), [("sraven-90", panels)]),
        (menus.source, GIVEN, ("arc (given)", None, GIVEN, None), [("arc", trace.episode)]),
        (menus.source, OWN, ("arc (given)", None, OWN, None), [("arc", own)]),
        (menus.stop, True, ("arc (given)", None, OWN, None), [("arc", own)]),
        (menus.model, "grammar", ("grammar", None, "test", 0), [("grammar", get_task("grammar").draw(1, "test")[0])]),
    ]:
        control.value = value
        assert menus.choice() == Choice(*choice, menus.stop.value) and drawn(stage) == pictures
        assert ("cannot take" in menus.message.value) == (value in ("grammar", GIVEN))
        assert stage.editor.text.value == TYPED


def test_the_menus_go_back_when_nothing_new_can_be_drawn(stage, trace):
    before = stage.menus.choice()
    stage.editor.text.value = "0110"
    stage.menus.source.value = OWN
    assert "⚠" in stage.menus.message.value
    assert stage.menus.choice() == before and drawn(stage) == [("arc", trace.episode)]


def test_an_untouched_box_follows_the_picture(stage):
    stage.menus.number.value = "3"
    assert read_text(stage.editor.text.value)[0].examples == drawn(stage)[0][1].examples


def test_solve_shows_the_answer_or_says_what_is_wrong(stage, trace):
    two = 2 * '{"train": [{"input": [1], "output": [1]}], "test": [{"input": [1]}]}\n'
    for text, complaint in [
        ("11 -> 11\n0300\n11 -> ?", "line 2"),
        ("1 1 -> 1\n1 1 -> ?", "equally long"),
        (two, "2 puz"),
    ]:
        assert complaint in solve(stage, text) and drawn(stage) == [("arc", trace.episode)]
    assert "⚠" in solve(stage, "")

    assert "hypothesis" in solve(stage, TYPED)
    assert stage.player.slider.value == stage.player.films[0].trace.best > 0
    said = solve(stage, "sun -> YELLOW\nsun twice -> YELLOW YELLOW\nsun twcie -> ?")
    assert "Warning" in said and "twcie" in said.partition("Warning")[2]
    assert stage.menus.choice().model == "grammar" and stage.menus.message.value == ""


@pytest.mark.parametrize("text", [TYPED, *documented_puzzles()])
def test_a_stroke_changes_one_cell_and_one_character(text):
    (episode,) = read_text(text)
    editor = Editor()
    editor.box.selected_index = 0
    editor.text.value = text
    rows = [list(row) for _, row in labelled_rows(episode)]
    assert on_canvas(editor) == (rows if episode.kind == "rows" else None)
    for row, colours in enumerate(rows if paintable(episode) else []):
        for cell, colour in enumerate(colours):
            before = editor.text.value
            editor.canvas.lines[row].buttons[cell].click()
            colours[cell] = 0 if colour == editor.canvas.brush else editor.canvas.brush
            assert on_canvas(editor) == rows
            changes = [old + new for old, new in zip(before, editor.text.value, strict=True) if old != new]
            assert len(changes) - changes.count(".0") == 1  # a dot may have to be spelt as a zero


def test_a_late_click_and_an_empty_box():
    assert paint(TYPED, Stroke(row=9, cell=0, brush=1)) == TYPED
    editor = Editor()
    editor.box.selected_index = 0
    editor.canvas.lines[0].buttons[2].click()
    assert editor.puzzle().examples[0].input[:4] == (0, 0, 1, 0)


def test_the_button_saves_both_models_and_replaces_nothing(stage, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stage.menus.versus.value = "arc-lpn"
    for name, said in [
        ("both.gif", f"Saved {tmp_path / 'both.gif'}"),
        ("both.gif", "already exists"),
        ("both.png", "must end in .gif"),
        (" ", "a name"),
        ("nowhere/both.gif", "no folder"),
    ]:
        stage.player.file.value = name
        stage.player.save.click()
        assert said in stage.player.message.value
    assert [path.name for path in tmp_path.iterdir()] == ["both.gif"]
    with Image.open("both.gif") as gif:
        assert gif.height == sum(film.frame(0).height for film in stage.player.films)


@pytest.mark.parametrize("name", ["arc", "arc-short"])
def test_a_model_with_plain_tokens_and_no_library(name):
    task = get_task(name)
    config = ModelConfig(width=8, heads=1, hidden=8, encoder_layers=1, decoder_layers=1, plain_tokens=True)
    model = Model(Checkpoint(build_network(task, config).requires_grad_(False).eval(), task, {}))
    stage = viz.Scrubber(model, steps=1)._stage
    assert "hypothesis" in solve(stage, TYPED)
    (film,) = stage.player.films
    assert film.title == f"{name}, plain tokens on your puzzle"
    assert film.panels[1].names[-2] == f"output {task.output_length}"
    solved = model.solve(film.trace.episode, "gradient", steps=1, starts=1)
    assert replace(film.trace.solutions[film.trace.best], steps=solved.steps) == solved
    viz.plot_map(viz.latent_map(model, episodes=8)[0]).figure.canvas.draw()

"""The scrubber keeps the user's puzzle, and its menus name what is drawn. tests/test_browser.py clicks the real one."""

import json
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
from abduction_tx.viz.colours import ARC_COLOURS
from abduction_tx.viz.editor import Editor
from abduction_tx.viz.html import sheet_html
from abduction_tx.viz.layout import answer_sheet
from abduction_tx.viz.menus import GIVEN, OWN, Choice
from abduction_tx.viz.painting import Resize, Stroke, paint, paintable, pictures_of, resize

TYPED = "# 1 step right\n0110 -> 0011\n2000 -> 0200\n0030 -> ?"
GRIDS = "# turn\n100/110 -> 11/10/00\n22/02 -> 02/22  # easy\n3/0/0 -> ?"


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
    return [[colours_of(line) for line in board.cells.children] for board in editor.canvas.table.children]


def colours_of(line):
    return [ARC_COLOURS.index(button.style.button_color) for button in line.children]


def open_editor(text):
    editor = Editor()
    editor.box.selected_index = 0
    editor.text.value = text
    return editor


def test_it_opens_on_what_it_was_given(trace, monkeypatch):
    scrubber = viz.Scrubber(trace)
    stage = scrubber._stage
    assert scrubber.traces[0] is trace
    assert stage.menus.choice() == Choice("arc (given)", None, GIVEN, None, stop_early=False)
    stage.player.slider.value = 2
    assert Image.open(BytesIO(stage.player.pictures[0].value)).tobytes() == viz.plot_search(trace, 2).tobytes()
    shown = []
    monkeypatch.setattr("abduction_tx.viz.explorer.display", lambda thing, **_: shown.append(thing))
    scrubber._ipython_display_()
    assert "application/vnd.jupyter.widget-view+json" in shown[0] and shown[1].data == stage.player.pictures[0].value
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
        (f"11 -> 11\n{'1' * 97} -> ?", "96"),
        (two, "2 puz"),
    ]:
        assert complaint in solve(stage, text) and drawn(stage) == [("arc", trace.episode)]
    assert "⚠" in solve(stage, "")

    assert "hypothesis" in solve(stage, TYPED)
    assert stage.player.slider.value == stage.player.films[0].trace.best > 0
    said = solve(stage, "sun -> YELLOW\nsun twice -> YELLOW YELLOW\nsun twcie -> ?")
    assert "Warning" in said and "twcie" in said.partition("Warning")[2]
    assert stage.menus.choice().model == "grammar" and stage.menus.message.value == ""


@pytest.mark.parametrize("text", [TYPED, GRIDS, *documented_puzzles()])
def test_a_stroke_changes_one_cell_and_one_character(text):
    (episode,) = read_text(text)
    editor = open_editor(text)
    assert (on_canvas(editor) is not None) == paintable(episode) == (episode.kind != "words")
    for number, picture in enumerate(pictures_of(episode) if paintable(episode) else []):
        editor.canvas.pair.value = picture.pair
        wanted = on_canvas(editor)
        place = [board.picture for board in editor.canvas.table.children].index(number)
        assert wanted[place] == list(map(list, picture.rows))
        for row, colours in enumerate(wanted[place]):
            for cell, colour in enumerate(colours):
                before = editor.text.value
                editor.canvas.boards[place].lines[row].buttons[cell].click()
                colours[cell] = 0 if colour == editor.canvas.brush else editor.canvas.brush
                assert on_canvas(editor) == wanted
                changes = [old + new for old, new in zip(before, editor.text.value, strict=True) if old != new]
                assert len(changes) - changes.count(".0") == 1  # a dot may have to be spelt as a zero


def test_a_stroke_on_a_large_task_needs_few_tries(monkeypatch):
    blank = [[0] * 30] * 30
    text = json.dumps({"test": [{"input": blank}], "train": [{"output": blank, "input": blank}]})
    reads = []
    monkeypatch.setattr("abduction_tx.viz.painting.read_text", lambda *given: reads.append(1) or read_text(*given))
    painted = paint(text, Stroke(picture=0, row=29, cell=3, brush=5))
    assert json.loads(painted)["train"][0]["input"][29][3] == 5 and painted.count("5") == 1 and len(reads) < 10


def test_a_late_click_and_an_empty_box():
    assert paint(TYPED, Stroke(picture=9, row=0, cell=0, brush=1)) == resize(TYPED, Resize(9, 1, 1)) == TYPED
    editor = open_editor("")
    editor.canvas.boards[0].lines[0].buttons[2].click()
    assert editor.puzzle().examples[0].input[:4] == (0, 0, 1, 0)
    editor.suggest(read_text(GRIDS)[0])
    editor.text.value = ""
    assert on_canvas(editor) == [[[0] * 5] * 5] * 2


@pytest.mark.parametrize("text", [TYPED, GRIDS])
@pytest.mark.parametrize(("height", "width"), [(1, 1), (1, 30), (2, 4), (3, 2), (30, 30)])
def test_a_new_size_changes_one_picture_and_keeps_the_comments(text, height, width):
    before = pictures_of(read_text(text)[0])
    for number, old in enumerate(before):
        resized = resize(text, Resize(number, height, width))
        after = pictures_of(read_text(resized)[0])
        new = after.pop(number)
        assert after == before[:number] + before[number + 1 :]
        assert [len(row) for row in new.rows] == [width] * height
        for old_row, new_row in zip(old.rows, new.rows, strict=False):
            assert new_row[: len(old_row)] == old_row[:width] and not any(new_row[len(old_row) :])
        assert all(line[line.index("#") :] in resized for line in text.splitlines() if "#" in line)


def test_a_size_that_no_grid_may_have_is_refused():
    editor = open_editor(GRIDS)
    editor.canvas.boards[0].width.value = 31
    assert "30 × 30" in editor.message.value
    assert editor.text.value == GRIDS and editor.canvas.boards[0].width.value == 3
    assert read_text(resize(GRIDS, Resize(0, 3, 1)))[0].examples[0].input == ((1,), (1,), (0,))
    with pytest.raises(AbductionError, match="lone column"):
        resize(TYPED, Resize(0, 3, 1))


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


def test_a_puzzle_finds_the_model_for_its_kind():
    stage = viz.Scrubber("sraven-90", steps=1)._stage
    for text, name in [
        ("0340 -> 34\n07120 -> 712\n0091900 -> ?", "rows"),
        (GRIDS, "grids"),
        ("5 0 7 1 / 5 1 5 3 -> 5 2 3 4\n1 0 7 1 / 1 1 5 3 -> ?", "sraven-90"),
        ("5 0 7 / 5 1 5 -> 5 2 3\n1 0 7 / 1 1 5 -> ?", "grids"),
        (TYPED, "rows"),
    ]:
        assert "Confidence" in solve(stage, text) and stage.menus.choice().model == name
    own = load("rows").solve(*read_text(TYPED), steps=1, attempts=2)
    assert len(own.attempts[0]) == 2 and sheet_html(answer_sheet(own)) in stage.editor.message.value
    assert "30" in solve(stage, "1 1 / 1 1 -> 1 1 / 1 1\n" + " / ".join(["1 1"] * 31) + " -> ?")

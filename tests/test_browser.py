"""The scrubber's chapter in a real JupyterLab, on loopback, driven by Chromium."""

import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from documented import documented_puzzles
from jupyter_lab import PATIENCE, jupyter_lab

ROOT = Path(__file__).parent.parent
CHAPTER = "nbs/1_core/8_scrubber.ipynb"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
TYPED = "# 1 step right\n0110 -> 0011\n2000 -> 0200\n0030 -> ?"
GRIDS = "100/110 -> 11/01/00\n22/02 -> 20/22\n33/30 -> ?"

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect


@contextmanager
def chapter_after_run_all(folder):
    "A page on a copy of the chapter that had no outputs, once every cell has run."
    notebook = nbformat.read(ROOT / CHAPTER, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in code:
        cell.update(outputs=[], execution_count=None)
    (folder / CHAPTER).parent.mkdir(parents=True)
    nbformat.write(notebook, folder / CHAPTER)
    command = [sys.executable, "-m", "jupyterlab"]
    with jupyter_lab(command, folder, folder) as server, playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        page.goto(server.address(f"lab/tree/{CHAPTER}"))
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        page.wait_for_function(f"{kernel}?.status === 'idle'", polling=200)
        page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        page.locator(".abduction-scrubber").get_by_text("Your own puzzle").click()
        yield page
        browser.close()


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with chapter_after_run_all(tmp_path_factory.mktemp("lab")) as page:
        yield page


@pytest.fixture(autouse=True)
def no_errors(page):
    yield
    errors = page.locator("[data-mime-type='application/vnd.jupyter.stderr'], .jupyter-widgets-error-widget")
    assert errors.all_inner_texts() == []


def box(page):
    return page.locator(".abduction-puzzle textarea")


def menu(page, name):
    return page.locator(".abduction-scrubber").get_by_label(name, exact=True)


def message(page, name):
    return page.locator(f".abduction-{name}-message")


def step(page):
    return page.locator(".widget-slider .widget-readout")


def solve(page, text):
    "What appears beside the button."
    box(page).fill(text)
    expect(message(page, "solve")).to_have_text("")
    page.get_by_role("button", name="Solve", exact=True).click()
    expect(message(page, "solve")).to_contain_text(re.compile("hypothesis|⚠"))
    expect(message(page, "solve")).to_be_in_viewport()
    return message(page, "solve").inner_text()


@contextmanager
def picture_changes(page):
    "Waits for a new picture after the block."
    picture = page.locator("img.widget-image").first
    source = picture.get_attribute("src")
    yield picture
    expect(picture).not_to_have_attribute("src", source)
    expect(picture).to_have_js_property("complete", True)
    expect(message(page, "menu")).not_to_contain_text("Searching")


def test_dragging_the_slider_changes_the_picture(page):
    with picture_changes(page) as picture:
        expect(picture).to_have_js_property("complete", True)
        pixels, size = picture.screenshot(), picture.bounding_box()
        page.locator(".widget-slider .noUi-handle, .ui-slider-handle").drag_to(page.locator(".slider-container"))
    assert picture.screenshot() != pixels
    assert picture.bounding_box()["height"] == pytest.approx(size["height"], abs=1)
    assert int(step(page).inner_text()) > 0


def test_mathematics_is_shown_and_the_still_picture_gives_way_to_the_widget(page):
    page.locator("mjx-container").first.wait_for(state="attached")
    assert page.locator("mjx-merror").count() == 0
    still = page.locator(".jp-OutputArea:has(.abduction-scrubber) .jp-RenderedImage img")
    expect(still).to_have_count(1)
    expect(still).to_be_hidden()


def board(page, number):
    return page.locator(".abduction-board").nth(number)


def cell(page, number, row, place):
    return board(page, number).get_by_title(f"row {row}, cell {place}", exact=True)


def set_size(page, number, side, size):
    field = board(page, number).locator(f".abduction-{side} input")
    field.fill(str(size))
    field.press("Enter")


def test_the_canvas_and_the_box_show_one_puzzle(page):
    box(page).fill(TYPED)
    expect(page.locator(".abduction-board")).to_have_count(5)
    expect(cell(page, 0, 1, 5)).to_have_count(0)
    expect(cell(page, 2, 1, 1)).to_have_css("background-color", "rgb(255, 65, 54)")
    page.get_by_title("colour 9", exact=True).click()
    cell(page, 4, 1, 1).click()
    expect(box(page)).to_have_value(TYPED.replace("0030", "9030"))
    expect(cell(page, 4, 1, 1)).to_have_css("background-color", "rgb(135, 12, 37)")
    set_size(page, 4, "width", 6)
    expect(box(page)).to_have_value(re.compile(r"# 1 step right\n.*9 0 3 0 0 0 -> \?", re.S))
    with picture_changes(page):
        page.get_by_role("button", name="Solve", exact=True).click()
    expect(menu(page, "Puzzle")).to_have_value("your own")
    expect(menu(page, "Model")).to_have_value("rows")


def test_a_grid_is_resized_painted_and_solved(page):
    box(page).fill(GRIDS)
    expect(page.locator(".abduction-board")).to_have_count(2)
    menu(page, "Pair").select_option("query 1")
    expect(page.locator(".abduction-board")).to_have_count(1)
    set_size(page, 0, "height", 3)
    page.get_by_title("colour 4", exact=True).click()
    cell(page, 0, 3, 2).click()
    expect(box(page)).to_have_value(re.compile(r"3 3 / 3 0 / 0 4 -> \?"))
    with picture_changes(page):
        page.get_by_role("button", name="Solve", exact=True).click()
    expect(menu(page, "Model")).to_have_value("grids")
    expect(message(page, "solve")).to_contain_text("Confidence")
    expect(message(page, "solve").locator("img")).to_have_count(3)  # the query, and two attempts


def test_play_runs_to_the_last_step(page):
    with picture_changes(page):
        menu(page, "Stop once explained").uncheck()
    last = round(float(page.locator(".widget-slider .noUi-handle").get_attribute("aria-valuemax")))
    step(page).fill("0")
    step(page).press("Enter")
    expect(step(page)).to_have_text("0")
    with picture_changes(page):
        page.locator(".widget-play button").first.click()
        expect(step(page)).to_have_text(str(last))
    assert last > 0
    with picture_changes(page):
        menu(page, "Stop once explained").check()


def test_typed_text_survives_every_control(page):
    text = TYPED + "\n5 0 and a line that is not finished"
    assert "⚠" in solve(page, text) and "line 5" in message(page, "solve").inner_text()
    with picture_changes(page):
        menu(page, "Stop once explained").uncheck()
    with picture_changes(page):
        menu(page, "Stop once explained").check()
    for name, option in [("Model", "sraven-90"), ("Episode", "1"), ("Puzzle", "validation")]:
        with picture_changes(page):
            menu(page, name).select_option(option)
        expect(menu(page, name)).to_have_value(option)

    menu(page, "Versus").select_option("arc-lpn")
    expect(message(page, "menu")).to_contain_text("arc-lpn cannot take this puzzle")
    expect(message(page, "menu")).to_be_in_viewport()
    expect(menu(page, "Versus")).to_have_value("none")

    page.get_by_role("button", name="Save GIF").click()
    expect(message(page, "save")).to_contain_text(re.compile(r"Saved .*1_core.search\.gif"))
    expect(message(page, "save")).to_be_in_viewport()
    assert box(page).input_value() == text


@pytest.mark.parametrize("text", documented_puzzles())
def test_a_documented_puzzle_is_solved(page, text):
    assert "⚠" not in solve(page, text)
    assert box(page).input_value() == text


def test_solve_moves_the_slider_to_the_answer(page):
    box(page).fill("")
    with picture_changes(page):
        menu(page, "Puzzle").select_option("test")
    with picture_changes(page):
        menu(page, "Model").select_option("arc")
    expect(box(page)).not_to_have_value("")
    needs_search = box(page).input_value()
    solve(page, TYPED)  # a shorter film, so that the slider's range has to grow
    (steps,) = re.findall(r"after (\d+) search steps", solve(page, needs_search))
    page.wait_for_timeout(500)  # time for the browser to answer with a value of its own
    expect(step(page)).to_have_text(steps)

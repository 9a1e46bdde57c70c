"""The scrubber's chapter in a real JupyterLab, on loopback, driven by Chromium."""

import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from jupyter_lab import PATIENCE, jupyter_lab

from abduction_tx.viz.explorer import SAVED_NOTICE

ROOT = Path(__file__).parent.parent
CHAPTER = "nbs/1_core/08_scrubber.ipynb"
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
    "A page on a copy of the chapter as far as its scrubber, after doing what its saved picture says."
    notebook = nbformat.read(ROOT / CHAPTER, 4)
    del notebook.cells[[cell.id for cell in notebook.cells].index("widget") + 1 :]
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
        expect(page.locator(".jp-OutputArea").get_by_text(SAVED_NOTICE)).to_be_visible()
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
    return page.locator(".abduction-scrubber textarea")


def type_in(page, text):
    box(page).fill(text)
    box(page).blur()


def menu(page, name):
    return page.locator(".abduction-scrubber").get_by_label(name, exact=True)


def button(page, name):
    return page.locator(".abduction-scrubber").get_by_role("button", name=name, exact=True)


def message(page, name):
    return page.locator(f".abduction-{name}-message")


def step(page):
    return page.locator(".widget-slider .widget-readout")


def cell(page, name, row, place):
    return page.get_by_title(f"{name}, row {row}, cell {place}", exact=True)


def resize(page, height, width):
    for name, size in (("Height", height), ("Width", width)):
        menu(page, name).fill(str(size))
        menu(page, name).press("Enter")
    button(page, "Resize").click()


@contextmanager
def picture_changes(page):
    "Waits for a new picture after the block."
    picture = page.locator("img.widget-image").first
    source = picture.get_attribute("src")
    yield picture
    expect(picture).not_to_have_attribute("src", source)
    expect(picture).to_have_js_property("complete", True)
    expect(page.locator(".abduction-busy")).to_have_count(0)


def test_the_still_picture_gives_way_to_the_widget(page):
    still = page.locator(".jp-OutputArea:has(.abduction-scrubber) .jp-RenderedImage img")
    expect(still).to_have_count(1)
    expect(still).to_be_hidden()


def test_the_slider_and_the_play_button_move_through_the_search(page):
    last = step(page).inner_text()
    with picture_changes(page) as picture:
        size = picture.bounding_box()
        page.locator(".widget-slider .noUi-handle, .ui-slider-handle").drag_to(page.locator(".slider-container"))
    assert 0 < int(step(page).inner_text()) < int(last)
    assert picture.bounding_box()["height"] == pytest.approx(size["height"], abs=1)
    with picture_changes(page):
        page.locator(".widget-play button").first.click()
        expect(step(page)).to_have_text(last)
    button(page, "Save GIF").click()
    expect(message(page, "menu")).to_contain_text(re.compile(r"Saved .*1_core.search-1\.gif"))


def test_what_is_typed_during_a_search_stays_and_is_what_solve_reads(page):
    type_in(page, "")
    menu(page, "Model").select_option("rows")
    expect(message(page, "menu")).to_have_text("Searching…")
    box(page).press_sequentially(TYPED)
    expect(message(page, "menu")).to_have_text("")
    expect(box(page)).to_have_value(TYPED)
    button(page, "Solve").click()
    expect(message(page, "solve")).to_contain_text(re.compile("rows on your puzzle.*Confidence"))
    expect(menu(page, "Stop once explained")).to_be_enabled()
    menu(page, "Search").select_option("its own")
    expect(menu(page, "Stop once explained")).to_be_disabled()
    expect(page.locator(".abduction-busy")).to_have_count(0)


def test_another_model_solves_the_edited_box_and_the_slider_stands_at_its_answer(page):
    box(page).fill(TYPED)
    button(page, "Solve").click()
    expect(message(page, "solve")).to_contain_text("Confidence")
    type_in(page, TYPED + "\n0004 -> ?")
    expect(message(page, "solve")).to_have_text("")
    menu(page, "Model").select_option("arc-short")
    expect(message(page, "solve")).to_contain_text(re.compile("arc-short on your puzzle.*query 2"))
    (steps,) = re.findall(r"Step (\d+) is the answer", message(page, "solve").inner_text())
    page.wait_for_timeout(500)  # time for the browser to answer with a value of its own
    expect(step(page)).to_have_text(steps)


def test_a_mistake_is_named_beside_the_button(page):
    box(page).fill(TYPED + "\n5 0 and a line that is not finished")
    button(page, "Solve").click()
    expect(message(page, "solve")).to_contain_text(re.compile("⚠.*line 5"))
    expect(message(page, "solve")).to_be_in_viewport()


def test_a_puzzle_is_resized_painted_and_solved(page):
    type_in(page, GRIDS)
    expect(cell(page, "example 2", 1, 1)).to_have_css("background-color", "rgb(255, 65, 54)")
    resize(page, 1, 2)
    expect(box(page)).to_have_value(re.compile(r"3 3 -> \?"))
    resize(page, 4, 4)
    button(page, "9").click()
    cell(page, "query 1", 4, 4).click()
    expect(box(page)).to_have_value(re.compile(r"3 3 0 0 / 3 0 0 0 / 0 0 0 0 / 0 0 0 9 -> \?"))
    expect(cell(page, "query 1", 4, 4)).to_have_css("background-color", "rgb(135, 12, 37)")
    button(page, "Solve").click()
    expect(message(page, "solve")).to_contain_text(re.compile("grids on your puzzle.*Confidence"))
    expect(menu(page, "Puzzle")).to_have_value("your own")
    expect(menu(page, "Model")).to_have_value("automatic")

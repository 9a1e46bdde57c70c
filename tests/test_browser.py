"""The scrubber's chapter in a real JupyterLab, on loopback, driven by Chromium."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parent.parent
CHAPTER = "nbs/5_exploring/2_scrubber.ipynb"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 300_000  # milliseconds; only a failure waits this long
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that cells off the screen are in the page too
    "apputils-extension/notification": {"fetchNews": "false"},
}

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
playwright = pytest.importorskip("playwright.sync_api")


@contextmanager
def jupyter_lab(folder):
    "A server with settings of its own that asks nothing of the network. Yields the chapter's address."
    for name, values in SETTINGS.items():
        path = folder / f"settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    own = {f"JUPYTER_{name}_DIR": str(folder / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    own |= {"JUPYTERLAB_SETTINGS_DIR": str(folder / "settings"), "JUPYTERLAB_WORKSPACES_DIR": str(folder / "spaces")}
    token = secrets.token_hex()
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with (folder / "server.log").open("w") as log:
        environment = os.environ | own | {"JUPYTER_TOKEN": token, "OMP_NUM_THREADS": "1"}
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while not list((folder / "RUNTIME").glob("jpserver-*-open.html")):  # written after the server's description
            assert server.poll() is None and time.monotonic() < deadline, (folder / "server.log").read_text()
            time.sleep(0.2)
        port = json.loads(next((folder / "RUNTIME").glob("jpserver-*.json")).read_text())["port"]
        yield f"http://127.0.0.1:{port}/lab/tree/{CHAPTER}?token={token}"
    finally:
        server.terminate()
        server.wait()


@contextmanager
def chapter_after_run_all(folder):
    "A page on a copy of the chapter that had no outputs, once every cell has run."
    notebook = nbformat.read(ROOT / CHAPTER, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in code:
        cell.update(outputs=[], execution_count=None)
    (folder / CHAPTER).parent.mkdir(parents=True)
    nbformat.write(notebook, folder / CHAPTER)
    shutil.copytree(ROOT / "docs", folder / "docs")
    with jupyter_lab(folder) as address, playwright.sync_playwright() as driver:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=[only_loopback])
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        page.wait_for_function(f"{kernel}?.status === 'idle'", polling=200)
        page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        yield page
        browser.close()


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with chapter_after_run_all(tmp_path_factory.mktemp("lab")) as page:
        yield page


def errors(page):
    return page.locator("[data-mime-type='application/vnd.jupyter.stderr'], .jupyter-widgets-error-widget")


@contextmanager
def picture_changes(page):
    "Waits for a new picture after the block, and checks that it differs and kept its size."
    assert errors(page).all_inner_texts() == []
    picture = page.locator("img.widget-image").first
    playwright.expect(picture).to_have_js_property("complete", True)
    source, pixels = picture.get_attribute("src"), picture.screenshot()
    size = picture.bounding_box()
    yield
    playwright.expect(picture).not_to_have_attribute("src", source, timeout=PATIENCE)
    playwright.expect(picture).to_have_js_property("complete", True)
    assert picture.screenshot() != pixels
    assert picture.bounding_box()["height"] == pytest.approx(size["height"], abs=1)
    assert errors(page).all_inner_texts() == []


def test_dragging_the_slider_changes_the_picture(page):
    with picture_changes(page):
        track = page.locator(".widget-slider .noUi-base")
        page.locator(".widget-slider .noUi-handle").drag_to(track)
    assert int(page.locator(".widget-slider .widget-readout").inner_text()) > 0


def test_mathematics_and_the_gif_are_shown(page):
    page.locator("mjx-container").first.wait_for(state="attached")
    assert page.locator("mjx-merror").count() == 0
    page.wait_for_function("document.querySelector('.jp-RenderedMarkdown img').naturalWidth > 0", polling=200)


def test_a_painted_puzzle_is_solved(page):
    page.locator(".jupyter-widget-Collapse-header").click()
    page.get_by_title("colour 9", exact=True).click()
    page.get_by_title("row 7, cell 1", exact=True).click()
    playwright.expect(page.locator(".abduction-puzzle textarea")).to_have_value(re.compile(r"\? 9"), timeout=PATIENCE)
    with picture_changes(page):
        page.get_by_role("button", name="Solve", exact=True).click()

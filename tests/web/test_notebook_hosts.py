"""The widget in a real JupyterLab and a real marimo, which Chromium drives as a user would."""

import base64
import json
import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from textwrap import indent

import psutil
import pytest
from playwright.sync_api import expect

import conwaylab as life
from tests.render.test_images import live_cells, opened
from tests.support import oracle
from tests.support.commands import wait_until
from tests.support.environment import require
from tests.support.pages import HOOK, button, pixel, shows

pytestmark = pytest.mark.slow

SIZE = 20, 12
GLIDER = {(11, 4), (12, 5), (10, 6), (11, 6), (12, 6)}
TOKEN = "for-this-test"
# SHOW is the notebook's first cell. EDIT is typed in later, and runs until a file appears.
SHOW = f"""\
import os, time
import conwaylab as life
world = life.World(life.Pattern({sorted(HOOK - {(5, 2)})}), size={SIZE})
life.view(world)"""
EDIT = f"""\
open("started", "w").close()
while not os.path.exists("finish"): time.sleep(0.02)
for _cell in {sorted(GLIDER)}: world[_cell] = 1"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(arguments, folder, settings):
    """Run a notebook's server, which keeps all of its files in `folder`. Yield its address."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    folders = ["HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"]
    server = psutil.Popen(
        [sys.executable, "-m", *arguments, f"--port={port}"],
        cwd=folder,
        env=os.environ | dict.fromkeys(folders, str(folder)) | settings,
        stdin=subprocess.DEVNULL,
    )
    try:
        wait_until(lambda: server.poll() is not None or is_listening(port))
        assert server.poll() is None
        yield f"http://127.0.0.1:{port}"
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [server, *server.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        server.wait()


@contextmanager
def opening(browser, address):
    """Yield a page that can load nothing from any other server."""
    with browser.new_context(viewport={"width": 1300, "height": 1200}) as context:
        elsewhere = re.compile(f"^(?!{re.escape(address)}/)https?:")
        context.route(elsewhere, lambda route: route.abort())
        context.set_default_timeout(60_000)
        yield context.new_page()


class JupyterLab:
    def __init__(self, page):
        self.page, self.code = page, page.locator(".jp-Notebook .cm-content")

    def command(self, name, **arguments):
        script = "([name, values]) => void jupyterapp.commands.execute(name, values)"
        self.page.evaluate(script, [name, arguments])

    def choose_dark_theme(self):
        self.command("apputils:change-theme", theme="JupyterLab Dark")


@contextmanager
def jupyterlab(browser, folder):
    require(find_spec("jupyterlab"), "JupyterLab")
    import nbformat.v4

    cells = [nbformat.v4.new_code_cell(code) for code in (SHOW, "pass")]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "life.ipynb")
    (plugin := folder / "settings/@jupyterlab/apputils-extension").mkdir(parents=True)
    no_news = {"fetchNews": "false", "checkForUpdates": False}
    (plugin / "notification.jupyterlab-settings").write_text(json.dumps(no_news))
    arguments = [
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--ServerApp.port_retries=0",
        f"--IdentityProvider.token={TOKEN}",
        "--LanguageServerManager.autodetect=False",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    settings = {"JUPYTERLAB_SETTINGS_DIR": str(folder / "settings")}
    with serving(arguments, folder, settings) as address, opening(browser, address) as page:
        page.goto(f"{address}/lab/tree/life.ipynb?token={TOKEN}")
        expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
        page.wait_for_function("jupyterapp.shell.currentWidget.sessionContext.isReady")
        notebook = JupyterLab(page)
        notebook.command("notebook:run-all-cells")
        yield notebook


class Marimo:
    def __init__(self, page):
        self.page, self.code = page, page.locator(".marimo-cell .cm-content")

    def choose_dark_theme(self):
        self.page.get_by_test_id("command-palette-button").click()
        self.page.get_by_role("option", name="Set theme: dark").click()


@contextmanager
def marimo(browser, folder):
    require(find_spec("marimo"), "marimo")
    cells = [f"@app.cell\ndef _():\n{indent(code, '    ')}\n" for code in (SHOW, "pass")]
    (folder / "life.py").write_text("\n".join(["import marimo", "app = marimo.App()", *cells]))
    (folder / ".marimo.toml").write_text(
        '[runtime]\nauto_instantiate = true\n[display]\ntheme = "light"\n'
    )
    arguments = ["marimo", "edit", "life.py", "--headless", "--host=127.0.0.1"]
    arguments.append(f"--token-password={TOKEN}")
    settings = {"MARIMO_SERVER_SKIP_UPDATE_CHECK": "1"}
    with serving(arguments, folder, settings) as address, opening(browser, address) as page:
        page.goto(f"{address}/?access_token={TOKEN}")
        yield Marimo(page)


def downloaded_cells(page):
    """Return the board's cells, from a file that a background job makes."""
    button(page.locator(".life"), "File").click()
    with page.expect_download() as download:
        button(page, "RLE").click()
    return set(life.load(Path(download.value.path()).read_text()).pattern)


def use_the_editor(notebook, folder):
    """Draw, step, edit the world from a cell, play, download, and change the notebook's theme."""
    page, editor = notebook.page, notebook.page.locator(".life")
    shows(page, population=4)
    page.locator("#cells").scroll_into_view_if_needed()
    page.mouse.click(*pixel(page, 5, 2))
    button(editor, "Step").click()
    shows(page, generation=1)
    cells = oracle.step(HOOK, size=SIZE)

    notebook.code.nth(1).click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(EDIT)
    page.keyboard.press("Control+Enter")
    wait_until((folder / "started").exists)
    button(editor, "Fit").click()
    expect(page.locator("#silent")).to_be_visible()
    (folder / "finish").touch()
    shows(page, population=len(cells | GLIDER))
    expect(page.locator("#silent")).to_be_hidden()

    button(editor, "Play").click()
    wait_until(lambda: int(page.locator("#generation").inner_text()) > 10)
    button(editor, "Pause").click()
    expect(button(editor, "Play")).to_be_visible()
    generations = int(page.locator("#generation").inner_text()) - 1
    assert downloaded_cells(page) == oracle.step(cells | GLIDER, generations, size=SIZE)

    expect(editor).to_have_attribute("data-theme", "light")
    notebook.choose_dark_theme()
    expect(editor).to_have_attribute("data-theme", "dark")


def test_jupyterlab(browser, tmp_path):
    with jupyterlab(browser, tmp_path) as notebook:
        use_the_editor(notebook, tmp_path)
        notebook.command("kernelmenu:restart")
        notebook.page.locator(".jp-Dialog .jp-mod-accept").click()
        expect(notebook.page.get_by_text("Python is not answering")).to_be_visible()


def test_a_saved_notebook_shows_a_picture_when_its_kernel_has_gone(browser, tmp_path):
    with jupyterlab(browser, tmp_path) as notebook:
        page, picture = notebook.page, notebook.page.locator(".jp-RenderedImage img")
        shows(page, population=4)
        expect(picture).to_have_count(1)
        expect(picture).to_be_hidden()
        notebook.command("docmanager:save")
        wait_until(lambda: "image/png" in (tmp_path / "life.ipynb").read_text())
        notebook.command("kernelmenu:restart")
        page.locator(".jp-Dialog .jp-mod-accept").click()
        expect(page.get_by_text("Python is not answering")).to_be_visible()
        page.reload()
        expect(picture).to_be_visible()

    from nbconvert import HTMLExporter

    html, _ = HTMLExporter().from_filename(tmp_path / "life.ipynb")
    (png,) = re.findall(r'src="data:image/png;base64,([^"]+)"', html)
    image = opened(base64.b64decode(png))
    assert live_cells(image, image.width // SIZE[0]) == HOOK - {(5, 2)}
    assert "Editor at generation 0: 4 cells alive" in html and "object at 0x" not in html


def test_marimo(browser, tmp_path):
    with marimo(browser, tmp_path) as notebook:
        use_the_editor(notebook, tmp_path)

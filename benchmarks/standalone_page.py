"""These functions measure a standalone page in Chromium, through the page's own controls."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

import conwaylab as life

PLAY_SECONDS = 4
_CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update"]

# This is Life on a torus as a programmer would first write it, with a byte for each cell.
_PLAIN_LOOP = """([side, generations]) => {
    let cells = new Uint8Array(side * side).map(() => Math.random() < 0.37);
    let next = new Uint8Array(side * side);
    function step(cells, next) {
        for (let y = 0; y < side; y++) {
            const above = ((y + side - 1) % side) * side, below = ((y + 1) % side) * side;
            const row = y * side;
            for (let x = 0; x < side; x++) {
                const left = x ? x - 1 : side - 1, right = x < side - 1 ? x + 1 : 0;
                const count = cells[above + left] + cells[above + x] + cells[above + right]
                    + cells[row + left] + cells[row + right]
                    + cells[below + left] + cells[below + x] + cells[below + right];
                next[row + x] = count === 3 || (count === 2 && cells[row + x]) ? 1 : 0;
            }
        }
    }
    const start = performance.now();
    for (let done = 0; done < generations; done++) {
        step(cells, next);
        [cells, next] = [next, cells];
    }
    return (1000 * generations) / (performance.now() - start);
}"""
# This presses Play, and counts the generations that pass and the frames that show a new one.
_PLAY = """async (seconds) => {
    const generation = () => Number(document.getElementById("generation").title);
    const nextFrame = () => new Promise(requestAnimationFrame);
    document.getElementById("play").click();
    for (let frame = 0; frame < 10; frame++) await nextFrame();
    const start = await nextFrame(), first = generation(), shown = new Set([first]);
    let now = start;
    while (now - start < 1000 * seconds) {
        now = await nextFrame();
        shown.add(generation());
    }
    const perSecond = (count) => (1000 * count) / (now - start);
    const rates = [perSecond(generation() - first), perSecond(shown.size - 1)];
    document.getElementById("play").click();
    return rates;
}"""


def page_kilobytes(rule):
    """Return the size of a page with no cells."""
    return len(life.dumps(life.World(None, rule), "html")) / 1000


@contextmanager
def open_in_chromium(world):
    """Yield a tab with the world's page, which is large enough to show 1024 rows of cells."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        world.save(path := Path(folder, "page.html"))
        program = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program, args=_CHROMIUM_FLAGS)
        tab = browser.new_page(viewport={"width": 1920, "height": 1300})
        tab.goto(path.as_uri())
        tab.wait_for_selector("#generation:not(:empty)")
        assert tab.inner_text("#scale") == "1:1"
        yield tab
        browser.close()


def play(tab, speed_label):
    """Play from the start at a speed. Return the generations and the new frames in a second."""
    tab.keyboard.press("r")
    tab.fill("#speed", "0")
    tab.focus("#cells")
    while tab.inner_text("#speed-label") != speed_label:
        tab.keyboard.press("+")
        tab.evaluate("new Promise(requestAnimationFrame)")
    return tab.evaluate(_PLAY, PLAY_SECONDS)


def plain_loop_rate(tab, side):
    """Return the generations a second of a plain JavaScript loop, on a random torus."""
    return tab.evaluate(_PLAIN_LOOP, [side, 500])

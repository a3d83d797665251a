"""A standalone page obeys the LifeViewer script in its comments."""

import pytest
from playwright.sync_api import expect

import conwaylab as life
from tests.standalone.reading import STOP_CLOCK, copied_cells, copied_link, middle_cell
from tests.support import oracle
from tests.support.commands import life as command
from tests.support.pages import button, shows

pytestmark = pytest.mark.slow

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
# Gives the next generations that the page shows, each once.
WATCH = """(count) => new Promise((resolve) => {
    const element = document.getElementById("generation"), seen = [];
    new MutationObserver(() => {
        if (seen.push(Number(element.title)) === count) resolve([...seen]);
    }).observe(element, { childList: true });
    document.getElementById("play").click();
})"""


def next_generations(page, count):
    page.evaluate(STOP_CLOCK)
    return page.evaluate(WATCH, count)


def scripted(script, cells=GLIDER, **options):
    return life.World(cells, comments=["A glider", f"It flies. [[ {script} THEME 6 ]]"], **options)


def test_autostart_step_and_stop(open_page):
    page = open_page(scripted("AUTOSTART STEP 7 STOP 45", generation=100))
    shows(page, generation=145, play="Play", about="It flies.", **{"speed-label": "7 gen/frame"})
    assert copied_cells(page) == oracle.step(GLIDER, 45)
    assert next_generations(page, 2) == [152, 159]


def test_gps_and_the_readers_own_speed(open_page):
    page = open_page(scripted("GPS 15"))
    shows(page, generation=0, play="Play", **{"speed-label": "15 gen/s"})
    for key, label in (("+", "20 gen/s"), ("-", "10 gen/s")):
        page.keyboard.press(key)
        shows(page, **{"speed-label": label})


def test_x_y_and_zoom(open_page):
    page = open_page(scripted("X 10 Y -4 ZOOM 10"))
    shows(page, scale="10:1")
    assert middle_cell(page) == (11, -3)
    shows(open_page(scripted("ZOOM -4")), scale="1:4")


def test_a_view_that_misses_a_placed_pattern_is_ignored(open_page):
    page = open_page(scripted("X 0 Y 0 ZOOM 10", {(x + 900, y) for x, y in GLIDER}))
    assert middle_cell(page) == (901, 1)


def test_loop_goes_round_until_the_reader_edits(open_page):
    page = open_page(scripted("STEP 2 LOOP 5"))
    assert next_generations(page, 5) == [2, 4, 0, 2, 4]
    expect(button(page, "Undo")).to_be_disabled()
    button(page, "Reset").click()
    page.mouse.click(100, 400)
    assert next_generations(page, 4) == [2, 4, 6, 8]


def test_track_moves_with_the_generation_until_the_reader_pans(open_page):
    page = open_page(scripted("AUTOSTART STEP 50 STOP 400 TRACK 1/4 -1/8"))
    shows(page, generation=400)
    assert middle_cell(page) == (101, -49)
    page.keyboard.press("r")
    assert middle_cell(page) == (1, 1)
    for key in ("ArrowLeft", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    shows(page, generation=400)
    assert middle_cell(page) == (1, 1)


def test_autofit_follows(open_page):
    page = open_page(scripted("AUTOSTART AUTOFIT STEP 50 STOP 400"))
    shows(page, generation=400)
    expect(button(page, "Follow")).to_have_attribute("aria-pressed", "true")
    assert middle_cell(page) == (101, 101)


def test_a_readers_drawing_is_free_of_the_script(open_page):
    page = open_page(scripted("AUTOSTART GPS 60 STOP 2"))
    shows(page, generation=2)
    button(page, "Clear").click()
    button(page, "Random").click()
    copied_link(page)
    page.reload()
    shows(page, generation=0, play="Play")
    assert next_generations(page, 4) == [1, 2, 3, 4]


def test_the_commands_track_and_window_set_the_view(new_tab, tmp_path):
    path = tmp_path / "ship.html"
    command("run", "glider", "--track", "--window", "-5,-3,21,11", "-o", path)
    page = new_tab()
    page.goto(f"{path.as_uri()}#steps=400")
    shows(page, generation=400)
    assert middle_cell(page) == (105, 102)

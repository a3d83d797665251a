"""Golly's scripts in the page."""

import textwrap

import pytest
from playwright.sync_api import expect

from tests.support.pages import HOOK, board, button, cells, drag, pixel, press, shows

pytestmark = pytest.mark.slow


@pytest.fixture
def run(visit, tmp_path):
    def run(text, world, prepare=lambda page: None):
        (tmp_path / "test.py").write_text(f"import golly as g\n{textwrap.dedent(text)}", "utf-8")
        page = visit(world, scripts=tmp_path, permissions=["clipboard-read", "clipboard-write"])
        button(page, "Scripts").click()
        prepare(page)
        button(page, "Run test.py").click()
        return page

    return run


def test_there_is_no_panel_without_a_folder(visit):
    expect(button(visit(board()), "Scripts")).to_be_hidden()


def test_questions_appear_as_text_and_the_run_is_undone_at_once(run, tmp_path):
    def select(page):
        button(page, "Select").click()
        drag(page, (2, 1), (5, 2))

    (upload := tmp_path / "cell.rle").write_text("o!")
    text = """
        g.flip(0)
        x = int(g.getstring("<b>Where</b>?", "1"))
        y = int(g.query("Row?", "", "2", "<i>", "3"))
        g.putcells(g.load(g.opendialog()), x, y)
        g.note("Done")
    """
    page = run(text, world := board(HOOK), select)
    shows(page, **{"script-message": "<b>Where</b>?"})
    flipped = {(7 - x, y) for x, y in HOOK}
    assert cells(page, world) == flipped
    page.keyboard.type("-7")
    press(page, "Enter")
    expect(button(page, "<i>")).to_be_visible()
    button(page, "3").click()
    page.locator("#script-file:visible").set_input_files(upload)
    shows(page, **{"script-message": "Done"})
    press(page, "Enter")
    shows(page, message="test.py has finished.")
    assert (cells(page, world), world.generation) == (flipped | {(3, 9)}, 0)
    press(page, "Control+z")
    assert cells(page, world) == HOOK


def test_a_script_gets_keys_and_clicks_until_escape(run):
    text = """
        events = []
        g.getevent()
        g.show("Ready")
        while True:
            if event := g.getevent():
                events.append(event)
                g.show("; ".join(events))
            if event.startswith("mup"):
                g.setcell(*map(int, g.getxy().split()), 1)
                g.update()
    """
    page = run(text, world := board(HOOK))
    shows(page, **{"script-status": "Ready"})
    press(page, "Shift+A", "Enter", ">")
    drag(page, (1, 9), (4, 10))
    events = (
        "key a shift; kup a; key return none; kup return; key > none; kup >; "
        "click -9 3 left none; mup left"
    )
    shows(page, population=6, **{"script-status": events})
    press(page, "Escape")
    shows(page, message=f"test.py was stopped. {events}")
    assert (cells(page, world), world.generation) == (HOOK | {(4, 10)}, 0)
    expect(page.locator("#scripts")).to_be_visible()
    page.mouse.click(*pixel(page, 0, 0))
    shows(page, population=7)


def test_the_systems_clipboard_and_a_traceback(run):
    def copy(page):
        page.evaluate("navigator.clipboard.writeText('2o$o!')")

    page = run("g.paste(0, 0, 'or')\ng.setclipstr('é')\n1 / 0", world := board(), copy)
    shows(page, message="test.py has failed. ZeroDivisionError: division by zero")
    expect(page.locator("#script-report")).to_contain_text("line 4, in <module>\n    1 / 0")
    assert cells(page, world) == {(10, 6), (11, 6), (10, 7)}
    page.wait_for_function("async () => await navigator.clipboard.readText() === 'é'")

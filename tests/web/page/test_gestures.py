"""The page in Chromium: one gesture does one thing."""

import io
import threading

import pytest
from PIL import Image
from playwright.sync_api import expect

import conwaylab as life
from tests.support import oracle
from tests.support.pages import (
    HOOK,
    board,
    button,
    cells,
    drag,
    fingers,
    go_to,
    pixel,
    press,
    settle,
    shows,
    start_paste,
)
from tests.support.players import stepping_one_at_a_time

pytestmark = pytest.mark.slow

CLIPBOARD = ["clipboard-read", "clipboard-write"]
DENY_CLIPBOARD = """() => {
    const refuse = () => Promise.reject(new DOMException("denied", "NotAllowedError"));
    Object.assign(navigator.clipboard, { readText: refuse, writeText: refuse });
}"""
COPY_PICTURE = """async ([bytes, text]) => {
    const parts = { "image/png": new Blob([new Uint8Array(bytes)], { type: "image/png" }) };
    if (text) parts["text/plain"] = new Blob([text], { type: "text/plain" });
    await navigator.clipboard.write([new ClipboardItem(parts)]);
}"""


def shifted(pattern, right, down):
    return {(x + right, y + down) for x, y in pattern}


def double_click(page, name):
    """Double-click a button slowly enough that the page changes between the two clicks."""
    button(page, name).hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        settle(page)


def test_a_middle_button_pan_pastes_nothing(visit):
    page = visit(board(HOOK))
    button(page, "File").click()
    page.locator("#source").fill("glider")
    page.locator("#source").press("Control+a")  # On Linux this is now the primary selection.
    page.evaluate("addEventListener('paste', () => (window.wasPasted = true), true)")
    for target in ("#cells", "#generation"):
        page.locator(target).click(button="middle")
        settle(page)
    assert not page.evaluate("window.wasPasted")
    expect(page.locator("#arrange")).to_be_hidden()


def test_a_held_finger_only_explains_wherever_it_slides(visit):
    page = visit(world := board(HOOK), width=390, has_touch=True)
    touch = fingers(page)
    touch("Start", pixel(page, 3, 0))
    expect(page.locator("#hover")).to_contain_text("(3, 0)")
    touch("Move", pixel(page, 4, 1))
    expect(page.locator("#hover")).to_contain_text("(4, 1) Alive")
    touch("End")
    assert cells(page, world) == HOOK
    touch("Start", pixel(page, 9, 9))
    touch("Cancel")
    assert cells(page, world) == HOOK


@pytest.mark.parametrize("tool", ["d", "h"])
def test_a_pinch_keeps_following_and_a_two_finger_pan_stops_it(visit, tool):
    page = visit(world := life.World(life.Pattern(HOOK)), width=390, has_touch=True)
    press(page, "t", tool)
    follow, touch = button(page, "Follow"), fingers(page)
    touch("Start", (60, 300))
    touch("Move", (80, 300))  # The first finger starts to draw or pan.
    touch("Start", (80, 300), (330, 300))
    for x in (280, 230, 180):
        touch("Move", (80, 300), (x, 304))
    touch("End")
    expect(page.locator("#scale")).not_to_have_text("24:1")
    assert (follow.get_attribute("aria-pressed"), cells(page, world)) == ("true", HOOK)
    touch("Start", (100, 250), (200, 250))
    for y in (280, 310, 340):
        touch("Move", (100, y), (200, y))
    touch("End")
    assert (follow.get_attribute("aria-pressed"), cells(page, world)) == ("false", HOOK)


def test_a_finger_moves_a_paste_and_puts_it_down_as_it_lifts(visit):
    page = visit(world := board(), width=390, has_touch=True)
    start_paste(page, "4o$3bo!")
    touch = fingers(page)
    touch("Start", pixel(page, 15, 9))
    touch("Move", pixel(page, 4, 2))
    assert cells(page, world) == set()
    touch("End")
    assert cells(page, world) == HOOK


@pytest.mark.parametrize("width", [390, 1100])
@pytest.mark.parametrize("has_selection", [False, True])
def test_a_double_click_on_put_down_only_puts_down(visit, width, has_selection):
    page = visit(world := board(HOOK), width)
    if has_selection:
        press(page, "Control+a")
    start_paste(page, "4o$3bo!")
    double_click(page, "Put down")
    assert cells(page, world) == HOOK | shifted(HOOK, 6, 4)


def test_a_double_click_acts_once_except_on_a_button_that_repeats(visit):
    block = life.pattern("block")
    page = visit(world := board(block.shift(2, 2) | block.shift(12, 6)), permissions=CLIPBOARD)
    press(page, "s")
    drag(page, (1, 1), (4, 4))
    double_click(page, "Analyse")
    page.get_by_label("Replace with").fill("2o2b2o$2o2b2o!")
    double_click(page, "Replace all")
    shows(page, message="Replaced 2 copies.")
    assert cells(page, world) == {
        cell for x, y in ((0, 2), (4, 2), (10, 6), (14, 6)) for cell in block.shift(x, y)
    }
    double_click(page, "Cut")
    shows(page, message="Copied as RLE.")
    double_click(page, "Undo")
    assert cells(page, world) == {*block.shift(2, 2), *block.shift(12, 6)}
    double_click(page, "Step")
    shows(page, generation=2)


@pytest.mark.parametrize(
    ("text", "pasted"), [("4o$3bo!", shifted(HOOK, 6, 4)), ("", {(9, 5), (10, 5), (11, 6)})]
)
def test_ctrl_v_prefers_text_to_a_picture_and_never_replaces_the_world(visit, text, pasted):
    page = visit(world := board(HOOK), permissions=CLIPBOARD)
    picture = Image.new("L", (3, 3), "white")
    for cell in ((0, 0), (1, 0), (2, 1)):
        picture.putpixel(cell, 0)
    picture.save(file := io.BytesIO(), "PNG")
    page.evaluate(COPY_PICTURE, [[*file.getvalue()], text])
    press(page, "Control+v")
    button(page, "Put down").click()
    assert cells(page, world) == HOOK | pasted


def test_with_the_clipboard_denied_a_paste_is_of_the_last_thing_copied(visit):
    page = visit(world := board(HOOK), permissions=CLIPBOARD)
    page.evaluate("navigator.clipboard.writeText('3o!')")
    page.evaluate(DENY_CLIPBOARD)
    button(page, "Paste").click()
    expect(page.locator("#message")).to_contain_text("press Ctrl+V")
    press(page, "Control+a", "Control+x")
    expect(page.locator("#message")).to_contain_text("File panel")
    for start in (lambda: press(page, "Control+v"), button(page, "Paste").click) * 2:
        start()
        button(page, "Put down").click()
        assert cells(page, world) == shifted(HOOK, 6, 4)
        press(page, "Control+z", "Escape", "Escape", "Escape")
    start_paste(page, "2o!")  # The user has since copied this elsewhere.
    button(page, "Put down").click()
    assert cells(page, world) == {(9, 6), (10, 6)}


def test_replace_all_uses_the_systems_clipboard(visit):
    page = visit(world := board(life.pattern("boat").shift(2, 2)), permissions=CLIPBOARD)
    press(page, "Control+a", "Control+c")
    shows(page, message="Copied as RLE.")
    page.evaluate("navigator.clipboard.writeText('tub')")
    button(page, "Analyse").click()
    button(page, "Replace all").click()
    shows(page, message="Replaced 1 copy.")
    assert cells(page, world) == {(3, 2), (2, 3), (4, 3), (3, 4)}


def test_a_key_with_alt_or_one_press_too_many_does_nothing(visit):
    page = visit(world := board(HOOK))
    press(page, "Space", "Alt+r", "Alt+Space", "Alt+Enter", "Control+Alt+b", "Control+Shift+A")
    shows(page, generation=1, play="Play")
    expect(page.locator("#arrange")).to_be_hidden()
    press(page, "r")
    button(page, "Undo").focus()
    press(page, "Enter", "Enter", "Enter")
    shows(page, generation=1, play="Play")
    press(page, "Control+a")
    button(page, "Done").focus()
    page.keyboard.down("Enter")
    expect(page.locator("#cells")).to_be_focused()
    page.keyboard.down("Enter")  # The key repeats.
    page.keyboard.up("Enter")
    press(page, "Enter")
    assert (page.text_content("#play"), world.generation) == ("Play", 1)


def test_a_stroke_draws_only_what_is_in_sight(visit):
    page = visit(world := life.World())
    box = page.locator("#cells").bounding_box()
    x, bottom = box["x"] + box["width"] // 2, box["y"] + box["height"]
    page.mouse.move(x, bottom - 60)
    page.mouse.down()
    page.mouse.move(x, bottom - 1)
    in_sight = cells(page, world)
    for place in ((x, 695), (x + 200, 695)):
        page.mouse.move(*place)
    assert cells(page, world) == in_sight
    expect(page.locator("#hover")).to_be_hidden()
    page.mouse.move(x + 200, bottom - 1)
    page.mouse.up()
    assert [y for _, y in cells(page, world) - in_sight] == [max(y for _, y in in_sight)]


def test_enter_during_a_slow_step_back_leaves_the_world_where_it_was(visit):
    page = visit(world := board(HOOK))
    go_to(page, 40)
    before, may_step = cells(page, world), threading.Event()
    with stepping_one_at_a_time(may_step.is_set):
        press(page, "b")
        shows(page, rewinding="Going back to generation 39…", generation=40)
        press(page, "Enter")
        assert (cells(page, world), world.generation) == (before, 40)
        shows(page, play="Play")
        press(page, "b")
        may_step.set()
        shows(page, generation=39)
    assert cells(page, world) == oracle.step(HOOK, 39, size=(20, 12))

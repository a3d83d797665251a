"""The page in Chromium: no stray cell and no lost work, by mouse, keyboard and touch."""

import pytest
from playwright.sync_api import expect

import conwaylab as life
from conwaylab.player import recent_works
from conwaylab.world.world import simulation_of
from tests.support import oracle
from tests.support.pages import (
    HOOK,
    board,
    button,
    cells,
    colour_of,
    drag,
    fingers,
    pixel,
    press,
    settle,
    shows,
    start_paste,
)
from tests.support.players import player_of

DROP = """([selector, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.setData("text/plain", text);
    const event = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
    return document.querySelector(selector).dispatchEvent(event);
}"""


def focus_of(page):
    settle(page)
    return page.evaluate("document.activeElement.id || document.activeElement.tagName")


@pytest.mark.slow
def test_the_offer_and_the_list_restore_a_work_and_draw_nothing(visit):
    for name, drawing in (("a", {(7, 7)}), ("b", HOOK)):
        (player := player_of(drawing, "B3/S23:P20,12")).go_to(2)
        recent_works.write(name, player.work())
    page = visit(world := board(), autosaves=True)
    page.locator("#offer-text").click()
    assert cells(page, world) == set()
    box = button(page, "Restore").bounding_box()
    page.mouse.dblclick(box["x"] + 9, box["y"] + 9, delay=40)
    assert cells(page, world) == oracle.step(HOOK, 2, size=(20, 12))
    press(page, "r")
    assert set(world.pattern) == HOOK
    button(page, "Recent").click()
    expect(page.locator("#recent-rows img")).to_have_count(2)
    page.locator("#recent-rows button").last.dblclick()
    press(page, "r")
    assert set(world.pattern) == {(7, 7)}
    press(page, "Control+z", "Control+z")
    assert set(world.pattern) == HOOK


@pytest.mark.slow
def test_a_double_click_pastes_once_across_the_edge(visit):
    page = visit(world := life.World(size=(20, 12), edges="torus"))
    start_paste(page, "4o$3bo!")
    page.mouse.dblclick(*pixel(page, 0, 4), delay=60)
    assert cells(page, world) == {(18, 3), (19, 3), (0, 3), (1, 3), (1, 4)}


@pytest.mark.slow
def test_a_selection_is_dragged_over_other_cells(visit):
    page = visit(world := board(HOOK | {(9, 4)}))
    press(page, "s")
    drag(page, (1, 0), (6, 2))
    drag(page, (2, 1), (9, 4))
    drag(page, (9, 4), (12, 6))
    button(page, "Done").click()
    assert cells(page, world) == {(x + 10, y + 5) for x, y in HOOK} | {(9, 4)}


@pytest.mark.slow
def test_a_doubtful_file_or_dragged_text_does_not_replace_the_world(visit):
    page = visit(world := board(HOOK))
    button(page, "File").click()
    assert page.evaluate(DROP, ["#source", "glider"])  # left to the browser
    for data, doubt in (
        (b"x = 0, y = 0\n!", "no live cells"),
        (b"x=3,y=3\nbo$2bo$2o", "cut short"),
    ):
        file = {"name": "a.rle", "mimeType": "text/plain", "buffer": data}
        page.locator("#file-input").set_input_files(file)
        expect(page.get_by_role("alertdialog")).to_contain_text(doubt)
        press(page, "Enter")
        assert (set(world.pattern), focus_of(page)) == (HOOK, "cells")
    page.evaluate(DROP, ["#cells", "bo$2bo$2o"])
    button(page, "Open anyway").click()
    assert cells(page, world) == {(1, 0), (2, 1), (0, 2), (1, 2)}


@pytest.mark.slow
def test_comments_are_shown_and_copied_as_written(visit):
    page = visit(world := board(), permissions=["clipboard-read", "clipboard-write"])
    rle = "#N Hook\n#O Ann\nx = 4, y = 2, rule = B36/S23\n4o$3bo!\nA note！\n[[ ZOOM 4 ]]\n"
    page.evaluate(DROP, ["#cells", rle])
    shows(page, rule="B36/S23", comments="Hook\nAnn\nA note！\n[[ ZOOM 4 ]]")
    press(page, "Control+c")
    shows(page, message="Copied as RLE.")
    assert page.evaluate("navigator.clipboard.readText()") == rle
    page.evaluate(DROP, ["#cells", "https://catagolue.hatsya.com/object/xq4_153/b38s23"])
    shows(page, rule="B38/S23", population=5)
    assert set(world.pattern) == {(0, 0), (1, 0), (2, 0), (2, 1), (1, 2)}


@pytest.mark.slow
def test_copying_nothing_leaves_the_clipboard(visit):
    page = visit(board(), permissions=["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('mine')")
    press(page, "Control+c")
    shows(page, message="there are no live cells to copy")
    assert page.evaluate("navigator.clipboard.readText()") == "mine"


@pytest.mark.slow
def test_an_unconfirmed_stroke_is_hidden_once_the_server_is_silent_or_gone(visit, server):
    page = visit(world := board(HOOK))
    with simulation_of(world).lock:
        page.mouse.click(*pixel(page, 13, 6))
        expect(page.get_by_text("Waiting for the server")).to_be_visible()
        page.evaluate("new Promise(requestAnimationFrame)")
        assert colour_of(page, 13, 6) == colour_of(page, 9, 9)
    shows(page, population=6)
    expect(page.get_by_text("Waiting for the server")).to_be_hidden()
    server.close()
    expect(page.get_by_text("The server has gone")).to_be_visible()
    drag(page, (3, 8), (6, 8))
    page.evaluate("new Promise(requestAnimationFrame)")
    assert colour_of(page, 3, 8) == colour_of(page, 6, 8) == colour_of(page, 9, 9)


@pytest.mark.slow
def test_the_world_form_suggests_what_fits_and_keeps_what_is_refused(visit):
    wide = life.Pattern.from_numpy([[1, 2] + [0] * 120 + [1]])
    page = visit(world := life.World(wide, "Brian's Brain"))
    shows(page, **{"rule-name": "Brian's Brain"})
    button(page, "World").click()
    size, rule = page.locator("#size-input"), page.locator("#rule-input")
    for edges, suggestion in (("torus", "160x50"), ("sphere", "160x160")):
        page.locator("#edges-input").select_option(edges)
        expect(size).to_have_value(suggestion)
    rule.fill("Life")
    button(page, "Apply").click()
    shows(page, board="160x160 sphere (S160)", population=2, **{"rule-name": "Life"})
    expect(page.locator("#message")).to_contain_text("dropped 1 dying cell")
    page.locator("#edges-input").select_option("torus")
    for entries, mistake in ((("B9", "170x30"), "B9"), (("HighLife", "9x9"), "9x9")):
        for field, text in zip((rule, size), entries, strict=True):
            field.fill(text)
        button(page, "Apply").click()
        expect(page.locator("#message")).to_contain_text(mistake)
        settle(page)
        assert (rule.input_value(), size.input_value()) == entries
        assert page.input_value("#edges-input") == "torus"
    size.fill("170x30")
    button(page, "Apply").click()
    expect(rule).to_have_value("B36/S23")
    assert world.board == "T170,30"
    press(page, "Control+z", "Control+z")
    assert world.pattern == wide


@pytest.mark.slow
def test_keys_alone_draw_select_move_and_paste(visit):
    page = visit(world := board())
    press(page, "Shift+ArrowLeft", "p", "ArrowRight", "ArrowRight", "p", "ArrowDown", "c")
    drawn = {(9, 6), (10, 6), (11, 6), (11, 7)}
    assert set(world.pattern) == drawn
    spoken = page.locator("[aria-live]#announcement")
    expect(spoken).to_contain_text("Column 11, row 7. Alive with 2 neighbours")
    press(page, "v", "ArrowUp", "ArrowLeft")
    expect(spoken).to_contain_text("Selecting. 2 by 2 selected.")
    press(page, "m", "ArrowUp", "ArrowUp", "c")
    moved = {(9, 6), (10, 4), (11, 4), (11, 5)}
    assert set(world.pattern) == moved
    start_paste(page, "2o$o!")
    press(page, *["ArrowLeft"] * 5, "c", "Escape")
    assert set(world.pattern) == moved | {(4, 3), (5, 3), (4, 4)}
    expect(spoken).to_have_text("")


@pytest.mark.slow
def test_the_focus_never_falls_to_the_body(visit):
    page = visit(world := board(HOOK))
    steps = (["c"], "Undo", "BUTTON"), ([], "Redo", "BUTTON"), (["Control+a"], "Done", "cells")
    for keys, name, focus in steps:
        press(page, *keys)
        button(page, name).focus()
        press(page, "Enter")
        assert focus_of(page) == focus
    for close in ("Escape", "Enter"):
        button(page, "World").focus()
        press(page, "Enter", "Tab")
        if close == "Escape":
            page.locator("#rule-input").focus()
        press(page, close)
        assert (focus_of(page), page.locator("aside").is_hidden()) == ("cells", True)
    button(page, "Library").click()
    page.locator("#library-rows button").first.focus()
    page.locator("#search").evaluate(
        "box => { box.value = 'gun'; box.dispatchEvent(new Event('input')); }"
    )
    page.wait_for_function("() => document.activeElement.id === 'cells'")
    button(page, "View").click()
    for target in (page.locator("#trails"), page.get_by_text("Grid lines")):
        target.click()
        press(page, "Space")
    assert (world.generation, page.is_checked("#trails"), page.is_checked("#grid")) == (2, 1, 0)
    press(page, "Escape")
    expect(page.locator("aside")).to_be_hidden()


@pytest.mark.slow
def test_a_long_press_explains_and_a_pinch_reverts_its_first_fingers_stroke(visit):
    page = visit(world := board(HOOK), width=390, has_touch=True)
    press(page, "c", "Control+z", "Escape")
    touch = fingers(page)
    touch("Start", pixel(page, 3, 0))
    expect(page.locator("#hover")).to_contain_text("(3, 0) Dead with 3 neighbours: it is born")
    touch("End")
    expect(page.locator("#hover")).to_be_visible()
    first, second = pixel(page, 6, 8), pixel(page, 15, 8)
    touch("Start", pixel(page, 8, 8))
    touch("Move", first)
    assert (6, 8) in world.pattern
    touch("Start", first, second)
    touch("End")
    assert set(world.pattern) == HOOK
    expect(button(page, "Redo")).to_be_enabled()

"""The page in Chromium, against a real server."""

import gzip

import pytest
from PIL import Image
from playwright.sync_api import expect

import conwaylab as life
from conwaylab.core.rule import StateStyle
from conwaylab.rules.generations import Generations
from conwaylab.world.world import simulation_of
from tests.support import oracle
from tests.support.pages import (
    HOOK,
    board,
    button,
    cells,
    colour_of,
    drag,
    drop_file,
    pixel,
    settle,
    shows,
)


class Painted(Generations):
    colours = (
        StateStyle("dead"),
        StateStyle("live"),
        StateStyle("dying", 0.5),
        StateStyle("live", colour=(10, 200, 30)),
    )


def test_draw_play_go_back_and_reload(visit):
    page = visit(world := board())
    drag(page, (2, 1), (5, 1))
    page.mouse.click(*pixel(page, 5, 2))
    shows(page, population=5)
    assert set(world.pattern) == HOOK
    assert colour_of(page, 5, 2) == colour_of(page, 2, 1) != colour_of(page, 2, 2)
    for key in ("Space", "Space", "Space", "b"):
        page.keyboard.press(key)
    page.reload()
    shows(page, generation=2)
    assert set(world.pattern) == oracle.step(HOOK, 2, size=(20, 12))
    button(page, "Play").click()
    expect(page.locator("#generation")).not_to_have_text("2")
    page.keyboard.press("Enter")
    shows(page, play="Play")
    page.get_by_label("Go to generation").fill("1e4")
    button(page, "Go").click()
    shows(page, generation="10,000")
    page.get_by_label("Timeline").fill("3")
    shows(page, generation=3)
    assert set(world.pattern) == oracle.step(HOOK, 3, size=(20, 12))
    button(page, "Reset").click()
    shows(page, generation=0)
    assert set(world.pattern) == HOOK


@pytest.mark.slow
def test_cut_to_the_clipboard_then_rotate_and_paste(visit):
    page = visit(world := board(HOOK), permissions=["clipboard-read", "clipboard-write"])
    button(page, "Select").click()
    drag(page, (1, 0), (7, 3))
    page.keyboard.press("Control+x")
    shows(page, population=0, message="Copied as RLE.")
    assert "4o$3bo!" in page.evaluate("navigator.clipboard.readText()")
    page.keyboard.press("Control+v")
    expect(page.locator("#arrange-text")).to_have_text("Click to place")
    page.keyboard.press(">")
    page.mouse.click(*pixel(page, 11, 6))
    shows(page, population=5)
    assert set(world.pattern) == {(11, 4), (11, 5), (11, 6), (11, 7), (10, 7)}
    page.keyboard.press("Control+z")
    shows(page, population=0)


@pytest.mark.slow
def test_files_bad_input_and_comments(visit):
    page = visit(world := board(HOOK))
    button(page, "World").click()
    page.locator("#rule-input").fill("<i>nonsense</i>")
    button(page, "Apply").click()
    expect(page.locator("#message")).to_contain_text("<i>nonsense</i>")
    assert (set(world.pattern), world.rule) == (HOOK, "B3/S23")
    data = gzip.compress(b"#C <img src=x>\nx = 0, y = 0, rule = B36/S23\n3o$o!")
    drop_file(page, "a.rle.gz", data)
    shows(page, rule="B36/S23", board="open plane", comments="<img src=x>")
    button(page, "File").click()
    for name in ("RLE", "Macrocell", "PNG", "GIF"):
        with page.expect_download() as download:
            button(page, name).click()
        if name in ("PNG", "GIF"):
            with Image.open(download.value.path()) as picture:
                assert picture.format == name
        else:
            assert life.load(download.value.path()).pattern == world.pattern


@pytest.mark.slow
def test_find_and_replace(visit):
    boat, tub = life.pattern("boat"), life.pattern("tub")
    start = (
        boat.shift(2, 2) | boat.transform("flip-x").shift(12, 6) | life.pattern("block").shift(8, 1)
    )
    page = visit(world := board(start))
    button(page, "Select").click()
    drag(page, (1, 1), (5, 5))
    button(page, "Analyse").click()
    settle(page)
    plain = colour_of(page, 13, 6)
    button(page, "Find copies").click()
    expect(page.locator("#message")).to_have_text("Found 2 copies.")
    settle(page)
    assert colour_of(page, 13, 6) != plain == colour_of(page, 8, 1)
    page.get_by_label("Replace with").fill("tub")
    button(page, "Replace all").click()
    assert cells(page, world) == {
        *tub.shift(2, 2),
        *tub.shift(12, 6),
        (8, 1),
        (9, 1),
        (8, 2),
        (9, 2),
    }
    button(page, "Undo").click()
    assert cells(page, world) == set(start)


@pytest.mark.slow
def test_a_census_card_places_its_object_under_any_rule(visit):
    world = board({(0, 0), (0, 1), (1, 0), (1, 1), (8, 8), (9, 8), (10, 8)}, "B36/S23")
    page = visit(world)
    button(page, "Analyse").click()
    button(page, "Census").click()
    button(page, "Place block").click()
    settle(page)
    expect(page.locator("#message")).to_be_hidden()
    page.mouse.click(*pixel(page, 5, 4))
    assert {(4, 3), (5, 4)} < cells(page, world)
    page = visit(life.World([[1] * 9, [0] * 9, [0] * 9], "B/S2", edges="torus"))
    button(page, "Analyse").click()
    button(page, "Census").click()
    expect(page.locator("#census-rows")).to_contain_text("zz_BOARD")
    expect(page.locator("#census-rows button")).to_have_count(0)


@pytest.mark.slow
def test_library_identify_and_census(visit):
    page = visit(world := board({*life.pattern("loaf").shift(3, 2), (15, 8), (16, 8), (17, 8)}))
    button(page, "Inspect").click()
    page.mouse.click(*pixel(page, 16, 8))
    expect(page.locator("#analysis")).to_contain_text("xp2_7")
    button(page, "Census").click()
    expect(page.locator("#census-rows img")).to_have_count(2)
    expect(page.locator("#census-rows")).to_contain_text("xs7_2596")
    button(page, "Library").click()
    page.get_by_label("Search the library").fill("gosper")
    button(page, "Open Gosper glider gun").click()
    shows(page, population=36)
    assert world.pattern == life.pattern("gosper-glider-gun")


@pytest.mark.slow
def test_hovering_explains_a_cell_and_changes_have_colours(visit):
    page = visit(board(HOOK))
    page.mouse.move(*pixel(page, 3, 0))
    expect(page.locator("#hover")).to_contain_text("(3, 0) Dead with 3 neighbours: it is born")
    page.locator("#changes").evaluate("box => box.click()")
    page.keyboard.press("Space")
    shows(page, generation=1)
    born, died, survivor, empty = (3, 0), (2, 1), (3, 1), (9, 9)
    assert len({colour_of(page, *cell) for cell in (born, died, survivor, empty)}) == 4


@pytest.mark.slow
def test_a_drawn_cell_shows_before_the_server_answers(visit):
    page = visit(world := board(HOOK))
    with simulation_of(world).lock:
        page.mouse.click(*pixel(page, 13, 4))
        page.evaluate("new Promise(requestAnimationFrame)")
        assert colour_of(page, 13, 4) == colour_of(page, 2, 1)
    shows(page, population=6)


@pytest.mark.slow
def test_dying_states_have_colours(visit):
    page = visit(life.World([[0, 1, 2, 3] + [0] * 16] + [[0] * 20] * 11, "B2/S345/C4"))
    assert len({colour_of(page, x, 0) for x in range(4)}) == 4


@pytest.mark.slow
def test_hexagonal_rows_are_staggered_for_drawing_and_for_clicks(visit):
    page = visit(world := board({(10, 10)}, "B2/S34H"))
    # Row 10 starts two cells left of row 6, which is in the middle.
    assert colour_of(page, 8, 10) != colour_of(page, 10, 10) == colour_of(page, 10, 6)
    page.mouse.click(*pixel(page, 6, 2))
    shows(page, population=2)
    assert set(world.pattern) == {(10, 10), (4, 2)}


@pytest.mark.slow
def test_the_wheel_zooms_out_and_back_exactly_far_from_the_origin(visit):
    far = life.Pattern(HOOK).shift(10**40, -(10**30))
    page = visit(world := life.World(far))
    box = page.locator("#cells").bounding_box()
    page.mouse.move(box["x"] + box["width"] // 2 + 30, box["y"] + box["height"] // 2 + 30)
    for turn, scale in ((100, "1:16"), (-100, "24:1")):
        for _ in range(12):
            page.mouse.wheel(0, turn)
            page.evaluate("new Promise(requestAnimationFrame)")
        shows(page, scale=scale)
    page.mouse.down()
    shows(page, population=6)
    assert set(world.pattern - far) == {(10**40 + 5, 3 - 10**30)}


@pytest.mark.slow
def test_a_phone_taps_and_pinches_and_hears_that_the_server_has_gone(visit, server):
    page = visit(world := board(), width=360, has_touch=True)
    assert page.evaluate("document.querySelector('.life').scrollWidth") == 360
    page.touchscreen.tap(*pixel(page, 13, 4))
    shows(page, population=1, scale="18:1")
    touch = page.context.new_cdp_session(page)
    for kind, reach in (("touchStart", 30), ("touchMove", 90), ("touchEnd", 0)):
        points = [{"x": 180 + side * reach, "y": 350, "id": side + 1} for side in (-1, 1) if reach]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator("#scale")).not_to_have_text("18:1")
    assert set(world.pattern) == {(13, 4)}
    server.close()
    expect(page.get_by_text("The server has gone")).to_be_visible()


@pytest.mark.slow
def test_the_rule_says_what_colour_each_state_is(visit):
    page = visit(
        life.World(
            life.Pattern.from_numpy([[1, 2, 3]]), Painted("painted", 4, bytes(512)), size=(20, 12)
        )
    )
    assert colour_of(page, 2, 0) == (10, 200, 30, 255)
    assert len({colour_of(page, x, 0) for x in range(4)}) == 4


@pytest.mark.slow
def test_drawing_while_it_runs(visit):
    page = visit(world := board(rule="B/S012345678"))  # every cell stays as it is drawn
    button(page, "Play").click()
    expect(page.locator("#generation")).not_to_have_text("0")
    drag(page, (2, 1), (5, 1))
    page.mouse.click(*pixel(page, 5, 2))
    shows(page, population=5, play="Pause")
    assert set(world.pattern) == HOOK


@pytest.mark.slow
def test_a_dropped_connection_comes_back(visit):
    page = visit(world := board(HOOK))
    page.evaluate("sockets[0].close()")
    page.wait_for_function("() => sockets[1]?.readyState === 1")
    button(page, "Step").click()
    shows(page, generation=1)
    assert set(world.pattern) == oracle.step(HOOK, size=(20, 12))

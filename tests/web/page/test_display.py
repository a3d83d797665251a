"""The page in Chromium: colours, words, the graph and pictures are true of the world."""

import threading

import numpy as np
import pytest
from PIL import Image, ImageSequence
from playwright.sync_api import expect

import conwaylab as life
from conwaylab.render.recorder import AnimationRecorder
from conwaylab.web import client, reports
from tests.support import oracle
from tests.support.pages import (
    HOOK,
    board,
    button,
    colour_of,
    drag,
    go_to,
    pixel,
    press,
    settle,
    shows,
)

BORN, DIED, SURVIVOR, EMPTY = (3, 0), (2, 1), (3, 1), (9, 9)


def toggle(page, box):
    page.locator(f"#{box}").evaluate("box => box.click()")
    settle(page)


def colours(page, *cells):
    return [colour_of(page, *cell) for cell in cells]


@pytest.mark.slow
def test_births_and_trails_outlast_a_pan_and_a_panel(visit):
    page = visit(board(HOOK))
    for box in ("changes", "trails"):
        toggle(page, box)
    press(page, "Space")
    expected = colours(page, BORN, DIED, SURVIVOR, EMPTY)
    assert len(set(expected)) == 4
    press(page, *["ArrowRight"] * 5, *["ArrowDown"] * 2, *["ArrowLeft"] * 5, *["ArrowUp"] * 2)
    assert colours(page, BORN, DIED, SURVIVOR, EMPTY) == expected
    press(page, "f", "?")
    assert colours(page, BORN, DIED, SURVIVOR, EMPTY) == expected
    press(page, "Escape", "f", *["ArrowLeft"] * 3, "Space", *["ArrowRight"] * 3)
    births = oracle.step(HOOK, 2, size=(20, 12)) - oracle.step(HOOK)
    area = [(x, y) for x in range(7) for y in range(4)]
    assert {cell for cell in area if colour_of(page, *cell) == expected[0]} == births


@pytest.mark.slow
def test_a_drawn_cell_is_never_born_and_no_colour_comes_back_stale(visit):
    page = visit(board(HOOK))
    live, empty = colours(page, SURVIVOR, EMPTY)
    toggle(page, "changes")
    press(page, "Space")
    for cell in ((12, 5), BORN, BORN, SURVIVOR):
        page.mouse.click(*pixel(page, *cell))
        settle(page)
    assert colours(page, (12, 5), BORN, SURVIVOR) == [live, live, empty]
    assert colour_of(page, *DIED) != empty
    press(page, "b", "Space")
    assert colour_of(page, 12, 5) == live
    toggle(page, "changes")
    toggle(page, "trails")
    press(page, "Space")
    assert colour_of(page, 12, 5) not in (live, empty)
    toggle(page, "trails")
    press(page, "Space")
    toggle(page, "trails")
    assert colour_of(page, 12, 5) == empty
    press(page, "r", "Space")
    assert colour_of(page, *DIED) != empty
    press(page, "Control+z")
    assert {colour_of(page, x, y) for x in range(7) for y in range(4)} <= {live, empty}


@pytest.mark.slow
def test_the_explanation_follows_a_drag(visit):
    page = visit(board())
    page.mouse.move(*pixel(page, 2, 3))
    page.mouse.down()
    page.mouse.move(*pixel(page, 7, 3))
    expect(page.locator("#hover")).to_contain_text("(7, 3) Alive with 1 neighbour")


@pytest.mark.slow
def test_the_graph_fills_in_after_a_jump(visit):
    page = visit(life.World(life.pattern("diehard")))
    page.get_by_label("Go to generation").fill("1000")
    button(page, "Go").click()
    line = page.locator("#graph-line")
    page.wait_for_function(
        "line => line.getAttribute('d').split('L').length > 250", arg=line.element_handle()
    )
    points = [each.split(",") for each in line.get_attribute("d")[1:-2].split("L")]
    assert max(int(x) for x, y in points if y != "100") == 1280  # it dies at generation 130


@pytest.mark.slow
def test_an_old_message_or_answer_never_replaces_a_newer_one(visit, monkeypatch):
    may_answer, has_answered, census = threading.Event(), threading.Event(), reports.census

    def slow_census(*found):
        may_answer.wait(60)
        has_answered.set()
        return census(*found)

    monkeypatch.setattr(reports, "census", slow_census)
    page = visit(board(life.pattern("loaf").shift(3, 2)))
    press(page, ">")
    shows(page, message="nothing is selected")
    button(page, "Analyse").click()
    button(page, "Census").click()
    expect(page.locator("#message")).to_be_hidden()
    press(page, "Delete")
    shows(page, analysis="Working…")
    button(page, "Identify").click()
    expect(page.locator("#analysis")).to_contain_text("xs7_2596")
    may_answer.set()
    has_answered.wait(0.5)  # unless the newer question has cancelled it
    press(page, "f", "f")
    expect(page.locator("#analysis")).to_contain_text("xs7_2596")
    button(page, "Clear").click()
    shows(page, analysis="")


def pictures(page, format, area):
    page.locator("#area").select_option(area)
    with page.expect_download() as download:
        button(page, format).click()
    with Image.open(download.value.path()) as image:
        return [np.array(frame.convert("L")) < 100 for frame in ImageSequence.Iterator(image)]


@pytest.mark.slow
def test_pictures_show_the_view_the_selection_or_everything(visit):
    page = visit(life.World(life.Pattern(HOOK | {(17, 10), (18, 10), (19, 10)}), size=(20, 12)))
    press(page, "s")
    drag(page, (1, 0), (7, 3))
    button(page, "File").click()
    page.locator("#gif-length").fill("1")
    for format, count in (("PNG", 1), ("GIF", 2)):
        frames = pictures(page, format, "selection")
        assert [frame.shape for frame in frames] == [(4 * 24, 7 * 24)] * count
        for generation, frame in enumerate(frames):
            expected = {(x - 1, y) for x, y in oracle.step(HOOK, generation)}
            assert oracle.cells_of(frame[12::24, 12::24]) == expected
    page = visit(world := life.World(life.pattern("gosper-glider-gun")), width=1500)
    go_to(page, 10**6)
    button(page, "File").click()
    (view,), (whole,) = (pictures(page, "PNG", area) for area in ("view", "all"))
    assert len(whole) > 3000
    side = next(side for side in range(24, 1, -1) if not (np.array(view.shape) % side).any())
    gun = oracle.normalised(set(world.pattern.crop((0, 0, 36, 9))))
    assert gun <= oracle.normalised(oracle.cells_of(view[side // 2 :: side, side // 2 :: side]))


@pytest.mark.slow
def test_a_jump_colours_no_births_deaths_or_old_trails(visit):
    page = visit(world := board(HOOK))
    plain = set(colours(page, SURVIVOR, EMPTY))
    area = [(x, y) for x in range(8) for y in range(5)]
    toggle(page, "changes")
    go_to(page, 2)
    assert set(colours(page, *area)) == plain
    toggle(page, "trails")
    go_to(page, 1000)
    assert set(colours(page, *area)) <= plain
    assert set(world.pattern) == oracle.step(HOOK, 1000, size=(20, 12))


@pytest.mark.slow
def test_a_gif_has_the_timelines_later_edits(visit):
    page = visit(board(HOOK))
    go_to(page, 2)
    drag(page, (12, 8), (14, 8))
    go_to(page, 0)
    button(page, "File").click()
    page.locator("#gif-length").fill("3")
    edited = oracle.step(HOOK, 2, size=(20, 12)) | {(12, 8), (13, 8), (14, 8)}
    expected = [HOOK, oracle.step(HOOK), edited, oracle.step(edited, size=(20, 12))]
    frames = pictures(page, "GIF", "view")
    assert [oracle.cells_of(frame[12::24, 12::24]) for frame in frames] == expected


@pytest.mark.slow
def test_a_slow_download_shows_its_progress(visit, monkeypatch):
    may_finish, to_bytes = threading.Event(), AnimationRecorder.to_bytes

    def slow_to_bytes(*arguments):
        may_finish.wait(60)
        return to_bytes(*arguments)

    monkeypatch.setattr(AnimationRecorder, "to_bytes", slow_to_bytes)
    monkeypatch.setattr(client, "_PROGRESS_INTERVAL_SECONDS", 0)
    page = visit(board(HOOK))
    button(page, "File").click()
    with page.expect_download():
        button(page, "GIF").click()
        press(page, "Space")
        shows(page, progress="Making the GIF file… 49%")
        may_finish.set()
    expect(page.locator("#progress")).to_be_hidden()
    page.locator("#area").select_option("selection")
    button(page, "PNG").click()
    shows(page, message="nothing is selected", progress="")


@pytest.mark.slow
def test_a_selection_across_a_torus_is_marked_and_grabbed_on_both_sides(visit):
    page = visit(world := life.World(life.Pattern(HOOK), size=(20, 12), edges="torus"))
    plain = colour_of(page, *EMPTY)
    press(page, "Control+a", "s")
    drag(page, (3, 1), (19, 11))
    settle(page)
    moved = {(18, 11), (19, 11), (0, 11), (1, 11), (1, 0)}
    around = [(x, y) for x in (17, 18, 19, 0, 1, 2) for y in (10, 11, 0, 1)]
    marked = {cell for cell in around if colour_of(page, *cell) != plain}
    assert (set(world.pattern), marked) == (moved, moved | {(18, 0), (19, 0), (0, 0)})
    drag(page, (1, 0), (5, 2))
    settle(page)
    assert set(world.pattern) == HOOK

"""The page in Chromium: an analysis says which cells it is about, and goes when they change."""

import pytest
from playwright.sync_api import expect

import conwaylab as life
from tests.support import oracle
from tests.support.pages import board, button, colour_of, drag, pixel, press, settle, shows
from tests.support.players import GLIDER

pytestmark = pytest.mark.slow

BLOCK = {(15, 2), (16, 2), (15, 3), (16, 3)}


def identify(page):
    button(page, "Identify").click()
    expect(page.locator("#analysis")).to_contain_text("as it was at generation")


def test_an_answer_outlasts_steps_but_no_edit_rule_or_undo(visit):
    page = visit(board(BLOCK))
    button(page, "Analyse").click()
    identify(page)
    press(page, "Space", "b", "Control+a", "Escape", "Escape")
    button(page, "Analyse").click()
    expect(page.locator("#analysis")).to_contain_text("xs4_33")
    page.mouse.click(*pixel(page, 3, 9))
    shows(page, analysis="")
    identify(page)
    press(page, "Control+z")
    shows(page, analysis="")
    button(page, "Census").click()
    expect(page.locator("#census-rows li")).to_have_count(1)
    button(page, "World").click()
    page.locator("#rule-input").fill("Seeds")
    button(page, "Apply").click()
    shows(page, analysis="", **{"census-rows": ""})


def test_an_answer_says_whether_it_is_about_a_selection(visit):
    page = visit(board(BLOCK | {(3, 8), (4, 8), (5, 8)}))
    press(page, "Space")
    button(page, "Analyse").click()
    button(page, "Census").click()
    answer = page.locator("#analysis")
    expect(answer).to_contain_text("The whole pattern, as it was at generation 1: 2 objects")
    press(page, "s")
    drag(page, (13, 0), (18, 5))
    button(page, "Census").click()
    expect(answer).to_contain_text("Only the selection, as it was at generation 1: 1 object")


def test_inspect_marks_its_object_as_that_moves(visit):
    page = visit(life.World(life.Pattern(GLIDER | BLOCK), size=(20, 12), edges="torus"))
    button(page, "Analyse").click()
    settle(page)
    plain = {colour_of(page, 15, 2), colour_of(page, 0, 0)}

    def marked():
        settle(page)
        area = [(x, y) for x in (*range(4, 10), 15) for y in range(2, 10)]
        return {cell for cell in area if colour_of(page, *cell) not in plain}

    button(page, "Inspect").click()
    page.mouse.click(*pixel(page, 7, 7))
    expect(page.locator("#analysis")).to_contain_text("The object at (7, 7)")
    assert marked() == GLIDER
    press(page, *["Space"] * 5)
    assert marked() == oracle.step(GLIDER, 5)
    button(page, "View").click()
    assert marked() == set()
    button(page, "Analyse").click()
    press(page, "b")
    assert marked() == oracle.step(GLIDER, 4)
    identify(page)
    assert marked() == set()

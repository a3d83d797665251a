"""Drawing in any state, and seeing a long neighbourhood, in the page."""

import pytest
from playwright.sync_api import expect

import conwaylab as life
from tests.support.pages import board, button, colour_of, drag, pixel, press, settle, shows

CROSS = "R2,C2,S1,B2,N+"
NAMED = """@RULE Named
@TABLE
n_states:3
neighborhood:Moore
symmetries:none
@NAMES
2 <img src=x onerror=alert(1)>\x07
"""


@pytest.mark.slow
def test_the_page_draws_in_the_chosen_state(visit):
    page = visit(world := board(rule="WireWorld"))
    button(page, "3 wire").click()
    drag(page, (2, 3), (6, 3))
    press(page, "1")
    page.mouse.click(*pixel(page, 3, 3))
    press(page, ".")
    expect(button(page, "2 electron tail")).to_have_attribute("aria-pressed", "true")
    for x in (2, 6, 6):  # a cell that is in that state already is erased
        page.mouse.click(*pixel(page, x, 3))
        settle(page)
    press(page, "Space")
    assert world.to_numpy((2, 3, 5, 1)).tolist() == [[3, 2, 1, 3, 0]]
    colours = [colour_of(page, x, 3)[:3] for x in (3, 4, 5, 6)]
    assert colours == [(255, 255, 255), (60, 150, 255), (240, 140, 30), (32, 34, 40)]


@pytest.mark.slow
def test_the_palette_follows_the_rule_and_its_names_stay_text(visit):
    page = visit(world := board())
    expect(page.locator("#palette")).to_be_hidden()
    button(page, "File").click()
    for text, states in (
        ("x = 2, y = 1, rule = LifeHistory\nCD!", 7),
        (f"x = 1, y = 1, rule = Named\nB!\n{NAMED}", 3),
    ):
        page.locator("#source").fill(text)
        button(page, "Open").click()
        expect(page.locator("#palette button")).to_have_count(states)
        expect(page.locator("#palette [aria-pressed=true] b")).to_have_text("1")
        page.locator("#palette button").last.click()
    shows(page, rule="Named")
    assert world[0, 0] == 2
    expect(page.locator("#palette button").last).to_contain_text("<img src=x")
    expect(page.locator("#palette img")).to_have_count(0)


@pytest.mark.slow
def test_the_page_shows_a_long_neighbourhood(visit):
    page = visit(life.World(None, CROSS, size=(20, 12), edges="torus"))
    background = colour_of(page, 9, 9)
    page.mouse.move(*pixel(page, 1, 4))
    expect(page.locator("#hover")).to_contain_text("Dead with 0 live cells in range 2")
    settle(page)
    tinted = {
        (x, y)
        for x in (18, 19, 0, 1, 2, 3, 4)
        for y in range(1, 8)
        if colour_of(page, x, y) != background
    }
    assert tinted == {(19, 4), (0, 4), (2, 4), (3, 4), (1, 2), (1, 3), (1, 5), (1, 6)}

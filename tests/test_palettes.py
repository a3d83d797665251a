"""Drawing in any state, and seeing a long neighbourhood, in the page and in the terminal."""

import numpy as np
from pages import board, button, colour_of, drag, pixel, press, settle, shows
from playwright.sync_api import expect

import conwaylab as life
from conwaylab.core.bitmap import Rect
from conwaylab.player.player import Player
from conwaylab.terminal import glyphs
from conwaylab.terminal.controls import Controls
from conwaylab.terminal.screen import screen_lines
from conwaylab.terminal.view import TerminalView

CROSS = "R2,C2,S1,B2,N+"
NAMED = """@RULE Named
@TABLE
n_states:3
neighborhood:Moore
symmetries:none
@NAMES
2 <img src=x onerror=alert(1)>\x07
"""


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


def test_the_page_shows_a_long_neighbourhood(visit):
    page = visit(life.World(None, CROSS, size=(20, 12), edges="torus"))
    paper = colour_of(page, 9, 9)
    page.mouse.move(*pixel(page, 1, 4))
    expect(page.locator("#hover")).to_contain_text("Dead with 0 live cells in range 2")
    settle(page)
    tinted = {
        (x, y)
        for x in (18, 19, 0, 1, 2, 3, 4)
        for y in range(1, 8)
        if colour_of(page, x, y) != paper
    }
    assert tinted == {(19, 4), (0, 4), (2, 4), (3, 4), (1, 2), (1, 3), (1, 5), (1, 6)}


def terminal(world, keys):
    player = Player(world)
    controls = Controls(player, TerminalView(player, "ascii"), print)
    controls.view.resize(20, 12)
    for key in keys:
        controls.press(key)
    return controls


def test_the_terminal_draws_in_the_chosen_state():
    world = board(rule="WireWorld")
    controls = terminal(world, [*"3dl,dlz", "up", "enter", "d"])
    assert world.pattern.to_numpy().tolist() == [[3, 2, 1]]
    assert "Z: state 1 (electron head)" in screen_lines(controls, 99, 14)[-1].text
    controls.press("z")
    lines = [line.text.split(maxsplit=1)[1].strip() for line in screen_lines(controls, 40, 14)[:4]]
    assert lines == ["0  empty", "▶   1  electron head", "2  electron tail", "3  wire"]


def test_the_terminal_shows_a_long_neighbourhood_and_a_light_background():
    controls = terminal(board(rule=CROSS), "e")
    (x, y), window = controls.cursor.cell, controls.player.viewport.window
    assert window == Rect(0, 0, 20, 12)
    shown = np.argwhere(
        controls.view.draw(None, controls.explained_cell).background == glyphs.NEIGHBOUR
    )
    assert {(column - x, row - y) for row, column in shown.tolist()} == {
        offset for n in (-2, -1, 1, 2) for offset in ((n, 0), (0, n))
    }
    paper = terminal(board(rule="Langtons-Ant"), "").view.draw(None).background
    assert {glyphs.PALETTE[index] for index in paper.ravel()} == {(255, 255, 255)}

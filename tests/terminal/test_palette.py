"""Drawing in any state, and seeing a long neighbourhood, in the terminal."""

import numpy as np

from conwaylab.core.bitmap import Rect
from conwaylab.player.player import Player
from conwaylab.terminal import glyphs
from conwaylab.terminal.controls import Controls
from conwaylab.terminal.screen import screen_lines
from conwaylab.terminal.view import TerminalView
from tests.support.pages import board

CROSS = "R2,C2,S1,B2,N+"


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
    background = terminal(board(rule="Langtons-Ant"), "").view.draw(None).background
    assert {glyphs.PALETTE[index] for index in background.ravel()} == {(255, 255, 255)}

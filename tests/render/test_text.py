import numpy as np
import pytest

import conwaylab as life
from conwaylab.render.text import STYLES, draw_cells, draw_world, generation_heading, text_size
from conwaylab.world.world import simulation_of
from tests.support.oracle import cells_of, soup

STATES = np.array([[1, 0, 0], [1, 1, 0]], np.uint8)


@pytest.mark.parametrize(
    ("style", "lines"),
    [
        ("circles", ["● ○ ○", "● ● ○"]),
        ("ascii", ["O--", "OO-"]),
        ("blocks", ["█▄ "]),
        ("braille", ["⠓⠀"]),
        (
            "boxed",
            ["┌───┬───┬───┐", "│ ● │ ○ │ ○ │", "├───┼───┼───┤", "│ ● │ ● │ ○ │", "└───┴───┴───┘"],
        ),
    ],
)
def test_each_style(style, lines):
    assert draw_cells(STATES, style).split("\n") == lines
    assert text_size(3, 2, style) == (len(lines[0]), len(lines))


def test_braille_dots_follow_unicode():
    dots = [draw_cells(np.eye(8, dtype=np.uint8)[n].reshape(4, 2), "braille") for n in range(8)]
    assert "".join(dots) == "⠁⠈⠂⠐⠄⠠⡀⢀"


def test_dying_cells_have_their_own_symbol():
    states = np.array([[0, 1, 2, 200]], np.uint8)
    assert draw_cells(states, "circles") == "○ ● ◐ ◐"
    assert draw_cells(states, "ascii") == "-O%%"
    assert draw_cells(states, "blocks") == " ▀░░"


@pytest.mark.parametrize("style", ["circles", "boxed", "ascii"])
@pytest.mark.parametrize("cells", [soup(1, 7, 4), {(5, 1)}, set()])
def test_a_printed_generation_reads_back(style, cells):
    world = life.World(life.Pattern(cells), size=(7, 4), generation=3)
    simulation = simulation_of(world)
    read = life.loads(f"{generation_heading(simulation)}\n{draw_world(simulation, style, None)[0]}")
    assert (cells_of(read.to_numpy()), read.size, read.generation) == (cells, (7, 4), 3)


def test_heading():
    cells = life.Pattern([(0, 0), (3, 1)])
    on_board, on_plane = life.World(cells, size=(5, 4)), life.World(cells, generation=7)
    assert generation_heading(simulation_of(on_board)) == "Generation 0: 2 of 20 cells alive"
    assert generation_heading(simulation_of(on_plane)) == "Generation 7: 2 cells alive"


@pytest.mark.parametrize(
    ("fit", "style", "zoom"),
    [
        ((39, 12), "circles", 0),
        ((38, 12), "blocks", 0),
        ((19, 12), "braille", 0),
        ((5, 2), "braille", 1),
    ],
)
def test_the_most_readable_style_that_fits_is_chosen(fit, style, zoom):
    world = life.World(life.Pattern(soup(2, 20, 12)), size=(20, 12))
    cells = world.raster((0, 0, 20 >> zoom, 12 >> zoom), zoom)
    assert draw_world(simulation_of(world), None, fit) == (draw_cells(cells, style), zoom)


def test_a_vast_pattern_is_scaled_down_or_refused():
    world = life.World(life.Pattern([(0, 0), (2**100, 2**99)]))
    assert draw_world(simulation_of(world), "ascii", (5, 9)) == ("O----\n-----\n----O", 98)
    with pytest.raises(life.LifeError, match="too many to draw"):
        draw_world(simulation_of(world), "braille", None)


@pytest.mark.parametrize("style", STYLES)
def test_no_room_still_shows_life(style):
    world = life.World(life.Pattern([(-900, -4), (70, 300)]))
    assert draw_world(simulation_of(world), style, (1, 1))[0].strip(" ⠀○-")


def test_an_empty_plane_and_an_unknown_style():
    assert draw_world(simulation_of(life.World()), None, (80, 24)) == ("", 0)
    with pytest.raises(life.LifeError, match="unknown style"):
        draw_world(simulation_of(life.World()), "fancy", None)

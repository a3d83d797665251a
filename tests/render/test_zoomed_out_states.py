"""A pixel that stands for many cells shows a state that one of them has, and a live one first."""

import io
import random

import numpy as np
import pytest
from PIL import Image

import conwaylab as life
from conwaylab.core.bitmap import Rect
from conwaylab.player.player import Player
from conwaylab.player.recent_works import scale_to_fit
from conwaylab.render.colours import LIGHT_THEME
from conwaylab.render.image import png_bytes, thumbnail_png
from conwaylab.render.painter import Crop
from conwaylab.render.svg import svg_bytes
from conwaylab.render.text import draw_world
from conwaylab.terminal import glyphs
from conwaylab.terminal.view import TerminalView
from conwaylab.world.world import simulation_of
from tests.support import oracle
from tests.support.family_oracles import random_states
from tests.support.players import GLIDER

LIVE_STATES = {
    "Life": {1},
    "Brian's Brain": {1},
    "345/2/5": {1},
    "345/2/256": {1},
    "LifeHistory": {1, 3, 5},
    "LifeSuper": set(range(1, 26, 2)),
    "LifeInvestigator": {1, 2, 4, 6, 8, 10, 12, 15, 16, 17, 19},
    "WireWorld": {1, 2, 3},
    "R2,C4,S2-3,B3": {1},
}
ZOOMS = [0, 1, 2, 3, 4, 5, 7, 12, 70]


def expected_picture(world, view, zoom):
    """Choose each pixel's state cell by cell."""
    live = next(states for rule, states in LIVE_STATES.items() if same_rule(rule, world))
    left, top, _, _ = world.bounds
    states, squares = world.to_numpy(world.bounds), {}
    for x, y in oracle.cells_of(states):
        square = ((left + x) >> zoom) - view.x, ((top + y) >> zoom) - view.y
        squares.setdefault(square, set()).add(int(states[y, x]))
    picture = np.zeros((view.height, view.width), np.uint8)
    for (x, y), present in squares.items():
        if 0 <= x < view.width and 0 <= y < view.height:
            picture[y, x] = min(present & live or present)
    return picture


def same_rule(name, world):
    return life.World(rule=name).rule == world.rule


def scattered(rule, corner, **options):
    """Return a world of random states, with a part that has no cell in state 1."""
    count = simulation_of(life.World(rule=rule)).rule.states
    states = random_states(random.Random(1), count, 91, 53, empty=0.93)
    states[:, 30:][states[:, 30:] == 1] = 0
    return life.World(life.Pattern.from_numpy(states).shift(*corner), rule, **options)


def check_every_zoom(world):
    x, y, _, _ = world.copy().bounds
    for zoom in ZOOMS:
        for view in (Rect(x, y, 97, 59).zoom_out(zoom), Rect((x >> zoom) + 1, y >> zoom, 19, 7)):
            world.step(0 if world.generation == 0 else 1)  # A step leaves the cells in the engine.
            picture = simulation_of(world).state_raster(view, zoom)
            assert np.array_equal(picture, expected_picture(world, view, zoom))
            assert not zoom or np.array_equal(world.raster(view, zoom), picture != 0)


@pytest.mark.parametrize("rule", LIVE_STATES)
@pytest.mark.parametrize("corner", [(-37, -5), (2**80 + 3, 11)])
def test_a_pattern_at_every_zoom(rule, corner):
    check_every_zoom(scattered(rule, corner))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "options"),
    [
        *((rule, {"engine": "grid", "size": (101, 67)}) for rule in LIVE_STATES if "," not in rule),
        *(("LifeHistory", {"engine": name}) for name in ("grid", "tiles", "hashlife", "auto")),
        ("345/2/5", {"engine": "tiles"}),
        ("WireWorld", {"engine": "hashlife"}),
        ("R2,C4,S2-3,B3", {}),
    ],
)
def test_each_engine_at_every_zoom(rule, options):
    world = scattered(rule, (5, 3) if "size" in options else (-37, -5), **options)
    world.paste(life.Pattern(oracle.soup(1, 20, 15, at=(9, 7))))
    check_every_zoom(world.step())


@pytest.mark.slow
def test_the_gpu_tells_dying_cells_from_live_ones(each_gpu):
    world = scattered("345/2/5", (5, 3), size=(101, 67), engine="gpu")
    for zoom in (1, 3, 6):
        view = Rect(0, 0, 101, 67).zoom_out(zoom)
        picture = simulation_of(world.step()).state_raster(view, zoom)
        assert np.array_equal(picture, np.minimum(expected_picture(world, view, zoom), 2))


def test_an_empty_world_and_an_empty_view():
    simulation = simulation_of(life.World(rule="LifeHistory"))
    for zoom in ZOOMS:
        assert simulation.state_raster(Rect(-1, -1, 3, 2), zoom).tolist() == [[0, 0, 0]] * 2
        assert simulation.state_raster(Rect(0, 0, 0, 0), zoom).shape == (0, 0)


def glider_with_trail(length):
    trail = life.Pattern.from_numpy([[2] * length]).shift(-length, 6)
    return life.World(trail | GLIDER, "LifeHistory")


def test_pictures_draw_a_trail_in_its_own_colour():
    world = glider_with_trail(9000)
    document = simulation_of(world).document()
    palette = np.array([LIGHT_THEME.colour(style) for style in document.rule.colours])
    area = Rect(-40, 0, 56, 12)
    picture = Image.open(io.BytesIO(png_bytes(document, crop=Crop(area, 2)))).convert("RGB")
    assert np.array_equal(picture, palette[expected_picture(world, area.zoom_out(2), 2)])
    thumbnail = Image.open(io.BytesIO(thumbnail_png(world.pattern, document.rule))).convert("RGB")
    counts = {colour: count for count, colour in thumbnail.getcolors()}
    assert counts[0, 255, 0] == 1 < counts[0, 0, 128]
    assert b'fill="#000080"' in svg_bytes(document)


def test_a_gif_and_a_saved_works_picture_draw_a_trail_in_its_own_colour(tmp_path):
    life.animate(world := glider_with_trail(9000), tmp_path / "a.gif", 1)
    with Image.open(tmp_path / "a.gif") as gif:
        counts = {colour: count for count, colour in gif.convert("RGB").getcolors()}
    assert counts[0, 255, 0] < 4 < counts[0, 0, 128]
    states = scale_to_fit(simulation_of(world).document(), 64, 64)
    assert states.tolist() == [[2] * 35 + [1]]


def test_scaled_down_text_tells_dying_cells_from_live_ones():
    world = life.World(life.Pattern.from_numpy([[2, 3, 0, 0, 3, 1, 0, 3]]), "Star Wars")
    assert draw_world(simulation_of(world), "ascii", (4, 1)) == ("%-O%", 1)


def test_a_braille_character_takes_the_colour_of_its_live_cells():
    player = Player(world := glider_with_trail(300))
    world[7, 5] = world[20, 6] = 2
    view = TerminalView(player, "braille")
    view.resize(20, 6)
    assert player.viewport.zoom
    states = expected_picture(world, player.viewport.window, player.viewport.zoom)
    _, live, trail, *_ = glyphs.state_colours(player.simulation.rule)
    colours = view.draw(None).foreground
    with_live, with_trail = (
        {(x // 2, y // 4) for x, y in oracle.cells_of(states == state)} for state in (1, 2)
    )
    assert with_live & with_trail
    assert oracle.cells_of(colours == live) == with_live
    assert oracle.cells_of(colours == trail) == with_trail - with_live

"""The terminal obeys a pattern's LifeViewer script."""

import pytest

import conwaylab as life
from conwaylab.terminal.app import PlayerApp
from tests.support.oracle import step
from tests.support.terminal import asynchronous, screen, type_keys, until

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}


def post(commands):
    return f"#C [[ {commands} ]]\nx = 3, y = 3\nbo$2bo$3o!"


def shown(app):
    rows = screen(app)[:-2]
    return {(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "O"}


@asynchronous
async def test_a_tracked_glider_stays_in_place_and_the_style_overrules_zoom():
    world = life.loads(post("AUTOSTART X 2 Y 1 ZOOM -8 STEP 7 STOP 42 TRACK 1/4 1/4"))
    app = PlayerApp(world, "ascii")
    async with app.run_test(size=(12, 10)) as pilot:
        await until(lambda: world.generation == 42 and "Paused" in screen(app)[-1])
        # The middle of the 12x8 view has moved from (3, 2) to (13.5, 12.5).
        assert shown(app) == {(x - 7, y - 8) for x, y in step(GLIDER, 42)}
        await type_keys(pilot, "r")
        assert shown(app) == {(x + 3, y + 2) for x, y in GLIDER}


@pytest.mark.parametrize(
    ("commands", "delay", "hints"),
    [
        ("ZOOM 16 GPS 7", None, "Paused · 7 gen/s · blocks"),
        ("ZOOM 2", None, "Paused · 20 gen/s · braille 1:4"),
        ("AUTOFIT", None, "Paused · 20 gen/s · squares · following"),
        ("ZOOM 64 GPS 7", 9, "Running · 9 s/gen · large"),
    ],
)
@asynchronous
async def test_the_zoom_and_the_speed(commands, delay, hints):
    app = PlayerApp(life.loads(post(commands)), delay=delay)
    async with app.run_test() as pilot:
        await pilot.pause()
        await until(lambda: screen(app)[-1].startswith(hints[:6]))
        assert screen(app)[-1].startswith(hints)

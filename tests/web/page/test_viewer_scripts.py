"""The page in Chromium obeys a pattern's LifeViewer script."""

import pytest

import conwaylab as life
from tests.support import oracle
from tests.support.pages import board, cells, drop_file, press, settle, shows

pytestmark = pytest.mark.slow

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
POST = """x = 3, y = 3, rule = B3/S23
bo$2bo$3o!
#C [[ AUTOSTART X 5 Y -3 ZOOM 16
#C STEP 7 STOP 100 TRACK 1/4 1/4 ]]
"""
# This returns the brightness in the middle of each 16-pixel square near the canvas's middle.
READ_SQUARES = """canvas => {
    const squares = [], context = canvas.getContext("2d");
    for (let y = -8; y < 8; y++) for (let x = -8; x < 8; x++) {
        const left = (canvas.width >> 1) + 16 * x + 8, top = (canvas.height >> 1) + 16 * y + 8;
        squares.push([x, y, context.getImageData(left, top, 1, 1).data[1]]);
    }
    return squares;
}"""
GLIDER_ON_SCREEN = {(x - 6, y + 2) for x, y in GLIDER}  # X and Y put (6, -2) in the middle.


def painted(page):
    """Return the squares that differ from the background, counted from the canvas's middle."""
    settle(page)
    squares = page.locator("#cells").evaluate(READ_SQUARES)
    return {(x, y) for x, y, brightness in squares if abs(brightness - squares[0][2]) > 64}


@pytest.mark.parametrize("is_dropped", [False, True])
def test_a_post_plays_to_its_stop_with_the_glider_in_place(visit, is_dropped):
    world = board() if is_dropped else life.loads(POST)
    page = visit(world)
    if is_dropped:
        drop_file(page, "post.rle", POST.encode())
    shows(page, generation=100, play="Play", **{"speed-label": "7 gen/frame"})
    assert cells(page, world) == oracle.step(GLIDER, 100)
    assert painted(page) == GLIDER_ON_SCREEN
    press(page, "r")
    assert (world.generation, painted(page)) == (0, GLIDER_ON_SCREEN)

"""The editor's page in Firefox."""

import pytest

from conwaylab.web.server import running_server
from tests.support import oracle
from tests.support.pages import HOOK, board

CONTROL = "\ue009"


@pytest.mark.slow
def test_draw_step_copy_and_paste(firefox):
    with running_server(world := board()) as address:
        firefox.goto(address)
        firefox.shows("population", "0")
        firefox.drag((2, 1), (5, 1))
        firefox.drag((5, 2), (5, 2))
        firefox.shows("population", "5")
        assert set(world.pattern) == HOOK
        firefox.press(" ")
        firefox.shows("generation", "1")
        stepped = oracle.step(HOOK)
        assert set(world.pattern) == stepped
        firefox.press("s")
        firefox.drag((1, 0), (8, 4))
        firefox.press(CONTROL, "c")
        firefox.shows("message", "Copied as RLE.")
        firefox.press(CONTROL, "v")
        firefox.shows("arrange-text", "Click to place")
        firefox.drag((12, 7), (12, 7))
        firefox.shows("population", str(2 * len(stepped)))
        assert set(world.pattern) == stepped | {(x + 8, y + 6) for x, y in stepped}

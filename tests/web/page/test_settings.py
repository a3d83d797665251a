"""The page in Chromium: changing the rule or the board, and what a zoomed-out board shows."""

from collections import Counter

import pytest
from playwright.sync_api import expect

import conwaylab as life
from tests.support import oracle
from tests.support.pages import HOOK, board, button, cells, press, settle, shows
from tests.support.players import GLIDER

pytestmark = pytest.mark.slow

HISTORY_LIVE, HISTORY_ENVELOPE = (0, 255, 0), (0, 0, 128)
READ_CANVAS = """canvas => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const counts = {};
    for (const pixel of new Uint32Array(data.buffer)) counts[pixel] = (counts[pixel] ?? 0) + 1;
    return counts;
}"""


def pixel_counts(page):
    counts = page.locator("#cells").evaluate(READ_CANVAS)
    return Counter({tuple(int(key).to_bytes(4, "little")[:3]): n for key, n in counts.items()})


def apply(page, **fields):
    if page.locator("#settings").is_hidden():
        button(page, "World").click()
    for name, text in fields.items():
        page.locator(f"#{name}-input").fill(text)
    button(page, "Apply").click()
    settle(page)


def test_zoomed_out_only_the_glider_looks_alive_and_not_its_envelope(visit):
    page = visit(life.World(GLIDER, "LifeHistory").step(8000))
    for key in ("f", "Space", "["):
        press(page, key)
        counts = pixel_counts(page)
        assert 1 <= counts[HISTORY_LIVE] <= 4
        assert counts[HISTORY_ENVELOPE] > 200


def test_dying_cells_do_not_come_alive_under_lifehistory(visit):
    world = life.World(life.Pattern.from_numpy([[1, 2, 3], [3, 0, 1]]), "Star Wars", size=(20, 12))
    page = visit(world)
    apply(page, rule="LifeHistory")
    shows(page, rule="LifeHistory", population=2)
    expect(page.locator("#message")).to_contain_text("dropped 3 dying cells")
    assert world.to_numpy((0, 0, 3, 2)).tolist() == [[1, 0, 0], [0, 0, 1]]


def test_a_glider_across_a_corner_flies_on_when_the_torus_is_enlarged(visit):
    split = {((x + 13) % 20, (y + 5) % 12) for x, y in GLIDER}
    page = visit(world := life.World(split, size=(20, 12), edges="torus"))
    apply(page, size="40x30")
    shows(page, board="40x30 torus")
    whole = cells(page, world)
    assert oracle.normalised(whole) == oracle.normalised(GLIDER)
    press(page, "Escape", *["Space"] * 4)
    assert cells(page, world) == oracle.step(whole, 4)


def test_a_mistyped_rule_gets_a_suggestion(visit):
    page = visit(world := board(HOOK))
    for typed, meant in (
        ("HigLife", "HighLife"),
        ("Wirewolrd", "WireWorld"),
        ("B3\\S23", "B3/S23"),
    ):
        apply(page, rule=typed)
        expect(page.locator("#message")).to_contain_text(f"did you mean '{meant}'?")
        expect(page.locator("#message")).not_to_contain_text("CONWAYLAB_RULES")
    assert (world.rule, set(world)) == ("B3/S23", HOOK)


def test_a_torus_too_large_to_step_is_refused_at_once(visit):
    page = visit(world := life.World(HOOK, size=(20, 12), edges="torus"))
    apply(page, size="10000000x9000000")
    expect(page.locator("#message")).to_contain_text("cannot step a 10000000x9000000 torus")
    expect(page.locator("#message")).to_contain_text("of memory")
    shows(page, board="20x12 torus")
    press(page, "Escape", "Space")
    assert cells(page, world) == oracle.step(HOOK, size=(20, 12), torus=True)

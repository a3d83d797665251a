"""The page in Chromium: input that is partly wrong, or needs a choice, is not simply refused."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

import conwaylab as life
from tests.support.pages import HOOK, board, button, cells, drag, drop_file, press, shows

pytestmark = pytest.mark.slow

# Under this rule, every cell moves one place to the right.
DRIFT = b"""@RULE Drift
@TABLE
n_states:2
neighborhood:vonNeumann
symmetries:none
0,0,0,0,1,1
1,0,0,0,0,0
"""


def apply_rule(page, name):
    page.locator("#rule-input").fill(name)
    button(page, "Apply").click()


def test_replace_all_leaves_the_copies_that_would_cross_a_dead_edge(visit):
    block, pond = life.pattern("block"), life.pattern("pond")
    at_edges = block.shift(0, 5) | block.shift(9, 10) | block.shift(18, 3)
    page = visit(world := board(block.shift(5, 1) | block.shift(17, 9) | at_edges))
    press(page, "s")
    drag(page, (4, 0), (7, 3))
    button(page, "Analyse").click()
    page.get_by_label("Replace with").fill("pond")
    button(page, "Replace all").click()
    report = "Replaced 2 copies. Left 3 copies whose replacement would not fit on the board."
    shows(page, message=report)
    assert cells(page, world) == {*pond.shift(4, 0), *pond.shift(16, 8), *at_edges}


@pytest.mark.parametrize("answer", ["Open anyway", "Keep my world"])
def test_a_dropped_rule_file_can_be_named_after_other_rules(visit, answer):
    page = visit(world := board(HOOK))
    drop_file(page, "Drift.rule", DRIFT)
    button(page, answer).click()
    button(page, "World").click()
    for name in ("B36/S23", "Drift", "B3/S23"):
        apply_rule(page, name)
        shows(page, rule=name)
    expect(page.locator("#rules option[value=Drift]")).to_have_count(1)
    apply_rule(page, "drift:T30,14")
    shows(page, rule="Drift", board="30x14 torus")
    apply_rule(page, "Life")
    drop_file(page, "a.rle", b"x = 4, y = 3, rule = Drift\no2$3bo!")
    shows(page, rule="Drift", population=2)
    press(page, "Space")
    assert set(world.pattern) == {(1, 0), (4, 2)}


def test_a_zip_of_several_patterns_offers_them(visit):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for number in range(120):
            archive.writestr(f"rows/row-{number}.rle", f"{number + 1}o!")
        archive.writestr("<b>drifter.rle", "x = 4, y = 3, rule = Drift\no2$3bo!")
        archive.writestr("Drift.rule", DRIFT)
        archive.writestr("broken.rle", "x = 1, y = 1\no?!")
    page = visit(world := board(HOOK))
    drop_file(page, "collection.zip", file.getvalue())
    shows(page, **{"zip-title": "collection.zip holds 122 patterns"})
    expect(page.locator("#member-rows")).to_contain_text("22 more")
    button(page, "Place rows/row-2.rle").click()
    button(page, "Put down").click()
    assert cells(page, world) == HOOK | {(9, 6), (10, 6), (11, 6)}
    page.get_by_label("Search the zip").fill("BROKEN")
    button(page, "Open broken.rle").click()
    expect(page.locator("#message")).to_contain_text("'broken.rle' in the zip")
    page.get_by_label("Search the zip").fill("drift")
    button(page, "Open <b>drifter.rle").click()
    shows(page, rule="Drift")
    assert set(world.pattern) == {(0, 0), (3, 2)}

"""The page in Chromium: nothing is cut off, and nothing covers or crowds out the board."""

import pytest
from playwright.sync_api import expect

import conwaylab as life
from conwaylab.player import recent_works
from tests.support.pages import (
    HOOK,
    board,
    button,
    cells,
    go_to,
    pixel,
    press,
    settle,
    shows,
    start_paste,
)
from tests.support.players import player_of

pytestmark = pytest.mark.slow

FIND_CLIPPED = """() => [...document.querySelectorAll("button, dd")]
    .filter((each) => each.checkVisibility({ visibilityProperty: true }))
    .filter((each) => {
        const { left, right, top, bottom } = each.getBoundingClientRect();
        const middle = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
        const isCovered = !each.closest("aside") && !each.contains(middle);
        return left < 0 || right > innerWidth || each.scrollWidth > each.clientWidth || isCovered;
    }).map((each) => each.outerHTML)"""


@pytest.mark.parametrize(("width", "height"), [(320, 700), (390, 700), (667, 320)])
def test_nothing_is_cut_off_on_a_phone(visit, width, height):
    recent_works.write("earlier", player_of().work())
    rule = "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e:K200*,120"
    world = life.World(life.Pattern(HOOK), rule, generation=10**20)
    page = visit(world, width, autosaves=True, height=height, has_touch=True)
    start_paste(page, "glider")
    expect(button(page, "Restore")).to_be_visible()
    assert page.evaluate(FIND_CLIPPED) == []
    button(page, "Dismiss").click()
    for name in ("Library", "Analyse", "World", "File", "Recent", "View", "Keys"):
        button(page, name).click()
        assert page.evaluate(FIND_CLIPPED) == []


FIND_COVERS = """() => {
    const canvas = document.querySelector("#cells"), box = canvas.getBoundingClientRect();
    return [...document.querySelectorAll("p, button, aside")].filter((each) => {
        const { left, right, top, bottom } = each.getBoundingClientRect();
        const overlapsAcross = left < box.right && right > box.left;
        return overlapsAcross && top < box.bottom && bottom > box.top && each.id !== "announcement";
    }).map((each) => each.outerHTML);
}"""
SCREENS = [(1100, 700), (800, 600), (390, 700), (667, 320)]


def canvas_box(page):
    settle(page)
    return page.locator("#cells").bounding_box()


@pytest.mark.parametrize(("width", "height"), SCREENS)
def test_notes_lie_beside_the_board_and_do_not_move_it(visit, width, height):
    recent_works.write("earlier", player_of().work())
    page = visit(world := board(HOOK), width, autosaves=True, height=height)
    expect(button(page, "Restore")).to_be_visible()
    box = canvas_box(page)
    page.mouse.move(*pixel(page, 3, 11))
    expect(page.locator("#hover")).to_contain_text("(3, 11) Dead with 0 neighbours")
    expect(page.locator("#hover")).to_be_visible()
    assert (page.evaluate(FIND_COVERS), canvas_box(page)) == ([], box)
    page.mouse.click(*pixel(page, 3, 11))  # The edit withdraws the offer.
    expect(button(page, "Restore")).to_be_hidden()
    assert (cells(page, world), canvas_box(page)) == (HOOK | {(3, 11)}, box)
    button(page, "Fit").click()
    box = canvas_box(page)
    assert box["height"] >= 280
    for keys, note in (
        (["b"], "#parent"),
        (["Escape", ">"], "#message"),
        (["Control+a"], "#arrange"),
    ):
        press(page, *keys)
        expect(page.locator(note)).to_be_visible()
        assert (page.evaluate(FIND_COVERS), canvas_box(page)) == ([], box)
    page.mouse.move(*pixel(page, 3, 11))
    expect(page.locator("#hover")).to_be_visible()


FIND_STATES_OUT_OF_SIGHT = """() => {
    const box = document.querySelector("#palette").getBoundingClientRect();
    return [...document.querySelectorAll("#palette button")].map((each) => {
        const { right, top, bottom } = each.getBoundingClientRect();
        return right > box.right || top >= box.bottom ? "hidden" : bottom > box.bottom ? "cut" : "";
    }).filter(Boolean);
}"""


def test_the_palette_wraps_and_shows_half_a_row_if_it_scrolls(visit):
    for rule in ("WireWorld", "LifeHistory"):
        page = visit(board(rule=rule), width=320)
        assert page.evaluate(FIND_STATES_OUT_OF_SIGHT) == []
    page.locator("#palette button").last.click()
    shows(page, message="Draw in state 6: boundary")
    page = visit(board(rule="B2/S/C60"), width=320)
    assert set(page.evaluate(FIND_STATES_OUT_OF_SIGHT)) == {"hidden", "cut"}
    press(page, ",", ",")
    expect(page.locator("#palette button").last).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("name", ["gosper-glider-gun", "glider"])
def test_reset_after_a_later_fit_fits_again(visit, name):
    page = visit(life.World(life.pattern(name)))
    settle(page)
    first_picture = page.locator("#cells").evaluate("canvas => canvas.toDataURL()")
    go_to(page, 10**6)
    press(page, "f", "r")
    assert page.locator("#cells").evaluate("canvas => canvas.toDataURL()") == first_picture
    press(page, "[", "[")
    scale = page.locator("#scale").text_content()
    press(page, "Space", "r")
    shows(page, scale=scale, generation=0)

"""The page in Chromium: work and settings are kept, and the page tells the truth about that."""

import pytest
from playwright.sync_api import expect

from conwaylab.player import recent_works
from conwaylab.system.folders import data_folder
from tests.support.pages import HOOK, board, button, cells, drag, pixel, press, shows
from tests.support.players import player_of

pytestmark = pytest.mark.slow


def draw_hook(page):
    drag(page, (2, 1), (5, 1))
    page.mouse.click(*pixel(page, 5, 2))
    shows(page, population=5)


def second_tab(page):
    (tab := page.context.new_page()).goto(page.url)
    expect(tab.locator("#population")).not_to_be_empty()
    return tab


def test_a_deleted_drawing_stays_in_the_open_recent_panel(visit):
    page = visit(world := board(), autosaves=True)
    button(page, "Recent").click()
    shows(page, **{"recent-rows": "Nothing has been autosaved yet."})
    draw_hook(page)
    works = page.locator("#recent-rows button")
    expect(works).to_have_count(1)
    press(page, "Control+a", "Delete")
    page.mouse.click(*pixel(page, 9, 9))
    expect(works).to_have_count(2)
    works.last.click()
    assert cells(page, world) == HOOK
    recent_works.write("from-another-editor", player_of().work())
    expect(works).to_have_count(3)


def test_a_failing_autosave_stays_on_show_until_saving_works(visit):
    data_folder().mkdir(parents=True, exist_ok=True)
    (obstacle := data_folder() / "autosave").write_text("a file where the folder belongs")
    page = visit(board(), autosaves=True)
    draw_hook(page)
    warning = page.get_by_text("Your work is not being autosaved")
    expect(warning).to_be_visible()
    button(page, "Fit").click()
    press(page, "Space", "b")
    assert warning.is_visible()
    page.reload()
    expect(warning).to_be_visible()
    obstacle.unlink()
    expect(warning).to_be_hidden()
    assert set(recent_works.read(recent_works.newest().name).drawing.pattern) == HOOK


def test_older_work_is_offered_only_while_the_world_is_untouched(visit):
    recent_works.write("older", player_of().work())
    page = visit(world := board(), autosaves=True)
    tab = second_tab(page)
    for each in (page, tab):
        expect(button(each, "Restore")).to_be_visible()
    page.bring_to_front()
    draw_hook(page)
    for each in (page, tab):
        expect(button(each, "Restore")).to_be_hidden()
    page.reload()
    shows(page, population=5)
    press(page, "f")
    assert button(page, "Restore").is_hidden()
    page.locator("[data-action=restore]").dispatch_event("click")
    expect(page.locator("#message")).to_contain_text("no earlier work on offer")
    assert cells(page, world) == HOOK


def test_a_reload_offers_the_work_that_is_newest_now(visit):
    recent_works.write("older", player_of().work())
    page = visit(world := board(), autosaves=True)
    expect(button(page, "Restore")).to_be_visible()
    recent_works.write("newer", player_of(HOOK).work())
    page.reload()
    button(page, "Restore").click()
    assert cells(page, world) == HOOK


def test_the_view_settings_outlast_the_server_and_reach_other_tabs(visit, server):
    page = visit(board())
    tab = second_tab(page)
    page.bring_to_front()
    button(page, "View").click()
    page.locator("#theme").select_option("dark")
    page.get_by_label("Grid lines").uncheck()
    page.get_by_label("Trails").check()
    expect(tab.locator("#trails")).to_be_checked()
    server.close()
    page = visit(board())
    expect(page.locator(".life")).to_have_attribute("data-theme", "dark")
    boxes = [page.is_checked(f"#{name}") for name in ("grid", "trails", "changes", "explains")]
    assert boxes == [False, True, False, True]

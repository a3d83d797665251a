"""Stepping back from the first generation: in the player, the terminal and the page."""

import sys
import threading

import pytest
from playwright.sync_api import expect

import conwaylab as life
from conwaylab.player import recent_works
from conwaylab.player.player import Player
from conwaylab.solve.jobs import run_job
from conwaylab.solve.predecessors import PredecessorProblem
from conwaylab.terminal.app import PlayerApp
from tests.support import oracle
from tests.support.commands import wait_until
from tests.support.pages import board, button, cells, press, shows
from tests.support.players import HOOK, go, player_of, settled
from tests.support.terminal import asynchronous, screen, type_keys, until

CHILD = oracle.step(HOOK)


@pytest.fixture(autouse=True)
def no_minimizing(monkeypatch):
    monkeypatch.setattr("conwaylab.player.parent_search._MINIMIZE_SECONDS", 0)


@pytest.fixture
def endless_search(monkeypatch):
    """Make every search run for ever. Return an event that is set once one is stopped."""
    is_stopped = threading.Event()

    def search(self, deadline):
        try:
            run_job((is_stopped.wait(0.01) for _ in iter(int, 1)), deadline)
        finally:
            is_stopped.set()

    monkeypatch.setattr(PredecessorProblem, "search", search)
    return is_stopped


def find_parent(player):
    player.step_back()
    player.parent_search.accept()
    wait_until(player.parent_search.poll)
    return settled(player)


@pytest.mark.parametrize(("start", "new_start"), [(0, 0), (7, 6)])
def test_a_parent_goes_before_everything_as_one_edit(start, new_start):
    player = Player(life.World(life.Pattern(CHILD), generation=start))
    go(player, start + 3)
    player.draw((20, 20), (22, 20))
    edited = settled(player)
    go(player, start)
    parent = find_parent(player)
    assert (oracle.step(parent), player.world.generation) == (CHILD, new_start)
    assert (go(player, new_start + 1), go(player, new_start + 4)) == (CHILD, edited)
    recent_works.write("reversed", player.work())
    player.undo()
    assert (settled(player), player.timeline.start, go(player, start + 3)) == (CHILD, start, edited)
    player.resume(recent_works.read("reversed"))
    assert (settled(player), go(player, new_start)) == (edited, parent)


def test_under_b0_and_markings_the_old_first_generation_comes_back_whole():
    for rule in ("B03/S23", "LifeHistory"):
        child = life.World(life.Pattern(HOOK), rule).step(2).pattern
        find_parent(player := Player(life.World(child, rule)))
        assert player.world.generation == (rule == "B03/S23")
        go(player, player.world.generation + 1)
        assert player.world.pattern == child


def test_a_search_is_offered_only_where_it_could_work():
    for player in (player_of(()), player_of(rule="/2/3"), player_of(rule="Bosco")):
        player.step_back()
        assert not player.parent_search.is_offered
    go(player := player_of(), 1)
    offers = [player.step_back() or player.parent_search.is_offered for _ in range(2)]
    player.step()
    assert (offers, player.parent_search.is_offered) == ([False, True], False)


@pytest.mark.parametrize(
    "action",
    [Player.step, Player.clear, lambda player: player.draw((9, 9), (9, 9))],
    ids=["step", "clear", "draw"],
)
def test_a_change_to_the_world_ends_the_search(action, endless_search):
    (player := player_of()).step_back()
    player.parent_search.accept()
    assert player.seconds_until_tick() is not None
    action(player)
    settled(player)
    assert (player.parent_search.poll(), player.parent_search.seconds) == ("", None)
    assert endless_search.wait(60)


def test_the_world_is_unchanged_if_there_is_no_parent_or_no_solver(monkeypatch):
    with pytest.raises(life.LifeError, match="no predecessor on the 3x1 board"):
        find_parent(player := Player(life.World([[1, 0, 1]])))
    monkeypatch.setitem(sys.modules, "pysolvers", None)
    with pytest.raises(life.LifeError, match=r"pip install 'conwaylab\[solve\]'"):
        find_parent(player)
    assert (settled(player), player.history.past) == ({(0, 0), (2, 0)}, [])


@asynchronous
async def test_in_the_terminal():
    app = PlayerApp(world := board(CHILD))
    async with app.run_test(size=(80, 24)) as pilot:
        await type_keys(pilot, "b", "b")
        await until(lambda: "Y looks for a parent" in screen(app)[-1])
        await type_keys(pilot, "y")
        await until(lambda: "Found a parent" in screen(app)[-1])
        assert oracle.step(set(world.pattern), size=(20, 12)) == CHILD
        await type_keys(pilot, "ctrl+z")
        await until(lambda: set(world.pattern) == CHILD)


@asynchronous
async def test_escape_cancels_in_the_terminal(endless_search):
    app = PlayerApp(world := board(CHILD))
    async with app.run_test(size=(80, 24)) as pilot:
        await type_keys(pilot, "b", "y")
        await until(lambda: "Looking for a parent" in screen(app)[-1])
        await type_keys(pilot, "escape")
        await until(lambda: endless_search.is_set() and "Paused" in screen(app)[-1])
        assert set(world.pattern) == CHILD


@pytest.mark.slow
def test_on_the_page(visit, request):
    page = visit(world := board(CHILD))
    button(page, "Step back").click()
    button(page, "Find a parent").click()
    expect(page.locator("#message")).to_contain_text("Found a parent")
    assert oracle.step(cells(page, world), size=(20, 12)) == CHILD
    press(page, "Control+z", "b", "Escape")
    expect(page.locator("#parent")).to_be_hidden()
    is_stopped = request.getfixturevalue("endless_search")
    press(page, "b", "y")
    page.locator("#reversing button").click()
    assert is_stopped.wait(60) and cells(page, world) == CHILD
    shows(page, generation=0)

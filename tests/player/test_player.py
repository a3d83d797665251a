"""The player, without a screen."""

import itertools
import time
from dataclasses import replace

import pytest

import conwaylab as life
from conwaylab.compiler.native import loader as native
from conwaylab.core.bitmap import Rect
from conwaylab.player.input.gestures import SelectDrag, Stroke
from conwaylab.player.playback import SPEEDS
from conwaylab.player.player import Player
from conwaylab.player.viewport import Viewport
from tests.support import oracle
from tests.support.players import HOOK, R_PENTOMINO, player_of, settled


@pytest.mark.parametrize(("delay", "generations"), [(None, 3), (0.25, 12)])
def test_play_keeps_to_the_clock(delay, generations):
    now = 0.0
    player = player_of(clock=lambda: now)
    player.delay = delay
    player.speed = 0
    assert player.seconds_until_tick() is None
    player.play()
    for eighth in range(24):
        now = eighth / 8
        player.tick()
        settled(player)
    assert settled(player) == oracle.step(R_PENTOMINO, generations)


def test_exponential_speed_doubles_the_stride():
    player = player_of({(0, 0), (1, 0), (2, 0)}, clock=itertools.count().__next__)
    player.set_speed(len(SPEEDS))
    player.play()
    for _ in range(6):
        player.tick()
        settled(player)
    assert player.world.generation == 63


def test_pause_gives_up_a_long_jump():
    player = Player(life.World.random((300, 200), seed=1, edges="torus"))
    player.go_to(10**30)
    player.pause()
    generation = player.world.generation
    assert not player.tick()
    assert player.world.generation == generation < 10**30


def test_going_back_and_forth_passes_through_edits():
    player = player_of()
    player.go_to(10)
    settled(player)
    player.draw((20, 3), (22, 3))
    edited = oracle.step(R_PENTOMINO, 10) | {(20, 3), (21, 3), (22, 3)}
    for generation in (25, 4, 13, 10, 9):
        player.go_to(generation)
        start, since = (edited, 10) if generation >= 10 else (R_PENTOMINO, 0)
        assert settled(player) == oracle.step(start, generation - since)
    player.reset()
    player.step(12)
    assert settled(player) == oracle.step(R_PENTOMINO, 12)


def test_history_stays_under_its_cap_and_reset_still_works():
    player = player_of(memory=40_000, clock=itertools.count().__next__)
    for n in range(40):
        player.step()
        settled(player)
        Stroke(player, (100 + 3 * n, -50))
    assert player.history.nbytes + player.timeline.nbytes <= 40_000
    with pytest.raises(life.LifeError, match="goes back only"):
        player.go_to(1)
    player.reset()
    assert (player.world.generation, settled(player)) == (0, R_PENTOMINO)


def test_a_stroke_has_no_gaps_stops_at_the_edge_and_is_undone_whole():
    player = Player(life.World(size=(9, 4)))
    pen = Stroke(player, (1, 0))
    for cell in ((4, 3), (30, 3)):
        pen.extend_to(cell)
    stroke = {(1, 0), (2, 1), (3, 2), *((x, 3) for x in range(4, 9))}
    assert settled(player) == stroke
    player.undo()
    assert settled(player) == set()
    player.redo()
    assert settled(player) == stroke


def test_a_stroke_becomes_an_edit_with_its_first_cell_on_the_board():
    player = Player(life.World(life.Pattern(HOOK), size=(9, 4)))
    Stroke(player, (0, 0))
    player.undo()
    stroke = Stroke(player, (-3, 3))
    stroke.extend_to((-1, 3))
    assert (len(player.history.past), len(player.history.future)) == (0, 1)
    for cell in ((2, 3), (2, 7), (4, 7), (4, 3)):
        stroke.extend_to(cell)
    assert settled(player) == HOOK | {(0, 3), (1, 3), (2, 3), (4, 3)}
    player.undo()
    assert (settled(player), player.history.past) == (HOOK, [])


def test_two_pointers_keep_their_own_strokes():
    player = player_of(HOOK)
    erasing, drawing = Stroke(player, (2, 1)), Stroke(player, (0, 5))
    for stroke, cell in ((erasing, (3, 1)), (drawing, (2, 5)), (erasing, (4, 1))):
        stroke.extend_to(cell)
    assert settled(player) == {(5, 1), (5, 2), (0, 5), (1, 5), (2, 5)}


@pytest.mark.parametrize(("zoom", "area"), [(0, (4, 0, 9, 9)), (2, (4, 0, 11, 12))])
def test_a_selection_takes_whole_pixels_as_far_as_the_board_goes(zoom, area):
    player = Player(life.World(size=(15, 40)))
    player.select(Rect(0, 0, 2, 2))
    player.viewport.zoom = zoom
    selecting = SelectDrag(player, (12, 8))
    assert player.selection is None
    for cell in ((90, 90), (4, -4)):
        selecting.extend_to(cell)
    assert player.selection == area


def test_cut_rotate_and_paste():
    player = player_of(HOOK | {(30, 30)})
    player.select(Rect(0, 0, 9, 4))
    player.start_paste(player.cut())
    player.transform("rotate-90")
    player.paste(11, 22)
    assert settled(player) == {(11, 20), (11, 21), (11, 22), (11, 23), (10, 23), (30, 30)}


def test_a_selection_is_transformed_with_its_margin_and_comes_back():
    player = player_of(HOOK)
    player.select(Rect(0, 0, 7, 4))
    player.transform("flip-x")
    assert settled(player) == {(6 - x, y) for x, y in HOOK}
    player.transform("flip-x")
    for _ in range(4):
        player.transform("rotate-90")
    assert (settled(player), player.selection) == (HOOK, (0, 0, 7, 4))


def test_settings_change_the_same_world_and_refusals_change_nothing():
    player = player_of(HOOK)
    world = player.world
    for wrong in ({"rule": "B9/S"}, {"size": (3, 3)}):
        with pytest.raises(life.LifeError):
            player.change_settings(**wrong)
    assert (set(world.pattern), world.board, player.history.past) == (HOOK, None, [])
    player.change_settings("B36/S23", (12, 7), "torus")
    assert (world.rule, world.board) == ("B36/S23", "T12,7")
    player.undo()
    assert (world.rule, world.board, set(world.pattern)) == ("B3/S23", None, HOOK)


def test_random_fill_keeps_to_the_selection():
    player = player_of(HOOK)
    player.select(Rect(10, 20, 5, 3))
    player.random_fill(1)
    assert settled(player) == HOOK | set(itertools.product(range(10, 15), range(20, 23)))


@pytest.mark.parametrize("is_sheared", [False, True])
def test_the_viewport_is_exact_far_from_the_origin(is_sheared):
    view = Viewport(301, 200, is_sheared=is_sheared)
    view.fit(Rect(10**40, -(10**35), 7, 3))
    cell = (10**40 + 5, -(10**35) + 1)
    pixel = view.pixel_of(*cell)
    assert view.cell_at(*pixel) == cell
    view.cell_size = 16
    before = view.window
    view.zoom_by(-150, (17, 40))
    view.zoom_by(150, (17, 40))
    assert view.window == before


def test_fit_and_follow_keep_every_cell_in_view():
    player = player_of({(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)})
    player.fit()
    player.toggle_following()
    player.go_to(400)
    settled(player)
    assert player.raster().sum() == 5
    player.load("x = 0, y = 0\no999999bo$$$o!")
    assert player.raster().any(axis=0).sum() == 2


@pytest.mark.parametrize("rule", ["B3/S23", "B2-a/S12", "B2/S34H"])
def test_explanations_predict_the_next_generation(rule):
    player = Player(life.World.random((9, 6), seed=3, rule=rule, edges="torus"))
    told = {cell: player.explain(*cell) for cell in itertools.product(range(9), range(6))}
    player.step()
    assert settled(player) == {
        c for c, text in told.items() if "born" in text or "survives" in text
    }


def test_identify_and_census_take_an_object_or_the_selection():
    player = Player(life.World(life.pattern("glider") | life.pattern("block").shift(-20, 9)))
    assert player.identify((-20, 9)).result(60).apgcode == "xs4_33"
    assert player.census().result(60).objects == {"xs4_33": 1, "xq4_153": 1}
    player.select(Rect(-2, -2, 8, 7))
    assert player.identify().result(60).apgcode == "xq4_153"


def test_the_player_answers_while_an_engine_compiles(tmp_path, monkeypatch):
    monkeypatch.setenv("CONWAYLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(native, "_loaded", {})
    player = Player(life.World(life.Pattern(R_PENTOMINO), engine="tiles"))
    player.go_to(9)
    assert (player.is_compiling, player.world.generation) == (True, 0)
    player.pause()
    assert (player.is_compiling, player.seconds_until_tick()) == (False, None)
    Stroke(player, (6, 9))
    player.go_to(9)
    while player.is_compiling:
        time.sleep(player.seconds_until_tick())
        player.tick()
    assert settled(player) == oracle.step(R_PENTOMINO | {(6, 9)}, 9)


@pytest.mark.parametrize(
    ("delay", "slower", "faster"),
    [
        (None, "10 gen/s", "30 gen/s"),
        (0.25, "2 gen/s", "5 gen/s"),
        (0.5, "1 gen/s", "5 gen/s"),
        (9, "1 gen/s", "1 gen/s"),
        (0, "60 gen/s", "2 gen/frame"),
    ],
)
def test_slower_and_faster_choose_the_neighbouring_speeds(delay, slower, faster):
    for change, label in ((Player.slower, slower), (Player.faster, faster)):
        player = player_of()
        player.delay = delay
        change(player)
        assert player.current_speed.label == label


def test_faster_visits_every_speed():
    player = player_of()
    player.set_speed(0)
    for speed in (*SPEEDS, SPEEDS[-1]):
        assert player.current_speed == speed
        player.faster()


def test_loading_returns_the_notices_that_are_not_doubts():
    player = player_of()
    notices = "read one", "cut short", "ignored two"
    document = replace(player.simulation.document(), notices=notices, doubts=("cut short",))
    assert player.load(document) == "read one; ignored two"

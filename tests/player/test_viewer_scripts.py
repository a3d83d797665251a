"""The player obeys the LifeViewer script of a world that it opens."""

import itertools
from fractions import Fraction

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import conwaylab as life
from conwaylab.player.playback import SPEEDS
from conwaylab.player.player import Player
from tests.support import oracle
from tests.support.players import go, settled

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
TRACK = "TRACK 1/4 1/4"


def post(commands, generation=0, board=""):
    cells = f"x = 3, y = 3, rule = B3/S23{board}\nbo$2bo$3o!"
    return f"#CXRLE Gen={generation}\n#C [[ {commands} ]]\n{cells}"


def start(text):
    """Return a player as a front end starts it, with a clock by which a step is always due."""
    player = Player(life.loads(text), clock=itertools.count(0, 10).__next__)
    player.show_opening_view()
    player.autostart()
    return player


def load(text):
    player = start("2o$2o!")
    player.load(text)
    return player


each_way_in = pytest.mark.parametrize("opened", [start, load])


def play(player, steps):
    """Give the player time for some steps, and return the generation after each."""
    generations = []
    for _ in range(steps):
        player.tick()
        settled(player)
        generations.append(player.world.generation)
    return generations


def view_of(player):
    return player.viewport.x, player.viewport.y, player.viewport.scale


@each_way_in
@pytest.mark.parametrize(
    ("commands", "view"),
    [
        ("X 10 Y -5 ZOOM 7.9", (11, -4, 7)),
        ("Y 3", (1.5, 4, 24)),
        ("ZOOM -4", (1.5, 1.5, 0.25)),
        ("ZOOM -5", (1.5, 1.5, 0.125)),
        ("X 5000 ZOOM 8", (5001, 1.5, 8)),
    ],
)
def test_the_opening_view(opened, commands, view):
    player = opened(post(commands))
    assert (view_of(player), player.is_running) == (view, False)


@each_way_in
def test_a_pattern_that_was_placed_out_of_the_scripts_view_is_fitted(opened):
    player = opened("#CXRLE Pos=900,0\n" + post("X 0 Y 0 ZOOM 8"))
    assert view_of(player) == (901.5, 1.5, 24)


def test_a_resize_and_a_reset_keep_the_view():
    player = start(post("X 2 ZOOM -2", board=":T40,30"))
    player.resize(300, 200)
    go(player, 9)
    player.reset()
    assert view_of(player) == (22, 15, 0.5)


@each_way_in
@pytest.mark.parametrize(
    ("commands", "generations"),
    [
        ("STEP 7 STOP 16", [107, 114, 116, 116]),
        ("STEP 7 LOOP 16", [107, 114, 100, 107]),
        ("LOOP 3", [101, 102, 100, 101]),
        ("STEP 7 STOP 13 LOOP 10", [107, 100, 107, 100]),
        ("STEP 7 STOP 10 LOOP 10", [107, 110, 110, 110]),
    ],
)
def test_stop_and_loop_count_from_the_files_generation(opened, commands, generations):
    player = opened(post(f"AUTOSTART {commands}", 100))
    undo_steps = len(player.history.past)
    assert play(player, 4) == generations
    assert settled(player) == oracle.step(GLIDER, generations[-1] - 100)
    assert len(player.history.past) == undo_steps


def test_playing_on_after_a_stop():
    player = start(post("AUTOSTART STEP 4 STOP 5 LOOP 12"))
    assert play(player, 3) == [4, 5, 5]
    player.play()
    assert play(player, 5) == [9, 0, 4, 5, 5]
    go(player, 13)
    player.play()
    assert play(player, 2) == [17, 21]


def test_an_edit_ends_the_loop_until_it_is_undone():
    player = start(post("AUTOSTART LOOP 4"))
    play(player, 2)
    player.draw((-9, 0), (-7, 0))
    assert play(player, 4) == [3, 4, 5, 6]
    assert settled(player) == oracle.step(oracle.step(GLIDER, 2) | {(-9, 0), (-8, 0), (-7, 0)}, 4)
    player.undo()
    settled(player)
    player.play()
    assert play(player, 2) == [3, 0]


def test_the_rate_and_the_first_generations_time_on_screen():
    now = 0.0
    player = Player(life.loads(post("AUTOSTART GPS 4")), clock=lambda: now)
    player.autostart()
    generations = []
    for eighth in range(7):
        now = eighth / 8
        generations += play(player, 1)
    assert generations == [0, 0, 1, 1, 2, 2, 3]


def test_the_users_speed_wins_and_outlasts_a_script():
    player = start(post("GPS 7"))
    assert (player.current_speed.label, SPEEDS[player.speed_level].label) == ("7 gen/s", "10 gen/s")
    player.draw((9, 9), (9, 9))
    player.slower()
    player.undo()
    assert player.current_speed.label == "5 gen/s"
    player.load(post("STEP 5"))
    assert player.current_speed.label == "5 gen/frame"
    player.load("glider")
    assert player.current_speed.label == "5 gen/s"
    player.delay = 2
    player.load(post("GPS 30"))
    assert player.current_speed.label == "2 s/gen"


@pytest.mark.parametrize(
    "action",
    [
        lambda player: player.pan(0, 0),
        lambda player: player.draw((-5, 0), (-5, 0)),
        lambda player: (player.select_all(), player.move_selection(1, 0)),
        lambda player: (player.toggle_following(), player.toggle_following()),
    ],
    ids=["pan", "draw", "move", "follow"],
)
def test_the_user_ends_tracking(action):
    player = start(post(TRACK))
    go(player, 8)
    action(player)
    go(player, 40)
    assert view_of(player)[:2] == (3.5, 3.5)


def test_a_finite_board_is_not_tracked():
    player = start(post(TRACK, board=":T20,10"))
    go(player, 80)
    assert view_of(player)[:2] == (10, 5)


def test_the_opening_view_allows_for_steps_before_it_is_shown():
    player = Player(life.loads(post(f"X 3 Y 0 {TRACK}")))
    player.world.step(400)
    player.absorb_external_changes()
    player.show_opening_view()
    assert view_of(player)[:2] == (104, 101)


@each_way_in
def test_autofit_follows_for_as_long_as_its_world_is_open(opened):
    player = opened(post("AUTOFIT"))
    cells = go(player, 400)
    assert cells == oracle.step(GLIDER, 400)
    assert all(map(player.viewport.shows_any_of, cells))
    player.load("blinker")
    assert not player.is_following
    player.undo()
    assert player.is_following
    player.pan(1, 0)
    player.redo()
    player.undo()
    assert not player.is_following


def test_a_scripts_view_replaces_following():
    player = start("2o$2o!")
    player.toggle_following()
    player.load(post("X 4 Y 4 ZOOM 3"))
    assert (view_of(player), player.is_following) == ((5, 5, 3), False)


@pytest.mark.parametrize(
    "action",
    [
        lambda player: player.clear(),
        lambda player: player.change_settings("B36/S23"),
        lambda player: player.resume(player.work()),
        lambda player: (
            player.load("block"),
            player.start_paste(post("AUTOSTART STEP 2 STOP 3 TRACK 1 0")),
            player.paste(9, 9),
        ),
    ],
    ids=["clear", "rule", "restore", "paste"],
)
def test_no_script_applies_after(action):
    player = start(post(f"AUTOSTART STEP 2 STOP 3 {TRACK}"))
    action(player)
    view = view_of(player)
    assert not player.is_running
    player.play()
    assert (play(player, 5), view_of(player)) == ([1, 2, 3, 4, 5], view)


class ScriptMachine(RuleBasedStateMachine):
    """This checks that any series of moves through time keeps a tracked glider in its place."""

    @initialize(step=st.integers(1, 9), stop=st.integers(1, 20), loop=st.integers(1, 20))
    def open(self, step, stop, loop):
        self.step, self.stop, self.loop = step, stop, loop
        self.player = load(post(f"X 2 Y -1 {TRACK} STEP {step} STOP {stop} LOOP {loop}"))
        self.generation = 0

    @rule()
    def play_one_step(self):
        self.player.play()
        undo_steps = len(self.player.history.past)
        play(self.player, 1)
        is_playing = True
        for _ in range(self.step):
            was_at_loop = self.generation == self.loop
            self.generation += 1
            if self.generation == self.stop and not was_at_loop:
                is_playing = False
                break
            if was_at_loop or self.generation == self.loop:
                self.generation = 0
                break
        assert (self.player.is_playing, len(self.player.history.past)) == (is_playing, undo_steps)
        self.player.pause()

    @rule(generation=st.integers(0, 24))
    def go_to(self, generation):
        self.player.go_to(generation)
        self.generation = generation

    @rule(steps=st.integers(1, 2))
    def zoom_in_and_resize(self, steps):
        self.player.zoom(steps)
        self.player.resize(300 * steps, 200)

    @rule()
    def reset(self):
        self.player.reset()
        self.generation = 0

    @rule(other=st.sampled_from(["blinker", post("AUTOSTART AUTOFIT"), post("TRACK 1 0 LOOP 2")]))
    def load_and_undo(self, other):
        self.player.load(other)
        go(self.player, 5)
        self.player.undo()

    @rule(generations=st.integers(1, 5))
    def run_python_and_undo(self, generations):
        self.player.world.step(generations)
        self.player.absorb_external_changes()
        self.player.undo()

    @invariant()
    def the_view_has_moved_with_the_glider(self):
        assert settled(self.player) == oracle.step(GLIDER, self.generation)
        moved = Fraction(self.generation, 4)
        assert view_of(self.player)[:2] == (3 + moved, moved)
        assert not self.player.is_running


TestScript = ScriptMachine.TestCase
TestScript.settings = settings(max_examples=20, stateful_step_count=25)

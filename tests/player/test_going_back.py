"""Going back replays from an earlier keyframe, and none of that replay ever shows."""

import pytest

from conwaylab.player.input.gestures import Stroke
from tests.support import oracle
from tests.support.players import R_PENTOMINO, go, player_of, settled, stepping_one_at_a_time


@pytest.fixture
def player():
    """Yield a player that has begun a slow step back from generation 20."""
    go(player := player_of(clock=lambda: 0.0), 20)
    with stepping_one_at_a_time():
        player.step_back()
        assert player.is_rewinding
        yield player


def shown(player):
    return player.world.generation, set(player.world.pattern)


def after(generations):
    return generations, oracle.step(R_PENTOMINO, generations)


def test_the_world_stays_until_the_goal_is_reached(player):
    while player.is_rewinding:
        assert shown(player) == after(20)
        player.tick()
    assert shown(player) == after(19)
    assert not player.absorb_external_changes()


@pytest.mark.parametrize(
    ("action", "generation"), [("toggle", 20), ("step", 20), ("step_back", 18), ("reset", 0)]
)
def test_an_action_meanwhile_starts_from_what_is_shown(player, action, generation):
    getattr(player, action)()
    settled(player)
    assert shown(player) == after(generation)
    assert go(player, 23) == after(23)[1]


def test_an_edit_meanwhile_stays_on_the_screen(player):
    Stroke(player, (40, 3))
    assert (settled(player), player.world.generation) == (after(20)[1] | {(40, 3)}, 20)


def test_a_program_meanwhile_steps_what_is_shown(player):
    player.world.step()
    player.absorb_external_changes()
    settled(player)
    assert shown(player) == after(21)

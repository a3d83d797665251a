"""Small worlds in a Player, for the tests of the editors."""

from unittest.mock import patch

import conwaylab as life
from conwaylab.player.input.gestures import Stroke
from conwaylab.player.player import Player
from conwaylab.world.simulation import Simulation

R_PENTOMINO = {(4, 7), (5, 7), (3, 8), (4, 8), (4, 9)}
HOOK = {(2, 1), (3, 1), (4, 1), (5, 1), (5, 2)}
GLIDER = {(6, 5), (7, 6), (5, 7), (6, 7), (7, 7)}


def player_of(cells=R_PENTOMINO, rule="B3/S23", **options):
    return Player(life.World(life.Pattern(cells), rule), **options)


def settled(player):
    """Let the player reach the generation that it is heading for, and return its cells."""
    while player.goal is not None:
        player.tick()
    return set(player.world.pattern)


def drawn_glider():
    player = Player(life.World(size=(20, 20)))
    for start, end in (((6, 5), (6, 5)), ((7, 6), (7, 6)), ((5, 7), (7, 7))):
        Stroke(player, start).extend_to(end)
    return player


def go(player, generation):
    """Go to a generation, and return its cells."""
    player.go_to(generation)
    return settled(player)


def stepping_one_at_a_time(may_step=lambda: True):
    """Return a context in which a tick gets through one generation, or none unless `may_step()`."""
    step = Simulation.step

    def slow_step(simulation, generations=1, *arguments):
        return step(simulation, min(generations, int(may_step())), *arguments)

    return patch.object(Simulation, "step", slow_step)

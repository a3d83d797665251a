"""An edit that removes most of a drawing keeps the earlier version as a work of its own."""

import pytest

import conwaylab as life
from conwaylab.core.bitmap import Rect
from conwaylab.player import recent_works
from conwaylab.player.autosave import Autosave
from conwaylab.player.input.gestures import MoveDrag, Stroke
from conwaylab.player.player import Player
from tests.support.players import HOOK, go, settled


@pytest.fixture
def player():
    return Player(life.World(size=(20, 12)))


@pytest.fixture
def saved(player):
    """Draw the hook, and return a function that saves and then gives each work's shown cells."""
    autosave = Autosave(player)
    Stroke(player, (2, 1)).extend_to((5, 1))
    Stroke(player, (5, 2))

    def saved():
        return [set(recent_works.read(work.name).shown.pattern) for work in autosave.list_works()]

    assert saved() == [HOOK]
    return saved


def delete_and_draw(player):
    player.select_all()
    player.delete()
    Stroke(player, (9, 9))


def replace_by_a_block(player):
    player.select_all()
    player.replace_copies("block")


@pytest.mark.parametrize(
    "edit", [delete_and_draw, replace_by_a_block, lambda player: player.random_fill(seed=1)]
)
def test_both_versions_are_kept(player, saved, edit):
    edit(player)
    assert sorted(saved(), key=HOOK.__eq__) == [settled(player), HOOK]


def test_a_stroke_that_is_saved_midway_keeps_the_drawing_from_before_it(player, saved):
    stroke = Stroke(player, (2, 1))
    for x in (3, 4, 5):
        saved()
        stroke.extend_to((x, 1))
    assert sorted(saved(), key=len) == [{(5, 2)}, HOOK]


def test_an_early_edit_keeps_the_later_drawing_that_it_discards(player, saved):
    go(player, 4)
    Stroke(player, (12, 9)).extend_to((17, 9))
    go(player, 0)
    Stroke(player, (9, 9))
    assert sorted(saved(), key=len) == [HOOK, HOOK | {(9, 9)}]
    edits = [recent_works.read(work.name).timeline.edits for work in recent_works.summaries()]
    assert (17, 9) in max(edits, key=len)[-1].pattern


def test_moves_small_erasures_and_repeated_fills_make_no_more_works(player, saved):
    player.select_all()
    player.transform("rotate-90")
    MoveDrag(player, (3, 1)).extend_to((12, 7))
    Stroke(player, min(settled(player)))
    assert saved() == [settled(player)]
    player.select(Rect(0, 0, 20, 12))
    for seed in range(5):
        player.random_fill(seed=seed)
    assert len(saved()) == 2

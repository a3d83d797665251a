"""Floating selections, lattices, joined edges, settings and following, without a screen."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import conwaylab as life
from conwaylab import formats
from conwaylab.core.bitmap import Rect
from conwaylab.core.operations.transforms import lattice_transforms
from conwaylab.core.operations.wrapping import wrap_cell
from conwaylab.player.input.cursor import Cursor
from conwaylab.player.input.gestures import MoveDrag, SelectDrag, Stroke, move_or_select
from conwaylab.player.player import Player
from conwaylab.player.settings import reason_to_confirm, suggested_size
from tests.support import oracle
from tests.support.players import HOOK, go, player_of, settled

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
BLOCK, ROW = {(2, 0), (3, 0), (2, 1), (3, 1)}, {(x, 3) for x in range(7)}
TRANSFORMS = "rotate-90", "rotate-270", "flip-x", "flip-y"


def shifted(cells, right, down):
    return {(x + right, y + down) for x, y in cells}


def test_a_selection_floats_over_other_cells_until_it_is_put_down():
    player = player_of(BLOCK | ROW)
    player.select(Rect(0, 3, 7, 1))
    player.transform("rotate-90")
    column = {(3, y) for y in range(7)}
    assert settled(player) == BLOCK | column
    assert set(life.loads(player.copy()).pattern) == oracle.normalised(column)
    player.transform("rotate-270")
    assert (settled(player), player.selection) == (BLOCK | ROW, (0, 3, 7, 1))
    player.undo()
    player.delete()
    assert settled(player) == BLOCK


def test_a_step_puts_the_selection_down():
    player = player_of(BLOCK | ROW)
    player.select(Rect(0, 3, 7, 1))
    player.transform("rotate-90")
    player.step()
    after = oracle.step(BLOCK | {(3, y) for y in range(7)})
    player.delete()
    assert settled(player) == {(x, y) for x, y in after if not (x == 3 and 0 <= y < 7)}


def test_a_drag_passes_over_cells_and_is_one_undo_step():
    player = player_of(BLOCK | ROW)
    player.select(Rect(0, 3, 7, 1))
    drag = move_or_select(player, (5, 3))
    for cell in ((5, 1), (5, 0), (6, -4)):
        drag.extend_to(cell)
    assert (settled(player), player.selection) == (BLOCK | shifted(ROW, 1, -7), (1, -4, 7, 1))
    assert isinstance(move_or_select(player, (5, 3)), SelectDrag)
    player.undo()
    assert (settled(player), player.history.past) == (BLOCK | ROW, [])
    drag = MoveDrag(player, (0, 3))
    for cell in ((1, 1), (0, 3)):
        drag.extend_to(cell)
    assert (len(player.history.past), len(player.history.future)) == (0, 1)


def test_dead_edges_hold_a_selection_in_and_refuse_one_that_cannot_fit():
    player = Player(life.World(life.Pattern(HOOK), size=(9, 4)))
    player.select(Rect(2, 1, 4, 2))
    drag = MoveDrag(player, (2, 1))
    drag.extend_to((40, -9))
    assert settled(player) == shifted(HOOK, 3, -1)
    player.transform("rotate-90")
    assert oracle.normalised(settled(player)) == {(1, 0), (1, 1), (1, 2), (1, 3), (0, 3)}
    player.transform("rotate-270")
    MoveDrag(player, (0, 0)).extend_to((-1, 0))
    assert settled(player) == shifted(HOOK, 2, -1)
    Stroke(player, (0, 0))
    player.select_all()
    with pytest.raises(life.LifeError, match="2x8 and does not fit"):
        player.transform("rotate-90")
    assert settled(player) == shifted(HOOK, 2, -1) | {(0, 0)}


@pytest.mark.parametrize("name", TRANSFORMS)
def test_a_hexagonal_ring_stays_a_ring(name):
    ring = set(life.pattern("2o$obo$b2o!"))
    player = player_of(ring, "B2/S34H")
    player.select_all()
    player.transform(name)
    assert settled(player) == ring


@pytest.mark.parametrize("name", TRANSFORMS)
def test_hexagonal_transforms_commute_with_the_rule(name):
    def transformed(pattern):
        player = player_of((), "B2/S34H")
        player.start_paste(pattern)
        player.transform(name)
        player.paste(0, 0)
        return player.world

    soup = life.Pattern(oracle.soup(4, 9, 5))
    first, last = (
        transformed(soup).step(3),
        transformed(life.World(soup, "B2/S34H").step(3).pattern),
    )
    assert oracle.normalised(set(first.pattern)) == oracle.normalised(set(last.pattern))


def test_hexagonal_rotations_are_60_degrees_and_flips_match_the_screen():
    def as_drawn(cells):
        return oracle.normalised({(2 * x - y, y) for x, y in cells})

    player = player_of(far := shifted(HOOK, 10**30, -7), "B2/S34H")
    player.select_all()
    area, seen = player.selection, []
    for _ in range(6):
        player.transform("rotate-90")
        seen.append(frozenset(settled(player)))
    assert (len(set(seen)), seen[-1], player.selection) == (6, far, area)
    assert oracle.normalised(seen[0]) == {(0, 0), (1, 1), (2, 2), (3, 3), (2, 3)}
    player.transform("flip-x")
    assert as_drawn(settled(player)) == oracle.normalised({(-x, y) for x, y in as_drawn(HOOK)})
    for name in ("flip-x", "flip-y"):
        player.transform(name)
    assert as_drawn(settled(player)) == oracle.normalised({(x, -y) for x, y in as_drawn(HOOK)})


BOARDS = "T20,14", "T20+3,14", "T20,14-2", "K20*,14", "K20,14*", "K20*+1,14", "C20,14", "S30"


@pytest.mark.parametrize("board", BOARDS)
def test_a_paste_wraps_as_a_glider_would_fly_there(board):
    for right, down, across in itertools.product((1, -1), (1, -1), (True, False)):
        world = life.World(rule=f"B3/S23:{board}")
        (width, height), glider = world.size, {(right * x, down * y) for x, y in GLIDER}
        x = (width - 1) * (right > 0) if across else width // 2 + 1
        y = height // 2 - 1 if across else (height - 1) * (down > 0)
        player = Player(world.copy())
        player.start_paste(life.Pattern(glider))
        player.paste(x - 2 * right, y - 2 * down)
        flown = player.world.step(8).pattern
        player = Player(world)
        player.start_paste(life.Pattern(glider))
        preview = player.paste_preview(x, y)[0]
        player.paste(x, y)
        assert world.pattern == flown == preview
        assert world.population == 5


def test_a_paste_wraps_round_a_corner_or_a_strip_or_is_refused_with_its_size():
    for board, wrap in (("T9,6", lambda x, y: (x % 9, y % 6)), ("T0,6", lambda x, y: (x, y % 6))):
        player = Player(life.World(life.Pattern([(4, 3)]), f"B3/S23:{board}"))
        player.start_paste("glider")
        player.paste(0, 5, "copy")
        assert settled(player) == {wrap(*cell) for cell in shifted(GLIDER, -1, 4)} | {(4, 3)}
    for board, source, size in (("P9,6", "glider", "3x3"), ("T9,6", "10o!", "10x1")):
        player = Player(life.World(life.Pattern([(4, 3)]), f"B3/S23:{board}"))
        player.start_paste(source)
        with pytest.raises(life.LifeError, match=f"is {size} and does not fit"):
            player.paste(0, 5)
        assert (settled(player), bool(player.floating)) == ({(4, 3)}, True)


def test_copying_nothing_keeps_the_clipboard():
    player = player_of(HOOK)
    player.copy()
    player.select(Rect(20, 20, 3, 3))
    for action in (player.copy, player.cut):
        with pytest.raises(life.LifeError, match="no live cells to copy"):
            action()
    assert set(player.clipboard.pattern) == oracle.normalised(HOOK)


def test_a_rule_with_fewer_states_drops_the_others_undoably():
    states = np.random.default_rng(1).integers(0, 6, (19, 35))
    player = Player(world := life.World(states, "B2/S/C6"))
    assert f"dropped {(states > 2).sum()} dying cells" in player.change_settings("Brian's Brain")
    assert np.array_equal(world.to_numpy(), states * (states < 3))
    assert "dying cells" in player.change_settings("Life")
    assert np.array_equal(world.to_numpy(), states == 1)
    assert player.change_settings("HighLife") == ""
    assert "dropped 1 dying cell " in player.start_paste("x=2,y=1,rule=/2/3\nAB!")
    for _ in range(3):
        player.undo()
    assert np.array_equal(world.to_numpy(), states)


@pytest.mark.parametrize("edges", ["dead", "torus", "klein", "cross", "sphere"])
@pytest.mark.parametrize("rule", ["B3/S23", "B3/S23:P300,61", "B3/S23:T0,61"])
def test_a_suggested_size_is_never_refused(edges, rule):
    cells = HOOK | {(200, 60)}
    for suggests in (True, False):
        player = player_of(cells, rule)
        size = suggested_size(player.simulation.document(), edges) if suggests else None
        player.change_settings(size=size, edges=edges)
        assert player.world.edges == edges
        assert oracle.normalised(settled(player)) == oracle.normalised(cells)


def test_no_size_is_suggested_for_what_no_board_holds():
    with pytest.raises(life.LifeError, match="too large for any board"):
        player_of({(0, 0), (10**12, 5)}).change_settings(edges="torus")


@pytest.mark.parametrize("format", ["rle", "mc"])
def test_a_truncated_file_always_needs_confirming(format):
    whole = player_of(oracle.soup(2, 40, 21)).simulation.document()
    text = formats.write(whole, format)[0].rstrip()
    assert reason_to_confirm(formats.read(text)) == ""
    for length in range(text.index(b"\n") + 1, len(text)):
        try:
            document = formats.read(text[:length])
        except life.LifeError:
            continue
        assert reason_to_confirm(document), text[:length]


@pytest.mark.parametrize("edges", ["dead", "torus"])
def test_a_drag_that_starts_against_an_edge_stays_under_the_pointer(edges):
    player = Player(life.World(life.Pattern([(8, 1), (8, 2)]), size=(9, 7), edges=edges))
    player.select(Rect(6, 0, 3, 4))
    drag = MoveDrag(player, (6, 1))
    for cell in ((8, 1), (5, 2)):
        drag.extend_to(cell)
    assert (settled(player), len(player.history.past)) == ({(7, 2), (7, 3)}, 1)


def test_following_holds_and_zooms_back_in():
    player = Player(life.World(life.pattern("gosper-glider-gun")))
    player.resize(1100, 600)
    player.fit()
    opened = player.viewport.scale
    player.pan(5000, 0)
    actions = [
        player.toggle_following,
        lambda: player.go_to(2000),
        lambda: player.resize(200, 90),
        lambda: player.resize(1100, 600),
        player.reset,
        player.undo,
        lambda: player.go_to(0),
    ]
    scales = []
    for action in actions:
        action()
        settled(player)
        view = player.viewport
        assert player.world.pattern.crop(view.window.zoom_in(view.zoom)) == player.world.pattern
        scales.append(view.scale)
    assert scales[0] == scales[4] == scales[6] == opened > scales[1] > scales[2]
    assert opened > scales[3] == scales[5] > scales[2]


def test_following_leaves_a_fitted_board_alone():
    player = Player(life.World(life.Pattern(GLIDER), size=(200, 120)))
    player.toggle_following()
    player.fit()
    fitted = replace(player.viewport)
    for action in (player.step, player.reset):
        action()
        assert (player.is_following, player.viewport) == (True, fitted)


def test_following_keeps_a_chosen_scale_and_ends_when_the_cells_no_longer_fit():
    player = Player(life.World(life.pattern("gosper-glider-gun")))
    player.toggle_following()
    player.zoom(-3, (0, 0))
    chosen = replace(player.viewport)
    player.step(30)
    settled(player)
    assert (player.is_following, player.viewport) == (True, chosen)
    player.zoom(6)
    assert not player.is_following


@pytest.mark.parametrize(("birth", "survival"), [({0, 3}, {2, 3}), ({0, 1, 4}, {2, 7, 8})])
@pytest.mark.parametrize("is_open", [False, True])
def test_explanations_under_b0_are_of_the_true_cells(birth, survival, is_open):
    name = f"B{''.join(map(str, birth))}/S{''.join(map(str, sorted(survival)))}"
    player = Player(
        life.World.random((9, 6), seed=3, rule=name, edges="open" if is_open else "torus")
    )
    # The open plane's cells are followed on a torus that is too large to make a difference.
    left, width, height = (-4, 17, 14) if is_open else (0, 9, 6)
    board = set(itertools.product(range(left, left + width), range(left, left + height)))
    rule = oracle.life_like(birth, survival)
    cells = board - settled(player) if is_open and 8 in survival else settled(player)
    for generation in range(3):
        following = set()
        for x, y in board:
            nine = [
                ((x + dx - left) % width + left, (y + dy - left) % height + left) in cells
                for dx, dy in oracle.AROUND
            ]
            text = player.explain(x, y)
            assert text.startswith(f"{'Alive' if nine[4] else 'Dead'} with {sum(nine) - nine[4]} ")
            assert ("born" in text or "survives" in text) == rule(nine)
            assert ("birth takes 0" in text) != nine[4]
            following |= {(x, y)} if rule(nine) else set()
        which = "every" if 8 in survival else "this" if generation % 2 else "the next"
        assert text.endswith(f"{which} generation is drawn inverted.") == is_open
        player.step()
        cells = following


def test_the_cursor_carries_a_selection_and_puts_it_down():
    player = Player(life.World(life.Pattern(HOOK), size=(12, 8)))
    player.fit()
    player.select_all()
    (cursor := Cursor(player)).toggle_moving()
    for step in ((1, 0), (0, 1), (0, 1)):
        cursor.nudge(*step)
    cursor.tap()
    assert (settled(player), player.selection) == (shifted(HOOK, 1, 2), None)


@pytest.mark.parametrize("suffix", ["T11,8", "T11+3,8", "K11*,8", "K11,8*", "C11,8", "S11"])
@pytest.mark.parametrize("offset", [(7, 2), (2, -2), (-4, -2)])
def test_a_selection_across_an_edge_is_whole_after_a_step(suffix, offset):
    player = Player(life.World(life.Pattern(HOOK), f"B/S012345678:{suffix}"))
    player.select_all()
    x, y, _, _ = player.selection
    player.move_selection(2 - x + offset[0], 1 - y + offset[1])
    moved = go(player, 1)
    if suffix[0] in "CS" and offset == (-4, -2):  # The selection would overlap itself at a corner.
        assert player.selected_areas == [Rect(0, 0, 2, 1)]
        return
    assert len(player.selected_areas) > 1
    assert set(life.loads(player.copy()).pattern) == oracle.normalised(HOOK)
    for x, y in moved:  # Whichever cell is grabbed follows the pointer.
        drag = move_or_select(player, (x, y))
        drag.extend_to((5, 4))
        assert (5, 4) in settled(player) and len(player.selected_areas) == 1
        drag.extend_to((x, y))
        assert settled(player) == moved
    player.random_fill(1)
    board, (x, y, width, height) = player.simulation.board, player.selection
    box = {wrap_cell((x + dx, y + dy), board) for dx in range(width) for dy in range(height)}
    assert moved <= settled(player) == box
    player.delete()
    assert settled(player) == set()


@pytest.mark.parametrize("rule", ["B3/S23", "B2/S34H"])
def test_every_transform_of_a_lattice_has_an_inverse(rule):
    for transform in lattice_transforms(player_of(rule=rule).simulation.rule):
        turned = transform.apply_to_pattern(life.Pattern(HOOK))
        assert set(transform.inverse.apply_to_pattern(turned)) == HOOK

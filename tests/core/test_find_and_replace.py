"""Find and replace, against a search cell by cell."""

import random

import pytest

import conwaylab as life
from conwaylab import LifeError, Pattern, World
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import parse_board
from conwaylab.core.operations.wrapping import wrap_pattern
from conwaylab.player.player import Player
from tests.support import oracle
from tests.support.analysis import moved
from tests.support.commands import life as command
from tests.support.commands import records

BLOCK, BOAT, GLIDER = map(life.pattern, ("block", "boat", "glider"))


def expected_replacements(cells, old, new, moves):
    """Return each isolated copy of `old`, with the cells that replace it."""
    found = {}
    for move in moves:
        shape, other = ({move(*cell) for cell in each} for each in (old, new))
        (left, top), near = (
            min(shape),
            {(x + dx, y + dy) for x, y in shape for dx, dy in oracle.AROUND},
        )
        for x, y in cells:
            if (copy := frozenset(moved(shape, x - left, y - top))) <= cells and moved(
                near, x - left, y - top
            ) & cells == copy:
                found.setdefault(copy, moved(other, x - left, y - top))
    return found


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_against_a_plain_search(seed):
    rng = random.Random(seed)
    old = oracle.soup(seed, *rng.choice([(2, 2), (3, 2), (23, 2)]), 0.4, (5, -2)) | {(5, -2)}
    new, cells = (
        oracle.soup(seed + 50, 5, 3, 0.5, (3, -4)),
        oracle.soup(seed, 50, 30, 0.12, (-20, -9)),
    )
    for move in oracle.MOVES.values():
        cells |= moved({move(*cell) for cell in old}, rng.randint(-60, 60), rng.randint(-50, 50))
    if seed % 2:  # Cells this far apart cannot be listed, so the tree is searched.
        cells |= moved(cells, 10**25 + rng.randrange(99), -(10**19))
    moves = list(oracle.MOVES.values())[: 8 if seed % 3 else 1]
    expected, whole = expected_replacements(cells, old, new, moves), Pattern(cells)
    found = whole.find(Pattern(old), orientations=len(moves) > 1)
    assert sorted(map(sorted, found)) == sorted(map(sorted, expected))
    assert expected or len(moves) == 1
    replaced = whole.replace(Pattern(old), Pattern(new), orientations=len(moves) > 1)
    assert set(replaced) == (cells - set().union(*expected)).union(*expected.values())


def test_on_patterns_too_large_to_list():
    ash = life.load("acorn").step(10**30).pattern
    blocks = ash.find(BLOCK)
    assert len(blocks) == 34 and all(block <= ash for block in blocks)
    assert len(ash.replace(BLOCK, Pattern())) == len(ash) - 4 * 34
    stream = life.load("gosper-glider-gun").step(30 * 2**70).pattern
    phases = [life.evolve(GLIDER, n) for n in range(2)]
    with pytest.raises(LifeError, match="copies, and at most"):
        [stream.find(phase) for phase in phases]
    for phase in phases:
        stream = stream.replace(phase, Pattern())
    assert stream == life.pattern("gosper-glider-gun")


def test_states_must_match():
    cells = Pattern.from_numpy([[1, 2, 0, 0, 2, 1, 0, 0, 1, 1]])
    old, new = Pattern.from_numpy([[1, 2]]), Pattern.from_numpy([[3, 0]])
    assert cells.replace(old, new).to_numpy().tolist() == [[3, 0, 0, 0, 0, 3, 0, 0, 1, 1]]


def test_bad_arguments_are_refused():
    assert Pattern().find(BLOCK) == []
    for bad, words in (
        (Pattern(), "no live cells"),
        ("block", "expected a Pattern"),
        (BLOCK | BLOCK.shift(10**6, 0), "across"),
    ):
        with pytest.raises(LifeError, match=words):
            BLOCK.find(bad)
    with pytest.raises(LifeError, match="True or False"):
        BLOCK.find(BLOCK, "no")


@pytest.mark.parametrize("suffix", ["T20,13", "K20*,13", "K20,13*", "T20+3,13", "C20,13"])
def test_the_editor_finds_and_replaces_across_edges(suffix):
    board, positions = parse_board(suffix), [(8, 5), (-1, 4), (13, -2)]
    start = wrap_pattern(Pattern(cell for at in positions for cell in moved(BOAT, *at)), board)
    player = Player(World(start, f"B3/S23:{suffix}"))
    player.select(Rect(7, 4, 5, 5))
    assert (player.find(), player.found) == ("Found 3 copies.", start)
    assert player.replace_copies("tub") == "Replaced 3 copies."
    tubs = wrap_pattern(
        Pattern(cell for at in positions for cell in moved(life.pattern("tub"), *at)), board
    )
    assert (player.world.pattern, player.found) == (tubs, Pattern())
    player.undo()
    assert player.world.pattern == start
    player.redo()
    assert player.world.pattern == tubs


def test_a_copy_whose_replacement_would_cross_a_dead_edge_is_left():
    player = Player(World(start := BLOCK | BLOCK.shift(6, 4), size=(14, 9)))
    with pytest.raises(LifeError, match="nothing is selected"):
        player.find()
    player.select(Rect(6, 4, 2, 2))
    assert player.replace_copies("15o!").startswith("Replaced none. Left 2 copies whose")
    assert player.world.pattern == start and not player.history.past
    assert player.replace_copies("pond").startswith("Replaced 1 copy. Left 1 copy whose")
    assert player.world.pattern == BLOCK | life.pattern("pond").shift(5, 3)


def test_a_hexagonal_rule_has_its_own_orientations(tmp_path):
    World(Pattern([(0, 0), (1, 0), (5, 0), (6, 1), (11, 0), (10, 1)]), "B2/S34H").save(
        tmp_path / "a.rle"
    )
    (found,) = records("find", tmp_path / "a.rle", "2o!")
    assert [(each["x"], each["y"]) for each in found] == [(0, 0), (5, 0)]


def test_the_command(tmp_path):
    source, output = tmp_path / "a.rle", tmp_path / "b.mc"
    World(cells := BLOCK.shift(4, -9) | GLIDER.transform("flip-x").shift(20, 3), "HighLife").save(
        source
    )
    assert command("find", source, "glider").stdout == "1 copy\n20,3  3x3, 5 cells\n"
    assert (
        "1 copy replaced"
        in command("find", source, "block", "--replace", "boat", "-o", output).stderr
    )
    world = life.load(output)
    assert (world.pattern, world.rule) == (
        cells - BLOCK.shift(4, -9) | BOAT.shift(4, -9),
        "B36/S23",
    )
    assert "WHAT" in command("find", source, status=2).stderr

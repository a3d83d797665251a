"""Finding predecessors, checked against brute force and the oracle."""

import random
import zipfile
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, LifeWarning, Pattern, World
from conwaylab.core.board import parse_board
from conwaylab.solve import cover, portfolio
from conwaylab.solve.predecessors import PredecessorProblem
from conwaylab.system.deadline import Deadline
from conwaylab.world.world import simulation_of
from tests.support import golly, oracle
from tests.support.lifewiki import ZIP
from tests.support.rule_cases import (
    BOARDS,
    FLASHING,
    INVERTED,
    LIFE,
    LOPSIDED,
    by_name,
    map_name,
    table_of,
)

HOOK = {(0, 0), (1, 0), (2, 0), (3, 0), (3, 1)}


@cache
def random_rules():
    """Return names and tables of totalistic, non-totalistic, hexagonal and von Neumann rules."""
    rng = random.Random(18)
    rare = {nine for nine in product((0, 1), repeat=9) if any(nine) and rng.random() < 0.1}

    def sparse(nine):
        return tuple(nine) in rare

    def totalistic(positions, birth, survival):
        return lambda nine: sum(nine[n] for n in positions) in (birth, survival)[nine[4]]

    rules = [
        *(LIFE[:2], oracle.random_life_like(rng), oracle.random_life_like(rng)),
        *(LOPSIDED[:2], (map_name(sparse), sparse)),
        ("B2/S34H", totalistic((0, 1, 3, 5, 7, 8), {2}, {3, 4})),
        ("B13/S02V", totalistic((1, 3, 5, 7), {1, 3}, {0, 2})),
    ]
    return [(name, table_of(next_state)) for name, next_state in rules]


def every_neighbourhood(board):
    """Yield each cell's neighbourhood in every world, which is a number with a bit per cell."""
    worlds = np.arange(1 << board.width * board.height)
    positions = [(x, y) for y in range(board.height) for x in range(board.width)]
    bits = {position: (worlds >> n & 1).astype(np.uint16) for n, position in enumerate(positions)}
    for x, y in positions:
        index = 0
        for dx, dy in oracle.AROUND:
            index = 2 * index + bits.get(board.wrap(x + dx, y + dy), 0)
        yield index


@pytest.mark.slow
@pytest.mark.parametrize(
    "suffix",
    [form.format(width, 4) for form in BOARDS for width in (4, 5) if form != "S{}"] + ["S4"],
)
@pytest.mark.parametrize("rule_count", [2, pytest.param(7, marks=pytest.mark.slow)])
def test_small_boards_agree_with_brute_force(suffix, rule_count):
    board, rng = parse_board(suffix), random.Random(suffix)
    size, neighbourhoods = (board.width, board.height), list(every_neighbourhood(board))
    weights, outcomes = 1 << np.arange(len(neighbourhoods)).reshape(size[::-1]), set()
    for name, table in rng.sample(random_rules(), rule_count):
        child = sum(table[index].astype(np.int32) << n for n, index in enumerate(neighbourhoods))
        for generations, after in ((1, child), (2, child[child])):
            few = sum(rng.sample(weights.ravel().tolist(), 2))
            for goal in (rng.choice(after), rng.choice(child), rng.randrange(len(child)), few):
                parents = np.flatnonzero(after == goal)
                world = World(Pattern.from_numpy(weights & goal > 0), f"{name}:{suffix}")
                fewest = generations == 1 and goal == few
                found = life.predecessor(world, generations, fewest=fewest)
                outcomes.add(found is None)
                assert (found is None) == (not len(parents))
                if found:
                    assert (found.board, found.rule) == (world.board, world.rule)
                    assert (found.to_numpy() * weights).sum() in parents
                    assert not fewest or found.population == np.bitwise_count(parents).min()
    assert outcomes == {True, False}


@pytest.mark.parametrize("sides", [(2,) * 6, (4, 4, 4, 2), (3, 2, 5)])
def test_a_cover_rules_out_just_what_is_forbidden(sides):
    for density in (0, 0.2, 0.8, 0.97):
        forbidden = np.random.default_rng(3).random(sides) < density
        clauses = cover.clauses_against(forbidden)
        for entry in np.ndindex(sides):
            true = [
                value >= n for value, side in zip(entry, sides, strict=True) for n in range(1, side)
            ]
            holds = all(any(true[abs(n) - 1] == (n > 0) for n in clause) for clause in clauses)
            assert holds != forbidden[entry]


@pytest.mark.slow
def test_the_margin_confines_only_the_first_generation():
    box = list(product(range(3), range(3)))
    starts = [set(cells) for count in range(10) for cells in combinations(box, count)]
    children = [{frozenset(oracle.step(cells, back)) for cells in starts} for back in (1, 2, 3)]
    outcomes = set()
    for cells in starts:
        if Pattern(cells).bounds == (0, 0, 3, 3):
            for back in (1, 2, 3):
                found = life.predecessor(Pattern(cells), back, margin=0)
                outcomes.add((back, found is None))
                assert (found is not None) == (frozenset(cells) in children[back - 1])
    assert len(outcomes) == 6


@pytest.mark.parametrize(("back", "margin"), [(1, 1), (2, 2), (3, 1)])
def test_a_parent_on_the_open_plane_is_in_place(back, margin):
    start = {(x - 10**40, y + 7) for x, y in HOOK}
    world = World(Pattern(start), generation=5).step(back)
    found = life.predecessor(world, back, margin)
    assert oracle.step(set(found.pattern), back) == oracle.step(start, back)
    assert found.pattern == found.pattern.crop(world.bounds.grow(margin))
    assert (found.generation, world.generation) == (5, 5 + back)


@pytest.mark.parametrize("case", [FLASHING, INVERTED], ids=by_name)
@pytest.mark.parametrize("edges", ["torus", "dead"])
@pytest.mark.parametrize(("generation", "back"), [(0, 1), (0, 2), (3, 1), (4, 1)])
def test_under_b0_a_board_has_a_parent_of_its_true_cells(case, edges, generation, back):
    cells = case.truly_after(case.boards(5, 7), back, edges)
    found = life.predecessor(World(cells, case.name, edges=edges, generation=generation), back)
    assert found.generation == max(generation - back, 0)
    assert np.array_equal(case.truly_after(found.to_numpy(), back, edges), cells)


@pytest.mark.parametrize("case", [FLASHING, INVERTED], ids=by_name)
@pytest.mark.parametrize(
    ("generation", "back", "earlier"), [(0, 1, 1), (0, 2, 0), (3, 1, 2), (4, 1, 3)]
)
def test_under_gollys_b0_the_parent_has_the_right_parity(case, generation, back, earlier):
    cells = case.after(case.boards(5, 7), back, "dead", earlier)
    found = life.predecessor(golly.emulated(cells, case.name, "P7,5", generation), back)
    assert found.generation == (earlier if case is FLASHING else max(generation - back, 0))
    assert np.array_equal(case.after(golly.held(found), back, "dead", found.generation), cells)


@pytest.mark.parametrize("suffix", ["T0,3", "T6,0", "P0,3", "P6,0", "K60*,40", "C60,40", "S50"])
def test_strips_and_large_boards_get_a_parent_near_the_cells(suffix):
    world = World(Pattern(HOOK), f"B3/S23:{suffix}").step()
    found = life.predecessor(world)
    assert found.population < 40 and found.step().pattern == world.pattern


@pytest.mark.parametrize("rule", ["W30", "R1,C0,M1,S3..4,B3..3,NM", "B3/S2-i34q", "LifeHistory"])
def test_every_way_to_write_a_rule(rule):
    world = World(Pattern(HOOK), rule).step(2)
    live = Pattern(cell for cell in world if world[cell] % 2)
    assert life.predecessor(world).step().pattern == live


def test_cells_too_far_apart_for_their_bounds_are_still_reversed():
    cells = oracle.step(HOOK | {(x + 10**6, y - 10**9) for x, y in HOOK})
    assert oracle.step(set(life.predecessor(Pattern(cells)).pattern)) == cells


def test_an_empty_world_and_zero_generations_need_no_search():
    assert life.predecessor(World(size=(10**5, 10**5)), 3, fewest=True).population == 0
    assert set(life.predecessor(Pattern(HOOK), 0).pattern) == HOOK


@pytest.mark.parametrize("cores", [1, 3])
def test_a_soup_is_reversed_by_any_number_of_solvers(cores, monkeypatch):
    monkeypatch.setattr(portfolio, "core_count", lambda: cores)
    cells = oracle.step(oracle.soup(1, 25, 22), 12, size=(25, 22), torus=True)
    found = life.predecessor(World(Pattern(cells), size=(25, 22), edges="torus"))
    assert oracle.step(set(found.pattern), size=(25, 22), torus=True) == cells


def test_the_work_goes_on_with_the_processes_that_the_system_allows(monkeypatch):
    allowance, start = [True], portfolio.start_isolated_python

    def start_if_allowed(*arguments, **options):
        if not allowance:
            raise BlockingIOError(11, "too many processes")
        allowance.pop()
        return start(*arguments, **options)

    monkeypatch.setattr(portfolio, "core_count", lambda: 3)
    monkeypatch.setattr(portfolio, "start_isolated_python", start_if_allowed)
    monkeypatch.setattr(portfolio, "_MAX_IN_PROCESS_CLAUSES", 0)
    world = World(Pattern(HOOK), size=(5, 4)).step()
    assert life.predecessor(world).step().pattern == world.pattern
    with pytest.raises(LifeError, match="cannot start a process for the solver: too many"):
        life.predecessor(world)


def test_the_fewest_cells_are_proved_or_else_a_warning_says_not(monkeypatch):
    assert life.predecessor("block", fewest=True).population == 3
    blocks = {(x + 9 * n, y + n) for x in (0, 1) for y in (0, 1) for n in range(3)}
    monkeypatch.setattr("conwaylab.core.limits.COUNTED_UNKNOWN_CELLS", 10)
    monkeypatch.setattr("conwaylab.solve.predecessors._PATCH_SECONDS", {3: 60})
    with pytest.warns(LifeWarning, match="may be one with fewer: a proof takes at most 10 unknown"):
        found = life.predecessor(Pattern(blocks), fewest=True)
    assert found.population == 9 and oracle.step(set(found.pattern)) == blocks


def test_the_best_so_far_is_kept_when_time_runs_out():
    world = life.load("pulsar")
    problem = PredecessorProblem(simulation_of(world).document(), 1)
    assert problem.search(Deadline(60))
    assert "time ran out" in problem.minimize(Deadline(0.2))
    assert oracle.step(set(problem.parent.pattern)) == set(world.pattern)


def denial(world, generations=1, margin=2):
    problem = PredecessorProblem(simulation_of(world).document(), generations, margin)
    assert not problem.search(Deadline(60))
    return problem.describe_impossibility(Deadline(60))


@pytest.mark.skipif(not ZIP.exists(), reason="LifeWiki's collection is not at hand")
def test_a_garden_of_eden_has_no_parent():
    with zipfile.ZipFile(ZIP) as archive:
        garden = life.loads(archive.read("gardenofeden8x12.rle").decode())
    assert life.predecessor(garden) is None
    assert "Garden of Eden" in denial(garden)


def test_only_what_no_surroundings_could_help_is_called_a_garden_of_eden():
    assert denial(World(Pattern([(0, 0)])), margin=0) == (
        "There is no predecessor within a margin of 0 cells."
    )
    assert denial(World([[1, 0, 1]]), 2) == (
        "There is no predecessor 2 generations back on the 3x1 board with dead edges."
    )
    # Under this rule a cell lives only if it was alone, so two that touch are never seen.
    assert "Garden of Eden" in denial(World(Pattern(HOOK), "B/S0"))


def test_a_rule_under_which_nothing_lives():
    assert "Garden of Eden" in denial(World(Pattern(HOOK), "B/S"))
    assert life.discover((4, 3), rule="B/S") is None


def test_running_out_of_time_is_no_proof():
    with pytest.raises(LifeError, match="there may be one: time ran out"):
        life.predecessor(World.random((40, 30), 0.4, 1, edges="torus").step(4), 4, timeout=0.1)


def test_a_wrong_answer_is_never_returned(monkeypatch):
    monkeypatch.setattr("conwaylab.solve.clauses._require_next_states", lambda *_: None)
    with pytest.raises(LifeError, match="internal error"):
        life.predecessor("glider")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((World(Pattern(HOOK), "/2/3"),), "needs a two-state rule"),
        ((World(Pattern(HOOK), "Bosco"),), "needs a rule over 3x3 cells"),
        ((World.random((500, 400), 0.4, 1),), "limit is 100,000 unknown cells"),
        (("glider", 300), "limit is 100,000 unknown cells"),
        (("glider", 10**30), "generations can be at most 1,000"),
        (("glider", 1, 10**6), "margin can be at most 1,000"),
        ((Pattern([(0, 0), (0, 10**10)]),), "too large"),
        ((Pattern([(0, 0), (10**6, 0)]), 1, 0), "no predecessor lies near the live cells"),
    ],
)
def test_refusals_name_the_cause(arguments, cause):
    with pytest.raises(LifeError, match=cause):
        life.predecessor(*arguments)

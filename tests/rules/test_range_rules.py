"""Larger than Life and HROT rules step as a simple reference implementation (the oracle) does."""

import csv
import pickle
import random

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, Pattern, World
from conwaylab.compiler.cpu.target import host_targets
from conwaylab.engines.range import grid, islands
from conwaylab.rules.ranges.notation import split_rule_list
from conwaylab.rules.registry import parse_rule
from conwaylab.world.world import simulation_of
from tests.support import family_oracles as oracles
from tests.support import golly
from tests.support.commands import life as command
from tests.support.golly import golly_step

BOSCO = "R5,C0,M1,S34..58,B34..45,NM"


def on_board(states, rule, edges, **options):
    return World(states, rule, edges=edges, **options)


@pytest.mark.slow
@pytest.mark.parametrize("letter", oracles.NEIGHBOURHOODS)
@pytest.mark.parametrize(("states", "has_b0"), [(2, False), (5, False), (2, True)])
def test_every_neighbourhood_on_every_board(letter, states, has_b0, monkeypatch):
    rng = random.Random(f"{letter} {states} {has_b0}")
    monkeypatch.setenv("CONWAYLAB_CPU", rng.choice([*host_targets()]))
    reach = rng.choice([1, 2, 3, 4, 9] if letter[0] not in "W@GL" else [1, 2, 3])
    rule, oracle = oracles.random_range_rule(rng, letter, reach, states, has_b0)
    start = oracles.random_states(rng, states, rng.choice([7, 64, 75]), rng.choice([3, 22]))
    for edges in ("dead", "torus"):
        expected = oracles.step(oracle, start, 3, [edges == "torus"] * 2)
        world = on_board(start, rule, edges, engine="range")
        if has_b0:
            text = life.dumps(golly.emulated(start, rule, world.board))
            world = life.loads(text, engine="range")
        world.step().step(2)
        assert np.array_equal(golly.held(world) if has_b0 else world.to_numpy(), expected)
        assert np.array_equal(life.evolve([start], 3, rule, edges, complement=True)[0], expected)
    margin = 4 * reach + 2
    expected = Pattern.from_numpy(oracles.step(oracle, np.pad(start, margin), 2))
    world = World(Pattern.from_numpy(start).shift(-31, 10**20 + 1), rule).step(2)
    assert world.pattern == expected.shift(-31 - margin, 10**20 + 1 - margin)


@pytest.mark.parametrize("letter", ["M", "L", "W,", "3"])
@pytest.mark.parametrize("has_b0", [False, True])
def test_a_cells_next_state_and_explanation_agree_with_the_engine(letter, has_b0):
    rng, states = random.Random(letter), 2 if has_b0 else 4
    rule, _ = oracles.random_range_rule(rng, letter, 2, states, has_b0)
    world = on_board(oracles.random_states(rng, states, 9, 4), rule, "torus", generation=1)
    simulation, after = simulation_of(world), world.copy().step()
    for y, x in np.ndindex(4, 9):
        own, nearby = simulation.rule.at(x, y), simulation.neighbour_states(x, y)
        assert own.fate(nearby, 1) == own.fate(nearby.__call__, 1) == after[x, y]
        assert world.neighbors(x, y) == sum(
            world[(x + dx) % 9, (y + dy) % 4] == 1 for dx, dy in own.offsets
        )
        if not has_b0:
            text = own.explain(nearby, 1)
            assert ("is born" in text or "survives" in text) == (after[x, y] == 1)


@pytest.mark.slow
@pytest.mark.parametrize(("letter", "reach"), [("M", 500), ("N", 140), ("C", 200), ("B", 130)])
def test_long_ranges_in_bands_with_pauses(letter, reach, monkeypatch):
    """The expected counts come from a Fourier transform, which is quick at any range."""
    monkeypatch.setattr(grid, "_WORK_PER_CALL", 1 << 21)
    monkeypatch.setattr(grid, "_WORK_PER_THREAD", 1)
    start = World.random((211, 6 * reach + 1), 0.5, 3).to_numpy()
    y, x = np.indices((2 * reach + 1,) * 2) - reach
    shape = np.broadcast_to(oracles.SHAPES[letter](x, y, reach), x.shape) & ((x != 0) | (y != 0))
    kernel = np.zeros(start.shape)
    np.add.at(kernel, (y % len(start), x % 211), shape)
    counts = np.rint(np.fft.ifft2(np.fft.fft2(start) * np.fft.fft2(kernel)).real)
    low, middle, high = np.percentile(counts, [20, 50, 70]).astype(int)
    rule = f"R{reach},C2,S{low}-{middle},B{middle}-{high},N{letter}"
    expected = np.where(start, counts >= low, counts >= middle)
    expected &= counts <= np.where(start, middle, high)
    for threads in (1, 3):
        world = on_board(start, rule, "torus", threads=threads).step(timeout=0)
        assert np.array_equal(world.step(1 - world.generation).to_numpy(), expected)


@pytest.mark.parametrize("board", ["", ":T300,40", ":P300,40", ":T0,40", ":P300,0"])
def test_steps_edits_and_counts_in_any_order(board):
    rng = random.Random(board)
    rule, oracle = oracles.random_range_rule(rng, "C", 2, 3)
    world = World(None, rule + board)
    width, height = world.size or (0, 0)
    window = (0 if width else -40, 0 if height else -40, width or 380, height or 120)
    cells = np.zeros(window[:1:-1], np.uint8)
    for _ in range(12):
        x, y = rng.choice([0, 63, 200, 294]), rng.choice([0, 20, 35])
        patch = oracles.random_states(rng, 3, 6, 5, empty=0.3)
        for (row, column), state in np.ndenumerate(patch):
            world[x + column, y + row] = int(state)
            cells[y + row - window[1], x + column - window[0]] = state
        before, cells = cells, oracles.step(oracle, cells, 1, ["T" in board] * 2)
        if rng.random() < 0.5:
            assert world.stats(1)[1]["births"] == np.count_nonzero(cells * (before == 0))
        else:
            world.step()
        assert np.array_equal(world.to_numpy(window), cells)
        assert world.bounds == Pattern.from_numpy(cells).shift(*window[:2]).bounds
        assert world.population == np.count_nonzero(cells)


@pytest.mark.parametrize("rule", [BOSCO, "R4,C4,M0,S6..19,B8..13,NN", "R4,C0,M1,S9..40,B20..31,NC"])
@pytest.mark.parametrize("board", ["", ":T90,61", ":P90,61"])
def test_against_bgolly(rule, board, bgolly, tmp_path):
    world = World(World.random((88, 57), 0.5, 2).pattern, rule + board)
    expected = golly_step(world, 40, tmp_path)
    assert expected and np.array_equal(world.step(40).pattern.to_numpy(), expected.to_numpy())


def test_the_true_cells_of_a_rule_with_b0():
    rule, start = "R2,C2,S5-9,B0-3", np.zeros((9, 14), np.uint8)
    start[2, 3:8] = 1
    true = life.evolve(start, 2, rule, "torus", history=True, complement=False)
    held = life.evolve(start, 2, rule, "torus", history=True, complement=True)
    assert true[1].mean() > 0.5
    assert np.array_equal(true, held ^ np.array([0, 1, 0])[:, None, None])


def test_a_bug_flies_for_10_to_the_30_generations():
    start, laps = life.load("bug").pattern, 10**30 // 6
    assert life.load("bug").step(6 * laps).pattern == start.shift(5 * laps, 0)


def test_on_triangles_a_repeat_must_keep_each_cells_orientation():
    rule = "R1,C2,S,B1,NW000000010L"  # Each cell is born from the one across its base.
    found = life.identify(Pattern([(0, 1)]), rule)
    assert (found.kind, found.period) == ("oscillator", 2)


def test_range_1_runs_on_every_engine_and_is_life():
    for engine in ("grid", "tiles", "hashlife", "range"):
        world = life.load("acorn", rule="1,3,3,3,4", engine=engine).step(99)
        assert world.pattern == life.load("acorn").step(99).pattern
    own, plain = (
        World.random((7, 5), 0.5, 1, rule=r, edges="klein") for r in ("1,3,3,3,4", "Life")
    )
    assert [own.neighbors(x, 0) for x in range(7)] == [plain.neighbors(x, 0) for x in range(7)]
    assert own.step(3).pattern == plain.step(3).pattern


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rule": "Bosco:K40*,30"}, "the range engine runs on the open plane, a plain torus"),
        ({"rule": "Bosco", "engine": "hashlife"}, "rules over 3x3 cells"),
        ({"rule": "Life", "engine": "range"}, "Larger than Life and HROT"),
        ({"rule": "Bosco:T9000,9000", "memory": "1M"}, "past the memory allowed"),
    ],
)
def test_an_engine_refuses_what_it_cannot_run(options, cause):
    with pytest.raises(LifeError, match=cause):
        World(Pattern([(0, 0)]), **options).step()


@pytest.mark.parametrize("format", ["rle", "mc", "life105", "pickle"])
@pytest.mark.filterwarnings("ignore:Golly cannot read")
def test_files_keep_the_rule(format):
    world = World(Pattern([(1, 2), (5, 3)]), "R1,C2,S5-9,B7-9,NW123401323,01L:T20,9")
    dumps, loads = (pickle.dumps, pickle.loads) if format == "pickle" else (None, life.loads)
    copy = loads(dumps(world) if dumps else life.dumps(world, format))
    assert (copy.rule, copy.board, copy.pattern) == (world.rule, world.board, world.pattern)


def test_what_a_run_prints_reads_back():
    world = life.loads(command("run", "bug", "-g", 2, "--style", "ascii").stdout)
    expected = life.load("bug").step(2).to_numpy()
    assert (world.rule, world.to_numpy().tolist()) == (BOSCO, expected.tolist())


def test_splitting_a_list_of_rules_keeps_range_rules_whole():
    rules = [
        *("B3/S23", "R2,C5,S4-9,12,B6-8,11", "23/3", BOSCO, "B2", "5,34,45,34,58", "Seeds"),
        *("R1,C4,S3-6,B4-5,NW111101111,0121", "R2,C2,S,B3,N+", "R1,C2,S2,B3,NW111101111", "/2/3"),
    ]
    assert list(split_rule_list(",".join(rules))) == list(split_rule_list(";".join(rules))) == rules
    assert all(map(parse_rule, rules))


def test_sweep_takes_every_family():
    rules = ["B3/S23", BOSCO, "R2,C0,S4-9,12,B6-8", "WireWorld", "LifeHistory", "W30"]
    flags = "--size", "30x20", "-g", 9, "--workers", 1, "--densities", 0.5, "--seeds", 1
    done = command("sweep", "--rules", ",".join(rules), *flags)
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert [row["rule"] for row in rows] == rules
    for row in rows:
        world = World.random((30, 20), 0.5, 0, rule=row["rule"], edges="torus")
        density = world.step(int(row["generations"])).population / 600
        assert float(row["final_density"]) == pytest.approx(density, abs=1e-4)


def test_separate_clusters_step_and_are_edited_as_on_one_board(monkeypatch):
    monkeypatch.setattr(islands, "_MIN_ISLAND_GAP", 1)
    bug = life.load("bug").pattern
    cells = bug | bug.transform("flip-x").shift(300, 3) | bug.transform("rotate-90").shift(141, 30)
    cells |= life.load("bosco").pattern.shift(0, -200)
    free, counts = World(cells, BOSCO), set()
    boxed = World(cells.shift(700, 700), BOSCO, size=(1500, 1500))
    for turn in range(12):
        assert free.step(37).stats(2) == boxed.step(37).stats(2)
        counts.add(len(simulation_of(free)._stepper._engine._engine._islands))
        if turn == 7:
            free.paste(bug, (-90, 0)), boxed.paste(bug, (610, 700))
        assert free.bounds == boxed.bounds.shift(-700, -700)
        assert np.array_equal(
            free.raster((-88, -88, 187, 187), 3),
            boxed.pattern.shift(-700, -700).raster((-88, -88, 187, 187), 3),
        )
        assert free.pattern == boxed.pattern.shift(-700, -700)
    assert len(counts) > 1


def test_cells_may_lie_any_distance_apart():
    bug = life.load("bug").pattern
    world = World(cells := bug | bug.shift(-(10**25), 10**12), BOSCO).step(12)
    assert (world.pattern, world[13, 0], world[3, 0]) == (cells.shift(10, 0), 1, 0)

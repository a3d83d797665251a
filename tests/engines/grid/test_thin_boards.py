"""Boards far longer than they are wide must step correctly, and need little memory for padding."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conwaylab import LifeError, Pattern, World
from conwaylab.compiler.cpu.target import host_targets
from conwaylab.core import bitmap
from conwaylab.core.tree import quadtree
from conwaylab.engines.grid import lane_grid, layout
from tests.support import oracle
from tests.support.rule_cases import BOARDS


def with_border(cells, edges):
    """Return the array with a ring of the cells that lie just across its edges."""
    wide = np.pad(cells, 1, "constant" if edges == "dead" else "wrap")
    if edges == "klein":
        wide[[0, -1]] = wide[[0, -1], ::-1]
    if edges == "cross":
        wide = np.pad(cells, 1, "edge")
        wide[[0, -1], 1:-1], wide[1:-1, [0, -1]] = cells[[-1, 0], ::-1], cells[::-1, [-1, 0]]
    return wide


def stepped(cells, generations, edges):
    for _ in range(generations):
        wide = with_border(cells, edges)
        rows = wide[:-2] + wide[1:-1] + wide[2:]
        total = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
        cells = ((total == 3) | (total == 4) & (cells == 1)).astype(np.uint8)
    return cells


def bounds_of(cells):
    ys, xs = np.nonzero(cells)
    return (xs.min(), ys.min(), np.ptp(xs) + 1, np.ptp(ys) + 1) if len(xs) else None


@pytest.mark.parametrize("edges", ["dead", "torus", "klein", "cross"])
@pytest.mark.parametrize("size", [(100_003, 3), (3, 100_003), (60_001, 1), (21, 70_001)])
def test_thin_boards_step_correctly(size, edges):
    cells = (np.random.default_rng(0).random(size[::-1]) < 0.45).astype(np.uint8)
    world, expected = World(cells, edges=edges).step(3), stepped(cells, 3, edges)
    assert (world.population, world.bounds) == (expected.sum(), bounds_of(expected))
    assert np.array_equal(world.to_numpy(), expected)


@pytest.mark.slow
@settings(max_examples=150)
@given(
    cpu=st.sampled_from(list(host_targets())),
    power=st.integers(0, 9),
    size=st.tuples(st.integers(1, 700), st.integers(1, 700)),
    board=st.sampled_from(BOARDS),
    rule=st.sampled_from(["B3/S23", "345/2/4"]),
    seed=st.integers(0, 99),
)
def test_every_layout_of_patches_agrees_with_the_usual_one(cpu, power, size, board, rule, seed):
    def cut(board, wraps, planes, vector_bytes, is_batch):
        down = min(1 << power, 8 * vector_bytes)
        return layout.cut_into(8 * vector_bytes // down, down, board, wraps, planes, vector_bytes)

    def outcome():
        world = World(cells, f"{rule}:{board.format(width, height)}").step(4)
        part = world.to_numpy((width // 3, height // 5, width // 2, height // 2)).tolist()
        return world.population, world.bounds, part, world.pattern

    width, height = size[0], size[board[0] != "S"]
    region = (width, height) if seed % 2 else (-(-width // 2), -(-height // 3))
    cells = World.random((width, height), 0.4, seed, region=region).pattern
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONWAYLAB_CPU", cpu)
        usual = outcome()
        patch.setattr(lane_grid, "plan_layout", cut)
        assert outcome() == usual


@pytest.mark.parametrize("shape", [(3, 700), (700, 3), (1, 129)])
def test_a_thin_pattern_goes_in_and_out_by_strips(shape, monkeypatch):
    for module in (bitmap, quadtree):
        monkeypatch.setattr(module, "STRIP_LEVEL", 6)
    states = np.random.default_rng(1).integers(0, 2, shape, np.uint8)
    states[..., 64:200] = states[64:200] = 0  # whole strips with nothing in them
    states[-1, -1] = 3  # and one with more planes than the rest
    pattern = Pattern.from_numpy(states)
    assert set(pattern) == oracle.cells_of(states)
    assert np.array_equal(pattern.to_numpy((0, 0, *shape[::-1])), states)
    world = World(pattern, "/2/5", size=shape[::-1]).step()
    monkeypatch.undo()
    assert world.pattern == World(states, "/2/5").step().pattern


def test_padding_and_tables_count_against_the_budget():
    with pytest.raises(LifeError, match=r"1000000x3 grid needs 2\.\d+ MB, past the memory allowed"):
        World(size=(1_000_000, 3), edges="klein", memory="2M").step()  # its cells take 0.75 MB
    assert World(size=(1_000_000, 3), edges="klein", memory="3M").step().generation == 1


def peak_megabytes(flags):
    script = """if True:
        import atexit
        from conwaylab.cli.main import main
        atexit.register(lambda: print(open("/proc/self/status").read()))
        main()"""
    output = subprocess.check_output([sys.executable, "-c", script, "run", *flags.split()])
    return int(output.partition(b"VmHWM:")[2].split()[0]) >> 10


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize(
    ("flags", "allowance"),
    [
        ("glider --size 1000000x3 --edges klein --memory 10M", 25),
        ("--random 1/3 --seed 1 --size 3x1000000 --edges cross --memory 10M", 40),
        ("--size 30000000x1", 80),
        ("--size 1x30000000", 120),
    ],
)
def test_a_thin_board_costs_about_what_its_cells_do(flags, allowance):
    peak_megabytes(flags)  # compiling has a peak of its own
    assert peak_megabytes(flags) < peak_megabytes("glider --size 9x7") + allowance

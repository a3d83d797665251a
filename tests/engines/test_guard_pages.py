"""Machine code checks no bounds, so it is run with unreadable pages beside every buffer."""

import ctypes
import mmap
import random
import subprocess
import sys
import weakref

import numpy as np
import pytest

from conwaylab.system import buffers
from tests.support import oracle, streams
from tests.support.environment import ROOT


def forbid(page):
    """Make any access to this page of memory crash the process."""
    if sys.platform == "win32":
        before = ctypes.byref(ctypes.c_ulong())
        assert ctypes.windll.kernel32.VirtualProtect(
            page, ctypes.c_size_t(mmap.PAGESIZE), 1, before
        )
    else:
        assert ctypes.CDLL(None).mprotect(page, mmap.PAGESIZE, 0) == 0


def guard(side):
    """Put guard pages round every new buffer, with the one on this side as close as it can be.

    Taking the address of any other memory then fails, so that no buffer can go unguarded.
    """
    address, blocks = buffers.array_address, weakref.WeakSet()

    def guarded_address(array):
        owner = array
        while not isinstance(owner, mmap.mmap):
            owner = owner.obj if isinstance(owner, memoryview) else owner.base
            assert owner is not None, "machine code was given memory that has no guard"
        assert owner in blocks
        return address(array)

    def allocate(size, is_brief=False):
        inner = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
        blocks.add(pages := mmap.mmap(-1, inner + 2 * mmap.PAGESIZE))
        block = np.frombuffer(pages, np.uint8)
        for edge in (0, mmap.PAGESIZE + inner):
            page = ctypes.c_void_p(address(block) + edge)
            forbid(page)
        start = mmap.PAGESIZE + ((inner - size) // 64 * 64 if side == "after" else 0)
        return block[start : start + size]

    buffers.allocate, buffers.array_address = allocate, guarded_address


def exercise_users_arrays():
    """Step arrays that touch a guard page, because a user's array has no padding."""
    from conwaylab.compiler.cpu.target import current_target
    from conwaylab.core.board import make_board
    from conwaylab.engines.grid.bytewise import bytewise_stepper_for
    from conwaylab.engines.protocol import EngineSetup
    from conwaylab.rules.life_like import LIFE

    for width, height in [(1, 1), (5, 3), (31, 2), (33, 17), (64, 9), (3001, 23)]:
        for edges in ("dead", "torus", "klein"):
            size, cells = 3 * width * height, oracle.soup(1, width, height)
            block = buffers.allocate(-(-size // mmap.PAGESIZE) * mmap.PAGESIZE)
            for memory in (block[:size], block[-size:]):
                frames = memory.reshape(3, 1, height, width)
                frames[0] = 0
                for x, y in cells:
                    frames[0, 0, y, x] = 1
                setup = EngineSetup(LIFE, make_board((width, height), edges))
                (stepper := bytewise_stepper_for(setup, current_target())).fill_history(frames)
                assert np.array_equal(stepper.step(1, frames[2]), stepper.step(3, frames[0]))


def exercise_other_families():
    from conwaylab import World

    ranges = "Bosco", "R9,C5,S9-90,B9-60,NC", "R3,C2,S4-40,B0-9,NL", "R130,C2,S1-9999,B1-999,NN"
    for rule in (*ranges, "WireWorld", "Langtons-Ant"):
        for size in [(1, 1), (1, 40), (63, 2), (64, 9), (257, 33), (700, 600)]:
            for edges in ("dead", "torus", "open"):
                world = World.random(size, 0.4, 1, rule=rule, edges=edges)
                world[size[0] - 1, size[1] - 1] = 1
                assert world.step(2).stats(1)[-1]["population"] == len(world.pattern)


def exercise_packed_runs():
    from conwaylab import evolve, measure, settle

    for shape in [(1, 1, 1), (1, 37, 64), (1, 17, 65), (19, 6, 21), (70, 3, 5), (9, 2, 129)]:
        boards = np.random.default_rng(1).random(shape) < 0.4
        for edges in ("dead", "torus", "klein", "cross"):
            for rule in ("B3/S23", ["B2-a/S12"] * len(boards), "B36/S23"):
                options = {
                    "rule": rule,
                    "edges": edges,
                    "fixed": boards[0],
                    "noise": 0.1,
                    "seed": 1,
                }
                frames = evolve(boards, 5, history=True, **options)
                assert np.array_equal(measure(boards, 5, **options), frames.sum((2, 3)))
                assert np.array_equal(measure(boards, 5, "age", **options) > 0, frames[-1])
            assert (settle(boards * 2, 9, "345/2/9", edges).generation <= 9).all()


def exercise_ship_search():
    from conwaylab import discover

    assert discover((31, 0), 2, (0, 1), symmetry="D2_+1") and discover((4, 0), 4, (1, 1))
    assert (
        discover((16, 0), 3, (0, 2)) is None and discover((11, 0), 6, (0, 1), None, "D2_+1") is None
    )
    assert discover((6, 0), 3, (0, 1), "B36/S012456") is None  # Its wicks make the rows grow.


def exercise():
    from conwaylab import Pattern, World, evolve, search  # only now, to get the guarded functions
    from conwaylab.compiler.cpu import kernels
    from conwaylab.world import array_cells

    exercise_packed_runs()
    exercise_ship_search()
    # From here on, even small jobs go to the engines and their own kernels.
    kernels._COMPILING_SECONDS = 0
    array_cells.suits_array = lambda setup: False
    exercise_users_arrays()
    exercise_other_families()

    for width, height in [(1, 1), (1, 40), (40, 1), (31, 15), (33, 17), (64, 16), (65, 33)]:
        cells = oracle.soup(1, width, height)
        for edges in ("dead", "torus"):
            world = World(Pattern(cells), size=(width, height), edges=edges).step(3)
            assert set(world.pattern) == oracle.step(
                cells, 3, size=world.size, torus=edges != "dead"
            )
            world[width - 1, height - 1] = world[0, 0] = 1
            assert world.stats(3)[-1]["population"] == len(world.pattern)
        for rule in ("B3/S23", "345/2/9"):
            for edges in ("klein", "cross"):
                array = world.to_numpy()
                batch = evolve([array] * 300, 3, rule, edges)
                assert np.array_equal(batch[-1], evolve(array, 3, rule, edges))
    for size in [(4099, 2051), (70001, 259), (2049, 9001)]:
        for edges in ("dead", "torus"):
            one, two = (World.random(size, 0.4, 1, edges=edges, threads=n).step(19) for n in (1, 2))
            assert one.pattern == two.pattern
    for size in [(70001, 3), (3, 70001), (40, 30001)]:
        for edges in ("dead", "torus", "klein"):
            assert World.random(size, 0.4, 1, edges=edges).step(3).bounds
    start = Pattern(oracle.soup(1, 90, 50))
    for rule in ("B3/S23", "/2/3"):
        ends = [
            World(start, rule, engine=engine, memory="4M").step(301).paste(start, (-99, 7)).step()
            for engine in ("grid", "tiles", "hashlife")
        ]
        ends = [world.pattern for world in ends]
        assert ends[0] == ends[1] == ends[2]
    start = streams.passing_streams(random.Random(1), streams.GLIDER, 30, gap=65, lanes=4)
    ends = [
        World(start, engine=name, memory="2M").step(2049) for name in ("hashlife", "streamlife")
    ]
    assert ends[0].pattern == ends[1].pattern
    assert search(300, "guard").soups == search(3, "guard", rule="B2/S").unsettled_count * 100


@pytest.mark.slow
@pytest.mark.parametrize("side", ["before", "after"])
def test_no_kernel_goes_out_of_bounds(side):
    done = subprocess.run(
        [sys.executable, "-m", __name__, side], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    guard(sys.argv[1])
    exercise()

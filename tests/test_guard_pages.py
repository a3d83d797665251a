"""Machine code checks no bounds, so it is run with unreadable pages beside every buffer."""

import ctypes
import mmap
import subprocess
import sys
import weakref

import numpy as np
import oracle
import pytest

from conwaylab.system import buffers


def forbid(page):
    if sys.platform == "win32":
        before = ctypes.byref(ctypes.c_ulong())
        assert ctypes.windll.kernel32.VirtualProtect(
            page, ctypes.c_size_t(mmap.PAGESIZE), 1, before
        )
    else:
        assert ctypes.CDLL(None).mprotect(page, mmap.PAGESIZE, 0) == 0


def guard(side):
    """Also refuse the address of any other memory, so that no buffer can go unguarded."""
    address, blocks = buffers.address, weakref.WeakSet()

    def guarded_address(array):
        owner = array
        while not isinstance(owner, mmap.mmap):
            owner = owner.obj if isinstance(owner, memoryview) else owner.base
            assert owner is not None, "machine code was given memory that has no guard"
        assert owner in blocks
        return address(array)

    def allocate(size):
        inner = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
        blocks.add(pages := mmap.mmap(-1, inner + 2 * mmap.PAGESIZE))
        block = np.frombuffer(pages, np.uint8)
        for edge in (0, mmap.PAGESIZE + inner):
            page = ctypes.c_void_p(address(block) + edge)
            forbid(page)
        start = mmap.PAGESIZE + ((inner - size) // 64 * 64 if side == "after" else 0)
        return block[start : start + size]

    buffers.allocate, buffers.address = allocate, guarded_address


def exercise():
    from conwaylab import Pattern, World, evolve, search  # only now, to get the guarded functions

    for width, height in [(1, 1), (1, 40), (40, 1), (31, 15), (33, 17), (64, 16), (65, 33)]:
        cells = oracle.soup(1, width, height)
        for edges in ("dead", "torus"):
            world = World(Pattern(cells), size=(width, height), edges=edges).step(3)
            assert set(world.pattern) == oracle.step(
                cells, 3, size=world.size, torus=edges != "dead"
            )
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
            World(start, rule, engine=engine, memory="4M").step(301).pattern
            for engine in ("grid", "tiles", "hashlife")
        ]
        assert ends[0] == ends[1] == ends[2]
    assert search(300, "guard").soups == search(3, "guard", rule="B2/S").unsettled_count * 100


@pytest.mark.parametrize("side", ["before", "after"])
def test_no_kernel_strays(side):
    done = subprocess.run([sys.executable, __file__, side], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    guard(sys.argv[1])
    exercise()

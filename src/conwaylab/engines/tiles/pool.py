"""A fixed amount of room for tiles."""

import numpy as np

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.records import U8, U32, pointer_to, zeros
from conwaylab.core.rule import Rule
from conwaylab.engines.tiles.layout import MARKS_AT_ONCE, PLANE_BYTES, PLANE_WORDS, Tile, TilePool
from conwaylab.engines.tiles.leaves import Cells
from conwaylab.engines.tiles.loops import cells_after
from conwaylab.system.buffers import aligned_zeros

KERNEL = "conwaylab.engines.tiles.kernel"

LOOK_AHEAD = 16  # how far past the end of the awake list the kernel may read


def new_pool(rule: Rule, capacity: int, threads: int = 1) -> TilePool:
    pool = TilePool.new()
    pool.kernel = load_kernel(KERNEL, rule)
    cells = aligned_zeros((2, capacity, rule.planes, PLANE_WORDS), np.uint32)
    pool.even_cells, pool.odd_cells = (pointer_to(half, U32) for half in cells)
    pool.tiles, pool.used, pool.capacity = zeros(Tile, capacity), 1, capacity
    pool.index_bits = (2 * capacity - 1).bit_length()
    pool.index = zeros(U32, 1 << pool.index_bits)
    pool.awake, pool.pending = zeros(U32, capacity + LOOK_AHEAD), zeros(U32, capacity)
    pool.marks = zeros(U8, capacity + MARKS_AT_ONCE * (threads + 1))
    return pool


def bytes_per_tile(rule: Rule) -> int:
    return 2 * rule.planes * PLANE_BYTES + Tile.SIZE + 28


def tile_cells(pool: TilePool, age: int = 0) -> Cells:
    """The tiles in use, now or (with `age` 1) a pass ago."""
    words = cells_after(pool, pool.passes + age).array
    return words.reshape(pool.capacity, -1, PLANE_WORDS)[: pool.used]


def list_changed_tiles(pool: TilePool) -> None:
    """Make the pending list match `seen_by`."""
    changed = np.flatnonzero(pool.tiles.array["seen_by"][: pool.used])
    pool.pending.array[: len(changed)], pool.marks.array[...] = changed, 0
    pool.awake_count = pool.pending_count = len(changed)

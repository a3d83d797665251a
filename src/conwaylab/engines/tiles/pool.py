"""Allocating a TilePool, and reading and resetting it from Python."""

import numpy as np

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.records import U8, U32, pointer_to, zeros
from conwaylab.core.rule import Rule
from conwaylab.engines.tiles import KERNEL
from conwaylab.engines.tiles.conversions import TileCells
from conwaylab.engines.tiles.layout import FLAG_GROUP, PLANE_BYTES, PLANE_WORDS, Tile, TilePool
from conwaylab.engines.tiles.pool_loops import cells_after
from conwaylab.system.buffers import aligned_zeros

LOOK_AHEAD = 16  # how far past the end of a list of tiles the kernel may read, to prefetch


def new_pool(rule: Rule, capacity: int, threads: int = 1) -> TilePool:
    """Return a pool that has only tile 0, and room for `capacity` tiles in all."""
    pool = TilePool.new(used=1, capacity=capacity, index_bits=(2 * capacity - 1).bit_length())
    pool.kernel = load_kernel(KERNEL, rule)
    cells = aligned_zeros((2, capacity, rule.planes, PLANE_WORDS), np.uint32)
    pool.even_cells, pool.odd_cells = (pointer_to(half, U32) for half in cells)
    pool.tiles = zeros(Tile, capacity)
    pool.index = zeros(U32, 1 << pool.index_bits)
    pool.awake = zeros(U32, capacity + LOOK_AHEAD)
    pool.pending = zeros(U32, capacity)
    pool.wake_flags = zeros(U8, capacity + FLAG_GROUP * (threads + 1))
    return pool


def bytes_per_tile(rule: Rule) -> int:
    """Return the memory that each tile needs. The last term is for the index, lists and flags."""
    return 2 * rule.planes * PLANE_BYTES + Tile.SIZE + 28


def tile_cells(pool: TilePool, age: int = 0) -> TileCells:
    """Return a view of the cells of the tiles in use. With `age` 1, they are from a pass ago."""
    words = cells_after(pool, pool.passes + age).array
    return words.reshape(pool.capacity, -1, PLANE_WORDS)[: pool.used]


def reset_schedule(pool: TilePool) -> None:
    """Clear the wake flags, and list as pending every tile whose `seen_by` is not zero."""
    changed = np.flatnonzero(pool.tiles.array["seen_by"][: pool.used])
    pool.pending.array[: len(changed)] = changed
    pool.wake_flags.array[...] = 0
    pool.awake_count = pool.pending_count = len(changed)

"""The tile engine's scheduler: wake the tiles that can see a change, and step them."""

from conwaylab.compiler.cpu.kernels import AROUND, TILE, TILE_RECORD_BYTES
from conwaylab.compiler.native.tools import (
    call7,
    compiled,
    copy_chosen,
    inlined,
    lowest_one,
    mix,
    record_at,
    shift_down,
    take_marks,
    uint8_at,
    uint32_at,
)
from conwaylab.engines.tiles.layout import POOL

pool_at = record_at(POOL)
tile_at = record_at(TILE)

STEPS_X, STEPS_Y = zip(*AROUND, strict=True)


@inlined
def tile_address(pool: int, tile: int) -> int:
    start: int = pool_at(pool).tiles
    return start + tile * TILE_RECORD_BYTES


@inlined
def slot_for(pool: int, x: int, y: int) -> int:
    """Where the index has, or would have, the tile at this position."""
    index, bits = uint32_at(pool_at(pool).index), pool_at(pool).index_bits
    slot = shift_down(mix(x, y), 64 - bits)
    while index[slot]:
        tile = tile_at(tile_address(pool, index[slot]))
        if tile.x == x and tile.y == y:
            break
        slot = slot + 1 & (1 << bits) - 1
    return slot


@compiled
def add_tile(pool: int, x: int, y: int) -> int:
    """Link a new tile to its neighbours and return its number, or 0 if the pool is full."""
    p = pool_at(pool)
    new: int = p.used
    if new >= p.capacity:
        return 0
    p.used += 1
    tile, index = tile_at(tile_address(pool, new)), uint32_at(p.index)
    tile.x, tile.y, tile.changed = x, y, 0
    index[slot_for(pool, x, y)] = uint32_at(tile_address(pool, new))[8] = new
    for direction in range(8):
        neighbour = index[slot_for(pool, x + STEPS_X[direction], y + STEPS_Y[direction])]
        uint32_at(tile_address(pool, new))[direction] = neighbour
        if neighbour:
            uint32_at(tile_address(pool, neighbour))[7 - direction] = new
    return new


@compiled
def link_tiles(pool: int, count: int) -> int:
    """Index and link the first `count` tiles of a fresh pool, whose positions are filled in."""
    for number in range(1, count):
        tile = tile_at(tile_address(pool, number))
        add_tile(pool, tile.x, tile.y)
    return 0


@compiled
def add_neighbours(pool: int, address: int, missing: int) -> int:
    """Add and mark a tile's neighbours in the directions that have a bit. 0 if out of room."""
    tile = tile_at(address)
    while missing:
        direction = lowest_one(missing)
        missing &= missing - 1
        new = add_tile(pool, tile.x + STEPS_X[direction], tile.y + STEPS_Y[direction])
        if not new:
            return 0
        uint8_at(pool_at(pool).marks)[new] = 1
    return 1


@inlined
def list_marked(pool: int) -> int:
    """Turn the marks into the awake list. It comes out in order, which is kind to the caches."""
    p = pool_at(pool)
    marks, awake, count = p.marks, uint32_at(p.awake), 0
    for first in range(0, p.used, 64):
        marked = take_marks(marks + first)
        while marked:
            awake[count] = first + lowest_one(marked)
            marked &= marked - 1
            count += 1
    p.awake_count = count
    return count


@inlined
def wake(pool: int) -> int:
    """Replace the awake tiles by those that can see their changes. Returns 0 if the pool is too
    full for that, and it must then be rebuilt.
    """
    p = pool_at(pool)
    awake, marks, tiles, watchers = uint32_at(p.awake), uint8_at(p.marks), p.tiles, p.watchers
    for n in range(p.awake_count):
        number = awake[n] + 0
        address = tiles + number * TILE_RECORD_BYTES
        seen_by = tile_at(address).seen_by + 0
        # Changes are too erratic to branch on, so a tile that sees none has tile 0 marked instead.
        missing = copy_chosen(watchers, address, seen_by)
        for direction in range(8):
            marks[uint32_at(watchers)[direction]] = 1
        marks[number * (seen_by >> 8)] = 1
        if missing and not add_neighbours(pool, address, missing):
            return 0
    marks[0] = 0
    list_marked(pool)
    return 1


@inlined
def step_tiles(pool: int, start: int, stop: int) -> int:
    """Step some of the awake tiles. Threads may share the list out."""
    p = pool_at(pool)
    awake, count = p.awake + 4 * start, stop - start
    return call7(p.kernel, p.cells, p.other_cells, p.tiles, awake, count, p.time, p.passes + 1)


@inlined
def end_pass(pool: int) -> int:
    p = pool_at(pool)
    p.cells, p.other_cells = p.other_cells, p.cells
    p.passes += 1
    p.time ^= p.time >> 1 & 1
    if p.stay_awake:
        for n in range(p.awake_count):
            tile_at(tile_address(pool, uint32_at(p.awake)[n])).seen_by |= p.stay_awake
        p.stay_awake = 0
    return 0


@compiled
def run_passes(pool: int, passes: int, work: int, crowd: int) -> int:
    """Make up to `passes`, stepping about `work` tiles, and return how many were made.

    It stops early if the pool is full or more than `crowd` tiles are awake.
    """
    p = pool_at(pool)
    for done in range(passes):
        if work < 0 or p.awake_count > crowd or not wake(pool):
            return done
        step_tiles(pool, 0, p.awake_count)
        end_pass(pool)
        work -= p.awake_count + 1
    return passes


EXPORTS = (link_tiles, wake, step_tiles, end_pass, run_passes)

"""The tile engine's scheduler: wake the tiles that can see a change, and step them."""

from conwaylab.compiler.native_tools import (
    call4,
    compiled,
    inlined,
    lowest_one,
    mix,
    record_at,
    shift_down,
    uint32_at,
)
from conwaylab.engines.tiles_layout import POOL, TILE, TILE_RECORD_BYTES

pool_at = record_at(POOL)
tile_at = record_at(TILE)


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
    tile.x, tile.y, tile.woken = x, y, 0
    index[slot_for(pool, x, y)] = new
    for direction in range(9):
        neighbour = index[slot_for(pool, x + direction % 3 - 1, y + direction // 3 - 1)]
        uint32_at(tile_address(pool, new))[direction] = neighbour
        if neighbour:
            uint32_at(tile_address(pool, neighbour))[8 - direction] = new
    return new


@compiled
def link_tiles(pool: int, count: int) -> int:
    """Index and link the first `count` tiles of a fresh pool, whose positions are filled in."""
    for number in range(1, count):
        tile = tile_at(tile_address(pool, number))
        add_tile(pool, tile.x, tile.y)
    return 0


@inlined
def wake(pool: int) -> int:
    """Replace the awake tiles by those that can see their changes. Returns 0 if the pool is too
    full for that, and it must then be rebuilt.
    """
    p = pool_at(pool)
    before, after, count, now = uint32_at(p.awake), uint32_at(p.other_awake), 0, p.passes + 1
    for n in range(p.awake_count):
        address = tile_address(pool, before[n])
        tile = tile_at(address)
        seen_by = tile.seen_by + 0
        while seen_by:
            direction = lowest_one(seen_by)
            seen_by &= seen_by - 1
            number = uint32_at(address)[direction] + 0
            if number == 0:
                number = add_tile(pool, tile.x + direction % 3 - 1, tile.y + direction // 3 - 1)
                if number == 0:
                    return 0
            neighbour = tile_at(tile_address(pool, number))
            after[count] = number
            count += neighbour.woken != now
            neighbour.woken = now
    p.awake, p.other_awake, p.awake_count = p.other_awake, p.awake, count
    return 1


@inlined
def step_tiles(pool: int, start: int, stop: int) -> int:
    """Step some of the awake tiles. Threads may share the list out."""
    p = pool_at(pool)
    for n in range(start, stop):
        number = uint32_at(p.awake)[n]
        address, result = tile_address(pool, number), p.other_cells + number * p.tile_bytes
        tile_at(address).seen_by = call4(p.kernel, p.cells, address, result, p.time) | p.stay_awake
    return 0


@inlined
def end_pass(pool: int) -> int:
    p = pool_at(pool)
    p.cells, p.other_cells = p.other_cells, p.cells
    p.passes += 1
    p.time ^= p.time >> 1 & 1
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

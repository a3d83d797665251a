"""The tile engine's scheduler: wake the tiles that can see a change, and step them."""

from conwaylab.compiler.native_tools import (
    call6,
    compiled,
    inlined,
    lowest_one,
    mix,
    prefetch,
    record_at,
    shift_down,
    take_marks,
    uint8_at,
    uint32_at,
)
from conwaylab.engines.tiles_layout import EVERYONE, POOL, TILE, TILE_RECORD_BYTES

pool_at = record_at(POOL)
tile_at = record_at(TILE)

PREFETCH_FROM = 200  # fewer tiles than this are in the cache already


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


@compiled
def add_neighbours(pool: int, address: int) -> int:
    """Add and mark the tiles that can see this one's change but do not exist. 0 if out of room."""
    tile = tile_at(address)
    for direction in range(9):
        if tile.seen_by + 0 >> direction & 1 and not uint32_at(address)[direction]:
            new = add_tile(pool, tile.x + direction % 3 - 1, tile.y + direction // 3 - 1)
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
    awake, marks, tiles = uint32_at(p.awake), uint8_at(p.marks), p.tiles
    for n in range(p.awake_count):
        address = tiles + awake[n] * TILE_RECORD_BYTES
        seen_by, lacks_one = tile_at(address).seen_by + 0, 0
        # Changes are too erratic to branch on, so a tile that sees none has tile 0 marked instead.
        for direction in range(9):
            number, sees = uint32_at(address)[direction] + 0, seen_by >> direction & 1
            marks[number & -sees] = 1
            lacks_one |= number - sees
        if lacks_one < 0 and not add_neighbours(pool, address):
            return 0
    marks[0] = 0
    list_marked(pool)
    return 1


@inlined
def step_tiles(pool: int, start: int, stop: int) -> int:
    """Step some of the awake tiles. Threads may share the list out."""
    p = pool_at(pool)
    awake, cells, results, size = uint32_at(p.awake), p.cells, p.other_cells, p.tile_bytes
    for n in range(start, stop, 2):
        if stop > PREFETCH_FROM:
            for ahead in (n + 4, n + 5):
                soon = awake[min(ahead, stop - 1)]
                prefetch(tile_address(pool, awake[min(ahead + 4, stop - 1)]))
                below = cells + uint32_at(tile_address(pool, soon))[7] * size
                for line in (below, results + soon * size):
                    prefetch(line)
                    prefetch(line + 64)
        a, b = awake[n], awake[min(n + 1, stop - 1)]
        first, second = tile_address(pool, a), tile_address(pool, b)
        seen = call6(p.kernel, cells, first, second, results + a * size, results + b * size, p.time)
        for address, seen_by in ((first, seen & EVERYONE), (second, seen >> 9)):
            tile = tile_at(address)
            tile.seen_by = seen_by | p.stay_awake
            tile.changed = max(tile.changed, (p.passes + 1) * (seen_by != 0))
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

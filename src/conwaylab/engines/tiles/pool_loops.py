"""The tile engine's compiled loops that find and add tiles, and move cells in and out of a pool.

`layout.py` describes the records. A *key* is a cell's position as `core.storage.cell_list` packs
it, and a state's bits are spread over the planes as `core.bitmap` says.
"""

from conwaylab.compiler.native import intrinsics
from conwaylab.compiler.native.intrinsics import compiled, inlined
from conwaylab.compiler.records import U8, U32, Pointer, as_words
from conwaylab.engines.tiles import layout
from conwaylab.engines.tiles.layout import PLANE_WORDS, ROW_WORDS, TILE_HALO, TILE_SIDE, TilePool

KEY_OFFSET = 1 << 29  # `list_cells` adds this to each coordinate, so that none is negative.
NOT_LISTED = -1

_MAX_LISTED_TILE = KEY_OFFSET // TILE_SIDE - 1


@inlined
def cells_after(pool: TilePool, passes: int) -> Pointer[U32]:
    """Return the buffer that holds the cells after this many passes."""
    return pool.odd_cells if passes & 1 else pool.even_cells


@inlined
def slot_for(pool: TilePool, x: int, y: int) -> int:
    """Return the slot of the index that holds, or would hold, the tile at this position."""
    slot = intrinsics.logical_shift_right(intrinsics.hash_pair(x, y), 64 - pool.index_bits)
    while pool.index[slot]:
        tile = pool.tiles[pool.index[slot]]
        if tile.x == x and tile.y == y:
            break
        slot = (slot + 1) & ((1 << pool.index_bits) - 1)
    return slot


@inlined
def find_tile(pool: TilePool, x: int, y: int) -> int:
    """Return the number of the tile at this position, or 0 if there is none."""
    return pool.index[slot_for(pool, x, y)]


@compiled
def add_tile(pool: TilePool, x: int, y: int) -> int:
    """Add a tile and link it to its neighbours. Return its number, or 0 if the pool is full."""
    number = pool.used
    if number >= pool.capacity:
        return 0
    pool.used += 1
    tile = pool.tiles[number]
    tile.x, tile.y, tile.last_changed = x, y, 0
    pool.index[slot_for(pool, x, y)] = tile.neighbours[layout.SELF] = number
    for direction in range(layout.SELF):
        neighbour = find_tile(pool, x + layout.DX[direction], y + layout.DY[direction])
        tile.neighbours[direction] = neighbour
        if neighbour:
            pool.tiles[neighbour].neighbours[7 - direction] = number
    return number


@inlined
def find_or_add_tile(pool: TilePool, x: int, y: int) -> int:
    """Return the number of the tile at this position, or 0 if it is new and the pool is full."""
    return find_tile(pool, x, y) or add_tile(pool, x, y)


@compiled
def link_tiles(pool: TilePool, count: int) -> None:
    """Index and link the first `count` tiles of a new pool, whose positions are filled in."""
    for number in range(1, count):
        add_tile(pool, pool.tiles[number].x, pool.tiles[number].y)


@inlined
def clear_pool(pool: TilePool, planes: int) -> None:
    """Remove every tile but tile 0, and start counting passes again."""
    # The newest tiles leave the index first, so that no probe sequence is cut.
    for number in range(pool.used - 1, 0, -1):
        pool.index[slot_for(pool, pool.tiles[number].x, pool.tiles[number].y)] = 0
        pool.tiles[number].seen_by = 0
    for parity in range(2):
        for n in range(pool.used * planes * PLANE_WORDS // 2):
            as_words(cells_after(pool, parity))[n] = 0
    for first in range(0, pool.used, layout.FLAG_GROUP):
        intrinsics.take_nonzero_mask(pool.wake_flags + first)  # This clears the flags.
    pool.used = 1
    pool.passes = pool.stay_awake = pool.pending_count = pool.awake_count = pool.edited_count = 0


@compiled
def replace_cells(
    pool: TilePool, planes: int, keys: Pointer[int], states: Pointer[U8], count: int
) -> bool:
    """Empty the pool and put some cells in it. Return False if it has too few tiles for them."""
    clear_pool(pool, planes)
    for n in range(count):
        x, y = keys[n] & 0xFFFFFFFF, keys[n] >> 32
        number = find_or_add_tile(pool, x // TILE_SIDE, y // TILE_SIDE)
        if not number:
            return False
        row = pool.even_cells + (number * planes * PLANE_WORDS + ROW_WORDS[y % TILE_SIDE])
        bits = 1 if states[n] == 1 else (states[n] - 1) << 1
        for plane in range(planes):
            row[plane * PLANE_WORDS] |= ((bits >> plane) & 1) << (TILE_HALO + x % TILE_SIDE)
    return True


@inlined
def occupied_word(words: Pointer[int], planes: int) -> int:
    """Return two rows of a tile, with a bit set for each cell that is in any of the planes."""
    bits = 0
    for plane in range(planes):
        bits |= words[plane * PLANE_WORDS // 2]
    return bits


@compiled
def count_cells(pool: TilePool, planes: int) -> int:
    """Return the number of cells that are not in state 0."""
    total = 0
    for number in range(1, pool.used):
        words = as_words(cells_after(pool, pool.passes) + number * planes * PLANE_WORDS)
        for n in range(PLANE_WORDS // 2):
            total += intrinsics.count_ones(occupied_word(words + n, planes))
    return total


@inlined
def _state_at(row: Pointer[U32], planes: int, bit: int) -> int:
    """Return the state of the live cell that has this bit of a row."""
    higher = 0
    for plane in range(1, planes):
        higher |= ((row[plane * PLANE_WORDS] >> bit) & 1) << (plane - 1)
    return higher + 1


@compiled
def list_cells(
    pool: TilePool, planes: int, keys: Pointer[int], states: Pointer[U8], capacity: int
) -> int:
    """List the cells in no particular order, and return how many there are.

    The result is NOT_LISTED if they are too many, or too far out to have keys.
    """
    count = 0
    for number in range(1, pool.used):
        tile = pool.tiles[number]
        if max(abs(tile.x), abs(tile.y)) > _MAX_LISTED_TILE:
            return NOT_LISTED
        rows = cells_after(pool, pool.passes) + number * planes * PLANE_WORDS
        for n in range(PLANE_WORDS // 2):
            bits = occupied_word(as_words(rows) + n, planes)
            if count + intrinsics.count_ones(bits) > capacity:
                return NOT_LISTED
            while bits:
                bit = intrinsics.trailing_zeros(bits)
                bits = intrinsics.clear_lowest_bit(bits)
                word, column = 2 * n + bit // 32, bit % 32
                x = tile.x * TILE_SIDE + column - TILE_HALO
                y = tile.y * TILE_SIDE + layout.WINDOW_ROWS[word] - TILE_HALO
                keys[count] = (y + KEY_OFFSET) << 32 | (x + KEY_OFFSET)
                states[count] = _state_at(rows + word, planes, column)
                count += 1
    return count

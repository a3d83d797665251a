"""A pool of fixed size, in which the compiled soup search runs one small pattern after another.

These operations are all that the loops in `analysis/soups/` need to know of tiles. The patterns
have two states. A caller refers to a tile by its number, which lasts until the next `load_cells`,
and counts time in passes since then. `engine.py` explains passes and awake tiles.
"""

from conwaylab.compiler.native import intrinsics
from conwaylab.compiler.native.intrinsics import compiled, inlined
from conwaylab.compiler.records import U32, Pointer, Record, as_words, inline, zeros
from conwaylab.core.rule import Rule
from conwaylab.engines.tiles import layout, loops, pool_loops
from conwaylab.engines.tiles.layout import PLANE_WORDS, ROW_WORDS, TILE_HALO, TILE_SIDE, TilePool
from conwaylab.engines.tiles.pool import LOOK_AHEAD, new_pool

PASS_GENERATIONS = TILE_HALO
SEED_MARGIN = TILE_SIDE - 8  # This offset centres a 16×16 soup on four tiles, with room to grow.
SNAPSHOT_SLOTS = 2
NO_ROOM = -1

_TILE_WORDS = PLANE_WORDS // 2  # 64-bit words in a tile
_ONE_GENERATION = 2  # as a pool's `time`
_UNLIMITED = 1 << 60
# A small spaceship may touch a tile if its path passes this close to the tile's centre.
_PATH_HALF_WIDTH = TILE_SIDE // 2 + 9


class SoupTiles(Record):
    """A SoupTiles is a TilePool with each tile's population, and snapshots of earlier cells."""

    pool: TilePool
    populations: Pointer[U32]  # of each tile, as `run_and_count` left it
    tile_list: Pointer[U32]  # scratch memory for tile numbers
    next_cells: Pointer[U32]  # where `list_cells` computes the next generation
    kernel_scratch: Pointer[U32]  # which the kernel needs for that
    snapshots: Pointer[int]  # SNAPSHOT_SLOTS copies of the pool's cells
    snapshot_words: Pointer[int] = inline(SNAPSHOT_SLOTS)  # the length of each copy
    first_pass: int  # A tile that has not changed since this pass is empty.


class ListedCell(Record):
    """A ListedCell is a cell that is alive in this generation or the next."""

    x: int
    y: int
    phases: int  # 1 if it is alive now, plus 2 if it will be in the next generation
    mark: int  # 0 when it is listed, and then free for the caller to use


def new_soup_tiles(rule: Rule, capacity: int) -> SoupTiles:
    """Return an empty SoupTiles with room for this many tiles."""
    soup = SoupTiles.new()
    soup.pool = new_pool(rule, capacity)
    soup.populations = zeros(U32, capacity)
    soup.tile_list = zeros(U32, capacity + LOOK_AHEAD)
    soup.next_cells = zeros(U32, capacity * PLANE_WORDS)
    soup.kernel_scratch = zeros(U32, capacity)
    soup.snapshots = zeros(int, SNAPSHOT_SLOTS * capacity * _TILE_WORDS)
    return soup


@inlined
def _rows_of(pool: TilePool, number: int) -> Pointer[U32]:
    """Return a pointer to a tile's present cells. Those of the later tiles follow them."""
    return pool_loops.cells_after(pool, pool.passes) + number * PLANE_WORDS


@inlined
def _count_tile(pool: TilePool, number: int) -> int:
    words = as_words(_rows_of(pool, number))
    population = 0
    for n in range(_TILE_WORDS):
        population += intrinsics.count_ones(words[n])
    return population


@inlined
def _wake_tile(pool: TilePool, number: int) -> None:
    """Record that a tile has changed since the last pass, and wake it and its neighbours."""
    pool.tiles[number].last_changed = pool.passes + 1
    loops.add_pending(pool, number)


# Running


@compiled
def load_cells(soup: SoupTiles, keys: Pointer[int], count: int) -> None:
    """Start again with some cells, each given as `y << 32 | x`. There must be room for all.

    They are moved right and down by SEED_MARGIN.
    """
    pool = soup.pool
    for number in range(1, pool.used):
        soup.populations[number] = 0
    pool_loops.clear_pool(pool, 1)
    pool.time = 2 * PASS_GENERATIONS
    soup.first_pass = 0
    # Most cells are in the same tile as the one before. The first is not in this imaginary tile.
    number, left, top = 0, -TILE_SIDE, 0
    for n in range(count):
        x, y = (keys[n] & 0xFFFFFFFF) + SEED_MARGIN, (keys[n] >> 32) + SEED_MARGIN
        if not (0 <= x - left < TILE_SIDE and 0 <= y - top < TILE_SIDE):
            left, top = x - x % TILE_SIDE, y - y % TILE_SIDE
            number = pool_loops.find_or_add_tile(pool, x // TILE_SIDE, y // TILE_SIDE)
        _rows_of(pool, number)[ROW_WORDS[y - top]] |= 1 << (TILE_HALO + x - left)
    for number in range(1, pool.used):
        pool.tiles[number].last_changed = 1
        loops.add_pending(pool, number)


@compiled
def run_and_count(soup: SoupTiles, passes: int, max_awake: int) -> int:
    """Make some passes and return the population.

    The result is NO_ROOM if the pool fills up, or more than `max_awake` tiles are awake.
    """
    pool, since = soup.pool, soup.pool.passes
    if loops.run_passes(pool, passes, _UNLIMITED, max_awake) < passes:
        return NO_ROOM
    # Only changed tiles are counted again. They are listed first, being too erratic to branch on.
    total = changed_count = 0
    for number in range(1, pool.used):
        soup.tile_list[changed_count] = number
        changed_count += pool.tiles[number].last_changed > since
        total += soup.populations[number]
    for n in range(changed_count):
        number = soup.tile_list[n]
        population = _count_tile(pool, number)
        total += population - soup.populations[number]
        soup.populations[number] = population
    return total


@inlined
def work_done(soup: SoupTiles, passes: int) -> int:
    """Return about how many tiles a `run_and_count` of so many passes has just worked on."""
    return passes * soup.pool.awake_count + soup.pool.used


@inlined
def step(soup: SoupTiles, passes: int) -> bool:
    """Make some passes without counting, and return False if the pool fills up.

    The tiles' populations are then out of date, so use `count_cells` and not `run_and_count`.
    """
    return loops.run_passes(soup.pool, passes, _UNLIMITED, _UNLIMITED) == passes


# Reading cells


@compiled
def count_cells(soup: SoupTiles) -> int:
    """Return the population, counted afresh."""
    total = 0
    for number in range(1, soup.pool.used):
        if soup.pool.tiles[number].last_changed >= soup.first_pass:
            total += _count_tile(soup.pool, number)
    return total


@inlined
def is_alive(soup: SoupTiles, x: int, y: int) -> bool:
    rows = _rows_of(soup.pool, pool_loops.find_tile(soup.pool, x // TILE_SIDE, y // TILE_SIDE))
    return (rows[ROW_WORDS[y % TILE_SIDE]] >> (TILE_HALO + x % TILE_SIDE)) & 1 == 1


@compiled
def list_cells(soup: SoupTiles, tile: int, cells: Pointer[ListedCell], capacity: int) -> int:
    """List the cells of a tile, or of all tiles if that is 0. Return how many, or NO_ROOM."""
    pool = soup.pool
    tile_count = count = 0
    # An empty tile may gain cells in the next generation, if a neighbour has some.
    for number in range(tile or 1, tile + 1 if tile else pool.used):
        nearby = 0
        for direction in range(layout.SELF + 1):
            nearby += soup.populations[pool.tiles[number].neighbours[direction]]
        soup.tile_list[tile_count] = number
        tile_count += nearby > 0
    intrinsics.call_kernel(
        pool.kernel, _rows_of(pool, 0), soup.next_cells, pool.tiles, soup.tile_list, tile_count,
        _ONE_GENERATION, 0, pool.wake_flags, 0, soup.kernel_scratch,
    )  # fmt: skip
    for n in range(tile_count):
        if count != NO_ROOM:
            count = _list_tile(soup, soup.tile_list[n], cells, count, capacity)
    return count


@inlined
def _list_tile(
    soup: SoupTiles, number: int, cells: Pointer[ListedCell], count: int, capacity: int
) -> int:
    """Add a tile's cells to the `count` that are listed. Return the new count, or NO_ROOM."""
    tile = soup.pool.tiles[number]
    rows, next_rows = _rows_of(soup.pool, number), soup.next_cells + number * PLANE_WORDS
    occupied_words = 0
    for word in range(PLANE_WORDS):
        occupied_words |= ((rows[word] | next_rows[word]) != 0) << word
    while occupied_words:
        word = intrinsics.trailing_zeros(occupied_words)
        occupied_words = intrinsics.clear_lowest_bit(occupied_words)
        row, next_row = rows[word], next_rows[word]
        y = tile.y * TILE_SIDE + layout.WINDOW_ROWS[word] - TILE_HALO
        bits = row | next_row
        if count + intrinsics.count_ones(bits) > capacity:
            return NO_ROOM
        while bits:
            bit = intrinsics.trailing_zeros(bits)
            bits = intrinsics.clear_lowest_bit(bits)
            cell = cells[count]
            cell.x, cell.y, cell.mark = tile.x * TILE_SIDE + bit - TILE_HALO, y, 0
            cell.phases = ((row >> bit) & 1) | (((next_row >> bit) & 1) << 1)
            count += 1
    return count


# Removing spaceships and putting them back


@inlined
def awake_count(soup: SoupTiles) -> int:
    return soup.pool.awake_count


@inlined
def isolated_tile(soup: SoupTiles, index: int, max_cells: int) -> int:
    """Return the tile at an index of the awake list if it may hold a lone spaceship, or else 0.

    It must have from 1 to `max_cells` cells, and have changed in the last pass while none of its
    neighbours did.
    """
    tiles, number = soup.pool.tiles, soup.pool.awake[index]
    if not 0 < soup.populations[number] <= max_cells:
        return 0
    changed_count = 0
    for direction in range(layout.SELF):
        changed_count += tiles[tiles[number].neighbours[direction]].last_changed == soup.pool.passes
    return 0 if changed_count or not tiles[number].seen_by else number


@compiled
def is_clear_ahead(soup: SoupTiles, own_tile: int, x: int, y: int, dx: int, dy: int) -> bool:
    """Return whether no other tile with cells lies near the ray from (x, y) along (dx, dy)."""
    tiles = soup.pool.tiles
    half_width = (abs(dx) + abs(dy)) * _PATH_HALF_WIDTH
    obstacles = 0
    for number in range(1, soup.pool.used):
        across = tiles[number].x * TILE_SIDE + TILE_SIDE // 2 - x
        down = tiles[number].y * TILE_SIDE + TILE_SIDE // 2 - y
        # The cross product measures the distance from the ray, and the dot product along it.
        is_ahead = (abs(across * dy - down * dx) <= half_width) & (across * dx + down * dy > 0)
        obstacles += is_ahead & (soup.populations[number] > 0) & (number != own_tile)
    return not obstacles


@inlined
def is_vacant(
    soup: SoupTiles, left: int, top: int, right: int, bottom: int, since: int, own_tile: int
) -> bool:
    """Return whether the tiles under a box of cells have been empty ever since a pass.

    `own_tile` is ignored. The box includes its right and bottom edges.
    """
    pool = soup.pool
    for y in range(top // TILE_SIDE, bottom // TILE_SIDE + 1):
        for x in range(left // TILE_SIDE, right // TILE_SIDE + 1):
            number = pool_loops.find_tile(pool, x, y)
            is_busy = (pool.tiles[number].last_changed > since) | (soup.populations[number] > 0)
            if is_busy & (number != own_tile):
                return False
    return True


@compiled
def erase_tile(soup: SoupTiles, number: int) -> int:
    """Empty a tile, and return how many cells it had.

    No tile is woken, so it must have just changed, and have no other cells near its own.
    """
    population = soup.populations[number]
    soup.populations[number] = 0
    for word in range(PLANE_WORDS):
        _rows_of(soup.pool, number)[word] = 0
    return population


@compiled
def add_cell(soup: SoupTiles, x: int, y: int) -> bool:
    """Add a cell just after a load or a restore. Return False if the pool is full."""
    pool = soup.pool
    number = pool_loops.find_or_add_tile(pool, x // TILE_SIDE, y // TILE_SIDE)
    if not number:
        return False
    if pool.tiles[number].last_changed <= pool.passes:
        _wake_tile(pool, number)
    _rows_of(pool, number)[ROW_WORDS[y % TILE_SIDE]] |= 1 << (TILE_HALO + x % TILE_SIDE)
    return True


# Going back in time


@compiled
def save_snapshot(soup: SoupTiles, slot: int) -> None:
    """Copy the cells to one of the SNAPSHOT_SLOTS, where they last until the next `load_cells`."""
    pool = soup.pool
    cells = as_words(_rows_of(pool, 0))
    snapshot = soup.snapshots + slot * pool.capacity * _TILE_WORDS
    soup.snapshot_words[slot] = pool.used * _TILE_WORDS
    for n in range(soup.snapshot_words[slot]):
        snapshot[n] = cells[n]


@compiled
def restore_snapshot(soup: SoupTiles, slot: int, passes: int) -> None:
    """Go back to the cells in a slot, which were saved after this many passes."""
    pool, size = soup.pool, soup.snapshot_words[slot]
    pool.passes = passes
    cells = as_words(_rows_of(pool, 0))
    snapshot = soup.snapshots + slot * pool.capacity * _TILE_WORDS
    for n in range(pool.used * _TILE_WORDS):
        cells[n] = snapshot[n] if n < size else 0
    _restart(soup, PASS_GENERATIONS)


@compiled
def undo_pass(soup: SoupTiles) -> None:
    """Go back by one pass, and make each pass from here on a single generation."""
    soup.pool.passes -= 1
    _restart(soup, 1)


@compiled
def _restart(soup: SoupTiles, generations: int) -> None:
    """Clear the older buffer, wake every tile that has cells, and set the length of a pass."""
    pool = soup.pool
    pool.time = 2 * generations
    pool.stay_awake = generations == 1  # Such a pass compares its result with the older buffer.
    pool.pending_count = 0
    older = as_words(pool_loops.cells_after(pool, pool.passes + 1))
    soup.first_pass = pool.passes
    for number in range(1, pool.used):
        words = as_words(_rows_of(pool, number))
        any_cells = 0
        for n in range(_TILE_WORDS):
            any_cells |= words[n]
            older[number * _TILE_WORDS + n] = 0
        soup.populations[number] = pool.tiles[number].last_changed = 0
        if any_cells:
            _wake_tile(pool, number)

"""A pool of fixed size, in which other loops grow one small two-state pattern after another.

These operations are all that such a caller needs to know of tiles. It holds a place in the pattern
as a tile's number, which lasts until the next `load_cells`, and counts time in passes since then.
"""

from conwaylab.compiler.native.intrinsics import (
    call_kernel,
    clear_lowest_bit,
    compiled,
    count_ones,
    inlined,
    take_nonzero_mask,
    trailing_zeros,
)
from conwaylab.compiler.records import U32, Pointer, Record, as_words, inline, zeros
from conwaylab.core.rule import Rule
from conwaylab.engines.tiles.layout import (
    MARKS_AT_ONCE,
    PLANE_BYTES,
    PLANE_WORDS,
    SELF,
    TILE_HALO,
    TILE_SIDE,
    TILE_WORDS,
    WINDOW_ROWS,
    TilePool,
)
from conwaylab.engines.tiles.loops import add_pending, add_tile, cells_after, run_passes, slot_for
from conwaylab.engines.tiles.pool import LOOK_AHEAD, new_pool

PASS_GENERATIONS = TILE_HALO
SEED_MARGIN = TILE_SIDE - 8
MEMORIES = 2
NO_ROOM = -1

_ONE_GENERATION = 2  # as a pool's `time`
_HALF_A_LANE = TILE_SIDE // 2 + 9  # what a small ship sweeps, to the middle of a tile


class SoupTiles(Record):
    pool: TilePool
    populations: Pointer[U32]  # of each tile, as `run_soup_passes` left it
    stale: Pointer[U32]  # tile numbers
    next_cells: Pointer[U32]  # a generation on
    changes: Pointer[U32]  # the kernel's scratch, as it looks ahead
    memories: Pointer[int]  # MEMORIES copies of the cells
    remembered: Pointer[int] = inline(MEMORIES)  # the words in each
    counted_from: int  # a tile that has not changed since this pass is empty


class Cell(Record):
    x: int
    y: int
    phases: int  # 1 if it is alive now, plus 2 if it will be in the next generation
    mark: int  # 0 when listed, and then the caller's to use


def new_soup_tiles(rule: Rule, tiles: int) -> SoupTiles:
    dish = SoupTiles.new()
    dish.pool, dish.next_cells = new_pool(rule, tiles), zeros(U32, tiles * PLANE_WORDS)
    dish.populations, dish.stale = zeros(U32, tiles), zeros(U32, tiles + LOOK_AHEAD)
    dish.changes = zeros(U32, tiles)
    dish.memories = zeros(int, MEMORIES * tiles * PLANE_BYTES >> 3)
    return dish


@compiled
def load_cells(dish: SoupTiles, keys: Pointer[int], count: int) -> None:
    """Start again with some cells, each `y << 32 | x`, of which there must be room for all.

    They move by SEED_MARGIN, which centres 16×16 of them on four tiles, with room to grow.
    """
    pool = dish.pool
    for number in range(pool.used - 1, 0, -1):  # newest first, so that no probe sequence is cut
        pool.index[slot_for(pool, pool.tiles[number].x, pool.tiles[number].y)] = 0
        dish.populations[number] = 0
    for age in range(2):
        for word in range(pool.used * PLANE_BYTES >> 3):
            as_words(cells_after(pool, age))[word] = 0
    for first in range(0, pool.used, MARKS_AT_ONCE):
        take_nonzero_mask(pool.marks + first)
    pool.used, pool.passes, pool.time, pool.stay_awake = 1, 0, 2 * PASS_GENERATIONS, False
    number, left, top = 0, -TILE_SIDE, 0
    for n in range(count):
        x, y = (keys[n] & 0xFFFFFFFF) + SEED_MARGIN, (keys[n] >> 32) + SEED_MARGIN
        if not (0 <= x - left < TILE_SIDE and 0 <= y - top < TILE_SIDE):
            left, top = x - x % TILE_SIDE, y - y % TILE_SIDE
            number = _tile_under(pool, x, y)
            if not number:
                number = add_tile(pool, x // TILE_SIDE, y // TILE_SIDE)
        _rows_of(pool, number)[TILE_WORDS[y - top]] |= 1 << TILE_HALO + x - left
    pool.pending_count = pool.awake_count = dish.counted_from = 0
    for number in range(1, pool.used):
        pool.tiles[number].changed = 1
        add_pending(pool, number)


@compiled
def run_soup_passes(dish: SoupTiles, passes: int, crowd: int) -> int:
    """The population after more passes, or NO_ROOM if it fills the dish or wakes a `crowd`."""
    pool, since = dish.pool, dish.pool.passes
    if run_passes(pool, passes, 1 << 60, crowd) < passes:
        return NO_ROOM
    # Only changed tiles are counted afresh. They are listed first, being too erratic to branch on.
    total = stale_count = 0
    for number in range(1, pool.used):
        dish.stale[stale_count] = number
        stale_count += pool.tiles[number].changed > since
        total += dish.populations[number]
    for n in range(stale_count):
        number = dish.stale[n]
        count = _count_tile(pool, number)
        total += count - dish.populations[number]
        dish.populations[number] = count
    return total


@inlined
def work_done(dish: SoupTiles, passes: int) -> int:
    """About how many tiles a `run_soup_passes` by so many passes has just worked on."""
    return passes * dish.pool.awake_count + dish.pool.used


@compiled
def list_cells(dish: SoupTiles, tile: int, cells: Pointer[Cell], room: int) -> int:
    """List the cells in a tile, or in all if that is 0. Gives how many, or NO_ROOM."""
    pool, listed, count = dish.pool, 0, 0
    for number in range(tile or 1, tile + 1 if tile else pool.used):
        dish.stale[listed] = number
        listed += _population_around(dish, number) > 0
    call_kernel(
        pool.kernel,
        _rows_of(pool, 0), dish.next_cells, pool.tiles, dish.stale, listed, _ONE_GENERATION, 0,
        pool.marks, 0, dish.changes,
    )  # fmt: skip
    for n in range(listed):
        if count != NO_ROOM:
            count = _list_tile(dish, dish.stale[n], cells, count, room)
    return count


@inlined
def awake_count(dish: SoupTiles) -> int:
    return dish.pool.awake_count


@inlined
def isolated_tile(dish: SoupTiles, n: int, most: int) -> int:
    """The nth awake tile, if it has from 1 to `most` cells, and alone of those round it has just
    changed. Otherwise 0.
    """
    tiles, number = dish.pool.tiles, dish.pool.awake[n]
    if not 0 < dish.populations[number] <= most:
        return 0
    stirring = 0
    for direction in range(SELF):
        stirring += tiles[tiles[number].around[direction]].changed == dish.pool.passes
    return 0 if stirring or not tiles[number].seen_by else number


@compiled
def is_clear_ahead(dish: SoupTiles, home: int, x: int, y: int, dx: int, dy: int) -> bool:
    """Whether no other tile with cells lies near the line from a place in this direction."""
    tiles, width, obstacles = dish.pool.tiles, (abs(dx) + abs(dy)) * _HALF_A_LANE, 0
    for number in range(1, dish.pool.used):
        across = tiles[number].x * TILE_SIDE + TILE_SIDE // 2 - x
        down = tiles[number].y * TILE_SIDE + TILE_SIDE // 2 - y
        is_ahead = (abs(across * dy - down * dx) <= width) & (across * dx + down * dy > 0)
        obstacles += is_ahead & (dish.populations[number] > 0) & (number != home)
    return not obstacles


@compiled
def erase(dish: SoupTiles, number: int) -> int:
    """Empty a tile that has just changed, with no cells near its own. Says how many it had."""
    erased, dish.populations[number] = dish.populations[number], 0
    for word in range(PLANE_WORDS):
        _rows_of(dish.pool, number)[word] = 0
    return erased


@compiled
def draw(dish: SoupTiles, x: int, y: int) -> bool:
    """Add a cell to what has just been recalled. False if the dish is full."""
    pool = dish.pool
    number = _tile_under(pool, x, y) or add_tile(pool, x // TILE_SIDE, y // TILE_SIDE)
    if not number:
        return False
    if pool.tiles[number].changed <= pool.passes:
        _wake(pool, number)
    _rows_of(pool, number)[TILE_WORDS[y % TILE_SIDE]] |= 1 << TILE_HALO + x % TILE_SIDE
    return True


@inlined
def is_vacant(
    dish: SoupTiles, left: int, top: int, right: int, bottom: int, since: int, exception: int
) -> bool:
    """Whether the tiles under these cells, but for one, have been empty after every pass since."""
    pool = dish.pool
    for y in range(top // TILE_SIDE, bottom // TILE_SIDE + 1):
        for x in range(left // TILE_SIDE, right // TILE_SIDE + 1):
            number = pool.index[slot_for(pool, x, y)]
            is_busy = (pool.tiles[number].changed > since) | (dish.populations[number] > 0)
            if is_busy & (number != exception):
                return False
    return True


@compiled
def save_snapshot(dish: SoupTiles, slot: int) -> None:
    """Keep the cells in one of MEMORIES slots, until the next `load_cells`."""
    pool = dish.pool
    cells, kept = as_words(_rows_of(pool, 0)), _memory(dish, slot)
    dish.remembered[slot] = pool.used * PLANE_BYTES >> 3
    for word in range(dish.remembered[slot]):
        kept[word] = cells[word]


@compiled
def restore_snapshot(dish: SoupTiles, slot: int, passes: int) -> None:
    """Go back to the cells in a slot, which are from after so many passes."""
    pool, size = dish.pool, dish.remembered[slot]
    pool.passes = passes
    cells, kept = as_words(_rows_of(pool, 0)), _memory(dish, slot)
    for word in range(pool.used * PLANE_BYTES >> 3):
        cells[word] = kept[word] if word < size else 0
    _wake_everything(dish, PASS_GENERATIONS)


@compiled
def undo_pass(dish: SoupTiles) -> None:
    """Go back by the last pass, and make each from now on a single generation."""
    dish.pool.passes -= 1
    _wake_everything(dish, 1)


@inlined
def step(dish: SoupTiles, passes: int) -> bool:
    """False if the dish is full. Use `count_cells` after this, and no longer `run_soup_passes`."""
    return run_passes(dish.pool, passes, 1 << 60, 1 << 60) == passes


@compiled
def count_cells(dish: SoupTiles) -> int:
    pool, total = dish.pool, 0
    for number in range(1, pool.used):
        if pool.tiles[number].changed >= dish.counted_from:
            total += _count_tile(pool, number)
    return total


@inlined
def is_alive(dish: SoupTiles, x: int, y: int) -> bool:
    row = _rows_of(dish.pool, _tile_under(dish.pool, x, y))[TILE_WORDS[y % TILE_SIDE]]
    return row >> TILE_HALO + x % TILE_SIDE & 1 == 1


@compiled
def _wake_everything(dish: SoupTiles, generations: int) -> None:
    """The older buffer is of no use any more. A tile that is empty and stays so needs no count."""
    pool = dish.pool
    pool.time, pool.stay_awake, pool.pending_count = 2 * generations, generations == 1, 0
    older, dish.counted_from = as_words(cells_after(pool, pool.passes + 1)), pool.passes
    for number in range(1, pool.used):
        cells, any_cells = as_words(_rows_of(pool, number)), 0
        for word in range(PLANE_BYTES >> 3):
            any_cells, older[(number * PLANE_BYTES >> 3) + word] = any_cells | cells[word], 0
        dish.populations[number] = pool.tiles[number].changed = 0
        if any_cells:
            _wake(pool, number)


@inlined
def _wake(pool: TilePool, number: int) -> None:
    pool.tiles[number].changed = pool.passes + 1
    add_pending(pool, number)


@inlined
def _memory(dish: SoupTiles, slot: int) -> Pointer[int]:
    return dish.memories + (slot * dish.pool.capacity * PLANE_BYTES >> 3)


@inlined
def _tile_under(pool: TilePool, x: int, y: int) -> int:
    return pool.index[slot_for(pool, x // TILE_SIDE, y // TILE_SIDE)]


@inlined
def _count_tile(pool: TilePool, number: int) -> int:
    cells, count = as_words(_rows_of(pool, number)), 0
    for word in range(PLANE_BYTES >> 3):
        count += count_ones(cells[word])
    return count


@inlined
def _rows_of(pool: TilePool, number: int) -> Pointer[U32]:
    return cells_after(pool, pool.passes) + number * PLANE_WORDS


@inlined
def _population_around(dish: SoupTiles, number: int) -> int:
    total = 0
    for direction in range(SELF + 1):
        total += dish.populations[dish.pool.tiles[number].around[direction]]
    return total


@inlined
def _list_tile(dish: SoupTiles, number: int, cells: Pointer[Cell], count: int, room: int) -> int:
    tile, now = dish.pool.tiles[number], _rows_of(dish.pool, number)
    soon, words = dish.next_cells + number * PLANE_WORDS, 0
    for word in range(PLANE_WORDS):
        words |= (now[word] | soon[word] != 0) << word
    while words:
        word, words = trailing_zeros(words), clear_lowest_bit(words)
        present, coming = now[word], soon[word]
        y = tile.y * TILE_SIDE + WINDOW_ROWS[word] - TILE_HALO
        either = present | coming
        if count + count_ones(either) > room:
            return NO_ROOM
        while either:
            bit, either, cell = trailing_zeros(either), clear_lowest_bit(either), cells[count]
            cell.x, cell.y = tile.x * TILE_SIDE + bit - TILE_HALO, y
            cell.phases, cell.mark = (present >> bit & 1) | (coming >> bit & 1) << 1, 0
            count += 1
    return count

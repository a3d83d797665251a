"""The tile engine's scheduler: wake the tiles that can see a change, and step them."""

from conwaylab.compiler.native.records import U32, Pointer, as_words
from conwaylab.compiler.native.tools import (
    call,
    compiled,
    copy_chosen,
    count_ones,
    inlined,
    lowest_one,
    mix,
    shift_down,
    take_marks,
    without_lowest_one,
)
from conwaylab.engines.tiles.layout import (
    AROUND,
    EVERYONE,
    ITSELF,
    MARKS_AT_ONCE,
    MOST_EDITED,
    PLANE_WORDS,
    SELF,
    Pool,
    Tile,
)

STEPS_X, STEPS_Y = zip(*AROUND, strict=True)


@inlined
def cells_after(pool: Pool, passes: int) -> Pointer[U32]:
    return pool.odd_cells if passes & 1 else pool.even_cells


@inlined
def slot_for(pool: Pool, x: int, y: int) -> int:
    """Where the index has, or would have, the tile at this position."""
    slot = shift_down(mix(x, y), 64 - pool.index_bits)
    while pool.index[slot]:
        tile = pool.tiles[pool.index[slot]]
        if tile.x == x and tile.y == y:
            break
        slot = slot + 1 & (1 << pool.index_bits) - 1
    return slot


@compiled
def add_tile(pool: Pool, x: int, y: int) -> int:
    """Link a new tile to its neighbours and return its number, or 0 if the pool is full."""
    new = pool.used
    if new >= pool.capacity:
        return 0
    pool.used += 1
    tile = pool.tiles[new]
    tile.x, tile.y, tile.changed = x, y, 0
    pool.index[slot_for(pool, x, y)] = tile.around[SELF] = new
    for direction in range(SELF):
        neighbour = pool.index[slot_for(pool, x + STEPS_X[direction], y + STEPS_Y[direction])]
        tile.around[direction] = neighbour
        if neighbour:
            pool.tiles[neighbour].around[7 - direction] = new
    return new


@compiled
def link_tiles(pool: Pool, count: int) -> None:
    """Index and link the first `count` tiles of a fresh pool, whose positions are filled in."""
    for number in range(1, count):
        add_tile(pool, pool.tiles[number].x, pool.tiles[number].y)


@compiled
def add_neighbours(pool: Pool, tile: Tile, missing: int) -> bool:
    """Add and mark a tile's neighbours in the directions that have a bit, if there is room."""
    while missing:
        direction, missing = lowest_one(missing), without_lowest_one(missing)
        new = add_tile(pool, tile.x + STEPS_X[direction], tile.y + STEPS_Y[direction])
        if not new:
            return False
        pool.marks[new] = 1
    return True


@inlined
def list_marked(pool: Pool) -> None:
    """Turn the marks into the awake list. It comes out in order, which is kind to the caches."""
    count = 0
    for first in range(0, pool.used, MARKS_AT_ONCE):
        marked = take_marks(pool.marks + first)
        while marked:
            pool.awake[count] = first + lowest_one(marked)
            marked = without_lowest_one(marked)
            count += 1
    pool.awake_count = count


@inlined
def wake(pool: Pool) -> bool:
    """Replace the awake tiles by those that can see their changes. Returns False if the pool is
    too full for that, and it must then be rebuilt.
    """
    for n in range(pool.awake_count):
        number = pool.awake[n]
        tile = pool.tiles[number]
        seen_by = tile.seen_by
        # Changes are too erratic to branch on, so a tile that sees none has tile 0 marked instead.
        missing = copy_chosen(pool.watchers, tile.around, seen_by)
        for direction in range(SELF):
            pool.marks[pool.watchers[direction]] = 1
        pool.marks[number * (seen_by >> SELF)] = 1
        if missing and not add_neighbours(pool, tile, missing):
            return False
    pool.marks[0] = 0
    list_marked(pool)
    return True


@inlined
def step_tiles(pool: Pool, start: int, stop: int) -> None:
    """Step some of the awake tiles. Threads may share the list out."""
    stamp = pool.passes + 1
    cells, results = cells_after(pool, pool.passes), cells_after(pool, stamp)
    call(
        pool.kernel, cells, results, pool.tiles, pool.awake + start, stop - start, pool.time, stamp
    )


@inlined
def end_pass(pool: Pool) -> None:
    pool.passes += 1
    pool.time ^= pool.time >> 1 & 1
    if pool.stay_awake:
        for n in range(pool.awake_count):
            pool.tiles[pool.awake[n]].seen_by |= pool.stay_awake
        pool.stay_awake = 0
    while pool.edited_count:
        pool.edited_count -= 1
        pool.tiles[pool.edited[pool.edited_count]].seen_by |= ITSELF


@compiled
def run_passes(pool: Pool, passes: int, work: int, crowd: int) -> int:
    """Make up to `passes`, stepping about `work` tiles, and return how many were made.

    It stops early if the pool is full or more than `crowd` tiles are awake.
    """
    for done in range(passes):
        if work < 0 or pool.awake_count > crowd or not wake(pool):
            return done
        step_tiles(pool, 0, pool.awake_count)
        end_pass(pool)
        work -= pool.awake_count + 1
    return passes


@compiled
def count_awake(pool: Pool, planes: int, sign: int, counts: Pointer[int]) -> None:
    """Add or take off the cells that the awake tiles have in the older buffer, and those of them
    that the newer one lacks.
    """
    newer, older = cells_after(pool, pool.passes), cells_after(pool, pool.passes + 1)
    words, cells, fresh = PLANE_WORDS // 2, 0, 0
    for n in range(pool.awake_count):
        first = pool.awake[n] * planes * PLANE_WORDS
        for word in range(words):
            ours, theirs = as_words(older + first)[word], as_words(newer + first)[word]
            for plane in range(1, planes):
                ours |= as_words(older + first)[plane * words + word]
                theirs |= as_words(newer + first)[plane * words + word]
            cells, fresh = cells + count_ones(ours), fresh + count_ones(ours & ~theirs)
    counts[0], counts[1] = counts[0] + sign * cells, counts[1] + sign * fresh


@compiled
def count_passes(pool: Pool, passes: int, work: int, planes: int, counts: Pointer[int]) -> int:
    """As `run_passes`, for passes of one generation. `counts` has a population and births for the
    last two, and gains a pair with each. A sleeping tile's births are its last deaths.
    """
    for done in range(passes):
        if work < 0 or not wake(pool):
            return done
        last = counts + 2 * done
        last[4], last[5] = last[0], last[3] - last[2] + last[0]
        count_awake(pool, planes, -1, last + 4)
        step_tiles(pool, 0, pool.awake_count)
        count_awake(pool, planes, 1, last + 4)
        end_pass(pool)
        work -= pool.awake_count + 1
    return passes


@compiled
def find_tile(pool: Pool, x: int, y: int) -> int:
    return pool.index[slot_for(pool, x, y)]


@compiled
def open_tile(pool: Pool, x: int, y: int) -> int:
    """The number of a tile that is about to be edited, or 0 if the pool is full.

    It stays awake for two passes, or it could fall asleep with the edit still in the older buffer.
    """
    number = find_tile(pool, x, y)
    if not number:
        number = add_tile(pool, x, y)
    if not number or pool.awake_count >= pool.capacity:
        return 0
    if not pool.tiles[number].seen_by:
        pool.awake[pool.awake_count] = number
        pool.awake_count += 1
    pool.tiles[number].seen_by = EVERYONE
    if pool.edited_count == MOST_EDITED:
        pool.stay_awake = ITSELF
    elif not pool.edited_count or pool.edited[pool.edited_count - 1] != number:
        pool.edited[pool.edited_count] = number
        pool.edited_count += 1
    return number


EXPORTS = (link_tiles, wake, step_tiles, end_pass, run_passes, count_passes, find_tile, open_tile)

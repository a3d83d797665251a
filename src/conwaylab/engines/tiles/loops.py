"""The tile engine's scheduler: wake the tiles that can see a change, and step them."""

from conwaylab.compiler.native.intrinsics import (
    call_kernel,
    clear_lowest_bit,
    compiled,
    count_ones,
    hash_pair,
    inlined,
    logical_shift_right,
    take_nonzero_mask,
    trailing_zeros,
)
from conwaylab.compiler.native.team import NO_PART, Team, next_part
from conwaylab.compiler.records import U32, Pointer, as_words
from conwaylab.engines.optional_methods import GenerationCounts
from conwaylab.engines.tiles.layout import (
    AROUND,
    EVERYONE,
    ITSELF,
    MARKS_AT_ONCE,
    MOST_EDITED,
    PLANE_WORDS,
    SELF,
    TilePool,
)

STEPS_X, STEPS_Y = zip(*AROUND, strict=True)


@inlined
def cells_after(pool: TilePool, passes: int) -> Pointer[U32]:
    return pool.odd_cells if passes & 1 else pool.even_cells


@inlined
def slot_for(pool: TilePool, x: int, y: int) -> int:
    """Where the index has, or would have, the tile at this position."""
    slot = logical_shift_right(hash_pair(x, y), 64 - pool.index_bits)
    while pool.index[slot]:
        tile = pool.tiles[pool.index[slot]]
        if tile.x == x and tile.y == y:
            break
        slot = slot + 1 & (1 << pool.index_bits) - 1
    return slot


@compiled
def add_tile(pool: TilePool, x: int, y: int) -> int:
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
def link_tiles(pool: TilePool, count: int) -> None:
    """Index and link the first `count` tiles of a fresh pool, whose positions are filled in."""
    for number in range(1, count):
        add_tile(pool, pool.tiles[number].x, pool.tiles[number].y)


@compiled
def mark_pending(pool: TilePool) -> bool:
    """Mark all that see the pending tiles, adding any that do not exist, if there is room."""
    while pool.pending_count:
        tile = pool.tiles[pool.pending[pool.pending_count - 1]]
        watchers = tile.seen_by
        while watchers:
            way, watchers = trailing_zeros(watchers), clear_lowest_bit(watchers)
            if not (
                tile.around[way] or add_tile(pool, tile.x + STEPS_X[way], tile.y + STEPS_Y[way])
            ):
                return False
            pool.marks[tile.around[way]] = 1
        pool.pending_count -= 1
    return True


@inlined
def add_pending(pool: TilePool, number: int) -> None:
    """Wake a tile and all round it. There must be room in the list."""
    pool.tiles[number].seen_by, pool.pending[pool.pending_count] = EVERYONE, number
    pool.pending_count += 1


@inlined
def list_marked(pool: TilePool) -> None:
    """Turn the marks into the awake list. It comes out in order, which is kind to the caches."""
    count = 0
    for first in range(0, pool.used, MARKS_AT_ONCE):
        marked = take_nonzero_mask(pool.marks + first)
        while marked:
            pool.awake[count] = first + trailing_zeros(marked)
            marked = clear_lowest_bit(marked)
            count += 1
    pool.awake_count = count


@inlined
def wake(pool: TilePool) -> bool:
    """Replace the awake tiles by those that can see their changes. Returns False if the pool is
    too full for that, and it must then be rebuilt.
    """
    if pool.pending_count and not mark_pending(pool):
        return False
    pool.marks[0] = 0
    list_marked(pool)
    return True


@inlined
def step_tiles(pool: TilePool, start: int, stop: int, spare_mark: int) -> int:
    """Step some of the awake tiles. Gives how many are pending, which are listed from `start`."""
    stamp = pool.passes + 1
    cells, results = cells_after(pool, pool.passes), cells_after(pool, stamp)
    awake, pending = pool.awake + start, pool.pending + start
    return call_kernel(
        pool.kernel,
        cells, results, pool.tiles, awake, stop - start, pool.time, stamp,
        pool.marks, spare_mark, pending,
    )  # fmt: skip


@inlined
def keep_awake(pool: TilePool, number: int) -> None:
    pool.tiles[number].seen_by |= ITSELF
    pool.marks[number] = 1


@inlined
def end_pass(pool: TilePool, pending_count: int) -> None:
    pool.passes, pool.pending_count = pool.passes + 1, pending_count
    pool.time ^= pool.time >> 1 & 1
    if pool.stay_awake:
        for n in range(pool.awake_count):
            keep_awake(pool, pool.awake[n])
        pool.stay_awake = 0
    while pool.edited_count:
        pool.edited_count -= 1
        keep_awake(pool, pool.edited[pool.edited_count])


@compiled
def run_passes(pool: TilePool, passes: int, work: int, crowd: int) -> int:
    """Make up to `passes`, stepping about `work` tiles, and return how many were made.

    It stops early if the pool is full or more than `crowd` tiles are awake.
    """
    for done in range(passes):
        if work < 0 or pool.awake_count > crowd or not wake(pool):
            return done
        end_pass(pool, step_tiles(pool, 0, pool.awake_count, 0))
        work -= pool.awake_count + 1
    return passes


@compiled
def share_passes(pool: TilePool, team: Team, own: int, pending_counts: Pointer[int]) -> None:
    """A pass is two of the team's stages. Every part steps its share of the tiles, and then the
    first wakes those of the next pass. It starts with a `wake`, and stops early if one fails.
    """
    part = next_part(team, own)
    while part != NO_PART:
        stage, count, size = team.threads[own].stage, pool.awake_count, team.size
        if stage % 2 == 0:
            start, stop = count * part // size, count * (part + 1) // size
            spare_mark = pool.capacity + MARKS_AT_ONCE * (part + 1)
            pending_counts[part] = step_tiles(pool, start, stop, spare_mark)
        elif part == 0:
            if stage > 1:
                end_pass(pool, gathered(pool, pending_counts, size))
            if stage == team.last_stage or not wake(pool):
                team.last_stage = stage
        part = next_part(team, own)


@inlined
def gathered(pool: TilePool, counts: Pointer[int], parts: int) -> int:
    """Close up the parts' lists of pending tiles, and say how many there are."""
    total = 0
    for part in range(parts):
        for n in range(counts[part]):
            pool.pending[total + n] = pool.pending[pool.awake_count * part // parts + n]
        total += counts[part]
    return total


@compiled
def count_awake(pool: TilePool, planes: int, sign: int, counts: GenerationCounts) -> None:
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
    counts.population += sign * cells
    counts.births += sign * fresh


@compiled
def count_passes(
    pool: TilePool, passes: int, work: int, planes: int, counts: Pointer[GenerationCounts]
) -> int:
    """Run passes of one generation as `run_passes` does, and count the cells after each.

    `counts` starts with the last two generations, and gains an item with each pass. A sleeping tile
    repeats every two generations, so its births are its last deaths.
    """
    for done in range(passes):
        if work < 0 or not wake(pool):
            return done
        older, last, new = counts[done], counts[done + 1], counts[done + 2]
        new.population = older.population
        new.births = last.births - last.population + older.population
        count_awake(pool, planes, -1, new)
        pending_count = step_tiles(pool, 0, pool.awake_count, 0)
        count_awake(pool, planes, 1, new)
        end_pass(pool, pending_count)
        work -= pool.awake_count + 1
    return passes


@compiled
def find_tile(pool: TilePool, x: int, y: int) -> int:
    return pool.index[slot_for(pool, x, y)]


@compiled
def open_tile(pool: TilePool, x: int, y: int) -> int:
    """The number of a tile that is about to be edited, or 0 if the pool is full.

    It stays awake for two passes, or it could fall asleep with the edit still in the older buffer.
    """
    number = find_tile(pool, x, y)
    if not number:
        number = add_tile(pool, x, y)
    if not number or pool.pending_count >= pool.capacity:
        return 0
    if pool.tiles[number].seen_by != EVERYONE:
        add_pending(pool, number)
    if pool.edited_count == MOST_EDITED:
        pool.stay_awake = True
    elif not pool.edited_count or pool.edited[pool.edited_count - 1] != number:
        pool.edited[pool.edited_count] = number
        pool.edited_count += 1
    return number


EXPORTS = (link_tiles, run_passes, share_passes, count_passes, find_tile, open_tile)

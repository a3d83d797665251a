"""The tile engine's compiled scheduler, which wakes the tiles that can see a change and steps them.

The kernel sets the wake flag of every tile that can see a change. If such a tile does not exist
yet, the kernel lists the changed tile as *pending*, and the scheduler adds the missing one. Before
each pass the flags are turned into the list of awake tiles. A run stops early if the pool is full,
and Python must then rebuild it.

`engine.py` explains passes, and `layout.py` the records. `work` is about how many tiles one call
may step. It keeps the calls short, so that timeouts and Ctrl-C take effect soon.
"""

from conwaylab.compiler.native import intrinsics
from conwaylab.compiler.native.intrinsics import compiled, inlined
from conwaylab.compiler.native.team import NO_PART, Team, next_part
from conwaylab.compiler.records import Pointer, as_words
from conwaylab.engines.optional_methods import GenerationCounts
from conwaylab.engines.tiles import layout, pool_loops
from conwaylab.engines.tiles.layout import DX, DY, PLANE_WORDS, TilePool
from conwaylab.engines.tiles.pool_loops import add_tile, cells_after, occupied_word


@inlined
def add_pending(pool: TilePool, number: int) -> None:
    """Have a tile and its neighbours wake for the next pass. There must be room in the list."""
    pool.tiles[number].seen_by = layout.ALL_DIRECTIONS
    pool.pending[pool.pending_count] = number
    pool.pending_count += 1


@compiled
def set_pass_length(pool: TilePool, planes: int, generations: int) -> None:
    """Wake every tile for two passes, since the older buffer is no guide to the new ones."""
    pool.pending_count = 0
    for number in range(1, pool.used):
        cells = as_words(cells_after(pool, pool.passes) + number * planes * PLANE_WORDS)
        older = as_words(cells_after(pool, pool.passes + 1) + number * planes * PLANE_WORDS)
        any_cells = 0
        for n in range(planes * PLANE_WORDS // 2):
            any_cells |= cells[n]
            older[n] = 0
        pool.tiles[number].seen_by = pool.wake_flags[number] = 0
        if any_cells:
            add_pending(pool, number)
    pool.awake_count = pool.pending_count
    pool.time = 2 * generations + pool.time % 2
    pool.stay_awake = True
    pool.edited_count = 0


@compiled
def flag_pending(pool: TilePool) -> bool:
    """Flag the tiles that can see a change in a pending tile, adding any that is missing.

    Return False if the pool is full.
    """
    while pool.pending_count:
        tile = pool.tiles[pool.pending[pool.pending_count - 1]]
        directions = tile.seen_by
        while directions:
            n = intrinsics.trailing_zeros(directions)
            directions = intrinsics.clear_lowest_bit(directions)
            if not tile.neighbours[n] and not add_tile(pool, tile.x + DX[n], tile.y + DY[n]):
                return False
            pool.wake_flags[tile.neighbours[n]] = 1
        pool.pending_count -= 1
    return True


@inlined
def begin_pass(pool: TilePool) -> bool:
    """List the tiles that the next pass must step. Return False if the pool is too full for it."""
    if pool.pending_count and not flag_pending(pool):
        return False
    pool.wake_flags[0] = 0
    # The list comes out in order of number, which suits the processor's caches.
    count = 0
    for first in range(0, pool.used, layout.FLAG_GROUP):
        flags = intrinsics.take_nonzero_mask(pool.wake_flags + first)
        while flags:
            pool.awake[count] = first + intrinsics.trailing_zeros(flags)
            flags = intrinsics.clear_lowest_bit(flags)
            count += 1
    pool.awake_count = count
    return True


@inlined
def step_tiles(pool: TilePool, start: int, stop: int, dummy_flag: int) -> int:
    """Step a range of the awake list, and return how many of those tiles are then pending.

    They are listed from `pool.pending[start]` on. The kernel may overwrite the `dummy_flag`.
    """
    stamp = pool.passes + 1
    cells, results = cells_after(pool, pool.passes), cells_after(pool, stamp)
    return intrinsics.call_kernel(
        pool.kernel, cells, results, pool.tiles, pool.awake + start, stop - start,
        pool.time, stamp, pool.wake_flags, dummy_flag, pool.pending + start,
    )  # fmt: skip


@inlined
def keep_awake(pool: TilePool, number: int) -> None:
    """Have a tile stepped in the next pass, whether or not it has changed."""
    pool.tiles[number].seen_by |= 1 << layout.SELF
    pool.wake_flags[number] = 1


@inlined
def end_pass(pool: TilePool, pending_count: int) -> None:
    """Count a pass as made, and flag the tiles that may not fall asleep yet."""
    pool.passes += 1
    pool.pending_count = pending_count
    pool.time ^= (pool.time >> 1) & 1  # An odd number of generations flips the phase.
    if pool.stay_awake:
        for n in range(pool.awake_count):
            keep_awake(pool, pool.awake[n])
        pool.stay_awake = 0
    while pool.edited_count:
        pool.edited_count -= 1
        keep_awake(pool, pool.edited[pool.edited_count])


@compiled
def run_passes(pool: TilePool, passes: int, work: int, max_awake: int) -> int:
    """Make up to so many passes, while at most `max_awake` tiles are awake. Return how many."""
    for done in range(passes):
        if work < 0 or pool.awake_count > max_awake or not begin_pass(pool):
            return done
        end_pass(pool, step_tiles(pool, 0, pool.awake_count, 0))
        work -= pool.awake_count + 1
    return passes


@compiled
def run_team_passes(pool: TilePool, team: Team, thread: int, pending_counts: Pointer[int]) -> None:
    """Make passes as one thread of a team, until its last stage or until the pool is full.

    In an even stage, every part steps its share of the awake tiles. In an odd stage, part 0 ends
    that pass and begins the next. So n passes take 2n + 1 stages.
    """
    part = next_part(team, thread)
    while part != NO_PART:
        stage, count, parts = team.threads[thread].stage, pool.awake_count, team.size
        if stage % 2 == 0:
            start, stop = count * part // parts, count * (part + 1) // parts
            dummy_flag = pool.capacity + layout.FLAG_GROUP * (part + 1)
            pending_counts[part] = step_tiles(pool, start, stop, dummy_flag)
        elif part == 0:
            if stage > 1:
                end_pass(pool, join_pending_lists(pool, pending_counts, parts))
            if stage == team.last_stage or not begin_pass(pool):
                team.last_stage = stage
        part = next_part(team, thread)


@inlined
def join_pending_lists(pool: TilePool, counts: Pointer[int], parts: int) -> int:
    """Close the gaps between the parts' lists of pending tiles, and return their total length."""
    total = 0
    for part in range(parts):
        for n in range(counts[part]):
            pool.pending[total + n] = pool.pending[pool.awake_count * part // parts + n]
        total += counts[part]
    return total


@compiled
def count_awake_cells(pool: TilePool, planes: int, sign: int, counts: GenerationCounts) -> None:
    """Add to `counts` the awake tiles' cells in the buffer that this pass writes, times `sign`.

    Those that are not in the buffer that it reads count as births.
    """
    sources, results = cells_after(pool, pool.passes), cells_after(pool, pool.passes + 1)
    words = PLANE_WORDS // 2  # Two rows are counted at a time.
    population = births = 0
    for n in range(pool.awake_count):
        first = pool.awake[n] * planes * PLANE_WORDS
        for word in range(words):
            after = occupied_word(as_words(results + first) + word, planes)
            before = occupied_word(as_words(sources + first) + word, planes)
            population += intrinsics.count_ones(after)
            births += intrinsics.count_ones(after & ~before)
    counts.population += sign * population
    counts.births += sign * births


@compiled
def run_counted_passes(
    pool: TilePool, passes: int, work: int, planes: int, counts: Pointer[GenerationCounts]
) -> int:
    """Make up to so many passes of one generation, counting the cells. Return how many were made.

    `counts` starts with the last two generations, and gains an item with each pass.
    """
    for done in range(passes):
        if work < 0 or not begin_pass(pool):
            return done
        # A sleeping tile repeats every two generations, so its births are its last deaths. Count
        # as if all tiles were asleep, and then replace the share of the awake ones.
        older, last, new = counts[done], counts[done + 1], counts[done + 2]
        new.population = older.population
        new.births = last.births - last.population + older.population
        count_awake_cells(pool, planes, -1, new)
        pending_count = step_tiles(pool, 0, pool.awake_count, 0)
        count_awake_cells(pool, planes, 1, new)
        end_pass(pool, pending_count)
        work -= pool.awake_count + 1
    return passes


@compiled
def prepare_edit(pool: TilePool, x: int, y: int) -> int:
    """Wake a tile that is about to be edited, and return its number, or 0 if the pool is full.

    It stays awake for two passes, or it could fall asleep with the edit still in the older buffer.
    """
    number = pool_loops.find_or_add_tile(pool, x, y)
    if not number or pool.pending_count >= pool.capacity:
        return 0
    if pool.tiles[number].seen_by != layout.ALL_DIRECTIONS:
        add_pending(pool, number)
    if pool.edited_count == layout.MAX_EDITED:
        pool.stay_awake = True
    elif not pool.edited_count or pool.edited[pool.edited_count - 1] != number:
        pool.edited[pool.edited_count] = number
        pool.edited_count += 1
    return number


EXPORTS = (
    pool_loops.link_tiles, pool_loops.find_tile, pool_loops.replace_cells, pool_loops.count_cells,
    pool_loops.list_cells, set_pass_length, run_passes, run_team_passes, run_counted_passes,
    prepare_edit,
)  # fmt: skip

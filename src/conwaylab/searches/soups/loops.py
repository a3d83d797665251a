"""The compiled path from soup to counts: run each on tiles until its population repeats."""

from conwaylab.compiler.cpu.kernels import (
    ITSELF,
    TILE_HALO,
    TILE_PLANE_BYTES,
    TILE_RECORD_BYTES,
    TILE_WORDS,
)
from conwaylab.compiler.native.tools import compiled, count_ones, int64_at, take_marks, uint32_at
from conwaylab.engines.tiles.loops import (
    add_tile,
    pool_at,
    run_passes,
    slot_for,
    tile_address,
    tile_at,
)
from conwaylab.searches.soups.census_loops import (
    NOT_PERIODIC,
    SETTLED,
    UNKNOWN,
    search_at,
    shape_address,
    shape_at,
    thing_at,
    try_census,
)
from conwaylab.searches.soups.layout import (
    EXAMPLES,
    GROWS,
    LAST_SAMPLE,
    LONGEST_LAG,
    MOST_AWAKE,
    NEW_SHAPE,
    PAUSED,
    SAMPLE_GENERATIONS,
    SAMPLE_PASSES,
    SHAPE_BYTES,
    TANGLED,
    THING_BYTES,
    UNSETTLED,
)
from conwaylab.searches.soups.ship_loops import fly_ships, take_out_ships

STILL_RUNNING, NEEDS_PYTHON = -100, -101
# Chance repeats are common, so Python hears of a new shape only after this many in a row.
REPEATS_TO_LEARN = 8
FAILURES_TO_GIVE_UP = 64


@compiled
def plant(search: int) -> int:
    """Clear the pool and put the soup in the middle of one tile, which one pass cannot leave."""
    s, p = search_at(search), pool_at(search_at(search).pool)
    for number in range(p.used - 1, 0, -1):  # newest first, so that no probe sequence is cut
        tile = tile_at(tile_address(s.pool, number))
        uint32_at(p.index)[slot_for(s.pool, tile.x, tile.y)] = 0
        uint32_at(s.tile_populations)[number] = 0
    for cells in (int64_at(p.cells), int64_at(p.other_cells)):
        for word in range(p.used * TILE_PLANE_BYTES >> 3):
            cells[word] = 0
    for first in range(0, p.used, 64):  # a full pool leaves marks behind
        take_marks(p.marks + first)
    for lag in range(LONGEST_LAG + 1):
        int64_at(s.matches)[lag] = 0
    p.used, p.passes, p.time, p.stay_awake = 1, 0, 2 * TILE_HALO, ITSELF
    first = add_tile(s.pool, 0, 0)
    rows = uint32_at(p.cells + first * TILE_PLANE_BYTES)
    for row in range(16):
        pair = uint32_at(s.soups + 32 * s.soup)[row >> 1] + 0 >> 16 * (row & 1)
        rows[TILE_WORDS[row + 4]] = (pair & 0xFFFF) << 8
    tile_at(tile_address(s.pool, first)).seen_by = ITSELF
    uint32_at(p.awake)[0], p.awake_count = first, 1
    tile_at(tile_address(s.pool, first)).changed = 1
    s.failures = s.lag = s.escaped_count = s.escaped_population = 0
    return 0


@compiled
def population(search: int) -> int:
    """Only tiles that have changed since the last sample are counted afresh."""
    s, p = search_at(search), pool_at(search_at(search).pool)
    counts, stale, stale_count = uint32_at(s.tile_populations), uint32_at(s.stale_tiles), 0
    tiles, cells, since, total = p.tiles, p.cells, p.passes - SAMPLE_PASSES, 0
    for number in range(1, p.used):  # listed first, since changes are too erratic to branch on
        stale[stale_count] = number
        stale_count += tile_at(tiles + number * TILE_RECORD_BYTES).changed > since
        total += counts[number]
    for n in range(stale_count):
        words, count = int64_at(cells + stale[n] * TILE_PLANE_BYTES), 0
        for word in range(TILE_PLANE_BYTES >> 3):
            count += count_ones(words[word])
        total += count - counts[stale[n]]
        counts[stale[n]] = count
    return int(total + s.escaped_population)


@compiled
def take_sample(search: int) -> int:
    """Note the population, and return the shortest lag at which it seems to repeat, or 0."""
    s = search_at(search)
    history, matches, best = int64_at(s.history), int64_at(s.matches), 0
    s.sample += 1
    history[s.sample] = population(search)
    for lag in range(min(s.sample // 16 + 1, s.sample - 1, LONGEST_LAG), 0, -1):
        matches[lag] = matches[lag] + 1 if history[s.sample] == history[s.sample - lag] else 0
        if matches[lag] >= 2 * lag + 2 * (lag > 1):
            best = lag
    return best


@compiled
def repeats_from(search: int, lag: int) -> int:
    """The generation. Long lags are not watched from the start, so the history is read again."""
    history = int64_at(search_at(search).history)
    first: int = search_at(search).sample - lag
    while first > 1 and history[first - 1] == history[first - 1 + lag]:
        first -= 1
    return first * SAMPLE_GENERATIONS


@compiled
def count_found(search: int) -> int:
    s = search_at(search)
    for n in range(s.found_count):
        address = thing_at(s.found + THING_BYTES * n).shape
        shape, examples = shape_at(address), int64_at(address + SHAPE_BYTES - 8 * EXAMPLES)
        shape.count += 1
        is_new = shape.examples == 0 or examples[shape.examples - 1] != s.soup
        if is_new and shape.examples < EXAMPLES:
            examples[shape.examples] = s.soup
            shape.examples += 1
    return 0


@compiled
def run_on(search: int) -> int:
    """Take the soup one sample further. Returns its lifespan, why it has none, or STILL_RUNNING."""
    s = search_at(search)
    if not s.lag:
        if run_passes(s.pool, SAMPLE_PASSES, 1 << 60, MOST_AWAKE) < SAMPLE_PASSES:
            return GROWS
        s.lag = take_sample(search)
        if not fly_ships(search):
            s.sample, s.keeps_ships = 0, 1
            return STILL_RUNNING
        if not s.keeps_ships and not s.lag:
            take_out_ships(search)
    lag, history = s.lag, int64_at(s.history)
    if lag:
        repeats = int64_at(s.matches)[lag]
        outcome = try_census(search)
        if outcome == UNKNOWN and repeats >= REPEATS_TO_LEARN:
            return NEEDS_PYTHON
        s.lag = 0
        if outcome == SETTLED:
            count_found(search)
            return repeats_from(search, lag)
        s.failures += outcome == NOT_PERIODIC and repeats >= REPEATS_TO_LEARN
        if s.failures > FAILURES_TO_GIVE_UP:
            return TANGLED - repeats_from(search, lag)
    if s.sample < LAST_SAMPLE:
        return STILL_RUNNING
    return GROWS if 2 * history[s.sample] > 3 * history[s.sample // 2] else UNSETTLED


@compiled
def run_soups(search: int, work: int) -> int:
    """Go on with the soups for about `work` tile passes. Returns 0 when all are done."""
    s = search_at(search)
    while s.soup < s.soup_count:
        if work < 0:
            return PAUSED
        if s.sample == 0:
            plant(search)
        outcome = run_on(search)
        work -= SAMPLE_PASSES * pool_at(s.pool).awake_count + pool_at(s.pool).used
        if outcome == NEEDS_PYTHON:
            return NEW_SHAPE
        if outcome != STILL_RUNNING:
            int64_at(s.lifespans)[s.soup] = outcome
            s.soup, s.sample, s.keeps_ships = s.soup + 1, 0, 0
    return 0


EXPORTS = (run_soups, shape_address)

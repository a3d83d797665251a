"""The compiled path from soup to counts: run each on tiles until its population repeats."""

from conwaylab.analysis.soups.census_loops import (
    MAY_TOUCH,
    NOT_PERIODIC,
    SETTLED,
    UNKNOWN,
    shape_slot,
    try_census,
)
from conwaylab.analysis.soups.layout import (
    EXAMPLES,
    GROWS,
    LONGEST_LAG,
    MOST_LOGGED,
    NEW_SHAPE,
    PAUSED,
    SAMPLE_GENERATIONS,
    SAMPLE_PASSES,
    TANGLED,
    UNSETTLED,
    SoupState,
)
from conwaylab.analysis.soups.seed_loops import hash_soups, list_keys
from conwaylab.analysis.soups.settling_loops import (
    forget_samples,
    plant_soup,
    remember_sample,
    settling_point,
    stays_ash,
)
from conwaylab.analysis.soups.ship_loops import grow_sample, take_out_ships
from conwaylab.compiler.native.intrinsics import compiled
from conwaylab.engines.tiles.soup_tiles import NO_ROOM, work_done

STILL_RUNNING, NEEDS_PYTHON = -100, -101
# Chance repeats are common, so Python hears of a new shape only after this many in a row.
REPEATS_TO_LEARN = 8
FAILURES_TO_GIVE_UP = 64
STEADY_SAMPLES = 64


@compiled
def start_soup(search: SoupState) -> None:
    plant_soup(search)
    forget_samples(search)
    for lag in range(LONGEST_LAG + 1):
        search.matches[lag] = 0
    search.failures = search.lag = search.escaped_count = search.escaped_population = 0


@compiled
def take_sample(search: SoupState, population: int) -> int:
    """Note the population, and return the shortest lag at which it seems to repeat, or 0."""
    search.sample += 1
    history, matches, sample, best = search.history, search.matches, search.sample, 0
    history[sample] = population
    for lag in range(min(sample // 16 + 1, sample - 1, LONGEST_LAG), 0, -1):
        matches[lag] = matches[lag] + 1 if population == history[sample - lag] else 0
        if matches[lag] >= 2 * lag + 2 * (lag > 1):
            best = lag
    return best


@compiled
def repeats_from(search: SoupState, lag: int) -> int:
    """The generation. Long lags are not watched from the start, so the history is read again."""
    first = search.sample - lag
    while first > 1 and search.history[first - 1] == search.history[first - 1 + lag]:
        first -= 1
    return first * SAMPLE_GENERATIONS


@compiled
def count_found(search: SoupState) -> None:
    for n in range(search.found_count):
        shape = search.shapes[search.found[n].slot]
        shape.count += 1
        known = shape.example_count
        if known < EXAMPLES and (known == 0 or shape.examples[known - 1] != search.soup):
            shape.examples[known], shape.example_count = search.soup, known + 1


@compiled
def log_found(search: SoupState) -> None:
    for n in range(search.found_count):
        search.log[search.log_count + n] = search.found[n].slot
    search.log_count += search.found_count


@compiled
def grows_steadily(search: SoupState) -> bool:
    """Whether the population has lately gained the same in each of some number of samples."""
    history, sample = search.history, search.sample
    for lag in range(1, sample // 4):
        now, gain = sample, history[sample] - history[sample - lag]
        while now > lag and history[now] - history[now - lag] == gain:
            now -= 1
        if gain > 0 and sample - now > max(2 * lag, STEADY_SAMPLES):
            return True
    return False


@compiled
def give_up(search: SoupState, otherwise: int) -> int:
    """Python may yet prove what a soup is, unless it is exploding."""
    if grows_steadily(search):
        return TANGLED - search.sample * SAMPLE_GENERATIONS
    last, middle = search.history[search.sample], search.history[search.sample // 2]
    return GROWS if 2 * last > 3 * middle else otherwise


@compiled
def finish(search: SoupState, lag: int, outcome: int) -> int:
    """Count a soup whose things have all been found."""
    lifespan = repeats_from(search, lag)
    if outcome == MAY_TOUCH and not stays_ash(search):
        return TANGLED - lifespan
    if not search.is_exact:
        count_found(search)
        return lifespan
    lifespan = settling_point(search)
    if lifespan < 0:
        return TANGLED
    log_found(search)
    return lifespan


@compiled
def run_on(search: SoupState) -> int:
    """Take the soup one sample further. Returns its lifespan, why it has none, or STILL_RUNNING."""
    if not search.lag:
        population = grow_sample(search)
        if population == NO_ROOM:
            return give_up(search, TANGLED - search.sample * SAMPLE_GENERATIONS)
        search.lag = take_sample(search, population)
        if not search.lag:  # or else it may have settled
            take_out_ships(search)
            remember_sample(search)
    lag, sample = search.lag, search.sample
    if lag:
        repeats, outcome = search.matches[lag], try_census(search)
        if outcome == UNKNOWN and repeats >= REPEATS_TO_LEARN:
            return NEEDS_PYTHON
        search.lag = 0
        if outcome in (SETTLED, MAY_TOUCH):
            return finish(search, lag, outcome)
        search.failures += outcome == NOT_PERIODIC and repeats >= REPEATS_TO_LEARN
        if search.failures > FAILURES_TO_GIVE_UP:
            return TANGLED - repeats_from(search, lag)
    if sample >= search.last_sample or (sample % STEADY_SAMPLES == 0 and grows_steadily(search)):
        return give_up(search, UNSETTLED)
    return STILL_RUNNING


@compiled
def run_soups(search: SoupState, work: int) -> int:
    """Go on with the soups for about `work` tile passes. Returns 0 when all are done."""
    while search.soup < search.soup_count:
        if work < 0 or search.log_count > MOST_LOGGED:
            return PAUSED
        if search.sample == 0:
            start_soup(search)
        outcome = run_on(search)
        work -= work_done(search.dish, SAMPLE_PASSES)
        if outcome == NEEDS_PYTHON:
            return NEW_SHAPE
        if outcome != STILL_RUNNING:
            search.lifespans[search.soup], search.log_ends[search.soup] = outcome, search.log_count
            search.soup, search.sample = search.soup + 1, 0
    return 0


EXPORTS = (run_soups, shape_slot, hash_soups, list_keys)

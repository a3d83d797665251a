"""Holding a soup's cells against its ash, run forwards or backwards by arithmetic.

The generation at which a soup settles is the first whose cells are just its ash. The samples show
a time before that, and the soup is run on again from the last memory of it that is early enough.
"""

from conwaylab.analysis.soups.layout import (
    SAMPLE_GENERATIONS,
    SAMPLE_PASSES,
    PlacedShape,
    SoupState,
)
from conwaylab.compiler.native.intrinsics import compiled, inlined
from conwaylab.compiler.records import U32, Pointer
from conwaylab.engines.tiles.soup_tiles import (
    MEMORIES,
    PASS_GENERATIONS,
    count_cells,
    is_alive,
    load_cells,
    restore_snapshot,
    save_snapshot,
    step,
    undo_pass,
)

SAMPLES_PER_MEMORY = 4
LONGEST_JOINT_PERIOD = 4096


@compiled
def plant_soup(search: SoupState) -> None:
    first = search.seed_starts[search.soup]
    load_cells(search.dish, search.seeds + first, search.seed_starts[search.soup + 1] - first)


@inlined
def remember_sample(search: SoupState) -> None:
    slot = int(search.remembered[1] < search.remembered[0])
    newest = search.remembered[1 - slot]
    if search.sample >= newest + SAMPLES_PER_MEMORY:
        save_snapshot(search.dish, slot)
        search.remembered[slot] = search.sample


@inlined
def forget_samples(search: SoupState) -> None:
    for slot in range(MEMORIES):
        search.remembered[slot] = 0


@compiled
def go_back(search: SoupState, latest: int) -> int:
    """To the last sample up to this that is remembered, or to the start. Says which it was."""
    chosen = start = 0
    for slot in range(MEMORIES):
        if start < search.remembered[slot] <= latest:
            chosen, start = slot, search.remembered[slot]
    if start:
        restore_snapshot(search.dish, chosen, start * SAMPLE_PASSES)
    else:
        plant_soup(search)
    return start


@inlined
def phase_of(search: SoupState, thing: PlacedShape, time: int) -> Pointer[U32]:
    """Where a thing's spots start and end, so many generations after it was found."""
    shape = search.shapes[thing.slot]
    return search.phase_starts + (shape.first_phase + time % shape.period)


@inlined
def is_in_dish(thing: PlacedShape, sample: int) -> bool:
    """All is but the ships that had been taken out by this sample."""
    return not 0 < thing.erased <= sample * SAMPLE_PASSES


@compiled
def ash_population(search: SoupState, time: int, sample: int) -> int:
    total = 0
    for n in range(search.found_count):
        phase = phase_of(search, search.found[n], time)
        total += (phase[1] - phase[0]) * is_in_dish(search.found[n], sample)
    return total


@compiled
def is_ash(search: SoupState, time: int, sample: int) -> bool:
    """Whether the dish holds just that."""
    if count_cells(search.dish) != ash_population(search, time, sample):
        return False
    for n in range(search.found_count):
        thing = search.found[n]
        if is_in_dish(thing, sample):
            shape, phase = search.shapes[thing.slot], phase_of(search, thing, time)
            laps = time // shape.period
            x, y = thing.x + laps * shape.dx, thing.y + laps * shape.dy
            for spot in range(phase[0], phase[1]):
                if not is_alive(search.dish, x + search.spots[spot].x, y + search.spots[spot].y):
                    return False
    return True


@compiled
def stays_ash(search: SoupState) -> bool:
    """Whether the things do as they would alone, until all are back in phase. It runs the dish."""
    period = PASS_GENERATIONS
    for n in range(search.found_count):
        multiple = period
        while multiple % search.shapes[search.found[n].slot].period:
            multiple += period
        period = multiple
        if period > LONGEST_JOINT_PERIOD:
            return False
    for time in range(PASS_GENERATIONS, period + 1, PASS_GENERATIONS):
        if not step(search.dish, 1) or not is_ash(search, time, search.sample):
            return False
    return True


@compiled
def settling_point(search: SoupState) -> int:
    """The generation, or -1 if there is no room to find it. Its population is noted too."""
    dish, end, unsettled = search.dish, search.sample * SAMPLE_GENERATIONS, search.sample
    while unsettled:
        time = unsettled * SAMPLE_GENERATIONS - end
        if search.history[unsettled] != ash_population(search, time, 0):
            break
        unsettled -= 1
    start, now = go_back(search, unsettled), unsettled * SAMPLE_GENERATIONS
    if not step(dish, (unsettled - start) * SAMPLE_PASSES):
        return -1
    while not is_ash(search, now - end, start):
        now += PASS_GENERATIONS
        if now > end or not step(dish, 1):
            return -1
    if now:
        undo_pass(dish)
        now -= PASS_GENERATIONS
        while not is_ash(search, now - end, start):
            now += 1
            if not step(dish, 1):
                return -1
    search.populations[search.soup] = ash_population(search, now - end, 0)
    return now

"""Compiled loops that list the rows which may come next in a spaceship.

The kernel finds the states that can be reached at each column, and `kernel.py` explains those. The
loops here then go back across the strip, and spell out the new rows a cell at a time. They keep to
states that the kernel has reached, so they meet no dead ends.
"""

from conwaylab.compiler.native.intrinsics import (
    call_kernel,
    compiled,
    inlined,
    logical_shift_right,
    wrapping_shift_left,
)
from conwaylab.compiler.records import U16, Pointer
from conwaylab.spaceships.layout import (
    KEPT_PREFIXES,
    LISTED_ROWS,
    LOW_BITS,
    Column,
    NextRows,
    Phase,
    Plan,
    Prefix,
    Scratch,
    Step,
)


@inlined
def pack_rows(phase: Phase, rows: Pointer[U16], depth: int, start: int, stop: int) -> int:
    """Return up to four of the known rows in one word."""
    word = 0
    for which in range(start, stop):
        word |= wrapping_shift_left(rows[depth - phase.distances[which]], 16 * (which - start))
    return word


@inlined
def _mirror_rows(plan: Plan, word: int, chosen: int) -> int:
    """Return a word of known rows, with row n mirrored if bit n of `chosen` is set."""
    for which in range(4):
        if chosen >> which & 1:
            row = logical_shift_right(word, 16 * which) & 0xFFFF
            word ^= wrapping_shift_left(row ^ plan.mirrored[row], 16 * which)
    return word


@inlined
def _flip(states: int, place: int) -> int:
    """Return some states with one cell flipped in each. That cell is worth 2**place."""
    low = LOW_BITS[place]
    distance = 1 << place
    return wrapping_shift_left(states & low, distance) | logical_shift_right(states, distance) & low


@inlined
def _step_back(states: int, parent: Pointer[int], grandparent: Pointer[int], place: int) -> int:
    """Return the states of P, G and H from which the kernel's step reaches any of these."""
    states = states & parent[0] | _flip(states & parent[2], place)
    flipped = _flip(states, place + 1)
    keeping_h = states & grandparent[0] | flipped & grandparent[2]
    flipping_h = states & grandparent[1] | flipped & grandparent[3]
    return keeping_h | _flip(flipping_h, place + 2)


@inlined
def _add_prefix(prefixes: Pointer[Prefix], count: int, cells: int, states: int, least: int) -> int:
    """Append a prefix unless it has no states or is too low, and return the new count."""
    prefixes[count].cells = cells
    prefixes[count].states = states
    return count + ((states != 0) & (cells >= least))


@inlined
def _extend_prefixes(
    masks: Column,
    step: Step,
    place: int,
    prefixes: Pointer[Prefix],
    count: int,
    longer: Pointer[Prefix],
    least: int,
) -> int:
    """Add a cell to each prefix in each possible way, and return how many of those are kept."""
    grandparent = masks.grandparent + step.indexes[2]
    kept = 0
    for index in range(count):
        cells = prefixes[index].cells
        middle = cells & 1
        parent = masks.parent + step.indexes[1] + middle
        states = _step_back(prefixes[index].states, parent, grandparent, place)
        word = step.indexes[0] + 2 * middle + (cells >> 1 & 1)
        if_off = states & step.states[middle] & masks.new_row[word]
        if_on = states & step.states[2 + middle] & masks.new_row_after_on[word]
        kept = _add_prefix(longer, kept, 2 * cells, if_off, least)
        kept = _add_prefix(longer, kept, 2 * cells + 1, if_on, least)
    return min(kept, KEPT_PREFIXES)


@inlined
def list_next_rows(
    plan: Plan,
    phase: Phase,
    scratch: Scratch,
    upper: int,
    middle: int,
    least: int,
    result: NextRows,
) -> None:
    """List the first rows, from `least` upwards, that may follow two words of known rows."""
    if phase.mirrored_rows:
        upper = _mirror_rows(plan, upper, phase.mirrored_rows)
        middle = _mirror_rows(plan, middle, phase.mirrored_rows >> 4)
    steps = scratch.steps
    call_kernel(plan.kernel, phase, plan.columns, steps, upper, middle)
    last = phase.column_count - 1
    final = steps[last].states
    result.count = 0
    if not final[0] | final[1] | final[2] | final[3]:
        return
    least <<= phase.first_column
    prefixes, longer = scratch.prefixes, scratch.prefixes + 2 * KEPT_PREFIXES
    count = 0
    for cells in range(4):
        states = final[cells >> 1 | (cells & 1) << 1]
        count = _add_prefix(prefixes, count, cells, states, logical_shift_right(least, last - 1))
    for column in range(last - 1, 0, -1):
        masks = plan.columns[phase.columns[column]]
        bound = logical_shift_right(least, column - 1)
        if column & 1:
            count = _extend_prefixes(masks, steps[column], 0, prefixes, count, longer, bound)
        else:
            count = _extend_prefixes(masks, steps[column], 3, prefixes, count, longer, bound)
        prefixes, longer = longer, prefixes
    for index in range(min(count, LISTED_ROWS)):
        result.rows[index] = logical_shift_right(prefixes[index].cells, phase.first_column)
    result.count = min(count, LISTED_ROWS + 1)


@compiled
def list_rows_from(
    plan: Plan, scratch: Scratch, rows: Pointer[U16], depth: int, least: int, result: NextRows
) -> None:
    """List the first rows, from `least` upwards, that may follow a sequence of `depth` rows."""
    phase = plan.phases[depth % plan.phase_count]
    upper, middle = pack_rows(phase, rows, depth, 0, 4), pack_rows(phase, rows, depth, 4, 7)
    list_next_rows(plan, phase, scratch, upper, middle, least, result)

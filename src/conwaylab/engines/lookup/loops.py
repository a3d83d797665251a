"""HashLife's base case under a table or a tree.

To look up all that four leaves need would take 4,400 fates. So the recursion goes on below the
leaves, through 16×16 and 8×8 cells, and only a new 8×8 square is stepped cell by cell. No number
outlives a call, so when the patches run out all is forgotten, and nothing is ever collected.
"""

from conwaylab.compiler.native.intrinsics import (
    call_kernel,
    compiled,
    hash_pair,
    inlined,
    logical_shift_right,
    prefetch,
    wrapping_add,
    wrapping_multiply,
    wrapping_shift_left,
)
from conwaylab.compiler.records import Pointer, address_of, as_words
from conwaylab.engines.lookup.leaf_layout import NO_SQUARE, LeafMemory

EACH_BYTE, WEST, HALF = 0x0101010101010101, 0x0000FFFF0000FFFF, 0xFFFFFFFF
PATCHES_PER_CALL = 64 + 13 * 13 + 1


@inlined
def as_bytes(rows: int) -> int:
    """A byte for each of the four lowest bits of two 16-bit rows."""
    return wrapping_multiply(rows & 15 | (rows >> 16 & 15) << 32, 0x204081) & EACH_BYTE


@compiled
def find_patch(memory: LeafMemory, upper: int, lower: int) -> int:
    if upper | lower == 0:
        return 0
    index, slot = (
        memory.patch_index,
        logical_shift_right(hash_pair(upper, lower), 63 - memory.patch_bits),
    )
    while index[slot]:
        patch = memory.patches[index[slot]]
        if (patch.upper ^ upper) | (patch.lower ^ lower) == 0:
            return index[slot]
        slot = slot + 1 & (2 << memory.patch_bits) - 1
    number = index[slot] = memory.patch_count = memory.patch_count + 1
    patch = memory.patches[number]
    patch.upper, patch.lower, patch.slot = upper, lower, slot
    for plane in range(memory.planes):
        rows = wrapping_shift_left(plane_rows(lower, plane), 32) | plane_rows(upper, plane)
        memory.patch_planes[number * memory.planes + plane] = rows
    return number


@inlined
def plane_rows(states: int, plane: int) -> int:
    """Two 16-bit rows from eight states. For the planes, see `bitmap`."""
    rows = 0
    for n in range(8):
        state = states >> 8 * n & 255
        bits = state if state < 2 else state - 1 << 1
        rows |= (bits >> plane & 1) << (n & 3) + 4 * (n & 4)
    return rows


@inlined
def patch_of(memory: LeafMemory, words: Pointer[int], left: int) -> int:
    """The patch from this column on, in one word of each of a leaf's planes."""
    upper, lower, high = 0, 0, 0
    for plane in range(1, memory.planes):
        rows = words[4 * plane] >> left
        upper |= wrapping_shift_left(as_bytes(rows), plane - 1)
        lower |= wrapping_shift_left(as_bytes(rows >> 32), plane - 1)
        high |= rows
    high |= words[0] >> left  # each state but 0 is one more than its higher planes say
    upper, lower = wrapping_add(upper, as_bytes(high)), wrapping_add(lower, as_bytes(high >> 32))
    return find_patch(memory, upper, lower)


@compiled
def step_cells(memory: LeafMemory, square: int, time: int) -> int:
    """The middle patch of a square, up to two generations on."""
    states, rows = memory.states, as_words(memory.states)
    for y in range(2):
        west = memory.patches[square >> 32 * y & 0xFFFF]
        east = memory.patches[square >> 32 * y + 16 & 0xFFFF]
        for n in range(2):
            a, b = west.lower if n else west.upper, east.lower if n else east.upper
            rows[4 * y + 2 * n] = a & HALF | wrapping_shift_left(b, 32)
            rows[4 * y + 2 * n + 1] = logical_shift_right(a, 32) | b & ~HALF
    for generation in range(time):
        inset = 3 - time + generation
        source, result = (
            states + 64 * generation + 9 * inset,
            states + 64 - 64 * generation + 9 * inset,
        )
        call_kernel(memory.kernel, memory.program, memory.memo, source, result, 8 - 2 * inset)
    rows = rows + 8 * (time & 1)
    upper = rows[2] >> 16 & HALF | wrapping_shift_left(rows[3] >> 16, 32)
    return find_patch(memory, upper, rows[4] >> 16 & HALF | wrapping_shift_left(rows[5] >> 16, 32))


@inlined
def slot_of(memory: LeafMemory, key: int, time: int) -> int:
    return logical_shift_right(key, 64 - memory.cache_bits) + time & (1 << memory.cache_bits) - 1


@inlined
def plan_square(memory: LeafMemory, n: int, square: int, time: int) -> None:
    """Note a square, and start fetching its entry."""
    memory.inner[n] = square
    prefetch(memory.squares + slot_of(memory, hash_pair(square, 0), time))


@inlined
def step_square(memory: LeafMemory, square: int, time: int) -> int:
    if square == 0:
        return 0
    known = memory.squares[slot_of(memory, hash_pair(square, 0), time)]
    if known.square != square:
        known.square, known.middle = square, step_cells(memory, square, time)
    return known.middle


@inlined
def across(west: int, east: int) -> int:
    """The square that straddles two side by side."""
    return west >> 16 & WEST | wrapping_shift_left(east & WEST, 16)


@inlined
def down(north: int, south: int) -> int:
    return logical_shift_right(north, 32) | wrapping_shift_left(south, 32)


@inlined
def joined(nw: Pointer[int]) -> int:
    """The square of four patches in scratch."""
    return nw[0] | nw[1] << 16 | nw[4] << 32 | wrapping_shift_left(nw[5], 48)


@compiled
def step_new_four(memory: LeafMemory, nw: Pointer[int], time: int) -> int:
    inner, second = memory.inner, min(time, 2)
    north, south = across(nw[0], nw[1]), across(nw[4], nw[5])
    for x in range(3):
        upper, lower = north if x == 1 else nw[x >> 1], south if x == 1 else nw[4 + (x >> 1)]
        plan_square(memory, x, upper, time - second)
        plan_square(memory, 4 + x, down(upper, lower), time - second)
        plan_square(memory, 8 + x, lower, time - second)
    for n in range(11):
        if n & 3 < 3:
            inner[n] = step_square(memory, inner[n], time - second)
    for n in range(6):
        if n & 3 < 2:
            plan_square(memory, n, joined(inner + n), second)
    for n in range(6):
        if n & 3 < 2:
            inner[n] = step_square(memory, inner[n], second)
    return joined(inner)


@inlined
def step_fours(memory: LeafMemory, side: int, time: int) -> None:
    """Make each of side×side squares in the window the middle of the four that start with it."""
    for n in range(4 * side):
        if n & 3 < side:
            nw = memory.window + n
            slot = slot_of(
                memory, hash_pair(hash_pair(nw[0], nw[1]), hash_pair(nw[4], nw[5])), time
            )
            memory.window_slots[n] = slot
            prefetch(memory.fours + slot)
            prefetch(as_words(memory.fours + slot) + 4)
    for n in range(4 * side):
        if n & 3 < side:
            nw = memory.window + n
            if time == 0 or nw[0] | nw[1] | nw[4] | nw[5] == 0:
                nw[0] = down(across(nw[0], nw[1]), across(nw[4], nw[5]))
                continue
            known = memory.fours[memory.window_slots[n]]
            key = known.squares
            if (key[0] ^ nw[0]) | (key[1] ^ nw[1]) | (key[2] ^ nw[4]) | (key[3] ^ nw[5]):
                key[0], key[1], key[2], key[3] = nw[0], nw[1], nw[4], nw[5]
                known.middle = step_new_four(memory, nw, time)
            nw[0] = known.middle


@compiled
def take_leaf(memory: LeafMemory, leaf: Pointer[int], nw: Pointer[int]) -> None:
    place = address_of(leaf)
    known = memory.leaves[place >> memory.leaf_shift & (1 << memory.cache_bits) - 1]
    if known.leaf != place:
        known.leaf = place
        for n in range(4):
            for patch in range(4):
                words, left = leaf + ((n & 2) + (patch >> 1)), 8 * (n & 1) + 4 * (patch & 1)
                memory.inner[patch + (patch & 2)] = patch_of(memory, words, left)
            known.squares[n] = joined(memory.inner)
    for n in range(4):
        nw[n + (n & 2)] = known.squares[n]


@compiled
def forget(memory: LeafMemory) -> None:
    for number in range(1, memory.patch_count + 1):
        memory.patch_index[memory.patches[number].slot] = 0
    memory.patch_count = 0
    for slot in range(1 << memory.cache_bits):
        memory.squares[slot].square, memory.leaves[slot].leaf = NO_SQUARE, 0
        memory.fours[slot].squares[0] = NO_SQUARE


@compiled
def kernel(
    nw: Pointer[int],
    ne: Pointer[int],
    sw: Pointer[int],
    se: Pointer[int],
    result: Pointer[int],
    time: int,
    memory: LeafMemory,
) -> None:
    """As `hashlife.kernel.write`."""
    if memory.patch_count + PATCHES_PER_CALL >= 1 << memory.patch_bits:
        forget(memory)
    planes, window, second = memory.planes, memory.window, min(time >> 1, 4)
    take_leaf(memory, nw, window)
    take_leaf(memory, ne, window + 2)
    take_leaf(memory, sw, window + 8)
    take_leaf(memory, se, window + 10)
    step_fours(memory, 3, (time >> 1) - second)
    step_fours(memory, 2, second)
    for word in range(4):
        west, east = (
            window[2 * (word & 2)] >> 32 * (word & 1),
            window[2 * (word & 2) + 1] >> 32 * (word & 1),
        )
        a, b = (
            memory.patch_planes + (west & 0xFFFF) * planes,
            memory.patch_planes + (west >> 16 & 0xFFFF) * planes,
        )
        c, d = (
            memory.patch_planes + (east & 0xFFFF) * planes,
            memory.patch_planes + (east >> 16 & 0xFFFF) * planes,
        )
        for n in range(planes):
            result[4 * n + word] = a[n] | b[n] << 4 | c[n] << 8 | wrapping_shift_left(d[n], 12)


EXPORTS = (kernel,)

"""HashLife's base case under a rule table or a rule tree. `leaves` defines patch, square and quad.

Stepping four leaves cell by cell would take 4,400 look-ups. So HashLife's recursion goes on below
the leaves, through quads and squares, and only a square that is not in the cache is stepped cell by
cell. Each level steps 3×3 overlapping parts, and then the 2×2 parts that their results make up.

No patch number is kept outside this module's caches. So when the numbers run out, the caches are
simply cleared, and there is no garbage collection.

A leaf has four words for each plane, and a word is four rows of 16 bits, with the top row lowest.
The scratch arrays have rows of four items, so `nw[0]`, `nw[1]`, `nw[4]` and `nw[5]` are 2×2 items.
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
from conwaylab.engines.lookup.leaves import NO_SQUARE, LeafMemory

Leaf = Pointer[int]  # the words of one of HashLife's leaves

ONE_IN_EACH_BYTE = 0x0101010101010101
WEST_PATCHES = 0x0000FFFF0000FFFF  # of a square
LOW_HALF = 0xFFFFFFFF
# A call may intern the 64 patches of its leaves, and a result for 13 squares in each of 13 quads.
# One more number is left unused, for NO_SQUARE.
PATCHES_PER_CALL = 64 + 13 * 13 + 1


@inlined
def bits_to_bytes(rows: int) -> int:
    """Return a byte of 0 or 1 for each of the four lowest bits of two 16-bit rows."""
    nibbles = (rows & 15) | (rows >> 16 & 15) << 32
    return wrapping_multiply(nibbles, 0x204081) & ONE_IN_EACH_BYTE  # Bit n moves to bit 8n.


@inlined
def plane_rows(states: int, plane: int) -> int:
    """Return one bit plane of eight states, as two 16-bit rows. `core.bitmap` explains planes."""
    rows = 0
    for n in range(8):
        state = states >> 8 * n & 255
        bits = state if state < 2 else (state - 1) << 1
        rows |= (bits >> plane & 1) << ((n & 3) + 4 * (n & 4))
    return rows


@compiled
def intern_patch(memory: LeafMemory, upper: int, lower: int) -> int:
    """Return the number of the patch with these states, and add that patch if it is new."""
    if upper | lower == 0:
        return 0
    index = memory.patch_index
    slot = logical_shift_right(hash_pair(upper, lower), 63 - memory.patch_bits)
    while index[slot]:
        patch = memory.patches[index[slot]]
        if (patch.upper ^ upper) | (patch.lower ^ lower) == 0:
            return index[slot]
        slot = (slot + 1) & ((2 << memory.patch_bits) - 1)
    number = index[slot] = memory.patch_count = memory.patch_count + 1
    patch = memory.patches[number]
    patch.upper, patch.lower, patch.slot = upper, lower, slot
    for plane in range(memory.planes):
        rows = wrapping_shift_left(plane_rows(lower, plane), 32) | plane_rows(upper, plane)
        memory.patch_planes[number * memory.planes + plane] = rows
    return number


@inlined
def patch_in_leaf(memory: LeafMemory, words: Pointer[int], left: int) -> int:
    """Return the patch that starts at column `left`, in one word of each of a leaf's planes."""
    upper, lower, live = 0, 0, 0
    for plane in range(1, memory.planes):
        rows = words[4 * plane] >> left
        upper |= wrapping_shift_left(bits_to_bytes(rows), plane - 1)
        lower |= wrapping_shift_left(bits_to_bytes(rows >> 32), plane - 1)
        live |= rows
    live |= words[0] >> left
    # Every state but 0 is one more than the number in its higher planes.
    upper = wrapping_add(upper, bits_to_bytes(live))
    lower = wrapping_add(lower, bits_to_bytes(live >> 32))
    return intern_patch(memory, upper, lower)


@compiled
def step_cell_by_cell(memory: LeafMemory, square: int, generations: int) -> int:
    """Return the result of a square after up to two generations, without the cache."""
    states, rows = memory.states, as_words(memory.states)
    for y in range(2):
        west = memory.patches[square >> 32 * y & 0xFFFF]
        east = memory.patches[square >> (32 * y + 16) & 0xFFFF]
        for half in range(2):
            left = west.lower if half else west.upper
            right = east.lower if half else east.upper
            rows[4 * y + 2 * half] = (left & LOW_HALF) | wrapping_shift_left(right, 32)
            rows[4 * y + 2 * half + 1] = logical_shift_right(left, 32) | (right & ~LOW_HALF)
    # The two buffers take turns, and each generation covers only the cells that the result needs.
    for generation in range(generations):
        inset = 3 - generations + generation
        source = states + 64 * generation + 9 * inset
        result = states + 64 - 64 * generation + 9 * inset
        call_kernel(memory.kernel, memory.program, memory.memo, source, result, 8 - 2 * inset)
    rows = rows + 8 * (generations & 1)
    upper = (rows[2] >> 16 & LOW_HALF) | wrapping_shift_left(rows[3] >> 16, 32)
    lower = (rows[4] >> 16 & LOW_HALF) | wrapping_shift_left(rows[5] >> 16, 32)
    return intern_patch(memory, upper, lower)


@inlined
def cache_slot(memory: LeafMemory, hashed: int, generations: int) -> int:
    """Return the slot for the result of the square or the quad that has this hash."""
    slot = logical_shift_right(hashed, 64 - memory.cache_bits) + generations
    return slot & ((1 << memory.cache_bits) - 1)


@inlined
def queue_square(memory: LeafMemory, n: int, square: int, generations: int) -> None:
    """Put a square in `inner[n]`, and prefetch its cache entry for `step_square`."""
    memory.inner[n] = square
    prefetch(memory.squares + cache_slot(memory, hash_pair(square, 0), generations))


@inlined
def step_square(memory: LeafMemory, square: int, generations: int) -> int:
    """Return the result of a square after up to two generations."""
    if square == 0:
        return 0
    entry = memory.squares[cache_slot(memory, hash_pair(square, 0), generations)]
    if entry.square != square:
        entry.square, entry.result = square, step_cell_by_cell(memory, square, generations)
    return entry.result


@inlined
def between_columns(west: int, east: int) -> int:
    """Return the square that straddles two squares that lie side by side."""
    return (west >> 16 & WEST_PATCHES) | wrapping_shift_left(east & WEST_PATCHES, 16)


@inlined
def between_rows(north: int, south: int) -> int:
    """Return the square that straddles two squares that lie one above the other."""
    return logical_shift_right(north, 32) | wrapping_shift_left(south, 32)


@inlined
def join_patches(nw: Pointer[int]) -> int:
    """Return the square that is made of 2×2 patches in a scratch array."""
    return nw[0] | nw[1] << 16 | nw[4] << 32 | wrapping_shift_left(nw[5], 48)


@compiled
def step_new_quad(memory: LeafMemory, nw: Pointer[int], generations: int) -> int:
    """Return the result of a quad after up to four generations, from the results of 13 squares."""
    inner = memory.inner
    second_step = min(generations, 2)
    first_step = generations - second_step
    north, south = between_columns(nw[0], nw[1]), between_columns(nw[4], nw[5])
    for x in range(3):
        upper = north if x == 1 else nw[x >> 1]
        lower = south if x == 1 else nw[4 + (x >> 1)]
        queue_square(memory, x, upper, first_step)
        queue_square(memory, 4 + x, between_rows(upper, lower), first_step)
        queue_square(memory, 8 + x, lower, first_step)
    for n in range(11):  # 3×3 squares
        if n & 3 < 3:
            inner[n] = step_square(memory, inner[n], first_step)
    for n in range(6):  # 2×2 squares
        if n & 3 < 2:
            queue_square(memory, n, join_patches(inner + n), second_step)
    for n in range(6):
        if n & 3 < 2:
            inner[n] = step_square(memory, inner[n], second_step)
    return join_patches(inner)


@inlined
def step_quads(memory: LeafMemory, side: int, generations: int) -> None:
    """Replace each of side×side squares in the window by the result of the quad that it starts."""
    for n in range(4 * side):
        if n & 3 < side:
            nw = memory.window + n
            hashed = hash_pair(hash_pair(nw[0], nw[1]), hash_pair(nw[4], nw[5]))
            slot = memory.window_slots[n] = cache_slot(memory, hashed, generations)
            prefetch(memory.quads + slot)
            prefetch(as_words(memory.quads + slot) + 4)  # An entry may span two cache lines.
    for n in range(4 * side):
        if n & 3 < side:
            nw = memory.window + n
            if generations == 0 or nw[0] | nw[1] | nw[4] | nw[5] == 0:
                nw[0] = between_rows(between_columns(nw[0], nw[1]), between_columns(nw[4], nw[5]))
                continue
            entry = memory.quads[memory.window_slots[n]]
            key = entry.squares
            if (key[0] ^ nw[0]) | (key[1] ^ nw[1]) | (key[2] ^ nw[4]) | (key[3] ^ nw[5]):
                key[0], key[1], key[2], key[3] = nw[0], nw[1], nw[4], nw[5]
                entry.result = step_new_quad(memory, nw, generations)
            nw[0] = entry.result


@compiled
def load_leaf(memory: LeafMemory, leaf: Leaf, nw: Pointer[int]) -> None:
    """Put a leaf's 2×2 squares into the window, starting at `nw`."""
    address = address_of(leaf)
    entry = memory.leaves[address >> memory.leaf_shift & ((1 << memory.cache_bits) - 1)]
    if entry.leaf != address:
        entry.leaf = address
        for square in range(4):
            for patch in range(4):
                words = leaf + ((square & 2) + (patch >> 1))
                left = 8 * (square & 1) + 4 * (patch & 1)
                memory.inner[patch + (patch & 2)] = patch_in_leaf(memory, words, left)
            entry.squares[square] = join_patches(memory.inner)
    for square in range(4):
        nw[square + (square & 2)] = entry.squares[square]


@compiled
def clear_caches(memory: LeafMemory) -> None:
    """Forget every patch, and every cache entry that could refer to one."""
    for number in range(1, memory.patch_count + 1):
        memory.patch_index[memory.patches[number].slot] = 0
    memory.patch_count = 0
    for slot in range(1 << memory.cache_bits):
        memory.squares[slot].square = NO_SQUARE
        memory.leaves[slot].leaf = 0
        memory.quads[slot].squares[0] = NO_SQUARE


@compiled
def kernel(
    nw: Leaf, ne: Leaf, sw: Leaf, se: Leaf, result: Leaf, time: int, memory: LeafMemory
) -> None:
    """Store the middle of four leaves, up to eight generations on, in the leaf `result`.

    As in `hashlife.kernel`, `time` is twice the number of generations plus a phase, unused here.
    """
    if memory.patch_count + PATCHES_PER_CALL >= 1 << memory.patch_bits:
        clear_caches(memory)
    planes, window = memory.planes, memory.window
    second_step = min(time >> 1, 4)
    load_leaf(memory, nw, window)
    load_leaf(memory, ne, window + 2)
    load_leaf(memory, sw, window + 8)
    load_leaf(memory, se, window + 10)
    step_quads(memory, 3, (time >> 1) - second_step)
    step_quads(memory, 2, second_step)
    # Each word of the result is a row of four patches: two from a west square and two from an east.
    for word in range(4):
        west = window[2 * (word & 2)] >> 32 * (word & 1)
        east = window[2 * (word & 2) + 1] >> 32 * (word & 1)
        a = memory.patch_planes + (west & 0xFFFF) * planes
        b = memory.patch_planes + (west >> 16 & 0xFFFF) * planes
        c = memory.patch_planes + (east & 0xFFFF) * planes
        d = memory.patch_planes + (east >> 16 & 0xFFFF) * planes
        for n in range(planes):
            result[4 * n + word] = a[n] | b[n] << 4 | c[n] << 8 | wrapping_shift_left(d[n], 12)


EXPORTS = (kernel,)

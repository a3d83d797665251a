"""HashLife's base case under a table or a tree.

To look up all that four leaves need would take 4,400 fates. So the recursion goes on below the
leaves, through 16×16 and 8×8 cells, with caches that know them by their cells and not by number.
Only an 8×8 square that is new is stepped cell by cell.
"""

from conwaylab.compiler.native.records import U8, Pointer, as_words
from conwaylab.compiler.native.tools import (
    call,
    compiled,
    inlined,
    mix,
    shift_down,
    shift_up,
    wrapping_product,
    wrapping_sum,
)
from conwaylab.engines.lookup.leaf_layout import Cache, LeafMemory

EACH_BYTE, EVEN_BYTES, EVEN_PAIRS = 0x0101010101010101, 0x00FF00FF00FF00FF, 0x0000FFFF0000FFFF
LOW_HALF = 0xFFFFFFFF
GATHER = 0x0102040810204080


@inlined
def entry_for(cache: Cache, planes: int, key: Pointer[int], time: int) -> Pointer[int]:
    """The entry with this key. If it is new, its first word is 0 and the rest is to be filled."""
    words, blend = cache.key_words, time
    for n in range(words):
        blend = wrapping_product(blend ^ key[n], -0x61C8864680B583EB)
        blend ^= shift_down(blend, 29)
    entry = cache.entries + shift_down(mix(blend, 0), 64 - cache.bits) * (1 + words + planes)
    differ = entry[0] ^ time
    for n in range(words):
        differ |= entry[1 + n] ^ key[n]
    if differ:
        entry[0] = 0
        for n in range(words):
            entry[1 + n] = key[n]
    return entry


@inlined
def is_empty(words: Pointer[int], count: int) -> bool:
    anything = 0
    for n in range(count):
        anything |= words[n]
    return anything == 0


@inlined
def as_bytes(row: int) -> int:
    """A byte for each of eight bits."""
    row = (row | row << 28) & 0x0000000F0000000F
    row = (row | row << 14) & 0x0003000300030003
    return (row | row << 7) & EACH_BYTE


@compiled
def step_cells(memory: LeafMemory, time: int, result: Pointer[int]) -> None:
    """The middle 4×4 of `square`, one or two generations on. For the planes, see `bitmap`."""
    square, states = memory.square, memory.states
    for y in range(8):
        higher, is_high = 0, 0
        for plane in range(1, memory.planes):
            bits = as_bytes(square[plane] >> 8 * y & 255)
            higher, is_high = higher | shift_up(bits, plane - 1), is_high | bits
        as_words(states)[y] = wrapping_sum(higher, is_high | as_bytes(square[0] >> 8 * y & 255))
    if time == 2:
        call(memory.kernel, memory.program, memory.memo, states + 9, states + 73, 6)
    source, target = states + 64 * (time - 1), states + 64 * (2 - time)
    call(memory.kernel, memory.program, memory.memo, source + 18, target + 18, 4)
    store_planes(target + 18, memory.planes, result)


@inlined
def store_planes(states: Pointer[U8], planes: int, result: Pointer[int]) -> None:
    for plane in range(planes):
        result[plane] = 0
    for y in range(4):
        higher = 0
        for x in range(4):
            result[0] |= (states[8 * y + x] == 1) << 8 * y + x
            higher |= max(states[8 * y + x] - 1, 0) << 8 * x
        for plane in range(1, planes):
            row = shift_down(wrapping_product(higher >> plane - 1 & EACH_BYTE, GATHER), 56)
            result[plane] |= row << 8 * y


@compiled
def step_square(memory: LeafMemory, time: int, result: Pointer[int]) -> None:
    planes, known = memory.planes, memory.square
    if not is_empty(known, planes):
        entry = entry_for(memory.of_squares, planes, known, time)
        known = entry + (1 + planes)
        if not entry[0]:
            step_cells(memory, time, known)
            entry[0] = time
    for plane in range(planes):
        result[plane] = known[plane]


@inlined
def cut(four: Pointer[int], pitch: int, planes: int, x: int, y: int, square: Pointer[int]) -> None:
    """The square at (x, y) among four, of which the lower two are `pitch` squares further on."""
    west, south = wrapping_product(255 >> x, EACH_BYTE), four + pitch * planes
    for n in range(planes):
        upper = shift_down(four[n], x) & west | shift_up(four[planes + n], 8 - x) & ~west
        lower = shift_down(south[n], x) & west | shift_up(south[planes + n], 8 - x) & ~west
        # In two halves, since a shift by 64 is not defined.
        upper = shift_down(shift_down(upper, 4 * y), 4 * y)
        square[n] = upper | shift_up(shift_up(lower, 32 - 4 * y), 32 - 4 * y)


@inlined
def join_quarters(nw: Pointer[int], planes: int, square: Pointer[int]) -> None:
    sw = nw + 3 * planes
    for n in range(planes):
        square[n] = nw[n] | nw[planes + n] << 4 | shift_up(sw[n] | sw[planes + n] << 4, 32)


@compiled
def step_new_four(memory: LeafMemory, time: int, result: Pointer[int]) -> None:
    """The middle square of `four`, one, two or four generations on."""
    planes, quarters = memory.planes, memory.quarters
    for y in range(3 if time == 4 else 0):
        for x in range(3):
            cut(memory.four, 2, planes, 4 * x, 4 * y, memory.square)
            step_square(memory, 2, quarters + (3 * y + x) * planes)
    for y in range(2):
        for x in range(2):
            quarter = quarters + (3 * y + x) * planes
            if time == 4:
                join_quarters(quarter, planes, memory.square)
            else:
                cut(memory.four, 2, planes, 2 + 4 * x, 2 + 4 * y, memory.square)
            step_square(memory, min(time, 2), quarter)
    join_quarters(quarters, planes, result)


@compiled
def step_four(
    memory: LeafMemory, nw: Pointer[int], pitch: int, time: int, result: Pointer[int]
) -> None:
    planes, known = memory.planes, memory.four
    if time == 0:
        cut(nw, pitch, planes, 4, 4, result)
        return
    for n in range(2 * planes):
        known[n], known[2 * planes + n] = nw[n], nw[pitch * planes + n]
    if not is_empty(known, 4 * planes):
        entry = entry_for(memory.of_fours, planes, known, time)
        known = entry + (1 + 4 * planes)
        if not entry[0]:
            step_new_four(memory, time, known)
            entry[0] = time
    for plane in range(planes):
        result[plane] = known[plane]


@inlined
def narrowed(rows: int) -> int:
    """The low bytes of four rows of 16 bits."""
    rows &= EVEN_BYTES
    rows = (rows | rows >> 8) & EVEN_PAIRS
    return (rows | rows >> 16) & LOW_HALF


@inlined
def widened(rows: int) -> int:
    rows &= LOW_HALF
    rows = (rows | rows << 16) & EVEN_PAIRS
    return (rows | rows << 8) & EVEN_BYTES


@compiled
def take_leaf(leaf: Pointer[int], planes: int, nw: Pointer[int]) -> None:
    for plane in range(planes):
        for y in range(2):
            upper, lower = leaf[4 * plane + 2 * y], leaf[4 * plane + 2 * y + 1]
            for x in range(2):
                square = narrowed(upper >> 8 * x) | shift_up(narrowed(lower >> 8 * x), 32)
                nw[(4 * y + x) * planes + plane] = square


@compiled
def kernel(
    nw: Pointer[int],
    ne: Pointer[int],
    sw: Pointer[int],
    se: Pointer[int],
    leaf: Pointer[int],
    time: int,
    memory: LeafMemory,
) -> None:
    """As `hashlife.kernel.write`."""
    planes, window, nine, result = memory.planes, memory.window, memory.nine, memory.result
    take_leaf(nw, planes, window)
    take_leaf(ne, planes, window + 2 * planes)
    take_leaf(sw, planes, window + 8 * planes)
    take_leaf(se, planes, window + 10 * planes)
    second = min(time >> 1, 4)
    for y in range(3):
        for x in range(3):
            corner = window + (4 * y + x) * planes
            step_four(memory, corner, 4, (time >> 1) - second, nine + (3 * y + x) * planes)
    for n in range(4):
        step_four(memory, nine + (n + (n >> 1)) * planes, 3, second, result + n * planes)
    for plane in range(planes):
        for word in range(4):
            west, down = result + ((word & 2) * planes + plane), 32 * (word & 1)
            rows = widened(west[0] >> down) | shift_up(widened(west[planes] >> down), 8)
            leaf[4 * plane + word] = rows


EXPORTS = (kernel,)

"""Kernels that measure and draw the boards at the address `cells`, laid out as in `gpu/layout.py`.

Plane 0 marks the cells in state 1. For a higher state, the other planes hold the state minus one,
in binary. A *warp* is 32 GPU threads, called *lanes*.
"""

import operator
from functools import reduce

from conwaylab.compiler.flow import Int, or_all
from conwaylab.compiler.gpu.warp import Warp
from conwaylab.compiler.records import U32, Record


class PartMeasurements(Record):
    """PartMeasurements holds what one warp measures of its part of a board.

    To combine parts, add the populations, XOR the checksums, and take the maximum of each other
    field. The left and top edges are stored complemented so that a maximum works for them too.
    """

    population: U32
    checksum_low: U32
    checksum_high: U32
    not_left: U32
    not_top: U32
    right: U32  # just past the live cells, as is `bottom`
    bottom: U32
    highest_state: U32


def measure(
    warp: Warp,
    planes: int,
    *,
    cells: Int,
    result: Int,
    row_words: Int,
    height: Int,
    boards: Int,
    parts: Int,
    part_words: Int,
) -> None:
    """Make each warp measure one part of a board, and store PartMeasurements in the array `result`.

    A part has `part_words` consecutive words, which is a multiple of 32.
    """
    board = warp.number // parts
    board_words = row_words * height
    first = warp.lane + (warp.number - board * parts) * part_words
    # A lane moves on by 32 words in each iteration. It tracks the position (x, y) of its word by
    # adding (dx, dy), which avoids a division in the loop.
    dx, dy = warp.broadcast(32, 32) % row_words, warp.broadcast(32, 32) // row_words
    zero = warp.broadcast(0, 32)
    x, y = (first % row_words).to(32), (first // row_words).to(32)
    with warp.loop(0, part_words, 32, [x, y, zero, zero.to(64), *[zero] * 5]) as loop:
        x, y, population, checksum, *maxima = loop.carried
        index = first + loop.index
        words = []
        for plane in range(planes):
            offset = index.unsigned_min(board_words - 1) + (boards * plane + board) * board_words
            words.append(warp.load(offset * 4 + cells).where(index < board_words))
            checksum ^= _hash((index * planes + plane) * 0x9E3779B97F4A7C15 ^ words[-1])
        live = or_all(words)
        left, right = x * 32 + live.count_trailing_zeros(), x * 32 + 32 - live.count_leading_zeros()
        found = ~left, ~y, right, y + 1, _highest_state(warp, words)
        maxima = [
            old.unsigned_max(new.where(live > 0)) for old, new in zip(maxima, found, strict=True)
        ]
        is_within_row = x + dx < row_words
        x = (x + dx).where(is_within_row, x + dx - row_words)
        y = (y + dy).where(is_within_row, y + dy + 1)
        loop.carried = [x, y, population + live.count_ones(), checksum, *maxima]
    # Combine the 32 lanes' values by a butterfly reduction, and let lane 0 store each field.
    _, _, population, checksum, *maxima = loop.carried
    values = population, checksum.to(32), (checksum >> 32).to(32), *maxima
    merges = operator.add, operator.xor, operator.xor, *[Int.unsigned_max] * 5
    for field, value, merge in zip(PartMeasurements.FIELDS.values(), values, merges, strict=True):
        for distance in (16, 8, 4, 2, 1):
            value = merge(value, warp.shuffle(value, warp.lane ^ distance))
        address = warp.broadcast(result + warp.number * PartMeasurements.SIZE + field.offset)
        warp.store(value, address, warp.lane.equals(0))


def _hash(number: Int) -> Int:
    """Scramble a 64-bit number, by two rounds of a multiplication and an XOR-shift."""
    for _ in range(2):
        number *= 0xD6E8FEB86659FD93
        number ^= number >> 32
    return number


def _highest_state(warp: Warp, words: list[Int]) -> Int:
    """Return the highest state among 32 cells, not all dead, given their word from each plane."""
    # Find its bits from the top down. `leaders` marks the cells that match all the bits so far.
    minus_one = warp.broadcast(0, 32)
    leaders = ~minus_one
    for word in reversed(words[1:]):
        has_bit = (leaders & word) > 0
        minus_one = minus_one << 1 | has_bit
        leaders = (leaders & word).where(has_bit, leaders)
    return minus_one + 1


def raster(
    warp: Warp,
    planes: int,
    *,
    cells: Int,
    result: Int,
    row_words: Int,
    height: Int,
    left: Int,
    top: Int,
    view_width: Int,
    first: Int,
    count: Int,
    side: Int,
) -> None:
    """Store `count` pixels of a view as bytes in `result`, beginning with pixel number `first`.

    The view lies on the board, and `left`, `top` and `view_width` are in pixels. A pixel covers
    `side`×`side` cells. It is the cell's state if `side` is 1, and otherwise 1 if any cell is live.
    """
    with warp.for_each_item(count) as [(index, is_valid)]:
        x = ((index + first) % view_width + left) * side
        y = ((index + first) // view_width + top) * side
        # For each plane, OR together all the words that the pixel touches.
        with warp.loop(0, side, 1, [warp.broadcast(0, 32)] * planes) as rows:
            row = (y + rows.index).unsigned_min(height - 1) * row_words
            with warp.loop(0, side, 32, rows.carried) as columns:
                word = row + ((x + columns.index) >> 5).unsigned_min(row_words - 1)
                columns.carried = [
                    bits | warp.load((word + row_words * height * plane) * 4 + cells)
                    for plane, bits in enumerate(columns.carried)
                ]
            rows.carried = columns.carried
        mask = warp.low_bit_mask(warp.broadcast(side))
        lowest, *higher = (((bits >> (x & 31) & mask) > 0).to(32) for bits in rows.carried)
        minus_one = reduce(lambda high, bit: high << 1 | bit, reversed(higher), lowest & 0)
        state = (minus_one + 1).where(minus_one > 0, lowest)
        pixel = state.where(warp.broadcast(side).equals(1), state > 0)
        warp.store(pixel.to(8), index + result, is_valid)

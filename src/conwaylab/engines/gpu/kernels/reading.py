"""Kernels that measure boards and draw them."""

import operator
from functools import reduce

from conwaylab.compiler.flow import Int
from conwaylab.compiler.gpu.warp import Warp
from conwaylab.compiler.records import U32, Record
from conwaylab.engines.gpu.kernels.items import items


class PartTally(Record):
    """A PartTally holds what one warp measures of its part of a board.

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


def tally(
    warp: Warp,
    planes: int,
    *,
    source: Int,
    result: Int,
    words: Int,
    height: Int,
    boards: Int,
    parts: Int,
    part_words: Int,
) -> None:
    """Make each warp measure one part of a board, and store a PartTally in the array `result`.

    A part has `part_words` words, which is a multiple of 32.
    """
    board, size = warp.number // parts, words * height
    first = warp.lane + (warp.number - board * parts) * part_words
    across, down = warp.broadcast(32, 32) % words, warp.broadcast(32, 32) // words
    zero = warp.broadcast(0, 32)
    start = [(first % words).to(32), (first // words).to(32), zero, zero.to(64), *[zero] * 5]
    with warp.loop(0, part_words, 32, start) as turn:
        x, y, population, checksum, *maxima = turn.carried
        index, cells = first + turn.index, []
        for plane in range(planes):
            place = index.unsigned_min(size - 1) + (boards * plane + board) * size
            cells.append(warp.load(place * 4 + source).where(index < size))
            checksum ^= _mixed((index * planes + plane) * 0x9E3779B97F4A7C15 ^ cells[-1])
        live = reduce(operator.or_, cells)
        left, right = x * 32 + live.count_trailing_zeros(), x * 32 + 32 - live.count_leading_zeros()
        found = ~left, ~y, right, y + 1, _highest_state(warp, cells)
        maxima = [
            old.unsigned_max(new.where(live > 0)) for old, new in zip(maxima, found, strict=True)
        ]
        stays = x + across < words
        x, y = (x + across).where(stays, x + across - words), (y + down).where(stays, y + down + 1)
        turn.carried = [x, y, population + live.count_ones(), checksum, *maxima]
    _, _, population, checksum, *maxima = turn.carried
    values = population, checksum.to(32), (checksum >> 32).to(32), *maxima
    merges = operator.add, operator.xor, operator.xor, *[Int.unsigned_max] * 5
    for field, value, merge in zip(PartTally.FIELDS.values(), values, merges, strict=True):
        for distance in (16, 8, 4, 2, 1):
            value = merge(value, warp.shuffle(value, warp.lane ^ distance))
        address = warp.broadcast(result + warp.number * PartTally.SIZE + field.offset)
        warp.store(value, address, warp.lane.equals(0))


def _mixed(number: Int) -> Int:
    for _ in range(2):
        number *= 0xD6E8FEB86659FD93
        number ^= number >> 32
    return number


def _highest_state(warp: Warp, cells: list[Int]) -> Int:
    """Of a word that has any life."""
    less_one = warp.broadcast(0, 32)
    leaders = ~less_one
    for plane in reversed(cells[1:]):
        has_bit = leaders & plane > 0
        less_one, leaders = less_one << 1 | has_bit, (leaders & plane).where(has_bit, leaders)
    return less_one + 1


def raster(
    warp: Warp,
    planes: int,
    *,
    source: Int,
    result: Int,
    words: Int,
    height: Int,
    left: Int,
    top: Int,
    width: Int,
    first: Int,
    count: Int,
    side: Int,
) -> None:
    """`count` pixels from number `first` of a view that lies on the board. See Pattern.raster."""
    with items(warp, count) as [(number, is_real)]:
        x, y = ((number + first) % width + left) * side, ((number + first) // width + top) * side
        with warp.loop(0, side, 1, [warp.broadcast(0, 32)] * planes) as rows:
            row = (y + rows.index).unsigned_min(height - 1) * words
            with warp.loop(0, side, 32, rows.carried) as turn:
                word = row + (x + turn.index >> 5).unsigned_min(words - 1)
                turn.carried = [
                    seen | warp.load((word + words * height * plane) * 4 + source)
                    for plane, seen in enumerate(turn.carried)
                ]
            rows.carried = turn.carried
        mask = warp.low_bit_mask(warp.broadcast(side))
        alive, *age = ((seen >> (x & 31) & mask > 0).to(32) for seen in rows.carried)
        less_one = reduce(lambda high, bit: high << 1 | bit, reversed(age), alive & 0)
        state = (less_one + 1).where(less_one > 0, alive)
        pixel = state.where(warp.broadcast(side).equals(1), state > 0)
        warp.store(pixel.to(8), number + result, is_real)

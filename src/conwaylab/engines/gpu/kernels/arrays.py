"""Kernels between boards and arrays with a byte for each cell. An item is 16 cells of a row.

An array `is_flat` if its rows are whole words and its address is a multiple of 16. An item is then
one load or store. Either way, the arithmetic takes four cells at a time.
"""

import operator
from functools import reduce

from conwaylab.compiler.flow import Int
from conwaylab.compiler.gpu.warp import Warp
from conwaylab.core.bitmap import planes_for
from conwaylab.engines.gpu.kernels.items import items

_ONES = 0x01010101
_TOGETHER = 4


def pack(
    warp: Warp,
    states: int,
    is_flat: bool,
    *,
    array: Int,
    cells: Int,
    width: Int,
    count: Int,
    alarm: Int,
) -> None:
    """A state that is too high sets a bit in the word at `alarm`."""
    with items(warp, count, _TOGETHER if is_flat else 1) as some:
        loaded = [_load(warp, number, array, width, is_flat) for number, _ in some]
        for (number, is_real), fours in zip(some, loaded, strict=True):
            for plane, bits in enumerate(
                zip(*(_planes(each, states) for each in fours), strict=True)
            ):
                # The product has the lowest bit of each byte side by side in its top byte.
                nibbles = (
                    (each & _ONES) * 0x01020408 >> 24 << 4 * n for n, each in enumerate(bits)
                )
                address = (number + count * plane) * 2 + cells
                warp.store(reduce(operator.or_, nibbles).to(16), address, is_real)
        excess = reduce(operator.or_, (_excess(each, states) for fours in loaded for each in fours))
        warp.atomic_or(excess, warp.broadcast(alarm), excess > 0)


def unpack(
    warp: Warp, planes: int, is_flat: bool, *, array: Int, cells: Int, width: Int, count: Int
) -> None:
    with items(warp, count, _TOGETHER if is_flat else 1) as some:
        loaded = [
            [warp.load((number + count * plane) * 2 + cells, 16).to(32) for plane in range(planes)]
            for number, _ in some
        ]
        for (number, is_real), bits in zip(some, loaded, strict=True):
            fours = [_states([each >> 4 * n & 15 for each in bits]) for n in range(4)]
            if is_flat:
                sixteen = reduce(operator.or_, (f.to(128) << 32 * n for n, f in enumerate(fours)))
                warp.store(sixteen, number * 16 + array, is_real)
                continue
            row, x = _place(number, array, width)
            for n in range(16):
                state = (fours[n // 4] >> n % 4 * 8).to(8)
                warp.store(state, row + x + n, is_real & (x + n < width))


def _place(number: Int, array: Int, width: Int) -> tuple[Int, Int]:
    """The address of an item's row, and its first column."""
    in_row = (width + 31 >> 5) * 2
    return number // in_row * width + array, number % in_row * 16


def _load(warp: Warp, number: Int, array: Int, width: Int, is_flat: bool) -> list[Int]:
    if is_flat:
        sixteen = warp.load(number * 16 + array, 128)
        return [(sixteen >> 32 * n).to(32) for n in range(4)]
    row, x = _place(number, array, width)
    states = [
        warp.load(row + (x + n).unsigned_min(width - 1), 8).to(32).where(x + n < width) << n % 4 * 8
        for n in range(16)
    ]
    return [reduce(operator.or_, states[n : n + 4]) for n in range(0, 16, 4)]


def _is_nonzero(four: Int) -> Int:
    return ((four & 0x7F * _ONES) + 0x7F * _ONES | four) >> 7 & _ONES


def _planes(four: Int, states: int) -> list[Int]:
    """Each is in the lowest bit of every byte."""
    if states == 2:
        return [four]
    less_one = four - _is_nonzero(four)
    ages = (less_one >> bit for bit in range(planes_for(states - 1) - 1))
    return [four & ~_is_nonzero(less_one), *ages]


def _excess(four: Int, states: int) -> Int:
    """Not 0 if any byte is too high a state."""
    if states == 2:
        return four & ~_ONES
    even, odd = ((each & 0xFF00FF) + (256 - states) * 0x10001 for each in (four, four >> 8))
    return (even | odd) & 0x1000100


def _states(nibbles: list[Int]) -> Int:
    alive, *ages = (each * 0x204081 & _ONES for each in nibbles)
    if not ages:
        return alive
    less_one = reduce(operator.or_, (each << bit for bit, each in enumerate(ages)))
    return alive + less_one + _is_nonzero(less_one)

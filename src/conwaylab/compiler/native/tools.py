"""What the loops are written with: two marks, and the instructions that Python lacks.

A loop is a plain function of ints and of the views in `records`, fully annotated. It runs as it
stands, and `lowering` says what each tool becomes in machine code. Numbers must stay within 64
bits, signed. Python can call the loops in a module's EXPORTS.

It may use assignments, `if`, `while`, `for` over a range, operators, `min`, `max`, `abs` and `int`,
other loops, and its module's numbers and tuples of them. Each variable keeps to one type.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from conwaylab.compiler.native.records import U8, Pointer, View

Loop = TypeVar("Loop", bound=Callable[..., Any])

# Each loop, and whether it should become part of its callers.
LOOPS: dict[Callable[..., Any], bool] = {}

_WORD = (1 << 64) - 1
_one_at_a_time = threading.Lock()


def compiled(function: Loop) -> Loop:
    """A loop that stays a function of its own. It may call itself."""
    LOOPS[function] = False
    return function


def inlined(function: Loop) -> Loop:
    LOOPS[function] = True
    return function


def call(kernel: Callable[..., int], *arguments: int | View) -> int:
    return kernel(*arguments)


def prefetch(pointer: Pointer[Any]) -> None:
    """Start fetching what will soon be read. It has no other effect."""


def count_ones(word: int) -> int:
    return (word & _WORD).bit_count()


def lowest_one(word: int) -> int:
    """The place of the lowest bit that is set. There must be one."""
    assert word
    return (word & -word).bit_length() - 1


def shift_down(word: int, bits: int) -> int:
    """`>>` that brings in zeros."""
    return _signed((word & _WORD) >> bits)


def shift_up(word: int, bits: int) -> int:
    """`<<` that lets bits fall off the top."""
    return _signed(word << bits)


def wrapping_product(first: int, second: int) -> int:
    """A loop's own * and + promise LLVM that nothing overflows, which hashing needs to."""
    return _signed(first * second)


def wrapping_sum(first: int, second: int) -> int:
    return _signed(first + second)


def take_marks(marks: Pointer[U8]) -> int:
    """Which of 64 bytes are not zero, as bits. They are all left zero."""
    bits = 0
    for n in range(64):
        bits, marks[n] = bits | bool(marks[n]) << n, 0
    return _signed(bits)


def without_lowest_one(word: int) -> int:
    return _signed(word & word - 1)


def match_eight(items: Pointer[Any], flip: int, limit: int) -> int:
    """Which of eight U32 are below a limit once some bits are flipped, as a byte, and above that a
    byte for which are 0. Each is read just once.
    """
    eight = [items[n] for n in range(8)]
    return sum((item ^ flip < limit) << n | (item == 0) << 8 + n for n, item in enumerate(eight))


def exchange(item: Pointer[Any], old: int, new: int) -> bool:
    """Replace a U32 if it is still `old`. No other thread can come between."""
    with _one_at_a_time:
        if is_same := item[0] == old:
            item[0] = new
    return bool(is_same)


def take_tickets(counter: Pointer[Any], count: int) -> int:
    """Add to a 64-bit number, and give what it was. No other thread can come between."""
    with _one_at_a_time:
        first: int = counter[0]
        counter[0] = first + count
    return first


def _signed(number: int) -> int:
    return (number + (1 << 63) & _WORD) - (1 << 63)


@inlined
def mix(first: int, second: int) -> int:
    """A hash of two words. Its high bits are the best."""
    blend = wrapping_product(first, -0x61C8864680B583EB) ^ second
    return wrapping_product(blend ^ shift_down(blend, 32), -0x3D4D51C2D82B14B1)

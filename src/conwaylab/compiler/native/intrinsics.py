"""The decorators that mark a function for compiling, and the intrinsics that it may call.

Such a function is called a *loop*, and `translator.py` says which part of Python it may use. An
*intrinsic* stands for a machine instruction that Python has no operator for. Its definition here
is what runs when the loop runs as ordinary Python, and `lowering.py` has its machine code. An
assertion here states a condition that the machine code relies on and does not check.

A *word* is a signed 64-bit integer, thought of as 64 bits in two's complement.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from conwaylab.compiler.records import U8, U32, NativeView, Pointer

Loop = TypeVar("Loop", bound=Callable[..., Any])

# Every loop is a key of this dictionary.
IS_INLINED: dict[Callable[..., Any], bool] = {}
NEVER_INLINED: set[Callable[..., Any]] = set()

# These are large odd numbers, as signed words. The first is 2**64 divided by the golden ratio.
HASH_MULTIPLIERS = -0x61C8864680B583EB, -0x3D4D51C2D82B14B1

_WORD_MASK = (1 << 64) - 1
_atomic_lock = threading.Lock()


def compiled(function: Loop) -> Loop:
    """Mark a loop that gets a machine-code function of its own, and so may call itself."""
    IS_INLINED[function] = False
    return function


def inlined(function: Loop) -> Loop:
    """Mark a loop whose code is copied into each of its callers."""
    IS_INLINED[function] = True
    return function


def never_inlined(function: Loop) -> Loop:
    """Mark a compiled loop that the optimiser must not copy into a caller either.

    That keeps a loop's large stack frame out of a deep recursion.
    """
    NEVER_INLINED.add(function)
    return compiled(function)


def call_kernel(kernel: Callable[..., int], *arguments: int | NativeView) -> int:
    """Call machine code that was compiled separately, and that a record's field points to."""
    return kernel(*arguments)


def prefetch(pointer: Pointer[Any]) -> None:
    """Start loading an address into the processor's cache. This has no other effect."""


def count_ones(word: int) -> int:
    """Return the number of bits that are set in a word."""
    return (word & _WORD_MASK).bit_count()


def trailing_zeros(word: int) -> int:
    """Return the position of the lowest set bit of a word, which must not be zero."""
    assert word
    return (word & -word).bit_length() - 1


def logical_shift_right(word: int, count: int) -> int:
    """Shift a word right by 0 to 63 bits, filling it with zeros instead of its sign."""
    assert 0 <= count < 64
    return _wrap((word & _WORD_MASK) >> count)


def wrapping_shift_left(word: int, count: int) -> int:
    """Shift a word left by 0 to 63 bits, discarding the bits that overflow."""
    assert 0 <= count < 64
    return _wrap(word << count)


def wrapping_multiply(first: int, second: int) -> int:
    """Multiply modulo 2**64. A loop's own `*` must never overflow."""
    return _wrap(first * second)


def wrapping_add(first: int, second: int) -> int:
    """Add modulo 2**64. A loop's own `+` must never overflow."""
    return _wrap(first + second)


def take_nonzero_mask(flags: Pointer[U8]) -> int:
    """Clear 64 bytes, and return a word with bit n set if byte n was not zero."""
    mask = sum(1 << n for n in range(64) if flags[n])
    flags.array[:64] = 0
    return _wrap(mask)


def match_eight(slots: Pointer[U32], tag: int, limit: int) -> int:
    """Probe eight slots of a hash table at once, reading each slot only once.

    Bit n of the result is set if `slots[n] ^ tag` is below the limit. Bit 8 + n is set if slot n
    is zero.
    """
    assert 0 <= tag < 1 << 32 and 0 <= limit < 1 << 32
    entries = [slots[n] for n in range(8)]
    matches = sum(1 << n for n, entry in enumerate(entries) if (entry ^ tag) < limit)
    empties = sum(1 << n for n, entry in enumerate(entries) if entry == 0)
    return matches | empties << 8


def compare_and_swap(item: Pointer[U32], old: int, new: int) -> bool:
    """Atomically replace a 32-bit item if it equals `old`, and return whether it did."""
    assert 0 <= old < 1 << 32
    with _atomic_lock:
        if item[0] != old:
            return False
        item[0] = new
        return True


def fetch_and_add(counter: Pointer[int], amount: int) -> int:
    """Atomically add to a 64-bit counter, and return its earlier value."""
    with _atomic_lock:
        earlier = counter[0]
        counter[0] = earlier + amount
    return earlier


def _wrap(number: int) -> int:
    """Return the low 64 bits of a number as a signed integer."""
    return ((number + (1 << 63)) & _WORD_MASK) - (1 << 63)


@inlined
def clear_lowest_bit(word: int) -> int:
    """Return the word with its lowest set bit cleared."""
    return word & wrapping_add(word, -1)


@inlined
def hash_pair(first: int, second: int) -> int:
    """Return a multiplicative hash of two words. Its high bits are the most evenly spread."""
    blend = wrapping_multiply(first, HASH_MULTIPLIERS[0]) ^ second
    return wrapping_multiply(blend ^ logical_shift_right(blend, 32), HASH_MULTIPLIERS[1])

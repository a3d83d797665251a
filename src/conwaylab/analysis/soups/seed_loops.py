"""From a search's seed to its soups' cells, without the GIL.

hashlib holds it while it hashes so short a text, which alone would be half of what sixteen workers
can spare. So SHA-256 is written out here, as FIPS 180-4 has it.
"""

import math
from itertools import count, islice

from conwaylab.compiler.native.intrinsics import compiled, inlined
from conwaylab.compiler.records import U8, U32, Pointer

SCRATCH_WORDS = 72
MOST_PADDING = 19 + 72  # the bytes of a soup's number, and those that fill the last block

_WORD = 0xFFFFFFFF
_PRIMES = list(islice((n for n in count(2) if all(n % d for d in range(2, n))), 64))
_START = tuple(int(math.sqrt(prime) % 1 * 2**32) for prime in _PRIMES[:8])
_ROUNDS = tuple(int(math.cbrt(prime) % 1 * 2**32) for prime in _PRIMES)


@inlined
def _turned(word: int, bits: int) -> int:
    """32 bits, rotated to the right."""
    return word >> bits | (word & (1 << bits) - 1) << 32 - bits


@compiled
def _absorb(state: Pointer[U32], block: Pointer[U8], words: Pointer[U32]) -> None:
    for n in range(16):
        four = block + 4 * n
        words[n] = four[0] << 24 | four[1] << 16 | four[2] << 8 | four[3]
    for n in range(16, 64):
        x, y = words[n - 15], words[n - 2]
        older = _turned(x, 7) ^ _turned(x, 18) ^ x >> 3
        newer = _turned(y, 17) ^ _turned(y, 19) ^ y >> 10
        words[n] = words[n - 16] + older + words[n - 7] + newer & _WORD
    a, b, c, d = state[0], state[1], state[2], state[3]
    e, f, g, h = state[4], state[5], state[6], state[7]
    for n in range(64):
        first = h + (_turned(e, 6) ^ _turned(e, 11) ^ _turned(e, 25)) + (e & f | ~e & g)
        first += _ROUNDS[n] + words[n]
        second = (_turned(a, 2) ^ _turned(a, 13) ^ _turned(a, 22)) + (a & b | (a | b) & c)
        a, b, c, d, e, f, g, h = first + second & _WORD, a, b, c, d + first & _WORD, e, f, g
    words[0], words[1], words[2], words[3] = a, b, c, d
    words[4], words[5], words[6], words[7] = e, f, g, h
    for n in range(8):
        state[n] = state[n] + words[n] & _WORD


@compiled
def hash_soups(
    text: Pointer[U8],
    length: int,
    start: int,
    stop: int,
    scratch: Pointer[U32],
    digests: Pointer[U8],
) -> None:
    """The digests of a seed of `length` bytes followed by each number in a range."""
    state = scratch + 64
    for number in range(start, stop):
        end, rest = length + 1, number // 10
        while rest:
            end, rest = end + 1, rest // 10
        rest, size = number, end + 72 & -64
        for place in range(end - 1, length - 1, -1):
            text[place], rest = 48 + rest % 10, rest // 10
        for place in range(end, size):
            text[place] = 0
        for n in range(8):
            state[n], text[size - 1 - n] = _START[n], 8 * end >> 8 * n & 255
        text[end] = 128
        for block in range(0, size, 64):
            _absorb(state, text + block, scratch)
        for n in range(32):
            digests[32 * (number - start) + n] = state[n >> 2] >> 24 - 8 * (n & 3) & 255


@compiled
def list_keys(
    cells: Pointer[U8], soups: int, height: int, width: int, keys: Pointer[int], sizes: Pointer[int]
) -> None:
    """From [soup, row, column] to a Seeds' arrays. There must be one key to spare."""
    total = 0
    for soup in range(soups):
        first = total
        for y in range(height):
            row = cells + (soup * height + y) * width
            for x in range(width):
                keys[total] = y << 32 | x
                total += row[x]
        sizes[soup] = total - first

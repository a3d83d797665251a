"""The compiled loops that turn a search's seed into its soups' cells, without holding the GIL.

A soup's cells come from the SHA-256 digest of the seed followed by the soup's number. hashlib holds
the GIL while it hashes so short a text, and that alone would use half of the time under the GIL
that sixteen workers can spare. So SHA-256 is written out here, as FIPS 180-4 defines it.
"""

import math

from conwaylab.compiler.native.intrinsics import compiled, inlined
from conwaylab.compiler.records import U8, U32, Pointer

SCRATCH_WORDS = 64 + 8  # for the message schedule, and then the hash's state
MAX_SUFFIX = 19 + 72  # bytes that may follow the seed: a soup's number, and the padding

_WORD = 0xFFFFFFFF
# The constants are the first 32 bits after the point in the roots of the first 64 primes.
_PRIMES = [n for n in range(2, 312) if all(n % divisor for divisor in range(2, n))]
_INITIAL_STATE = tuple(int(math.sqrt(prime) % 1 * 2**32) for prime in _PRIMES[:8])
_ROUND_CONSTANTS = tuple(int(math.cbrt(prime) % 1 * 2**32) for prime in _PRIMES)


@inlined
def _rotate(word: int, bits: int) -> int:
    """Return a 32-bit word rotated to the right."""
    return (word >> bits) | ((word & ((1 << bits) - 1)) << (32 - bits))


@compiled
def _compress(state: Pointer[U32], block: Pointer[U8], words: Pointer[U32]) -> None:
    """Update the hash's state with a block of 64 bytes. `words` is scratch memory."""
    for n in range(16):
        source = block + 4 * n
        words[n] = source[0] << 24 | source[1] << 16 | source[2] << 8 | source[3]
    for n in range(16, 64):
        x, y = words[n - 15], words[n - 2]
        sigma0 = _rotate(x, 7) ^ _rotate(x, 18) ^ (x >> 3)
        sigma1 = _rotate(y, 17) ^ _rotate(y, 19) ^ (y >> 10)
        words[n] = (words[n - 16] + sigma0 + words[n - 7] + sigma1) & _WORD
    a, b, c, d = state[0], state[1], state[2], state[3]
    e, f, g, h = state[4], state[5], state[6], state[7]
    for n in range(64):
        t1 = h + (_rotate(e, 6) ^ _rotate(e, 11) ^ _rotate(e, 25)) + ((e & f) | (~e & g))
        t1 += _ROUND_CONSTANTS[n] + words[n]
        t2 = (_rotate(a, 2) ^ _rotate(a, 13) ^ _rotate(a, 22)) + ((a & b) | ((a | b) & c))
        a, b, c, d, e, f, g, h = (t1 + t2) & _WORD, a, b, c, (d + t1) & _WORD, e, f, g
    words[0], words[1], words[2], words[3] = a, b, c, d
    words[4], words[5], words[6], words[7] = e, f, g, h
    for n in range(8):
        state[n] = (state[n] + words[n]) & _WORD


@compiled
def hash_soups(
    text: Pointer[U8], length: int, start: int, stop: int, scratch: Pointer[U32], out: Pointer[U8]
) -> None:
    """Write to `out` the digest of a seed followed by each number in a range, in decimal.

    The seed is the first `length` bytes of `text`, which must have room for MAX_SUFFIX more.
    """
    state = scratch + 64
    for number in range(start, stop):
        # Count the number's digits, and then write them from right to left.
        end, rest = length + 1, number // 10
        while rest:
            end, rest = end + 1, rest // 10
        rest = number
        for index in range(end - 1, length - 1, -1):
            text[index] = 0x30 + rest % 10
            rest //= 10
        # The padding is a 1 bit, zeros, and the length in bits, up to a whole number of blocks.
        size = (end + 72) & -64
        for index in range(end, size):
            text[index] = 0
        for n in range(8):
            state[n] = _INITIAL_STATE[n]
            text[size - 1 - n] = ((8 * end) >> (8 * n)) & 0xFF
        text[end] = 0x80
        for block in range(0, size, 64):
            _compress(state, text + block, scratch)
        for n in range(32):
            out[32 * (number - start) + n] = (state[n >> 2] >> (24 - 8 * (n & 3))) & 0xFF


@compiled
def list_keys(
    cells: Pointer[U8], soups: int, height: int, width: int, keys: Pointer[int], ends: Pointer[int]
) -> None:
    """List the live cells in `keys` as `y << 32 | x`, and where each soup's keys end in `ends`.

    `cells` has bytes of 0 and 1, indexed by [soup, row, column]. To avoid a branch, every cell's
    key is written, so there must be room for one extra.
    """
    total = 0
    for soup in range(soups):
        for y in range(height):
            row = cells + (soup * height + y) * width
            for x in range(width):
                keys[total] = y << 32 | x
                total += row[x]
        ends[soup] = total

"""The compiled loop behind `golly.hash`."""

from conwaylab.compiler.native.intrinsics import compiled
from conwaylab.compiler.records import U32, Pointer

_SEED = 31415962
_MULTIPLIER = 1000003


@compiled
def hash_numbers(numbers: Pointer[U32], count: int) -> int:
    """Return the hash of a sequence of numbers, as a signed 32-bit integer."""
    value = _SEED
    for n in range(count):
        value = ((value * _MULTIPLIER) & 0xFFFFFFFF) ^ numbers[n]
    return value - (1 << 32) if value >> 31 else value

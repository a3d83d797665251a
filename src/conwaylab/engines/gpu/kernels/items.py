"""Sharing out a job of many small items, such as words or pixels."""

from collections.abc import Iterator
from contextlib import contextmanager

from conwaylab.compiler.flow import Int
from conwaylab.compiler.gpu.warp import Warp

_EACH = 16  # for a lane


def warps_for(count: int) -> int:
    return -(-count // (32 * _EACH))


@contextmanager
def items(warp: Warp, count: Int, together: int = 1) -> Iterator[list[tuple[Int, Int]]]:
    """A loop over a lane's items, each as its number and whether the lane really has one.

    A lane without one is given the last, so that it can load like the rest. To load for several
    `together` hides the wait for memory.
    """
    first = warp.number * (32 * _EACH)
    left = count - first
    with warp.loop(0, left.signed_min(32 * _EACH), 32 * together) as turn:
        numbers = [warp.lane + (first + turn.index + 32 * n) for n in range(together)]
        yield [(number.unsigned_min(count - 1), number < count) for number in numbers]

"""Dividing a job of many small, independent *items*, such as words or pixels, among warps.

A warp is 32 GPU threads, called lanes. Each warp takes a run of consecutive items, 32 at a time.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from conwaylab.compiler.flow import Int
from conwaylab.compiler.gpu.warp import Warp

WARP_ITEMS = 32 * 16  # Each lane of a warp does up to 16 items.


@contextmanager
def for_each_item(warp: Warp, count: Int, unroll: int = 1) -> Iterator[list[tuple[Int, Int]]]:
    """Emit a loop over a warp's items. Yield `unroll` pairs of an index and whether it is valid.

    A lane that is past the end gets the last item's index, so it can load like the others, but it
    must not store. Loading several items in one iteration hides the wait for memory.
    """
    first = warp.number * WARP_ITEMS
    with warp.loop(0, (count - first).signed_min(WARP_ITEMS), 32 * unroll) as loop:
        indexes = [warp.lane + (first + loop.index + 32 * n) for n in range(unroll)]
        yield [(index.unsigned_min(count - 1), index < count) for index in indexes]

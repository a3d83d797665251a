"""The memory that the range engine shares with its kernels.

A thread's scratch is a number of lines of one pitch, each a row of the area with a margin at both
ends: zeros, the states of the newest row, the sums of the last rows, and then a ring of the recent
rows of each source.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.records import Pointer, Record, inline
from conwaylab.core.rule import Rule
from conwaylab.engines.range.plan import Tap, plan_for
from conwaylab.system.buffers import aligned_copy

CHUNK = 64  # cells or bytes that may be read or written past the end of a row
STRIDE = 256  # cells that age at once. A row of the bitmap has that many to spare.
ZERO_LINE, CELL_LINE, FIRST_SUM_LINE = range(3)


class RangeJob(Record):
    """A RangeJob is an area to step as if it were the board. All cells outside it are dead."""

    cells: int  # the address of the area's corner in a bitmap, which is on a word boundary
    pitch: int
    plane_pitch: int
    width: int
    height: int
    wraps_x: int
    wraps_y: int
    empty_row: int  # the address of a row of zeros
    verdicts: int  # the address of one more plane, of the cells that are in state 1 next
    line: int  # the pitch of the scratch
    pairs: int  # the address of an array of TapPair
    phase: int
    parity: int  # of the area's first row


class LiveBounds(Record):
    """LiveBounds holds the first column and row with any life, and those just past the last."""

    left: int
    top: int
    right: int
    bottom: int


class TapLocation(Record):
    """A TapLocation says where in the scratch one term of a sum is read from."""

    ring: int  # the first line of the source's ring, or ZERO_LINE for a term that is always 0
    age: int  # in rows
    byte: int  # within a line


class TapPair(Record):
    """A TapPair stands for its first tap minus its second, multiplied by a weight."""

    taps: Pointer[TapLocation] = inline(2)
    weight: int
    padding: int  # which makes the size a multiple of that of PairAddresses


class PairAddresses(Record):
    """PairAddresses holds the addresses that a TapPair reads from for the current row."""

    plus: int
    minus: int


class RangeLayout(NamedTuple):
    """A RangeLayout says how the scratch is arranged for one rule."""

    margin: int
    lane_bytes: int
    depth: int  # of a ring
    first_ring: int
    lines: int
    pairs: NDArray[np.void]  # an array of TapPair

    def line_bytes(self, width: int) -> int:
        """An odd number of cache lines, so that the rows of a ring do not evict each other."""
        return ((width + 2 * self.margin + 3 * CHUNK) * self.lane_bytes // 64 + 1 | 1) * 64

    def scratch_bytes(self, width: int) -> int:
        """Return the size of the lines and of the array of PairAddresses that follows them."""
        return self.lines * self.line_bytes(width) + PairAddresses.SIZE * len(self.pairs) + CHUNK


@lru_cache(maxsize=64)
def layout_for(rule: Rule) -> RangeLayout:
    plan, margin = plan_for(rule), rule.radius + 1
    depth, first_ring = (
        2 * margin + plan.stride,
        FIRST_SUM_LINE + len(plan.sums) * (plan.stride or 1),
    )
    sources = plan.sources

    def locate(tap: Tap | None) -> tuple[int, int, int]:
        """Return the fields of a tap's TapLocation."""
        if not tap:
            return ZERO_LINE, 0, 0
        source, dx, dy = tap
        ring = first_ring + depth * sources.index(source)
        return ring, rule.radius - dy, (margin + dx) * plan.lane_bytes

    rows = [([locate(plus), locate(minus)], weight, 0) for plus, minus, weight in plan.pairs]
    pairs = aligned_copy(np.array(rows, TapPair.DTYPE))
    return RangeLayout(
        margin, plan.lane_bytes, depth, first_ring, first_ring + depth * len(sources), pairs
    )

"""The memory that the range engine shares with its kernels. `plan` defines source, tap and lag.

Each thread's scratch memory is an array of *lines*. A line holds one row of the area that is being
stepped, with a margin at both ends. The lines come in this order:

- one line of zeros, which stands in for the missing tap of a pair
- one line with the states of the newest row, a byte for each cell
- for each of the plan's sums, its values in the last `lag` rows, or in one row if the lag is 0
- for each source, a ring buffer of its most recent rows

After the lines comes a PairAddresses for each pair of taps.
"""

from functools import lru_cache

import numpy as np

from conwaylab.compiler.records import Pointer, Record, inline
from conwaylab.core.rule import Rule
from conwaylab.engines.range.plan import Tap, plan_for
from conwaylab.system.buffers import aligned_copy

CHUNK = 64  # This many cells or bytes may be read or written past the end of a row.
UPDATE_CELLS = 256  # This many are updated at once, so each row of the bitmap has as many to spare.
ZERO_LINE, CELL_LINE, FIRST_SUM_LINE = range(3)


class RangeJob(Record):
    """A RangeJob is an area to step as if it were the board. All cells outside it are dead.

    A pitch is a distance in bytes.
    """

    cells: int  # the address of the area's corner in a bitmap, which is on a word boundary
    pitch: int  # from one row of the bitmap to the next
    plane_pitch: int
    width: int
    height: int
    wraps_x: int
    wraps_y: int
    empty_row: int  # the address of a row of zeros
    next_alive: int  # the address of the same corner in the plane of cells that will be in state 1
    line_pitch: int  # from one line of the scratch to the next
    pairs: int  # the address of an array of TapPair
    phase: int  # the parity of the generation, which matters to a rule with B0
    row_parity: int  # that of the area's first row, which matters on a triangular grid


class LiveBounds(Record):
    """LiveBounds holds the first column and row with any life, and those just past the last."""

    left: int
    top: int
    right: int
    bottom: int


class TapLocation(Record):
    """A TapLocation says where in the scratch one term of a sum is read from."""

    ring: int  # the first line of the source's ring, or ZERO_LINE for a term that is always 0
    age: int  # how many rows before the newest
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


class RangeLayout:
    """A RangeLayout says how the scratch is arranged for one rule's SumPlan."""

    def __init__(self, rule: Rule) -> None:
        self.plan = plan = plan_for(rule)
        sources = plan.sources
        self.margin = rule.radius + 1  # in cells, at each end of a line
        self.ring_lines = 2 * self.margin + plan.lag
        self.first_ring = FIRST_SUM_LINE + len(plan.sums) * max(plan.lag, 1)  # a line's number
        self.lines = self.first_ring + self.ring_lines * len(sources)

        def locate(tap: Tap | None) -> tuple[int, int, int]:
            """Return the fields of a tap's TapLocation."""
            if not tap:
                return ZERO_LINE, 0, 0
            source, dx, dy = tap
            ring = self.first_ring + self.ring_lines * sources.index(source)
            return ring, rule.radius - dy, (self.margin + dx) * plan.lane_bytes

        fields = [([locate(plus), locate(minus)], weight, 0) for plus, minus, weight in plan.pairs]
        self.pairs = aligned_copy(np.array(fields, TapPair.DTYPE)).view(np.uint8)
        self.pair_count = len(fields)

    def line_bytes(self, width: int) -> int:
        """Return the size of a line for an area of this width."""
        needed = (width + 2 * self.margin + 3 * CHUNK) * self.plan.lane_bytes
        # An odd number of cache lines keeps the rows of a ring from evicting each other.
        return ((needed // 64 + 1) | 1) * 64

    def scratch_bytes(self, width: int) -> int:
        """Return the size of the lines and of the array of PairAddresses that follows them."""
        return self.lines * self.line_bytes(width) + PairAddresses.SIZE * self.pair_count + CHUNK


layout_for = lru_cache(maxsize=64)(RangeLayout)

"""The memory that the range engine shares with its kernels.

A thread's scratch is a number of lines of one pitch, each a row of the area with a margin at both
ends: zeros, the states of the newest row, the sums of the last rows, and then a ring of the recent
rows of each source.
"""

from functools import lru_cache
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.rule import Rule
from conwaylab.engines.protocol import Number
from conwaylab.engines.range.plan import Tap, plan_for
from conwaylab.system.buffers import aligned_copy

CHUNK = 64  # cells or bytes that may be read or written past the end of a row
STRIDE = 256  # cells that age at once. A row of the bitmap has that many to spare.
ZERO_LINE, CELL_LINE, FIRST_SUM_LINE = range(3)
TAP_WORDS, PAIR_WORDS = 3, 8


class Job(NamedTuple, Generic[Number]):
    """An area to step as if it were the board, as int64. All cells outside it are in state 0."""

    cells: Number  # a bitmap, in which the area starts on a word
    pitch: Number
    plane_pitch: Number
    width: Number
    height: Number
    wraps_x: Number
    wraps_y: Number
    empty_row: Number
    verdicts: Number  # one more plane, of the cells that are in state 1 next
    line: Number  # the pitch of the scratch
    pairs: Number
    phase: Number
    parity: Number  # of the area's first row


class Layout(NamedTuple):
    """In `pairs`, a tap is its ring's first line, its age in rows, and its byte in a line."""

    margin: int
    lane_bytes: int
    depth: int  # of a ring
    first_ring: int
    lines: int
    pairs: NDArray[np.int64]  # [pair, word]: two taps, and then the weight

    def line_bytes(self, width: int) -> int:
        """An odd number of cache lines, so that the rows of a ring do not evict each other."""
        return ((width + 2 * self.margin + 3 * CHUNK) * self.lane_bytes // 64 + 1 | 1) * 64

    def scratch_bytes(self, width: int) -> int:
        """The lines, and after them two addresses for each pair."""
        return self.lines * self.line_bytes(width) + 16 * len(self.pairs) + CHUNK


@lru_cache(maxsize=64)
def layout_for(rule: Rule) -> Layout:
    plan, margin = plan_for(rule), rule.radius + 1
    depth, first_ring = (
        2 * margin + plan.stride,
        FIRST_SUM_LINE + len(plan.sums) * (plan.stride or 1),
    )
    sources = plan.sources

    def words(tap: Tap | None) -> tuple[int, int, int]:
        if not tap:
            return ZERO_LINE, 0, 0
        source, dx, dy = tap
        ring = first_ring + depth * sources.index(source)
        return ring, rule.radius - dy, (margin + dx) * plan.lane_bytes

    rows = [(*words(plus), *words(minus), weight, 0) for plus, minus, weight in plan.pairs]
    pairs = aligned_copy(np.array(rows, np.int64).reshape(-1, PAIR_WORDS))
    return Layout(
        margin, plan.lane_bytes, depth, first_ring, first_ring + depth * len(sources), pairs
    )

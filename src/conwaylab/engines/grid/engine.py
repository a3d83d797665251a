"""The grid engine, which steps every cell of a rectangle in every generation.

The engine never skips empty or stable space, so its cost depends only on the area. That suits
finite boards, small jobs and dense chaos. On the open plane, `engines.windowed` chooses a rectangle
with a margin round the pattern, and moves it as the pattern grows.

The method is bit slicing. The rule is compiled into a circuit of logic gates, and each gate is one
bitwise instruction on a SIMD vector, in which every bit is a one-bit *lane* that holds a cell. The
rectangle is cut into as many equal *patches* as a vector has bits, and a vector holds the cell at
the same position in every patch. With vectors of four bits, it would look like this:

    the board, in four patches          the array of vectors
    +----------+----------+
    | a0 a1 a2 | c0 c1 c2 |             [a0 b0 c0 d0] [a1 b1 c1 d1] [a2 b2 c2 d2]
    | a3 a4 a5 | c3 c4 c5 |             [a3 b3 c3 d3] [a4 b4 c4 d4] [a5 b5 c5 d5]
    +----------+----------+
    | b0 b1 b2 | d0 d1 d2 |
    | b3 b4 b5 | d3 d4 d5 |
    +----------+----------+

A cell's neighbours are therefore the same bit of the neighbouring vectors, and stepping needs no
shifts. At the edge of a patch, the neighbours lie in another patch: c0 is east of a2. So the array
has a *halo* of *ghost cells* all round it, which are copies of those neighbours.

A *pass* refreshes the halo (`ghost_cells`), and then steps the array into a second buffer
(`kernel`). A grid that is too large for the cache has a halo up to 8 cells deep, and makes that
many generations in each pass over main memory. This is known as temporal blocking.

A rule table with more than two states has no circuit, and runs on the grid in `engines.lookup`.
"""

import time

from conwaylab.engines.grid.lane_grid import LaneGrid
from conwaylab.engines.optional_methods import Counts
from conwaylab.engines.windowed import WindowedEngine

_MAX_COUNTED_GENERATIONS = 4096  # in one call
_COUNTING_SLOWDOWN = 4  # Counting uses neither threads nor temporal blocking.


class GridEngine(WindowedEngine[LaneGrid]):
    """This engine steps a LaneGrid, and uses its measured speed to keep to each time limit."""

    # This is the measured speed, in bytes of grid. The first guess is low enough for any rule.
    _bytes_per_second = 1e9

    def advance(self, generations: int, seconds: float) -> int:
        count, affordable = self._plan_steps(generations, seconds)
        start = time.perf_counter()
        self._grid.step(count, self._phase, self._setup.threads)
        self._record_steps(count, affordable, time.perf_counter() - start)
        return count

    def advance_counting(self, generations: int, seconds: float) -> Counts:
        generations = min(generations, _MAX_COUNTED_GENERATIONS)
        count, affordable = self._plan_steps(generations, seconds / _COUNTING_SLOWDOWN)
        start = time.perf_counter()
        counts = self._grid.step_counting(count, self._phase)
        self._record_steps(count, affordable, time.perf_counter() - start)
        return counts

    def _plan_steps(self, generations: int, seconds: float) -> tuple[int, int]:
        """Return how many generations to make now, and how many the time alone would allow."""
        within_window = self.ensure_margin()  # This may replace the grid, so it must come first.
        per_pass = self._grid.layout.halo
        affordable = int(seconds * self._bytes_per_second / self._grid.layout.nbytes)
        in_whole_passes = max(affordable // per_pass * per_pass, 1)
        return min(generations, within_window, in_whole_passes), affordable

    def _record_steps(self, count: int, affordable: int, seconds: float) -> None:
        """Record that `count` generations were made in this time, and update the measured speed."""
        measured = count * self._grid.layout.nbytes / max(seconds, 1e-6)
        # A short call is mostly overhead, so it is no evidence of a slow kernel.
        if count >= affordable // 2 or measured > self._bytes_per_second:
            self._bytes_per_second = measured
        self._record_generations(count)

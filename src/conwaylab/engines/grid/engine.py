"""The grid engine: every cell of a rectangle, every generation, a vector at a time.

`windowed` chooses the rectangle. A table with more than two states has a grid of its own, in
`engines.lookup`.
"""

import time

from conwaylab.core.board import Board
from conwaylab.engines.grid.lane_grid import LaneGrid
from conwaylab.engines.optional_methods import Counts
from conwaylab.engines.protocol import EngineSetup
from conwaylab.engines.windowed import WindowedEngine

_FIRST_GUESS = 1e9  # bytes of grid a second, low enough for any rule
_MOST_COUNTS = 4096  # rows in one call


class GridEngine(WindowedEngine[LaneGrid]):
    def __init__(self, setup: EngineSetup) -> None:
        super().__init__(setup)
        self._bytes_per_second = _FIRST_GUESS

    def _make_grid(self, board: Board, wraps: tuple[bool, bool]) -> LaneGrid:
        return LaneGrid(self._setup.rule, board, wraps, budget=self._setup.memory)

    def advance(self, generations: int, seconds: float) -> int:
        count, affordable = self._plan_steps(generations, seconds)
        start = time.perf_counter()
        self._grid.step(count, self._phase, self._setup.threads)
        self._note_steps(count, affordable, time.perf_counter() - start)
        return count

    def advance_counting(self, generations: int, seconds: float) -> Counts:
        # It makes no use of threads or of deep passes.
        count, affordable = self._plan_steps(min(generations, _MOST_COUNTS), seconds / 4)
        start = time.perf_counter()
        counts = self._grid.step_counting(count, self._phase)
        self._note_steps(count, affordable, time.perf_counter() - start)
        return counts

    def _plan_steps(self, generations: int, seconds: float) -> tuple[int, int]:
        """How many generations to make now, and how many the time alone would allow."""
        room = self.room()
        whole_pass = self._grid.layout.ghosts
        affordable = int(seconds * self._bytes_per_second / self._grid.nbytes)
        count = min(generations, room, affordable // whole_pass * whole_pass or 1)
        return count, affordable

    def _note_steps(self, count: int, affordable: int, seconds: float) -> None:
        measured = count * self._grid.nbytes / max(seconds, 1e-6)
        # A short call is mostly overhead, so it is no evidence of a slow kernel.
        if count >= affordable // 2 or measured > self._bytes_per_second:
            self._bytes_per_second = measured
        self._note_generations(count)

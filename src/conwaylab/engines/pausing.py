"""The base classes for grids that can pause part of the way through a generation.

Rule tables (`lookup/`) and long-range rules (`range/`) are not compiled to logic gates, and the
time for one of their generations cannot be predicted. So their grids work for some milliseconds at
a time, which keeps time limits and Ctrl-C prompt. `windowed.py` says what a grid and a window are.
"""

from abc import abstractmethod
from functools import partial

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import States, count_bits
from conwaylab.core.board import Board
from conwaylab.engines.cycles import skipping_cycles
from conwaylab.engines.optional_methods import NO_COUNTS, Counts
from conwaylab.engines.protocol import BoardStepper, EngineSetup, step_until_deadline
from conwaylab.engines.windowed import Grid, WindowedEngine, Wraps, require_room


class PausingGrid(Grid):
    """A PausingGrid holds the cells of a finite board, and steps them in short bursts.

    An unfinished generation changes no visible cell, and is abandoned if any cell is set.
    """

    def __init__(self, setup: EngineSetup, board: Board, wraps: Wraps) -> None:
        self.require_room(setup, board, wraps)
        self._setup = setup
        self._board = board
        self._wraps = wraps

    @abstractmethod
    def step_burst(self, generations: int, phase: int) -> int:
        """Step for some milliseconds, and return how many generations were finished, if any.

        `generations` is the limit, and `phase` is the parity of the current generation.
        """

    @abstractmethod
    def write_states(self, states: States) -> None:
        """Replace the cells with an array of states, indexed by [row, column]."""

    @abstractmethod
    def read_states(self) -> States:
        """Return the states, indexed by [row, column]. The array may be a view of the grid."""

    @abstractmethod
    def live_bits(self) -> NDArray[np.uint8]:
        """Return a new array with one bit set for each cell that is not in state 0."""

    @staticmethod
    @abstractmethod
    def bytes_needed(setup: EngineSetup, board: Board, wraps: Wraps) -> int:
        """Return the memory that a grid of this board would take."""

    @classmethod
    def require_room(cls, setup: EngineSetup, board: Board, wraps: Wraps) -> None:
        # To read or write the grid also takes up to four bitmaps of the board.
        bits = board.width * board.height * setup.rule.planes
        require_room(setup, board, cls.bytes_needed(setup, board, wraps), temporary=bits // 2)

    @classmethod
    def make_engine(cls, setup: EngineSetup) -> "PausingEngine":
        """Return an engine that keeps its cells in this class of grid."""
        return PausingEngine(setup, cls)

    @classmethod
    def board_stepper(cls, setup: EngineSetup, frames: range) -> BoardStepper:
        """Return a function that steps arrays. It skips cycles, unless a history is wanted."""
        if frames[0] == 0:
            return partial(cls._step_to_frames, setup, frames)

        def step(generations: int, boards: States) -> States:
            last_frame = range(generations, generations + 1)
            return cls._step_to_frames(setup, last_frame, boards).reshape(boards.shape)

        return partial(skipping_cycles, step, frames[0])

    @classmethod
    def _step_to_frames(cls, setup: EngineSetup, frames: range, boards: States) -> States:
        """Step each board in turn, and return an array of [frame, board, row, column]."""
        assert setup.board, "an array has edges"
        grid = cls(setup, setup.board, setup.board.wraps)
        result = np.empty((len(frames), *boards.shape), np.uint8)
        for number, board in enumerate(boards):
            grid.write_states(board)
            current = 0
            for frame, generation in zip(result[:, number], frames, strict=True):
                while current < generation:
                    current += grid.step_burst(generation - current, current & 1)
                frame[...] = grid.read_states()
        return result


class PausingEngine(WindowedEngine[PausingGrid]):
    """A PausingEngine is the Engine that keeps its cells in a PausingGrid."""

    def advance(self, generations: int, seconds: float) -> int:
        return step_until_deadline(self._step, generations, seconds)

    def _step(self, generations: int) -> int:
        limit = min(generations, self.ensure_margin())  # This may replace the grid.
        done = self._grid.step_burst(limit, self._phase)
        self._record_generations(done)
        return done

    def advance_counting(self, generations: int, seconds: float) -> Counts:
        self.ensure_margin()  # Any move of the window comes first, so the two snapshots line up.
        before = self._grid.live_bits()
        if not self.advance(1, seconds):
            return NO_COUNTS
        after = self._grid.live_bits()
        return np.array([[count_bits(after), count_bits(after & ~before)]], np.int64)

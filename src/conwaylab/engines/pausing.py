"""Grids whose cost for a generation cannot be foretold, and which so can pause within one.

They run the rules that are not gates: tables and long ranges.
"""

from abc import abstractmethod
from functools import partial

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import States, count_bits
from conwaylab.core.board import Board
from conwaylab.core.validation.memory import require_memory
from conwaylab.engines.cycles import skipping_cycles
from conwaylab.engines.optional_methods import NO_COUNTS, Counts
from conwaylab.engines.protocol import BoardStepper, EngineSetup, keep_going
from conwaylab.engines.windowed import Grid, WindowedEngine, require_budget


class PausingGrid(Grid):
    """`wraps` tells, for x and y, whether a plain board is a loop along that axis.

    A half-made generation changes no cell, and is given up if any is set.
    """

    def __init__(self, setup: EngineSetup, board: Board, wraps: tuple[bool, bool]) -> None:
        self._setup, self._board, self._wraps = setup, board, wraps

    @abstractmethod
    def work(self, generations: int, phase: int) -> int:
        """Step for some milliseconds, and say how many generations that finished, if any."""

    @abstractmethod
    def write_states(self, states: States) -> None: ...

    @abstractmethod
    def read_states(self) -> States:
        """[row, column], which may be a view."""

    @abstractmethod
    def live(self) -> NDArray[np.uint8]:
        """A new array with one bit set for each cell that is not in state 0."""

    def _require_room(self, needed: int) -> None:
        name = f"a {self._board.width}x{self._board.height} grid"
        require_budget(needed, self._setup.memory, name)
        bitmaps = self._board.width * self._board.height * self._setup.rule.planes // 2
        require_memory(needed + bitmaps, name)

    @classmethod
    def engine(cls, setup: EngineSetup) -> "PausingEngine":
        return PausingEngine(setup, cls)

    @classmethod
    def board_stepper(cls, setup: EngineSetup, frames: range) -> BoardStepper:
        if frames[0] == 0:
            return partial(cls._frames_of, setup, frames)

        def step(generations: int, boards: States) -> States:
            last: States = cls._frames_of(setup, range(generations, generations + 1), boards)[0]
            return last

        return partial(skipping_cycles, step, frames[0])

    @classmethod
    def _frames_of(cls, setup: EngineSetup, frames: range, boards: States) -> States:
        assert setup.board, "an array has edges"
        grid = cls(setup, setup.board, setup.board.wraps)
        result = np.empty((len(frames), *boards.shape), np.uint8)
        for number, board in enumerate(boards):
            grid.write_states(board)
            now = 0
            for frame, generation in zip(result[:, number], frames, strict=True):
                while now < generation:
                    now += grid.work(generation - now, now & 1)
                frame[...] = grid.read_states()
        return result


class PausingEngine(WindowedEngine[PausingGrid]):
    def __init__(self, setup: EngineSetup, kind: type[PausingGrid]) -> None:
        super().__init__(setup)
        self._kind = kind

    def _make_grid(self, board: Board, wraps: tuple[bool, bool]) -> PausingGrid:
        return self._kind(self._setup, board, wraps)

    def advance(self, generations: int, seconds: float) -> int:
        return keep_going(self._work, generations, seconds)

    def _work(self, generations: int) -> int:
        most = min(generations, self.room())
        self._note_generations(done := self._grid.work(most, self._phase))
        return done

    def advance_counting(self, generations: int, seconds: float) -> Counts:
        self.room()  # so that the window stays where it is
        before = self._grid.live()
        if not self.advance(1, seconds):
            return NO_COUNTS
        after = self._grid.live()
        return np.array([[count_bits(after), count_bits(after & ~before)]], np.int64)

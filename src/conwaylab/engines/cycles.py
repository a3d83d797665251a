"""Skipping ahead on a finite board, which must sooner or later repeat itself."""

import math

from conwaylab.core.board import Board
from conwaylab.core.pattern import Pattern
from conwaylab.engines.protocol import Engine
from conwaylab.system.interrupts import interruptible

_COMMON_PERIODS = 120


def seconds_per_stride(board: Board) -> float:
    """Long enough that comparing the cells once a stride costs only a few percent."""
    return 0.05 + 1e-7 * board.width * board.height


class CycleSkipper:
    """Brent's method, comparing cells once a stride. The longer a stride's list of factors, the
    sooner it meets a period, so it has those of common oscillators and of a lap of the board.
    """

    def __init__(self, engine: Engine, board: Board, generations_per_second: float) -> None:
        self._engine = engine
        with_lap = _COMMON_PERIODS * math.lcm(board.width, board.height)
        self._stride = with_lap if with_lap < generations_per_second else _COMMON_PERIODS
        while self._stride < generations_per_second * seconds_per_stride(board):
            self._stride *= 2
        self._landmark: Pattern | None = None
        self._since_landmark = self._patience = self._period = 0
        self._until_next_look = self._stride

    def advance(self, generations: int, seconds: float) -> int:
        if not self._period and not self._until_next_look:
            self._look()
        if self._period:
            whole_laps = generations - generations % self._period
            return whole_laps or self._engine.advance(generations, seconds)
        done = self._engine.advance(min(generations, self._until_next_look), seconds)
        self._since_landmark += done
        self._until_next_look -= done
        return done

    def _look(self) -> None:
        with interruptible():
            cells = self._engine.snapshot()
            is_repeat = cells == self._landmark
        if is_repeat:
            self._period = self._since_landmark
        elif self._since_landmark >= self._patience:
            self._landmark, self._patience, self._since_landmark = (
                cells,
                2 * self._since_landmark,
                0,
            )
        self._until_next_look = self._stride

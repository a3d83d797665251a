"""Skipping ahead on a finite board, which must sooner or later repeat itself."""

import math

from conwaylab.core.board import Board
from conwaylab.core.pattern import Pattern
from conwaylab.engines.protocol import Engine

_COMMON_PERIODS = 120
_SECONDS_PER_STRIDE = 0.05


class CycleSkipper:
    """Brent's method, comparing cells once a stride. The longer a stride's list of factors, the
    sooner it meets a period, so it has those of common oscillators and of a lap of the board.
    """

    def __init__(self, engine: Engine, board: Board, generations_per_second: float) -> None:
        self._engine = engine
        lap = math.lcm(board.width, board.height)
        self._stride = _COMMON_PERIODS * (
            lap if lap * _COMMON_PERIODS < generations_per_second else 1
        )
        while self._stride < generations_per_second * _SECONDS_PER_STRIDE:
            self._stride *= 2
        self._landmark: Pattern = engine.snapshot()
        self._since_landmark = 0
        self._patience = self._stride
        self._period = 0

    def advance(self, generations: int, seconds: float) -> int:
        if self._period:
            return generations - generations % self._period or self._engine.advance(
                generations, seconds
            )
        to_next_look = self._stride - self._since_landmark % self._stride
        done = self._engine.advance(min(generations, to_next_look), seconds)
        self._since_landmark += done
        if done == to_next_look:
            cells = self._engine.snapshot()
            if cells == self._landmark:
                self._period = self._since_landmark
            elif self._since_landmark == self._patience:
                self._landmark, self._since_landmark = cells, 0
                self._patience *= 2
        return done

"""Skipping ahead once cells repeat themselves, as on a finite board they must sooner or later."""

import math
from collections.abc import Callable

import numpy as np

from conwaylab.compiler.clock import stepping_clock
from conwaylab.core.bitmap import States
from conwaylab.core.board import Board
from conwaylab.core.pattern import Pattern, displacement
from conwaylab.engines.protocol import Engine, Setup
from conwaylab.system.interrupts import interruptible

_COMMON_PERIODS = 120
_FEWEST_SKIPPED = 1 << 14  # generations of an array
_STEPPING_PER_LOOK = 10


def seconds_per_stride(board: Board | None) -> float:
    """Long enough that comparing the cells once a stride costs only a few percent."""
    return 0.05 + 1e-7 * board.width * board.height if board else 0.005


def _stride(width: int, height: int, generations_per_second: float, seconds: float) -> int:
    """The longer a stride's list of factors, the sooner it meets a period. So it has those of
    common oscillators and, if that takes less than a second, of a lap of the board.
    """
    with_lap = _COMMON_PERIODS * math.lcm(width, height)
    stride = with_lap if with_lap < generations_per_second else _COMMON_PERIODS
    while stride < generations_per_second * seconds:
        stride *= 2
    return stride


class CycleSkipper:
    """Brent's method, comparing cells once a stride. On the open plane they may have moved."""

    def __init__(
        self, engine: Engine, setup: Setup, generation: int, generations_per_second: float
    ) -> None:
        self._engine, self._setup, self._generation = engine, setup, generation
        width, height = (board.width, board.height) if (board := setup.board) else (1, 1)
        self._stride = _stride(width, height, generations_per_second, seconds_per_stride(board))
        self._moved = 0, 0
        self._landmark: Pattern | None = None
        self._since_landmark = self._patience = self._period = 0
        self._until_next_look = self._stride

    def advance(self, generations: int, seconds: float) -> int:
        self._generation += (done := self._advance(generations, seconds))
        return done

    def _advance(self, generations: int, seconds: float) -> int:
        if not self._period and not self._until_next_look:
            self._look()
        if self._period:
            laps, (dx, dy) = generations // self._period, self._moved
            if laps and (dx or dy):
                cells = self._engine.snapshot().shift(laps * dx, laps * dy)
                self._engine.load(cells, self._generation + laps * self._period)
            return laps * self._period or self._engine.advance(generations, seconds)
        done = self._engine.advance(min(generations, self._until_next_look), seconds)
        self._since_landmark += done
        self._until_next_look -= done
        return done

    def _look(self) -> None:
        with interruptible():
            cells = self._engine.snapshot()
            is_repeat = cells == self._landmark or self._has_only_moved(cells)
        if is_repeat:
            self._period = self._since_landmark
        elif self._since_landmark >= self._patience:
            self._landmark, self._patience, self._since_landmark = (
                cells,
                2 * self._since_landmark,
                0,
            )
        self._until_next_look = self._stride

    def _has_only_moved(self, cells: Pattern) -> bool:
        if self._setup.board or self._landmark is None:
            return False
        moved, rule = displacement(self._landmark, cells), self._setup.rule
        if moved and rule.at(*moved) == rule:
            self._moved = moved
        return any(self._moved)


def skipping_cycles(
    step: Callable[[int, States], States], generations: int, boards: States
) -> States:
    """The same for an array of [board, row, column], each of which has a period of its own.

    `step` makes a new array, some generations on from an even one.
    """
    if generations < _FEWEST_SKIPPED:
        return step(generations, boards)
    # Two timed steps tell what a call costs, and what a generation does.
    seconds = []
    for count in (_COMMON_PERIODS, 16 * _COMMON_PERIODS):
        start = stepping_clock()
        boards, generations = step(count, boards), generations - count
        seconds.append(max(stepping_clock() - start, 1e-6))
    rate = 16 * _COMMON_PERIODS / seconds[1]
    _, height, width = boards.shape
    stride = _stride(width, height, rate, _STEPPING_PER_LOOK * seconds[0])
    result, numbers = np.empty_like(boards), np.arange(len(boards))
    landmarks, since_landmark, patience = boards, 0, stride

    def finish(chosen: States, left: int) -> States:
        return step(left, chosen) if left and len(chosen) else chosen

    while len(boards) and generations >= stride:
        boards, generations = step(stride, boards), generations - stride
        since_landmark += stride
        if (is_repeat := (boards == landmarks).all(axis=(1, 2))).any():
            result[numbers[is_repeat]] = finish(boards[is_repeat], generations % since_landmark)
            boards, landmarks, numbers = (each[~is_repeat] for each in (boards, landmarks, numbers))
        if since_landmark >= patience:
            landmarks, since_landmark, patience = boards, 0, 2 * patience
    result[numbers] = finish(boards, generations)
    return result

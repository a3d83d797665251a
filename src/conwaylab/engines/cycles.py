"""Skipping ahead once the cells repeat, as on a finite board they must sooner or later.

Comparing cells costs far more than stepping them by one generation, so they are sampled only once
in each *stride* of many generations. The gap between two equal samples is a multiple of the period,
and any whole number of such gaps can be skipped.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.clock import stepping_clock
from conwaylab.core.bitmap import States
from conwaylab.core.board import Board
from conwaylab.core.cycles import CycleFinder, repeat_displacement
from conwaylab.core.pattern import Pattern
from conwaylab.engines.protocol import Engine, EngineSetup
from conwaylab.system.interrupts import allow_interrupts

_COMMON_PERIODS = 120  # This is a multiple of the periods of the common oscillators.
_MIN_SKIPPING_GENERATIONS = 1 << 14  # An array that runs for fewer is simply stepped.
_STEPPING_PER_SAMPLE = 10  # An array's stride takes this many times as long as a short call.


def seconds_per_stride(board: Board | None) -> float:
    """Return how long a stride must take for the comparisons to cost only a few percent."""
    return 0.05 + 1e-7 * board.width * board.height if board else 0.005


def _choose_stride(width: int, height: int, rate: float, seconds: float) -> int:
    """Return the number of generations between samples, which will take at least `seconds`.

    `rate` is in generations a second. A stride that the period divides finds the cycle soonest. So
    it is a multiple of the common periods and, if that takes less than a second, of the time for a
    spaceship to go round the board.
    """
    full_stride = _COMMON_PERIODS * math.lcm(width, height)
    stride = full_stride if full_stride < rate else _COMMON_PERIODS
    while stride < rate * seconds:
        stride *= 2
    return stride


class CycleSkipper:
    """A CycleSkipper steps an engine until its cells repeat, and then skips whole periods.

    On the open plane the cells may repeat at another position, and a skip then shifts them.
    """

    def __init__(self, engine: Engine, setup: EngineSetup, generation: int, rate: float) -> None:
        """Start from the engine's cells. `rate` is its speed, in generations a second."""
        self._engine = engine
        self._setup = setup
        self._start = generation
        board = setup.board
        width, height = (board.width, board.height) if board else (1, 1)
        self._stride = _choose_stride(width, height, rate, seconds_per_stride(board))
        self._finder = CycleFinder[Pattern]()
        self._elapsed = 0
        self._next_sample = self._stride
        self._period = 0  # until a repeat is found
        self._displacement = 0, 0

    def advance(self, generations: int, seconds: float) -> int:
        """Step or skip up to `generations` in about `seconds`, and return how many were done."""
        if not self._period and self._elapsed == self._next_sample:
            self._take_sample()
        if not self._period:
            generations = min(generations, self._next_sample - self._elapsed)
        if 0 < self._period <= generations:
            done = self._skip(generations // self._period)
        else:
            done = self._engine.advance(generations, seconds)
        self._elapsed += done
        return done

    def _take_sample(self) -> None:
        """Compare the cells with an earlier sample, and record the period if they match."""
        rule, board = self._setup.rule, self._setup.board
        with allow_interrupts():
            cells = self._engine.snapshot()
            gap, earlier = self._finder.look_back(self._elapsed, cells)
            displacement = repeat_displacement(earlier, cells, rule, board) if gap else None
        if displacement:
            self._period = gap
            self._displacement = displacement
        self._next_sample += self._stride

    def _skip(self, periods: int) -> int:
        """Skip some whole periods, and return the number of generations in them."""
        generations = periods * self._period
        dx, dy = self._displacement
        if dx or dy:
            cells = self._engine.snapshot().shift(periods * dx, periods * dy)
            self._engine.load(cells, self._start + self._elapsed + generations)
        return generations


def skipping_cycles(
    step: Callable[[int, States], States], generations: int, boards: States
) -> States:
    """Step an array of [board, row, column], and skip ahead on each board that repeats.

    `step(count, boards)` must return a new array, `count` generations on from an even generation.
    """
    if generations < _MIN_SKIPPING_GENERATIONS:
        return step(generations, boards)
    # Two timed steps tell what a call costs, and what a generation costs.
    seconds = []
    for count in (_COMMON_PERIODS, 16 * _COMMON_PERIODS):
        start = stepping_clock()
        boards = step(count, boards)
        generations -= count
        seconds.append(max(stepping_clock() - start, 1e-6))
    rate = 16 * _COMMON_PERIODS / seconds[1]
    _, height, width = boards.shape
    stride = _choose_stride(width, height, rate, _STEPPING_PER_SAMPLE * seconds[0])

    def finish(chosen: States, remaining: int) -> States:
        return step(remaining, chosen) if remaining and len(chosen) else chosen

    # `boards` holds only those that have not repeated yet, and `indexes` their rows in `result`.
    result = np.empty_like(boards)
    indexes = np.arange(len(boards))
    finder = CycleFinder[tuple[States, NDArray[np.intp]]]()
    elapsed = 0
    finder.look_back(elapsed, (boards, indexes))
    while len(boards) and elapsed + stride <= generations:
        boards = step(stride, boards)
        elapsed += stride
        gap, (earlier, earlier_indexes) = finder.look_back(elapsed, (boards, indexes))
        if len(earlier) > len(boards):
            earlier = earlier[earlier_indexes.searchsorted(indexes)]
        is_repeat = (boards == earlier).all(axis=(1, 2))
        if is_repeat.any():
            result[indexes[is_repeat]] = finish(boards[is_repeat], (generations - elapsed) % gap)
            boards, indexes = boards[~is_repeat], indexes[~is_repeat]
    result[indexes] = finish(boards, generations - elapsed)
    return result

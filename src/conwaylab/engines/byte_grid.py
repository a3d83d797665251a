"""Grids with a byte for each cell, for the rules that are not gates: tables and long ranges."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from conwaylab.core.bitmap import Bitmap, Rect, States, join_planes, split_planes
from conwaylab.core.board import Board
from conwaylab.core.memory import require_memory
from conwaylab.engines.cycles import skipping_cycles
from conwaylab.engines.protocol import BoardStepper, Engine, Setup, keep_going
from conwaylab.engines.shortcuts import NO_COUNTS, Cell, Counts
from conwaylab.engines.windowed import WindowedEngine, require_budget

_CELLS_AT_ONCE = 1 << 18  # to or from a bitmap, which takes several times as many bytes


class ByteGrid(ABC):
    """`wraps` tells, for x and y, whether a plain board is a loop along that axis."""

    def __init__(self, setup: Setup, board: Board, wraps: tuple[bool, bool]) -> None:
        self._setup, self._board, self._wraps = setup, board, wraps

    @property
    @abstractmethod
    def cells(self) -> States:
        """A [row, column] view. Whoever writes to it must then call `note_edit`."""

    @abstractmethod
    def note_edit(self, area: Rect | None = None) -> None:
        """Give up any half-made generation. Without an area, any cell may have changed."""

    @abstractmethod
    def work(self, generations: int, phase: int) -> int:
        """Step for some milliseconds, and say how many generations that finished, if any."""

    def _require_room(self, needed: int) -> None:
        name = f"a {self._board.width}x{self._board.height} grid"
        require_budget(needed, self._setup.memory, name)
        bitmaps = self._board.width * self._board.height * self._setup.rule.planes // 2
        require_memory(needed + bitmaps, name)

    def _bands(self, area: Rect) -> Iterator[tuple[slice, States]]:
        cells, rows = self.cells[area.within(Rect(0, 0, 0, 0))], _CELLS_AT_ONCE // area.width + 1
        for top in range(0, area.height, rows):
            yield slice(top, min(top + rows, area.height)), cells[top : top + rows]

    def write(self, bitmap: Bitmap) -> None:
        for rows, band in self._bands(Rect(0, 0, self._board.width, self._board.height)):
            band[...] = join_planes(np.unpackbits(bitmap[:, rows], -1, band.shape[1], "little"))
        self.note_edit()

    def read(self, area: Rect) -> Bitmap:
        planes = self._setup.rule.planes
        bitmap = np.empty((planes, area.height, -(-area.width // 8)), np.uint8)
        for rows, band in self._bands(area):
            bitmap[:, rows] = np.packbits(split_planes(band, planes), -1, "little")
        return bitmap

    def states_at(self, cells: Iterable[Cell]) -> list[int]:
        grid = self.cells
        return [grid.item(y, x) for x, y in cells]

    def set_states(self, cells: Iterable[Cell], states: Iterable[int]) -> None:
        columns, rows = zip(*cells, strict=True)
        x, y = min(columns), min(rows)
        self.note_edit(Rect(x, y, max(columns) - x + 1, max(rows) - y + 1))
        self.cells[rows, columns] = list(states)

    def population(self) -> int:
        return int(np.count_nonzero(self.cells))

    def bounds(self) -> Rect | None:
        if not len(rows := self.cells.max(axis=1).nonzero()[0]):
            return None
        top, bottom = int(rows[0]), int(rows[-1])
        columns = self.cells[top : bottom + 1].max(axis=0).nonzero()[0]
        return Rect(int(columns[0]), top, int(columns[-1] - columns[0]) + 1, bottom - top + 1)

    @classmethod
    def engine(cls, setup: Setup) -> Engine:
        return _ByteEngine(setup, cls)

    @classmethod
    def board_stepper(cls, setup: Setup, frames: range) -> BoardStepper:
        if frames[0] == 0:
            return partial(cls._frames_of, setup, frames)

        def step(generations: int, boards: States) -> States:
            last: States = cls._frames_of(setup, range(generations, generations + 1), boards)[0]
            return last

        return partial(skipping_cycles, step, frames[0])

    @classmethod
    def _frames_of(cls, setup: Setup, frames: range, boards: States) -> States:
        assert setup.board, "an array has edges"
        grid = cls(setup, setup.board, setup.board.wraps)
        result = np.empty((len(frames), *boards.shape), np.uint8)
        for number, board in enumerate(boards):
            grid.cells[...], now = board, 0
            grid.note_edit()
            for frame, generation in zip(result[:, number], frames, strict=True):
                while now < generation:
                    now += grid.work(generation - now, now & 1)
                frame[...] = grid.cells
        return result


class _ByteEngine(WindowedEngine[ByteGrid]):
    def __init__(self, setup: Setup, kind: type[ByteGrid]) -> None:
        super().__init__(setup)
        self._kind = kind

    def _make_grid(self, board: Board, wraps: tuple[bool, bool]) -> ByteGrid:
        return self._kind(self._setup, board, wraps)

    def advance(self, generations: int, seconds: float) -> int:
        return keep_going(self._work, generations, seconds)

    def _work(self, generations: int) -> int:
        most = min(generations, self._room())
        self._note_generations(done := self._grid.work(most, self._phase))
        return done

    def advance_counting(self, generations: int, seconds: float) -> Counts:
        self._room()  # so that the window stays where it is
        was_empty = self._grid.cells == 0
        if not self.advance(1, seconds):
            return NO_COUNTS
        births = np.count_nonzero(np.logical_and(was_empty, self._grid.cells, out=was_empty))
        return np.array([[self.population(), births]], np.int64)

"""Showing the true cells of a board on which B0 is emulated. See `core.b0`."""

from conwaylab.core.b0 import complement
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Board
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.engines.protocol import Engine


class EmulatedB0Engine:
    """Takes and gives the true cells, while another engine steps the ones that Golly would hold.

    `rule` is the complemented one, which that engine runs.
    """

    def __init__(self, inner: Engine, rule: Rule, board: Board) -> None:
        self.inner, self._rule, self._board = inner, rule, board
        self._area = Rect(0, 0, board.width, board.height)
        self._generation = 0

    @property
    def _is_inverted(self) -> bool:
        return self._rule.is_inverted(self._generation)

    def _converted(self, cells: Pattern) -> Pattern:
        return complement(cells, self._board) if self._is_inverted else cells

    def load(self, pattern: Pattern, generation: int) -> None:
        self._generation = generation
        self.inner.load(self._converted(pattern), generation)

    def advance(self, generations: int, seconds: float) -> int:
        done = self.inner.advance(generations, seconds)
        self._generation += done
        return done

    def snapshot(self) -> Pattern:
        return self._converted(self.inner.snapshot())

    def raster(self, view: Rect, zoom: int) -> States:
        if self._is_inverted and zoom:
            return self.snapshot().raster(view, zoom)
        states = self.inner.raster(view, zoom)
        if self._is_inverted and (on_board := view.overlap(self._area)):
            states[on_board.within(view)] ^= 1
        return states

    def population(self) -> int:
        held = self.inner.population()
        return self._area.width * self._area.height - held if self._is_inverted else held

    def bounds(self) -> Rect | None:
        return self.snapshot().bounds if self._is_inverted else self.inner.bounds()

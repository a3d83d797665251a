"""Showing the true cells of a finite board under a rule with B0.

B0 means that a dead cell with no live neighbours is born, so empty space comes alive. Engines avoid
that as Golly does, by storing the complement of the cells in some or all generations, and running a
rule that is adjusted to match (see `core.b0_emulation`). The wrapper here hides that from its
caller.
"""

from conwaylab.core.b0_emulation import complement
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Board
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.engines.protocol import Engine


class EmulatedB0Engine:
    """This engine takes and returns the true cells, while `inner` steps the stored ones.

    `rule` is the adjusted rule that `inner` runs.
    """

    def __init__(self, inner: Engine, rule: Rule, board: Board) -> None:
        self.inner = inner
        self._rule = rule
        self._board = board
        self._area = Rect(0, 0, board.width, board.height)
        self._generation = 0

    @property
    def _is_inverted(self) -> bool:
        """Whether the stored cells are the complement of the true ones in this generation."""
        return self._rule.is_inverted(self._generation)

    def _convert(self, cells: Pattern) -> Pattern:
        """Convert true cells to stored ones, or the reverse, which is the same operation."""
        return complement(cells, self._board) if self._is_inverted else cells

    def load(self, pattern: Pattern, generation: int) -> None:
        self._generation = generation
        self.inner.load(self._convert(pattern), generation)

    def advance(self, generations: int, seconds: float) -> int:
        done = self.inner.advance(generations, seconds)
        self._generation += done
        return done

    def snapshot(self) -> Pattern:
        return self._convert(self.inner.snapshot())

    def raster(self, view: Rect, zoom: int) -> States:
        if self._is_inverted and zoom:
            return self.snapshot().raster(view, zoom)
        states = self.inner.raster(view, zoom)
        if self._is_inverted and (on_board := view.overlap(self._area)):
            states[on_board.slices_in(view)] ^= 1
        return states

    def population(self) -> int:
        stored = self.inner.population()
        return self._area.width * self._area.height - stored if self._is_inverted else stored

    def bounds(self) -> Rect | None:
        return self.snapshot().bounds if self._is_inverted else self.inner.bounds()

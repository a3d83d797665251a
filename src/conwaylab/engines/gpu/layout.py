"""How boards are laid out in GPU memory: as 32-bit words, indexed by [plane, board, row, word].

A *plane* holds one bit of each cell's state, as in `core.bitmap`. The lowest bit of a word is its
leftmost cell, and the bits past the end of a row are always 0.
"""

from typing import NamedTuple

from conwaylab.core.bitmap import Rect
from conwaylab.engines.protocol import EngineSetup

ENGINE_NAME = "gpu"
# A warp steps this many extra columns on each side of its own, and then discards them. Each
# generation makes one of them wrong, so this also limits the generations between load and store.
HALO = 16


class GpuLayout(NamedTuple):
    """A GpuLayout is the shape of a buffer that holds one or more boards of the same size."""

    width: int
    height: int
    planes: int
    boards: int

    @property
    def row_words(self) -> int:
        return -(-self.width // 32)

    @property
    def plane_bytes(self) -> int:
        """The size of one plane of all the boards."""
        return 4 * self.row_words * self.height * self.boards

    @property
    def nbytes(self) -> int:
        return self.planes * self.plane_bytes

    @property
    def area(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    def describe(self) -> str:
        """Return a phrase for error messages, such as "a 70x45 board"."""
        boards = f"{self.width}x{self.height} board"
        return f"a {boards}" if self.boards == 1 else f"a batch of {self.boards:,} {boards}s"


def layout_of(setup: EngineSetup, boards: int = 1) -> GpuLayout:
    assert setup.board, "the engine refuses the open plane"
    return GpuLayout(setup.board.width, setup.board.height, setup.rule.planes, boards)


class EdgeHandling(NamedTuple):
    """An EdgeHandling tells a stepping kernel, at compile time, how to treat the ends of rows."""

    has_dead_edges: bool  # If not, the board is a torus.
    wraps_mid_word: bool  # The board is a torus whose width is not a multiple of 32.
    has_halo: bool  # If not, the warp holds whole rows.

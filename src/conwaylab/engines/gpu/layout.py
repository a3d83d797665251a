"""Boards in a card's memory: 32-bit words of [plane, board, row, word].

As in a `Bitmap`, the lowest bit is the leftmost cell. Bits past the end of a row are always 0.
"""

from typing import NamedTuple

from conwaylab.core.bitmap import Rect
from conwaylab.engines.protocol import EngineSetup

NAME = "gpu"
MARGIN = 16  # columns that a warp steps in vain on each side, and so generations in a pass


class GpuLayout(NamedTuple):
    width: int
    height: int
    planes: int
    boards: int = 1

    @property
    def words(self) -> int:
        """In a row."""
        return -(-self.width // 32)

    @property
    def plane_bytes(self) -> int:
        return 4 * self.words * self.height * self.boards

    @property
    def nbytes(self) -> int:
        return self.planes * self.plane_bytes

    @property
    def area(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    def describe(self) -> str:
        size = f"{self.width}x{self.height}"
        return (
            f"a {size} board" if self.boards == 1 else f"a batch of {self.boards:,} {size} boards"
        )


def layout_of(setup: EngineSetup, boards: int = 1) -> GpuLayout:
    assert setup.board, "the engine refuses the open plane"
    return GpuLayout(setup.board.width, setup.board.height, setup.rule.planes, boards)


class Edges(NamedTuple):
    """What a stepping kernel must know of a board's edges when it is compiled."""

    is_walled: bool
    is_ragged: bool  # a torus whose rows end inside a word
    has_margin: bool  # or else a ring of lanes holds whole rows

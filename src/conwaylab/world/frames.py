"""One moment of a world's run."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Board, stretched
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.arrays import array_protocol_result
from conwaylab.pickling import PickledByTag


@dataclass(frozen=True)
class Frame(PickledByTag):
    """It stays as it is, whatever the world does next."""

    generation: int
    population: int
    pattern: Pattern
    _board: Board | None = field(repr=False)

    def to_numpy(self, window: tuple[int, int, int, int] | None = None) -> States:
        """As `World.to_numpy`."""
        whole = stretched(self.pattern.bounds or Rect(0, 0, 0, 0), self._board)
        return self.pattern.to_numpy(whole if window is None else window)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return array_protocol_result(self.to_numpy(), dtype, copy)

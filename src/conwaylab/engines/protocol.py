"""What a World needs from an engine."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Board
from conwaylab.core.errors import RunError
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.system.memory import free_memory


@dataclass(frozen=True)
class Setup:
    """What is fixed for an engine's life. `None` leaves threads or memory to the engine."""

    rule: Rule
    board: Board | None = None
    threads: int | None = None
    memory: int | None = None

    def memory_budget(self) -> int:
        return self.memory or free_memory() // 2


class Engine(Protocol):
    """Cells in the form that one algorithm steps best."""

    @property
    def name(self) -> str: ...

    def load(self, pattern: Pattern, generation: int) -> None:
        """Replace the cells. Only B0 rules care about the generation, and only for its parity."""

    def advance(self, generations: int, seconds: float) -> int:
        """Step by up to `generations`, for about `seconds` at most, and say how many were made.

        That may be 0, but the work is not lost: enough calls always make progress. After an error
        the cells are as they were before the call.
        """

    def snapshot(self) -> Pattern: ...

    def raster(self, view: Rect, zoom: int) -> States:
        """As Pattern.raster."""

    def population(self) -> int: ...

    def bounds(self) -> Rect | None: ...


def keep_going(step: Callable[[int], int], total: int, seconds: float) -> int:
    """Call `step(left)`, which says how much it did, until all is done or the time is up."""
    deadline, done = time.perf_counter() + seconds, 0
    try:
        while done < total:
            done += step(total - done)
            if time.perf_counter() > deadline:
                break
    except RunError:
        if not done:  # progress must be reported first, and the next call meets the same error
            raise
    return done

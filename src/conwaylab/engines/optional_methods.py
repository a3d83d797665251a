"""Three things that an engine may do in place, by a method of the same name.

For one that does not, they are done the long way.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.records import Record
from conwaylab.core.bitmap import Rect
from conwaylab.core.pattern import living_cells
from conwaylab.core.rule import Rule
from conwaylab.engines.protocol import Engine

Cell = tuple[int, int]
# A row for each generation: its population, and how many of those cells were in state 0 before.
Counts = NDArray[np.int64 | np.object_]

NO_COUNTS: Counts = np.zeros((0, 2), np.int64)


class GenerationCounts(Record):
    """GenerationCounts is one row of Counts, as machine code fills it in."""

    population: int
    births: int


def states_at(engine: Engine, cells: Sequence[Cell]) -> list[int]:
    """The cells are few, and on the board."""
    own: Callable[..., list[int]] | None = getattr(engine, "states_at", None)
    return own(cells) if own else [int(engine.raster(Rect(*cell, 1, 1), 0)[0, 0]) for cell in cells]


def set_states(engine: Engine, states: Mapping[Cell, int]) -> bool:
    """False if the cells must be loaded afresh instead. Some may have been set even so, as they
    may after Ctrl-C, and setting them all again puts that right.
    """
    own: Callable[..., bool] | None = getattr(engine, "set_states", None)
    return bool(own and own(states))


def advance_counting(engine: Engine, rule: Rule, generations: int, seconds: float) -> Counts:
    """As `advance`, but with a row for each generation that was made.

    An engine's own method would count markings too, so it is not used where there are any.
    """
    own: Callable[..., Counts] | None = getattr(engine, "advance_counting", None)
    if own and not rule.has_markings:
        return own(generations, seconds)
    before = living_cells(engine.snapshot(), rule)
    if not engine.advance(1, seconds):
        return NO_COUNTS
    after = living_cells(engine.snapshot(), rule)
    return np.array([[after.population, (after - before).population]], object)

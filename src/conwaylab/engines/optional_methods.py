"""Four operations that an engine may implement, to save the cost of a snapshot.

Each function here calls the engine's method of the same name if there is one, and otherwise falls
back on the methods that every engine has.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.records import Record
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.operations import patterns
from conwaylab.core.pattern import living_cells
from conwaylab.core.rule import Rule
from conwaylab.engines.protocol import Engine

Cell = tuple[int, int]  # a cell's coordinates, (x, y)
# Counts have a row for each generation, with its population and its births. A birth is a live cell
# that was in state 0 in the generation before.
Counts = NDArray[np.int64 | np.object_]

NO_COUNTS: Counts = np.zeros((0, 2), np.int64)


class GenerationCounts(Record):
    """GenerationCounts is one row of Counts, as machine code fills it in."""

    population: int
    births: int


def states_at(engine: Engine, cells: Sequence[Cell]) -> list[int]:
    """Return the states of a few cells, all of which are on the board."""
    method: Callable[..., list[int]] | None = getattr(engine, "states_at", None)
    if method:
        return method(cells)
    return [int(engine.raster(Rect(x, y, 1, 1), 0)[0, 0]) for x, y in cells]


def state_raster(engine: Engine, view: Rect, zoom: int, rule: Rule) -> States:
    """Return a zoomed-out picture of the cells' states, as `patterns.state_raster` does.

    The zoom must be 1 or more, and the view must not be empty.
    """
    method: Callable[..., States] | None = getattr(engine, "state_raster", None)
    if method:
        return method(view, zoom, rule)
    return patterns.state_raster(engine.snapshot(), view, zoom, rule)


def set_states(engine: Engine, states: Mapping[Cell, int]) -> bool:
    """Set some cells in place, or return False if the caller must load an edited snapshot instead.

    After False or Ctrl-C, some of the cells may have been set. To set them all again is harmless.
    """
    method: Callable[..., bool] | None = getattr(engine, "set_states", None)
    return method(states) if method else False


def advance_counting(engine: Engine, rule: Rule, generations: int, seconds: float) -> Counts:
    """Step as `Engine.advance` does, and return a row of Counts for each generation done.

    Some rules have *markings*: states other than 0 that do not count as live. An engine's own
    method would count those too, so it is not used for such a rule.
    """
    method: Callable[..., Counts] | None = getattr(engine, "advance_counting", None)
    if method and not rule.has_markings:
        return method(generations, seconds)
    before = living_cells(engine.snapshot(), rule)
    if not engine.advance(1, seconds):
        return NO_COUNTS
    after = living_cells(engine.snapshot(), rule)
    return np.array([[after.population, (after - before).population]], object)

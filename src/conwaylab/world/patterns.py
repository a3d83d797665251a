"""The part of `evolve` that steps a Pattern on the open plane.

Starting an engine costs far more than a short run of a small pattern. So such a pattern is put in
an array, with a margin that it cannot cross in the time, and the array is stepped as a board. The
width of that margin is the *reach*: the number of generations times the rule's radius.
"""

from functools import lru_cache

import numpy as np

from conwaylab.core.board import Board, as_edges
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.conversions import from_sorted_cells, sorted_cells_of
from conwaylab.core.operations.patterns import highest_state
from conwaylab.core.pattern import Pattern, with_tag
from conwaylab.core.rule import Rule
from conwaylab.core.rule_tag import RuleTag
from conwaylab.core.storage import cell_list
from conwaylab.core.storage.cell_list import Int64Array, SortedCells
from conwaylab.core.validation.numbers import as_integer
from conwaylab.engines.protocol import BoardStepper, EngineSetup
from conwaylab.engines.registry import board_stepper
from conwaylab.world import settings
from conwaylab.world.simulation import Simulation

_MAX_ARRAY_GENERATIONS = 128
_MAX_ARRAY_CELLS = 1 << 18
_MAX_UNCOMPACTED_CELLS = 1 << 14  # A pattern with larger bounds has its empty gaps closed up.


def evolve_pattern(
    pattern: Pattern,
    generations: int,
    rule_argument: str | Rule | None,
    edges: str | None,
    history: bool,
    device: str | None,
) -> Pattern:
    """Return a Pattern after some generations. The arguments are those of `evolve`, unchecked."""
    generations = as_integer(generations, "generations", 0)
    start = settings.document_of_pattern(pattern, rule_argument)
    if start.board or as_edges(edges) not in (None, "open") or device not in (None, "cpu"):
        raise LifeError(
            "a Pattern is stepped on the open plane, by the CPU: put it in a World for a board"
        )
    if history:
        raise LifeError("history is for arrays: for a Pattern's frames, use World(pattern).run()")
    pattern, rule = start.pattern, start.rule
    settings.require_state(highest_state(pattern), rule)
    tag = RuleTag.of(rule, start.generation + generations)
    if not pattern.bounds or not generations:
        return with_tag(pattern, tag)
    cells = sorted_cells_of(pattern)
    if cells and generations <= _MAX_ARRAY_GENERATIONS and start.generation == 0:
        stepped = _step_as_array(cells, *pattern.bounds[:2], generations, rule)
        if stepped is not None:
            return with_tag(stepped, tag)
    return with_tag(Simulation(start).step(generations).pattern, tag)


def _step_as_array(
    cells: SortedCells, left: int, top: int, generations: int, rule: Rule
) -> Pattern | None:
    """Step cells whose bounds start at (left, top) as an array.

    Return None if the array would be too large, or if no engine steps arrays under this rule.
    """
    reach = generations * rule.radius
    _, _, width, height = cells.bounds
    x, y = cells.x, cells.y
    is_compacted = width * height > _MAX_UNCOMPACTED_CELLS
    if is_compacted:
        if max(width, height) + 2 * reach > cell_list.MAX_SIDE:
            return None
        x, columns = _compact_axis(x, reach)
        y, rows = _compact_axis(y, reach)
        width, height = len(columns), len(rows)
    else:
        width, height = width + 2 * reach, height + 2 * reach
    # Rounding up to multiples of 32 and 8 leaves few shapes, each of which is planned only once.
    width, height = (width + 31) & -32, (height + 7) & -8
    if width * height > _MAX_ARRAY_CELLS or not (rule.logic or rule.lookup):
        return None
    if not (step := _stepper(rule, width, height, generations)):
        return None
    board = np.zeros((1, height, width), np.uint8)
    board[0, reach:, reach:][y, x] = cells.states
    after = step(board)[0]
    if is_compacted:
        indexes = after.ravel().astype(bool).nonzero()[0]
        y, x = np.divmod(indexes, width)
        stepped = cell_list.from_keys(rows[y] << 32 | columns[x], after.take(indexes))
    else:
        stepped = cell_list.from_array(after)
    return from_sorted_cells(stepped, left - reach, top - reach)


@lru_cache(maxsize=256)
def _stepper(rule: Rule, width: int, height: int, generations: int) -> BoardStepper | None:
    setup = EngineSetup(rule, Board("dead", width, height))
    return board_stepper(setup, range(generations, generations + 1))


def _compact_axis(coordinates: Int64Array, reach: int) -> tuple[Int64Array, Int64Array]:
    """Drop the rows, or columns, that no cell can reach in time, since nothing crosses those.

    Return the cells' new coordinates, and the old coordinate of each remaining line. The old
    coordinates count from the outside of the margin, which is `reach` before the first cell.
    """
    reachable: list[int] = []
    end = 0
    for coordinate in sorted(set(coordinates.tolist())):
        start = max(coordinate, end)
        end = coordinate + 2 * reach + 1
        reachable += range(start, end)
    lines = np.array(reachable)
    return lines.searchsorted(coordinates), lines

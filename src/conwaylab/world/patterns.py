"""Stepping a Pattern on the open plane. A small one goes as an array, and so starts no engine."""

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

_MOST_GENERATIONS = 128
_LARGEST_ARRAY, _LARGEST_UNSQUEEZED = 1 << 18, 1 << 14  # cells


def evolve_pattern(
    pattern: Pattern,
    generations: int,
    given_rule: str | Rule | None,
    edges: str | None,
    history: bool,
    device: str | None,
) -> Pattern:
    """The arguments are those of `evolve`."""
    generations = as_integer(generations, "generations", 0)
    start = settings.document_of_pattern(pattern, given_rule)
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
    if (
        (cells := sorted_cells_of(pattern))
        and generations <= _MOST_GENERATIONS
        and not start.generation
    ):
        stepped = _as_an_array(cells, *pattern.bounds[:2], generations, rule)
        if stepped is not None:
            return with_tag(stepped, tag)
    return with_tag(Simulation(start).step(generations).pattern, tag)


def _as_an_array(
    cells: SortedCells, left: int, top: int, generations: int, rule: Rule
) -> Pattern | None:
    """None if the array would be too large, or no engine has a quick way with it."""
    reach, (_, _, width, height) = generations * rule.radius, cells.bounds
    x, y = cells.x, cells.y
    if is_squeezed := width * height > _LARGEST_UNSQUEEZED:
        if max(width, height) + 2 * reach > cell_list.MAX_SIDE:
            return None
        (x, columns), (y, rows) = _squeezed(x, reach), _squeezed(y, reach)
        width, height = len(columns) - 2 * reach, len(rows) - 2 * reach
    # Rounding up makes for few shapes, each of which is planned once.
    width, height = width + 2 * reach + 31 & -32, height + 2 * reach + 7 & -8
    if width * height > _LARGEST_ARRAY or not (rule.logic or rule.lookup):
        return None
    if not (step := _stepper(rule, width, height, generations)):
        return None
    board = np.zeros((1, height, width), np.uint8)
    board[0, reach:, reach:][y, x] = cells.states
    after = step(board)[0]
    if not is_squeezed:
        return from_sorted_cells(cell_list.from_array(after), left - reach, top - reach)
    y, x = np.divmod(places := after.ravel().astype(bool).nonzero()[0], width)
    stepped = cell_list.from_keys(rows[y] << 32 | columns[x], after.take(places))
    return from_sorted_cells(stepped, left - reach, top - reach)


@lru_cache(maxsize=256)
def _stepper(rule: Rule, width: int, height: int, generations: int) -> BoardStepper | None:
    setup = EngineSetup(rule, Board("dead", width, height))
    return board_stepper(setup, range(generations, generations + 1))


def _squeezed(places: Int64Array, reach: int) -> tuple[Int64Array, Int64Array]:
    """Leave out the lines that no cell can reach in time, since nothing crosses them either.

    This gives the new places, and where each line came from, counting from `reach` before 0.
    """
    kept: list[int] = []
    end = 0
    for place in sorted(set(places.tolist())):
        kept += range(max(place, end), end := place + 2 * reach + 1)
    lines = np.array(kept)
    return lines.searchsorted(places), lines

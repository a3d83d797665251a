"""Shifting, counting and comparing Patterns inside the package.

Unlike Pattern's methods, these functions check no arguments and ignore any rule tag.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.operations.conversions import cell_coordinates, from_cells, from_positions
from conwaylab.core.pattern import Pattern, from_storage, storage_of, tag_of
from conwaylab.core.storage import merges, operations
from conwaylab.core.storage.backends import ListStorage, store_array

if TYPE_CHECKING:
    from conwaylab.core.rule import Rule

_MIN_LISTS_TO_JOIN = 8
_MAX_PLAIN_EDITS = 100  # Plain Python sorts this many cells sooner than NumPy does.
_ARRAY_CELLS_PER_EDIT = 64  # Denser edits than this are made in an array of the whole pattern.


def shift_by(pattern: Pattern, dx: int, dy: int) -> Pattern:
    """Shift a pattern that has no tag, without the checks that `Pattern.shift` makes."""
    return from_storage(storage_of(pattern).shift(dx, dy)) if dx or dy else pattern


def shift_to(pattern: Pattern, x: int, y: int) -> Pattern:
    """Shift a pattern that has no tag, so that the top left corner of its bounds is at (x, y)."""
    left, top, _, _ = pattern.bounds or (0, 0, 0, 0)
    return shift_by(pattern, x - left, y - top)


def states_at(pattern: Pattern, cells: Sequence[tuple[int, int]]) -> list[int]:
    return storage_of(pattern).states_at(cells)


def with_states(pattern: Pattern, states: Mapping[tuple[int, int], int]) -> Pattern:
    """Return the pattern with one or more cells set to new states, which may be 0."""
    if len(states) <= _MAX_PLAIN_EDITS and len(used := set(states.values())) == 1:
        cells = from_positions(list(states), max(used) or 1)
        return pattern | cells if max(used) else pattern - cells
    try:
        x, y = np.fromiter(chain.from_iterable(states), np.int64).reshape(-1, 2).T
    except OverflowError:
        x, y = np.array(list(states), object).T
    new_states = np.frombuffer(bytes(states.values()), np.uint8)
    left, top = int(x.min()), int(y.min())
    area = Rect(left, top, int(x.max()) - left + 1, int(y.max()) - top + 1)
    area = area.union(pattern.bounds or area)
    if x.dtype != object and area.width * area.height <= _ARRAY_CELLS_PER_EDIT * len(states):
        array = storage_of(pattern).raster(area, 0)
        array[y - area.y, x - area.x] = new_states
        return from_storage(store_array(array).shift(area.x, area.y))
    is_live = new_states != 0
    remaining = pattern - from_cells(x[~is_live], y[~is_live])
    return remaining | from_cells(x[is_live], y[is_live], new_states[is_live])


def state_raster(pattern: Pattern, view: Rect, zoom: int, rule: Rule) -> States:
    """Return what `Pattern.raster` does, but with a cell's state in each pixel at any zoom.

    A pixel has a live state only if its square holds a live cell: see `storage.state_raster`.
    """
    if zoom and rule.states > 2 and view.width and view.height:
        return storage_of(pattern).state_raster(view, zoom, rule)
    return pattern.raster(view, zoom)


def union_of(patterns: Sequence[Pattern]) -> Pattern:
    """Return the union of some patterns.

    Many small patterns of one state are joined as lists of cells. Any others are merged by halves,
    so that adding each small one does not cost as much as the whole.
    """
    if len(patterns) < 2:
        return patterns[0] if patterns else Pattern()
    if len(patterns) >= _MIN_LISTS_TO_JOIN and all(map(_is_plain_list, patterns)):
        xs, ys = zip(*map(cell_coordinates, patterns), strict=True)
        return from_cells(np.concatenate(xs), np.concatenate(ys))
    middle = len(patterns) // 2
    return union_of(patterns[:middle]) | union_of(patterns[middle:])


def _is_plain_list(pattern: Pattern) -> bool:
    """Return whether a pattern is stored as a list, and has no tag and no state above 1."""
    cells = storage_of(pattern)
    return isinstance(cells, ListStorage) and cells.highest_state == 1 and not tag_of(pattern)


def highest_state(pattern: Pattern) -> int:
    return storage_of(pattern).highest_state


def size_in_bytes(pattern: Pattern) -> int:
    """Return roughly how much memory the pattern's cells take."""
    return storage_of(pattern).nbytes


def live_population(pattern: Pattern, rule: Rule) -> int:
    """Count the cells in any state but 0, less the dead cells that are only marked."""
    cells = storage_of(pattern)
    return operations.count_live(cells, rule) if rule.has_markings else cells.cell_count


def changed_cells(before: Pattern, after: Pattern) -> Pattern:
    """Return the cells whose states differ between two patterns."""
    return from_storage(operations.combine(storage_of(before), storage_of(after), merges.CHANGES))


def displacement(before: Pattern, after: Pattern) -> tuple[int, int] | None:
    """Return the shift that turns one pattern into the other, or None if no shift does."""
    old, new = before.bounds or (0, 0), after.bounds or (0, 0)
    offset = new[0] - old[0], new[1] - old[1]
    return offset if before.shift(*offset) == after else None

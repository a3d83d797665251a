"""Golly's paste modes, which say what becomes of a cell that is pasted over another.

- or: the pasted state, unless that is 0.
- copy: the pasted state.
- and: 0, unless the two states are the same.
- xor: the XOR of the two states, or no change if the rule has no such state.
- not: the rule's highest state less the pasted one, or 0 for a one-state cell list.
"""

from itertools import compress

from conwaylab.core.bitmap import Rect
from conwaylab.core.operations.patterns import changed_cells, highest_state
from conwaylab.core.pattern import Pattern, with_mapped_states
from conwaylab.scripting.cell_lists import CellList
from conwaylab.scripting.universe import Universe

PASTE_MODES = "and", "copy", "or", "xor"


def put_cells(universe: Universe, cells: CellList, mode: str) -> None:
    """Paste the cells of a list in turn. A cell that is not listed stays as it is."""
    xs, ys, _ = cells
    states = cells.states_or_ones
    if mode in ("and", "xor"):
        for x, y, state in zip(xs, ys, states, strict=True):
            old = universe.state_at(x, y)
            universe.set_state(x, y, _merge(old, state, mode, universe.rule.states))
        return
    if mode == "not":
        highest = 1 if cells.states is None else universe.rule.states - 1
        states = [highest - state for state in states]
    elif mode == "or" and cells.states and 0 in states:
        xs, ys, states = (list(compress(column, cells.states)) for column in (xs, ys, states))
    universe.set_states(xs, ys, states)


def _merge(old: int, pasted: int, mode: str, state_count: int) -> int:
    if mode == "and":
        return old if old == pasted else 0
    return old ^ pasted if old ^ pasted < state_count else old


def paste_area(universe: Universe, cells: Pattern, area: Rect, mode: str) -> None:
    """Paste a whole rectangle, including its dead cells. It must lie on the board."""
    if mode == "copy":
        universe.replace_area(area, cells)
        return
    old = universe.cells_in(area)
    if mode == "xor" and max(highest_state(old), highest_state(cells)) > 1:
        put_cells(universe, CellList.of_pattern(cells, is_multistate=True), mode)
    elif mode == "xor":
        universe.replace_area(area, old ^ cells)
    elif mode == "and":
        universe.replace_area(area, old - changed_cells(old, cells))
    else:
        universe.replace_area(area, old | cells)


def limit_states(cells: Pattern, state_count: int) -> Pattern:
    """Return the cells with any state that is too high lowered to the highest that there is."""
    if highest_state(cells) < state_count:
        return cells
    return with_mapped_states(cells, [min(state, state_count - 1) for state in range(256)])

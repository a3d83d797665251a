"""Checks on the arrays, cell positions and windows that users pass.

A *window* is a rectangle that a user gives as (x, y, width, height).
"""

from __future__ import annotations

from collections.abc import Iterator, Set
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conwaylab.core import limits
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.validation.memory import require_memory
from conwaylab.core.validation.numbers import as_integer, as_integer_pair

if TYPE_CHECKING:
    from conwaylab.core.rule import Rule

_LARGE = 1 << 62  # A coordinate below this size is certainly within the limit.
_SMALL_ARRAY_SIZE = 1 << 15
_ADDED_BY_A_LIBRARY = 2  # a value of NumPy's `dtype.isbuiltin`


def as_array(array: ArrayLike) -> NDArray[Any]:
    try:
        return np.asarray(array)
    except ValueError:
        raise LifeError("the array's rows differ in length") from None


def with_builtin_type(cells: NDArray[Any]) -> NDArray[Any]:
    """Return an array as float32 if it has a type that JAX adds to NumPy, such as bfloat16."""
    is_added_type = cells.dtype.isbuiltin == _ADDED_BY_A_LIBRARY
    return cells.astype(np.float32) if is_added_type and np.can_cast(cells, np.float32) else cells


def as_states(array: ArrayLike) -> States:
    """Return a bool or integer array as uint8 states, without copying it if possible."""
    cells = as_array(array)
    kind = cells.dtype.kind  # The kinds b, i and u are bool, signed and unsigned.
    if cells.size and kind not in "biu":
        raise LifeError(f"cells must be bool or integer, not {cells.dtype}")
    if cells.size and (kind == "i" or cells.itemsize > 1):
        # On a small array, `min` takes several times as long as `argmin`.
        lowest = cells.item(cells.argmin()) if cells.size < _SMALL_ARRAY_SIZE else cells.min()
        if lowest < 0 or fast_max(cells) > 255:
            raise LifeError(f"cell state {lowest if lowest < 0 else cells.max()} is out of range")
    return cells.astype(np.uint8, copy=False)


def as_states_allowing_floats(cells: NDArray[Any]) -> States:
    """Return what `as_states` does, but also accept floats that are whole numbers."""
    cells = with_builtin_type(cells)
    if cells.dtype.kind != "f":
        return as_states(cells)
    with np.errstate(invalid="ignore"):
        states = cells.astype(np.uint8)
    if np.count_nonzero(is_wrong := states != cells):
        raise LifeError(f"cell state {cells[is_wrong][0]} is out of range")
    return states


def require_state(state: int, rule: Rule) -> None:
    if state >= rule.states:
        raise LifeError(f"cell state {state} is not allowed in the {rule.states}-state rule {rule}")


def fast_max(cells: NDArray[Any]) -> int:
    """Return the largest value in an array that is not empty, by the quickest way for its size."""
    return int(cells.item(cells.argmax()) if cells.size < _SMALL_ARRAY_SIZE else cells.max())


def as_flag(value: object, label: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise LifeError(f"{label} must be True or False, not {quoted(value)}")
    return bool(value)


def as_cell(cell: Any) -> tuple[int, int]:
    """Return a user's (x, y) as a tuple of two ints."""
    if type(cell) is tuple and len(cell) == 2:  # The usual case skips the general checks.
        x, y = cell
        if type(x) is type(y) is int and -_LARGE < x < _LARGE and -_LARGE < y < _LARGE:
            return cell
    return as_integer_pair(cell, "a cell's position", None, limits.COORDINATE_DIGITS)


def are_positions(cells: object) -> bool:
    """Return whether the argument lists cells by their (x, y), as opposed to being an array.

    A set or an iterator always does. A list or a tuple does if each item is a tuple of two
    integers, so a list of lists is the rows of an array.
    """
    if isinstance(cells, list | tuple):
        return all(map(_is_position, cells))
    return isinstance(cells, Set | Iterator)


def _is_position(cell: object) -> bool:
    if not isinstance(cell, tuple) or len(cell) != 2:
        return False
    return all(isinstance(part, int | np.integer) and not isinstance(part, bool) for part in cell)


def as_rect(window: Any) -> Rect:
    """Return a user's (x, y, width, height) as a Rect."""
    try:
        x, y, width, height = window
    except (TypeError, ValueError):
        raise LifeError(f"a window is (x, y, width, height), not {quoted(window)}") from None
    size = as_integer_pair((width, height), "a window's size", 0, limits.COORDINATE_DIGITS)
    corner = as_integer_pair((x, y), "a window's corner", None, limits.COORDINATE_DIGITS)
    return Rect(*corner, *size)


def as_raster_arguments(window: Any, zoom: int) -> tuple[Rect, int]:
    """Check the arguments of a `raster` method, and refuse a picture that is too large to make."""
    view = as_rect(window)
    if max(view.width, 1) * max(view.height, 1) > limits.ARRAY_CELLS:
        raise LifeError(
            f"{view.width}x{view.height} cells are too many for an array: "
            "ask for a window, or save the pattern as .mc"
        )
    require_memory(3 * view.width * view.height, f"an array of {view.width}x{view.height} cells")
    return view, min(as_integer(zoom, "zoom", 0), limits.TREE_DEPTH)


def array_protocol_result(states: States, dtype: Any, copy: bool | None) -> NDArray[Any]:
    """Return a new array of states as an `__array__` method must, given NumPy's arguments."""
    if copy is False:
        raise LifeError("the cells are not kept as an array, so they must be copied")
    return states if dtype is None else states.astype(dtype, copy=False)

"""Checking the arrays, cells and windows that users pass."""

from collections.abc import Iterator, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conwaylab.core import limits
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.validation.memory import require_memory
from conwaylab.core.validation.numbers import as_integer, as_integer_pair

_NEAR = 1 << 62
_SMALL = 1 << 15


def as_array(array: ArrayLike) -> NDArray[Any]:
    try:
        return np.asarray(array)
    except ValueError:
        raise LifeError("the array's rows differ in length") from None


def as_states(array: ArrayLike) -> States:
    """A bool or integer array as uint8, without a copy if it can be helped."""
    cells = as_array(array)
    if (kind := cells.dtype.kind) not in "biu" and cells.size:
        raise LifeError(f"cells must be bool or integer, not {cells.dtype}")
    if cells.size and (kind == "i" or cells.itemsize > 1):
        # On a small array, `min` takes several times as long as `argmin`.
        lowest = cells.item(cells.argmin()) if cells.size < _SMALL else cells.min()
        if lowest < 0 or fast_max(cells) > 255:
            raise LifeError(f"cell state {lowest if lowest < 0 else cells.max()} is out of range")
    return cells.astype(np.uint8, copy=False)


def as_states_allowing_floats(cells: NDArray[Any]) -> States:
    """As `as_states`, and floats too if they are whole."""
    if cells.dtype.kind != "f":
        return as_states(cells)
    with np.errstate(invalid="ignore"):
        states = cells.astype(np.uint8)
    if np.count_nonzero(is_wrong := states != cells):
        raise LifeError(f"cell state {cells[is_wrong][0]} is out of range")
    return states


def fast_max(cells: NDArray[Any]) -> int:
    """Of an array that is not empty."""
    return int(cells.item(cells.argmax()) if cells.size < _SMALL else cells.max())


def as_flag(value: object, what: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise LifeError(f"{what} must be True or False, not {quoted(value)}")
    return bool(value)


def as_cell(cell: Any) -> tuple[int, int]:
    if type(cell) is tuple and len(cell) == 2:
        x, y = cell
        if type(x) is type(y) is int and -_NEAR < x < _NEAR and -_NEAR < y < _NEAR:
            return cell
    return as_integer_pair(cell, "a cell's position", None, limits.COORDINATE_DIGITS)


def are_positions(cells: object) -> bool:
    """Whether this lists cells by their (x, y), and so is not an array.

    In a list or a tuple, each must be a tuple of two integers. Lists in a list are an array's rows.
    """
    if isinstance(cells, list | tuple):
        return all(map(_is_position, cells))
    return isinstance(cells, Set | Iterator)


def _is_position(cell: object) -> bool:
    return (
        isinstance(cell, tuple)
        and len(cell) == 2
        and all(isinstance(part, int | np.integer) and not isinstance(part, bool) for part in cell)
    )


def as_rect(window: Any) -> Rect:
    try:
        x, y, width, height = window
    except (TypeError, ValueError):
        raise LifeError(f"a window is (x, y, width, height), not {quoted(window)}") from None
    size = as_integer_pair((width, height), "a window's size", 0, limits.COORDINATE_DIGITS)
    return Rect(
        *as_integer_pair((x, y), "a window's corner", None, limits.COORDINATE_DIGITS), *size
    )


def as_raster_arguments(window: Any, zoom: int) -> tuple[Rect, int]:
    """The arguments of `raster`, checked."""
    view = as_rect(window)
    if max(view.width, 1) * max(view.height, 1) > limits.ARRAY_CELLS:
        raise LifeError(
            f"{view.width}x{view.height} cells are too many for an array: "
            "ask for a window, or save the pattern as .mc"
        )
    require_memory(3 * view.width * view.height, f"an array of {view.width}x{view.height} cells")
    return view, min(as_integer(zoom, "zoom", 0), limits.TREE_DEPTH)


def array_protocol_result(states: States, dtype: Any, copy: bool | None) -> NDArray[Any]:
    """What `__array__` gives."""
    if copy is False:
        raise LifeError("the cells are not kept as an array, so they must be copied")
    return states if dtype is None else states.astype(dtype, copy=False)

"""Checks on a 2-D array that a user passes in place of a Pattern or a World.

A list of lists counts as an array, and so does a PyTorch or JAX array. Its rows are always rows of
cells, and never (x, y) pairs: `arrays.are_positions` says which arguments are pairs.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import States
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.validation import arrays

if TYPE_CHECKING:
    from conwaylab.core.rule import Rule


def is_array(cells: object) -> bool:
    """Return whether the argument is meant as an array of states, whatever its shape and values."""
    if isinstance(cells, str | bytes | bytearray | range | np.generic | type):
        return False
    if isinstance(cells, Sequence):
        return not arrays.are_positions(cells)
    return hasattr(cells, "__array__") or hasattr(cells, "__array_interface__")


def as_2d_array(array: Any) -> NDArray[Any]:
    """Return any kind of array as a NumPy array with two axes. Its values are not checked."""
    try:
        if hasattr(array, "requires_grad"):  # NumPy cannot read every PyTorch tensor as it is.
            array = array.detach().cpu()
            array = array.double() if array.is_floating_point() else array
        cells = arrays.as_array(array)
    except (TypeError, RuntimeError) as error:  # The array is sparse, traced or on a GPU.
        raise LifeError(f"cannot read the array: {quoted(error, 200)}") from None
    if cells.ndim != 2:
        raise LifeError(f"a pattern needs an array with 2 axes, not {cells.ndim}")
    return arrays.with_builtin_type(cells)


def may_be_positions(cells: NDArray[Any]) -> bool:
    """Return whether a 2-D array has the shape and the type of a list of (x, y) pairs."""
    return cells.shape[1] == 2 and cells.dtype.kind != "b"


def as_states_under(array: Any, rule: Rule | None) -> States:
    """Return a 2-D array's states, or raise a LifeError if it holds one that the rule lacks.

    With no rule any state will do, unless the array looks like a list of (x, y) pairs.
    """
    cells = as_2d_array(array)
    if may_be_positions(cells) and cells.dtype.kind in "iuf":
        is_wrong = (cells < 0) | (cells >= (rule.states if rule else 2))
        if is_wrong.any():
            raise LifeError(
                f"an array of 2 columns that holds {cells[is_wrong][0]} could be positions or "
                "states: write Pattern(array) for (x, y) pairs, or Pattern.from_numpy(array)"
            )
    states = arrays.as_states_allowing_floats(cells)
    if rule and states.size:
        arrays.require_state(arrays.fast_max(states), rule)
    return states

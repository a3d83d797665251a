"""Stepping NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conwaylab.core.board import make_board
from conwaylab.core.errors import LifeError
from conwaylab.core.numbers import whole
from conwaylab.core.pattern import as_states
from conwaylab.core.rule import Rule
from conwaylab.engines.grid.batch import step_boards
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.world.settings import require_state


def evolve(
    array: ArrayLike, generations: int = 1, rule: str | Rule = "B3/S23", edges: str | None = None
) -> NDArray[Any]:
    """A new array, of the same shape and type, that is `generations` on from `array`.

    The last two axes are a board's rows and columns, and any before them are a batch of boards.
    `edges` is dead (the default), torus, klein, cross or sphere, unless the rule names a board.
    """
    states, count = as_states(array), whole(generations, "generations", 0)
    if states.ndim < 2:
        raise LifeError(f"evolve needs an array with 2 or more axes, not {states.ndim}")
    height, width = states.shape[-2:]
    parsed, board = parse_rule_and_board(rule)
    if edges == "open":
        raise LifeError("an array has edges: for the open plane, use a World")
    if edges is not None or not board:
        board = make_board((max(width, 1), max(height, 1)), "dead" if edges is None else edges)
    elif (board.width, board.height) != (width, height):
        raise LifeError(f"the array is {width}x{height}, but the rule is for a {board.describe()}")
    require_state(int(states.max(initial=0)), parsed)
    dtype = np.asarray(array).dtype
    if dtype.kind in "biu" and parsed.states - 1 > (
        1 if dtype.kind == "b" else np.iinfo(dtype).max
    ):
        raise LifeError(f"an array of {dtype} cannot hold the {parsed.states} states of {parsed}")
    if not states.size:
        return np.zeros(states.shape, dtype)
    result = step_boards(states.reshape(-1, height, width), count, parsed, board)
    return result.reshape(states.shape).astype(dtype, copy=False)

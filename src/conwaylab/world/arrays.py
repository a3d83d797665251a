"""Stepping NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import as_edges, make_board
from conwaylab.core.errors import LifeError
from conwaylab.core.numbers import whole
from conwaylab.core.pattern import Pattern, as_states
from conwaylab.core.rule import Rule
from conwaylab.engines.protocol import Setup
from conwaylab.engines.registry import AUTO, candidates
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.world.settings import require_state
from conwaylab.world.stepper import Stepper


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
    if as_edges(edges) == "open":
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
    result = _step_boards(states.reshape(-1, height, width), count, Setup(parsed, board))
    return result.reshape(states.shape).astype(dtype, copy=False)


def _step_boards(boards: States, generations: int, setup: Setup) -> States:
    """All at once if an engine can, or else one at a time."""
    for kind in candidates(AUTO, setup):
        if kind.step_boards:
            return kind.step_boards(boards, generations, setup)
    stepper, result = Stepper(Pattern(), 0, setup, AUTO), np.empty_like(boards)
    for board, stepped in zip(boards, result, strict=True):
        stepper.replace(Pattern.from_numpy(board), 0)
        stepper.step(generations, None)
        stepped[...] = stepper.raster(Rect(0, 0, *board.shape[::-1]), 0)
    return result

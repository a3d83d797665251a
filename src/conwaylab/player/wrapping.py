"""Putting cells on a board across its joined edges."""

from collections.abc import Callable
from functools import partial

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board, stretched
from conwaylab.core.lattice import Turn
from conwaylab.core.pattern import Pattern, moved_by
from conwaylab.world.settings import Pair


def nudge_onto(area: Rect, board: Board | None) -> Pair:
    """The least move that puts an area inside dead edges, or leaves a cell of it inside others."""
    left, top, width, height = stretched(area, board)
    keep_x, keep_y = area[2:] if board and board.edges == "dead" else (1, 1)
    x = min(max(area.x, left + keep_x - area.width), left + width - keep_x)
    y = min(max(area.y, top + keep_y - area.height), top + height - keep_y)
    return x - area.x, y - area.y


def wrapped(pattern: Pattern, board: Board | None) -> Pattern:
    """The cells where the edges take them. They must touch the board, and be no larger than it."""
    if not board or not (bounds := pattern.bounds) or board.holds(bounds):
        return pattern
    if not board.holds(Rect(0, 0, *bounds[2:])) or any(nudge_onto(bounds, board)):
        board.require(bounds)
    return _carried(pattern, board)


def _carried(pattern: Pattern, board: Board) -> Pattern:
    if not (bounds := pattern.bounds) or board.holds(bounds):
        return pattern
    inside = stretched(bounds, board)
    left, top, width, height = inside.union(bounds)
    right, bottom = inside.x + inside.width, inside.y + inside.height
    beyond = {
        (-1, 0): Rect(left, top, inside.x - left, height),
        (1, 0): Rect(right, top, left + width - right, height),
        (0, -1): Rect(inside.x, top, inside.width, inside.y - top),
        (0, 1): Rect(inside.x, bottom, inside.width, top + height - bottom),
    }
    whole = pattern.crop(inside)
    for side, area in beyond.items():
        # What lies past a corner has a second edge to cross.
        whole |= _carried(_mapped(pattern.crop(area), partial(_over, board, *side)), board)
    return whole


def _over(board: Board, across: int, down: int, x: int, y: int) -> Pair:
    """Where a place at any depth beyond one edge lies. `Board.across` is this for a depth of 1."""
    width, height = board.width, board.height
    x, y = x - across * width, y - down * height
    if board.edges == "sphere":
        return (y, width - 1 - x) if across else (height - 1 - y, x)
    if down and (board.edges == "cross" or board.twist == "x"):
        return width - 1 - x - board.shift_x, y
    if across and (board.edges == "cross" or board.twist == "y"):
        return x, height - 1 - y - board.shift_y
    return x + down * board.shift_x, y + across * board.shift_y


def _mapped(pattern: Pattern, move: Callable[[int, int], Pair]) -> Pattern:
    """`move` is a turn or a flip and a shift, so three cells tell all of it."""
    (x, y), east, south = move(0, 0), move(1, 0), move(0, 1)
    turn = Turn((east[0] - x, east[1] - y), (south[0] - x, south[1] - y))
    return moved_by(turn.pattern(pattern), x, y)

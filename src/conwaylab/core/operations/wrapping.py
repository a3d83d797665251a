"""Taking cells across a board's joined edges: onto it, or out onto the plane round it."""

from collections.abc import Callable
from functools import partial

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board, stretched
from conwaylab.core.operations.patterns import shift_by
from conwaylab.core.operations.transforms import Transform
from conwaylab.core.pattern import Pattern

Pair = tuple[int, int]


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
    return carried(pattern, board)


def carried(pattern: Pattern, board: Board | None) -> Pattern:
    """The cells where the edges take them, however they overlap. Past a dead edge they are lost."""
    if not board or not (bounds := pattern.bounds) or board.holds(bounds):
        return pattern
    whole = pattern.crop(stretched(bounds, board))
    for side, area in _beyond(bounds, board).items() if board.edges != "dead" else ():
        # What lies past a corner has a second edge to cross.
        whole |= carried(_mapped(pattern.crop(area), partial(_over, board, *side)), board)
    return whole


def home(cell: Pair, board: Board) -> Pair:
    """Where joined edges take one cell, as `carried` does."""
    x, y = cell
    while not board.has(x, y):
        across = 0 if board.has(x, 0) else 1 if x > 0 else -1
        x, y = _over(board, across, 0 if across else 1 if y > 0 else -1, x, y)
    return x, y


def unrolled(pattern: Pattern, board: Board | None, margin: int) -> Pattern:
    """The cells, and round the board what lies within `margin` across its joined edges."""
    if not board or board.edges == "dead" or not pattern.bounds:
        return pattern
    whole, area = pattern, stretched(pattern.bounds, board).grow(margin)
    # First the top and bottom, then the sides with their corners. A shift reads past a side.
    sides = [(0, -1), (0, 1)] * bool(board.height), [(-1, 0), (1, 0)] * bool(board.width)
    for pair in (sides[1], *sides) if board.shift_x else sides:
        copies = [_mapped(whole, partial(_over, board, *side), is_undone=True) for side in pair]
        for side, copy in zip(pair, copies, strict=True):
            if copy.bounds:
                whole |= copy.crop(_beyond(copy.bounds, board)[side])
    return whole.crop(area)


def _beyond(bounds: Rect, board: Board) -> dict[Pair, Rect]:
    """The parts of an area past each edge. Those at the sides take the corners."""
    inside = stretched(bounds, board)
    left, top, width, height = inside.union(bounds)
    right, bottom = inside.x + inside.width, inside.y + inside.height
    return {
        (-1, 0): Rect(left, top, inside.x - left, height),
        (1, 0): Rect(right, top, left + width - right, height),
        (0, -1): Rect(inside.x, top, inside.width, inside.y - top),
        (0, 1): Rect(inside.x, bottom, inside.width, top + height - bottom),
    }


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


def _mapped(pattern: Pattern, move: Callable[[int, int], Pair], is_undone: bool = False) -> Pattern:
    """`move` is a turn or a flip and a shift, so three cells tell all of it."""
    (x, y), east, south = move(0, 0), move(1, 0), move(0, 1)
    turn = Transform((east[0] - x, east[1] - y), (south[0] - x, south[1] - y))
    if is_undone:
        return Transform(*zip(*turn, strict=True)).pattern(shift_by(pattern, -x, -y))
    return shift_by(turn.pattern(pattern), x, y)

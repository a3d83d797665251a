"""Moving cells across a board's joined edges, either onto the board or out into a margin round it.

A *side* is one of the board's four edges, written as the direction that crosses it: (-1, 0) is the
left edge and (0, 1) is the bottom edge.
"""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board, board_extent, clip_to_board
from conwaylab.core.operations.patterns import shift_by
from conwaylab.core.operations.transforms import Transform, as_transform_and_shift
from conwaylab.core.pattern import Pattern

Pair = tuple[int, int]

_MAX_CROSSINGS = 3  # A corner takes two, and the shift of a torus may add one.


def nudge_onto(area: Rect, board: Board | None) -> Pair:
    """Return the smallest (dx, dy) that moves an area onto the board.

    Between dead edges the whole area must fit. With joined edges, one cell on the board is enough.
    """
    left, top, width, height = board_extent(area, board)
    min_width, min_height = area[2:] if board and board.edges == "dead" else (1, 1)
    x = min(max(area.x, left + min_width - area.width), left + width - min_width)
    y = min(max(area.y, top + min_height - area.height), top + height - min_height)
    return x - area.x, y - area.y


def wrap_pattern_checked(pattern: Pattern, board: Board | None) -> Pattern:
    """Do what `wrap_pattern` does, but raise a LifeError if the pattern does not suit the board.

    The pattern must be no larger than the board, must touch it, and must not cross a dead edge.
    """
    if board and (bounds := pattern.bounds):
        is_too_large = not board.contains_area(Rect(0, 0, bounds.width, bounds.height))
        if is_too_large or any(nudge_onto(bounds, board)):
            board.require_fit(bounds)
    return wrap_pattern(pattern, board)


def wrap_pattern(pattern: Pattern, board: Board | None) -> Pattern:
    """Return the pattern with every cell outside the board taken across the joined edges onto it.

    Cells may land on top of each other. Those beyond a dead edge are dropped.
    """
    bounds = pattern.bounds
    if not board or not bounds or board.contains_area(bounds):
        return pattern
    result = pattern.crop(board_extent(bounds, board))
    if board.edges != "dead":
        for side, area in _areas_outside(bounds, board).items():
            transform, dx, dy = _edge_transform(board, side)
            moved = shift_by(transform.apply_to_pattern(pattern.crop(area)), dx, dy)
            # This recurses because the cells beyond a corner have a second edge to cross.
            result |= wrap_pattern(moved, board)
    return result


def wrap_area(area: Rect, board: Board | None) -> list[Rect]:
    """Return the rectangles on the board that an area covers, once it is taken across the edges.

    An area that would overlap itself is only clipped. That happens if it is larger than the board,
    or at a corner of a sphere or a cross-surface.
    """
    inside = clip_to_board(area, board)
    clipped = [inside] if inside else []
    is_small = board and board.contains_area(Rect(0, 0, area.width, area.height))
    if not board or board.edges == "dead" or not is_small or inside == area:
        return clipped
    parts = list(clipped)
    for _, part in _parts_across_edges(area, board):
        parts += wrap_area(part, board)
    return clipped if any(one.overlap(other) for one, other in combinations(parts, 2)) else parts


def carry_across_edges(
    cells: Pattern, area: Rect, target: Rect, board: Board
) -> tuple[Pattern, Rect]:
    """Return some cells and their area as seen from `target`, which the area covers by wrapping.

    They wrap to the same place as before, but the area then overlaps `target` itself.
    """
    for _ in range(_MAX_CROSSINGS):
        if area.overlap(target):
            break
        for side, part in _parts_across_edges(area, board):
            if any(each.overlap(target) for each in wrap_area(part, board)):
                transform, dx, dy = _edge_transform(board, side)
                cells = shift_by(transform.apply_to_pattern(cells), dx, dy)
                area = transform.apply_to_area(area).shift(dx, dy)
                break
    return cells, area


def _parts_across_edges(area: Rect, board: Board) -> Iterator[tuple[Pair, Rect]]:
    """Yield each side that an area crosses, and where that edge takes the part beyond it."""
    for side, outside in _areas_outside(area, board).items():
        if part := area.overlap(outside):
            transform, dx, dy = _edge_transform(board, side)
            yield side, transform.apply_to_area(part).shift(dx, dy)


def wrap_cell(cell: Pair, board: Board) -> Pair:
    """Return the position on the board to which its joined edges take one cell."""
    x, y = cell
    while not board.contains_cell(x, y):
        if board.contains_cell(x, 0):
            x, y = _cross_edge(board, (0, 1 if y > 0 else -1), x, y)
        else:
            x, y = _cross_edge(board, (1 if x > 0 else -1, 0), x, y)
    return x, y


def with_wrapped_margin(pattern: Pattern, board: Board | None, margin: int) -> Pattern:
    """Return the pattern with a margin round the board, showing what lies across joined edges."""
    if not board or board.edges == "dead" or not pattern.bounds:
        return pattern
    top_and_bottom = [(0, -1), (0, 1)] if board.height else []
    left_and_right = [(-1, 0), (1, 0)] if board.width else []
    # The left and right margins come last, so that they take in the corners. If the top and bottom
    # are shifted, their margins draw on cells beyond the left and right, so those also come first.
    result = pattern
    for sides in (left_and_right if board.shift_x else [], top_and_bottom, left_and_right):
        copies = {side: _move_out(result, board, side) for side in sides}
        for side, copy in copies.items():
            if copy.bounds:
                result |= copy.crop(_areas_outside(copy.bounds, board)[side])
    return result.crop(board_extent(pattern.bounds, board).grow(margin))


def _areas_outside(bounds: Rect, board: Board) -> dict[Pair, Rect]:
    """Return an area beyond each side that covers `bounds`. The left and right have the corners."""
    inside = board_extent(bounds, board)
    left, top, width, height = inside.union(bounds)
    right, bottom = inside.x + inside.width, inside.y + inside.height
    return {
        (-1, 0): Rect(left, top, inside.x - left, height),
        (1, 0): Rect(right, top, left + width - right, height),
        (0, -1): Rect(inside.x, top, inside.width, inside.y - top),
        (0, 1): Rect(inside.x, bottom, inside.width, top + height - bottom),
    }


def _cross_edge(board: Board, side: Pair, x: int, y: int) -> Pair:
    """Return where one edge takes a position that lies at any distance beyond that side."""
    across, down = side
    width, height = board.width, board.height
    x, y = x - across * width, y - down * height
    if board.edges == "sphere":
        return (y, width - 1 - x) if across else (height - 1 - y, x)
    if down and (board.edges == "cross" or board.twist == "x"):
        return width - 1 - x - board.shift_x, y
    if across and (board.edges == "cross" or board.twist == "y"):
        return x, height - 1 - y - board.shift_y
    return x + down * board.shift_x, y + across * board.shift_y


def _edge_transform(board: Board, side: Pair) -> tuple[Transform, int, int]:
    """Return `_cross_edge` as a transform and then a shift."""
    return as_transform_and_shift(partial(_cross_edge, board, side))


def _move_out(pattern: Pattern, board: Board, side: Pair) -> Pattern:
    """Undo `_cross_edge` for each cell, which takes it from the board to beyond one side."""
    transform, dx, dy = _edge_transform(board, side)
    return transform.inverse.apply_to_pattern(shift_by(pattern, -dx, -dy))

"""Putting together the objects that lie across a board's joined edges, before the board changes.

Here an *object* is a group of cells that are near enough to affect each other. It is found by a
flood fill that carries on across the edges, as if copies of the board tiled the plane. An object
that meets its own copy runs right round the board, and so cannot be put together.

The pieces of a gun or of a large ship touch only in some generations. The fill therefore runs over
the *envelope*, which is every cell that is in use at some time in the next few generations.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import numpy as np

from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.conversions import from_cells, from_positions
from conwaylab.core.operations.patterns import highest_state, shift_by, states_at, union_of
from conwaylab.core.operations.wrapping import wrap_cell, wrap_pattern
from conwaylab.core.pattern import Pattern, with_mapped_states
from conwaylab.core.rule import Rule
from conwaylab.engines.protocol import EngineSetup
from conwaylab.engines.registry import AUTO
from conwaylab.rules.markings.rule import MarkedRule
from conwaylab.world.stepper import Stepper

Cell = tuple[int, int]

# Envelopes of these numbers of generations are tried in turn, on whatever cells are still left.
_GENERATIONS = 64, 32, 8, 0
# A longer envelope counts only if its cells come back, since a ship's track joins all it passes.
_MAX_UNREPEATED_GENERATIONS = 8
_MAX_CELLS = 1 << 20
_MAX_OBJECT_CELLS = 1 << 16
_MAX_STEPPED_CELLS = 1 << 15
_MAX_STEPPED_AREA = 1 << 22
_NEARBY = list(product(range(-2, 3), repeat=2))  # Cells this close have a neighbour in common.

# One part of each object stays where it is. These choose the largest, or that nearest to a corner.
_ANCHORS: list[Callable[[list[Cell]], int]] = [
    len,
    lambda part: -part[0][0] - part[0][1],
    lambda part: part[0][0] + part[0][1],
    lambda part: part[0][0] - part[0][1],
    lambda part: part[0][1] - part[0][0],
]


class _SplitObject(NamedTuple):
    """A _SplitObject has an object's envelope, and its cells in the parts that the edges make."""

    envelope: Set[Cell]
    parts: list[list[Cell]]


def unwrapped_layouts(document: Document) -> Iterator[Pattern]:
    """Yield ways to lay a board's cells on the plane so that its objects are whole, best first.

    Only cells of objects that lie across an edge are moved, to just outside the board. Nothing is
    yielded if there are no such objects, or if there are too many cells to examine.
    """
    cells, board, rule = document.pattern, document.board, document.rule
    if not (board and board.edges != "dead" and cells.bounds and board.contains_area(cells.bounds)):
        return
    is_far_from_edges = board.contains_area(cells.bounds.grow(_GENERATIONS[0] * rule.radius))
    if is_far_from_edges or cells.population > _MAX_CELLS or highest_state(cells) >= rule.states:
        return
    history = [_cells_in_use(each, rule) for each in _next_generations(document, board)]
    # The long envelope of a gun takes in its stream, which may be too much for the new board.
    for generations in (_GENERATIONS, _GENERATIONS[2:]):
        if not (objects := list(_split_objects(history, generations, board, rule.radius))):
            return
        yield from (_put_together(cells, objects, board, anchor) for anchor in _ANCHORS)


def _next_generations(document: Document, board: Board) -> list[Pattern]:
    """Return the current cells, followed by those of as many generations as are cheap to make."""
    history = [document.pattern]
    _, _, width, height = document.pattern.bounds or (0, 0, 0, 0)
    area = (board.width or width) * (board.height or height)
    # Under a B0 rule the cells may be complemented, and otherwise the envelope is the whole board.
    if area > _MAX_STEPPED_AREA or document.rule.complemented.uncomplemented:
        return history
    with suppress(LifeError):  # The rule may be a new one, which no engine runs on the old board.
        setup = EngineSetup(document.rule, board)
        stepper = Stepper(document.pattern, document.generation, setup, AUTO)
        while len(history) <= _GENERATIONS[0] and history[-1].population <= _MAX_STEPPED_CELLS:
            stepper.step(1, None)
            history.append(stepper.pattern())
    return history


def _cells_in_use(cells: Pattern, rule: Rule) -> Pattern:
    """Return the cells in state 1, without the markings that have no effect, such as a trail."""
    states = range(rule.states)
    if isinstance(rule, MarkedRule):
        return with_mapped_states(cells, [rule.is_live(n) or rule.is_obstacle(n) for n in states])
    return with_mapped_states(cells, [n > 0 for n in states])


def _split_objects(
    history: list[Pattern], generations: tuple[int, ...], board: Board, radius: int
) -> Iterator[_SplitObject]:
    """Yield each object that has cells on both sides of an edge."""
    cells = set(history[0])
    settled: set[Cell] = set()
    for count in (count for count in generations if count < len(history)):
        envelope = _envelope(history[: count + 1], board, radius)
        rejected: set[Cell] = set()
        for start in sorted(cell for cell in envelope if _is_near_edge(cell, board)):
            if start in settled or start in rejected:
                continue
            positions, is_whole = _flood_fill(start, envelope, board, rejected)
            members = [cell for cell in positions if cell in cells]
            if is_whole and count > _MAX_UNREPEATED_GENERATIONS:
                is_whole = any(all(states_at(later, members)) for later in history[1 : count + 1])
            (settled if is_whole else rejected).update(positions)
            if is_whole and len(parts := _parts(members, positions, board)) > 1:
                yield _SplitObject(positions.keys(), parts)


def _envelope(history: list[Pattern], board: Board, radius: int) -> set[Cell]:
    """Return the cells of all these generations, or none if they are too many.

    Under a long-range rule they are thickened, until any with a common neighbour are `_NEARBY`.
    """
    cells = union_of(history)
    thickness = 0
    while (step := min(2 * thickness + 1, radius - 1 - thickness)) > 0:
        for dx, dy in ((step, 0), (0, step)):
            cells |= shift_by(cells, dx, dy) | shift_by(cells, -dx, -dy)
        thickness += step
    return set(wrap_pattern(cells, board)) if cells.population <= _MAX_CELLS else set()


def _is_near_edge(cell: Cell, board: Board) -> bool:
    """Return whether any of the positions that are `_NEARBY` a cell is off the board."""
    x, y = cell
    return not (board.contains_cell(x - 2, y - 2) and board.contains_cell(x + 2, y + 2))


def _flood_fill(
    start: Cell, envelope: Set[Cell], board: Board, rejected: Set[Cell] = frozenset()
) -> tuple[dict[Cell, Cell], bool]:
    """Return the position on the plane of each cell that is joined to `start`, which stays put.

    Also return whether that is the whole object. The fill stops early if the object meets itself
    or a `rejected` cell, or is too large.
    """
    positions = {start: start}
    stack = [start]  # Going depth first is the quickest way to get round the board.
    while stack:
        x, y = stack.pop()
        is_near_edge = _is_near_edge((x, y), board)
        for dx, dy in _NEARBY:
            position = x + dx, y + dy
            cell = wrap_cell(position, board) if is_near_edge else position
            if cell not in envelope or positions.get(cell) == position:
                continue
            if cell in positions or cell in rejected or len(positions) > _MAX_OBJECT_CELLS:
                return positions, False
            positions[cell] = position
            stack.append(position)
    return positions, True


def _parts(cells: list[Cell], positions: dict[Cell, Cell], board: Board) -> list[list[Cell]]:
    """Group an object's cells by the copy of the board in which their positions lie."""
    parts = defaultdict(list)
    for cell in cells:
        x, y = positions[cell]
        parts[board.width and x // board.width, board.height and y // board.height].append(cell)
    return list(parts.values())


def _put_together(
    cells: Pattern, objects: list[_SplitObject], board: Board, anchor: Callable[[list[Cell]], int]
) -> Pattern:
    """Return the cells with each object gathered round its part that `anchor` rates highest."""
    moves: dict[Cell, Cell] = {}
    for envelope, parts in objects:
        moves |= _flood_fill(max(parts, key=anchor)[0], envelope, board)[0]
    states = np.array(states_at(cells, list(moves)), np.uint8)
    x, y = np.array(list(moves.values()), object)[states != 0].T
    return cells - from_positions(list(moves)) | from_cells(x, y, states[states != 0])

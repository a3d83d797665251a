"""Taking apart a generation on any board, by unrolling its joined edges onto the plane."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from conwaylab.analysis.separation.components import grouped, label_groups, label_owners
from conwaylab.analysis.separation.envelopes import envelope, short_run
from conwaylab.analysis.separation.pieces import PeriodicCluster, Piece, cells_of
from conwaylab.analysis.separation.splitting import split
from conwaylab.core.b0 import with_golly_cells
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.operations.conversions import (
    cell_coordinates,
    from_cells,
    from_positions,
    relative_cell_arrays,
)
from conwaylab.core.operations.transforms import SQUARE, lattice_transforms
from conwaylab.core.operations.wrapping import carried, home, unrolled
from conwaylab.core.pattern import Pattern

Cell = tuple[int, int]

_MARGIN = 64  # the most of an object that may lie across an edge
_LUMP_GENERATIONS = 8


class Claims:
    """The cells of a generation, each of which can go to one object."""

    def __init__(self, document: Document) -> None:
        self._board, self.left = document.board, set(document.pattern)

    def take(self, cells: list[Cell]) -> list[Cell] | None:
        """Where cells of the unrolled plane lie on the board, if they were all still to be had."""
        if (board := self._board) and not all(is_on := [board.has(*cell) for cell in cells]):
            if board.edges == "dead" or not any(is_on):
                return None
            cells = [home(cell, board) for cell in cells]
        if len(self.left.intersection(cells)) < len(cells):
            return None
        self.left.difference_update(cells)
        return cells


class Unrolled(NamedTuple):
    """The periodic objects and knots, as in a Split, of the even generation `delay` from now."""

    objects: list[Piece]
    knots: list[list[Piece]]
    earlier: dict[int, list[list[Piece]]]
    delay: int


def against_background(document: Document) -> Document:
    """Return the cells that differ from the background, under a rule that leaves space empty.

    That is the document itself, unless it has the true cells of a B0 rule. Where the background
    flashes, the commoner state is taken for it, and the generation is made odd if that is alive.
    """
    return with_golly_cells(replace(document, generation=_background_generation(document)))


def has_live_background(document: Document) -> bool:
    """Whether these are the true cells of a B0 rule, and some of them are the background."""
    rule = document.rule
    if not (rule.fills_space and document.pattern):
        return False
    return rule.complemented.is_inverted(_background_generation(document))


def _background_generation(document: Document) -> int:
    """Return a generation in which empty space is in the same state as the background."""
    rule, board = document.rule, document.board
    if board and rule.fills_space and rule.complemented.phases > 1 and not board.emulates_b0:
        return int(2 * document.pattern.population > board.width * board.height)
    return document.generation


def take_apart(document: Document, horizon: int, check_time: Callable[[], None]) -> Unrolled:
    """The objects are those that the edges leave alone. One across an edge is there twice."""
    rule, board, delay = document.rule, document.board, document.generation % document.rule.phases
    cells = short_run(document).step(delay).pattern
    free, knots, earlier = split(unrolled(cells, board, _MARGIN), rule, horizon, check_time)
    objects = [part for piece in chain(free, *knots) if piece.cluster for part in piece.parts]
    kept = [piece for piece in objects if not board or ignores_edges(piece, board)]
    return Unrolled(kept, knots, earlier, delay)


def ignores_edges(piece: Piece, board: Board) -> bool:
    """For one period. A ship may yet fly into a dead edge."""
    area = piece.periodic.sweep.shift(piece.x, piece.y)
    if board.holds(area.grow(1)) or has_room(piece.periodic, board):
        return True
    return any(board.has(*cell) for cell in piece.cells()) and runs_alike(piece, board)


def runs_alike(piece: Piece, board: Board) -> bool:
    """Whether it has the same cells on the board as on the plane, for a period."""
    cluster = piece.periodic
    if board.edges == "dead":
        return board.holds(cluster.sweep.shift(piece.x, piece.y))
    world = short_run(Document(carried(cells_of([piece]), board), cluster.rule, board))
    frames = (cells_of([piece], time) for time in range(1, cluster.period + 1))
    return all(world.step().pattern == carried(frame, board) for frame in frames)


def has_room(cluster: PeriodicCluster, board: Board) -> bool:
    """Whether it does the same anywhere on the board, across the edges too."""
    is_mirrored = board.twist and SQUARE[f"flip-{board.twist}"] in lattice_transforms(cluster.rule)
    width, height = (np.ptp(cluster.halo, axis=0) + 3).tolist()
    return bool(board.edges == "torus" or is_mirrored) and board.holds(Rect(0, 0, width, height))


def as_one(document: Document) -> Iterator[Pattern]:
    """Ways in which all the cells might be one thing on the plane, though an edge runs through."""
    cells, board = document.pattern, document.board
    yield cells
    if cells and board and board.edges != "dead":
        xs, ys = cell_coordinates(unrolled(cells, board, _MARGIN))
        x, y = next(iter(cells))
        for reach in (2, 4, 8, 16):
            labels = label_groups(xs, ys, reach)
            chosen = labels == labels[((xs == x) & (ys == y)).argmax()]
            if chosen.sum() == cells.population:
                yield from_cells(xs[chosen], ys[chosen])
                return


def lumps(document: Document) -> list[Pattern]:
    """The cells, in groups that keep apart for the next few generations."""
    cells, board, reach = document.pattern, document.board, 2 * document.rule.radius
    if not cells:
        return []
    trails = unrolled(envelope(document, _LUMP_GENERATIONS), board, reach)
    places = list(cells)
    numbers = {cell: number for number, cell in enumerate(places)}
    homes = (home(cell, board) for cell in trails) if board else trails
    owners = np.array([numbers.setdefault(cell, len(numbers)) for cell in homes])
    labels = label_owners(*cell_coordinates(trails), owners, reach)
    if document.rule.states == 2:
        return list(map(from_positions, grouped(places, labels)))
    (xs, ys), states = cell_coordinates(cells), relative_cell_arrays(cells)[2]
    return [from_cells(xs[n], ys[n], states[n]) for n in grouped(range(len(places)), labels)]


def leftovers(document: Document, claims: Claims) -> list[Pattern]:
    """The lumps of the two-state cells that no object has taken."""
    return lumps(replace(document, pattern=Pattern(claims.left)))

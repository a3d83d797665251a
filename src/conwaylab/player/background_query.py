"""Runs the player's slow queries on another thread, and defines those for identify and census.

A query is about a part of the world. The part is a Pattern for the selected cells, a Rect for the
object that lies in that square, or None for everything. The analysis modules are imported only when
they are needed, which keeps start-up quick.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.pattern import Pattern
from conwaylab.system.interrupts import set_cancel_event
from conwaylab.system.workers import run_in_background
from conwaylab.world.world import World, world_of

if TYPE_CHECKING:
    from conwaylab.analysis.census import Census
    from conwaylab.analysis.identify import Identity

Answer = TypeVar("Answer")

ANALYSIS_SECONDS = 5.0


class BackgroundQuery:
    """A BackgroundQuery runs one function at a time in the background.

    Starting another cancels the previous one, whose future then raises CancelledError.
    """

    def __init__(self) -> None:
        self._cancel_event = threading.Event()

    def start(self, function: Callable[..., Answer], *arguments: object) -> Future[Answer]:
        self.cancel()
        cancel_event = self._cancel_event = threading.Event()

        def run() -> Answer:
            set_cancel_event(cancel_event)
            return function(*arguments)

        return run_in_background(run)

    def cancel(self) -> None:
        self._cancel_event.set()


def identify_part(document: Document, part: Pattern | Rect | None) -> Identity:
    """Identify some of the document's cells, or the object in a square, or the whole document."""
    from conwaylab.analysis.fate.budget import Budget, OutOfBudget
    from conwaylab.analysis.identify import identify
    from conwaylab.analysis.objects import object_at

    if not isinstance(part, Rect):
        return identify(_world_of_part(document, part), timeout=ANALYSIS_SECONDS)
    try:
        found = object_at(document, part, Budget(0, ANALYSIS_SECONDS))
    except OutOfBudget:
        message = "too much is going on round that cell: select the part to identify"
        raise LifeError(message) from None
    if not found:
        raise LifeError("there is no object at that cell")
    found_object, isolated = found
    identity = identify(world_of(isolated), timeout=ANALYSIS_SECONDS)
    if identity.name or found_object.kind != "active":
        return identity
    # A region that is still evolving has no clear boundary, so say how much of it was taken.
    name = f"These cells and those near them, {len(isolated.pattern):,} in all"
    return replace(identity, name=name)


def census_of_part(document: Document, part: Pattern | None) -> Census:
    """Count the objects that some or all of the document's cells settle into."""
    from conwaylab.analysis.census import census

    return census(_world_of_part(document, part), timeout=ANALYSIS_SECONDS)


def _world_of_part(document: Document, part: Pattern | None) -> World:
    """Return a new world that holds only the cells to analyse.

    A selection is put on the open plane. It stays on its board only if it touches an edge, or if
    the background is alive in this generation, as it can be under a B0 rule.
    """
    if part is None:
        return world_of(document)
    board, bounds = document.board, part.bounds
    touches_edge = board and bounds and not board.contains_area(bounds.grow(document.rule.radius))
    needs_board = touches_edge or document.rule.complemented.is_inverted(document.generation)
    return world_of(replace(document, pattern=part, board=board if needs_board else None))

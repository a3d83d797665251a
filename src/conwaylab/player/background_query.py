"""Questions in the background: identify and census, of a world or a part of it, and its parent."""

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
from conwaylab.system.deadline import Deadline
from conwaylab.system.interrupts import set_cancel_event
from conwaylab.system.workers import run_in_background
from conwaylab.world.world import World, world_of

if TYPE_CHECKING:
    from conwaylab.analysis.census import Census
    from conwaylab.analysis.identify import Identity
    from conwaylab.analysis.objects import FoundObject

Answer = TypeVar("Answer")
Part = Pattern | Rect | None  # some of the cells, or the object in a square, or all

ANALYSIS_SECONDS = 5.0
_TIDYING_SECONDS = 0.5  # the first parent that is found has many cells that do nothing


class BackgroundQuery:
    """One question at a time: a new one cancels the last, whose future raises CancelledError."""

    def __init__(self) -> None:
        self._cancelled = threading.Event()

    def identify(self, document: Document, part: Part) -> Future[Identity]:
        def work() -> Identity:
            from conwaylab.analysis.identify import identify

            if not isinstance(part, Rect):
                return identify(_subject(document, part), timeout=ANALYSIS_SECONDS)
            thing, alone = _object_at(document, part)
            found = identify(world_of(alone), timeout=ANALYSIS_SECONDS)
            if found.name or thing.kind != "active":
                return found
            return replace(
                found, name=f"These cells and those near them, {len(alone.pattern):,} in all"
            )

        return self._start(work)

    def census(self, document: Document, part: Pattern | None) -> Future[Census]:
        def work() -> Census:
            from conwaylab.analysis.census import census

            return census(_subject(document, part), timeout=ANALYSIS_SECONDS)

        return self._start(work)

    def parent(self, document: Document) -> Future[Document]:
        def work() -> Document:
            from conwaylab.solve.jobs import DEFAULT_TIMEOUT
            from conwaylab.solve.predecessors import PredecessorProblem

            ancestry = PredecessorProblem(document)
            deadline = Deadline(DEFAULT_TIMEOUT)
            if not ancestry.search(deadline):
                raise LifeError(ancestry.denial(deadline))
            ancestry.minimize(Deadline(_TIDYING_SECONDS))
            assert ancestry.parent
            return ancestry.parent

        return self._start(work)

    def cancel(self) -> None:
        self._cancelled.set()

    def _start(self, work: Callable[[], Answer]) -> Future[Answer]:
        self.cancel()
        cancelled = self._cancelled = threading.Event()

        def cancellable() -> Answer:
            set_cancel_event(cancelled)
            return work()

        return run_in_background(cancellable)


def _subject(document: Document, part: Pattern | None) -> World:
    """A separate world of the cells in question."""
    if part is None:
        return world_of(document)
    # A selection is judged alone on the open plane, unless it touches an edge, or lies in the
    # live background of a B0 rule.
    board, bounds = document.board, part.bounds
    touches = board and bounds and not board.holds(bounds.grow(document.rule.radius))
    is_inverted = document.rule.complemented.is_inverted(document.generation)
    return world_of(
        replace(document, pattern=part, board=board if touches or is_inverted else None)
    )


def _object_at(document: Document, square: Rect) -> FoundObject:
    from conwaylab.analysis.fate.budget import Budget, OutOfBudget
    from conwaylab.analysis.objects import object_at

    try:
        if found := object_at(document, square, Budget(0, ANALYSIS_SECONDS)):
            return found
    except OutOfBudget:
        raise LifeError(
            "too much is going on round that cell: select the part to identify"
        ) from None
    raise LifeError("there is no object at that cell")

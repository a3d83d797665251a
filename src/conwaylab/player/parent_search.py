"""Lets the user step back past the first generation, by searching for a parent.

A parent, or predecessor, is a pattern that becomes the first generation after one step. The search
is slow, so the player offers it first, and runs it in the background only if the user accepts.
"""

import time
from concurrent.futures import Future

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.validation.numbers import pluralize
from conwaylab.player.background_query import BackgroundQuery
from conwaylab.player.editing import Editing
from conwaylab.rules.markings.rule import without_inert_markings
from conwaylab.system.deadline import Deadline

_MINIMIZE_SECONDS = 0.5  # The first parent that is found has many needless cells.


class ParentSearch:
    """A ParentSearch tracks the offer and the search, which both end when the world changes."""

    def __init__(self, player: Editing) -> None:
        self._player = player
        self._query = BackgroundQuery()
        self._revision: int | None = None  # The offer was made at this revision of the player.
        self._future: Future[Document] | None = None
        self._start_time = 0.0

    @property
    def is_offered(self) -> bool:
        return self._revision == self._player.revision and not self._future

    @property
    def is_running(self) -> bool:
        return self._future is not None

    @property
    def seconds(self) -> int | None:
        """Return how long the search has been running, or None if there is no search."""
        return int(time.perf_counter() - self._start_time) if self._future else None

    def offer(self) -> None:
        """Offer a search if this is the first generation, it has cells, and the rule allows one."""
        from conwaylab.analysis.separation.bitboard import is_separable

        player = self._player
        if not self._future and player.world.generation == player.timeline.origin.generation:
            child = self._first_generation()
            self._revision = player.revision if child.pattern and is_separable(child.rule) else None

    def _first_generation(self) -> Document:
        """Return the first generation, without any markings such as LifeHistory's."""
        timeline = self._player.timeline
        return without_inert_markings(timeline.document(timeline.origin))

    def accept(self) -> None:
        """Start the search, if it is on offer."""
        if self.is_offered:
            self._player.pause()
            self._start_time = time.perf_counter()
            self._future = self._query.start(_find_parent, self._first_generation())

    def cancel(self) -> bool:
        """End any offer or search, and return whether there was one."""
        was_active = self.is_offered or self.is_running
        self._query.cancel()
        self._revision = self._future = None
        return was_active

    def poll(self) -> str:
        """If a parent has been found, make it the first generation and return a notice, else "".

        Call this often. It raises LifeError if the search has ended without a parent.
        """
        if self._future and self._revision != self._player.revision:
            self.cancel()
        if not (future := self._future) or not future.done():
            return ""
        self.cancel()
        parent = future.result()
        self._player.go_back_to(parent)
        cells = pluralize(parent.pattern.population, "cell")
        return f"Found a parent of {cells}. Undo takes it away."


def _find_parent(child: Document) -> Document:
    """Return a small parent of `child`. Raise LifeError if none exists or time runs out."""
    from conwaylab.solve.jobs import DEFAULT_TIMEOUT
    from conwaylab.solve.predecessors import PredecessorProblem

    problem = PredecessorProblem(child)
    deadline = Deadline(DEFAULT_TIMEOUT)
    if not problem.search(deadline):
        raise LifeError(problem.describe_impossibility(deadline))
    problem.minimize(Deadline(_MINIMIZE_SECONDS))
    assert problem.parent
    return problem.parent

"""Going back past the first generation: the offer to find a parent, and the search for one."""

import time
from concurrent.futures import Future

from conwaylab.core.document import Document
from conwaylab.core.validation.numbers import pluralize
from conwaylab.player.background_query import BackgroundQuery
from conwaylab.player.editing import Editing
from conwaylab.rules.markings.rule import unmarked


class ParentSearch:
    """The offer and the search both lapse as soon as the world changes."""

    def __init__(self, player: Editing) -> None:
        self._player, self._inquiry = player, BackgroundQuery()
        self._revision: int | None = None  # of the world that they are about
        self._search: Future[Document] | None = None
        self._start = 0.0

    @property
    def is_offered(self) -> bool:
        return self._revision == self._player.revision and not self._search

    @property
    def seconds(self) -> int | None:
        """How long the search has taken, if there is one."""
        return int(time.perf_counter() - self._start) if self._search else None

    def offer(self) -> None:
        """Unless there is an earlier generation, no cell, or a rule that cannot be reversed."""
        from conwaylab.analysis.separation.bitboard import is_separable

        player = self._player
        if not self._search and player.world.generation == player.timeline.origin.generation:
            child = self._child()
            self._revision = player.revision if child.pattern and is_separable(child.rule) else None

    def _child(self) -> Document:
        return unmarked(self._player.timeline.document(self._player.timeline.origin))

    def accept(self) -> None:
        if self.is_offered:
            self._player.pause()
            self._start = time.perf_counter()
            self._search = self._inquiry.parent(self._child())

    def cancel(self) -> bool:
        """Whether there was an offer or a search."""
        was_any = self.is_offered or bool(self._search)
        self._inquiry.cancel()
        self._revision = self._search = None
        return was_any

    def collect(self) -> str:
        """Make a parent that has been found the first generation, and say so.

        Call it often. A LifeError says if there is no parent, or none was found.
        """
        if self._revision != self._player.revision and self._search:
            self.cancel()
        if not (search := self._search) or not search.done():
            return ""
        self.cancel()
        self._player.go_back_to(parent := search.result())
        return (
            f"Found a parent of {pluralize(parent.pattern.population, 'cell')}. Undo takes it away."
        )

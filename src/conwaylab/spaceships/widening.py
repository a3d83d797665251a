"""Searches a series of strips, from the narrowest to those that decide the question.

Dropping repeated states loses no answer to "is there a ship?", but it does lose ships that share a
state with another. That matters if the caller wants several ships, or turns some down. If each
state may be visited n times, then either every ship is reported, or at least n are. In the second
case the strip is searched again with a larger n, for as long as that brings new answers. It may
not, since there is often no end to the convoys that one ship can form.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from conwaylab.core import limits
from conwaylab.core.errors import DoesNotFit, GrewTooLarge
from conwaylab.core.messages import with_advice
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.searches.cluster import open_cluster
from conwaylab.spaceships.probing import CACHE_BYTES, ClusterProber, Prober
from conwaylab.spaceships.queue import QueueDoesNotFit
from conwaylab.spaceships.search import StripProgress, StripSearch
from conwaylab.spaceships.strip import Strip

_VISIT_GROWTH = 4
_VISITS_WITHOUT_ANSWER = 16  # The limit on visits rises this far even if it brings no answer.
_MAX_VISITS = 1 << 14


class Resources(NamedTuple):
    """Resources are the threads and the bytes of memory that a search may use, or its cluster."""

    threads: int
    memory: int
    scheduler: Any = None


class Partial(NamedTuple):
    """A Partial is a partial result: a front, of `length` rows over all its generations."""

    length: int
    cells: Pattern


class WideningSearch:
    """A WideningSearch looks for ships in some easier strips, and then in the deciding ones.

    `current` is the search of the strip that has been reached, or None once all have ended. Then
    `has_seen_all` says whether every ship in the deciding strips has been reported.
    """

    def __init__(self, easier: list[Strip], deciding: list[Strip], resources: Resources) -> None:
        self.strips = [*easier, *deciding]
        self.has_seen_all = True
        self.partial = Partial(0, Pattern())
        self._deciding = deciding
        self._resources = resources
        if resources.memory < limits.STRIP_MIN_MEMORY:
            least = format_bytes(limits.STRIP_MIN_MEMORY)
            raise DoesNotFit(f"a search by rows needs at least {least} of memory")
        self._threads = min(resources.threads, resources.memory // 2 // CACHE_BYTES)
        self._prober: Prober | None = None
        self.go_to(StripProgress(self.strips[0], visit_limit=1) if self.strips else None)

    def go_to(self, progress: StripProgress | None) -> None:
        """Make the search go on from some point in one of its strips, or from its end."""
        queue_memory = self._resources.memory - self._threads * CACHE_BYTES
        self.current = StripSearch(progress, queue_memory) if progress else None

    def longest_partial(self) -> Partial:
        """Return the longest partial result so far, in any strip."""
        rows = self._prober.longest() if self._prober else []
        if self.current and len(rows) > self.partial.length:
            return Partial(len(rows), self.current.strip.cells(rows))
        return self.partial

    def run(self, count_answers: Callable[[], int]) -> Generator[Pattern | None]:
        """Yield each ship, and None several times a second, until every strip is exhausted.

        A ship may be yielded more than once. `count_answers` says how many the caller has accepted.
        """
        with self._start_prober() as prober:
            while search := self.current:
                self._prober = prober
                try:
                    for rows in search.run(prober):
                        yield None if rows is None else search.strip.cells(rows)
                except QueueDoesNotFit:
                    limit = format_bytes(self._resources.memory)
                    cause = f"the search needs over {limit} of memory"
                    advice = {"python": "raise memory=", "command": "raise --memory"}
                    raise GrewTooLarge(with_advice(cause, **advice)) from None
                self.partial, self._prober = self.longest_partial(), None
                self.go_to(self._after(search.progress(), count_answers()))

    def _after(self, ended: StripProgress, answers: int) -> StripProgress | None:
        """Return the start of the search that follows one that has ended, if any does."""
        may_have_more = ended.has_refused and ended.end_count >= ended.visit_limit
        if may_have_more and ended.strip in self._deciding:
            is_gaining = answers > ended.earlier_answers and ended.visit_limit < _MAX_VISITS
            if is_gaining or (not answers and ended.visit_limit < _VISITS_WITHOUT_ANSWER):
                return StripProgress(ended.strip, ended.visit_limit * _VISIT_GROWTH, answers)
            self.has_seen_all = False
        later = self.strips[self.strips.index(ended.strip) + 1 :]
        return StripProgress(later[0], visit_limit=1) if later else None

    @contextmanager
    def _start_prober(self) -> Iterator[Prober]:
        if self._resources.scheduler is None:
            yield Prober(self._threads)
            return
        with open_cluster(self._resources.scheduler) as cluster:
            yield ClusterProber(cluster)

"""Searches one strip, breadth first and then by depth-first probes, in turn.

A *state* is the last two rows of every generation, and decides all that can follow. A ship is a
path from the empty state back to it. There are only so many states, so a search that drops the
states it has seen must end, and then it has proved that there is no further ship.

The queue holds *probes*, each of which searches one part of the tree depth first. In a round, every
probe runs until it dies, reaches the length limit or has had its share of the time. It keeps its
place, so no sequence is explored twice. The limit rises from round to round, which kills more.

Between rounds the shallowest probes are split, a level at a time, until the queue is full again.
That is the breadth-first part, and the only one that drops repeated states. It runs on one thread,
so it gets only a small part of the time, unless the probes have run far ahead. Then they may be
following wicks that never end. If too many probes survive, the queue is allowed to grow.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.spaceships.layout import EXPLORED, FOUND, OPEN, Plan, Probe
from conwaylab.spaceships.plan import make_plan
from conwaylab.spaceships.probing import NO_MAX_LENGTH, SMALL_WORK, Lengths, Prober
from conwaylab.spaceships.queue import ProbeQueue, arrays_of, probes_from, stride_for
from conwaylab.spaceships.strip import Strip

_MIN_QUEUE = 256  # probes
_QUEUE_PER_THREAD = 32
_GROWTH_DIVISOR = 8  # The queue grows by this fraction of itself.
# Small rises of the limit find ships soonest, but each round also has a fixed cost. So the limit
# rises by half after a round of up to this much work, and by less in proportion after a longer one.
_SHORT_ROUND_WORK = 24_000
_PAUSED_DIVISOR = 8  # The limit waits while this fraction of the probes has yet to reach it.
# Probes are far ahead if their limit is over so many times their depth, plus so many rows of each
# generation. They cannot see that a state has been visited, so they get no such rows if more than a
# small fraction of the states are repeats.
_LEAD_FACTOR = 1.25
_LEAD_ROWS = 24
_REPEATS_DIVISOR = 2000
_WORK_PER_SPLIT = 50_000  # The probes earn one level of splitting with this much work.
_FIRST_SPLITS = 2
# The queue overshoots its target, and rows take more room as the limit rises.
_MEMORY_HEADROOM = 16


@dataclass
class StripProgress:
    """A StripProgress is how far the search of a strip has got, which is what a checkpoint holds.

    `end_count` is the number of whole ships that have been reported, and `has_refused` says whether
    any state has been visited more than `visit_limit` times. If the strip is being searched again,
    `earlier_answers` counts the ships that had been accepted before that.
    """

    strip: Strip
    visit_limit: int
    earlier_answers: int = 0
    probes: NDArray[Any] | None = None  # None means that the search has not started.
    rows: NDArray[np.uint16] | None = None
    length_limit: int = 0
    queue_target: int = _MIN_QUEUE
    end_count: int = 0
    has_refused: bool = False


class StripSearch:
    """A StripSearch explores one strip, within an amount of memory."""

    def __init__(self, progress: StripProgress, memory: int) -> None:
        self.strip = strip = progress.strip
        self._progress = progress
        self._plan = plan = make_plan(strip)
        probes, rows = progress.probes, progress.rows
        if probes is None or rows is None:
            probes, rows = _first_probes(strip, plan)
            progress.length_limit = 2 * plan.history
        record = probes_from(probes, rows, stride_for(progress.length_limit))
        progress.probes = progress.rows = None
        self.queue = ProbeQueue(plan, record, progress.visit_limit, memory)
        self._earlier_end_count = progress.end_count
        self._last_work = 0  # This is the work of the previous round.
        self._splits_earned: float = _FIRST_SPLITS
        self._max_length = NO_MAX_LENGTH
        if strip.length is not None:
            turns = strip.length + abs(strip.rise) + 1
            self._max_length = min(2 * plan.history + turns * strip.generations + 1, NO_MAX_LENGTH)

    def progress(self) -> StripProgress:
        """Return the state of the search. Its arrays are valid only until the search goes on."""
        probes, rows = arrays_of(self.queue.record)
        has_refused = self._progress.has_refused or bool(self.queue.visits.refused)
        rows = rows[:, : self._progress.length_limit]
        return replace(self._progress, probes=probes, rows=rows, has_refused=has_refused)

    @property
    def depth(self) -> int:
        """The number of rows of each generation to which the probes are now searching."""
        return (self._progress.length_limit - self._plan.history) // self.strip.generations

    def run(self, prober: Prober) -> Iterator[list[int] | None]:
        """Yield the rows of each ship, and None several times a second, until nothing is left."""
        prober.start(self.strip, self._plan)
        yield from self._report_ships()
        while self.queue.size:
            yield from self._prepare_round(prober)
            lengths = Lengths(self._progress.length_limit, self._max_length)
            is_small = self._last_work < SMALL_WORK and self.queue.size == 1
            earlier_work = prober.work
            for _ in prober.run(self.queue.record, lengths, is_small):
                yield from self._report_ships()
                yield None
            self.queue.recount()
            self._last_work = prober.work - earlier_work
            self._splits_earned += self._last_work / _WORK_PER_SPLIT

    def _report_ships(self) -> Iterator[list[int]]:
        """Yield the rows of each probe that has found a ship, and let the probe go on."""
        probes, rows = arrays_of(self.queue.record)
        for index in np.flatnonzero(probes["status"] == FOUND):
            self._progress.end_count += 1
            self._splits_earned += 1  # Checking a ship takes longer than a level of splitting.
            yield rows[index, : probes["length"][index]].tolist()
            probes["status"][index] = EXPLORED

    def _prepare_round(self, prober: Prober) -> Iterator[None]:
        """Raise the limits and refill the queue."""
        progress, queue = self._progress, self.queue
        was_small = self._last_work < SMALL_WORK
        # Going deeper after a ship would mostly find the same ship with others in tow.
        has_found = progress.end_count > self._earlier_end_count
        self._earlier_end_count = progress.end_count
        is_repetitive = queue.visits.refused * _REPEATS_DIVISOR > queue.visits.total
        lead = 0 if is_repetitive else _LEAD_ROWS * self.strip.generations
        is_far_ahead = progress.length_limit >= _LEAD_FACTOR * queue.depth + lead
        if not has_found and not self._has_many_paused():
            has_room = self._raise_queue_target(prober.count)
            if not is_far_ahead or not has_room:
                yield from self._raise_length_limit(prober)
        if is_far_ahead or has_found or not was_small:
            yield from self._refill(prober, is_far_ahead)
        record = queue.record
        if not was_small and record.capacity - record.count < progress.queue_target:
            yield from self._rebuild(prober, progress.length_limit)

    def _has_many_paused(self) -> bool:
        """Return whether many of the probes have yet to reach the length limit."""
        probes = arrays_of(self.queue.record)[0]
        is_paused = (probes["status"] == OPEN) & (probes["length"] < self._progress.length_limit)
        return bool(np.count_nonzero(is_paused) * _PAUSED_DIVISOR > self.queue.size)

    def _raise_queue_target(self, threads: int) -> bool:
        """Let the queue grow if most of its probes survived, and return whether it has room to."""
        progress, queue = self._progress, self.queue
        wanted = max(progress.queue_target, _QUEUE_PER_THREAD * threads)
        if 2 * queue.size > wanted:
            wanted += 1 + wanted // _GROWTH_DIVISOR
        allowed = max(queue.max_size(progress.length_limit) // _MEMORY_HEADROOM, 2)
        progress.queue_target = min(wanted, allowed)
        return queue.size < allowed

    def _raise_length_limit(self, prober: Prober) -> Iterator[None]:
        limit = self._progress.length_limit
        rise = limit // 2 * _SHORT_ROUND_WORK // max(self._last_work, _SHORT_ROUND_WORK)
        limit += max(rise, self.strip.generations)
        if stride_for(limit) > self.queue.record.stride:
            yield from self._rebuild(prober, limit)
        self._progress.length_limit = limit

    def _refill(self, prober: Prober, is_urgent: bool) -> Iterator[None]:
        """Split the shallowest probes, a level at a time, until the queue is large enough."""
        progress, queue = self._progress, self.queue
        while 0 < queue.size < progress.queue_target and (is_urgent or self._splits_earned > 0):
            self._splits_earned = max(self._splits_earned - 1, 0)
            depth = queue.depth
            if depth + self.strip.generations > progress.length_limit:
                yield from self._raise_length_limit(prober)
            yield from self._rebuild(prober, progress.length_limit, is_splitting=True)
            # Only a probe can report a ship, or abandon a sequence that is too long.
            if queue.depth == depth or queue.depth >= self._max_length:
                return

    def _rebuild(self, prober: Prober, length: int, is_splitting: bool = False) -> Iterator[None]:
        scratch = prober.scratch_for(length)
        return self.queue.rebuild(scratch, self._progress.queue_target, length, is_splitting)


def _first_probes(strip: Strip, plan: Plan) -> tuple[NDArray[Any], NDArray[np.uint16]]:
    """Return probes for every first row but the empty one, and their rows.

    A ship that does not drift may start in any generation, so it can be made to start in the first.
    Otherwise each choice of generation 0 fits the strip differently, and needs its own probe.
    """
    depths = plan.history + np.arange(strip.generations if strip.drift else 1)
    probes = Probe.array_of(len(depths), depth=depths, length=depths + 1, status=EXPLORED)
    return probes, np.zeros((len(depths), depths[-1] + 1), np.uint16)

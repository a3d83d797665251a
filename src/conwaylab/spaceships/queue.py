"""The queue of probes, which between them stand for all that a search has yet to explore."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.native.loader import native_function
from conwaylab.compiler.records import U16, zeros
from conwaylab.spaceships import loops
from conwaylab.spaceships.layout import DEAD, Plan, Probe, Probes, Scratch, Visits

_NO_DEPTH = 1 << 62  # No probe has this depth.
# The queue, its next version and the table of visits each get a share of the memory. Two more are
# for the copies that a checkpoint makes.
_MEMORY_SHARES = 5
_SPLIT_AT_ONCE = 8192  # probes
_MAX_GROWTH = 1 << 17  # One split adds at most this many probes, so that it ends quickly.
_MIN_STRIDE = 64
_MIN_SLOT_BITS = 12


class QueueDoesNotFit(Exception):
    """The probes that are still alive need more memory than the search may use."""


def stride_for(length: int) -> int:
    """Return the room to allow for each probe's rows, if it may have so many."""
    return max(1 << length.bit_length(), _MIN_STRIDE)


def new_probes(capacity: int, stride: int) -> Probes:
    """Return an empty record with room for so many probes."""
    record = Probes.new(capacity=capacity, stride=stride)
    record.probes = zeros(Probe, capacity)
    record.rows = zeros(U16, capacity * stride)
    return record


def probes_from(probes: NDArray[Any], rows: NDArray[np.uint16], stride: int) -> Probes:
    """Return a record that has a copy of some probes and their rows."""
    record = new_probes(len(probes), stride)
    record.count = len(probes)
    headers, sequences = arrays_of(record)
    headers[:] = probes
    sequences[:, : rows.shape[1]] = rows
    return record


def arrays_of(record: Probes) -> tuple[NDArray[Any], NDArray[np.uint16]]:
    """Return a record's probes and their rows, as arrays that share its memory."""
    count, stride = record.count, record.stride
    return record.probes.array[:count], record.rows.array[: count * stride].reshape(count, stride)


class ProbeQueue:
    """A ProbeQueue holds probes, splits them breadth first, and drops those that repeat a state.

    A state may be visited `visit_limit` times. When the table of visits is full, it is replaced by
    an empty one that is larger if memory allows. A state that is forgotten only costs a new visit.
    """

    def __init__(self, plan: Plan, record: Probes, visit_limit: int, memory: int) -> None:
        self.record = record
        self.visits = Visits.new(limit=visit_limit)
        self._split_probes = native_function(loops, loops.split_probes)
        self._plan = plan
        self._memory = memory
        self._spare: Probes | None = None
        slots = memory // _MEMORY_SHARES // (2 * (plan.history + 2))
        self._max_slot_bits = slots.bit_length() - 1
        self.recount()

    def recount(self) -> None:
        """Update `size` and `depth`, the number of live probes and their least depth."""
        probes = arrays_of(self.record)[0]
        depths = probes["depth"][probes["status"] != DEAD]
        self.size = len(depths)
        self.depth = int(depths.min(initial=_NO_DEPTH))

    def max_size(self, length: int) -> int:
        """Return how many probes of up to this many rows fit in the memory."""
        in_memory = self._memory // _MEMORY_SHARES // (2 * stride_for(length) + Probe.SIZE)
        return min(in_memory, (1 << self._max_slot_bits) // 2)

    def rebuild(
        self, scratch: Scratch, target_size: int, length: int, is_splitting: bool = False
    ) -> Iterator[None]:
        """Drop the dead probes, make room for `length` rows, and perhaps split the shallowest.

        Splitting stops at twice the target size. There is then room for as many probes again, which
        the threads may add as they share their work. The queue stays as it was until the last step.
        """
        most = self.max_size(length)
        if self.size > most:
            raise QueueDoesNotFit
        size = max(min(2 * target_size, self.size + _MAX_GROWTH, most), self.size)
        depth = self.depth if is_splitting else _NO_DEPTH
        self._make_room_for_visits(size)
        source = self.record
        target = self._take_spare(min(max(4 * target_size, size), most), stride_for(length))
        remaining = self.size
        for start in range(0, source.count, _SPLIT_AT_ONCE):
            stop = min(start + _SPLIT_AT_ONCE, source.count)
            arguments = source, start, stop, remaining, depth, target, size
            remaining = self._split_probes(self._plan, self.visits, scratch, *arguments)
            yield
        self.record, self._spare = target, source
        self.size, self.depth = target.count, target.least_depth

    def _take_spare(self, capacity: int, stride: int) -> Probes:
        """Return an empty record, reusing the memory of the one before last if that suits."""
        spare, self._spare = self._spare, None
        if not spare or spare.stride != stride or len(spare.probes) < capacity:
            del spare  # Its memory is freed before more is allocated.
            spare = new_probes(capacity, stride)
        spare.update(count=0, capacity=capacity, least_depth=_NO_DEPTH)
        return spare

    def _make_room_for_visits(self, count: int) -> None:
        """Start a new table if so many more states would make this one over half full."""
        visits = self.visits
        if 2 * (visits.used + count) > 1 << visits.slot_bits:
            wanted = max(visits.slot_bits + 1, (4 * count).bit_length(), _MIN_SLOT_BITS)
            visits.update(slot_bits=min(wanted, self._max_slot_bits), used=0)
            visits.slots = zeros(U16, 1)  # The old table is freed first.
            visits.slots = zeros(U16, self._plan.history + 2 << visits.slot_bits)

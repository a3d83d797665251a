"""Generating the kernel for the first half of a generation, which sums each cell's neighbourhood.

`plan` explains the sums, and `layout` the scratch memory. The kernel goes down a band of rows, and
does the following for each row that it reads:

1. It extends each source by that row, which has been unpacked into the line of cells.
2. It unpacks the following row.
3. It works out the address that each tap reads from, because the ring buffers have moved on.
4. It sums the row that lies `radius` above, whose neighbours have now all been read, and sets a bit
   for each of that row's cells that is born or survives.
"""

from functools import reduce
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import INT64, Int, Vector
from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import Intervals, sum_range
from conwaylab.engines.range import layout
from conwaylab.engines.range.layout import CHUNK, PairAddresses, RangeJob, TapLocation, TapPair
from conwaylab.engines.range.plan import ALONG_ROWS, SIGNALS

_PAIRS_PER_GROUP = 4  # The addresses of this many pairs fit in registers.
_ONE_IN_EACH_BYTE = 0x0101010101010101
_BYTE = ir.IntType(8)
_CHUNK_OF_BYTES = ir.VectorType(_BYTE, CHUNK)

_LoadedPair = tuple[Int, Int, Vector | None]  # two addresses, and a weight unless all weights are 1


def write(rule: Rule, target: Target) -> Any:
    """Return the IR of kernel(job, scratch, top, start, stop), which works on a band of rows.

    `top` is the band's first row. The kernel reads the rows in range(start, stop), counted from
    `radius` rows above `top`. The scratch carries over from call to call, so a band can pause.
    """
    return _SumWriter(rule, target).write()


class _SumWriter:
    """This class emits the summing kernel. Each lane of a vector holds a number for one cell."""

    def __init__(self, rule: Rule, target: Target) -> None:
        assert rule.weighted_sum
        self.weighted_sum, self.radius, self.planes = rule.weighted_sum, rule.radius, rule.planes
        self.layout = layout.layout_for(rule)
        self.plan = self.layout.plan
        self.lane_bytes = self.plan.lane_bytes
        self.lanes = max(target.vector_bytes // self.lane_bytes, 8)
        self.code = code = KernelBuilder(target, 5, 8 * self.lane_bytes, self.lanes)
        self.job = code.load_fields(RangeJob, code.arguments[0])
        self.scratch = code.arguments[1]
        self.pair_addresses = self._line(self.layout.lines)
        width, margin = self.job.width, self.layout.margin
        # The row is aligned rather than its margin, because a store that crosses two cache lines
        # costs more than a load that does.
        self.cell_line = self._line(layout.CELL_LINE) + (CHUNK + -margin % CHUNK)
        # On a torus, whole copies of the row fill the margins. The first may start before the line.
        copies_before = (width + margin - 1) // width
        self.first_copy = copies_before * width * self.job.wraps_x * -1 + margin

    def _line(self, number: Int | int) -> Int:
        """Return the address of a line of the scratch."""
        pitch: Int = self.job.line_pitch
        return self.scratch + pitch * number

    def write(self) -> Any:
        """Emit the loop that reads each row and sums the row above it by one radius."""
        code = self.code
        top, start, stop = code.arguments[2:]
        with code.if_then(start.equals(0)):
            with code.loop(self.scratch, self.pair_addresses, CHUNK) as each:
                code.store(_CHUNK_OF_BYTES(None), each.index)
            self._unpack_row(top - self.radius)
        with code.loop(start, stop) as rows_read:
            y = top + rows_read.index - 2 * self.radius  # the row to sum
            slot = rows_read.index % self.layout.ring_lines
            self._extend_sources(slot)
            # The next row is unpacked well ahead, or its loads would have to wait for these stores.
            self._unpack_row(y + self.radius + 1)
            self._locate_taps(slot)
            with code.builder.if_else(y.compare_signed(">=", top).value) as (in_band, above_band):
                with in_band:
                    self._sum_row(rows_read.index, y)
                with above_band:
                    if self.plan.lag:  # Later sums build on this one.
                        self._sum_row(rows_read.index, None)
        return code.finish()

    def _unpack_row(self, y: Int) -> None:
        """Emit code that fills the line of cells from row y, which may lie outside the area."""
        code, job, margin = self.code, self.job, self.layout.margin

        def row_outside() -> list[Int]:
            wrapped = job.cells + (y + job.height * self.radius) % job.height * job.pitch
            return [wrapped.where(job.wraps_y.differs_from(0), job.empty_row)]

        # The comparison is unsigned, so it is false for a negative row too.
        (row,) = code.branch(y < job.height, lambda: [job.cells + y * job.pitch], row_outside)
        length = job.width + 2 * margin
        end = length.where(job.wraps_x.differs_from(0), margin + 1)
        with code.loop(self.first_copy, end, job.width) as copy:
            first = (copy.index * -1).signed_max(0) & -CHUNK
            last = job.width.signed_min(length - copy.index)
            with code.loop(first, last, CHUNK) as x:
                states = self._load_states(row + (x.index >> 3))
                code.store(states, self.cell_line + copy.index, x.index)

    def _load_states(self, address: Int) -> Vector:
        """Return a byte for each of CHUNK cells of the bitmap, as `bitmap.join_planes` does.

        Unless some dying state has a signal, only plane 0 is read, and dying cells come out as 0.
        """
        builder = self.code.builder
        count = self.planes if any(self.weighted_sum.signals[2:]) else 1
        planes = self._load_planes(address, CHUNK, count)

        def bytes_where(bits: Any, value: int) -> Vector:
            flags = builder.bitcast(bits, ir.VectorType(ir.IntType(1), CHUNK))
            return builder.select(flags, _CHUNK_OF_BYTES([value] * CHUNK), _CHUNK_OF_BYTES(None))

        # Every state but 0 is one more than the number in its higher planes.
        ones = bytes_where(reduce(builder.or_, planes), 1)
        higher = (bytes_where(plane, 1 << bit) for bit, plane in enumerate(planes[1:]))
        return reduce(builder.add, higher, ones)

    def _load_planes(self, address: Int, cells: int, count: int) -> list[Any]:
        """Return the first `count` planes of some cells, each as an integer of `cells` bits."""
        kind = ir.IntType(cells)
        return [self.code.load(address, self.job.plane_pitch * n, kind) for n in range(count)]

    def _extend_sources(self, slot: Int) -> None:
        """Emit code that fills this slot of each source's ring buffer from the line of cells."""
        code, builder, ring_lines = self.code, self.code.builder, self.layout.ring_lines
        rings = range(self.layout.first_ring, self.layout.lines, ring_lines)
        previous_slot = code.convert(ring_lines - 1).where(slot.equals(0), slot - 1)
        lines = [(self._line(slot + ring), self._line(previous_slot + ring)) for ring in rings]
        length = self.job.width + 2 * self.layout.margin
        # The loop carries the total of the row so far, in every lane.
        with code.loop(0, length, self.lanes, [code.constant(0)]) as x:
            signals = self._load_signals(x.index)
            offset = x.index * self.lane_bytes
            for source, (line, above) in zip(self.plan.sources, lines, strict=True):
                if source == SIGNALS:
                    values = signals
                elif source == ALONG_ROWS:
                    sums = self._prefix_sums(signals)
                    values = builder.add(sums, x.carried[0])
                    total = code.shuffle(sums, sums, [self.lanes - 1] * self.lanes)
                    x.carried = [builder.add(x.carried[0], total)]
                else:
                    diagonal = code.load(above, offset - source[0] * self.lane_bytes)
                    values = builder.add(signals, diagonal)
                code.store(values, line, offset)

    def _load_signals(self, x: Int) -> Vector:
        """Return the signals of one vector of cells, from position x in the line of cells."""
        code, builder = self.code, self.code.builder
        states = code.load(self.cell_line, x, ir.VectorType(_BYTE, self.lanes))
        if self.weighted_sum.signals[1] == 1 and not any(self.weighted_sum.signals[2:]):
            return builder.zext(states, code.vector)
        signals = code.constant(0)
        for state, signal in enumerate(self.weighted_sum.signals):
            if signal:
                has_state = builder.icmp_unsigned("==", states, states.type([state] * self.lanes))
                signals = builder.select(has_state, code.constant(signal), signals)
        return signals

    def _prefix_sums(self, values: Vector) -> Vector:
        """Return a vector in which each lane is the sum of that lane and all those before it.

        Each step doubles the number of lanes that are summed. The first steps stay within each
        64-bit word, where shifts are cheap. The others add the total of one block to the next.
        """
        code, lanes = self.code, self.lanes
        word_lanes = 8 // self.lane_bytes
        steps = [1 << n for n in range(lanes.bit_length() - 1)]
        if self.lane_bytes == 1 and min(self.weighted_sum.signals) >= 0:
            # One multiplication does three steps, since no eight signals carry out of a byte.
            words = ir.VectorType(INT64, lanes // 8)
            sums = code.builder.mul(code.builder.bitcast(values, words), words(_ONE_IN_EACH_BYTE))
            values = code.builder.bitcast(sums, code.vector)
            del steps[:3]
        for step in steps:
            # The index `lanes` picks a zero.
            if step < word_lanes:
                indexes = [n - step if n % word_lanes >= step else lanes for n in range(lanes)]
            else:
                indexes = [n - n % step - 1 if n & step else lanes for n in range(lanes)]
            values = code.builder.add(values, code.shuffle(values, code.constant(0), indexes))
        return values

    def _locate_taps(self, slot: Int) -> None:
        """Emit code that fills in the PairAddresses, given the ring slot of the newest row."""
        code, ring_lines = self.code, self.layout.ring_lines
        with code.loop(0, self.layout.pair_count) as pair:
            taps = code.load_fields(TapPair, self.job.pairs + pair.index * TapPair.SIZE).taps
            for n, side in enumerate(("plus", "minus")):
                tap = code.load_fields(TapLocation, taps + n * TapLocation.SIZE)
                row = (slot + ring_lines).where(slot.compare_signed("<", tap.age), slot) - tap.age
                line = tap.ring.where(tap.ring.equals(layout.ZERO_LINE), tap.ring + row)
                addresses = self.pair_addresses + pair.index * PairAddresses.SIZE
                code.store_fields(PairAddresses, addresses, **{side: self._line(line) + tap.byte})

    def _sum_row(self, rows_read: Int, y: Int | None) -> None:
        """Emit code that sums a row and, unless y is None, stores which of its cells live next.

        The pairs are added in groups, each along the whole row, so that memory is read in order.
        The last group is added in the same loop that applies the rule.
        """
        code, job, lag = self.code, self.job, self.plan.lag
        size, lines_per_sum = PairAddresses.SIZE, max(lag, 1)
        unfinished = []  # each sum's line, and its last group of pairs
        start = 0
        for n, pairs in enumerate(self.plan.sums):
            first_line = layout.FIRST_SUM_LINE + n * lines_per_sum
            line = self._line((rows_read & (lines_per_sum - 1)) + first_line)
            last_group = start + max(len(pairs) - 1, 0) // _PAIRS_PER_GROUP * _PAIRS_PER_GROUP
            with code.loop(size * start, size * last_group, size * _PAIRS_PER_GROUP) as first:
                group = [self._load_pair(first.index + size * k) for k in range(_PAIRS_PER_GROUP)]
                with code.loop(0, job.width * self.lane_bytes, self.lanes * self.lane_bytes) as at:
                    code.store(self._add_pairs(line, group, at.index), line, at.index)
            start += len(pairs)
            unfinished.append((line, [self._load_pair(size * k) for k in range(last_group, start)]))
        if y is not None:
            cells, next_alive = job.cells + y * job.pitch, job.next_alive + y * job.pitch
        with code.loop(0, job.width, self.lanes) as x:
            offset = x.index * self.lane_bytes
            sums = [self._add_pairs(line, group, offset) for line, group in unfinished]
            for (line, _), total in zip(unfinished, sums, strict=True):
                code.store(total if lag else code.constant(0), line, offset)
            if y is not None:
                planes = self._load_planes(cells + (x.index >> 3), self.lanes, self.planes)
                alive = self._apply_rule(self._choose_sums(sums, y), planes)
                code.store(alive, next_alive, x.index >> 3)

    def _load_pair(self, offset: Int | int) -> _LoadedPair:
        """Return the pair that has this byte offset in the array of PairAddresses."""
        code, weight = self.code, None
        if any(pair_weight != 1 for _, _, pair_weight in self.plan.pairs):
            pair = self.job.pairs + offset * (TapPair.SIZE // PairAddresses.SIZE)
            weight = code.broadcast(code.load_fields(TapPair, pair).weight)
        addresses = code.load_fields(PairAddresses, self.pair_addresses + offset)
        return addresses.plus, addresses.minus, weight

    def _add_pairs(self, line: Int, pairs: list[_LoadedPair], offset: Int) -> Vector:
        """Return the vector at an offset in a line of sums, plus these pairs at that offset."""
        code, builder = self.code, self.code.builder
        total = code.load(line, offset)
        for plus, minus, weight in pairs:
            term = builder.sub(code.load(plus, offset), code.load(minus, offset))
            total = builder.add(total, builder.mul(term, weight) if weight else term)
        return total

    def _choose_sums(self, sums: list[Vector], y: Int) -> Vector:
        """Return each cell's own sum. On a triangular grid, the cells alternate between two."""
        if len(sums) == 1:
            return sums[0]
        code = self.code
        alternating = [n + n % 2 * self.lanes for n in range(self.lanes)]
        even_row = code.shuffle(sums[0], sums[1], alternating)
        odd_row = code.shuffle(sums[1], sums[0], alternating)
        is_even = ((y + self.job.row_parity) & 1).equals(0)
        return code.builder.select(is_even.value, even_row, odd_row)

    def _apply_rule(self, sums: Vector, planes: list[Any]) -> Any:
        """Return an integer with a bit for each lane, set if that cell is born or survives."""
        builder = self.code.builder

        def apply_phase(conditions: tuple[Intervals, Intervals]) -> list[Vector]:
            born, survives = (self._in_spans(sums, spans) for spans in conditions)
            empty = builder.not_(reduce(builder.or_, planes))
            return [builder.or_(builder.and_(empty, born), builder.and_(planes[0], survives))]

        phases = list(zip(self.weighted_sum.births, self.weighted_sum.survivals, strict=True))
        return self.code.branch_on_phase(self.job.phase.equals(0), phases, apply_phase)[0]

    def _in_spans(self, sums: Vector, spans: Intervals) -> Any:
        """Return an integer with a bit for each lane, set if that sum is in one of the spans."""
        code, builder = self.code, self.code.builder
        lowest, highest = sum_range(self.weighted_sum.weights[0], self.weighted_sum.signals)
        flags = ir.VectorType(ir.IntType(1), self.lanes)(None)
        for first, last in spans:
            first, last = max(first, lowest), min(last, highest)
            if first <= last:
                # A sum below `first` wraps round, so one unsigned comparison tests both ends.
                excess = builder.sub(sums, code.constant(first))
                is_within = builder.icmp_unsigned("<=", excess, code.constant(last - first))
                flags = builder.or_(flags, is_within)
        return builder.bitcast(flags, ir.IntType(self.lanes))

"""The first half of a generation: summing round each cell, to say which are in state 1 next."""

from functools import reduce
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import INT64, Int, Vector
from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import Spans, sum_range
from conwaylab.engines.range.layout import (
    CELL_LINE,
    CHUNK,
    FIRST_SUM_LINE,
    ZERO_LINE,
    PairAddresses,
    RangeJob,
    TapLocation,
    TapPair,
    layout_for,
)
from conwaylab.engines.range.plan import ALONG_ROWS, SIGNALS, plan_for

_BYTE = ir.IntType(8)
_FEW = 4  # pairs, whose addresses fit in registers
_EACH_BYTE = 0x0101010101010101
_CHUNK = ir.VectorType(_BYTE, CHUNK)


def write(rule: Rule, target: Target) -> Any:
    """kernel(job, scratch, a band's first row, from, to), for some of the band's turns.

    A turn takes in one row and, once there are enough, judges the row `radius` above it. Turn 0
    takes the first row that the band can see, and the scratch carries on from call to call.
    """
    return _Writer(rule, target).write()


class _Writer:
    def __init__(self, rule: Rule, target: Target) -> None:
        assert rule.tally
        self.tally, self.radius, self.planes = rule.tally, rule.radius, rule.planes
        self.plan, self.layout = plan_for(rule), layout_for(rule)
        self.size = self.plan.lane_bytes
        self.lanes = max(target.vector_bytes // self.size, 8)
        self.code = code = KernelBuilder(target, 5, 8 * self.size, self.lanes)
        self.job = code.load_fields(RangeJob, code.arguments[0])
        self.scratch, self.bytes = code.arguments[1], ir.VectorType(_BYTE, self.lanes)
        self.addresses = self._line(self.layout.lines)
        # The row itself is aligned, since a load across two cache lines costs less than a store.
        self.cell_line = self._line(CELL_LINE) + (CHUNK + -self.layout.margin % CHUNK)
        width, margin = self.job.width, self.layout.margin
        self.first_copy = (width + margin - 1) // width * width * self.job.wraps_x * -1 + margin

    def _line(self, number: Int | int) -> Int:
        pitch: Int = self.job.line
        return self.scratch + pitch * number

    def write(self) -> Any:
        code, builder = self.code, self.code.builder
        first_row, start, stop = code.arguments[2:]
        with code.if_then(start.equals(0)):
            with code.loop(self.scratch, self.addresses, CHUNK) as each:
                code.store(_CHUNK(None), each.index)
            self._stage(first_row - self.radius)
        with code.loop(start, stop) as turn:
            y, slot = first_row + turn.index - 2 * self.radius, turn.index % self.layout.depth
            self._extend_sources(slot)
            self._stage(y + self.radius + 1)  # well ahead, or the loads would wait for these stores
            self._aim(slot)
            is_in_band = y.compare_signed(">=", first_row)
            with builder.if_else(is_in_band.value) as (in_the_band, above_it):
                with in_the_band:
                    self._sum_row(turn.index, y)
                with above_it:
                    if self.plan.stride:
                        self._sum_row(turn.index, None)
        return code.finish()

    def _stage(self, y: Int) -> None:
        """Spell a row out on the line of cells, as often as a torus needs to fill the margins."""
        code, job, margin = self.code, self.job, self.layout.margin

        def beyond() -> list[Int]:
            wrapped = job.cells + (y + job.height * self.radius) % job.height * job.pitch
            return [wrapped.where(job.wraps_y.differs_from(0), job.empty_row)]

        (row,) = code.branch(y < job.height, lambda: [job.cells + y * job.pitch], beyond)
        length, line = job.width + 2 * margin, self.cell_line
        end = length.where(job.wraps_x.differs_from(0), margin + 1)
        with code.loop(self.first_copy, end, job.width) as copy:
            first = (copy.index * -1).signed_max(0) & -CHUNK
            last = job.width.signed_min(length - copy.index)
            with code.loop(first, last, CHUNK) as x:
                code.store(self._states(row + (x.index >> 3)), line + copy.index, x.index)

    def _states(self, word: Int) -> Vector:
        """As `bitmap.join_planes`, but with 0 for dying cells unless any of those count."""
        builder, flags = self.code.builder, ir.VectorType(ir.IntType(1), CHUNK)
        planes = self._planes(word, 64, self.planes if any(self.tally.signals[2:]) else 1)
        parts = [reduce(builder.or_, planes), *planes[1:]]
        values = (
            builder.select(
                builder.bitcast(bits, flags), _CHUNK([1 << max(n - 1, 0)] * CHUNK), _CHUNK(None)
            )
            for n, bits in enumerate(parts)
        )
        return reduce(builder.add, values)

    def _planes(self, place: Int, cells: int, count: int) -> list[Any]:
        kind = ir.IntType(cells)
        return [self.code.load(place, self.job.plane_pitch * n, kind) for n in range(count)]

    def _extend_sources(self, slot: Int) -> None:
        code, builder, layout = self.code, self.code.builder, self.layout
        rings = [layout.first_ring + n * layout.depth for n in range(len(self.plan.sources))]
        older = code.convert(layout.depth - 1).where(slot.equals(0), slot - 1)
        lines = [(self._line(slot + ring), self._line(older + ring)) for ring in rings]
        cells, length = self.cell_line, self.job.width + 2 * layout.margin
        with code.loop(0, length, self.lanes, [code.constant(0)]) as x:
            signals, at = self._signals(code.load(cells, x.index, self.bytes)), x.index * self.size
            for source, (line, above) in zip(self.plan.sources, lines, strict=True):
                if source == SIGNALS:
                    values = signals
                elif source == ALONG_ROWS:
                    own = self._running_sums(signals)
                    values = builder.add(own, x.carried[0])
                    total = code.shuffle(own, own, [self.lanes - 1] * self.lanes)
                    x.carried = [builder.add(x.carried[0], total)]
                else:
                    values = builder.add(signals, code.load(above, at - source[0] * self.size))
                code.store(values, line, at)

    def _signals(self, states: Vector) -> Vector:
        code, builder = self.code, self.code.builder
        if self.tally.signals[1] == 1 and not any(self.tally.signals[2:]):
            return builder.zext(states, code.vector)
        signals = code.constant(0)
        for state, signal in enumerate(self.tally.signals):
            if signal:
                is_it = builder.icmp_unsigned("==", states, self.bytes([state] * self.lanes))
                signals = builder.select(is_it, code.constant(signal), signals)
        return signals

    def _running_sums(self, values: Vector) -> Vector:
        """First within each word, where shifts are cheap, and then from word to word."""
        code, lanes, word = self.code, self.lanes, 8 // self.size
        steps = [1 << n for n in range(lanes.bit_length() - 1)]
        if self.size == 1 and min(self.tally.signals) >= 0:
            # One product sums within each word, since no eight signals carry out of a byte.
            words = ir.VectorType(INT64, lanes // 8)
            product = code.builder.mul(code.builder.bitcast(values, words), words(_EACH_BYTE))
            values, steps = code.builder.bitcast(product, code.vector), steps[3:]
        for step in steps:
            if step < word:
                picks = [n - step if n % word >= step else lanes for n in range(lanes)]
            else:
                picks = [n - n % step - 1 if n & step else lanes for n in range(lanes)]
            values = code.builder.add(values, code.shuffle(values, code.constant(0), picks))
        return values

    def _aim(self, slot: Int) -> None:
        """Work out where each tap reads from in this turn."""
        code, depth = self.code, self.layout.depth
        with code.loop(0, len(self.layout.pairs)) as pair:
            taps = code.load_fields(TapPair, self.job.pairs + pair.index * TapPair.SIZE).taps
            for n, side in enumerate(("plus", "minus")):
                tap = code.load_fields(TapLocation, taps + n * TapLocation.SIZE)
                row = (slot + depth).where(slot.compare_signed("<", tap.age), slot) - tap.age
                line = tap.ring.where(tap.ring.equals(ZERO_LINE), tap.ring + row)
                addresses = self.addresses + pair.index * PairAddresses.SIZE
                code.store_fields(PairAddresses, addresses, **{side: self._line(line) + tap.byte})

    def _sum_row(self, turn: Int, y: Int | None) -> None:
        """Pairs are added a few at a time, each along the whole row, so that memory is read in
        order. The last few are added as the cells are judged.
        """
        code, job, stride = self.code, self.job, self.plan.stride
        lines, last_pairs, start = [], [], 0
        size = PairAddresses.SIZE
        for n, pairs in enumerate(self.plan.sums):
            lines.append(
                self._line((turn & max(stride - 1, 0)) + FIRST_SUM_LINE + n * max(stride, 1))
            )
            rest, stop = start + max(len(pairs) - 1, 0) // _FEW * _FEW, start + len(pairs)
            with code.loop(size * start, size * rest, size * _FEW) as group:
                some = [self._pair(group.index + size * each) for each in range(_FEW)]
                with code.loop(0, job.width * self.size, self.lanes * self.size) as at:
                    code.store(self._sum(lines[-1], some, at.index), lines[-1], at.index)
            last_pairs.append([self._pair(size * each) for each in range(rest, stop)])
            start = stop
        if y:
            cells, verdicts = job.cells + y * job.pitch, job.verdicts + y * job.pitch
        with code.loop(0, job.width, self.lanes) as x:
            place = x.index * self.size
            sums = [
                self._sum(line, few, place) for line, few in zip(lines, last_pairs, strict=True)
            ]
            for line, total in zip(lines, sums, strict=True):
                code.store(total if stride else code.constant(0), line, place)
            if y:
                planes = self._planes(cells + (x.index >> 3), self.lanes, self.planes)
                code.store(self._lives(self._own_sums(sums, y), planes), verdicts, x.index >> 3)

    def _pair(self, place: Int | int) -> tuple[Int, Int, Vector | None]:
        """The addresses at this place, and their weight unless all are 1."""
        code, weight = self.code, None
        if any(size != 1 for _, _, size in self.plan.pairs):
            pair = self.job.pairs + place * (TapPair.SIZE // PairAddresses.SIZE)
            weight = code.broadcast(code.load_fields(TapPair, pair).weight)
        addresses = code.load_fields(PairAddresses, self.addresses + place)
        return addresses.plus, addresses.minus, weight

    def _sum(self, line: Int, pairs: list[tuple[Int, Int, Vector | None]], at: Int) -> Vector:
        code, builder = self.code, self.code.builder
        total = code.load(line, at)
        for plus, minus, weight in pairs:
            term = builder.sub(code.load(plus, at), code.load(minus, at))
            total = builder.add(total, builder.mul(term, weight) if weight else term)
        return total

    def _own_sums(self, sums: list[Vector], y: Int) -> Vector:
        """On triangles, cells take the two sums by turns."""
        if len(sums) == 1:
            return sums[0]
        picks = [n + n % 2 * self.lanes for n in range(self.lanes)]
        even, odd = (
            self.code.shuffle(first, second, picks) for first, second in (sums, sums[::-1])
        )
        return self.code.builder.select((y + self.job.parity & 1).equals(0).value, even, odd)

    def _lives(self, sums: Vector, planes: list[Any]) -> Any:
        """A bit for each lane."""
        builder = self.code.builder

        def under(births_and_survivals: tuple[Spans, Spans]) -> list[Vector]:
            born, survives = (
                builder.bitcast(self._within(sums, spans), planes[0].type)
                for spans in births_and_survivals
            )
            empty = builder.not_(reduce(builder.or_, planes))
            return [builder.or_(builder.and_(empty, born), builder.and_(planes[0], survives))]

        phases = list(zip(self.tally.births, self.tally.survivals, strict=True))
        return self.code.branch_on_phase(self.job.phase.equals(0), phases, under)[0]

    def _within(self, sums: Vector, spans: Spans) -> Vector:
        code, builder = self.code, self.code.builder
        lowest, highest = sum_range(self.tally.weights[0], self.tally.signals)
        possible = ((max(first, lowest), min(last, highest)) for first, last in spans)
        tests = (
            builder.icmp_unsigned(
                "<=", builder.sub(sums, code.constant(first)), code.constant(last - first)
            )
            for first, last in possible
            if first <= last
        )
        return reduce(builder.or_, tests, ir.VectorType(ir.IntType(1), self.lanes)(None))

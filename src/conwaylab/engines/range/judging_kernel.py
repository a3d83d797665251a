"""The first half of a generation: summing round each cell, to say which are in state 1 next."""

from functools import partial, reduce
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.emitter import Emitter
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import Int, Vector
from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import Spans, sum_range
from conwaylab.engines.range.layout import (
    CELL_LINE,
    CHUNK,
    FIRST_SUM_LINE,
    PAIR_WORDS,
    TAP_WORDS,
    ZERO_LINE,
    Job,
    layout_for,
)
from conwaylab.engines.range.plan import ALONG_ROWS, SIGNALS, plan_for

_BYTE = ir.IntType(8)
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
        self.tally, self.radius = rule.tally, rule.radius
        self.plan, self.layout = plan_for(rule), layout_for(rule)
        self.size = self.plan.lane_bytes
        self.lanes = max(target.vector_bytes // self.size, 8)
        self.code = code = Emitter(target, 5, 8 * self.size, self.lanes)
        self.job = Job(*code.load_ints(code.arguments[0], len(Job._fields)))
        self.scratch, self.bytes = code.arguments[1], ir.VectorType(_BYTE, self.lanes)
        self.addresses = self._line(self.layout.lines)

    def _line(self, number: Int | int) -> Int:
        return self.scratch + self.job.line * number

    def write(self) -> Any:
        code, builder = self.code, self.code.builder
        first_row, start, stop = code.arguments[2:]
        with builder.if_then(start.compare("==", 0)):
            with code.loop(self.scratch, self.addresses, CHUNK) as each:
                code.store(_CHUNK(None), each.index)
        with code.loop(start, stop) as turn:
            y, slot = first_row + turn.index - 2 * self.radius, turn.index % self.layout.depth
            self._stage(y + self.radius)
            self._extend_sources(slot)
            self._aim(slot)
            with builder.if_else(y.compare(">=", first_row)) as (in_the_band, above_it):
                with in_the_band:
                    self._sum_row(turn.index, y)
                with above_it:
                    if self.plan.stride:
                        self._sum_row(turn.index, None)
        return code.finish()

    def _stage(self, y: Int) -> None:
        """Copy a row to the line of cells, as often as a torus needs to fill the margins."""
        code, job, margin = self.code, self.job, self.layout.margin
        wrapped = (y + job.height * self.radius) % job.height
        is_there = code.builder.or_(job.wraps_y.compare("!=", 0), wrapped.compare("==", y))
        row = code.choose(is_there, job.cells + wrapped * job.pitch, job.empty_row)
        lead = (job.width + margin - 1) // job.width * job.width * job.wraps_x
        length, line = job.width + 2 * margin, self._line(CELL_LINE)
        end = code.choose(job.wraps_x.compare("!=", 0), length, margin + 1)
        with code.loop(lead * -1 + margin, end, job.width) as copy:
            first, last = code.most(copy.index * -1, 0), code.least(job.width, length - copy.index)
            with code.loop(first, last, CHUNK) as x:
                code.store(code.load(row, x.index, _CHUNK), line + copy.index, x.index)

    def _extend_sources(self, slot: Int) -> None:
        code, builder, layout = self.code, self.code.builder, self.layout
        rings = [layout.first_ring + n * layout.depth for n in range(len(self.plan.sources))]
        older = code.choose(slot.compare("==", 0), layout.depth - 1, slot - 1)
        lines = [(self._line(slot + ring), self._line(older + ring)) for ring in rings]
        cells, length = self._line(CELL_LINE), self.job.width + 2 * layout.margin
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
        if self.tally.signals == (0, 1):
            return builder.zext(states, code.vector)
        signals = code.constant(0)
        for state, signal in enumerate(self.tally.signals):
            if signal:
                signals = builder.select(self._is(states, state), code.constant(signal), signals)
        return signals

    def _is(self, states: Vector, state: int) -> Vector:
        return self.code.builder.icmp_unsigned("==", states, self.bytes([state] * self.lanes))

    def _running_sums(self, values: Vector) -> Vector:
        """First within each 16 bytes, where shifts are cheap, and then from block to block."""
        code, lanes, block = self.code, self.lanes, 16 // self.size
        for step in (1 << n for n in range(lanes.bit_length() - 1)):
            if step < block:
                picks = [n - step if n % block >= step else lanes for n in range(lanes)]
            else:
                picks = [n - n % step - 1 if n & step else lanes for n in range(lanes)]
            values = code.builder.add(values, code.shuffle(values, code.constant(0), picks))
        return values

    def _aim(self, slot: Int) -> None:
        """Work out where each tap reads from in this turn."""
        code, depth = self.code, self.layout.depth
        with code.loop(0, len(self.layout.pairs)) as pair:
            for side in range(2):
                tap = self.job.pairs + (pair.index * PAIR_WORDS + side * TAP_WORDS) * 8
                ring, age, byte = code.load_ints(tap, TAP_WORDS)
                row = code.choose(slot.compare("<", age), slot + depth, slot) - age
                line = code.choose(ring.compare("==", ZERO_LINE), ring, ring + row)
                code.store_int(self._line(line) + byte, self.addresses, pair.index * 16 + 8 * side)

    def _sum_row(self, turn: Int, y: Int | None) -> None:
        code, job, stride = self.code, self.job, self.plan.stride
        kept = [
            self._line((turn & max(stride - 1, 0)) + FIRST_SUM_LINE + n * stride)
            for n in range(len(self.plan.sums))
        ]
        if y:
            cells, verdicts = job.cells + y * job.pitch, job.verdicts + y * job.verdict_pitch
        with code.loop(0, job.width, self.lanes) as x:
            at, first, sums = x.index * self.size, 0, []
            for line, pairs in zip(kept, self.plan.sums, strict=True):
                total = code.load(line, at) if stride else code.constant(0)
                sums.append(self._plus_pairs(total, range(first, first := first + len(pairs)), at))
                if stride:
                    code.store(sums[-1], line, at)
            if y:
                lives = self._lives(self._own_sums(sums, y), code.load(cells, x.index, self.bytes))
                bits = code.builder.bitcast(lives, ir.IntType(self.lanes))
                code.store(bits, verdicts, x.index >> 3)

    def _plus_pairs(self, total: Vector, pairs: range, at: Int) -> Vector:
        code, builder = self.code, self.code.builder
        is_weighted = any(weight != 1 for _, _, weight in self.plan.pairs)
        with code.loop(16 * pairs.start, 16 * pairs.stop, 16, [total]) as pair:
            plus, minus = code.load_ints(self.addresses + pair.index, 2)
            term = builder.sub(code.load(plus, at), code.load(minus, at))
            if is_weighted:
                place = pair.index * (PAIR_WORDS // 2) + 16 * TAP_WORDS
                weight = code.load(self.job.pairs, place, code.vector.element)
                term = builder.mul(term, code.broadcast(weight))
            pair.carried = [builder.add(pair.carried[0], term)]
        return pair.carried[0]

    def _own_sums(self, sums: list[Vector], y: Int) -> Vector:
        """On triangles, cells take the two sums by turns."""
        if len(sums) == 1:
            return sums[0]
        picks = [n + n % 2 * self.lanes for n in range(self.lanes)]
        even, odd = (self.code.shuffle(*order, picks) for order in (sums, sums[::-1]))
        return self.code.builder.select((y + self.job.parity & 1).compare("==", 0), even, odd)

    def _lives(self, sums: Vector, states: Vector) -> Vector:
        builder = self.code.builder

        def under(births: Spans, survivals: Spans) -> list[Vector]:
            born = builder.and_(self._is(states, 0), self._within(sums, births))
            survives = builder.and_(self._is(states, 1), self._within(sums, survivals))
            return [builder.or_(born, survives)]

        phases = zip(self.tally.births, self.tally.survivals, strict=True)
        even, *odd = (partial(under, *phase) for phase in phases)
        return (self.code.either(self.job.phase.compare("==", 0), even, *odd) if odd else even())[0]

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

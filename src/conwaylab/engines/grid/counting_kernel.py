"""The grid engine's loop for statistics: step one generation, count it, and so on.

Counting a vector's bits costs as much as stepping it. So vectors are first added up bit by bit, as
in Harley and Seal's method, and only the carries out of that sum are counted.
"""

from functools import reduce
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import INT64, Int, Vector, call_intrinsic
from conwaylab.compiler.logic.circuit import Circuit, Netlist
from conwaylab.core.rule import Rule
from conwaylab.engines.grid.layout import WORD_BYTES, GridJob
from conwaylab.engines.optional_methods import GenerationCounts

_DIGITS = 4  # of the running sum, which takes in 2**_DIGITS rows at a time


def write(rule: Rule, target: Target, masked: bool, tall: bool) -> Any:
    """kernel(step, job, generations, counts, column masks, row masks).

    `step` is the stepping kernel, and its `job` is of one generation. `counts` gets a
    GenerationCounts after each. With `masked` only the cells in both masks count, and with `tall` a
    row's mask is a whole vector instead of a word.
    """
    return _CountingWriter(rule, target, masked, tall).write()


def _adder(ternary: bool) -> Circuit:
    """From a sum's digits and 2**_DIGITS more wires, the new digits and then the carry."""
    net = Netlist(_DIGITS + (1 << _DIGITS), ternary)
    digits, column = list(range(_DIGITS)), list(range(_DIGITS, net.inputs))
    for place in range(_DIGITS):
        carries = []
        for first, second in zip(column[::2], column[1::2], strict=True):
            digits[place], carry = net.full_adder(first, second, digits[place])
            carries.append(carry)
        column = carries
    return net.finish([*digits, *column])


class _CountingWriter:
    def __init__(self, rule: Rule, target: Target, masked: bool, tall: bool) -> None:
        self.code = code = KernelBuilder(target, 6, 64, target.vector_bytes // 8)
        self.step, self.record, self.generations, self.counts, *self.masks = code.arguments
        self.job = code.load_fields(GridJob, self.record)
        self.masked, self.tall, self.adder = masked, tall, _adder(target.ternary)
        self.vector_bytes, self.row_bytes = target.vector_bytes, rule.planes * target.vector_bytes

    def write(self) -> Any:
        code, job, builder = self.code, self.job, self.code.builder
        with code.loop(0, self.generations, 1, [job.source, job.result]) as turn:
            before, after = turn.carried
            phase = job.phase + turn.index
            code.store_fields(GridJob, self.record, source=before, result=after, phase=phase)
            signature = ir.FunctionType(INT64, [INT64]).as_pointer()
            builder.call(builder.inttoptr(self.step.value, signature), [self.record.value])
            population, births = self._count(before, after)
            counts = self.counts + turn.index * GenerationCounts.SIZE
            code.store_fields(GenerationCounts, counts, population=population, births=births)
            turn.carried = [after, before]
        return code.finish()

    def _count(self, before: Int, after: Int) -> list[Int]:
        """Each of the two sums is its digits, and then a count in each lane."""
        code, job, size = self.code, self.job, _DIGITS + 1
        whole_groups = job.end_row & -(1 << _DIGITS)
        with code.loop(0, job.end_column, 1, [code.constant(0)] * (2 * size)) as column:
            # Backwards, since the last columns are still in the cache, and the first are next.
            x = job.end_column - column.index - 1
            grids = before + x * job.pitch, after + x * job.pitch
            with code.loop(0, whole_groups, 1 << _DIGITS, column.carried) as group:
                rows = [self._row(*grids, x, group.index, n) for n in range(1 << _DIGITS)]
                sums = group.carried[:size], group.carried[size:]
                group.carried = []
                for (*digits, total), vectors in zip(sums, zip(*rows, strict=True), strict=True):
                    *digits, carry = self.adder.run([*digits, *vectors], code.gate)
                    group.carried += [*digits, self._added(total, carry, _DIGITS)]
            with code.loop(whole_groups, job.end_row, 1, group.carried) as rest:
                for n, vector in enumerate(self._row(*grids, x, rest.index, 0), 1):
                    rest.carried[n * size - 1] = self._added(rest.carried[n * size - 1], vector, 0)
            column.carried = rest.carried
        totals = []
        for *digits, total in (column.carried[:size], column.carried[size:]):
            for place, digit in enumerate(digits):
                total = self._added(total, digit, place)
            name = f"llvm.vector.reduce.add.v{code.lanes}i64"
            totals.append(Int(code, call_intrinsic(code.builder, name, INT64, total)))
        return totals

    def _row(self, before: Int, after: Int, column: Int, first: Int, n: int) -> list[Vector]:
        """The live cells and the newborn ones, `n` rows down from the `first`."""
        code, builder = self.code, self.code.builder
        planes = range(n * self.row_bytes, (n + 1) * self.row_bytes, self.vector_bytes)
        old, live = (
            reduce(builder.or_, [code.load(grid + first * self.row_bytes, at) for at in planes])
            for grid in (before, after)
        )
        if self.masked:
            columns, rows = self.masks
            row = (
                code.load(rows, (first + n) * self.vector_bytes)
                if self.tall
                else code.broadcast(code.load_int(rows, (first + n) * WORD_BYTES))
            )
            live = reduce(builder.and_, [live, row, code.load(columns, column * self.vector_bytes)])
        return [live, builder.and_(live, builder.not_(old))]

    def _added(self, total: Vector, bits: Vector, place: int) -> Vector:
        return (Int(self.code, total) + (Int(self.code, bits).count_ones() << place)).value

"""Generating the grid engine's kernel for statistics, which steps and counts each generation.

A population count of one vector costs as much as stepping that vector. So 16 vectors at a time are
first added up bit by bit in a carry-save adder, and only the carries out of that sum are counted.
This is the Harley-Seal method.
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

_DIGITS = 4  # The running sum has this many bits, and takes in 2**_DIGITS rows at a time.


def write(rule: Rule, target: Target, masked: bool, wide_masks: bool) -> Any:
    """Return the IR of kernel(stepping kernel, job, generations, counts, column masks, row masks).

    The job must be a GridJob for one generation. The array `counts` gets a GenerationCounts after
    each step. With `masked`, only the cells in both masks are counted. With `wide_masks`, each
    row's mask is a whole vector instead of a 64-bit word.
    """
    return _CountingWriter(rule, target, masked, wide_masks).write()


def _carry_save_adder(ternary: bool) -> Circuit:
    """Return a circuit that adds 2**_DIGITS bits to a sum of _DIGITS bits.

    Its inputs are the sum's digits and then the new bits. Its outputs are the new digits and then
    the carry.
    """
    netlist = Netlist(_DIGITS + (1 << _DIGITS), ternary)
    digits = list(range(_DIGITS))
    addends = list(range(_DIGITS, netlist.inputs))
    for power in range(_DIGITS):
        carries = []
        for first, second in zip(addends[::2], addends[1::2], strict=True):
            digits[power], carry = netlist.full_adder(first, second, digits[power])
            carries.append(carry)
        addends = carries
    return netlist.finish([*digits, *addends])


class _CountingWriter:
    """This class emits the counting kernel for one rule and target."""

    def __init__(self, rule: Rule, target: Target, masked: bool, wide_masks: bool) -> None:
        self.code = code = KernelBuilder(target, 6, 64, target.vector_bytes // 8)
        self.job = code.load_fields(GridJob, code.arguments[1])
        self.masked = masked
        self.wide_masks = wide_masks
        self.adder = _carry_save_adder(target.ternary)
        self.vector_bytes = target.vector_bytes
        self.row_bytes = rule.planes * target.vector_bytes

    def write(self) -> Any:
        code, job, builder = self.code, self.job, self.code.builder
        step_kernel, job_address, generations, all_counts = code.arguments[:4]
        with code.loop(0, generations, 1, [job.source, job.result]) as generation:
            before, after = generation.carried
            phase = job.phase + generation.index
            code.store_fields(GridJob, job_address, source=before, result=after, phase=phase)
            signature = ir.FunctionType(INT64, [INT64]).as_pointer()
            builder.call(builder.inttoptr(step_kernel.value, signature), [job_address.value])
            population, births = self._count_generation(before, after)
            counts = all_counts + generation.index * GenerationCounts.SIZE
            code.store_fields(GenerationCounts, counts, population=population, births=births)
            generation.carried = [after, before]
        return code.finish()

    def _count_generation(self, before: Int, after: Int) -> list[Int]:
        """Emit code that counts the population and the births, and return those two numbers.

        The loops carry _DIGITS + 1 vectors for each count. They are the digits of the adder's sum,
        and then a running total in each 64-bit lane.
        """
        code, job = self.code, self.job
        size = _DIGITS + 1
        whole_groups = job.end_row & -(1 << _DIGITS)
        with code.loop(0, job.end_column, 1, [code.constant(0)] * (2 * size)) as column:
            # Go backwards, because the last columns are still in the cache, and the next step
            # starts with the first ones.
            x = job.end_column - column.index - 1
            grids = [before + x * job.pitch, after + x * job.pitch]
            with code.loop(0, whole_groups, 1 << _DIGITS, column.carried) as group:
                rows = [self._live_and_born(grids, x, group.index, n) for n in range(1 << _DIGITS)]
                sums = group.carried[:size], group.carried[size:]
                group.carried = []
                for (*digits, total), vectors in zip(sums, zip(*rows, strict=True), strict=True):
                    *digits, carry = self.adder.run([*digits, *vectors], code.gate)
                    group.carried += [*digits, self._add_popcount(total, carry, _DIGITS)]
            with code.loop(whole_groups, job.end_row, 1, group.carried) as leftover:
                for n, vector in enumerate(self._live_and_born(grids, x, leftover.index, 0), 1):
                    last = n * size - 1
                    leftover.carried[last] = self._add_popcount(leftover.carried[last], vector, 0)
            column.carried = leftover.carried
        totals = []
        for *digits, total in (column.carried[:size], column.carried[size:]):
            for power, digit in enumerate(digits):
                total = self._add_popcount(total, digit, power)
            name = f"llvm.vector.reduce.add.v{code.lanes}i64"
            totals.append(Int(code, call_intrinsic(code.builder, name, INT64, total)))
        return totals

    def _live_and_born(self, grids: list[Int], column: Int, first: Int, n: int) -> list[Vector]:
        """Return the live cells and the newborn cells of row `first + n` in a column.

        `grids` has the column's address before the step and after it.
        """
        code, builder = self.code, self.code.builder
        planes = range(n * self.row_bytes, (n + 1) * self.row_bytes, self.vector_bytes)
        old, live = (
            reduce(builder.or_, [code.load(grid + first * self.row_bytes, at) for at in planes])
            for grid in grids
        )
        if self.masked:
            columns, rows = code.arguments[4:]
            if self.wide_masks:
                row = code.load(rows, (first + n) * self.vector_bytes)
            else:
                row = code.broadcast(code.load_int(rows, (first + n) * WORD_BYTES))
            live = reduce(builder.and_, [live, row, code.load(columns, column * self.vector_bytes)])
        return [live, builder.and_(live, builder.not_(old))]

    def _add_popcount(self, total: Vector, bits: Vector, power: int) -> Vector:
        """Return `total` plus 2**power times the number of set bits in each lane of `bits`."""
        return (Int(self.code, total) + (Int(self.code, bits).count_ones() << power)).value

"""The second half of a generation: changing the cells in place, as they have been judged."""

from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.emitter import Emitter
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import INT64, Int, intrinsic
from conwaylab.core.rule import Rule
from conwaylab.engines.range.layout import CHUNK, Job


def write(rule: Rule, target: Target) -> Any:
    """kernel(job, found). `found` gets the first column and row with any life, and those just past
    the last. After those it must have a word of zeros for each chunk of a row, and is left so.
    """
    code = Emitter(target, 2, 8, CHUNK)
    builder, (record, found) = code.builder, code.arguments
    job, columns = Job(*code.load_ints(record, len(Job._fields))), found + 32
    zeros, ones = code.constant(0), code.constant(1)
    with code.loop(0, job.height, 1, [job.height.value, INT64(0)]) as y:
        row, verdicts = job.cells + y.index * job.pitch, job.verdicts + y.index * job.verdict_pitch
        with code.loop(0, job.width, CHUNK, [INT64(0)]) as x:
            inside = Int(builder, INT64(-1)) >> code.most(x.index + CHUNK - job.width, 0)
            bits = code.load_int(verdicts, x.index >> 3) & inside
            lives, aged = builder.bitcast(bits.value, ir.VectorType(ir.IntType(1), CHUNK)), zeros
            if rule.states > 2:
                states = code.load(row, x.index)
                last = code.constant(rule.states - 2)
                lasts = builder.icmp_unsigned("<", builder.sub(states, ones), last)
                aged = builder.select(lasts, builder.add(states, ones), zeros)
                bits |= Int(builder, builder.bitcast(lasts, INT64))
            code.store(builder.select(lives, ones, aged), row, x.index)
            code.store_int(code.load_int(columns, x.index >> 3) | bits, columns, x.index >> 3)
            x.carried = [builder.or_(x.carried[0], bits.value)]
        y.carried = _widened(code, y.carried, Int(builder, x.carried[0]), y.index, y.index + 1)
    with code.loop(0, job.width, CHUNK, [job.width.value, INT64(0)]) as x:
        bits = code.load_int(columns, x.index >> 3)
        code.store_int(0, columns, x.index >> 3)
        before, after = (
            Int(
                builder, intrinsic(builder, f"llvm.{name}.i64", INT64, bits.value, ir.IntType(1)(0))
            )
            for name in ("cttz", "ctlz")
        )
        x.carried = _widened(code, x.carried, bits, x.index + before, x.index + CHUNK - after)
    for n, value in enumerate((x.carried[0], y.carried[0], x.carried[1], y.carried[1])):
        code.store(value, found, 8 * n)
    return code.finish()


def _widened(code: Emitter, span: list[Any], life: Int, start: Int, stop: Int) -> list[Any]:
    """A span that takes in a later one, if that has any life."""
    first, end = (Int(code.builder, value) for value in span)
    is_live = life.compare("!=", 0)
    return [
        code.choose(is_live, code.least(first, start), first).value,
        code.choose(is_live, stop, end).value,
    ]

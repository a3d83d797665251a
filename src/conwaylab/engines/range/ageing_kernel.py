"""The second half of a generation: changing the cells in place, as they have been judged."""

from functools import partial, reduce
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.emitter import Emitter
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import INT64, Int
from conwaylab.compiler.logic.circuit import Netlist
from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import aged
from conwaylab.engines.range.layout import CHUNK, STRIDE, Job


def write(rule: Rule, target: Target) -> Any:
    """kernel(job, found). `found` gets the first column and row with any life, and those just past
    the last. After those it must have a row of zeros, and is left so.
    """
    code, gates = Emitter(target, 2, 64, STRIDE // CHUNK), Netlist(rule.planes + 1)
    own, lives = range(rule.planes), [rule.planes]
    circuit = gates.finish(
        gates.apply(partial(aged, rule.states), own, lives) if own[1:] else lives
    )
    builder, (record, found) = code.builder, code.arguments
    job, columns = Job(*code.load_ints(record, len(Job._fields))), found + 32
    wide = ir.IntType(STRIDE)
    spare = builder.zext((job.width * -1 & STRIDE - 1).value, wide)
    inside = builder.bitcast(builder.lshr(wide(-1), spare), code.vector)
    with code.loop(0, job.height, 1, [job.height.value, INT64(0)]) as y:
        row, verdicts = job.cells + y.index * job.pitch, job.verdicts + y.index * job.pitch
        places = [row + job.plane_pitch * plane for plane in own]
        with code.loop(0, job.width, STRIDE, [code.constant(0)]) as x:
            *planes, judged = (code.load(place, x.index >> 3) for place in (*places, verdicts))
            is_whole = (x.index + STRIDE).compare("<=", job.width)
            judged = builder.and_(judged, builder.select(is_whole, code.constant(-1), inside))
            planes = circuit.run([*planes, judged], code.gate)
            for place, plane in zip(places, planes, strict=True):
                code.store(plane, place, x.index >> 3)
            life = reduce(builder.or_, planes)
            code.store(builder.or_(code.load(columns, x.index >> 3), life), columns, x.index >> 3)
            x.carried = [builder.or_(x.carried[0], life)]
        found_life = Int(builder, builder.zext(code.nonzero_lanes(x.carried[0]), INT64))
        y.carried = _widened(code, y.carried, found_life, y.index, y.index + 1)
    with code.loop(0, job.width, CHUNK, [job.width.value, INT64(0)]) as x:
        bits = code.load_int(columns, x.index >> 3)
        code.store_int(0, columns, x.index >> 3)
        before, after = (
            Int(builder, zeros(bits.value, ir.IntType(1)(0)))
            for zeros in (builder.cttz, builder.ctlz)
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

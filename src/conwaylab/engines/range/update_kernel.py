"""The second half of a generation: changing the cells in place, as they have been judged."""

from functools import partial, reduce
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import Int
from conwaylab.compiler.logic.circuit import Netlist
from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import aged
from conwaylab.engines.range.layout import CHUNK, STRIDE, LiveBounds, RangeJob


def write(rule: Rule, target: Target) -> Any:
    """Return kernel(job, bounds, columns), which also stores the area's new LiveBounds.

    `columns` is scratch memory for one row of bits. It must be all zeros, and is left so.
    """
    code, gates = KernelBuilder(target, 3, 64, STRIDE // CHUNK), Netlist(rule.planes + 1)
    own, lives = range(rule.planes), [rule.planes]
    circuit = gates.finish(
        gates.apply(partial(aged, rule.states), own, lives) if own[1:] else lives
    )
    builder = code.builder
    record, bounds, columns = code.arguments
    job = code.load_fields(RangeJob, record)
    wide = ir.IntType(STRIDE)
    spare = (job.width * -1 & STRIDE - 1).to(STRIDE).value
    inside = builder.bitcast(builder.lshr(wide(-1), spare), code.vector)
    with code.loop(0, job.height, 1, [job.height, code.convert(0)]) as y:
        row, verdicts = job.cells + y.index * job.pitch, job.verdicts + y.index * job.pitch
        places = [row + job.plane_pitch * plane for plane in own]
        with code.loop(0, job.width, STRIDE, [code.constant(0)]) as x:
            *planes, judged = (code.load(place, x.index >> 3) for place in (*places, verdicts))
            is_whole = (x.index + STRIDE).compare_signed("<=", job.width)
            judged = builder.and_(judged, builder.select(is_whole.value, code.constant(-1), inside))
            planes = circuit.run([*planes, judged], code.gate)
            for place, plane in zip(places, planes, strict=True):
                code.store(plane, place, x.index >> 3)
            life = reduce(builder.or_, planes)
            code.store(builder.or_(code.load(columns, x.index >> 3), life), columns, x.index >> 3)
            x.carried = [builder.or_(x.carried[0], life)]
        found_life = code.nonzero_lanes(x.carried[0]).to(64)
        y.carried = _widen(y.carried, found_life, y.index, y.index + 1)
    with code.loop(0, job.width, CHUNK, [job.width, code.convert(0)]) as x:
        bits = code.load_int(columns, x.index >> 3)
        code.store_int(0, columns, x.index >> 3)
        before, after = bits.count_trailing_zeros(), bits.count_leading_zeros()
        x.carried = _widen(x.carried, bits, x.index + before, x.index + CHUNK - after)
    (left, right), (top, bottom) = x.carried, y.carried
    code.store_fields(LiveBounds, bounds, left=left, top=top, right=right, bottom=bottom)
    return code.finish()


def _widen(span: list[Int], life: Int, start: Int, stop: Int) -> list[Int]:
    """Return a span extended to cover the later one from `start` to `stop`, unless `life` is 0."""
    first, end = span
    is_live = life.differs_from(0)
    return [first.signed_min(start).where(is_live, first), stop.where(is_live, end)]

"""Generating the kernel for the second half of a generation, which changes the cells in place.

`sum_kernel` has already marked the cells that will be in state 1. Under a rule with more than two
states, every other cell that is not in state 0 moves on to the next state, or from the last to 0.
"""

from functools import partial, reduce
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import Int
from conwaylab.compiler.logic.circuit import Netlist
from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import next_planes_with_ageing
from conwaylab.engines.range.layout import UPDATE_CELLS, LiveBounds, RangeJob


def write(rule: Rule, target: Target) -> Any:
    """Return the IR of kernel(job, bounds), which also stores the area's new LiveBounds.

    Scratch memory for one row of bits follows the LiveBounds. It must be all zeros, and is left so.
    """
    # The circuit takes a cell's planes and then its next-alive bit, and gives its next planes.
    netlist = Netlist(rule.planes + 1)
    outputs = [rule.planes]
    if rule.planes > 1:
        next_planes = partial(next_planes_with_ageing, rule.states)
        outputs = netlist.apply(next_planes, range(rule.planes), outputs)
    circuit = netlist.finish(outputs)
    code = KernelBuilder(target, 2, 64, UPDATE_CELLS // 64)
    builder = code.builder
    job_address, bounds = code.arguments
    job = code.load_fields(RangeJob, job_address)
    columns = bounds + LiveBounds.SIZE  # This gets the OR of all the rows.
    # A row's last vector may overrun the area, and no cell may be born there.
    overrun = ((job.width * -1) & (UPDATE_CELLS - 1)).to(UPDATE_CELLS).value
    last_mask = builder.bitcast(builder.lshr(ir.IntType(UPDATE_CELLS)(-1), overrun), code.vector)
    with code.loop(0, job.height, 1, [job.height, code.convert(0)]) as y:
        row, next_row = job.cells + y.index * job.pitch, job.next_alive + y.index * job.pitch
        rows = [row + job.plane_pitch * plane for plane in range(rule.planes)]
        with code.loop(0, job.width, UPDATE_CELLS, [code.constant(0)]) as x:
            byte = x.index >> 3
            *planes, next_alive = (code.load(address, byte) for address in (*rows, next_row))
            is_whole = (x.index + UPDATE_CELLS).compare_signed("<=", job.width)
            mask = builder.select(is_whole.value, code.constant(-1), last_mask)
            planes = circuit.run([*planes, builder.and_(next_alive, mask)], code.gate)
            for address, plane in zip(rows, planes, strict=True):
                code.store(plane, address, byte)
            live = reduce(builder.or_, planes)
            code.store(builder.or_(code.load(columns, byte), live), columns, byte)
            x.carried = [builder.or_(x.carried[0], live)]
        y.carried = _widen(y.carried, code.nonzero_lanes(x.carried[0]).to(64), y.index, y.index + 1)
    with code.loop(0, job.width, 64, [job.width, code.convert(0)]) as x:
        bits = code.load_int(columns, x.index >> 3)
        code.store_int(0, columns, x.index >> 3)
        before, after = bits.count_trailing_zeros(), bits.count_leading_zeros()
        x.carried = _widen(x.carried, bits, x.index + before, x.index + 64 - after)
    (left, right), (top, bottom) = x.carried, y.carried
    code.store_fields(LiveBounds, bounds, left=left, top=top, right=right, bottom=bottom)
    return code.finish()


def _widen(span: list[Int], live: Int, start: Int, stop: Int) -> list[Int]:
    """Return a span extended to cover the later one from `start` to `stop`, unless `live` is 0."""
    first, end = span
    is_live = live.differs_from(0)
    return [first.signed_min(start).where(is_live, first), stop.where(is_live, end)]

"""Stepping the blocks of a board that are awake."""

from typing import Any

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import Int
from conwaylab.core.rule import Rule
from conwaylab.engines.lookup.kernel import CellWriter
from conwaylab.engines.lookup.layout import BLOCK_LEVEL, LookupJob, Stitch

_SIDE = 1 << BLOCK_LEVEL
_LOOKS_PER_BLOCK = 64  # at eight that sleep, in the time that it takes to step one


def write(rule: Rule, target: Target) -> Any:
    """kernel(job, generations, blocks) gives the generations made, within about so many blocks."""
    code = KernelBuilder(target, 3, 64, 8)
    record, generations, blocks = code.arguments
    job = code.load_fields(LookupJob, record)
    cells = CellWriter(code, rule, job.program, job.memo, job.pitch)

    def wake_around(flag: Int) -> None:
        for row in (flag - job.block_pitch, flag, flag + job.block_pitch):
            for dx in (-1, 0, 1):
                code.store_int(1, row, dx, 8)

    def stitch(source: Int, result: Int, awake: Int) -> None:
        end = job.stitches + job.stitch_count * Stitch.SIZE
        with code.loop(job.stitches, end, Stitch.SIZE) as each:
            ghost = code.load_fields(Stitch, each.index)
            state = code.load_int(source, ghost.origin, 8)
            code.store_int(state, source, ghost.place, 8)
            with code.if_then(state.differs_from(code.load_int(result, ghost.place, 8))):
                wake_around(awake + ghost.block)

    def step_row(row: Int, source: Int, result: Int, awake: Int, woken: Int) -> Int:
        """The result is the work done, in looks."""
        top, first = row << BLOCK_LEVEL, row * job.block_pitch
        height = (job.height - top).signed_min(_SIDE)

        def step_block(column: Int) -> None:
            left = column << BLOCK_LEVEL
            corner, width = top * job.pitch + left, (job.width - left).signed_min(_SIDE)
            changed = cells.step(source + corner, result + corner, width, height)
            with code.if_then(changed.differs_from(0)):
                wake_around(woken + first + column)

        def step_eight(start: Int, flags: Int) -> list[Int]:
            code.store_int(0, awake + first, start)
            with code.loop(0, 8) as n:
                is_awake = (flags >> (n.index << 3) & 1).differs_from(0)
                with code.if_then(is_awake):
                    step_block(start + n.index)
            return [code.convert(8 * _LOOKS_PER_BLOCK)]

        with code.loop(0, job.width + _SIDE - 1 >> BLOCK_LEVEL, 8, [code.convert(0)]) as eight:
            flags = code.load_int(awake + first, eight.index)
            (work,) = code.branch(
                flags.differs_from(0),
                lambda: step_eight(eight.index, flags),
                lambda: [code.convert(1)],
            )
            eight.carried = [eight.carried[0] + work]
        total: Int = eight.carried[0]
        return total

    def turn(done: Int, work: Int, row: Int, *buffers: Int) -> tuple[Int, ...]:
        source, result, awake, woken = buffers
        is_first = row.equals(0)
        with code.if_then(is_first):
            stitch(source, result, awake)
        work += step_row(row, *buffers) + job.stitch_count.where(is_first)
        is_last = (row + 1 << BLOCK_LEVEL).compare_signed(">=", job.height)
        following = done + 1, code.convert(0), result, source, woken, awake
        done, *state = (
            wrapped.where(is_last, within)
            for wrapped, within in zip(following, (done, row + 1, *buffers), strict=True)
        )
        has_time = work.compare_signed("<", blocks * _LOOKS_PER_BLOCK)
        return has_time & done.compare_signed("<", generations), done, work, *state

    progress = "row", "source", "result", "awake", "woken"
    done, _, *state = code.do_while([0, 0, *(getattr(job, name) for name in progress)], turn)
    code.store_fields(LookupJob, record, **dict(zip(progress, state, strict=True)))
    return code.finish(done)

"""Stepping the blocks of a board that are awake."""

from typing import Any

from conwaylab.compiler.cpu.emitter import Emitter
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import INT64, Int
from conwaylab.core.rule import Rule
from conwaylab.engines.lookup.kernel import CellWriter
from conwaylab.engines.lookup.layout import BLOCK_LEVEL, Job

_SIDE = 1 << BLOCK_LEVEL
_LOOKS_PER_BLOCK = 64  # at eight that sleep, in the time that it takes to step one


def write(rule: Rule, target: Target) -> Any:
    """kernel(job, generations, blocks) gives the generations made, within about so many blocks."""
    code = Emitter(target, 3, 64, 8)
    builder, (record, generations, blocks) = code.builder, code.arguments
    job = Job(*code.load_ints(record, len(Job._fields)))
    cells = CellWriter(code, rule, job.program, job.memo, job.pitch)

    def wake_around(flag: Int) -> None:
        for row in (flag - job.block_pitch, flag, flag + job.block_pitch):
            for dx in (-1, 0, 1):
                code.store_int(1, row, dx, 8)

    def stitch(source: Int, result: Int, awake: Int) -> None:
        with code.loop(job.stitches, job.stitches + job.stitch_count * 24, 24) as each:
            place, origin, block = code.load_ints(each.index, 3)
            code.store_int(state := code.load_int(source, origin, 8), source, place, 8)
            with builder.if_then(state.compare("!=", code.load_int(result, place, 8))):
                wake_around(awake + block)

    def step_row(row: Int, source: Int, result: Int, awake: Int, woken: Int) -> Int:
        """The result is the work done, in looks."""
        top, first = row << BLOCK_LEVEL, row * job.block_pitch
        height = code.least(job.height - top, _SIDE)

        def step_block(column: Int) -> None:
            left = column << BLOCK_LEVEL
            corner, width = top * job.pitch + left, code.least(job.width - left, _SIDE)
            changed = cells.step(source + corner, result + corner, width, height)
            with builder.if_then(changed.compare("!=", 0)):
                wake_around(woken + first + column)

        def step_eight(start: Int, flags: Int) -> list[Any]:
            code.store_int(0, awake + first, start)
            with code.loop(0, 8) as n:
                is_awake = (flags >> (n.index << 3) & 1).compare("!=", 0)
                with builder.if_then(is_awake):
                    step_block(start + n.index)
            return [INT64(8 * _LOOKS_PER_BLOCK)]

        with code.loop(0, job.width + _SIDE - 1 >> BLOCK_LEVEL, 8, [INT64(0)]) as eight:
            flags = code.load_int(awake + first, eight.index)
            (work,) = code.either(
                flags.compare("!=", 0), lambda: step_eight(eight.index, flags), lambda: [INT64(1)]
            )
            eight.carried = [builder.add(eight.carried[0], work)]
        return Int(builder, eight.carried[0])

    def turn(done: Int, work: Int, row: Int, *buffers: Int) -> tuple[Any, ...]:
        source, result, awake, woken = buffers
        with builder.if_then(is_first := row.compare("==", 0)):
            stitch(source, result, awake)
        work += step_row(row, *buffers) + code.choose(is_first, job.stitch_count, 0)
        is_last = (row + 1 << BLOCK_LEVEL).compare(">=", job.height)
        following: tuple[Int | int, ...] = done + 1, 0, result, source, woken, awake
        done, *state = (
            code.choose(is_last, *both)
            for both in zip(following, (done, row + 1, *buffers), strict=True)
        )
        has_time = work.compare("<", blocks * _LOOKS_PER_BLOCK)
        return builder.and_(has_time, done.compare("<", generations)), done, work, *state

    done, _, *state = code.do_while([0, 0, *job[:5]], turn)
    for n, value in enumerate(state):
        code.store_int(value, record, 8 * n)
    return code.finish(done)

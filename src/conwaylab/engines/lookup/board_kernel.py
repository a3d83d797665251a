"""Generating the kernel that steps the active blocks of a LookupGrid. `grid` explains the method.

The kernel steps one row of blocks at a time, and can return after any row. It measures its work in
*checks*. A check is the time taken to see that eight blocks, whose flags are one word, are asleep.
"""

from typing import Any

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import Int
from conwaylab.core.rule import Rule
from conwaylab.engines.lookup.kernel import CellWriter
from conwaylab.engines.lookup.layout import BLOCK_LEVEL, GhostCell, LookupJob

_BLOCK_SIDE = 1 << BLOCK_LEVEL
_CHECKS_PER_BLOCK = 64  # the work of stepping one block
_PROGRESS_FIELDS = "row", "source", "result", "active", "next_active"


def write(rule: Rule, target: Target) -> Any:
    """Return the IR of kernel(job, generations, blocks), which returns the generations finished.

    It stops early after about as much work as stepping `blocks` blocks. It saves its progress in
    the LookupJob, so that the next call carries on from there.
    """
    code = KernelBuilder(target, 3, 64, 8)
    job_address, generations, max_blocks = code.arguments
    job = code.load_fields(LookupJob, job_address)
    cells = CellWriter(code, rule, job.program, job.memo, job.pitch)

    def activate_around(flag: Int) -> None:
        """Emit code that sets a block's flag and those of its eight neighbours."""
        for row in (flag - job.flag_pitch, flag, flag + job.flag_pitch):
            for dx in (-1, 0, 1):
                code.store_int(1, row, dx, 8)

    def refresh_ghost_cells(source: Int, previous: Int, active: Int) -> None:
        """Emit code that fills the ghost cells, and activates the blocks round any that changed."""
        end = job.ghosts + job.ghost_count * GhostCell.SIZE
        with code.loop(job.ghosts, end, GhostCell.SIZE) as each:
            ghost = code.load_fields(GhostCell, each.index)
            state = code.load_int(source, ghost.origin, 8)
            code.store_int(state, source, ghost.destination, 8)
            with code.if_then(state.differs_from(code.load_int(previous, ghost.destination, 8))):
                activate_around(active + ghost.flag)

    def step_row(row: Int, source: Int, result: Int, active: Int, next_active: Int) -> Int:
        """Emit code that steps the active blocks of one row, and return the work done in checks."""
        top = row << BLOCK_LEVEL
        first_flag = row * job.flag_pitch
        height = (job.height - top).signed_min(_BLOCK_SIDE)

        def step_block(column: Int) -> None:
            left = column << BLOCK_LEVEL
            corner = top * job.pitch + left
            width = (job.width - left).signed_min(_BLOCK_SIDE)
            changes = cells.step(source + corner, result + corner, width, height)
            with code.if_then(changes.differs_from(0)):
                activate_around(next_active + first_flag + column)

        def step_eight_blocks() -> list[Int]:
            """Emit code that clears one word of flags, and steps the blocks that they marked."""
            code.store_int(0, active + first_flag, word.index)
            with code.loop(0, 8) as n, code.if_then((flags >> (n.index << 3) & 1).differs_from(0)):
                step_block(word.index + n.index)
            return [code.convert(8 * _CHECKS_PER_BLOCK)]

        columns = (job.width + _BLOCK_SIDE - 1) >> BLOCK_LEVEL
        with code.loop(0, columns, 8, [code.convert(0)]) as word:
            flags = code.load_int(active + first_flag, word.index)
            work = code.branch(flags.differs_from(0), step_eight_blocks, lambda: [code.convert(1)])
            word.carried = [word.carried[0] + work[0]]
        total: Int = word.carried[0]
        return total

    def main_loop_body(done: Int, work: Int, row: Int, *buffers: Int) -> tuple[Int, ...]:
        """Emit one row of blocks. Return whether to go on, and then the arguments' next values."""
        source, result, active, next_active = buffers
        is_first = row.equals(0)
        with code.if_then(is_first):
            refresh_ghost_cells(source, result, active)
        work += step_row(row, *buffers) + job.ghost_count.where(is_first)
        is_last = ((row + 1) << BLOCK_LEVEL).compare_signed(">=", job.height)
        next_generation = done + 1, code.convert(0), result, source, next_active, active
        next_row = done, row + 1, *buffers
        choices = zip(next_generation, next_row, strict=True)
        done, *progress = (if_last.where(is_last, otherwise) for if_last, otherwise in choices)
        has_time = work.compare_signed("<", max_blocks * _CHECKS_PER_BLOCK)
        return has_time & done.compare_signed("<", generations), done, work, *progress

    saved = [getattr(job, name) for name in _PROGRESS_FIELDS]
    done, _, *progress = code.do_while([0, 0, *saved], main_loop_body)
    code.store_fields(LookupJob, job_address, **dict(zip(_PROGRESS_FIELDS, progress, strict=True)))
    return code.finish(done)

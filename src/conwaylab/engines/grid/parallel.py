"""A grid's passes, shared between threads that stay in machine code.

A pass is three of a team's stages: the moves for borders and rows, those for columns, and then the
stepping. Every part of each is one call of the kernel, with a GridJob that is made beforehand.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.kernels import Kernel
from conwaylab.compiler.native.intrinsics import call_kernel, compiled
from conwaylab.compiler.native.loader import compile_in_process
from conwaylab.compiler.native.team import NO_PART, Team, new_team, next_part
from conwaylab.compiler.records import Pointer, Record, zeros
from conwaylab.engines.grid.ghost_cells import Masks, Moves, Table, Tables
from conwaylab.engines.grid.layout import GridJob, GridLayout
from conwaylab.system.buffers import aligned_copy, aligned_zeros, array_address
from conwaylab.system.threads import run_in_parallel

_STAGES = 3


class Schedule(Record):
    kernel: Kernel
    jobs: Pointer[GridJob]  # for each stage of an even pass and of an odd one, and for each part


@compiled
def take_part(schedule: Schedule, team: Team, own: int) -> None:
    part = next_part(team, own)
    while part != NO_PART:
        stage = (team.threads[own].stage - 1) % (2 * _STAGES)
        call_kernel(schedule.kernel, schedule.jobs[stage * team.size + part])
        part = next_part(team, own)


class Shares:
    def __init__(self, kernel: Kernel, layout: GridLayout, moves: Moves, parts: int) -> None:
        self.parts, self._kernel, self._take_part = parts, kernel, compile_in_process(take_part)
        self._schedules: dict[tuple[int, ...], Schedule] = {}  # one for each kind of pass
        self._rings = aligned_zeros((parts, *layout.rings_shape))
        split = moves.first_for_columns
        self._moves = [
            *(
                _in_columns(layout, moves.table[:split], moves.masks[:split], n, parts)
                for n in range(parts)
            ),
            *(_in_rows(moves.table[split:], moves.masks[split:], n, parts) for n in range(parts)),
        ]
        # What each part of each stage has in place of the whole's fields.
        self._own = [
            {
                "end_row": 0,
                "moves": array_address(a),
                "move_masks": array_address(b),
                "move_count": len(a),
            }
            for a, b in self._moves
        ]
        self._own += (self._stepping(layout, part) for part in range(parts))

    def _stepping(self, layout: GridLayout, part: int) -> dict[str, int]:
        """A deep pass repeats some work at each cut, so it is cut across its longer side."""
        own = {"move_count": 0, "rings": array_address(self._rings[part])}
        if layout.y.span > layout.x.span and (layout.ghosts > 1 or layout.x.span < 4 * self.parts):
            first, end = (layout.y.span // 2 * n // self.parts * 2 for n in (part, part + 1))
            block_rows = layout.block_rows(max(end - first, 2))
            return own | {"first_row": first, "end_row": end, "block_rows": block_rows}
        first, end = (layout.x.span * n // self.parts for n in (part, part + 1))
        return own | {"first_column": first, "end_column": end}

    def run(self, job: GridJob) -> None:
        key = job.source, job.generations, job.phase
        if key not in self._schedules:
            self._schedules[key] = self._schedule_for(job)
        schedule, team = self._schedules[key], new_team(self.parts, _STAGES * job.passes)
        run_in_parallel(lambda thread: self._take_part(schedule, team, thread), self.parts)

    def _schedule_for(self, job: GridJob) -> Schedule:
        odd_pass = {
            "source": job.result,
            "result": job.source,
            "phase": job.phase + job.generations,
        }
        schedule = Schedule.new()
        schedule.kernel = self._kernel
        schedule.jobs = zeros(GridJob, 2 * len(self._own))
        for n, (of_pass, of_part) in enumerate(product(({}, odd_pass), self._own)):
            schedule.jobs[n].copy_from(job)
            schedule.jobs[n].update(passes=1, **of_pass, **of_part)
        return schedule


def _in_columns(layout: GridLayout, moves: Table, masks: Masks, part: int, parts: int) -> Tables:
    """Return the moves cut down to a part's own columns, since two moves may change one vector."""
    low, high = (
        layout.offset(layout.x.span * n // parts, -layout.ghosts) - moves["destination"]
        for n in (part, part + 1)
    )
    vectors = moves["vectors"]
    stride = np.where(vectors > 1, moves["destination_stride"], 1)
    first = np.where(stride > 0, -(-low // stride), high // stride + 1)
    end = np.where(stride > 0, -(-high // stride), low // stride + 1)
    return _cut(moves, masks, first.clip(0, vectors), end.clip(0, vectors))


def _in_rows(moves: Table, masks: Masks, part: int, parts: int) -> Tables:
    vectors = moves["vectors"]
    return _cut(moves, masks, vectors * part // parts, vectors * (part + 1) // parts)


def _cut(moves: Table, masks: Masks, first: NDArray[np.int64], end: NDArray[np.int64]) -> Tables:
    """Return each move cut down to its vectors from `first` to `end`, less those left with none."""
    shorter = moves.copy()
    shorter["destination"] += first * moves["destination_stride"]
    shorter["origin"] += first * moves["origin_stride"]
    shorter["vectors"] = end - first
    return aligned_copy(shorter[end > first]), aligned_copy(masks[end > first])

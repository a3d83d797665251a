"""A grid's passes, shared between threads that stay in machine code.

A pass is three of a team's stages: the moves for borders and rows, those for columns, and then the
stepping. Every part of each is one call of the kernel, with a Job that is made beforehand.
"""

import numpy as np

from conwaylab.compiler.cpu.kernels import Kernel
from conwaylab.compiler.native.loader import small_native
from conwaylab.compiler.native.records import Pointer, Record, pointer_to
from conwaylab.compiler.native.team import NO_PART, Team, new_team, next_part
from conwaylab.compiler.native.tools import call, compiled
from conwaylab.engines.grid.layout import Job, Layout, Move
from conwaylab.engines.grid.moves import Masks, Moves, Table, Tables
from conwaylab.system.buffers import address, aligned_copy, aligned_zeros
from conwaylab.system.threads import together

_STAGES, _JOB_WORDS = 3, len(Job._fields)


class Schedule(Record):
    kernel: Kernel
    jobs: Pointer[int]  # for each stage of an even pass and of an odd one, and for each part


@compiled
def take_part(schedule: Schedule, team: Team, own: int) -> None:
    part = next_part(team, own)
    while part != NO_PART:
        stage = (team.seats[own].stage - 1) % (2 * _STAGES)
        call(schedule.kernel, schedule.jobs + (stage * team.size + part) * _JOB_WORDS)
        part = next_part(team, own)


class Shares:
    def __init__(self, kernel: Kernel, layout: Layout, moves: Moves, parts: int) -> None:
        self.parts, self._kernel, self._take_part = parts, kernel, small_native(take_part)
        self._schedules: dict[Job[int], Schedule] = {}  # one for each kind of pass
        self._rings = aligned_zeros((parts, *layout.rings_shape))
        split = moves.first_for_columns
        self._moves = [
            *(
                _in_columns(layout, moves.table[:split], moves.masks, n, parts)
                for n in range(parts)
            ),
            *(_in_rows(moves.table[split:], moves.masks[split:], n, parts) for n in range(parts)),
        ]
        # What each part of each stage has in place of the whole's fields.
        self._own = [
            {"end_row": 0, "moves": address(a), "move_masks": address(b), "move_count": len(a)}
            for a, b in self._moves
        ]
        self._own += (self._stepping(layout, part) for part in range(parts))

    def _stepping(self, layout: Layout, part: int) -> dict[str, int]:
        """A deep pass repeats some work at each cut, so it is cut across its longer side."""
        own = {"move_count": 0, "rings": address(self._rings[part])}
        if layout.y.span > layout.x.span and (layout.ghosts > 1 or layout.x.span < 4 * self.parts):
            first, end = (layout.y.span // 2 * n // self.parts * 2 for n in (part, part + 1))
            block_rows = layout.block_rows(max(end - first, 2))
            return own | {"first_row": first, "end_row": end, "block_rows": block_rows}
        first, end = (layout.x.span * n // self.parts for n in (part, part + 1))
        return own | {"first_column": first, "end_column": end}

    def run(self, job: Job[int]) -> None:
        if (even := job._replace(passes=1)) not in self._schedules:
            self._schedules[even] = self._schedule_for(even)
        schedule, team = self._schedules[even], new_team(self.parts, _STAGES * job.passes)
        together(lambda seat: self._take_part(schedule, team, seat), self.parts)

    def _schedule_for(self, even: Job[int]) -> Schedule:
        phase = even.phase + even.generations
        odd = even._replace(source=even.result, result=even.source, phase=phase)
        jobs = np.array([[each._replace(**own) for own in self._own] for each in (even, odd)])
        schedule = Schedule.new()
        schedule.kernel, schedule.jobs = self._kernel, pointer_to(aligned_copy(jobs), int)
        return schedule


def _in_columns(layout: Layout, table: Table, masks: Masks, part: int, parts: int) -> Tables:
    """What the moves write in a part's own columns, since two of them may change one vector."""
    moves = Move(*table.T)
    low, high = (
        layout.offset(layout.x.span * n // parts, -layout.ghosts) - moves.destination
        for n in (part, part + 1)
    )
    stride = np.where(moves.vectors > 1, moves.destination_stride, 1)
    first = np.where(stride > 0, -(-low // stride), high // stride + 1)
    end = np.where(stride > 0, -(-high // stride), low // stride + 1)
    return _cut(moves, masks, first.clip(0, moves.vectors), end.clip(0, moves.vectors))


def _in_rows(table: Table, masks: Masks, part: int, parts: int) -> Tables:
    moves = Move(*table.T)
    return _cut(moves, masks, moves.vectors * part // parts, moves.vectors * (part + 1) // parts)


def _cut(moves: Move[Table], masks: Masks, first: Table, end: Table) -> Tables:
    """A stretch of each move's run of vectors."""
    shorter = moves._replace(
        destination=moves.destination + first * moves.destination_stride,
        origin=moves.origin + first * moves.origin_stride,
        vectors=end - first,
    )
    kept = np.flatnonzero(end > first)
    return aligned_copy(np.stack(shorter, 1)[kept]), aligned_copy(masks[kept])

"""Threads that go through stages of work together, without leaving machine code.

Each stage has a part for each seat, and none starts until the stage before is done. A thread does
its own part, which keeps that in its cache, and then any that nobody has taken. So one thread alone
would finish, and the others may arrive late or never.
"""

from conwaylab.compiler.native.records import Pointer, Record, Shared, SharedU32, inline, zeros
from conwaylab.compiler.native.tools import call, compiled, exchange, inlined
from conwaylab.system.threads import Yielder

NO_PART = -1
_SPINS = 1 << 14  # some microseconds, after which a thread that holds a part may want this core
_YIELDER = Yielder()


class Part(Record):
    """One cache line."""

    taken: Pointer[SharedU32] = inline(1)  # the last stage in which it was
    done: Shared
    padding: Pointer[int] = inline(6)


class Seat(Record):
    """One cache line, which only its own thread touches."""

    stage: int  # from 1
    part: int  # in hand, or NO_PART
    tried: int  # parts of this stage
    padding: Pointer[int] = inline(5)


class Team(Record):
    parts: Pointer[Part]
    seats: Pointer[Seat]
    size: int
    last_stage: Shared  # whoever does a part may lower it to that part's stage
    let_others_run: Yielder


def new_team(size: int, stages: int) -> Team:
    """It is good for one call on each thread."""
    team = Team.new()
    team.parts, team.seats, team.size = zeros(Part, size), zeros(Seat, size), size
    team.seats.array["stage"], team.seats.array["part"] = 1, NO_PART
    team.last_stage, team.let_others_run = stages, _YIELDER
    return team


@inlined
def _wait_for(team: Team, stage: int) -> None:
    spins = 0
    for part in range(team.size):
        while team.parts[part].done < stage:
            spins += 1
            if spins > _SPINS:
                call(team.let_others_run)


@compiled
def next_part(team: Team, own: int) -> int:
    """Finish the part in hand and take another, of the seat's `stage`, or at the end NO_PART."""
    seat = team.seats[own]
    if seat.part != NO_PART:
        team.parts[seat.part].done = seat.stage
    while seat.stage <= team.last_stage:
        while seat.tried < team.size:
            seat.part = (own + seat.tried) % team.size
            seat.tried += 1
            taken = team.parts[seat.part].taken
            if taken[0] < seat.stage and exchange(taken, seat.stage - 1, seat.stage):
                return seat.part
        _wait_for(team, seat.stage)
        seat.stage, seat.tried = seat.stage + 1, 0
    return NO_PART

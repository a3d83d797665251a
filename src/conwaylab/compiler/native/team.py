"""A team of threads that work through a series of stages together, without leaving machine code.

Each stage is divided into one *part* for each thread, and no stage starts until every part of the
one before is done. A thread first takes the part with its own number, which keeps that part's data
in its cache, and then any part that no other thread has taken. One thread alone would therefore
finish the work, and the others may start late or never.

A compiled loop takes part by calling `next_part` until that returns NO_PART.
"""

from conwaylab.compiler.native.intrinsics import call_kernel, compare_and_swap, compiled, inlined
from conwaylab.compiler.records import Pointer, Record, Shared, SharedU32, inline, zeros
from conwaylab.system.threads import ThreadYield

NO_PART = -1
# A waiting thread spins for some microseconds. After that it yields, because the thread that it is
# waiting for may need the same core.
_SPINS = 1 << 14
_YIELDER = ThreadYield()


class PartState(Record):
    """A PartState records the progress of one part. It is padded to fill a cache line."""

    last_taken: Pointer[SharedU32] = inline(1)  # the last stage in which a thread took the part
    last_done: Shared  # the last stage in which a thread finished the part
    padding: Pointer[int] = inline(6)


class ThreadState(Record):
    """A ThreadState is private to one thread of a team. It is padded to fill a cache line."""

    stage: int  # counting from 1
    part: int  # the part that the thread is working on, or NO_PART
    parts_tried: int  # how many parts the thread has tried to take in this stage
    padding: Pointer[int] = inline(5)


class Team(Record):
    """A Team holds all that its threads need to share out the parts of each stage."""

    parts: Pointer[PartState]
    threads: Pointer[ThreadState]
    size: int  # the number of threads, and so of parts
    last_stage: Shared  # a thread may end the work early by lowering this to its current stage
    yield_core: ThreadYield


def new_team(size: int, stages: int) -> Team:
    """Return a team of `size` threads that is ready for stage 1. A team can be used only once."""
    team = Team.new(size=size, last_stage=stages)
    team.parts = zeros(PartState, size)
    team.threads = zeros(ThreadState, size)
    team.threads.array["stage"] = 1
    team.threads.array["part"] = NO_PART
    team.yield_core = _YIELDER
    return team


@inlined
def _wait_for_stage(team: Team, stage: int) -> None:
    """Wait until every part of a stage is done."""
    spins = 0
    for part in range(team.size):
        while team.parts[part].last_done < stage:
            spins += 1
            if spins > _SPINS:
                call_kernel(team.yield_core)


@compiled
def next_part(team: Team, thread_number: int) -> int:
    """Mark the thread's current part as done, and take and return its next one.

    The thread's `stage` says which stage that part belongs to. After the last stage, the result is
    NO_PART.
    """
    thread = team.threads[thread_number]
    if thread.part != NO_PART:
        team.parts[thread.part].last_done = thread.stage
    while thread.stage <= team.last_stage:
        stage = thread.stage
        while thread.parts_tried < team.size:
            thread.part = (thread_number + thread.parts_tried) % team.size
            thread.parts_tried += 1
            last_taken = team.parts[thread.part].last_taken
            if last_taken[0] < stage and compare_and_swap(last_taken, stage - 1, stage):
                return thread.part
        _wait_for_stage(team, stage)
        thread.stage += 1
        thread.parts_tried = 0
    return NO_PART

"""Compiled loops that run depth-first probes, and split them breadth first."""

from conwaylab.compiler.native.intrinsics import (
    HASH_MULTIPLIERS,
    call_kernel,
    compiled,
    fetch_and_add,
    hash_pair,
    inlined,
    logical_shift_right,
    wrapping_multiply,
)
from conwaylab.compiler.records import U16, Pointer, as_words
from conwaylab.spaceships import layout
from conwaylab.spaceships.layout import (
    DEAD,
    EXPLORED,
    FOUND,
    LISTED_ROWS,
    OPEN,
    CacheEntry,
    Choice,
    Phase,
    Plan,
    Probe,
    ProbeRound,
    Probes,
    Scratch,
    Visits,
)
from conwaylab.spaceships.row_loops import list_next_rows, list_rows_from, pack_rows

_WORK_BETWEEN_CHECKS = 256
_SYMMETRIC_BIT = 1 << 7  # This lies above every `RepeatedRow.period_bit` in a state's tag.

# What a sequence is


@inlined
def _has_ended(plan: Plan, rows: Pointer[U16], length: int) -> bool:
    """Return whether a sequence ends in so many empty rows that nothing more has to follow."""
    cells = 0
    for depth in range(length - plan.history, length):
        cells |= rows[depth]
    return not cells


@compiled
def _shorter_periods(plan: Plan, rows: Pointer[U16], length: int) -> int:
    """Return the bits of the shorter periods that a sequence has kept to so far."""
    periods = plan.shorter_periods
    depth = plan.history
    while periods and depth < length:
        phase = plan.phases[depth % plan.phase_count]
        for index in range(phase.repeat_count):
            repeat = phase.repeats[index]
            earlier = rows[depth - repeat.distance]
            if repeat.is_mirrored:
                earlier = plan.mirrored[earlier]
            if earlier << max(repeat.shift, 0) != rows[depth] << max(-repeat.shift, 0):
                periods &= ~repeat.period_bit
        depth += 1
    return periods


@inlined
def _compare_with_mirror_image(plan: Plan, rows: Pointer[U16], length: int) -> int:
    """Return a number below, at or above 0 as a sequence is before, equal to or after its image."""
    for depth in range(plan.history, length):
        if rows[depth] != plan.mirrored[rows[depth]]:
            return rows[depth] - plan.mirrored[rows[depth]]
    return 0


@inlined
def _copy_rows(source: Pointer[U16], target: Pointer[U16], length: int) -> None:
    """Copy some rows, four at a time. Both arrays must have room for a multiple of four."""
    source_words, target_words = as_words(source), as_words(target)
    for index in range(length + 3 >> 2):
        target_words[index] = source_words[index]


@inlined
def _keep_if_longest(scratch: Scratch, rows: Pointer[U16], length: int) -> None:
    if length > scratch.longest_length:
        _copy_rows(rows, scratch.longest, length)
        scratch.longest_length = length


# Depth first


@inlined
def _resume_choices(plan: Plan, probe: Probe, choices: Pointer[Choice]) -> int:
    """Stack a Choice for each row of a probe's path, and return how many there are.

    Each looks like a full list that has been used up, so it is listed only if the search backs up.
    """
    for depth in range(probe.depth, probe.length):
        choice = choices[depth - probe.depth]
        choice.depth = depth
        choice.next_phase = (depth + 1) % plan.phase_count
        choice.taken = LISTED_ROWS
        choice.next_rows[0].count = LISTED_ROWS + 1
    return probe.length - probe.depth


@inlined
def _first_rows(plan: Plan, phase: Phase, scratch: Scratch, upper: int, middle: int) -> CacheEntry:
    """Return an entry of the cache that has the first rows which may follow some known rows."""
    tagged = middle | phase.kind << 48
    # `hash_pair` takes two multiplications in a row, and the search would wait for both.
    mixed = wrapping_multiply(upper, HASH_MULTIPLIERS[0])
    mixed ^= wrapping_multiply(tagged, HASH_MULTIPLIERS[1])
    entry = scratch.cache[logical_shift_right(mixed, 64 - layout.CACHE_BITS)]
    if entry.key[0] ^ upper | entry.key[1] ^ tagged:
        entry.key[0], entry.key[1] = upper, tagged
        list_next_rows(plan, phase, scratch, upper, middle, 0, entry.next_rows[0])
    return entry


@compiled
def _share_choice(
    plan: Plan,
    queue: Probes,
    job: ProbeRound,
    scratch: Scratch,
    index: int,
    choices: Pointer[Choice],
    height: int,
) -> int:
    """Make a new probe of the rest of a probe's shallowest Choice, for a thread that is waiting.

    Return the number of Choices that leave the bottom of the stack, which includes any empty ones.
    """
    probe, rows = queue.probes[index], queue.rows + index * queue.stride
    for level in range(height):
        depth = choices[level].depth
        list_rows_from(plan, scratch, rows, depth, rows[depth] + 1, scratch.listed[0])
        if scratch.listed[0].count:
            new_index = fetch_and_add(job.probe_count, 1)
            if new_index >= queue.capacity:
                return level
            fetch_and_add(job.unfinished, 1)
            _copy_rows(rows, queue.rows + new_index * queue.stride, depth + 1)
            shared = queue.probes[new_index]
            shared.depth, shared.length = depth, depth + 1
            shared.status = EXPLORED  # This comes last, since the other thread is waiting for it.
            probe.depth = depth + 1
            return level + 1
    return height


@compiled
def _run_probe(plan: Plan, queue: Probes, job: ProbeRound, scratch: Scratch, index: int) -> int:
    """Continue a probe until it dies, finds a ship or must pause, and return the work done.

    The stack has only the Choices that still have rows to take.
    """
    probe, rows = queue.probes[index], queue.rows + index * queue.stride
    choices = scratch.choices
    height = _resume_choices(plan, probe, choices)
    length = probe.length
    phase_number = length % plan.phase_count
    is_open = probe.status == OPEN
    usual_length = 0  # Up to this length, a sequence is neither too long nor the longest so far.
    work, next_check = 0, 0
    while True:
        while is_open:  # Go down, by the first row of each list.
            if length > usual_length or work >= next_check:
                _keep_if_longest(scratch, rows, length)
                usual_length = min(job.length_limit - 1, job.max_length - 1, scratch.longest_length)
                next_check = work + _WORK_BETWEEN_CHECKS
                if length >= job.max_length:
                    break
                if length >= job.length_limit or work >= job.probe_work:
                    probe.length, probe.status = length, OPEN
                    return work
                if work and job.probe_count[0] < min(job.next_probe[0], queue.capacity):
                    shared_count = _share_choice(plan, queue, job, scratch, index, choices, height)
                    choices, height = choices + shared_count, height - shared_count
            work += 1
            phase = plan.phases[phase_number]
            upper = pack_rows(phase, rows, length, 0, 4)
            middle = pack_rows(phase, rows, length, 4, 7)
            if not upper | middle and _has_ended(plan, rows, length):
                if _shorter_periods(plan, rows, length):
                    break
                probe.length, probe.status = length, FOUND
                return work
            listed = _first_rows(plan, phase, scratch, upper, middle).next_rows
            if not listed[0].count:
                break
            phase_number = phase.next_phase
            choice = choices[height]
            source, target = as_words(listed), as_words(choice.next_rows)
            target[0], target[1] = source[0], source[1]
            choice.depth, choice.next_phase, choice.taken = length, phase_number, 1
            height += listed[0].count > 1
            rows[length] = listed[0].rows[0]
            length += 1
        if not height:
            probe.status = DEAD
            return work
        choice = choices[height - 1]  # Back up to the last Choice, and take its next row.
        next_rows = choice.next_rows[0]
        if choice.taken == LISTED_ROWS:
            list_rows_from(plan, scratch, rows, choice.depth, rows[choice.depth] + 1, next_rows)
            choice.taken = 0
        is_open = next_rows.count > 0
        if is_open:
            rows[choice.depth] = next_rows.rows[choice.taken]
            length, phase_number = choice.depth + 1, choice.next_phase
            choice.taken += 1
        height -= choice.taken == next_rows.count


@compiled
def run_probes(plan: Plan, queue: Probes, job: ProbeRound, scratch: Scratch) -> None:
    """Claim and run probes until none is left, the work runs out, or any thread finds a ship.

    A thread that claims a place past the last probe waits for a busy thread to fill it.
    """
    while job.work_left[0] > 0:
        index = fetch_and_add(job.next_probe, 1)
        if index >= queue.capacity:
            return
        probe = queue.probes[index]
        while index >= queue.count and probe.status == DEAD:
            if not job.unfinished[0] or job.work_left[0] <= 0:
                return
            call_kernel(job.yield_thread)
        if probe.status in (OPEN, EXPLORED):
            work = _run_probe(plan, queue, job, scratch, index)
            fetch_and_add(job.work_left, -1 - work)
            scratch.work += work
        if probe.status == FOUND:
            job.work_left[0] = 0
        fetch_and_add(job.unfinished, -1)


# Breadth first


@inlined
def _count_visit(plan: Plan, visits: Visits, rows: Pointer[U16], depth: int, tag: int) -> bool:
    """Count a visit to the state after `depth` rows, and return whether it is within the limit."""
    state = rows + (depth - plan.history)
    visits.total += 1
    mixed = 0
    for index in range(plan.history):
        mixed = wrapping_multiply(mixed ^ state[index], HASH_MULTIPLIERS[0])
    position = logical_shift_right(hash_pair(mixed, tag), 64 - visits.slot_bits)
    while True:
        slot = visits.slots + position * (plan.history + 2)
        if not slot[0]:
            slot[0], slot[1] = 1, tag
            for index in range(plan.history):
                slot[2 + index] = state[index]
            visits.used += 1
            return True
        difference = slot[1] ^ tag
        for index in range(plan.history):
            difference |= slot[2 + index] ^ state[index]
        if not difference:
            if slot[0] >= visits.limit:
                visits.refused += 1
                return False
            slot[0] += 1
            return True
        position = position + 1 & (1 << visits.slot_bits) - 1


@compiled
def _is_worth_keeping(plan: Plan, visits: Visits, rows: Pointer[U16], depth: int) -> bool:
    """Return False if all that can follow some fixed rows is reached in another way."""
    tag = depth % plan.phase_count << 8 | _shorter_periods(plan, rows, depth)
    if plan.skips_mirror_images:
        order = _compare_with_mirror_image(plan, rows, depth)
        if order > 0:
            return False
        tag |= 0 if order else _SYMMETRIC_BIT
    return _count_visit(plan, visits, rows, depth, tag)


@inlined
def _append(target: Probes, rows: Pointer[U16], depth: int, length: int, status: int) -> None:
    """Add a probe to the end of the target."""
    probe = target.probes[target.count]
    probe.depth, probe.length, probe.status = depth, length, status
    _copy_rows(rows, target.rows + target.count * target.stride, length)
    target.count += 1
    target.least_depth = min(target.least_depth, depth)


@inlined
def _split_probe(
    plan: Plan,
    visits: Visits,
    scratch: Scratch,
    probe: Probe,
    rows: Pointer[U16],
    target: Probes,
    room: int,
) -> None:
    """Append a probe for each next row that is left, until the target has `room` probes.

    The last one that fits stands for all the remaining rows.
    """
    depth = probe.depth
    least = 0
    if probe.length > depth:
        least = rows[depth] + 1
        is_unfinished = probe.status == OPEN or probe.length > depth + 1
        if is_unfinished and _is_worth_keeping(plan, visits, rows, depth + 1):
            _append(target, rows, depth + 1, probe.length, probe.status)
    # The source must stay as it is, since a checkpoint may be saved before the target is complete.
    sequence = scratch.sequence
    _copy_rows(rows, sequence, probe.length)
    listed = scratch.listed[0]
    while True:
        list_rows_from(plan, scratch, sequence, depth, least, listed)
        for index in range(min(listed.count, LISTED_ROWS)):
            if target.count + 1 >= room:
                _append(target, sequence, depth, depth + 1, EXPLORED)
                return
            sequence[depth] = listed.rows[index]
            _keep_if_longest(scratch, sequence, depth + 1)
            if _is_worth_keeping(plan, visits, sequence, depth + 1):
                _append(target, sequence, depth + 1, depth + 1, OPEN)
        if listed.count <= LISTED_ROWS:
            return
        least = sequence[depth] + 1


@compiled
def split_probes(
    plan: Plan,
    visits: Visits,
    scratch: Scratch,
    source: Probes,
    start: int,
    stop: int,
    remaining: int,
    depth: int,
    target: Probes,
    size: int,
) -> int:
    """Append a range of probes to the target, less the dead ones, and split those of one depth.

    `remaining` counts the live probes from `start` on, and the result counts those from `stop` on.
    A probe stays whole if the target might otherwise lack room for the rest. So does one that has
    ended, since only `run_probes` reports ships.
    """
    for index in range(start, stop):
        probe = source.probes[index]
        if probe.status == DEAD:
            continue
        rows = source.rows + index * source.stride
        remaining -= 1
        room = size - remaining
        has_ended = probe.length == probe.depth and _has_ended(plan, rows, probe.depth)
        if probe.depth == depth and target.count + 1 < room and not has_ended:
            _split_probe(plan, visits, scratch, probe, rows, target, room)
        else:
            _append(target, rows, probe.depth, probe.length, probe.status)
    return remaining


EXPORTS = run_probes, split_probes

"""Makes the Plan that specialises the compiled loops for a strip's rule, speed and width."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.records import U16, pointer_to, zeros
from conwaylab.core.cycles import prime_factors
from conwaylab.spaceships import layout
from conwaylab.spaceships.layout import Column, Phase, Plan
from conwaylab.spaceships.masks import (
    LEFT_EDGES,
    ColumnKey,
    Edge,
    Lookahead,
    column_masks,
    has_mirror_symmetry,
)
from conwaylab.spaceships.strip import GLIDE, Strip
from conwaylab.system.buffers import aligned_copy

# For the new row (y, t), these are the offsets in y and t of the known rows, in layout.py's order.
_KNOWN_OFFSETS = (-2, 0), (-1, -1), (-1, -2), (-1, 1), (-1, 0), (0, -1), (0, -2)


class _KindKey(NamedTuple):
    """A _KindKey holds the fields of a Phase that decide its kind."""

    shifts: tuple[int, ...]
    mirrored_rows: int
    first_column: int
    columns: tuple[ColumnKey, ...]


class _PhaseKey(NamedTuple):
    """A _PhaseKey holds all the fields of a Phase, with a tuple for each RepeatedRow."""

    distances: tuple[int, ...]
    kind: _KindKey
    repeats: tuple[tuple[int, int, bool, int], ...]


def make_plan(strip: Strip) -> Plan:
    """Return the tables for a strip."""
    keys = [_describe_phase(strip, generation) for generation in strip.generation_order]
    # If the phases repeat, treating them as the same lets the search see more states as equal.
    count = next(n for n in range(1, len(keys) + 1) if keys == keys[n:] + keys[:n])
    kinds = list(dict.fromkeys(key.kind for key in keys))
    columns = list(dict.fromkeys(column for kind in kinds for column in kind.columns))
    furthest = max(max(key.distances) for key in keys)
    is_whole = strip.symmetry in ("C1", GLIDE)
    plan = Plan.new(
        phase_count=count,
        history=math.ceil(furthest / strip.generations) * strip.generations,
        skips_mirror_images=is_whole and not strip.drift and has_mirror_symmetry(strip.table),
        shorter_periods=sum({repeat[-1] for key in keys for repeat in key.repeats}),
    )
    plan.kernel = load_kernel("conwaylab.spaceships.kernel", None)
    plan.phases = zeros(Phase, count)
    for number, (distances, kind, repeats) in enumerate(keys[:count]):
        phase = plan.phases[number]
        phase.update(kind=1 + kinds.index(kind), next_phase=(number + 1) % count)
        phase.update(mirrored_rows=kind.mirrored_rows, first_column=kind.first_column)
        phase.update(column_count=len(kind.columns), repeat_count=len(repeats))
        phase.distances.array[:] = distances
        phase.shifts.array[: len(distances)] = kind.shifts
        phase.columns.array[: phase.column_count] = list(map(columns.index, kind.columns))
        phase.repeats.array[: phase.repeat_count] = list(repeats)
    masks = np.concatenate([column_masks(strip.table, column) for column in columns])
    plan.columns = pointer_to(aligned_copy(masks, is_brief=True), Column)
    plan.mirrored = pointer_to(aligned_copy(_mirrored_rows(strip.columns), is_brief=True), U16)
    return plan


@lru_cache(maxsize=2)
def _mirrored_rows(columns: int) -> NDArray[np.uint16]:
    """Return the mirror image of each row of so many columns."""
    images = np.zeros(1, np.uint16)
    for _ in range(columns):
        images = np.concatenate([2 * images, 2 * images + 1])
    return images


def _describe_phase(strip: Strip, generation: int) -> _PhaseKey:
    """Work out where the known rows lie for a new row of this generation, and how to cross them."""
    place = strip.locate(0, generation).place
    known = [strip.locate(y, generation + t) for y, t in _KNOWN_OFFSETS]
    row_g = strip.locate(1, generation - 2)
    if known[layout.PARENT].place >= place:
        lookahead = Lookahead.NONE
    elif known[layout.GRANDPARENT].place >= place:
        lookahead = Lookahead.ONLY_P
    elif row_g.place < place:
        lookahead = Lookahead.KNOWN_G
        known[layout.GRANDPARENT_ABOVE] = row_g
    else:
        lookahead = Lookahead.FULL
    # A row that is not known yet is not used either, so any other can stand in for it.
    known = [row if row.place < place else known[layout.ABOVE] for row in known]
    shifts = [strip.locate(0, generation - t).shift for t in range(3)]
    first_column = -min(shifts)
    widths = [strip.columns] * 3
    if generation == 0:  # A period later, these cells must be within one cell of the strip.
        widths[0] = min(strip.columns, strip.columns + 1 - strip.drift)
    # As in a pass, bit 1 of a window is the first column.
    windows = [(1 << n) - 1 << 1 + first_column + at for n, at in zip(widths, shifts, strict=True)]
    count = max(first_column + strip.columns + bool(known[layout.CHILD_ABOVE].shift), 2)
    edges = {0: LEFT_EDGES.get(strip.symmetry, Edge.LEFT), count - 1: Edge.RIGHT}
    columns = tuple(
        ColumnKey(edges.get(x), x > 0 and x % 2 == 0, lookahead, tuple(w >> x & 7 for w in windows))
        for x in range(count)
    )
    kind = _KindKey(
        tuple(1 + first_column + row.shift for row in known),
        sum(row.is_mirrored << which for which, row in enumerate(known)),
        first_column,
        columns,
    )
    return _PhaseKey(tuple(place - row.place for row in known), kind, _repeats(strip, generation))


def _repeats(strip: Strip, generation: int) -> tuple[tuple[int, int, bool, int], ...]:
    """Return the fields of each RepeatedRow for a new row of this generation.

    It is enough to rule out the period divided by each prime that also divides the displacement.
    """
    place = strip.locate(0, generation).place
    primes = sorted(set(prime_factors(math.gcd(strip.period, strip.rise, strip.drift))))
    repeats = []
    for number, prime in enumerate(primes):
        period, rise, drift = (each // prime for each in (strip.period, strip.rise, strip.drift))
        for sign in (1, -1):
            row = strip.locate(-sign * rise, generation + sign * period)
            if row.place <= place:
                shift = row.shift - sign * drift
                repeats.append((place - row.place, shift, row.is_mirrored, 1 << number))
    return tuple(repeats)

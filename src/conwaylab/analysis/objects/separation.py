"""Splitting a periodic cluster into the objects that would do the same if they were alone."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from conwaylab.analysis.objects.apgcodes import apgcode
from conwaylab.analysis.objects.canvas import Canvas, Cycle, find_cycle
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.rule import Rule

Frames = tuple[int, ...]

_MOST_TRIALS = 3000  # groups of islands to try, before a cluster counts as one object


class Cluster(NamedTuple):
    """Cells that repeat together. `reach` bounds them over a period, from the array's corner."""

    period: int
    displacement: tuple[int, int]
    reach: Rect
    objects: tuple[str, ...]

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom of a box that moves steadily, and that another such box must
        overlap before the two can interact. A ship lags it by up to one period's displacement.
        """
        (x, y, width, height), (dx, dy) = self.reach, self.displacement
        right, bottom = x + width + 2 - min(dx, 0), y + height + 2 - min(dy, 0)
        return x - max(dx, 0), y - max(dy, 0), right, bottom


def describe(states: States, rule: Rule, longest: int) -> Cluster | None:
    """What some cells are, or None if they do not repeat by themselves within `longest`."""
    return _describe(states.tobytes(), states.shape[1], rule, longest)


@lru_cache(maxsize=1 << 14)
def _describe(cells: bytes, width: int, rule: Rule, longest: int) -> Cluster | None:
    cycle = find_cycle(np.frombuffer(cells, np.uint8).reshape(-1, width), rule, longest)
    return cluster_of(cycle) if cycle else None


def cluster_of(cycle: Cycle) -> Cluster:
    reach = cycle.canvas.unpack(cycle.envelope)[1].shift(-cycle.margin, -cycle.margin)
    codes = (_code(cycle, frames) for frames in _objects(cycle))
    return Cluster(cycle.period, cycle.displacement, reach, tuple(codes))


def _code(cycle: Cycle, frames: Frames) -> str:
    """A part may repeat sooner than the whole."""
    canvas, moves = cycle.canvas, any(cycle.displacement)
    first, corner = canvas.unpack(frames[0])
    phases = [first]
    for frame in frames[canvas.phases : -1 : canvas.phases]:
        states, bounds = canvas.unpack(frame)
        if (moves or bounds == corner) and np.array_equal(states, first):
            break
        phases.append(states)
    return apgcode(phases, len(phases) * canvas.phases, moves)


def _objects(cycle: Cycle) -> list[Frames]:
    """The islands in as many self-sustaining groups as can be found."""
    islands = list(_ship_islands(cycle) if any(cycle.displacement) else _still_islands(cycle))
    if len(islands) == 1:
        return islands
    canvas, trials = cycle.canvas, _MOST_TRIALS
    halos = [tuple(canvas.dilate(frame) for frame in island) for island in islands]

    @cache
    def near(n: int) -> frozenset[int]:
        touches = (any(a & b for a, b in zip(halos[n], halo, strict=True)) for halo in halos)
        return frozenset(m for m, is_near in enumerate(touches) if is_near)

    def merged(group: frozenset[int]) -> Frames:
        return tuple(map(sum, zip(*(islands[n] for n in group), strict=True)))

    @cache
    def sustains(group: frozenset[int]) -> bool:
        return _sustains(canvas, merged(group))

    def cover(rest: frozenset[int]) -> list[frozenset[int]] | None:
        """Grow a group round an island that cannot stand alone, smallest groups first."""
        nonlocal trials
        needy = next((n for n in sorted(rest) if not sustains(frozenset([n]))), None)
        if needy is None:
            return [frozenset([n]) for n in sorted(rest)]
        groups = {frozenset([needy])}
        while groups and trials > 0:
            groups = {
                group | {m} for group in groups for n in group for m in near(n) & rest - group
            }
            trials -= len(groups)
            for group in sorted(groups, key=sorted):
                if sustains(group) and (others := cover(rest - group)) is not None:
                    return [group, *others]
        return None

    everything = frozenset(range(len(islands)))
    return [merged(group) for group in cover(everything) or [everything]]


def _sustains(canvas: Canvas, frames: Frames) -> bool:
    return all(
        frame and canvas.step(frame, generation) == frames[generation + 1]
        for generation, frame in enumerate(frames[:-1])
    )


def _still_islands(cycle: Cycle) -> Iterator[Frames]:
    """The connected parts of the cells that are ever alive."""
    rest = cycle.envelope
    while rest:
        island = cycle.canvas.flood(rest & -rest, rest)
        rest ^= island
        yield tuple(frame & island for frame in cycle.frames)


def _ship_islands(cycle: Cycle) -> Iterator[Frames]:
    """The parts that are connected in space and time, since ships may share a path."""
    canvas, period = cycle.canvas, cycle.period
    shift = cycle.displacement[1] * canvas.width + cycle.displacement[0]
    rest = list(cycle.frames)
    while any(rest):
        island, before = [0] * (period + 1), None
        start = next(t for t, frame in enumerate(rest) if frame)
        island[start] = rest[start] & -rest[start]
        while island != before:
            before = island.copy()
            for t in range(period + 1):
                around = island[max(t - 1, 0)] | island[t] | island[min(t + 1, period)]
                island[t] = canvas.flood(canvas.dilate(around) & rest[t], rest[t])
            island[period] |= _shifted(island[0], shift)
            island[0] |= _shifted(island[period], -shift)
        rest = [frame ^ part for frame, part in zip(rest, island, strict=True)]
        yield tuple(island)


def _shifted(cells: int, bits: int) -> int:
    return cells << bits if bits >= 0 else cells >> -bits

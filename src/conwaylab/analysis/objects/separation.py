"""Splitting a periodic cluster into the objects that would do the same if they were alone."""

import operator
from collections.abc import Iterator
from functools import cache, reduce

from conwaylab.analysis.objects.canvas import Canvas, Cycle

Frames = tuple[int, ...]

_MOST_TRIALS = 3000  # groups of islands to try, before a cluster counts as one object


def separated(cycle: Cycle) -> list[Frames]:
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
    rest = reduce(operator.or_, cycle.frames)
    while rest:
        island = cycle.canvas.flood(rest & -rest, rest)
        rest ^= island
        yield tuple(frame & island for frame in cycle.frames)


def _ship_islands(cycle: Cycle) -> Iterator[Frames]:
    """The parts that are connected in space and time, since ships may share a path."""
    canvas, period, (dx, dy) = cycle.canvas, cycle.period, cycle.displacement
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
            island[period] |= canvas.shifted(island[0], dx, dy)
            island[0] |= canvas.shifted(island[period], -dx, -dy)
        rest = [frame ^ part for frame, part in zip(rest, island, strict=True)]
        yield tuple(island)

"""Splitting a periodic cluster into the objects that would do the same if they were alone."""

import operator
from collections.abc import Iterator
from functools import cache, reduce

from conwaylab.analysis.separation.bitboard import Bitboard, Cycle

Frames = tuple[int, ...]

_MOST_TRIALS = 3000  # groups of islands to try, before a cluster counts as one object


def separated(cycle: Cycle) -> list[Frames]:
    """The islands in as many self-sustaining groups as can be found."""
    islands = list(_islands(cycle))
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


def _sustains(canvas: Bitboard, frames: Frames) -> bool:
    return all(
        frame and canvas.step(frame, generation) == frames[generation + 1]
        for generation, frame in enumerate(frames[:-1])
    )


def _islands(cycle: Cycle) -> Iterator[Frames]:
    """Yield the connected parts of a cycle, each as its cells in every frame.

    The flood fill runs through a stack of layers, in which a cell also touches its neighbours in
    the layers before and after. Ships may share a path, so each of their frames is a layer. For
    anything else there is one layer, of all the cells that are ever alive.
    """
    canvas = cycle.canvas
    dx, dy = cycle.displacement
    rest = list(cycle.frames) if dx or dy else [reduce(operator.or_, cycle.frames)]
    last = len(rest) - 1
    while any(rest):
        start = next(t for t, layer in enumerate(rest) if layer)
        island = [0] * len(rest)
        island[start] = rest[start] & -rest[start]  # the lowest bit
        before = None
        while island != before:
            before = island.copy()
            for t, layer in enumerate(rest):
                cells = island[max(t - 1, 0)] | island[t] | island[min(t + 1, last)]
                while (grown := canvas.dilate(cells) & layer) != cells:
                    cells = grown
                island[t] = cells
            # The last frame is the first one again, moved.
            island[last] |= canvas.shifted(island[0], dx, dy)
            island[0] |= canvas.shifted(island[last], -dx, -dy)
        rest = [layer ^ part for layer, part in zip(rest, island, strict=True)]
        yield tuple(frame & island[min(t, last)] for t, frame in enumerate(cycle.frames))

"""Following a two-state pattern on the open plane until its fate is known.

A repeating population only says when to look. A pattern has settled once its cells fall into groups
that each repeat alone and can never meet.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from conwaylab.analysis.fate.budget import Budget
from conwaylab.analysis.fate.repeats import Repeat, earliest
from conwaylab.analysis.objects.groups import Placed, envelope, groups, may_collide
from conwaylab.core.document import Document
from conwaylab.core.pattern import Pattern, displacement, from_cells
from conwaylab.world.simulation import Simulation

_LEAST_EVIDENCE = 24
_LONGEST_TRAILS = 4096
_GUN_MARGIN = 32


class Ash(NamedTuple):
    world: Simulation  # at some generation after it has settled
    found: list[Placed]

    @property
    def period(self) -> int:
        """The period of what stays behind, or of the ships if nothing does."""
        clusters = [each.cluster for each in self.found if each.cluster]
        staying = [cluster for cluster in clusters if not any(cluster.displacement)]
        return math.lcm(*(cluster.period for cluster in staying or clusters))


class Gun(NamedTuple):
    period: int


def follow(world: Simulation, budget: Budget) -> Repeat | Ash | Gun:
    """A Repeat if the pattern itself comes back. One that dies leaves Ash with nothing in it."""
    ahead, phases = world.copy(), world.rule.phases
    populations, next_look = [world.population], 2 * _LEAST_EVIDENCE
    size = world.bounds and world.bounds[2:]
    while populations[-1]:
        budget.step(ahead, 1, populations[-1])
        elapsed = len(populations)
        populations.append(ahead.population)
        is_alike = populations[-1] == populations[0] and elapsed % phases == 0
        is_alike = is_alike and (ahead.bounds or ())[2:] == size
        if is_alike and (moved := displacement(world.pattern, ahead.pattern)):
            return Repeat(world, elapsed, moved)
        if (elapsed >= next_look or budget.left < phases) and ahead.generation % phases == 0:
            next_look = elapsed + _LEAST_EVIDENCE + elapsed // 8
            if period := tail_period(populations):
                if ash := as_ash(ahead, period):
                    return ash
            elif gun := _as_gun(world, ahead, populations):
                return gun
    return Ash(ahead, [])


def tail_period(values: Sequence[int]) -> int:
    """The shortest period with which the values have lately been repeating, or 0."""
    newest_first = np.array(values[::-1])
    lags = np.flatnonzero(newest_first[1 : len(values) // 3 + 1] == newest_first[0]) + 1
    for lag in map(int, lags):
        span = min(max(2 * lag, _LEAST_EVIDENCE), len(values) - lag)
        if np.array_equal(newest_first[:span], newest_first[lag : lag + span]):
            return lag
    return 0


def as_ash(world: Simulation, population_period: int) -> Ash | None:
    """The world's groups, if each repeats alone and they can never meet."""
    rule, span = world.rule, math.lcm(population_period, 4)
    while True:
        found = []
        trails = envelope(world, min(span, _LONGEST_TRAILS))
        for placed in groups(world.pattern, trails, rule, 4 * span + 256):
            if not placed.cluster:
                return None
            found.append(placed)
        # A period that the population hid has cells that the trails have missed so far.
        longest = max((each.cluster.period for each in found if each.cluster), default=1)
        if longest <= span:
            return None if found and may_collide(found) else Ash(world.copy(), found)
        span = longest


def _as_gun(start: Simulation, world: Simulation, populations: list[int]) -> Gun | None:
    """A gun's own area repeats, while all that is new outside it is ships."""
    period = tail_period([b - a for a, b in pairwise(populations)])
    if not period or not start.bounds or populations[-1] <= populations[-1 - period]:
        return None
    area, later, rule = start.bounds.grow(_GUN_MARGIN), world.copy(), world.rule
    for multiple in range(period, 9 * period, period):
        later.step(period)
        if multiple % rule.phases or later.pattern.crop(area) != world.pattern.crop(area):
            continue
        # Over four periods the ships are back in phase, whichever way they fly.
        new = Simulation(Document(later.step(3 * multiple).pattern - world.pattern, rule))
        found = [each.cluster for each in groups(new.pattern, envelope(new, 4), rule, 256)]
        is_gun = found and all(each and any(each.displacement) for each in found)
        return Gun(multiple) if is_gun else None
    return None


def settling_point(world: Simulation, ash: Ash) -> Simulation:
    """The world at the first generation whose cells are just the ash, run backwards."""
    fleets: dict[tuple[int, tuple[int, int]], list[Placed]] = defaultdict(list)
    for placed in ash.found:
        assert placed.cluster, "ash is periodic"
        fleets[placed.cluster.period, placed.cluster.displacement].append(placed)
    parts = {
        motion: Simulation(Document(_pattern_of(fleet), world.rule))
        for motion, fleet in fleets.items()
    }

    def is_ash(candidate: Simulation) -> bool:
        cells = Pattern()
        for (period, (dx, dy)), part in parts.items():
            laps, phase = divmod(candidate.generation - ash.world.generation, period)
            cells |= part.copy().step(phase).pattern.shift(laps * dx, laps * dy)
        return cells == candidate.pattern

    return earliest(world, ash.world.generation, is_ash)


def _pattern_of(fleet: list[Placed]) -> Pattern:
    xs, ys = [], []
    for x, y, states, _ in fleet:
        rows, columns = np.nonzero(states)
        xs.append(columns.astype(object) + x)
        ys.append(rows.astype(object) + y)
    return from_cells(np.concatenate(xs), np.concatenate(ys))

"""Filling the gaps that a jump leaves in the graph, by stepping a copy of the world over them."""

import time

from conwaylab.compiler.native.loader import NotBuilt, without_building
from conwaylab.core.errors import LifeError
from conwaylab.player.history.timeline import Timeline
from conwaylab.world.simulation import Simulation

_SECONDS = 5.0
_MEMORY = 512 << 20
_LARGEST_PATTERN = 1 << 20  # bytes: an engine would take too long to load more


class GraphFiller:
    """Each timeline gets a few seconds. Gaps that are left fill as the user plays through them."""

    def __init__(self) -> None:
        self._task: tuple[int, int] | None = None
        self._seconds_left = 0.0
        self._copy: Simulation | None = None

    def has_work(self, timeline: Timeline) -> bool:
        if (task := (timeline.latest_edit(timeline.end).number, timeline.end)) != self._task:
            self._task, self._seconds_left, self._copy = task, _SECONDS, None
        if timeline.graph.first_missing is None or self._seconds_left <= 0:
            self._copy = None
            return False
        return True

    def advance(self, timeline: Timeline, budget: float) -> Timeline:
        """The timeline with as many more samples as about `budget` seconds give."""
        start = time.perf_counter()
        try:
            while (goal := timeline.graph.first_missing) is not None:
                if (seconds := start + budget - time.perf_counter()) <= 0:
                    break
                copy = self._copy_before(timeline, goal)
                with without_building():
                    copy.step(goal - copy.generation, seconds)
                if copy.generation == goal:
                    timeline = timeline.sampled(goal, copy.population)
        except (LifeError, NotBuilt):
            self._seconds_left = 0
        self._seconds_left -= time.perf_counter() - start
        return timeline

    def _copy_before(self, timeline: Timeline, goal: int) -> Simulation:
        point = timeline.latest(goal)
        if point.nbytes > _LARGEST_PATTERN:
            raise LifeError("the pattern is too large to survey")
        if not self._copy:
            self._copy = Simulation(timeline.document(point), threads=1, memory=_MEMORY)
        elif not point.generation <= self._copy.generation <= goal:
            self._copy.set_cells(point.pattern, point.generation)
        return self._copy

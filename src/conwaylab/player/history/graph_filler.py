"""Fills the gaps that a jump leaves in the population graph, by stepping a copy of the world."""

import time

from conwaylab.compiler.native.loader import NotBuilt, without_building
from conwaylab.core.errors import LifeError
from conwaylab.player.history.timeline import Timeline
from conwaylab.world.simulation import Simulation

_SECONDS_PER_TIMELINE = 5.0
_SIMULATION_BYTES = 512 << 20
_MAX_PATTERN_BYTES = 1 << 20  # An engine would take too long to load a larger pattern.


class GraphFiller:
    """A GraphFiller computes the graph's missing samples, a little at a time.

    It gets a few seconds in all, and gets them again whenever the timeline is edited or extended.
    Any gaps that remain are filled when the user plays through them.
    """

    def __init__(self) -> None:
        self._version: tuple[int, int] | None = None
        self._seconds_left = 0.0
        self._simulation: Simulation | None = None

    def has_work(self, timeline: Timeline) -> bool:
        """Return whether the timeline's graph has a gap, and there is time left to fill it."""
        version = timeline.latest_edit(timeline.end).id, timeline.end
        if version != self._version:
            self._version = version
            self._seconds_left = _SECONDS_PER_TIMELINE
            self._simulation = None
        if timeline.graph.first_gap is None or self._seconds_left <= 0:
            self._simulation = None  # This frees the copy's memory.
            return False
        return True

    def fill(self, timeline: Timeline, seconds: float) -> Timeline:
        """Work for about `seconds`, and return the timeline with the samples that were found."""
        start = time.perf_counter()
        try:
            while (gap := timeline.graph.first_gap) is not None:
                remaining = start + seconds - time.perf_counter()
                if remaining <= 0:
                    break
                simulation = self._simulation_before(timeline, gap)
                with without_building():
                    simulation.step(gap - simulation.generation, remaining)
                if simulation.generation == gap:
                    timeline = timeline.with_sample(gap, simulation.population)
        except (LifeError, NotBuilt):
            self._seconds_left = 0  # The graph is not worth an error message or a compilation.
        self._seconds_left -= time.perf_counter() - start
        return timeline

    def _simulation_before(self, timeline: Timeline, generation: int) -> Simulation:
        """Return the copy of the world, in a state from which stepping leads to `generation`."""
        keyframe = timeline.latest_keyframe(generation)
        if keyframe.nbytes > _MAX_PATTERN_BYTES:
            raise LifeError("the pattern is too large to graph")
        if not self._simulation:
            document = timeline.document(keyframe)
            self._simulation = Simulation(document, threads=1, memory=_SIMULATION_BYTES)
        elif not keyframe.generation <= self._simulation.generation <= generation:
            self._simulation.set_cells(keyframe.pattern, keyframe.generation)
        return self._simulation

"""Keeps track of one object as the world runs, so that a front end can mark it."""

from contextlib import suppress

from conwaylab.compiler.native.loader import NotBuilt, without_building
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.pattern import Pattern
from conwaylab.world.simulation import Simulation

_STEP_SECONDS = 0.1
_SIMULATION_BYTES = 256 << 20


class ObjectTracker:
    """An ObjectTracker steps a copy of one object by itself, to find where its cells now are."""

    def __init__(self) -> None:
        self._original: Document | None = None
        self._copy: Simulation | None = None

    def start(self, document: Document) -> None:
        """Track the cells of `document`, which are the object's. Any thread may call this."""
        self._original = document

    def stop(self) -> None:
        self._original = self._copy = None

    def cells_at(self, generation: int) -> Pattern:
        """Return the object's cells at a generation, if nothing has disturbed it since the start.

        There are none before the start. If the copy cannot keep up, tracking stops.
        """
        original = self._original
        if not original or generation < original.generation:
            return Pattern()
        if generation == original.generation:
            return original.pattern
        with suppress(LifeError, NotBuilt), without_building():
            if not self._copy or self._copy.generation > generation:
                self._copy = Simulation(original, threads=1, memory=_SIMULATION_BYTES)
            self._copy.step(generation - self._copy.generation, _STEP_SECONDS)
            if self._copy.generation == generation:
                return self._copy.pattern
        self.stop()
        return Pattern()

"""What the player remembers, within a cap on memory: the timeline, and undo and redo."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from conwaylab.core.document import Document
from conwaylab.core.pattern import Pattern, tree_of

_MOST_SAMPLES = 512
_OBJECT_BYTES = 2048  # what Python spends on a pattern beside its arrays


def bytes_of(pattern: Pattern) -> int:
    return tree_of(pattern)[0].nbytes + _OBJECT_BYTES


class Checkpoint(NamedTuple):
    generation: int
    pattern: Pattern
    is_edit: bool  # stepping from an earlier checkpoint would not give these cells
    nbytes: int


class Timeline:
    """Checkpoints from which any generation since `start` can be stepped to again.

    `samples` holds (generation, population) in order, spread from `start` to `end`.
    `origin` is where Reset goes, and outlives the checkpoints that the cap drops.
    """

    def __init__(self, pattern: Pattern, generation: int, memory: int) -> None:
        self._memory = memory
        self.origin = Checkpoint(generation, pattern, True, bytes_of(pattern))
        self._checkpoints = [self.origin]
        self.samples = [(generation, pattern.population)]

    @property
    def start(self) -> int:
        return self._checkpoints[0].generation

    @property
    def end(self) -> int:
        return self.samples[-1][0]

    @property
    def nbytes(self) -> int:
        return sum(point.nbytes for point in self._checkpoints)

    def _count_through(self, generation: int) -> int:
        return bisect_right(self._checkpoints, generation, key=lambda point: point.generation)

    def latest(self, generation: int) -> Checkpoint:
        """The last checkpoint at or before a generation, which must not be before `start`."""
        return self._checkpoints[self._count_through(generation) - 1]

    def is_edited_at(self, generation: int) -> bool:
        point = self.latest(generation)
        return point.is_edit and point.generation == generation

    def sample(self, generation: int, population: int) -> None:
        if generation <= self.end:
            return
        self.samples.append((generation, population))
        if len(self.samples) > _MOST_SAMPLES:
            first, span = self.samples[0], generation - self.samples[0][0]
            slots = {
                (at - first[0]) * (_MOST_SAMPLES // 2) // span: (at, n) for at, n in self.samples
            }
            self.samples = [first, *(sample for sample in slots.values() if sample != first)]

    def keep(self, pattern: Pattern, generation: int, is_edit: bool = False) -> None:
        """Add a checkpoint. An edit replaces everything from its generation on."""
        point = Checkpoint(generation, pattern, is_edit, bytes_of(pattern))
        if is_edit:
            del self._checkpoints[self._count_through(generation - 1) :]
            del self.samples[bisect_left(self.samples, (generation, 0)) :]
            self.samples.append((generation, pattern.population))
            if generation <= self.origin.generation:
                self.origin = point
        elif self.latest(generation).generation == generation:
            return
        self._checkpoints.insert(self._count_through(generation), point)
        self._shrink()

    def _shrink(self) -> None:
        points = self._checkpoints
        while len(points) > 1 and self.nbytes > self._memory:
            # Dropping one that can be stepped to again costs only time, so those go first.
            spare = [n for n in range(1, len(points) - 1) if not points[n].is_edit]
            if spare:
                del points[min(spare, key=lambda n: points[n + 1][0] - points[n - 1][0])]
            else:
                del points[0 if points[-1].is_edit or len(points) > 2 else 1]
        self.samples = self.samples[bisect_left(self.samples, (self.start, 0)) :] or [
            (self.start, points[0].pattern.population)
        ]


class Memento(NamedTuple):
    """A world as it was, and a number that tells which timeline it belongs to."""

    document: Document
    era: int


class UndoStack:
    """The oldest states are forgotten first. The latest is kept whatever its size."""

    def __init__(self, memory: int) -> None:
        self._memory = memory
        self.past: list[Memento] = []
        self.future: list[Memento] = []

    @property
    def nbytes(self) -> int:
        return sum(bytes_of(memento.document.pattern) for memento in self.past + self.future)

    def record(self, before: Memento) -> None:
        self.future.clear()
        self.past.append(before)
        self._shrink()

    def undo(self, now: Memento) -> Memento:
        return self._move(now, self.past, self.future)

    def redo(self, now: Memento) -> Memento:
        return self._move(now, self.future, self.past)

    def _move(self, now: Memento, source: list[Memento], target: list[Memento]) -> Memento:
        memento = source.pop()
        target.append(now)
        self._shrink()
        return memento

    def _shrink(self) -> None:
        excess = self.nbytes - self._memory
        for stack in (self.past, self.future):
            while excess > 0 and len(stack) > 1:
                excess -= bytes_of(stack.pop(0).document.pattern)

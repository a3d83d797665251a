"""A world's whole story: its starting drawing, and the edits that were made along the way."""

from __future__ import annotations

import itertools
from bisect import bisect_right
from dataclasses import dataclass, field, replace

from conwaylab.core.caching import cached_property
from conwaylab.core.document import Document
from conwaylab.core.operations.patterns import bytes_of, live_population
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.player.history.graph import PopulationGraph

MOST_CHECKPOINTS = 4096
_OBJECT_BYTES = 2048  # what Python spends on a pattern beside its arrays
_new_number = itertools.count(1).__next__


@dataclass(frozen=True, eq=False)
class Keyframe:
    generation: int
    pattern: Pattern
    is_edit: bool = True  # or else stepping from an earlier checkpoint gives the same cells
    number: int = field(default_factory=_new_number)

    @cached_property
    def nbytes(self) -> int:
        return bytes_of(self.pattern) + _OBJECT_BYTES


@dataclass(frozen=True, eq=False)
class Timeline:
    """Checkpoints from which any generation since `start` can be stepped to. It never changes.

    `setting` has the rule, the board and the comments. The checkpoints stay within `memory` bytes.
    `origin` is where Reset goes, and is the first of them unless that cap has dropped it.
    Every version of one opened or cleared world has the same `number`. It `is_work` once edited.
    """

    setting: Document
    origin: Keyframe
    checkpoints: tuple[Keyframe, ...]
    graph: PopulationGraph
    memory: int
    number: int = field(default_factory=_new_number)
    is_work: bool = False

    @staticmethod
    def starting_at(document: Document, memory: int) -> Timeline:
        origin = Keyframe(document.generation, document.pattern)
        setting = Document(Pattern(), document.rule, document.board, comments=document.comments)
        return Timeline(setting, origin, (origin,), _graph_of(origin, setting.rule), memory)

    @property
    def start(self) -> int:
        return self.checkpoints[0].generation

    @property
    def end(self) -> int:
        """The furthest generation that has been reached."""
        return self.graph.end

    @property
    def nbytes(self) -> int:
        return sum(point.nbytes for point in self.checkpoints)

    @cached_property
    def edits(self) -> tuple[Keyframe, ...]:
        """The origin and every edit after it."""
        later = (point for point in self.checkpoints if point.is_edit and point is not self.origin)
        return self.origin, *later

    def document(self, point: Keyframe) -> Document:
        return replace(self.setting, pattern=point.pattern, generation=point.generation)

    def _count_through(self, generation: int) -> int:
        return bisect_right(self.checkpoints, generation, key=lambda point: point.generation)

    def latest(self, generation: int) -> Keyframe:
        """The last checkpoint at or before a generation, which must not be before `start`."""
        return self.checkpoints[self._count_through(generation) - 1]

    def latest_edit(self, generation: int) -> Keyframe:
        earlier = reversed(self.checkpoints[: self._count_through(generation)])
        return next(point for point in earlier if point.is_edit)

    def sampled(self, generation: int, population: int) -> Timeline:
        return replace(self, graph=self.graph.with_sample(generation, population))

    def keeping(self, point: Keyframe) -> Timeline:
        """With cells that were stepped to, so that they need not be again."""
        if self.latest(point.generation).generation == point.generation:
            return self
        at, points = self._count_through(point.generation), self.checkpoints
        return replace(self, checkpoints=(*points[:at], point, *points[at:]))._capped()

    @cached_property
    def _has_only_edits(self) -> bool:
        return all(point.is_edit for point in self.checkpoints)

    @property
    def lean(self) -> Timeline:
        """Without the checkpoints that only save time."""
        if self._has_only_edits:
            return self
        return replace(self, checkpoints=tuple(each for each in self.checkpoints if each.is_edit))

    def until(self, generation: int) -> Timeline:
        """Without anything after a generation."""
        points = self.checkpoints[: self._count_through(generation)]
        return replace(self, checkpoints=points, graph=self.graph.until(generation))

    def since(self, generation: int) -> Timeline:
        """Without the way to anything before the edit at a generation, except the origin."""
        points = self.checkpoints[self._count_through(generation - 1) :]
        graph = self.graph.since(generation, live_population(points[0].pattern, self.setting.rule))
        return replace(self, checkpoints=points, graph=graph)

    def reset(self) -> Timeline:
        """Only the origin. Without its later edits it is another work, so that they stay saved."""
        if len(self.edits) > 1:
            return Timeline.starting_at(self.document(self.origin), self.memory)
        return replace(
            self, checkpoints=(self.origin,), graph=_graph_of(self.origin, self.setting.rule)
        )

    def edited(self, generation: int, pattern: Pattern) -> Timeline:
        """With these cells in place of everything from their generation on."""
        point, before = Keyframe(generation, pattern), self.until(generation - 1)
        return replace(
            self,
            origin=point if generation == self.origin.generation else self.origin,
            checkpoints=(*before.checkpoints, point),
            graph=before.graph.with_sample(generation, live_population(pattern, self.setting.rule)),
            is_work=True,
        )._capped()

    def after(self, parent: Keyframe, needs_edit: bool) -> Timeline:
        """With a new origin just before the old, and every generation renumbered to follow it.

        It `needs_edit` if the step from there does not give every state of the old origin.
        """
        delay = parent.generation + 1 - self.start
        later = (
            Keyframe(
                point.generation + delay,
                point.pattern,
                needs_edit if point is self.origin else point.is_edit,
            )
            for point in self.checkpoints
        )
        samples = ((generation + delay, count) for generation, count in self.graph.samples)
        graph = PopulationGraph((*_graph_of(parent, self.setting.rule).samples, *samples))
        points = parent, *later
        return replace(self, origin=parent, checkpoints=points, graph=graph, is_work=True)._capped()

    def _capped(self) -> Timeline:
        points, excess = list(self.checkpoints), self.nbytes - self.memory
        while len(points) > 1 and (excess > 0 or len(points) > MOST_CHECKPOINTS):
            # Dropping one that can be stepped to again costs only time, so those go first.
            places = [*(point.generation for point in points), self.end]
            spare = (n for n, point in enumerate(points) if not point.is_edit)
            least_missed = min(spare, key=lambda n: places[n + 1] - places[n - 1], default=0)
            excess -= points.pop(least_missed).nbytes
        kept = replace(self, checkpoints=tuple(points))
        return kept if kept.start == self.start else kept.since(kept.start)


def _graph_of(point: Keyframe, rule: Rule) -> PopulationGraph:
    return PopulationGraph(((point.generation, live_population(point.pattern, rule)),))

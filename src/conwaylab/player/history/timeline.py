"""The timeline, from which any past generation of a world can be reproduced.

A timeline is a series of keyframes, each of which stores all the cells at one generation. To reach
a generation, the player loads the latest keyframe at or before it, and steps forward. A keyframe is
either an edit, whose cells the user set, or a cached result of stepping, which only saves time.
The origin is the edit with which the world began.

Timelines are immutable. A change makes a new one that shares the old one's keyframes, so undo only
has to keep the old timeline. A timeline also holds the population graph that is drawn along it.
"""

from __future__ import annotations

import itertools
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace

from conwaylab.core.caching import cached_property
from conwaylab.core.document import Document
from conwaylab.core.operations.patterns import live_population, size_in_bytes
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule

GraphPoint = tuple[int, int]  # A point of the graph is a generation and its population.

MAX_KEYFRAMES = 4096
_MAX_BUCKETS = 256
_PATTERN_OVERHEAD_BYTES = 2048  # Python spends about this much on a pattern, besides its arrays.
_next_id = itertools.count(1).__next__


@dataclass(frozen=True, eq=False)
class Keyframe:
    """A Keyframe holds a world's cells at one generation. Keyframes are compared by identity."""

    generation: int
    pattern: Pattern
    is_edit: bool = True  # If False, stepping from the previous keyframe gives the same cells.
    id: int = field(default_factory=_next_id)

    @cached_property
    def nbytes(self) -> int:
        return size_in_bytes(self.pattern) + _PATTERN_OVERHEAD_BYTES


@dataclass(frozen=True, eq=False)
class Timeline:
    """A Timeline holds the keyframes from which any generation since `start` can be reached."""

    template: Document  # This has the rule, the board and the comments, but no cells.
    origin: Keyframe  # Reset goes here. It is the first keyframe, unless a limit has dropped that.
    keyframes: tuple[Keyframe, ...]
    graph: PopulationGraph
    max_bytes: int  # Keyframes are dropped to stay within this limit.
    id: int = field(default_factory=_next_id)  # Timelines with one id are autosaved as one work.
    is_edited: bool = False  # Only a timeline that has been edited is autosaved.

    @staticmethod
    def starting_at(document: Document, max_bytes: int) -> Timeline:
        """Return a new timeline whose origin is `document`."""
        origin = Keyframe(document.generation, document.pattern)
        template = Document(Pattern(), document.rule, document.board, comments=document.comments)
        return Timeline(template, origin, (origin,), _graph_of(origin, document.rule), max_bytes)

    @property
    def start(self) -> int:
        return self.keyframes[0].generation

    @property
    def end(self) -> int:
        """Return the furthest generation that has been reached."""
        return self.graph.end

    @property
    def nbytes(self) -> int:
        return sum(keyframe.nbytes for keyframe in self.keyframes)

    @cached_property
    def edits(self) -> tuple[Keyframe, ...]:
        """Return the origin and every edit after it."""
        later = (each for each in self.keyframes if each.is_edit and each is not self.origin)
        return self.origin, *later

    def document(self, keyframe: Keyframe) -> Document:
        """Return the keyframe's cells and generation, with this timeline's rule and board."""
        return replace(self.template, pattern=keyframe.pattern, generation=keyframe.generation)

    def _count_through(self, generation: int) -> int:
        """Return the number of keyframes at or before `generation`."""
        return bisect_right(self.keyframes, generation, key=lambda keyframe: keyframe.generation)

    def latest_keyframe(self, generation: int) -> Keyframe:
        """Return the last keyframe at or before `generation`, which must be at least `start`."""
        return self.keyframes[self._count_through(generation) - 1]

    def edit_at(self, generation: int) -> Keyframe | None:
        """Return the edit that was made at `generation`, which must be at least `start`, if any."""
        keyframe = self.latest_keyframe(generation)
        return keyframe if keyframe.is_edit and keyframe.generation == generation else None

    def latest_edit(self, generation: int) -> Keyframe:
        """Return the last edit at or before `generation`, which must be at least `start`."""
        earlier = self.keyframes[: self._count_through(generation)]
        return next(keyframe for keyframe in reversed(earlier) if keyframe.is_edit)

    def with_new_id(self) -> Timeline:
        """Return the same timeline as another work, whose autosave will not overwrite this one."""
        return replace(self, id=_next_id())

    def with_sample(self, generation: int, population: int) -> Timeline:
        """Return the timeline with a point added to its population graph."""
        return replace(self, graph=self.graph.with_sample(generation, population))

    def with_keyframe(self, keyframe: Keyframe) -> Timeline:
        """Return the timeline with a result of stepping cached, if that generation has none."""
        if self.latest_keyframe(keyframe.generation).generation == keyframe.generation:
            return self
        index = self._count_through(keyframe.generation)
        keyframes = *self.keyframes[:index], keyframe, *self.keyframes[index:]
        return replace(self, keyframes=keyframes)._within_limits()

    @cached_property
    def has_cached_keyframes(self) -> bool:
        return not all(keyframe.is_edit for keyframe in self.keyframes)

    def without_cached_keyframes(self) -> Timeline:
        return replace(self, keyframes=tuple(each for each in self.keyframes if each.is_edit))

    def until(self, generation: int) -> Timeline:
        """Return the timeline without anything after `generation`."""
        keyframes = self.keyframes[: self._count_through(generation)]
        return replace(self, keyframes=keyframes, graph=self.graph.until(generation))

    def since(self, generation: int) -> Timeline:
        """Return the timeline from the edit at `generation` onwards. `origin` does not change."""
        keyframes = self.keyframes[self._count_through(generation - 1) :]
        population = live_population(keyframes[0].pattern, self.template.rule)
        return replace(self, keyframes=keyframes, graph=self.graph.since(generation, population))

    def reset(self) -> Timeline:
        """Return a timeline that has only the origin.

        If that drops any edits, the result has a new id, so that their autosave is not overwritten.
        """
        if len(self.edits) > 1:
            return Timeline.starting_at(self.document(self.origin), self.max_bytes)
        graph = _graph_of(self.origin, self.template.rule)
        return replace(self, keyframes=(self.origin,), graph=graph)

    def with_edit(self, generation: int, pattern: Pattern) -> Timeline:
        """Return the timeline with `pattern` set at `generation`, and with nothing after that."""
        edit = Keyframe(generation, pattern)
        past = self.until(generation - 1)
        origin = edit if generation == self.origin.generation else self.origin
        new = replace(past, origin=origin, keyframes=(*past.keyframes, edit), is_edited=True)
        population = live_population(pattern, self.template.rule)
        return new.with_sample(generation, population)._within_limits()

    def with_parent(self, parent: Keyframe, origin_stays_edit: bool) -> Timeline:
        """Return the timeline with `parent` as a new origin, one generation before the old origin.

        The other generations are renumbered to follow it. Set `origin_stays_edit` if stepping the
        parent would not reproduce every state of the old origin.
        """
        shift = parent.generation + 1 - self.start
        keyframes = [parent]
        for old in self.keyframes:
            is_edit = origin_stays_edit if old is self.origin else old.is_edit
            keyframes.append(Keyframe(old.generation + shift, old.pattern, is_edit))
        samples = ((generation + shift, count) for generation, count in self.graph.samples)
        graph = PopulationGraph((*_graph_of(parent, self.template.rule).samples, *samples))
        new = replace(self, origin=parent, keyframes=tuple(keyframes), graph=graph, is_edited=True)
        return new._within_limits()

    def _within_limits(self) -> Timeline:
        """Return the timeline with enough keyframes dropped to meet the limits on size and number.

        Dropping a cached keyframe costs only time, so those go first, starting with the one that
        leaves the shortest gap. After that the oldest edits go, which makes `start` later.
        """
        keyframes = list(self.keyframes)
        excess = self.nbytes - self.max_bytes
        while len(keyframes) > 1 and (excess > 0 or len(keyframes) > MAX_KEYFRAMES):
            generations = [*(keyframe.generation for keyframe in keyframes), self.end]
            cached = (n for n, keyframe in enumerate(keyframes) if not keyframe.is_edit)
            index = min(cached, key=lambda n: generations[n + 1] - generations[n - 1], default=0)
            excess -= keyframes.pop(index).nbytes
        trimmed = replace(self, keyframes=tuple(keyframes))
        return trimmed if trimmed.start == self.start else trimmed.since(trimmed.start)


@dataclass(frozen=True)
class PopulationGraph:
    """A PopulationGraph is an immutable series of samples, in order of generation.

    It runs from the first generation that can be reached to the last that has been visited. That
    span is divided into equal buckets, whose width is a power of two. One sample is enough to plot
    a bucket. A bucket with no sample is a gap in the graph.
    """

    samples: tuple[GraphPoint, ...]

    @property
    def start(self) -> int:
        return self.samples[0][0]

    @property
    def end(self) -> int:
        return self.samples[-1][0]

    def _count_before(self, generation: int) -> int:
        """Return the number of samples that are earlier than `generation`."""
        return bisect_left(self.samples, (generation, 0))

    def with_sample(self, generation: int, population: int) -> PopulationGraph:
        """Return the graph with a sample added or replaced, and thinned if it has too many."""
        earlier = self.samples[: self._count_before(generation)]
        later = self.samples[self._count_before(generation + 1) :]
        graph = PopulationGraph((*earlier, (generation, population), *later))
        if len(graph.samples) > 2 * _MAX_BUCKETS:
            return PopulationGraph(tuple(sample for run in graph.runs for sample in run))
        return graph

    def until(self, generation: int) -> PopulationGraph:
        """Return the graph without the samples after `generation`."""
        return PopulationGraph(self.samples[: self._count_before(generation + 1)])

    def since(self, generation: int, population: int) -> PopulationGraph:
        """Return the graph that starts with the given sample and has all the later ones."""
        later = self.samples[self._count_before(generation + 1) :]
        return PopulationGraph(((generation, population), *later))

    @cached_property
    def _bucket_width(self) -> int:
        return 1 << ((self.end - self.start) // _MAX_BUCKETS).bit_length()

    @cached_property
    def runs(self) -> list[list[GraphPoint]]:
        """Return the samples to plot, as one list for each unbroken stretch between the gaps.

        The lists hold the first sample of each bucket, and the last sample of the whole graph.
        """
        runs: list[list[GraphPoint]] = [[]]
        start, width = self.start, self._bucket_width
        previous_bucket = -1
        for sample in self.samples:
            bucket = (sample[0] - start) // width
            if bucket > previous_bucket + 1:
                runs.append([])
            if bucket > previous_bucket or sample is self.samples[-1]:
                runs[-1].append(sample)
            previous_bucket = bucket
        return runs

    @property
    def first_gap(self) -> int | None:
        """Return the generation at which the first gap begins, or None if there is no gap."""
        if len(self.runs) == 1:
            return None
        last_generation, _ = self.runs[0][-1]
        bucket = (last_generation - self.start) // self._bucket_width
        return self.start + (bucket + 1) * self._bucket_width


def _graph_of(keyframe: Keyframe, rule: Rule) -> PopulationGraph:
    """Return a graph whose only sample is the keyframe's population."""
    return PopulationGraph(((keyframe.generation, live_population(keyframe.pattern, rule)),))

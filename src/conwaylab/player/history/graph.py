"""The graph of population against generation that is drawn along a timeline."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass

from conwaylab.core.caching import cached_property

Sample = tuple[int, int]  # A sample is a generation and its population.

_MAX_BUCKETS = 256


@dataclass(frozen=True)
class PopulationGraph:
    """A PopulationGraph is an immutable series of samples, in order of generation.

    It runs from the first generation that can be reached to the last that has been visited. That
    span is divided into equal buckets, whose width is a power of two. One sample is enough to plot
    a bucket. A bucket with no sample is a gap in the graph.
    """

    samples: tuple[Sample, ...]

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
    def runs(self) -> list[list[Sample]]:
        """Return the samples to plot, as one list for each unbroken stretch between the gaps.

        The lists hold the first sample of each bucket, and the last sample of the whole graph.
        """
        runs: list[list[Sample]] = [[]]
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

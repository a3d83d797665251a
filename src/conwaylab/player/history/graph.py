"""The populations that are known along a timeline."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass

from conwaylab.core.caching import cached_property

Sample = tuple[int, int]  # a generation and its population

_MOST_SLOTS = 256


@dataclass(frozen=True)
class PopulationGraph:
    """Samples in order, from the first generation that can be reached to the last that has been.

    That span is cut into slots of a power of two generations. One sample is enough for a slot, and
    a slot with none is a gap, about which nothing is known.
    """

    samples: tuple[Sample, ...]

    @property
    def start(self) -> int:
        return self.samples[0][0]

    @property
    def end(self) -> int:
        return self.samples[-1][0]

    def _count_before(self, generation: int) -> int:
        return bisect_left(self.samples, (generation, 0))

    def with_sample(self, generation: int, population: int) -> PopulationGraph:
        before, after = self._count_before(generation), self._count_before(generation + 1)
        graph = PopulationGraph(
            (*self.samples[:before], (generation, population), *self.samples[after:])
        )
        if len(graph.samples) > 2 * _MOST_SLOTS:
            return PopulationGraph(tuple(sample for run in graph.runs for sample in run))
        return graph

    def until(self, generation: int) -> PopulationGraph:
        return PopulationGraph(self.samples[: self._count_before(generation + 1)])

    def since(self, generation: int, population: int) -> PopulationGraph:
        return PopulationGraph(
            ((generation, population), *self.samples[self._count_before(generation + 1) :])
        )

    @cached_property
    def _slot_bits(self) -> int:
        return ((self.end - self.start) // _MOST_SLOTS).bit_length()

    @cached_property
    def runs(self) -> list[list[Sample]]:
        """The stretches between the gaps, with the first sample of each slot and the very last."""
        runs: list[list[Sample]] = []
        start, bits, previous = self.start, self._slot_bits, -2
        for sample in self.samples:
            slot = sample[0] - start >> bits
            if slot > previous + 1:
                runs.append([])
            if slot > previous or sample is self.samples[-1]:
                runs[-1].append(sample)
            previous = slot
        return runs

    @property
    def first_missing(self) -> int | None:
        """The generation at which the first gap begins."""
        if len(self.runs) == 1:
            return None
        slot = self.runs[0][-1][0] - self.start >> self._slot_bits
        return self.start + (slot + 1 << self._slot_bits)

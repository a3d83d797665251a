"""The running totals of a search. They have a fixed size, apart from one entry for each object."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.soups.layout import EXAMPLES, GROWS, UNSETTLED

LONGEST_KEPT = 8
UNSETTLED_KEPT = 10_000


@dataclass
class SearchTotals:
    """Soups are held by number. Lists keep the lowest numbers, so merging in any order agrees."""

    soups: int = 0
    objects: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[int]] = field(default_factory=dict)
    longest: list[tuple[int, int]] = field(default_factory=list)  # (rough lifespan, soup)
    unsettled_count: int = 0
    unsettled: list[tuple[int, bool]] = field(default_factory=list)  # (soup, whether it grows)
    growing: list[tuple[int, str]] = field(default_factory=list)  # (soup, its guns and puffers)

    def add_objects(self, counts: Mapping[str, int], examples: Mapping[str, Sequence[int]]) -> None:
        self.objects.update(counts)
        for code, soups in examples.items():
            self.examples[code] = sorted({*self.examples.get(code, ()), *soups})[:EXAMPLES]

    def add_lifespans(self, start: int, lifespans: NDArray[np.int64]) -> None:
        best = np.argsort(-lifespans, kind="stable")[:LONGEST_KEPT].tolist()
        failed = np.flatnonzero((lifespans == GROWS) | (lifespans == UNSETTLED)).tolist()
        self._add_soups(
            [(int(lifespans[n]), start + n) for n in best if lifespans[n] >= 0],
            [(start + n, bool(lifespans[n] == GROWS)) for n in failed],
            len(failed),
        )

    def _add_soups(
        self, longest: list[tuple[int, int]], unsettled: list[tuple[int, bool]], count: int
    ) -> None:
        ranked = sorted([*self.longest, *longest], key=lambda each: (-each[0], each[1]))
        self.longest = ranked[:LONGEST_KEPT]
        self.unsettled = sorted([*self.unsettled, *unsettled])[:UNSETTLED_KEPT]
        self.unsettled_count += count

    def merge(self, other: "SearchTotals") -> None:
        self.soups += other.soups
        self.add_objects(other.objects, other.examples)
        self._add_soups(other.longest, other.unsettled, other.unsettled_count)
        self.growing = sorted([*self.growing, *other.growing])[:UNSETTLED_KEPT]

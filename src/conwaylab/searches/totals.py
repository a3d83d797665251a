"""The running totals of a search, whose size is bounded apart from one entry for each object."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.soups.layout import GROWS, MAX_EXAMPLES, UNSETTLED

_MAX_LONGEST_LIVED = 8
_MAX_UNSETTLED = 10_000


@dataclass
class SearchTotals:
    """A SearchTotals holds the results of some soups, which it refers to by their numbers.

    `objects` counts objects by apgcode, and `examples` has the first soups that made each. A list
    that is cut short prefers the lowest numbers, so the order of merging makes no difference. The
    names of the fields are the keys in a checkpoint file.
    """

    soups: int = 0
    objects: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[int]] = field(default_factory=dict)
    longest: list[tuple[int, int]] = field(default_factory=list)  # (estimated lifespan, soup)
    unsettled_count: int = 0
    unsettled: list[tuple[int, bool]] = field(default_factory=list)  # (soup, whether it grows)
    growing: list[tuple[int, str]] = field(default_factory=list)  # (soup, its guns and puffers)

    def add_objects(self, counts: Mapping[str, int], examples: Mapping[str, Sequence[int]]) -> None:
        self.objects.update(counts)
        for code, soups in examples.items():
            self.examples[code] = sorted({*self.examples.get(code, ()), *soups})[:MAX_EXAMPLES]

    def add_lifespans(self, start: int, lifespans: NDArray[np.int64]) -> None:
        """Record the lifespan, or else GROWS or UNSETTLED, of each soup from number `start` on."""
        longest = np.argsort(-lifespans, kind="stable")[:_MAX_LONGEST_LIVED].tolist()
        unsettled = np.flatnonzero((lifespans == GROWS) | (lifespans == UNSETTLED)).tolist()
        self.longest += [(int(lifespans[n]), start + n) for n in longest if lifespans[n] >= 0]
        self.unsettled += [(start + n, bool(lifespans[n] == GROWS)) for n in unsettled]
        self.unsettled_count += len(unsettled)

    def merge(self, other: "SearchTotals") -> None:
        """Add the totals of other soups, and cut each list of soups down to its limit."""
        self.soups += other.soups
        self.add_objects(other.objects, other.examples)
        longest_first = sorted(self.longest + other.longest, key=lambda each: (-each[0], each[1]))
        self.longest = longest_first[:_MAX_LONGEST_LIVED]
        self.unsettled_count += other.unsettled_count
        self.unsettled = sorted(self.unsettled + other.unsettled)[:_MAX_UNSETTLED]
        self.growing = sorted(self.growing + other.growing)[:_MAX_UNSETTLED]

"""The census of a batch of one seed's soups, on one core."""

from typing import NamedTuple

import numpy as np

from conwaylab.analysis.census import NoCensus, count_fate
from conwaylab.analysis.fate.budget import Budget, OutOfBudget
from conwaylab.analysis.fate.growth import Growth
from conwaylab.analysis.fate.series import growth_estimate
from conwaylab.analysis.fate.settling import follow_to_fate
from conwaylab.analysis.soups import layout
from conwaylab.analysis.soups.runner import soup_runner_for
from conwaylab.analysis.soups.seeds import Seeds, digests_of, seeds_from
from conwaylab.catalog.soups import soup_arrays, soup_bytes, soup_id, soup_pattern
from conwaylab.core.document import Document
from conwaylab.core.rule import Rule
from conwaylab.engines.tiles.kind import TILES
from conwaylab.searches.totals import SearchTotals
from conwaylab.world.simulation import Simulation


class SoupSeries(NamedTuple):
    rule: Rule
    seed: str
    symmetry: str

    def id_of(self, number: int) -> str:
        return soup_id(f"{self.seed}{number}", self.symmetry)

    def world(self, number: int) -> Simulation:
        """One soup by itself. Threads are for whole batches."""
        cells = soup_pattern(f"{self.seed}{number}", self.symmetry)
        return Simulation(Document(cells, self.rule), TILES.name, threads=1)

    def seeds(self, start: int, stop: int) -> Seeds:
        digests = digests_of(soup_bytes(self.seed), start, stop)
        return seeds_from(soup_arrays(digests, self.seed, self.symmetry))


def census_soups(soups: SoupSeries, start: int, stop: int) -> SearchTotals:
    """Soups `start` to `stop`. The result does not depend on what was run before."""
    with soup_runner_for(soups.rule) as grower:
        objects, examples, lifespans = grower.count(soups.seeds(start, stop))
    tally = SearchTotals(stop - start)
    tally.add_objects(objects, {code: [start + n for n in examples[code]] for code in objects})
    for index in np.flatnonzero(lifespans <= layout.TANGLED).tolist():
        world = soups.world(start + index).step(layout.TANGLED - int(lifespans[index]))
        lifespans[index] = _count_in_python(tally, start + index, world)
    tally.add_lifespans(start, lifespans)
    return tally


def _count_in_python(tally: SearchTotals, number: int, world: Simulation) -> int:
    """For steady growth, and for ash whose parts lie far apart or have long periods."""
    budget = Budget(layout.LAST_SAMPLE * layout.SAMPLE_GENERATIONS)
    try:
        fate = follow_to_fate(world, budget)
        if isinstance(fate, Growth):
            tally.growing.append((number, fate.describe()))
            return layout.GROWS
        lifespan, objects = count_fate(fate, budget)
    except (OutOfBudget, NoCensus):
        return (
            layout.GROWS if growth_estimate(budget.times, budget.populations) else layout.UNSETTLED
        )
    tally.add_objects(objects, {code: [number] for code in objects})
    return lifespan

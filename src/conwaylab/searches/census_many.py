"""The census of each of many small patterns."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

import numpy as np

from conwaylab.analysis.census import Census, NoCensus, census, count_fate, count_objects
from conwaylab.analysis.fate.budget import GENERATIONS, Budget, OutOfBudget
from conwaylab.analysis.fate.dispatch import fits_soup_runner
from conwaylab.analysis.fate.settling import follow_to_fate
from conwaylab.analysis.separation.bitboard import open_plane_rule
from conwaylab.analysis.separation.names import names_of
from conwaylab.analysis.soups import layout, loops
from conwaylab.analysis.soups.runner import Ash, soup_runner_for
from conwaylab.analysis.soups.seeds import seeds_of
from conwaylab.compiler.native.loader import load_native_module
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.operations.patterns import highest_state
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.searches.batches import batch_size, run_batches
from conwaylab.system.interrupts import check_cancelled
from conwaylab.world.settings import document_of_pattern, require_state, shared_rule
from conwaylab.world.simulation import Simulation

_Counts = tuple[int, dict[str, int]]  # the generation that has settled, and its objects


def census_many(patterns: Iterable[Pattern], rule: str | Rule | None = None) -> list[Census | None]:
    """What `census` gives for each Pattern on the open plane, or None if it does not settle.

    `rule` is by default the one that the patterns share, or else B3/S23.
    """
    if isinstance(patterns, Pattern | str | bytes) or not np.iterable(patterns):
        raise LifeError(f"census_many takes a list of Patterns, not {quoted(patterns)}")
    given = list(patterns)
    for number, cells in enumerate(given):
        if not isinstance(cells, Pattern):
            raise LifeError(f"item {number} is not a Pattern, but {quoted(cells)}")
    chosen = shared_rule(given) if rule is None else rule
    parsed = open_plane_rule(chosen, "census_many", allows_markings=True)
    starts = [document_of_pattern(cells, parsed) for cells in given]
    for start in starts:
        require_state(highest_state(start.pattern), parsed)
    if parsed.has_markings:  # the compiled loops know nothing of boundary cells
        return [_census_or_none(cells, parsed) for cells in given]
    size = batch_size(len(starts))
    batches = ((starts[first : first + size], parsed) for first in range(0, len(starts), size))
    with run_batches(_count_each, batches, None, None) as results:
        load_native_module(loops.__name__)  # here, rather than in every thread at once
        found = list(chain.from_iterable(results))
    names = names_of({code for each in found if each for code in each[1]}, parsed)

    def named(generation: int, objects: dict[str, int]) -> Census:
        known = {code: names[code] for code in objects if code in names}
        return Census(generation, objects, known, parsed.name)

    return [named(*each) if each else None for each in found]


def _census_or_none(cells: Pattern, rule: Rule) -> Census | None:
    with suppress(LifeError):
        return census(cells, rule)
    return None


def _count_each(starts: list[Document], rule: Rule) -> list[_Counts | None]:
    fates: list[Ash | int] = [layout.TANGLED] * len(starts)
    small = [
        n
        for n, start in enumerate(starts)
        if fits_soup_runner(start.pattern) and not start.generation
    ]
    if small:
        with soup_runner_for(rule) as grower:
            seeds = seeds_of([starts[number].pattern for number in small])
            for number, fate in zip(
                small, grower.settle(seeds, GENERATIONS, check_cancelled), strict=True
            ):
                fates[number] = fate
    return [_counts(start, fate) for start, fate in zip(starts, fates, strict=True)]


def _counts(start: Document, fate: Ash | int) -> _Counts | None:
    if isinstance(fate, Ash):
        return fate.generation, count_objects(fate.clusters)
    if fate != layout.GROWS:
        with suppress(OutOfBudget, NoCensus):
            budget = Budget(GENERATIONS)
            return count_fate(follow_to_fate(Simulation(start, threads=1), budget), budget)
    return None

"""The census of many seeded soups."""

import os
import time
import warnings
from collections.abc import Callable
from typing import Any

from conwaylab.analysis.fate.series import tail_period
from conwaylab.analysis.reporting import commonest_first
from conwaylab.analysis.search import SearchResult
from conwaylab.analysis.separation.bitboard import open_plane_rule
from conwaylab.analysis.separation.names import names_of
from conwaylab.analysis.soups import loops
from conwaylab.analysis.soups.layout import SAMPLE_GENERATIONS
from conwaylab.catalog.soups import as_symmetry
from conwaylab.compiler.native.loader import load_native_module
from conwaylab.core.errors import LifeError, LifeWarning, as_text
from conwaylab.core.rule import Rule
from conwaylab.core.validation.numbers import as_integer
from conwaylab.files.checkpoints import PeriodicSave, has_checkpoint, holding_checkpoint
from conwaylab.searches.batches import Progress, batch_size, checked_progress, run_batches
from conwaylab.searches.checkpoint import load_checkpoint, save_checkpoint
from conwaylab.searches.soups import SoupSeries, census_soups
from conwaylab.searches.totals import SearchTotals
from conwaylab.system.files import StrPath
from conwaylab.system.interrupts import defer_interrupts

_LONGEST_REPORTED = 5


def search(
    soups: int,
    seed: str | int | None = None,
    *,
    rule: str | Rule = "B3/S23",
    workers: int | None = None,
    scheduler: Any = None,
    checkpoint: StrPath | None = None,
    progress: Callable[[int], object] | None = None,
    symmetry: str = "C1",
) -> SearchResult:
    """Count what the first `soups` soups of a seed leave, made as apgsearch does in a `symmetry`.

    It runs on `workers` local threads, or on the Dask `scheduler`, an address or a Client. Totals
    are kept in `checkpoint`, and taken up from it. `progress` is told how many soups are done.
    """
    with holding_checkpoint(checkpoint):
        job = SoupSearch(soups, seed, rule, symmetry, checkpoint)
        if job.notice:
            warnings.warn(job.notice, LifeWarning, stacklevel=2)
        try:
            return job.run(workers, scheduler, checked_progress(progress))
        finally:
            if job.save_error:
                warnings.warn(str(job.save_error), LifeWarning, stacklevel=2)


class SoupSearch:
    """`save_error` is why the last totals are not in the checkpoint, if they are not."""

    def __init__(
        self,
        soups: int,
        seed: str | int | None,
        rule: str | Rule,
        symmetry: str,
        checkpoint: StrPath | None,
    ) -> None:
        self._total, self._path = as_integer(soups, "soups", 0), checkpoint
        text = random_seed() if seed is None else as_text(seed, "a seed")
        self._soups = SoupSeries(open_plane_rule(rule, "a search"), text, as_symmetry(symmetry))
        self._tally, self._seconds, self.notice = SearchTotals(), 0.0, ""
        self.is_resumed = checkpoint is not None and has_checkpoint(checkpoint)
        if checkpoint and self.is_resumed:
            saved = load_checkpoint(checkpoint, self._soups, seed is None, self._total)
            self._soups, self._tally, self._seconds, self.notice = saved
        self.save_error: LifeError | None = None

    def run(self, workers: int | None, scheduler: Any, progress: Progress) -> SearchResult:
        total, tally = self._total, self._tally
        size = batch_size(total)
        starts = range(tally.soups, total, size)
        batches = ((self._soups, start, min(start + size, total)) for start in starts)
        with run_batches(census_soups, batches, workers, scheduler) as results:
            if scheduler is None:
                load_native_module(loops.__name__)  # here, rather than in every thread at once
            began, saving = time.perf_counter() - self._seconds, PeriodicSave(self._save)
            try:
                for result in results:
                    with defer_interrupts():
                        tally.merge(result)
                    self._seconds = time.perf_counter() - began
                    progress(tally.soups)
                    saving.if_due()
            finally:
                try:
                    self._save()
                except LifeError as error:
                    self.save_error = error
        return _result(self._soups, tally, self._seconds)

    @defer_interrupts()
    def _save(self) -> None:
        if self._path is not None:
            save_checkpoint(self._path, self._soups, self._tally, self._seconds)


def random_seed() -> str:
    return f"k_{os.urandom(5).hex()}_"


def _result(soups: SoupSeries, tally: SearchTotals, seconds: float) -> SearchResult:
    objects, named = commonest_first(tally.objects), soups.id_of
    lifespans = [(_lifespan(soups, soup, rough), soup) for rough, soup in tally.longest]
    lifespans.sort(key=lambda each: -each[0])
    return SearchResult(
        soups.rule.name,
        soups.seed,
        tally.soups,
        seconds,
        objects,
        names_of(objects, soups.rule),
        {code: list(map(named, tally.examples[code])) for code in objects},
        {named(soup): lifespan for lifespan, soup in lifespans[:_LONGEST_REPORTED]},
        tally.unsettled_count,
        {named(soup): "grows" if grows else "unsettled" for soup, grows in tally.unsettled},
        soups.symmetry,
        {named(soup): what for soup, what in tally.growing},
    )


def _lifespan(soups: SoupSeries, number: int, rough: int) -> int:
    """The generation from which the population repeats, given it to within a few samples."""
    start = max(rough - 2 * SAMPLE_GENERATIONS, 0)
    world = soups.world(number).step(start)
    populations = [world.population]
    populations += [world.step().population for _ in range(8 * SAMPLE_GENERATIONS)]
    period = tail_period(populations)
    if not period:
        return rough
    changes = [n for n, count in enumerate(populations[period:]) if count != populations[n]]
    return start + (changes[-1] + 1 if changes else 0)

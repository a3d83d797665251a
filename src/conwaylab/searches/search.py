"""The census of many seeded soups."""

import os
import time
import warnings
from collections.abc import Callable
from typing import Any

from conwaylab.analysis.census import commonest_first, names_of
from conwaylab.analysis.fate.settling import tail_period
from conwaylab.analysis.objects.canvas import require_separable
from conwaylab.analysis.search import SearchResult
from conwaylab.compiler.native.loader import load_native
from conwaylab.core.checkpoints import PeriodicSave, has_checkpoint
from conwaylab.core.errors import LifeError, LifeWarning, as_text, quoted
from conwaylab.core.numbers import whole
from conwaylab.core.rule import Rule
from conwaylab.core.soup import SOUP_PREFIX
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.searches.batches import Progress, checked_progress, run_batches
from conwaylab.searches.checkpoint import load_checkpoint, save_checkpoint
from conwaylab.searches.soups import loops
from conwaylab.searches.soups.counter import census_soups, soup_world
from conwaylab.searches.soups.layout import SAMPLE_GENERATIONS
from conwaylab.searches.soups.tally import Tally
from conwaylab.system.files import StrPath
from conwaylab.system.interrupts import uninterrupted

_LARGEST_BATCH = 1000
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
) -> SearchResult:
    """Count what the first `soups` 16×16 soups of a seed leave, numbered as in apgsearch.

    It runs on `workers` local threads, or on the Dask `scheduler`, an address or a Client. Totals
    are kept in `checkpoint`, and taken up from it. `progress` is told how many soups are done.
    """
    job = Search(soups, seed, rule, checkpoint)
    try:
        return job.run(workers, scheduler, checked_progress(progress))
    finally:
        if job.save_error:
            warnings.warn(str(job.save_error), LifeWarning, stacklevel=2)


class Search:
    """`save_error` is why the last totals are not in the checkpoint, if they are not."""

    def __init__(
        self, soups: int, seed: str | int | None, rule: str | Rule, checkpoint: StrPath | None
    ) -> None:
        self._total, self._rule, self._path = whole(soups, "soups", 0), soup_rule(rule), checkpoint
        self._tally, self._seconds = Tally(), 0.0
        text = None if seed is None else as_text(seed, "a seed")
        self.is_resumed = checkpoint is not None and has_checkpoint(checkpoint)
        if checkpoint and self.is_resumed:
            text, self._tally, self._seconds = load_checkpoint(
                checkpoint, self._rule.full_name, text
            )
        if self._tally.soups > self._total:
            raise LifeError(f"{quoted(checkpoint, 200)} already holds {self._tally.soups} soups")
        self._seed = random_seed() if text is None else text
        self.save_error: LifeError | None = None

    def run(self, workers: int | None, scheduler: Any, progress: Progress) -> SearchResult:
        total, tally = self._total, self._tally
        size = min(total // 32 + 1, _LARGEST_BATCH)
        starts = range(tally.soups, total, size)
        batches = ((self._rule, self._seed, start, min(start + size, total)) for start in starts)
        with run_batches(census_soups, batches, workers, scheduler) as results:
            if scheduler is None:
                load_native(loops.__name__)  # here, rather than in every thread at once
            began, saving = time.perf_counter() - self._seconds, PeriodicSave(self._save)
            try:
                for result in results:
                    with uninterrupted():
                        tally.merge(result)
                    self._seconds = time.perf_counter() - began
                    progress(tally.soups)
                    saving.if_due()
            finally:
                try:
                    self._save()
                except LifeError as error:
                    self.save_error = error
        return _result(self._rule, self._seed, tally, self._seconds)

    def _save(self) -> None:
        if self._path is not None:
            save_checkpoint(
                self._path, self._rule.full_name, self._seed, self._tally, self._seconds
            )


def random_seed() -> str:
    return f"k_{os.urandom(5).hex()}_"


def soup_rule(given: str | Rule) -> Rule:
    rule, board = parse_rule_and_board(given)
    require_separable(rule, "a search")
    if board:
        raise LifeError("a search runs on the open plane: leave the board out of the rule")
    return rule


def _result(rule: Rule, seed: str, tally: Tally, seconds: float) -> SearchResult:
    objects, prefix = commonest_first(tally.objects), SOUP_PREFIX + seed
    lifespans = [(_lifespan(rule, f"{seed}{soup}", rough), soup) for rough, soup in tally.longest]
    lifespans.sort(key=lambda each: -each[0])
    return SearchResult(
        rule.name,
        seed,
        tally.soups,
        seconds,
        objects,
        names_of(objects, rule.name),
        {code: [f"{prefix}{soup}" for soup in tally.examples[code]] for code in objects},
        {f"{prefix}{soup}": lifespan for lifespan, soup in lifespans[:_LONGEST_REPORTED]},
        tally.unsettled_count,
        {f"{prefix}{soup}": "grows" if grows else "unsettled" for soup, grows in tally.unsettled},
    )


def _lifespan(rule: Rule, soup: str, rough: int) -> int:
    """The generation from which the population repeats, given it to within a few samples."""
    start = max(rough - 2 * SAMPLE_GENERATIONS, 0)
    world = soup_world(soup, rule).step(start)
    populations = [world.population]
    populations += [world.step().population for _ in range(8 * SAMPLE_GENERATIONS)]
    period = tail_period(populations)
    if not period:
        return rough
    changes = [n for n, count in enumerate(populations[period:]) if count != populations[n]]
    return start + (changes[-1] + 1 if changes else 0)

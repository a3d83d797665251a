"""The census of many seeded soups."""

import os
import time
from collections.abc import Callable
from typing import Any

from conwaylab.analysis.census import commonest_first, names_of
from conwaylab.analysis.fate.settling import tail_period
from conwaylab.analysis.objects.canvas import require_separable
from conwaylab.analysis.search import SearchResult
from conwaylab.compiler.native.loader import load_native
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.files import require_writable
from conwaylab.core.numbers import whole
from conwaylab.core.rule import Rule
from conwaylab.core.soup import SOUP_PREFIX
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.searches.batches import run_batches
from conwaylab.searches.checkpoint import load_checkpoint, save_checkpoint
from conwaylab.searches.soups import loops
from conwaylab.searches.soups.counter import census_soups, soup_world
from conwaylab.searches.soups.layout import SAMPLE_GENERATIONS
from conwaylab.searches.soups.tally import Tally
from conwaylab.system.files import StrPath
from conwaylab.system.interrupts import uninterrupted

_LARGEST_BATCH = 1000
_CHECKPOINT_SECONDS = 1.0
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
    total, parsed = whole(soups, "soups", 0), soup_rule(rule)
    text, tally, seconds = None if seed is None else str(seed), Tally(), 0.0
    if checkpoint is not None:
        require_writable(checkpoint)
        if os.path.exists(checkpoint):
            text, tally, seconds = load_checkpoint(checkpoint, parsed.name, text)
        if tally.soups > total:
            raise LifeError(f"{quoted(checkpoint, 200)} already holds {tally.soups} soups")
    text = random_seed() if text is None else text
    size = min(total // 32 + 1, _LARGEST_BATCH)
    starts = range(tally.soups, total, size)
    batches = ((parsed, text, start, min(start + size, total)) for start in starts)
    with run_batches(census_soups, batches, workers, scheduler) as results:
        if scheduler is None:
            load_native(loops.__name__)  # here, rather than in every thread at once
        saved = time.perf_counter()
        began = saved - seconds
        try:
            for result in results:
                with uninterrupted():
                    tally.merge(result)
                if progress:
                    progress(tally.soups)
                if checkpoint is not None and time.perf_counter() > saved + _CHECKPOINT_SECONDS:
                    saved = time.perf_counter()
                    save_checkpoint(checkpoint, parsed.name, text, tally, saved - began)
        finally:
            seconds = time.perf_counter() - began
            if checkpoint is not None:
                save_checkpoint(checkpoint, parsed.name, text, tally, seconds)
    return _result(parsed, text, tally, seconds)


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

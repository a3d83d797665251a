"""The census of many seeded soups."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from conwaylab.analysis.batches import run_batches
from conwaylab.analysis.census import commonest_first, names_of, require_two_states, table_lines
from conwaylab.analysis.checkpoint import load_checkpoint, save_checkpoint
from conwaylab.analysis.settling import tail_period
from conwaylab.analysis.soups import CODE, census_soups
from conwaylab.analysis.soups_layout import SAMPLE_GENERATIONS
from conwaylab.analysis.tally import Tally
from conwaylab.compiler.native import load_native
from conwaylab.core.errors import LifeError, printable, quoted
from conwaylab.core.files import StrPath, require_writable
from conwaylab.core.interrupts import uninterrupted
from conwaylab.core.notation import parse_rule_and_board
from conwaylab.core.numbers import whole
from conwaylab.core.rule import Rule
from conwaylab.core.soup import SOUP_PREFIX, soup_pattern
from conwaylab.world.world import World

_LARGEST_BATCH = 1000
_CHECKPOINT_SECONDS = 1.0
_LONGEST_REPORTED = 5
_RARE_SHOWN = 10


@dataclass(frozen=True)
class SearchResult:
    """Soups are given by id, such as "soup:k_check17", which `pattern` and the command open.

    `objects` maps apgcodes to counts, commonest first, and `samples` to the first soups that made
    them. `longest_lived` maps soups to the generation from which their population repeats.
    `unsettled` maps the first 10,000 soups that were not counted to "grows" or "unsettled".
    """

    rule: str
    seed: str
    soups: int
    seconds: float
    objects: dict[str, int]
    names: dict[str, str]
    samples: dict[str, list[str]]
    longest_lived: dict[str, int]
    unsettled_count: int
    unsettled: dict[str, str]

    def __str__(self) -> str:
        rate = self.soups / max(self.seconds, 1e-9)
        rare = list(self.objects)[::-1][:_RARE_SHOWN]
        sections = {
            "Objects:": table_lines(self.objects, self.names),
            "Longest-lived:": [
                f"{n} generations  {soup}" for soup, n in self.longest_lived.items()
            ],
            "Rarest:": [f"{code}  {' '.join(self.samples[code])}" for code in rare],
            f"Not counted ({self.unsettled_count}):": [
                f"{soup}  {why}" for soup, why in self.unsettled.items()
            ],
        }
        lines = [
            f"{self.soups} soups of seed {self.seed} in {self.rule}: "
            f"{self.seconds:.2f} s, {rate:,.0f} a second"
        ]
        for title, rows in sections.items():
            lines += ["", title, *rows] if rows else []
        return "\n".join(map(printable, lines))


def search(
    soups: int,
    seed: str | int | None = None,
    *,
    rule: str = "B3/S23",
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
    batches = ((parsed.name, text, start, min(start + size, total)) for start in starts)
    with run_batches(census_soups, batches, workers, scheduler) as results:
        if scheduler is None:
            load_native(CODE)  # here, rather than in every thread at once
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


def soup_rule(text: str) -> Rule:
    rule, board = parse_rule_and_board(text)
    require_two_states(rule, "a search")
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
        names_of(objects, rule),
        {code: [f"{prefix}{soup}" for soup in tally.examples[code]] for code in objects},
        {f"{prefix}{soup}": lifespan for lifespan, soup in lifespans[:_LONGEST_REPORTED]},
        tally.unsettled_count,
        {f"{prefix}{soup}": "grows" if grows else "unsettled" for soup, grows in tally.unsettled},
    )


def _lifespan(rule: Rule, soup: str, rough: int) -> int:
    """The generation from which the population repeats, given it to within a few samples."""
    start = max(rough - 2 * SAMPLE_GENERATIONS, 0)
    world = World(soup_pattern(soup), rule.name, engine="tiles", threads=1).step(start)
    populations = [world.population]
    populations += [world.step().population for _ in range(8 * SAMPLE_GENERATIONS)]
    period = tail_period(populations)
    if not period:
        return rough
    changes = [n for n, count in enumerate(populations[period:]) if count != populations[n]]
    return start + (changes[-1] + 1 if changes else 0)

"""`sweep`, which finds how random boards end for each combination of rule, density and seed.

Each board is followed by `find_repeat`, unless an engine can step many boards together as a
BoardBatch. `find_endings` then does the same work for all of those boards at once.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.fate.budget import Budget, OutOfBudget
from conwaylab.analysis.fate.repeats import SampleHistory, find_repeat, next_stride
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import make_board
from conwaylab.core.cycles import least_periods
from conwaylab.core.document import Document
from conwaylab.core.errors import ENGINE_FALLBACK_ERRORS, LifeError
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.core.validation.numbers import as_integer, as_integer_pair, parse_density
from conwaylab.engines.protocol import BoardBatch, EngineSetup
from conwaylab.engines.registry import batch_loader
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.searches.batches import Progress, checked_progress, run_batches
from conwaylab.system.interrupts import check_cancelled
from conwaylab.world.settings import stepped_rule
from conwaylab.world.simulation import Simulation

_RUN_COLUMNS = "rule", "density", "seed", "generations", "final_density", "settled_at", "period"
COLUMNS = (*_RUN_COLUMNS, "width", "height", "edges")

SweepRow = dict[str, Any]  # This is one board's record, keyed by COLUMNS.
GenerationCounts = NDArray[np.int64]  # This has a number of generations for each board of a batch.

# An engine that steps batches may need a second to start, and as long again for each rule.
_MIN_BATCH_BOARDS = 64
_MAX_BATCH_BOARDS = 1024
_MAX_BATCH_CELLS = 1 << 28


def sweep(
    rules: str | Rule | Iterable[str | Rule] = "B3/S23",
    densities: float | str | Iterable[float | str] = 0.5,
    seeds: int | Iterable[int] = 1,
    *,
    size: tuple[int, int] = (64, 64),
    edges: str = "torus",
    generations: int = 10_000,
    workers: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
    complement: bool = False,
) -> list[SweepRow]:
    """Run a random board for each rule, density and seed, and return a dict for each in that order.

    `seeds=3` means the seeds 0, 1 and 2. Each board runs until it repeats, or for `generations`, in
    which case its `settled_at` and `period` are None. `workers`, `scheduler` and `progress` are as
    in `search`, and `complement` is as in `evolve`.
    """
    progress = checked_progress(progress)
    job = Sweep(rules, densities, seeds, size, edges, generations, complement)
    rows = []
    with job.run(workers, scheduler) as results:
        for row in results:
            rows.append(row)
            progress(len(rows))
    return rows


class Sweep:
    """A Sweep checks the arguments of `sweep`, and makes the boards only as they are needed.

    Each job is a single board, unless the worker that replied last has an engine that steps many
    boards at once.
    """

    def __init__(
        self,
        rules: str | Rule | Iterable[str | Rule],
        densities: float | str | Iterable[float | str],
        seeds: int | Iterable[int],
        size: tuple[int, int],
        edges: str,
        generations: int,
        complement: bool,
    ) -> None:
        self._board = make_board(as_integer_pair(size, "a board's size", 1), edges)
        self._rules = []
        for given in _as_list(rules):
            rule, board = parse_rule_and_board(given)
            if board:
                raise LifeError("a sweep takes its board from size and edges, not from a rule")
            self._rules.append(stepped_rule(rule, complement))
        self._densities = [parse_density(density) for density in _as_list(densities)]
        self._seeds = _as_seeds(seeds)
        self._generations = as_integer(generations, "generations", 0)
        self._can_batch = False

    @contextmanager
    def run(self, workers: int | None, scheduler: Any) -> Iterator[Iterator[SweepRow]]:
        """Start the workers, and provide an iterator over the rows, in order."""
        with run_batches(run_boards, self._batches(), workers, scheduler) as results:
            yield self._rows(results)

    def _batches(self) -> Iterator[tuple[EngineSetup, list[Soup], int, bool]]:
        """Yield the arguments for each call of `run_boards`."""
        area = Rect(0, 0, self._board.width, self._board.height)
        # The seeds are sliced because they may be a range that is too long for `len`.
        boards_per_rule = len(self._densities) * len(self._seeds[:_MAX_BATCH_BOARDS])
        batch_size = min(_MAX_BATCH_CELLS // (area.width * area.height), _MAX_BATCH_BOARDS)
        is_worth_batching = min(boards_per_rule, batch_size) >= _MIN_BATCH_BOARDS
        for rule in self._rules:
            soups = (Soup(area, each, seed) for each in self._densities for seed in self._seeds)
            setup = EngineSetup(rule, self._board, threads=1)
            while batch := list(islice(soups, batch_size if self._can_batch else 1)):
                yield setup, batch, self._generations, is_worth_batching

    def _rows(self, results: Iterator[tuple[list[SweepRow], bool]]) -> Iterator[SweepRow]:
        """Yield the rows of each result, and note whether its worker can step batches."""
        for rows, can_batch in results:
            self._can_batch = can_batch
            yield from rows


def _as_seeds(seeds: Any) -> Sequence[int]:
    """Check some seeds, or a count of seeds, and return them. A range is not expanded."""
    if isinstance(seeds, range):
        for first_or_last in (*seeds[:1], *seeds[-1:]):
            as_integer(first_or_last, "seed", 0)
        return seeds
    if np.iterable(seeds):
        return [as_integer(seed, "seed", 0) for seed in seeds]
    return range(as_integer(seeds, "seeds", 1))


def _as_list(values: Any) -> list[Any]:
    """Return one value or several as a list. A string is one value."""
    return list(values) if np.iterable(values) and not isinstance(values, str) else [values]


class Ending(NamedTuple):
    """An Ending describes a board at the first generation of its cycle.

    If no cycle was found, `period` is None, and the rest is of the last generation that was run.
    """

    generation: int
    population: int
    period: int | None


def run_boards(
    setup: EngineSetup, soups: list[Soup], generations: int, is_worth_batching: bool
) -> tuple[list[SweepRow], bool]:
    """Return the soups' rows, and whether this machine can step such boards in batches."""
    endings: list[Ending | None] = [None] * len(soups)
    can_batch = False
    # A BoardBatch would count markings as live cells.
    if is_worth_batching and not setup.rule.has_markings:
        with suppress(*ENGINE_FALLBACK_ERRORS):
            load_batch = batch_loader(setup)
            if load_batch and len(soups) > 1:
                batch = load_batch([soup.bitmap() for soup in soups])
                endings = find_endings(batch, setup.rule.phases, generations)
            can_batch = load_batch is not None
    board = setup.board
    assert board, "a sweep has a finite board"
    rows = []
    for soup, ending in zip(soups, endings, strict=True):
        generation, population, period = ending or _find_ending(soup, setup, generations)
        density = population / (board.width * board.height)
        settled_at = generation if period else None
        run = setup.rule.name, soup.density, soup.seed, generation, density, settled_at, period
        rows.append(dict(zip(COLUMNS, (*run, board.width, board.height, board.edges), strict=True)))
    return rows, can_batch


def _find_ending(soup: Soup, setup: EngineSetup, generations: int) -> Ending:
    """Run one board by itself until it repeats, or for so many generations."""
    world = Simulation(Document(Pattern(), setup.rule, setup.board), threads=1)
    world.set_cells(world.random_cells(soup))
    try:
        start, period, _ = find_repeat(world, Budget(generations))
    except OutOfBudget:
        return Ending(generations, world.step(generations).population, None)
    return Ending(start.generation, start.population, period)


def find_endings(origin: BoardBatch, phases: int, generations: int) -> list[Ending | None]:
    """Return how each board ends, or None for a board that must be left to `find_repeat`.

    That happens to a board that goes over its budget of cells, or whose checksums collide.
    Boards are sampled in the same generations as there, so one that repeats only just within the
    limit gets the same verdict either way.
    """
    seen_at, gaps, endings = _first_repeats(origin, phases, generations)
    cycling = origin.step_each(seen_at + seen_at % 2)  # `step_each` starts from even generations.

    def are_periods(trials: GenerationCounts | list[int]) -> NDArray[np.bool_]:
        return ~cycling.differs(cycling.step_each(np.asarray(trials)))

    is_confirmed = (gaps > 0) & are_periods(gaps)
    periods = np.array(least_periods(gaps.tolist(), phases, are_periods))
    starts = _cycle_starts(origin, np.where(is_confirmed, periods, 0), int(seen_at.max()))
    populations, _ = origin.step_each(starts).populations_and_checksums()
    for n in np.flatnonzero(is_confirmed):
        endings[n] = Ending(int(starts[n]), populations[n], int(periods[n]))
    return endings


def _first_repeats(
    batch: BoardBatch, phases: int, generations: int
) -> tuple[GenerationCounts, GenerationCounts, list[Ending | None]]:
    """Return when each board's checksum first repeated, and how long before it had been seen.

    Both are 0 if it never did. The third result has an Ending for each board that reached the limit
    on generations, and None for the others.
    """
    seen_at, gaps = np.zeros((2, len(batch)), np.int64)
    unsettled: list[Ending | None] = [None] * len(batch)
    running = {n: (SampleHistory(phases), Budget(generations)) for n in range(len(batch))}
    now = 0
    while running:
        check_cancelled()
        populations, checksums = batch.populations_and_checksums()
        stride = next_stride(now, generations - now)
        for n, (history, budget) in list(running.items()):
            gap = history.gap(now, checksums[n]) if history.could_repeat(now, populations[n]) else 0
            if gap:
                seen_at[n], gaps[n] = now, gap
                del running[n]
                continue
            try:
                budget.spend(stride, populations[n])
            except OutOfBudget:
                unsettled[n] = Ending(now, populations[n], None) if now == generations else None
                del running[n]
        if running:
            batch = batch.step(stride, now)
            now += stride
    return seen_at, gaps, unsettled


def _cycle_starts(origin: BoardBatch, periods: GenerationCounts, latest: int) -> GenerationCounts:
    """Return the generation at which each board's cycle starts, which is at most `latest`.

    A board is in its cycle once it equals a copy that is one period ahead. This is the binary
    search of `repeats.first_generation`, arranged so that all of the boards step by the same count.
    Each one advances by each power of two in turn, if that still leaves it before its cycle.
    """
    behind, ahead = origin, origin.step_each(periods)
    starts = behind.differs(ahead).astype(np.int64)
    for bit in reversed(range(latest.bit_length())):
        next_behind, next_ahead = behind.step(1 << bit), ahead.step(1 << bit)
        is_before_cycle = next_behind.differs(next_ahead)
        behind = behind.replace_boards(next_behind, is_before_cycle)
        ahead = ahead.replace_boards(next_ahead, is_before_cycle)
        starts[is_before_cycle] += 1 << bit
    return starts

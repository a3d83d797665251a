"""How random boards end, over rules, densities and seeds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import numpy as np

from conwaylab.analysis.fate.budget import Budget, OutOfBudget
from conwaylab.analysis.fate.repeats import Ending, find_repeat
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import make_board
from conwaylab.core.document import Document
from conwaylab.core.errors import ENGINE_FALLBACK_ERRORS, LifeError
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.core.validation.numbers import as_integer, as_integer_pair, parse_density
from conwaylab.engines.protocol import EngineSetup
from conwaylab.engines.registry import batch_loader
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.searches import batch_endings
from conwaylab.searches.batches import checked_progress, run_batches
from conwaylab.world.settings import stepped_rule
from conwaylab.world.simulation import Simulation

COLUMNS = (
    *("rule", "density", "seed", "generations", "final_density", "settled_at", "period"),
    *("width", "height", "edges"),
)

Record = dict[str, Any]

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
    progress: Callable[[int], object] | None = None,
    complement: bool = False,
) -> list[Record]:
    """One record for each rule, density and seed, in that order. `seeds=3` means 0, 1 and 2.

    Each board runs until it repeats, or for `generations`, after which `settled_at` and `period`
    are None. `workers`, `scheduler` and `progress` are as in `search`, and `complement` as in
    `evolve`.
    """
    report, records = checked_progress(progress), []
    job = Sweep(rules, densities, seeds, size, edges, generations, complement)
    with job.run(workers, scheduler) as results:
        for record in results:
            records.append(record)
            report(len(records))
    return records


class Sweep:
    """Making one checks its arguments. The boards are made only as they are needed.

    A batch is one board, unless the last worker to answer has an engine that steps many at once.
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
        for given in _listed(rules):
            rule, suffix = parse_rule_and_board(given)
            if suffix:
                raise LifeError("a sweep takes its board from size and edges, not from a rule")
            self._rules.append(stepped_rule(rule, complement))
        self._densities = [parse_density(density) for density in _listed(densities)]
        self._seeds, self._generations = _seeds(seeds), as_integer(generations, "generations", 0)
        self._can_batch = False

    @contextmanager
    def run(self, workers: int | None, scheduler: Any) -> Iterator[Iterator[Record]]:
        with run_batches(run_boards, self._batches(), workers, scheduler) as results:
            yield self._records(results)

    def _batches(self) -> Iterator[tuple[EngineSetup, list[Soup], int, bool]]:
        area = Rect(0, 0, self._board.width, self._board.height)
        boards = len(self._densities) * len(self._seeds[:_MAX_BATCH_BOARDS])
        batch_size = min(_MAX_BATCH_CELLS // (area.width * area.height), _MAX_BATCH_BOARDS)
        is_worth_batching = min(boards, batch_size) >= _MIN_BATCH_BOARDS
        for rule in self._rules:
            soups = (Soup(area, share, seed) for share in self._densities for seed in self._seeds)
            setup = EngineSetup(rule, self._board, threads=1)
            while batch := list(islice(soups, batch_size if self._can_batch else 1)):
                yield setup, batch, self._generations, is_worth_batching

    def _records(self, results: Iterator[tuple[list[Record], bool]]) -> Iterator[Record]:
        for records, can_batch in results:
            self._can_batch = can_batch
            yield from records


def _seeds(seeds: Any) -> Sequence[int]:
    if isinstance(seeds, range):
        for end in (*seeds[:1], *seeds[-1:]):
            as_integer(end, "seed", 0)
        return seeds
    if np.iterable(seeds):
        return [as_integer(seed, "seed", 0) for seed in seeds]
    return range(as_integer(seeds, "seeds", 1))


def _listed(values: Any) -> list[Any]:
    return list(values) if np.iterable(values) and not isinstance(values, str) else [values]


def run_boards(
    setup: EngineSetup, soups: list[Soup], generations: int, is_worth_batching: bool
) -> tuple[list[Record], bool]:
    """Return the soups' records, and whether this machine can step such boards in batches."""
    endings: list[Ending | None] = [None] * len(soups)
    can_batch = False
    # A BoardBatch would count markings as live cells.
    if is_worth_batching and not setup.rule.has_markings:
        with suppress(*ENGINE_FALLBACK_ERRORS):
            load_batch = batch_loader(setup)
            if load_batch and len(soups) > 1:
                batch = load_batch([soup.bitmap() for soup in soups])
                endings = batch_endings.find_endings(batch, setup.rule.phases, generations)
            can_batch = load_batch is not None
    records, board = [], setup.board
    assert board, "a sweep has a finite board"
    for soup, ending in zip(soups, endings, strict=True):
        generation, population, period = ending or _ending(soup, setup, generations)
        density = population / (soup.area.width * soup.area.height)
        settled_at = generation if period else None
        values = setup.rule.name, soup.density, soup.seed, generation, density, settled_at, period
        records.append(
            dict(zip(COLUMNS, (*values, board.width, board.height, board.edges), strict=True))
        )
    return records, can_batch


def _ending(soup: Soup, setup: EngineSetup, generations: int) -> Ending:
    world, period = Simulation(Document(Pattern(), setup.rule, setup.board), threads=1), None
    world.set_cells(world.random_cells(soup))
    try:
        world, period, _ = find_repeat(world, Budget(generations))
    except OutOfBudget:
        world.step(generations)
    return Ending(world.generation, world.population, period)

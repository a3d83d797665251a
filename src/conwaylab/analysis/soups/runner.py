"""Growing a batch of soups on one core, and explaining each new shape to the compiled loops."""

import queue
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from conwaylab.analysis.separation.pieces import PeriodicCluster, Piece
from conwaylab.analysis.separation.splitting import (
    LONGEST_CLUSTER_PERIOD,
    LONGEST_ISLAND_PERIOD,
    faithful,
)
from conwaylab.analysis.soups import census_loops, layout, loops
from conwaylab.analysis.soups.seeds import Seeds
from conwaylab.compiler.native.loader import native_function
from conwaylab.compiler.records import zeros
from conwaylab.core.rule import Rule
from conwaylab.core.storage.cell_list import Int64Array
from conwaylab.system.interrupts import check_cancelled

WIDEST_SEED = layout.CANVAS_SIDE
_WORK_PER_CALL = 1_000_000  # some tens of milliseconds


class Ash(NamedTuple):
    """The first generation whose cells are just these clusters, which can never meet."""

    generation: int
    population: int
    clusters: list[PeriodicCluster]


class BatchCensus(NamedTuple):
    """`examples` are the first soups of each object. `lifespans` are as `layout` has them."""

    objects: Counter[str]
    examples: dict[str, list[int]]
    lifespans: Int64Array


@contextmanager
def soup_runner_for(rule: Rule) -> Iterator["SoupRunner"]:
    """Results do not depend on what it has grown before."""
    idle = _idle_growers(rule)
    try:
        grower = idle.get_nowait()
    except queue.Empty:
        grower = SoupRunner(rule)
    yield grower
    idle.put(grower)  # but not if it was stopped half-way


@lru_cache(maxsize=2)
def _idle_growers(rule: Rule) -> "queue.SimpleQueue[SoupRunner]":
    """They are kept between batches for the shapes that they have learnt."""
    return queue.SimpleQueue()


class SoupRunner:
    def __init__(self, rule: Rule) -> None:
        self._run_soups = native_function(loops, loops.run_soups)
        self._shape_slot = native_function(loops, census_loops.shape_slot)
        self._rule, self._search = rule, layout.new_soup_state(rule)
        self._clusters: dict[int, PeriodicCluster] = {}  # by slot in the table of shapes
        self._shape_count = self._phase_count = 0

    def count(self, seeds: Seeds) -> BatchCensus:
        """The objects of all the soups together."""
        objects: Counter[str] = Counter()
        examples: dict[str, list[int]] = defaultdict(list)

        def take_counts() -> None:
            shapes = self._search.shapes.array
            slots = np.fromiter(self._clusters, np.intp, len(self._clusters))
            slots = slots[shapes["count"][slots] > 0]
            names = "count", "example_count", "examples"
            columns = (shapes[name][slots].tolist() for name in names)
            for slot, count, known, soups in zip(slots.tolist(), *columns, strict=True):
                for code in self._clusters[slot].objects:
                    objects[code] += count
                    examples[code] += soups[:known]
            shapes["count"][slots] = shapes["example_count"][slots] = 0

        self._search.is_exact, self._search.last_sample = False, layout.LAST_SAMPLE
        self._run(seeds, take_counts, check_cancelled)
        return BatchCensus(objects, examples, self._search.lifespans.array)

    def settle(
        self, seeds: Seeds, generations: int, check_time: Callable[[], None]
    ) -> list[Ash | int]:
        """The ash of each soup, or else what `layout` has in place of its lifespan."""
        search, fates = self._search, list[Ash | int]()

        def take_log() -> None:
            clusters = [self._clusters[slot] for slot in search.log.items[: search.log_count]]
            columns, start = (search.lifespans, search.populations, search.log_ends), 0
            for lifespan, population, end in zip(
                *(column.items[len(fates) : search.soup] for column in columns), strict=True
            ):
                fates.append(
                    lifespan if lifespan < 0 else Ash(lifespan, population, clusters[start:end])
                )
                start = end
            search.log_count = 0

        samples = generations // layout.SAMPLE_GENERATIONS + 2 * loops.REPEATS_TO_LEARN
        search.is_exact, search.last_sample = True, min(samples, layout.LAST_SAMPLE)
        self._run(seeds, take_log, check_time)
        return fates

    def _run(self, seeds: Seeds, take: Callable[[], None], check_time: Callable[[], None]) -> None:
        """`take` must move the results so far out of the loops' memory."""
        search, count = self._search, len(seeds.sizes)
        search.seeds = seeds.keys
        search.seed_starts, search.lifespans = zeros(int, count + 1), zeros(int, count)
        search.populations, search.log_ends = zeros(int, count), zeros(int, count)
        np.cumsum(seeds.sizes, out=search.seed_starts.array[1:])
        search.soup, search.soup_count = 0, count
        while status := self._run_soups(search, _WORK_PER_CALL):
            check_time()
            if search.log_count > layout.MOST_LOGGED:
                take()
            if status == layout.NEW_SHAPE and not self._learn():
                take()
                search.shapes.array[...] = 0
                self._clusters, self._shape_count, self._phase_count = {}, 0, 0
                search.sample = 0  # the soup in hand may refer to the old shapes
        take()

    def _learn(self) -> bool:
        """Explain the shape that compiled code has stopped at, unless the tables are full."""
        search, is_island = self._search, bool(self._search.new_is_island)
        used = search.phase_starts[self._phase_count]
        if 2 * self._shape_count > len(search.shapes) or 2 * used > layout.MOST_SPOTS:
            return False
        members = (search.island if is_island else search.cluster).array[: search.new_size]
        cells = search.cells.array[members]
        rows = np.stack(
            [cells["x"] - cells["x"].min(), cells["y"] - cells["y"].min(), cells["phases"]], 1
        )
        piece = _explain(rows[np.lexsort(rows.T[:2])].tobytes(), self._rule, is_island)
        slot = self._shape_slot(search, search.new_key)
        shape, self._shape_count = search.shapes[slot], self._shape_count + 1
        shape.key = search.new_key
        if piece and (cluster := piece.cluster):
            spots = np.concatenate(cluster.phases) + np.array(piece[:2])
            if 2 * len(spots) > layout.MOST_SPOTS:
                return True  # Python will have to count it
            first, self._phase_count = self._phase_count, self._phase_count + cluster.period
            ends = used + np.cumsum(list(map(len, cluster.phases)))
            search.phase_starts.array[first + 1 : self._phase_count + 1] = ends
            search.spots.array.view(np.int64)[2 * used : 2 * ends[-1]] = spots.ravel()
            shape.period, (shape.dx, shape.dy) = cluster.period, cluster.displacement
            shape.left, shape.top, shape.right, shape.bottom = piece.box
            shape.first_phase, self._clusters[slot] = first, cluster
        return True


@lru_cache(maxsize=1 << 14)
def _explain(data: bytes, rule: Rule, is_island: bool) -> Piece | None:
    """What a group is, if alone it repeats and makes the next generation that it made here."""
    rows = np.frombuffer(data, np.int64).reshape(-1, 3)
    frames = [rows[rows[:, 2] & bit > 0, :2] for bit in (1, 2)]
    piece = faithful(frames, rule, LONGEST_ISLAND_PERIOD if is_island else LONGEST_CLUSTER_PERIOD)
    # Two generations prove only that an island of period 1 or 2 ignores its neighbours.
    if piece and is_island and piece.periodic.period > 2 and not any(piece.periodic.displacement):
        return None
    return piece

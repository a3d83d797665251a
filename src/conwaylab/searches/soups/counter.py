"""The census of a batch of soups on one core."""

import queue
from collections import Counter, defaultdict
from functools import lru_cache

import numpy as np

from conwaylab.analysis.fate.budget import Budget, OutOfBudget
from conwaylab.analysis.fate.census import count_objects
from conwaylab.analysis.fate.settling import Ash, Gun, as_ash, follow
from conwaylab.analysis.objects.canvas import find_cycle
from conwaylab.analysis.objects.separation import Cluster, cluster_of
from conwaylab.compiler.native.loader import native
from conwaylab.compiler.native.records import U16, pointer_to, zeros
from conwaylab.core.document import Document
from conwaylab.core.rule import Rule
from conwaylab.core.soup import soup_bytes, soup_pattern
from conwaylab.engines.tiles.kind import TILES
from conwaylab.searches.soups import census_loops, layout, loops
from conwaylab.searches.soups.tally import Tally
from conwaylab.system.buffers import aligned_copy
from conwaylab.system.interrupts import check_cancelled
from conwaylab.world.simulation import Simulation

_WORK_PER_CALL = 1_000_000  # some tens of milliseconds
_LONGEST_ISLAND_PERIOD = 4
_LONGEST_CLUSTER_PERIOD = 64


def census_soups(rule: Rule, seed: str, start: int, stop: int) -> Tally:
    """Soups `start` to `stop` of a seed. The result does not depend on what was run before."""
    idle = _idle_counters(rule)
    try:
        counter = idle.get_nowait()
    except queue.Empty:
        counter = _SoupCounter(rule)
    tally = counter.count(seed, start, stop)
    idle.put(counter)
    return tally


def soup_world(soup: str, rule: Rule) -> Simulation:
    """One soup by itself, on the engine whose loops a search has compiled already."""
    return Simulation(Document(soup_pattern(soup), rule), TILES.name, threads=1)


@lru_cache(maxsize=2)
def _idle_counters(rule: Rule) -> "queue.SimpleQueue[_SoupCounter]":
    """Counters are kept between batches for the shapes that they have learnt."""
    return queue.SimpleQueue()


class _SoupCounter:
    def __init__(self, rule: Rule) -> None:
        self._run_soups = native(loops, loops.run_soups)
        self._shape_slot = native(loops, census_loops.shape_slot)
        self._rule, self._search = rule, layout.new_search(rule)
        self._objects: dict[int, tuple[str, ...]] = {}  # by slot in the table of shapes

    def count(self, seed: str, start: int, stop: int) -> Tally:
        digests = b"".join(soup_bytes(f"{seed}{number}") for number in range(start, stop))
        soups = np.packbits(np.unpackbits(np.frombuffer(digests, np.uint8)), bitorder="little")
        search, tally = self._search, Tally(stop - start)
        search.soups = pointer_to(aligned_copy(soups), U16)
        search.lifespans = zeros(int, stop - start)
        search.soup, search.soup_count = 0, stop - start
        while status := self._run_soups(search, _WORK_PER_CALL):
            check_cancelled()
            if status == layout.NEW_SHAPE:
                if 2 * len(self._objects) > len(search.shapes):
                    self._take_counts(tally, start)
                    search.shapes.array[...] = 0
                    self._objects.clear()
                    search.sample = 0  # the soup in hand may refer to the old shapes
                else:
                    self._learn()
        self._take_counts(tally, start)
        lifespans = search.lifespans.array
        for index in np.flatnonzero(lifespans <= layout.TANGLED).tolist():
            calm_from = layout.TANGLED - int(lifespans[index])
            lifespans[index] = self._count_in_python(tally, seed, start + index, calm_from)
        tally.add_lifespans(start, lifespans)
        return tally

    def _learn(self) -> None:
        """Explain the shape that compiled code has stopped at."""
        search, is_island = self._search, bool(self._search.new_is_island)
        members = (search.island if is_island else search.cluster).array[: search.new_size]
        cells = search.cells.array[members]
        xs, ys = cells["x"] - cells["x"].min(), cells["y"] - cells["y"].min()
        phases = np.zeros((ys.max() + 1, xs.max() + 1), np.uint8)
        phases[ys, xs] = cells["phases"]
        cluster = _explain(phases.tobytes(), phases.shape[1], self._rule, is_island)
        slot = self._shape_slot(search, search.new_key)
        shape = search.shapes[slot]
        shape.key, self._objects[slot] = search.new_key, cluster.objects if cluster else ()
        if cluster:
            shape.period, (shape.dx, shape.dy) = cluster.period, cluster.displacement
            shape.left, shape.top, shape.right, shape.bottom = cluster.box

    def _take_counts(self, tally: Tally, start: int) -> None:
        shapes = self._search.shapes.array
        slots = np.fromiter(self._objects, np.intp, len(self._objects))
        slots = slots[shapes["count"][slots] > 0]
        columns = (shapes[name][slots].tolist() for name in ("count", "example_count", "examples"))
        counts: Counter[str] = Counter()
        examples: dict[str, list[int]] = defaultdict(list)
        for slot, count, known, soups in zip(slots.tolist(), *columns, strict=True):
            for code in self._objects[slot]:
                counts[code] += count
                examples[code] += [start + soup for soup in soups[:known]]
        tally.add_objects(counts, examples)
        shapes["count"][slots] = shapes["example_count"][slots] = 0

    def _count_in_python(self, tally: Tally, seed: str, number: int, calm_from: int) -> int:
        """The general census, for ash whose parts lie far apart or have long periods."""
        check_cancelled()
        world = soup_world(f"{seed}{number}", self._rule).step(calm_from)
        try:
            fate = follow(world, Budget(layout.LAST_SAMPLE * layout.SAMPLE_GENERATIONS))
        except OutOfBudget:
            return layout.UNSETTLED
        if isinstance(fate, Gun):
            return layout.GROWS
        if not (ash := fate if isinstance(fate, Ash) else as_ash(world, fate.period)):
            return layout.UNSETTLED
        counts = count_objects(ash.found)
        tally.add_objects(counts, {code: [number] for code in counts})
        return ash.world.generation


@lru_cache(maxsize=1 << 14)
def _explain(phases: bytes, width: int, rule: Rule, is_island: bool) -> Cluster | None:
    """What a group is, if alone it repeats and makes the next generation that it made here."""
    both = np.frombuffer(phases, np.uint8).reshape(-1, width)
    longest = _LONGEST_ISLAND_PERIOD if is_island else _LONGEST_CLUSTER_PERIOD
    cycle = find_cycle(both & np.uint8(1), rule, longest)
    if not cycle or cycle.frames[1] != cycle.canvas.pack(both >> np.uint8(1), cycle.margin):
        return None
    # Two generations prove only that an island of period 1 or 2 ignores its neighbours.
    if is_island and cycle.period > 2 and not any(cycle.displacement):
        return None
    return cluster_of(cycle)

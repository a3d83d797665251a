"""The census of a batch of soups on one core."""

import queue
from collections import Counter, defaultdict
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.fate.budget import Budget, OutOfBudget
from conwaylab.analysis.fate.census import count_objects
from conwaylab.analysis.fate.settling import Ash, Gun, as_ash, follow
from conwaylab.analysis.objects.canvas import find_cycle
from conwaylab.analysis.objects.separation import Cluster, cluster_of
from conwaylab.compiler.cpu.kernels import TILE_PLANE_BYTES
from conwaylab.compiler.native.loader import load_native
from conwaylab.core.document import Document
from conwaylab.core.rule import Rule
from conwaylab.core.soup import soup_bytes, soup_pattern
from conwaylab.engines.tiles.pool import TilePool
from conwaylab.searches.soups import layout
from conwaylab.searches.tally import Tally
from conwaylab.system.buffers import address, aligned_zeros
from conwaylab.system.interrupts import check_cancelled
from conwaylab.world.simulation import Simulation

CODE = "conwaylab.searches.soups.loops"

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
    return Simulation(Document(soup_pattern(soup), rule), "tiles", threads=1)


@lru_cache(maxsize=2)
def _idle_counters(rule: Rule) -> "queue.SimpleQueue[_SoupCounter]":
    """Counters are kept between batches for the shapes that they have learnt."""
    return queue.SimpleQueue()


class _SoupCounter:
    def __init__(self, rule: Rule) -> None:
        code = load_native(CODE)
        self._run_soups = code.function("run_soups", 2)
        self._shape_address = code.function("shape_address", 2)
        self._rule, self._pool = rule, TilePool(rule, layout.MOST_TILES)
        self._arrays: dict[str, NDArray[Any]] = {
            "history": aligned_zeros((layout.LAST_SAMPLE + 1,), np.int64),
            "matches": aligned_zeros((layout.LONGEST_LAG + 1,), np.int64),
            "tile_populations": aligned_zeros((layout.MOST_TILES,), np.uint32),
            "stale_tiles": aligned_zeros((layout.MOST_TILES,), np.uint32),
            "scratch_tile": aligned_zeros((TILE_PLANE_BYTES,)),
            "canvas": aligned_zeros((layout.CANVAS_SIDE**2,), np.uint32),
            "cells": aligned_zeros((layout.MOST_CELLS,), layout.CELL),
            "cluster": aligned_zeros((layout.MOST_CELLS,), np.uint32),
            "island": aligned_zeros((layout.MOST_CELLS,), np.uint32),
            "shapes": aligned_zeros((1 << layout.SHAPE_BITS,), layout.SHAPE),
            "found": aligned_zeros((layout.MOST_CELLS + layout.MOST_ESCAPED,), layout.THING),
            "escaped": aligned_zeros((layout.MOST_ESCAPED,), layout.THING),
        }
        self._state = np.zeros((), layout.SEARCH)
        self._state["pool"] = self._pool.address
        for name, array in self._arrays.items():
            self._state[name] = address(array)
        self._objects: dict[int, tuple[str, ...]] = {}  # by slot in the table of shapes

    def count(self, seed: str, start: int, stop: int) -> Tally:
        digests = b"".join(soup_bytes(f"{seed}{number}") for number in range(start, stop))
        soups = np.packbits(np.unpackbits(np.frombuffer(digests, np.uint8)), bitorder="little")
        lifespans, state = np.zeros(stop - start, np.int64), self._state
        state["soups"], state["lifespans"] = address(soups), address(lifespans)
        state["soup"], state["soup_count"] = 0, stop - start
        tally = Tally(stop - start)
        while status := self._run_soups(address(state), _WORK_PER_CALL):
            check_cancelled()
            if status == layout.NEW_SHAPE:
                if 2 * len(self._objects) > len(self._arrays["shapes"]):
                    self._take_counts(tally, start)
                    self._arrays["shapes"][...] = 0
                    self._objects.clear()
                    state["sample"] = 0  # the soup in hand may refer to the old shapes
                else:
                    self._learn()
        self._take_counts(tally, start)
        for index in np.flatnonzero(lifespans <= layout.TANGLED).tolist():
            calm_from = layout.TANGLED - int(lifespans[index])
            lifespans[index] = self._count_in_python(tally, seed, start + index, calm_from)
        tally.add_lifespans(start, lifespans)
        return tally

    def _learn(self) -> None:
        """Explain the shape that compiled code has stopped at."""
        state, shapes = self._state, self._arrays["shapes"]
        is_island = state["new_group"] == state["island"]
        members = self._arrays["island" if is_island else "cluster"][: state["new_size"]]
        cells = self._arrays["cells"][members]
        xs, ys = cells["x"] - cells["x"].min(), cells["y"] - cells["y"].min()
        phases = np.zeros((ys.max() + 1, xs.max() + 1), np.uint8)
        phases[ys, xs] = cells["phases"]
        cluster = _explain(phases.tobytes(), phases.shape[1], self._rule, bool(is_island))
        key = int(state["new_key"])
        slot = (self._shape_address(address(state), key) - address(shapes)) // layout.SHAPE_BYTES
        shapes["key"][slot], self._objects[slot] = key, cluster.objects if cluster else ()
        if cluster:
            shapes[slot] = key, cluster.period, *cluster.displacement, *cluster.box, 0, 0, 0, 0, 0

    def _take_counts(self, tally: Tally, start: int) -> None:
        shapes = self._arrays["shapes"]
        slots = np.fromiter(self._objects, np.intp, len(self._objects))
        slots = slots[shapes["count"][slots] > 0]
        counts: Counter[str] = Counter()
        examples: dict[str, list[int]] = defaultdict(list)
        for slot, record in zip(slots.tolist(), shapes[slots].tolist(), strict=True):
            count, known, *soups = record[-2 - layout.EXAMPLES :]
            for code in self._objects[slot]:
                counts[code] += count
                examples[code] += [start + soup for soup in soups[:known]]
        tally.add_objects(counts, examples)
        shapes["count"][slots] = shapes["examples"][slots] = 0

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

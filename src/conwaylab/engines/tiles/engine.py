"""The tile engine: only the parts of the plane where something is happening.

The plane is cut into 24×24 tiles, each with links to its eight neighbours. A pass advances the
awake tiles by up to four generations, each as a 32×32 window in registers. There are two buffers,
and a pass overwrites the one from two passes ago. A tile whose surroundings are what they were two
passes ago would get the cells that are already there, so it sleeps. Still lifes and oscillators
whose period divides two passes therefore cost nothing. A pass of four generations is long enough
for nearly all of those, so it looks back only one pass, and tiles fall asleep sooner.

Tiles are added as changes reach them. When the pool is full it is rebuilt without the empty ones.
Threads divide the list of awake tiles, in `loops.share_passes`.
"""

import time
from collections.abc import Mapping, Sequence

import numpy as np

from conwaylab.compiler.native.loader import native_function
from conwaylab.compiler.native.team import new_team
from conwaylab.compiler.records import as_words, zeros
from conwaylab.core import bitmap
from conwaylab.core.bitmap import Rect, States, count_bits, occupied, plane_bits, state_of
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import DoesNotFit, GrewTooLarge
from conwaylab.core.operations.conversions import (
    from_cells,
    from_tree,
    sorted_cells_of,
    square_tree_of,
    tree_of,
)
from conwaylab.core.operations.patterns import shift_by
from conwaylab.core.pattern import Pattern
from conwaylab.core.storage.cell_list import MAX_CELLS
from conwaylab.core.tree import queries
from conwaylab.core.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Quadtree, from_leaves, pad_planes
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.engines.optional_methods import NO_COUNTS, Cell, Counts, GenerationCounts
from conwaylab.engines.protocol import EngineSetup, keep_going
from conwaylab.engines.tiles import WIDEST, loops
from conwaylab.engines.tiles.layout import (
    EVERYONE,
    PLANE_WORDS,
    TILE_HALO,
    TILE_SIDE,
    TILE_WORDS,
    TilePool,
)
from conwaylab.engines.tiles.leaves import (
    Cells,
    Places,
    any_cells,
    cells_from_tiles,
    leaves_from_tiles,
    tile_rows,
    tiles_from_cells,
    tiles_from_leaves,
)
from conwaylab.engines.tiles.pool import bytes_per_tile, list_changed_tiles, new_pool, tile_cells
from conwaylab.system.thread_tuner import ThreadCountTuner
from conwaylab.system.threads import run_in_parallel, usable_threads

_TILES_PER_CALL = 90_000  # for each thread: a few milliseconds
_TILES_PER_THREAD = 400
_COUNTS_PER_CALL = 4096
_SPARE_TILES = 1024
_REACH = 1 << 62  # no tile lies further out


class TileEngine:
    def __init__(self, setup: EngineSetup) -> None:
        self._setup, self._planes = setup, setup.rule.planes
        self._link_tiles = native_function(loops, loops.link_tiles)
        self._run_passes = native_function(loops, loops.run_passes)
        self._count_passes = native_function(loops, loops.count_passes)
        self._share_passes = native_function(loops, loops.share_passes)
        self._find_tile = native_function(loops, loops.find_tile)
        self._open_tile = native_function(loops, loops.open_tile)
        self._threads = usable_threads(setup.threads)
        self._throttle = ThreadCountTuner(self._threads, self._threads)
        self._pool: TilePool
        self._x = self._y = 0  # the corner of tile (0, 0), on the grid of leaves

    def load(self, pattern: Pattern, generation: int) -> None:
        x, y, width, height = pattern.bounds or Rect(0, 0, 1, 1)
        if max(width, height) > WIDEST:
            raise DoesNotFit("the pattern is too wide for tiles: use the hashlife engine")
        left, top = x - x % LEAF_SIDE, y - y % LEAF_SIDE
        if small := sorted_cells_of(pattern):
            places = small.x + (x - left), small.y + (y - top)
            tiles = tiles_from_cells(*places, small.states, self._planes)
        else:
            tree, *corner = tree_of(pattern)
            if corner[0] % LEAF_SIDE or corner[1] % LEAF_SIDE or 1 << tree.level > WIDEST:
                tree = square_tree_of(
                    pattern, left, top, (max(width, height) + LEAF_SIDE).bit_length()
                )
            else:
                left, top = corner
            tiles = self._tiles_of(tree)
        self._pool = self._new_pool(*tiles)
        self._pool.time = generation & 1
        self._x, self._y = left, top

    def _tiles_of(self, tree: Quadtree) -> tuple[Places, Places, Cells]:
        self._capacity_for(queries.leaf_count(tree) // 2)
        if not tree.root:
            nowhere = np.zeros(0, np.int64)
            return nowhere, nowhere, np.zeros((0, self._planes, PLANE_WORDS), np.uint32)
        columns, rows, leaves = queries.leaf_positions(tree)
        return tiles_from_leaves(columns, rows, pad_planes(tree.leaves, self._planes)[leaves])

    @cached_property
    def _budget(self) -> int:
        return self._setup.memory_budget()

    def _capacity_for(self, tiles: int) -> int:
        if tiles <= _SPARE_TILES and not self._setup.memory:
            return 2 * tiles + _SPARE_TILES  # asking the system would cost more than a short job
        # Half of the budget, since the old pool and the new exist together for a moment.
        room = self._budget // (2 * bytes_per_tile(self._setup.rule))
        if tiles + tiles // 8 + 9 > room:
            raise GrewTooLarge(
                f"the pattern does not fit in the {format_bytes(self._budget)} of memory that "
                "tiles may use"
            )
        return min(2 * tiles + _SPARE_TILES, room)

    def _new_pool(self, xs: Places, ys: Places, cells: Cells, least: int = 0) -> TilePool:
        count = len(xs) + 1
        pool = new_pool(self._setup.rule, self._capacity_for(max(count, least)), self._threads)
        pool.tiles.array["x"][1:count], pool.tiles.array["y"][1:count] = xs, ys
        self._link_tiles(pool, count)
        tile_cells(pool)[1:] = cells
        return pool

    def advance(self, generations: int, seconds: float) -> int:
        # Sleep is lost whenever the length of a pass changes, so short steps keep to one length.
        lengths = range(TILE_HALO, 0, -1)
        length = next(n for n in lengths if generations % n == 0 or generations > 32)
        if length != self._pool.time >> 1:
            self._wake_everything(length)
        return length * keep_going(self._make_passes, generations // length, seconds)

    def advance_counting(self, generations: int, seconds: float) -> Counts:
        """After a pass of one generation, the older buffer has the one before."""
        if not self.advance(1, seconds):
            return NO_COUNTS
        pool, passes = self._pool, min(generations - 1, _COUNTS_PER_CALL)
        now, before = (occupied(tile_cells(pool, age), 1).view(np.uint64) for age in (0, 1))
        counts = zeros(GenerationCounts, passes + 2)
        rows = as_words(counts).array.reshape(-1, 2)
        rows[0, 0], rows[1] = count_bits(before), (count_bits(now), count_bits(now & ~before))
        done = passes and self._count_passes(pool, passes, _TILES_PER_CALL, self._planes, counts)
        if passes and not done:
            self._rebuild()
        return rows[1 : done + 2]

    def _wake_everything(self, length: int) -> None:
        """The older buffer is of no use to passes of a new length, until two have been made."""
        pool = self._pool
        tile_cells(pool, age=1)[...] = 0
        pool.tiles.array["seen_by"][: pool.used] = any_cells(tile_cells(pool)) * EVERYONE
        list_changed_tiles(pool)
        pool.time = 2 * length + pool.time % 2
        pool.stay_awake, pool.edited_count = True, 0

    def _make_passes(self, passes: int) -> int:
        pool, throttle = self._pool, self._throttle
        awake = max(pool.awake_count, pool.pending_count)
        if not awake and passes > 1:
            return passes - passes % 2  # two passes change nothing
        start, threads = time.perf_counter(), min(throttle.threads, awake // _TILES_PER_THREAD)
        if threads > 1:
            affordable = threads * _TILES_PER_CALL // awake + 1
            done = self._make_shared_passes(min(passes, affordable), threads)
        else:
            done = self._run_passes(pool, min(passes, 1 << 30), _TILES_PER_CALL, pool.capacity)
        if awake >= 2 * _TILES_PER_THREAD:
            throttle.record_progress(done * (awake + pool.awake_count), time.perf_counter() - start)
        if not done:
            self._rebuild()
        return done

    def _make_shared_passes(self, passes: int, threads: int) -> int:
        pool, before, team = self._pool, self._pool.passes, new_team(threads, 2 * passes + 1)
        counts = zeros(int, threads)
        run_in_parallel(lambda thread: self._share_passes(pool, team, thread, counts), threads)
        return pool.passes - before

    def _rebuild(self) -> None:
        """A pool with room to grow, less the tiles that are empty and asleep, in reading order."""
        old = self._pool
        tiles = old.tiles.array[: old.used]
        now, before = tile_cells(old), tile_cells(old, age=1)
        kept = np.flatnonzero(any_cells(now) | any_cells(before) | (tiles["seen_by"] != 0))
        kept = kept[np.lexsort((tiles["x"][kept], tiles["y"][kept]))]
        # A pool that fills up before it has made one pass must grow, whatever it holds.
        least = old.used if old.passes == 0 else 0
        new = self._new_pool(tiles["x"][kept], tiles["y"][kept], now[kept], least)
        tile_cells(new, age=1)[1:] = before[kept]
        new.tiles.array["seen_by"][1 : new.used] = tiles["seen_by"][kept]
        list_changed_tiles(new)
        new.time, new.stay_awake = old.time, bool(old.edited_count or old.stay_awake)
        self._pool = new

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        pool, left, top, size = self._pool, self._x, self._y, self._planes * PLANE_WORDS
        words, states = loops.cells_after(pool, pool.passes).items, []
        firsts: dict[Cell, int] = {}
        for x, y in cells:
            x, y = x - left, y - top
            tile = x // TILE_SIDE, y // TILE_SIDE
            if (first := firsts.get(tile)) is None:
                is_near = abs(x) + abs(y) < _REACH
                first = firsts[tile] = self._find_tile(pool, *tile) * size if is_near else 0
            word, bit = first + TILE_WORDS[y % TILE_SIDE], x % TILE_SIDE + TILE_HALO
            if size == PLANE_WORDS:
                states.append(words[word] >> bit & 1)
            else:
                states.append(state_of(words[word : first + size : PLANE_WORDS].tolist(), bit))
        return states

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        pool, size = self._pool, self._planes * PLANE_WORDS
        words = loops.cells_after(pool, pool.passes).items
        for (x, y), state in states.items():
            x, y = x - self._x, y - self._y
            if abs(x) + abs(y) >= WIDEST // 2:
                return False
            if not (number := self._open_tile(pool, x // TILE_SIDE, y // TILE_SIDE)):
                return False
            first, mask = number * size + TILE_WORDS[y % TILE_SIDE], 1 << x % TILE_SIDE + TILE_HALO
            for plane, word in enumerate(range(first, (number + 1) * size, PLANE_WORDS)):
                words[word] = words[word] & ~mask | mask * (plane_bits(state) >> plane & 1)
        return True

    def _live_tiles(self, area: Rect | None = None) -> tuple[Places, Places, Cells]:
        """The tiles with life in them, or just those of them that touch an area of cells."""
        cells = tile_cells(self._pool)
        xs, ys = (self._pool.tiles.array[axis][: len(cells)] for axis in "xy")
        chosen = any_cells(cells)
        if area:
            for places, start, size in zip((xs, ys), area[:2], area[2:], strict=True):
                chosen &= (places >= start // TILE_SIDE) & (places <= (start + size) // TILE_SIDE)
        return xs[chosen], ys[chosen], cells[chosen]

    def snapshot(self) -> Pattern:
        xs, ys, cells = self._live_tiles()
        if not len(xs):
            return Pattern()
        if len(xs) <= MAX_CELLS and count_bits(cells.view(np.uint64)) <= MAX_CELLS:
            return shift_by(from_cells(*cells_from_tiles(xs, ys, cells)), self._x, self._y)
        columns, rows, leaves = leaves_from_tiles(xs, ys, cells)
        left, top = int(columns.min()), int(rows.min())
        tree = from_leaves(columns - left, rows - top, leaves)
        return from_tree(tree, self._x + left * LEAF_SIDE, self._y + top * LEAF_SIDE)

    def raster(self, view: Rect, zoom: int) -> States:
        pixels = np.zeros((view.height, view.width), np.uint8)
        xs, ys, cells = self._live_tiles(view.fine(zoom).shift(-self._x, -self._y))
        if not len(xs):
            return pixels
        columns, rows, leaves = leaves_from_tiles(xs, ys, cells)
        left, top = int(columns.min()), int(rows.min())
        columns, rows = columns - left, rows - top
        left, top = left + self._x // LEAF_SIDE, top + self._y // LEAF_SIDE
        if zoom < LEAF_LEVEL:
            shape = leaves.shape[1], int(rows.max()) + 1, LEAF_SIDE, int(columns.max()) + 1
            words = np.zeros(shape, np.uint16)
            words[:, rows, :, columns] = leaves
            dense = words.view(np.uint8).reshape(len(words), -1, 2 * shape[3])
            return bitmap.raster(dense, left * LEAF_SIDE, top * LEAF_SIDE, view, zoom)
        x = _pixels_along(columns, left, view.x, zoom - LEAF_LEVEL)
        y = _pixels_along(rows, top, view.y, zoom - LEAF_LEVEL)
        is_seen = (x >= 0) & (x < view.width) & (y >= 0) & (y < view.height)
        pixels[y[is_seen], x[is_seen]] = 1
        return pixels

    def population(self) -> int:
        return count_bits(occupied(tile_cells(self._pool), axis=1).view(np.uint64))

    def bounds(self) -> Rect | None:
        xs, ys, cells = self._live_tiles()
        if not len(xs):
            return None
        ends = []
        for places, is_across in ((xs, True), (ys, False)):
            for place, end in ((int(places.min()), 0), (int(places.max()), -1)):
                lines = np.bitwise_or.reduce(tile_rows(cells[places == place]), axis=(0, 1))
                if is_across:
                    lines = np.bitwise_or.reduce(lines) >> np.arange(TILE_SIDE) & 1
                ends.append(place * TILE_SIDE + int(np.flatnonzero(lines)[end]))
        left, right, top, bottom = ends
        return Rect(self._x + left, self._y + top, right - left + 1, bottom - top + 1)


def _pixels_along(places: Places, origin: int, first_pixel: int, zoom: int) -> Places:
    """((origin + places) >> zoom) - first_pixel, where only `places` is known to fit 64 bits."""
    if zoom > 60:
        return np.array(((origin + places.astype(object)) >> zoom) - first_pixel, np.int64)
    return ((places + origin % (1 << zoom)) >> zoom) + ((origin >> zoom) - first_pixel)

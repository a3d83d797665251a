"""The tile engine, which steps only the parts of the plane where something is changing.

The plane is cut into 24×24 tiles, each with links to its eight neighbours. A *pass* advances the
*awake* tiles by up to four generations, each as a 32×32 window in vector registers. There are two
buffers of cells, and a pass overwrites the one from two passes ago. A tile whose surroundings are
what they were two passes ago would get the cells that are already there, so it *sleeps*, and is not
stepped. Still lifes, and oscillators whose period divides two passes, therefore cost nothing. The
period of nearly all of those divides four generations. So a pass of that length compares its cells
with those of only one pass ago, and tiles fall asleep sooner.

Tiles are added as changes reach them. When their pool is full, it is rebuilt without the empty
ones. Threads divide the list of awake tiles, in `loops.run_team_passes`. `layout.py` describes how
a tile is stored.
"""

import time
from collections.abc import Mapping, Sequence

import numpy as np

from conwaylab.compiler.native.loader import native_function
from conwaylab.compiler.native.team import new_team
from conwaylab.compiler.records import U8, as_words, zeros
from conwaylab.core import bitmap
from conwaylab.core.bitmap import Rect, States, count_bits, occupied, plane_bits, state_of
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import DoesNotFit, GrewTooLarge
from conwaylab.core.operations import conversions as patterns
from conwaylab.core.pattern import Pattern
from conwaylab.core.storage import cell_list
from conwaylab.core.storage.cell_list import MAX_CELLS, SortedCells
from conwaylab.core.tree import queries
from conwaylab.core.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Quadtree, from_leaves, pad_planes
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.engines.optional_methods import NO_COUNTS, Cell, Counts, GenerationCounts
from conwaylab.engines.protocol import EngineSetup, step_until_deadline
from conwaylab.engines.tiles import MAX_WIDTH, conversions, loops, pool_loops
from conwaylab.engines.tiles.conversions import Placed, Positions, TileCells, any_cells
from conwaylab.engines.tiles.layout import PLANE_WORDS, ROW_WORDS, TILE_HALO, TILE_SIDE, TilePool
from conwaylab.engines.tiles.pool import bytes_per_tile, new_pool, reset_schedule, tile_cells
from conwaylab.system.thread_tuner import ThreadCountTuner
from conwaylab.system.threads import run_in_parallel, usable_threads

_TILES_PER_CALL = 90_000  # that each thread steps in one call, which takes a few milliseconds
_TILES_PER_THREAD = 400  # the fewest awake tiles that are worth a thread
_COUNTS_PER_CALL = 4096
_SPARE_TILES = 1024
_MAX_DISTANCE = 1 << 62  # No tile lies further out than this many cells.


class TileEngine:
    """This class implements the Engine protocol with a TilePool, which it replaces when full."""

    def __init__(self, setup: EngineSetup) -> None:
        self._setup = setup
        self._planes = setup.rule.planes
        self._link_tiles = native_function(loops, pool_loops.link_tiles)
        self._run_passes = native_function(loops, loops.run_passes)
        self._run_counted_passes = native_function(loops, loops.run_counted_passes)
        self._run_team_passes = native_function(loops, loops.run_team_passes)
        self._find_tile = native_function(loops, pool_loops.find_tile)
        self._prepare_edit = native_function(loops, loops.prepare_edit)
        self._set_pass_length = native_function(loops, loops.set_pass_length)
        self._replace_cells = native_function(loops, pool_loops.replace_cells)
        self._count_cells = native_function(loops, pool_loops.count_cells)
        self._list_cells = native_function(loops, pool_loops.list_cells)
        # A small pattern passes through these buffers, on its way into the pool or out of it.
        self._keys, self._states = zeros(int, MAX_CELLS), zeros(U8, MAX_CELLS)
        self._key_array, self._state_array = self._keys.array, self._states.array
        self._is_pool_small = False
        self._threads = usable_threads(setup.threads)
        self._tuner = ThreadCountTuner(self._threads, self._threads)
        self._x = self._y = 0  # the corner of tile (0, 0), which is always the corner of a leaf

    def load(self, pattern: Pattern, generation: int) -> None:
        x, y, width, height = pattern.bounds or Rect(0, 0, 1, 1)
        if max(width, height) > MAX_WIDTH:
            raise DoesNotFit("the pattern is too wide for tiles: use the hashlife engine")
        left, top = x - x % LEAF_SIDE, y - y % LEAF_SIDE
        if cells := patterns.sorted_cells_of(pattern):
            if not self._reuse_pool(cells, x - left, y - top):
                xs, ys = cells.x + (x - left), cells.y + (y - top)
                tiles = conversions.tiles_from_cells(xs, ys, cells.states, self._planes)
                self._pool = self._new_pool(*tiles)
        else:
            # The pattern's own tree will do if its leaves are aligned and it is not too wide.
            tree, tree_x, tree_y = patterns.tree_of(pattern)
            if tree_x % LEAF_SIDE or tree_y % LEAF_SIDE or 1 << tree.level > MAX_WIDTH:
                level = (max(width, height) + LEAF_SIDE).bit_length()
                tree = patterns.square_tree_of(pattern, left, top, level)
            else:
                left, top = tree_x, tree_y
            self._pool = self._new_pool(*self._tiles_of(tree))
        self._pool.time = generation & 1
        self._x, self._y = left, top

    def _reuse_pool(self, cells: SortedCells, dx: int, dy: int) -> bool:
        """Put a few cells in the present pool, and return whether that was possible.

        Allocating a pool takes far longer than a short run. A large one is not worth its memory.
        """
        if not self._is_pool_small:
            return False
        count = len(cells.keys)
        self._key_array[:count] = cells.keys + (dy << 32 | dx)
        self._state_array[:count] = cells.states
        return self._replace_cells(self._pool, self._planes, self._keys, self._states, count)

    def _tiles_of(self, tree: Quadtree) -> Placed[TileCells]:
        # A small tree can stand for a vast pattern, so check the budget before expanding it.
        self._capacity_for(queries.leaf_count(tree) // 2)
        columns, rows, leaves = queries.leaf_positions(tree)
        if not tree.root:
            return columns, rows, np.zeros((0, self._planes, PLANE_WORDS), np.uint32)
        leaf_cells = pad_planes(tree.leaves, self._planes)[leaves]
        return conversions.tiles_from_leaves(columns, rows, leaf_cells)

    @cached_property
    def _budget(self) -> int:
        return self._setup.memory_budget()

    def _capacity_for(self, tiles: int) -> int:
        """Return the size of a pool in which so many tiles can grow, or raise GrewTooLarge."""
        generous = 2 * tiles + _SPARE_TILES
        if tiles <= _SPARE_TILES and not self._setup.memory:
            return generous  # Asking the system for a budget would cost more than a short job.
        # A pool gets half of the budget, since the old and the new exist together for a moment.
        affordable = self._budget // (2 * bytes_per_tile(self._setup.rule))
        if tiles + tiles // 8 + 9 <= affordable:
            return min(generous, affordable)
        budget = format_bytes(self._budget)
        raise GrewTooLarge(f"the pattern does not fit in the {budget} of memory that tiles may use")

    def _new_pool(self, xs: Positions, ys: Positions, cells: TileCells, size: int = 0) -> TilePool:
        """Return a pool of these tiles, as large as if there were at least `size` of them."""
        count = len(xs) + 1
        pool = new_pool(self._setup.rule, self._capacity_for(max(count, size)), self._threads)
        pool.tiles.array["x"][1:count], pool.tiles.array["y"][1:count] = xs, ys
        self._link_tiles(pool, count)
        tile_cells(pool)[1:] = cells
        self._is_pool_small = pool.capacity <= 2 * _SPARE_TILES
        return pool

    def advance(self, generations: int, seconds: float) -> int:
        # All tiles wake whenever the length of a pass changes, so a short step keeps to one length.
        lengths = range(TILE_HALO, 0, -1)
        length = next(n for n in lengths if generations % n == 0 or generations > 32)
        if length != self._pool.time >> 1:
            self._set_pass_length(self._pool, self._planes, length)
        return length * step_until_deadline(self._make_passes, generations // length, seconds)

    def advance_counting(self, generations: int, seconds: float) -> Counts:
        # After a pass of one generation, the two buffers hold consecutive generations.
        if not self.advance(1, seconds):
            return NO_COUNTS
        pool = self._pool
        passes = min(generations - 1, _COUNTS_PER_CALL)
        now, before = (occupied(tile_cells(pool, age), 1).view(np.uint64) for age in (0, 1))
        counts = zeros(GenerationCounts, passes + 2)
        rows = as_words(counts).array.reshape(-1, 2)
        rows[:2] = (count_bits(before), 0), (count_bits(now), count_bits(now & ~before))
        if not passes:
            return rows[1:]
        done = self._run_counted_passes(pool, passes, _TILES_PER_CALL, self._planes, counts)
        if not done:
            self._rebuild()
        return rows[1 : done + 2]

    def _make_passes(self, passes: int) -> int:
        """Make up to so many passes in one call to compiled code, and return how many were made."""
        pool = self._pool
        awake = max(pool.awake_count, pool.pending_count)
        if not awake and passes > 1:
            return passes - passes % 2  # With every tile asleep, two passes change nothing.
        start = time.perf_counter()
        threads = min(self._tuner.threads, awake // _TILES_PER_THREAD)
        if threads > 1:
            affordable = threads * _TILES_PER_CALL // awake + 1
            done = self._make_parallel_passes(min(passes, affordable), threads)
        else:
            done = self._run_passes(pool, min(passes, 1 << 30), _TILES_PER_CALL, pool.capacity)
        if awake >= 2 * _TILES_PER_THREAD:
            work = done * (awake + pool.awake_count)
            self._tuner.record_progress(work, time.perf_counter() - start)
        if not done:
            self._rebuild()
        return done

    def _make_parallel_passes(self, passes: int, threads: int) -> int:
        pool, before = self._pool, self._pool.passes
        team = new_team(threads, 2 * passes + 1)
        counts = zeros(int, threads)
        run_in_parallel(lambda thread: self._run_team_passes(pool, team, thread, counts), threads)
        return pool.passes - before

    def _rebuild(self) -> None:
        """Move the tiles to a new pool, in reading order. Drop any that is empty and asleep."""
        old = self._pool
        tiles = old.tiles.array[: old.used]
        now, before = tile_cells(old), tile_cells(old, age=1)
        kept = np.flatnonzero(any_cells(now) | any_cells(before) | (tiles["seen_by"] != 0))
        kept = kept[np.lexsort((tiles["x"][kept], tiles["y"][kept]))]
        # A pool that fills up before it has made one pass must grow, whatever it holds.
        size = old.used if old.passes == 0 else 0
        new = self._new_pool(tiles["x"][kept], tiles["y"][kept], now[kept], size)
        tile_cells(new, age=1)[1:] = before[kept]
        new.tiles.array["seen_by"][1 : new.used] = tiles["seen_by"][kept]
        reset_schedule(new)
        new.update(time=old.time, stay_awake=bool(old.edited_count or old.stay_awake))
        self._pool = new

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        pool, left, top = self._pool, self._x, self._y
        stride = self._planes * PLANE_WORDS  # words in a tile
        words = pool_loops.cells_after(pool, pool.passes).items
        starts: dict[Cell, int] = {}  # the first word of each tile that has been looked up
        states = []
        for x, y in cells:
            x, y = x - left, y - top
            tile = x // TILE_SIDE, y // TILE_SIDE
            if (start := starts.get(tile)) is None:
                is_near = abs(x) + abs(y) < _MAX_DISTANCE
                start = starts[tile] = self._find_tile(pool, *tile) * stride if is_near else 0
            word, bit = start + ROW_WORDS[y % TILE_SIDE], x % TILE_SIDE + TILE_HALO
            if stride == PLANE_WORDS:
                states.append((words[word] >> bit) & 1)
            else:
                states.append(state_of(words[word : start + stride : PLANE_WORDS].tolist(), bit))
        return states

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        pool = self._pool
        words = pool_loops.cells_after(pool, pool.passes).items
        for (x, y), state in states.items():
            x, y = x - self._x, y - self._y
            if abs(x) + abs(y) >= MAX_WIDTH // 2:
                return False
            if not (number := self._prepare_edit(pool, x // TILE_SIDE, y // TILE_SIDE)):
                return False
            mask = 1 << (x % TILE_SIDE + TILE_HALO)
            for plane in range(self._planes):
                word = (number * self._planes + plane) * PLANE_WORDS + ROW_WORDS[y % TILE_SIDE]
                is_set = (plane_bits(state) >> plane) & 1
                words[word] = words[word] | mask if is_set else words[word] & ~mask
        return True

    def _live_tiles(self, area: Rect | None = None) -> Placed[TileCells]:
        """Return the tiles that have cells, or only those of them that touch an area of cells."""
        cells = tile_cells(self._pool)
        xs, ys = (self._pool.tiles.array[axis][: len(cells)] for axis in "xy")
        chosen = any_cells(cells)
        if area:
            chosen &= (xs >= area.x // TILE_SIDE) & (xs <= (area.x + area.width) // TILE_SIDE)
            chosen &= (ys >= area.y // TILE_SIDE) & (ys <= (area.y + area.height) // TILE_SIDE)
        return xs[chosen], ys[chosen], cells[chosen]

    def snapshot(self) -> Pattern:
        count = self._list_cells(self._pool, self._planes, self._keys, self._states, MAX_CELLS)
        if count != pool_loops.NOT_LISTED:
            keys = self._key_array[:count]
            order = keys.argsort()
            listed = cell_list.from_keys(keys[order], self._state_array[order])
            offset = pool_loops.KEY_OFFSET
            return patterns.from_sorted_cells(listed, self._x - offset, self._y - offset)
        xs, ys, cells = self._live_tiles()
        if not len(xs):
            return Pattern()
        columns, rows, leaves = conversions.leaves_from_tiles(xs, ys, cells)
        left, top = int(columns.min()), int(rows.min())
        tree = from_leaves(columns - left, rows - top, leaves)
        return patterns.from_tree(tree, self._x + left * LEAF_SIDE, self._y + top * LEAF_SIDE)

    def raster(self, view: Rect, zoom: int) -> States:
        pixels = np.zeros((view.height, view.width), np.uint8)
        xs, ys, cells = self._live_tiles(view.zoom_in(zoom).shift(-self._x, -self._y))
        if not len(xs):
            return pixels
        # Leaves are used because they line up with the pixels, and tiles do not.
        columns, rows, leaves = conversions.leaves_from_tiles(xs, ys, cells)
        left, top = int(columns.min()), int(rows.min())
        columns, rows = columns - left, rows - top
        left, top = left + self._x // LEAF_SIDE, top + self._y // LEAF_SIDE
        if zoom < LEAF_LEVEL:
            # A leaf covers several pixels, so the leaves are joined into one bitmap.
            width, height = int(columns.max()) + 1, int(rows.max()) + 1
            words = np.zeros((self._planes, height, LEAF_SIDE, width), np.uint16)
            words[:, rows, :, columns] = leaves
            dense = words.view(np.uint8).reshape(self._planes, -1, 2 * width)
            return bitmap.raster(dense, left * LEAF_SIDE, top * LEAF_SIDE, view, zoom)
        x = _pixels_along(columns, left, view.x, zoom - LEAF_LEVEL)
        y = _pixels_along(rows, top, view.y, zoom - LEAF_LEVEL)
        is_seen = (x >= 0) & (x < view.width) & (y >= 0) & (y < view.height)
        pixels[y[is_seen], x[is_seen]] = 1
        return pixels

    def population(self) -> int:
        return self._count_cells(self._pool, self._planes)

    def bounds(self) -> Rect | None:
        xs, ys, cells = self._live_tiles()
        if not len(xs):
            return None
        # Each edge is found by overlaying the outermost row or column of tiles on that side.
        edges = []
        for positions in (xs, ys):
            for outermost, end in ((int(positions.min()), 0), (int(positions.max()), -1)):
                rows = conversions.tile_rows(cells[positions == outermost])
                lines = np.bitwise_or.reduce(rows, axis=(0, 1))
                if positions is xs:
                    lines = (np.bitwise_or.reduce(lines) >> np.arange(TILE_SIDE)) & 1
                edges.append(outermost * TILE_SIDE + int(np.flatnonzero(lines)[end]))
        left, right, top, bottom = edges
        return Rect(self._x + left, self._y + top, right - left + 1, bottom - top + 1)


def _pixels_along(offsets: Positions, origin: int, first_pixel: int, zoom: int) -> Positions:
    """Return `((origin + offsets) >> zoom) - first_pixel`, where the ints may exceed 64 bits."""
    if zoom > 60:
        return np.array(((origin + offsets.astype(object)) >> zoom) - first_pixel, np.int64)
    return ((offsets + origin % (1 << zoom)) >> zoom) + ((origin >> zoom) - first_pixel)

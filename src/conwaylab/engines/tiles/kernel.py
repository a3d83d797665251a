"""The generator of the tile engine's kernel, which makes one pass over a list of tiles.

The kernel has two loops. The first fills in each tile's halo, steps it, stores it and notes which
of its bytes have changed. The second wakes the tiles that can see those changes. `layout.py`
describes a tile's window and halo, and `compiler/cpu/window.py` does the stepping.

Tiles are stepped in pairs, each in half of every vector. One tile alone would leave the CPU waiting
for its results, and moving rows within half of a vector is cheaper than across the whole.
"""

from functools import reduce
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.cpu.window import step_window
from conwaylab.compiler.flow import INT64, Int, Vector
from conwaylab.core.rule import Rule
from conwaylab.engines.tiles import layout
from conwaylab.engines.tiles.layout import DIRECTIONS, TILE_HALO, TILE_SIDE, WINDOW_ROWS, Tile

_OWN_COLUMNS = ((1 << TILE_SIDE) - 1) << TILE_HALO
_EIGHT_WORDS = ir.VectorType(ir.IntType(32), 8)
_BYTES = ir.VectorType(ir.IntType(8), 32)
_PREFETCH_FROM = 200  # Fewer tiles than this are in the cache already.

_Window = list[Vector]  # the vectors of one tile


def write(rule: Rule, target: Target) -> Any:
    """Return the LLVM module of a kernel that steps some tiles by up to four generations.

    It is `kernel(cells, results, tiles, awake, count, time, stamp, flags, dummy_flag, pending)`.
    `awake` lists `count` tile numbers, which index `cells`, `results`, `tiles` and `flags` alike.
    `time` is as in a TilePool.

    A tile has changed if its result differs from what `results` held, or in a pass of four
    generations, from its `cells`. Its `last_changed` then becomes `stamp`, and the tiles that can
    see the change go in its `seen_by` and have their flags set. If any of those do not exist, the
    tile is added to `pending`, whose length the kernel returns. If `stamp` is 0, only the results
    are written, with `pending` as scratch memory.
    """
    return _TileWriter(rule, target).write()


def _band(row: int) -> int:
    """Return which horizontal band of a window a row is in. Those at the top are negative.

    Bands -2 and 2 are the halo. Bands -1 and 1 are in the halo of the tile above or below.
    """
    return {0: -2, 1: -1, 6: 1, 7: 2}.get(row // TILE_HALO, 0)


class _TileWriter:
    """This class emits the code of one kernel. Its Ints and Vectors are values at run time."""

    def __init__(self, rule: Rule, target: Target) -> None:
        self.rule = rule
        self.tile_bytes = rule.planes * layout.PLANE_BYTES
        lanes = max(target.vector_bytes // 4, 8)
        self.code = code = KernelBuilder(target, argument_count=10, lane_bits=32, lanes=lanes)
        self.cells, self.results, self.tiles, self.awake, self.count = code.arguments[:5]
        self.time, self.stamp, self.flags, self.dummy_flag, self.pending = code.arguments[5:]
        is_longest_pass = (self.time >> 1).equals(TILE_HALO)
        self.compared_cells = self.cells.where(is_longest_pass, self.results)
        self.offsets = range(0, self.tile_bytes, 4 * lanes)  # of each vector in a tile
        self.bands = [_band(row) for row in WINDOW_ROWS[:lanes]]  # by lane, alike in every vector

    def write(self) -> Any:
        """Emit one loop that steps the awake tiles in pairs, and one that wakes neighbours."""
        code = self.code
        with code.loop(0, self.count, 2) as each:
            with code.if_then(self.count.compare_signed(">", _PREFETCH_FROM)):
                self._prefetch(each.index)
                self._prefetch(each.index + 1)
            # If the count is odd, the last tile is paired with itself.
            has_partner = (each.index + 1).compare_signed("<", self.count)
            partner = (each.index + 1).where(has_partner, each.index)
            numbers = [self._awake_tile(each.index), self._awake_tile(partner)]
            windows = self._step_pair(*map(self._load_window, numbers))
            self._store_pair([each.index, partner], numbers, windows)
        # If the loop above did this too, each pair would wait for the last one's flags.
        count = self.count.where(self.stamp.compare_signed(">", 0))
        with code.loop(0, count, 1, [code.convert(0)]) as each:
            (pending_count,) = each.carried
            number = self._awake_tile(each.index)
            change = code.load_int(self.pending, each.index * 4, 32)
            code.store_int(number, self.pending, pending_count * 4, 32)
            each.carried = [pending_count + self._wake_neighbours(number, change)]
        return code.finish(each.carried[0])

    def _awake_tile(self, index: Int) -> Int:
        """Return the tile number at an index of the awake list."""
        return self.code.load_int(self.awake, index * 4, bits=32)

    def _record(self, number: Int) -> Int:
        """Return the address of a Tile record."""
        return self.tiles + number * Tile.SIZE

    def _neighbour_cells(self, number: Int, dx: int, dy: int) -> Int:
        """Return the address of the cells of a tile's neighbour, or of its own for (0, 0)."""
        if dx or dy:
            neighbours = self.code.load_fields(Tile, self._record(number)).neighbours
            number = self.code.load_int(neighbours, 4 * DIRECTIONS.index((dx, dy)), bits=32)
        return self.cells + number * self.tile_bytes

    def _prefetch(self, index: Int) -> None:
        """Prefetch what the tiles a little further down the awake list will need."""
        soon = self._awake_tile(index + 4)
        self.code.prefetch(self._record(self._awake_tile(index + 8)))
        # Tiles come in reading order, so the neighbour that is not in the cache is the one below.
        for tile in (self._neighbour_cells(soon, 0, 1), self.results + soon * self.tile_bytes):
            self.code.prefetch(tile)
            self.code.prefetch(tile + 64)

    def _load_window(self, number: Int) -> _Window:
        """Return a tile's vectors in stored order, with the halo filled in from its neighbours."""
        code, lanes = self.code, self.code.lanes
        tiles = {step: self._neighbour_cells(number, *step) for step in DIRECTIONS}

        def with_top_and_bottom(dx: int, offset: int) -> Vector:
            rows = code.load(tiles[dx, 0], offset)
            for dy in (-1, 1):
                # Each row wanted from the tile above or below is at the other end of four lanes.
                beyond = code.load(tiles[dx, dy], offset)
                beyond = code.shuffle(beyond, beyond, [n ^ 3 for n in range(lanes)])
                picks = [lanes + n if band == 2 * dy else n for n, band in enumerate(self.bands)]
                rows = code.shuffle(rows, beyond, picks)
            return rows

        window = []
        for offset in self.offsets:
            west, own, east = (with_top_and_bottom(dx, offset) for dx in (-1, 0, 1))
            sides = code.builder.or_(code.shift(west, -TILE_SIDE), code.shift(east, TILE_SIDE))
            window.append(code.builder.or_(own, sides))
        return window

    def _step_pair(self, first: _Window, second: _Window) -> list[_Window]:
        """Step two windows side by side, and return both, in stored order."""
        code, lanes, half = self.code, self.code.lanes, self.code.lanes // 2
        # These shuffles join two vectors' low halves, and their high halves. They also undo that.
        halves = [[*range(n, n + half), *range(lanes + n, lanes + n + half)] for n in (0, half)]
        counterparts = zip(first, second, strict=True)
        paired = [code.shuffle(*both, picks) for both in counterparts for picks in halves]
        # As stored, each half vector has the rows that leave one remainder when divided by
        # `group_rows`. `step_window` wants each plane's vectors in order of that remainder.
        group_rows = 32 // half
        remainders = WINDOW_ROWS[::half]
        starts = range(0, len(paired), group_rows)
        window = [paired[n + remainders.index(j)] for n in starts for j in range(group_rows)]
        groups = [row // group_rows for row in WINDOW_ROWS[:half]]
        window = step_window(code, self.rule, window, self.time, groups)
        paired = [window[n + j] for n in starts for j in remainders]
        lows_and_highs = list(zip(paired[::2], paired[1::2], strict=True))
        return [[code.shuffle(*both, picks) for both in lows_and_highs] for picks in halves]

    def _store_pair(self, indexes: list[Int], numbers: list[Int], windows: list[_Window]) -> None:
        """Store two tiles without their halos, and put each one's *change mask* in `pending`.

        A tile's differences are ORed together into eight words, and the mask has a bit for each
        byte of those that is not zero.
        """
        code, builder = self.code, self.code.builder
        own_cells = code.constant([_OWN_COLUMNS if abs(band) < 2 else 0 for band in self.bands])
        # Everything is compared before anything is stored, since a pair may be one tile twice.
        stores: list[tuple[Vector, Int, Int | int]] = []
        for index, number, window in zip(indexes, numbers, windows, strict=True):
            result = self.results + number * self.tile_bytes
            old = self.compared_cells + number * self.tile_bytes
            changes = []
            for offset, vector in zip(self.offsets, window, strict=True):
                new = builder.and_(vector, own_cells)
                changes.append(builder.xor(new, code.load(old, offset)))
                stores.append((new, result, offset))
            change = reduce(builder.or_, changes)
            parts = [code.shuffle(change, change, range(n, n + 8)) for n in range(0, code.lanes, 8)]
            change_bytes = builder.bitcast(reduce(builder.or_, parts), _BYTES)
            stores.append((code.nonzero_lanes(change_bytes).value, self.pending, index * 4))
        for store in stores:
            code.store(*store)

    def _wake_neighbours(self, number: Int, change: Int) -> Int:
        """Flag the tiles that can see a tile's change. Return 1 if any is missing, or else 0.

        Changes are too erratic to branch on, so nine flags are always written. The dummy flag
        stands in for that of any tile that sees no change.
        """
        code, builder = self.code, self.code.builder
        record = self._record(number)
        neighbours = code.load(code.load_fields(Tile, record).neighbours, 0, _EIGHT_WORDS)

        def if_changed(yes: Int | int, no: Int | int) -> Int:
            chosen = code.convert(yes).where(change.differs_from(0), no)
            chosen.value.set_metadata("unpredictable", code.module.add_metadata([]))
            return chosen

        def as_bits(truths: Vector) -> Int:
            return Int(code, builder.bitcast(truths, ir.IntType(8))).to(64)

        # Each of these vectors has a lane for each neighbour.
        seen = builder.and_(code.convert(change, _EIGHT_WORDS).value, self._visible_bytes())
        sees = builder.icmp_unsigned("!=", seen, _EIGHT_WORDS(None))
        is_missing = builder.icmp_unsigned("==", neighbours, _EIGHT_WORDS(None))
        flags = builder.select(sees, neighbours, code.convert(self.dummy_flag, _EIGHT_WORDS).value)
        pairs = builder.bitcast(flags, ir.VectorType(INT64, 4))
        code.store_int(1, self.flags, if_changed(number, self.dummy_flag), 8)
        for n in range(4):
            pair = Int(code, builder.extract_element(pairs, INT64(n)))
            code.store_int(1, self.flags, pair & 0xFFFFFFFF, 8)
            code.store_int(1, self.flags, pair >> 32, 8)
        code.store_fields(Tile, record, seen_by=if_changed(1 << layout.SELF, 0) | as_bits(sees))
        last_changed = code.load_fields(Tile, record).last_changed
        code.store_fields(Tile, record, last_changed=if_changed(self.stamp, last_changed))
        return (as_bits(sees) & as_bits(is_missing)).differs_from(0).to(64)

    def _visible_bytes(self) -> Vector:
        """Return, for each neighbour, the bits of a change mask that lie in its halo."""
        # A neighbour to the west sees only the first byte of a row, and one to the east the last.
        columns = {-1: 0b0001, 0: 0b1111, 1: 0b1000}
        masks = [
            sum(columns[dx] << (4 * n) for n, band in enumerate(self.bands[:8]) if dy in (0, band))
            for dx, dy in DIRECTIONS[:8]
        ]
        return _EIGHT_WORDS(masks)

"""The tile engine's inner loop: a pass over a list of tiles.

Two tiles go together, each in half of every vector. One alone would leave the CPU waiting for its
results, and moving rows within a half is cheaper than across the whole.
"""

from functools import reduce
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.cpu.window import step_window
from conwaylab.compiler.flow import INT64, Int, Vector
from conwaylab.core.rule import Rule
from conwaylab.engines.tiles.layout import (
    AROUND,
    ITSELF,
    PLANE_BYTES,
    TILE_HALO,
    TILE_SIDE,
    WINDOW_ROWS,
    Tile,
)

_INNER = (1 << TILE_SIDE) - 1 << TILE_HALO
_EIGHT = ir.VectorType(ir.IntType(32), 8)
_PREFETCH_FROM = 200  # fewer tiles than this are in the cache already


def write(rule: Rule, target: Target) -> Any:
    """kernel(cells, results, tiles, awake, count, time, stamp, marks, spare mark, pending): up to
    4 generations on.

    `awake` lists tile numbers as uint32, which count from `cells`, `results` and `tiles` alike. A
    tile changes if its result differs from what `results` held, or after 4 generations from its
    `cells`. Unless `stamp` is 0, its `changed` becomes that, and the tiles that can see the change
    go in its `seen_by` and are marked. If some are missing it joins `pending`, whose length is
    returned.
    """
    return _TileWriter(rule, target).write()


def _band(row: int) -> int:
    """-2 and 2 for the rows of the halo, -1 and 1 for those in a neighbour's halo, or else 0."""
    return {0: -2, 1: -1, 6: 1, 7: 2}.get(row // TILE_HALO, 0)


class _TileWriter:
    def __init__(self, rule: Rule, target: Target) -> None:
        self.rule, self.tile_bytes = rule, rule.planes * PLANE_BYTES
        self.code = code = KernelBuilder(target, 10, 32, max(target.vector_bytes // 4, 8))
        self.cells, self.results, self.tiles, self.awake, self.count = code.arguments[:5]
        self.time, self.stamp, self.marks, self.spare_mark, self.pending = code.arguments[5:]
        is_longest = (self.time >> 1).equals(TILE_HALO)
        self.earlier = self.cells.where(is_longest, self.results)
        self.offsets = range(0, self.tile_bytes, 4 * code.lanes)
        self.bands = [_band(row) for row in WINDOW_ROWS[: code.lanes]]  # alike in every vector

    def write(self) -> Any:
        code = self.code
        with code.loop(0, self.count, 2) as each:
            with code.if_then(self.count.compare_signed(">", _PREFETCH_FROM)):
                self._prefetch(each.index)
                self._prefetch(each.index + 1)
            has_partner = (each.index + 1).compare_signed("<", self.count)
            partner = (each.index + 1).where(has_partner, each.index)
            numbers = [self._number(each.index), self._number(partner)]
            windows = self._step_pair(*map(self._gather, numbers))
            self._put_back([each.index, partner], numbers, windows)
        marked = self.count.where(self.stamp.compare_signed(">", 0))
        # In the loop above, each pair would wait for the last one's marks.
        with code.loop(0, marked, 1, [code.convert(0)]) as each:
            (listed,) = each.carried
            number = self._number(each.index)
            change = code.load_int(self.pending, each.index * 4, 32)
            code.store_int(number, self.pending, listed * 4, 32)
            each.carried = [listed + self._mark(number, change)]
        return code.finish(each.carried[0])

    def _number(self, place: Int) -> Int:
        return self.code.load_int(self.awake, place * 4, bits=32)

    def _record(self, number: Int) -> Int:
        return self.tiles + number * Tile.SIZE

    def _neighbour(self, number: Int, dx: int, dy: int) -> Int:
        if dx or dy:
            around = self.code.load_fields(Tile, self._record(number)).around
            number = self.code.load_int(around, 4 * AROUND.index((dx, dy)), bits=32)
        return self.cells + number * self.tile_bytes

    def _prefetch(self, place: Int) -> None:
        """Tiles come in reading order, so the one below is the one that is not in the cache."""
        soon = self._number(place + 4)
        self.code.prefetch(self._record(self._number(place + 8)))
        for tile in (self._neighbour(soon, 0, 1), self.results + soon * self.tile_bytes):
            self.code.prefetch(tile)
            self.code.prefetch(tile + 64)

    def _gather(self, number: Int) -> list[Vector]:
        """A tile as it is stored, with its halo filled in from its neighbours."""
        code, lanes = self.code, self.code.lanes
        tiles = {step: self._neighbour(number, *step) for step in AROUND}

        def column(dx: int, offset: int) -> Vector:
            rows = code.load(tiles[dx, 0], offset)
            for dy in (-1, 1):
                # The rows wanted from the tiles above and below lie three words along.
                beyond = code.load(tiles[dx, dy], offset)
                beyond = code.shuffle(beyond, beyond, [n ^ 3 for n in range(lanes)])
                picks = [n + lanes * (band == 2 * dy) for n, band in enumerate(self.bands)]
                rows = code.shuffle(rows, beyond, picks)
            return rows

        window = []
        for offset in self.offsets:
            west, own, east = (column(dx, offset) for dx in (-1, 0, 1))
            sides = code.builder.or_(code.shift(west, -TILE_SIDE), code.shift(east, TILE_SIDE))
            window.append(code.builder.or_(own, sides))
        return window

    def _step_pair(self, first: list[Vector], second: list[Vector]) -> list[list[Vector]]:
        code, lanes, half = self.code, self.code.lanes, self.code.lanes // 2
        halves = [[*range(n, n + half), *range(lanes + n, lanes + n + half)] for n in (0, half)]
        paired = [
            code.shuffle(*both, picks)
            for both in zip(first, second, strict=True)
            for picks in halves
        ]
        # As stored, each half vector holds the rows that share a remainder of `depth`.
        depth, remainders = 32 // half, WINDOW_ROWS[::half]
        planes = range(0, len(paired), depth)
        window = [paired[plane + remainders.index(j)] for plane in planes for j in range(depth)]
        window = step_window(
            code, self.rule, window, self.time, [row // depth for row in WINDOW_ROWS[:half]]
        )
        paired = [window[plane + j] for plane in planes for j in remainders]
        twos = list(zip(paired[::2], paired[1::2], strict=True))
        return [[code.shuffle(*two, picks) for two in twos] for picks in halves]

    def _put_back(self, places: list[Int], numbers: list[Int], windows: list[list[Vector]]) -> None:
        """All is compared before any is stored, since a pair may be one tile twice.

        For now `pending` gets a bit for each byte that has changed, in rows folded into eight.
        """
        code, builder = self.code, self.code.builder
        inner = code.constant([_INNER * (abs(band) < 2) for band in self.bands])
        stores: list[tuple[Vector, Int, Int | int]] = []
        for place, number, window in zip(places, numbers, windows, strict=True):
            result, earlier = (
                each + number * self.tile_bytes for each in (self.results, self.earlier)
            )
            changes = []
            for offset, vector in zip(self.offsets, window, strict=True):
                new = builder.and_(vector, inner)
                changes.append(builder.xor(new, code.load(earlier, offset)))
                stores.append((new, result, offset))
            change = reduce(builder.or_, changes)
            eights = [
                code.shuffle(change, change, range(n, n + 8)) for n in range(0, code.lanes, 8)
            ]
            as_bytes = builder.bitcast(
                reduce(builder.or_, eights), ir.VectorType(ir.IntType(8), 32)
            )
            stores.append((code.nonzero_lanes(as_bytes).value, self.pending, place * 4))
        for store in stores:
            code.store(*store)

    def _mark(self, number: Int, change: Int) -> Int:
        """Note who sees a tile's change, and give 1 if any of them is missing. Changes are too
        erratic to branch on, so the spare mark stands in for each that sees none.
        """
        code, builder, record = self.code, self.code.builder, self._record(number)
        around = code.load(code.load_fields(Tile, record).around, 0, _EIGHT)

        def if_changed(yes: Int | int, no: Int | int) -> Int:
            chosen = code.convert(yes).where(change.differs_from(0), no)
            chosen.value.set_metadata("unpredictable", code.module.add_metadata([]))
            return chosen

        def eight_times(value: Int) -> Vector:
            return code.convert(value, _EIGHT).value

        def as_bits(truths: Vector) -> Int:
            return Int(code, builder.bitcast(truths, ir.IntType(8))).to(64)

        seen = builder.and_(eight_times(change), self._views())
        sees = builder.icmp_unsigned("!=", seen, _EIGHT(None))
        is_missing = builder.icmp_unsigned("==", around, _EIGHT(None))
        chosen = builder.select(sees, around, eight_times(self.spare_mark))
        pairs = builder.bitcast(chosen, ir.VectorType(INT64, 4))
        code.store_int(1, self.marks, if_changed(number, self.spare_mark), 8)
        for n in range(4):
            pair = Int(code, builder.extract_element(pairs, INT64(n)))
            code.store_int(1, self.marks, pair & 0xFFFFFFFF, 8)
            code.store_int(1, self.marks, pair >> 32, 8)
        code.store_fields(Tile, record, seen_by=if_changed(ITSELF, 0) | as_bits(sees))
        last_change = code.load_fields(Tile, record).changed
        code.store_fields(Tile, record, changed=if_changed(self.stamp, last_change))
        return (as_bits(sees) & as_bits(is_missing)).differs_from(0).to(64)

    def _views(self) -> Vector:
        """The bytes that each neighbour sees. Those beside a row see just its first or last."""
        views = [
            sum(
                {-1: 0b0001, 0: 0b1111, 1: 0b1000}[dx] << 4 * lane
                for lane, band in enumerate(self.bands[:8])
                if dy in (0, band)
            )
            for dx, dy in AROUND[:8]
        ]
        return _EIGHT(views)

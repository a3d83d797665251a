"""The tile engine's inner loop: a pass over a list of tiles.

Two tiles go together, each in half of every vector. One alone would leave the CPU waiting for its
results, and moving rows within a half is cheaper than across the whole.
"""

from functools import reduce
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.emitter import Emitter
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.cpu.window import advance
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

_AROUND, _SEEN_BY, _CHANGED = (
    Tile.FIELDS[name].offset for name in ("around", "seen_by", "changed")
)
_INNER = (1 << TILE_SIDE) - 1 << TILE_HALO
_PREFETCH_FROM = 200  # fewer tiles than this are in the cache already


def write(rule: Rule, target: Target) -> Any:
    """kernel(cells, results, tiles, awake, count, time, stamp): up to 4 generations on.

    `awake` lists tile numbers as uint32, which count from `cells`, `results` and `tiles` alike. A
    tile changes if its new result differs from what `results` held. Its Tile record is told who
    can see that, and its `changed` becomes `stamp`.
    """
    return _TileWriter(rule, target).write()


def _band(row: int) -> int:
    """-2 and 2 for the rows of the halo, -1 and 1 for those in a neighbour's halo, or else 0."""
    return {0: -2, 1: -1, 6: 1, 7: 2}.get(row // TILE_HALO, 0)


class _TileWriter:
    def __init__(self, rule: Rule, target: Target) -> None:
        self.rule, self.tile_bytes = rule, rule.planes * PLANE_BYTES
        self.code = code = Emitter(target, 7, 32, max(target.vector_bytes // 4, 8))
        self.cells, self.results, self.tiles, self.awake, self.count, self.time, self.stamp = (
            code.arguments
        )
        self.offsets = range(0, self.tile_bytes, 4 * code.lanes)
        self.bands = [_band(row) for row in WINDOW_ROWS[: code.lanes]]  # alike in every vector

    def write(self) -> Any:
        code = self.code
        with code.loop(0, self.count, 2) as each:
            with code.builder.if_then(self.count.compare(">", _PREFETCH_FROM)):
                self._prefetch(each.index)
                self._prefetch(each.index + 1)
            has_partner = (each.index + 1).compare("<", self.count)
            partner = code.choose(has_partner, each.index + 1, each.index)
            numbers = [self._number(each.index), self._number(partner)]
            self._put_back(numbers, self._step_pair(*map(self._gather, numbers)))
        return code.finish()

    def _number(self, place: Int) -> Int:
        return self.code.load_int(self.awake, place * 4, bits=32)

    def _record(self, number: Int) -> Int:
        return self.tiles + number * Tile.SIZE

    def _neighbour(self, number: Int, dx: int, dy: int) -> Int:
        if dx or dy:
            number = self.code.load_int(
                self._record(number), _AROUND + 4 * AROUND.index((dx, dy)), bits=32
            )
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
        window = advance(
            code, self.rule, window, self.time, [row // depth for row in WINDOW_ROWS[:half]]
        )
        paired = [window[plane + j] for plane in planes for j in remainders]
        twos = list(zip(paired[::2], paired[1::2], strict=True))
        return [[code.shuffle(*two, picks) for two in twos] for picks in halves]

    def _put_back(self, numbers: list[Int], windows: list[list[Vector]]) -> None:
        """All is compared before any is stored, since a pair may be one tile twice."""
        code, builder = self.code, self.code.builder
        inner = code.constant([_INNER * (abs(band) < 2) for band in self.bands])
        stores = []
        for number, window in zip(numbers, windows, strict=True):
            result, record, changes = (
                self.results + number * self.tile_bytes,
                self._record(number),
                [],
            )
            for offset, vector in zip(self.offsets, window, strict=True):
                new = builder.and_(vector, inner)
                changes.append(builder.xor(new, code.load(result, offset)))
                stores.append((new, result, offset))
            seen_by = self._who_sees(reduce(builder.or_, changes))
            before = code.load_int(record, _CHANGED)
            changed = code.choose(seen_by.compare("!=", 0), self.stamp, before)
            # LLVM would make a branch of it, which fails too often.
            changed.value.set_metadata("unpredictable", code.module.add_metadata([]))
            stores.append((changed.value, record, _CHANGED))
            stores.append((builder.trunc(seen_by.value, ir.IntType(32)), record, _SEEN_BY))
        for store in stores:
            code.store(*store)

    def _who_sees(self, changes: Vector) -> Int:
        """A row's first and last byte hold just the cells that the tiles beside it can see."""
        code, builder, size = self.code, self.code.builder, 4 * self.code.lanes
        changed = code.nonzero_lanes(builder.bitcast(changes, ir.VectorType(ir.IntType(8), size)))
        views = [
            sum(
                {-1: 0b0001, 0: 0b1111, 1: 0b1000}[dx] << 4 * lane
                for lane, band in enumerate(self.bands)
                if dy in (0, band)
            )
            for dx, dy in AROUND[:8]
        ]
        each = ir.Constant(ir.VectorType(changed.type, 8), views)
        neighbours = code.nonzero_lanes(builder.and_(code.broadcast(changed, 8), each))
        itself = code.choose(builder.icmp_unsigned("!=", changed, changed.type(0)), ITSELF, 0)
        return itself | Int(builder, builder.zext(neighbours, INT64))

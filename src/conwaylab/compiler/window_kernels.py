"""Kernels that step 32×32 windows held in registers: one for HashLife and one for tiles.

A row is a 32-bit lane. Of a plane's n vectors, vector j holds rows j, j + n, j + 2n and so on, so
the row above or below is nearly always the same lane of another vector. Each generation spoils one
more cell inward from a window's edge.
"""

from functools import cache, reduce
from typing import Any

from llvmlite import ir

from conwaylab.compiler.emitter import INT64, Emitter, Int, Vector
from conwaylab.compiler.kernels import TILE_HALO, TILE_PLANE_BYTES, TILE_SIDE, TILE_WORDS
from conwaylab.compiler.stencil import Stencil, stencils
from conwaylab.compiler.target import Target
from conwaylab.core.rule import Rule

_LEAF = ir.VectorType(ir.IntType(16), 16)
_INNER = (1 << TILE_SIDE) - 1 << TILE_HALO
_TOP_LANE, _BOTTOM_LANE = TILE_WORDS[0], TILE_WORDS[-4]


def leaf_module(rule: Rule, target: Target) -> Any:
    """kernel(nw, ne, sw, se, result, time): the middle of four leaves, 1 to 8 generations on.

    `time` is twice the number of generations, plus the phase to start in.
    """
    code = Emitter(target, 6, 32, 8)
    *quad, result, time = code.arguments
    window = []
    for plane in range(rule.planes):
        nw, ne, sw, se = (code.load(leaf, 32 * plane, _LEAF) for leaf in quad)
        west, east = (code.shuffle(*side, range(32)) for side in ((nw, sw), (ne, se)))
        for j in range(4):
            halves = [half for row in range(j, 32, 4) for half in (row, 32 + row)]
            window.append(code.builder.bitcast(code.shuffle(west, east, halves), code.vector))
    window = _advance(code, rule, window, time, lanes=8)
    for plane in range(rule.planes):
        four = [code.shift(vector, -8) for vector in window[4 * plane : 4 * plane + 4]]
        pairs = code.shuffle(four[0], four[1], range(16)), code.shuffle(four[2], four[3], range(16))
        rows = code.shuffle(*pairs, [8 * (row % 4) + row // 4 for row in range(8, 24)])
        code.store(code.builder.trunc(rows, _LEAF), result, 32 * plane)
    return code.finish()


def tile_module(rule: Rule, target: Target) -> Any:
    """kernel(cells, around_a, around_b, result_a, result_b, time): two tiles, up to 4 steps on.

    Each tile takes half of every vector, since moving rows within a half is much cheaper than
    across the whole. The two may be the same. `around` points to nine uint32 tile numbers in
    reading order, the tile's own in the middle, which count tiles from `cells`. For each tile the
    kernel returns nine bits in that order: the tiles that can see a cell in which the new result
    differs from what `result` held before.
    """
    code = Emitter(target, 6, 32, 8)
    builder = code.builder
    cells, *arounds, result_a, result_b, time = code.arguments
    first, second = (_gather(code, rule, cells, around) for around in arounds)
    halves = [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]
    planes = range(0, 4 * rule.planes, 4)
    window = [
        code.shuffle(first[plane + j], second[plane + j], half)
        for plane in planes
        for half in halves
        for j in range(4)
    ]
    window = _advance(code, rule, window, time, lanes=4)
    inner, seen, stores = code.constant([0, *[_INNER] * 6, 0]), [], []
    for half, result in zip(halves, (result_a, result_b), strict=True):
        changes = []
        for n in range(4 * rule.planes):
            upper = n + n // 4 * 4
            new = builder.and_(code.shuffle(window[upper], window[upper + 4], half), inner)
            changes.append(builder.xor(new, code.load(result, 32 * n)))
            stores.append((new, result, 32 * n))
        seen.append(_who_sees(code, reduce(builder.or_, changes)))
    for store in stores:
        code.store(*store)
    return code.finish(seen[0] | seen[1] * (1 << 9))


def _gather(code: Emitter, rule: Rule, cells: Int, around: Int) -> list[Vector]:
    """A tile as it is stored, with its halo filled in from its neighbours."""
    tile_bytes = rule.planes * TILE_PLANE_BYTES
    tiles = [cells + code.load_int(around, 4 * n, bits=32) * tile_bytes for n in range(9)]

    def with_rows_beyond(column: int, offset: int) -> Vector:
        """The halo is exactly the first and last lane of each vector."""
        north = code.load(tiles[column], offset + 4 * _BOTTOM_LANE)
        south = code.load(tiles[column + 6], offset + 4 * (_TOP_LANE - 7))
        topped = code.shuffle(code.load(tiles[column + 3], offset), north, [8, *range(1, 8)])
        return code.shuffle(topped, south, [*range(7), 15])

    window = []
    for offset in range(0, tile_bytes, 32):
        west, own, east = (with_rows_beyond(column, offset) for column in range(3))
        sides = code.builder.or_(code.shift(west, -TILE_SIDE), code.shift(east, TILE_SIDE))
        window.append(code.builder.or_(own, sides))
    return window


def _who_sees(code: Emitter, changes: Vector) -> Int:
    builder, edge = code.builder, (1 << TILE_HALO) - 1 << TILE_HALO
    seen = Int(builder, INT64(0))
    for column, mask in enumerate((edge, _INNER, edge << TILE_SIDE - TILE_HALO)):
        differs = builder.icmp_unsigned(
            "!=", builder.and_(changes, code.constant(mask)), code.constant(0)
        )
        changed = Int(builder, builder.zext(builder.bitcast(differs, ir.IntType(8)), INT64))
        for row, lanes in enumerate((1 << _TOP_LANE, 0xFF, 1 << _BOTTOM_LANE)):
            seen |= code.choose((changed & lanes).compare("!=", 0), 1 << 3 * row + column, 0)
    return seen


def _advance(
    code: Emitter, rule: Rule, window: list[Vector], time: Int, lanes: int
) -> list[Vector]:
    """`lanes` is how many of a vector's eight lanes belong to one window."""
    even, *odd = stencils(rule, code.target.ternary)
    phase = time & 1
    generations = Int(code.builder, code.builder.lshr(time.value, INT64(1)))
    with code.loop(0, generations, 1, window) as each:
        now = each.carried
        if odd:
            each.carried = code.either(
                (phase + each.index & 1).compare("==", 0),
                lambda: _generation(code, even, now, lanes),
                lambda: _generation(code, odd[0], now, lanes),
            )
        else:
            each.carried = _generation(code, even, now, lanes)
    return each.carried


def _generation(code: Emitter, stencil: Stencil, window: list[Vector], lanes: int) -> list[Vector]:
    depth = 32 // lanes

    @cache
    def signals(j: int) -> list[Vector]:
        if 0 <= j < depth:
            row = window[j]
            return stencil.across.run([code.shift(row, 1), row, code.shift(row, -1)], code.gate)
        picks = [lane - lane % lanes + (lane + j // depth) % lanes for lane in range(8)]
        return [code.shuffle(signal, signal, picks) for signal in signals(j % depth)]

    planes = len(window) // depth
    following = []
    for j in range(0, depth, 2):
        rows = [signal for near in range(j - 1, j + 3) for signal in signals(near)]
        ages = [*window[depth + j :: depth], *window[depth + j + 1 :: depth]]
        following += stencil.down.run([*rows, *ages], code.gate)
    return [following[j * planes + plane] for plane in range(planes) for j in range(depth)]

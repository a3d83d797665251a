"""Kernels that step a 32×32 window held in registers: one for HashLife and one for tiles.

A plane of the window is four vectors of eight 32-bit rows. Vector j holds rows j, j + 4, j + 8 and
so on, so the row above or below is nearly always the same lane of another vector. Each generation
spoils one more cell inward from the window's edge.
"""

from functools import reduce
from typing import Any

from llvmlite import ir

from conwaylab.compiler.emitter import INT64, Emitter, Int, Vector
from conwaylab.compiler.kernels import TILE_HALO, TILE_PLANE_BYTES, TILE_SIDE
from conwaylab.compiler.stencil import Stencil, stencils
from conwaylab.compiler.target import Target
from conwaylab.core.rule import Rule

_LEAF = ir.VectorType(ir.IntType(16), 16)
_INNER = (1 << TILE_SIDE) - 1 << TILE_HALO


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
    window = _advance(code, rule, window, time)
    for plane in range(rule.planes):
        four = [code.shift(vector, -8) for vector in window[4 * plane : 4 * plane + 4]]
        pairs = code.shuffle(four[0], four[1], range(16)), code.shuffle(four[2], four[3], range(16))
        rows = code.shuffle(*pairs, [8 * (row % 4) + row // 4 for row in range(8, 24)])
        code.store(code.builder.trunc(rows, _LEAF), result, 32 * plane)
    return code.finish()


def tile_module(rule: Rule, target: Target) -> Any:
    """kernel(cells, around, result, time): a tile, 1 to 4 generations on.

    A tile is stored as a window whose halo is empty. `around` points to nine uint32 tile numbers
    in reading order, the tile's own in the middle, and each counts tiles from `cells`. The kernel
    returns nine bits in the same order: the tiles that can see a cell in which the new result
    differs from what `result` held before.
    """
    code = Emitter(target, 4, 32, 8)
    builder = code.builder
    cells, around, result, time = code.arguments
    tile_bytes = rule.planes * TILE_PLANE_BYTES
    tiles = [cells + code.load_int(around, 4 * n, bits=32) * tile_bytes for n in range(9)]

    def with_rows_beyond(column: int, offset: int) -> Vector:
        """The halo is exactly the first and last lane of each vector."""
        own = code.load(tiles[column + 3], offset)
        north, south = (
            code.load(tiles[column], offset + 24),
            code.load(tiles[column + 6], offset - 24),
        )
        topped = code.shuffle(own, north, [8, *range(1, 8)])
        return code.shuffle(topped, south, [*range(7), 15])

    window = []
    for offset in range(0, tile_bytes, 32):
        west, own, east = (with_rows_beyond(column, offset) for column in range(3))
        sides = builder.or_(code.shift(west, -TILE_SIDE), code.shift(east, TILE_SIDE))
        window.append(builder.or_(own, sides))
    inner = code.constant([0, *[_INNER] * 6, 0])
    changes = []
    for n, vector in enumerate(_advance(code, rule, window, time)):
        new = builder.and_(vector, inner)
        changes.append(builder.xor(new, code.load(result, 32 * n)))
        code.store(new, result, 32 * n)
    return code.finish(_who_sees(code, reduce(builder.or_, changes)))


def _who_sees(code: Emitter, changes: Vector) -> Int:
    builder, edge = code.builder, (1 << TILE_HALO) - 1 << TILE_HALO
    seen = Int(builder, INT64(0))
    for column, mask in enumerate((edge, _INNER, edge << TILE_SIDE - TILE_HALO)):
        masked = builder.and_(changes, code.constant(mask))
        lanes = builder.bitcast(
            builder.icmp_unsigned("!=", masked, code.constant(0)), ir.IntType(8)
        )
        changed = Int(builder, builder.zext(lanes, INT64))
        for row, lane_mask in enumerate((0b10, 0xFF, 0b1000000)):
            seen |= code.choose((changed & lane_mask).compare("!=", 0), 1 << 3 * row + column, 0)
    return seen


def _advance(code: Emitter, rule: Rule, window: list[Vector], time: Int) -> list[Vector]:
    even, *odd = stencils(rule, code.target.ternary)
    phase = time & 1
    generations = Int(code.builder, code.builder.lshr(time.value, INT64(1)))
    with code.loop(0, generations, 1, window) as each:
        now = each.carried
        if odd:
            each.carried = code.either(
                (phase + each.index & 1).compare("==", 0),
                lambda: _generation(code, even, now),
                lambda: _generation(code, odd[0], now),
            )
        else:
            each.carried = _generation(code, even, now)
    return each.carried


def _generation(code: Emitter, stencil: Stencil, window: list[Vector]) -> list[Vector]:
    rows = [
        stencil.across.run([code.shift(row, 1), row, code.shift(row, -1)], code.gate)
        for row in window[:4]
    ]
    above = [code.shuffle(signal, signal, [7, *range(7)]) for signal in rows[3]]
    below = [code.shuffle(signal, signal, [*range(1, 8), 0]) for signal in rows[0]]
    rows = [above, *rows, below]
    planes = len(window) // 4
    following = []
    for j in (0, 2):
        signals = [signal for row in rows[j : j + 4] for signal in row]
        ages = [*window[4 + j :: 4], *window[5 + j :: 4]]
        following += stencil.down.run([*signals, *ages], code.gate)
    return [following[j * planes + plane] for plane in range(planes) for j in range(4)]

"""The WebAssembly kernel of a standalone page, which steps a list of tiles under one rule.

    kernel(first_tile, parity, generations, tree) -> the number of generations that it stepped

`parity` is that of the current generation, which selects the buffer to read and the rule's phase.
`tree` is the address of a rule table's tree. The kernel stops early after a generation that puts
cells in a frontier tile. `layout.py` describes the memory.

A rule with `logic` steps a row of 128 cells at once, with the same circuits as the other engines.
A rule table walks its tree for each cell that is not in the middle of empty space.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import NamedTuple

from conwaylab.compiler.flow import Int, Operand, Vector, or_all
from conwaylab.compiler.logic.stencil import Stencil, stencils_for
from conwaylab.compiler.wasm.builder import WasmBuilder
from conwaylab.core.rule import Rule
from conwaylab.standalone.layout import (
    PLANE_BYTES,
    ROW_BYTES,
    GhostWord,
    PageTile,
    buffer_bytes,
)
from conwaylab.standalone.rule_trees import tree_of_rule

_WORD_BITS = 32
_WORD_BYTES = 4


class _Buffers(NamedTuple):
    """A _Buffers holds the addresses of the cells that one tile's step reads and writes."""

    # Each of these has three buffers to read: the west one, the middle one and the east one.
    above: list[Int]
    level: list[Int]
    below: list[Int]
    result: Int


@lru_cache(maxsize=16)
def compile_kernel(rule: Rule) -> bytes:
    """Return the WebAssembly module for a rule that has `logic` or a `lookup`."""
    code = WasmBuilder(4)
    first_tile, first_parity, generations, tree = code.arguments

    def emit_generation(done: Int) -> list[Int]:
        parity = (first_parity + done) & 1

        def copy_ghosts(address: Int) -> list[Int]:
            tile = code.load_fields(PageTile, address)
            _copy_ghost_cells(code, tile, parity * buffer_bytes(rule), _visible_planes(rule))
            return [tile.next.differs_from(0), tile.next]

        def step_tile(address: Int, has_reached_frontier: Int) -> list[Int]:
            _step_tile(code, address, rule, parity, tree)
            tile = code.load_fields(PageTile, address)
            has_reached_frontier |= tile.has_cells & tile.is_frontier
            return [tile.next.differs_from(0), tile.next, has_reached_frontier]

        code.do_while([first_tile], copy_ghosts)
        _, has_reached_frontier = code.do_while([first_tile, 0], step_tile)
        done += 1
        return [(done < generations) & has_reached_frontier.equals(0), done]

    (done,) = code.do_while([0], emit_generation)
    return code.assemble(done)


def _visible_planes(rule: Rule) -> int:
    """Return how many of a cell's planes can affect its neighbours."""
    return rule.logic.visible_planes if rule.logic else rule.planes


def _step_tile(code: WasmBuilder, address: Int, rule: Rule, parity: Int, tree: Int) -> None:
    """Emit one generation of the tile at an address."""
    tile = code.load_fields(PageTile, address)
    source, result = (each * buffer_bytes(rule) + PageTile.SIZE for each in (parity, parity ^ 1))
    near = [code.load_int(tile.neighbours, 4 * n, 32) + source for n in range(9)]
    buffers = _Buffers(near[:3], near[3:6], near[6:], address + result)
    # Both buffers of a frontier tile are empty, so it can be skipped until a cell touches it.
    # A clipped one cannot, since it may hold ghost cells.
    (may_change,) = code.branch(
        tile.is_frontier.differs_from(0) & tile.is_clipped.equals(0),
        lambda: [_has_cells_beside(code, buffers, _visible_planes(rule))],
        lambda: [code.convert(1)],
    )
    with code.if_then(may_change.differs_from(0)):
        if rule.logic:
            emit = partial(_step_by_circuit, code, buffers, rule.planes)
            code.branch_on_phase(parity.equals(0), stencils_for(rule, ternary=False), emit)
        else:
            _step_by_tree(code, buffers, rule, tree)
        with code.if_then((tile.is_clipped | tile.is_frontier).differs_from(0)):
            has_cells = _clip_to_board(code, tile, buffers.result, rule.planes)
            code.store_fields(PageTile, address, has_cells=has_cells)


def _has_cells_beside(code: WasmBuilder, buffers: _Buffers, planes: int) -> Int:
    """Return a number that is 0 only if no cell touches the tile from outside."""
    nothing = code.convert(0, code.vector)
    west, _, east = buffers.level
    with code.loop(0, planes * PLANE_BYTES, PLANE_BYTES, [nothing] * 3) as plane:
        last_row = plane.index + (PLANE_BYTES - ROW_BYTES)
        rows = [code.load_vector(each, last_row) for each in buffers.above]
        rows += [code.load_vector(each, plane.index) for each in buffers.below]
        with code.loop(plane.index, last_row + 1, 4 * ROW_BYTES, plane.carried[1:]) as group:
            for row in range(0, 4 * ROW_BYTES, ROW_BYTES):
                group.carried[0] |= code.load_vector(west + group.index, row)
                group.carried[1] |= code.load_vector(east + group.index, row)
        plane.carried = [or_all([plane.carried[0], *rows]), *group.carried]
    in_rows, in_west, in_east = plane.carried
    in_columns = in_west & Int(code, code.constant([0, 1 << 63]))
    in_columns |= in_east & Int(code, code.constant([1, 0]))
    return code.nonzero_lanes((in_rows | in_columns).value).to(64)


def _copy_ghost_cells(code: WasmBuilder, tile: SimpleNamespace, buffer: Int, planes: int) -> None:
    """Emit the loop that sets the ghost cells beside a tile, in the buffer at this offset."""
    end = tile.ghosts + tile.ghost_count * GhostWord.SIZE
    with code.loop(tile.ghosts, end, GhostWord.SIZE) as entry:
        copy = code.load_fields(GhostWord, entry.index)
        for plane in range(planes):
            offset = buffer + plane * PLANE_BYTES
            shifted = code.load_int(copy.source, offset, _WORD_BITS) << copy.rotation
            old = code.load_int(copy.destination, offset, _WORD_BITS)
            new = code.choose_bits(copy.mask, shifted | shifted >> _WORD_BITS, old)
            code.store_int(new, copy.destination, offset, _WORD_BITS)


def _clip_to_board(code: WasmBuilder, tile: SimpleNamespace, result: Int, planes: int) -> Int:
    """Emit the loop that clears a tile's cells off the board. Return whether any cells remain."""
    columns = code.load_vector(tile.column_mask)
    with code.loop(0, PLANE_BYTES, ROW_BYTES, [code.convert(0, code.vector)]) as row:
        mask = columns.where(row.index < tile.row_count * ROW_BYTES)
        for plane in range(planes):
            cells = code.load_vector(result + row.index, plane * PLANE_BYTES) & mask
            code.store(cells.value, result + row.index, plane * PLANE_BYTES)
            row.carried[0] |= cells
    return code.nonzero_lanes(row.carried[0].value).differs_from(0)


def _row_above(buffers: _Buffers, row: Int) -> list[Int]:
    """Return the three addresses of the row above the one at this offset in the tile."""
    pairs = zip(buffers.above, buffers.level, strict=True)
    return [(far + PLANE_BYTES).where(row.equals(0), own) + row - ROW_BYTES for far, own in pairs]


def _row_below(buffers: _Buffers, row: Int) -> list[Int]:
    """Return the three addresses of the row below the one at this offset in the tile."""
    is_last = row.equals(PLANE_BYTES - ROW_BYTES)
    pairs = zip(buffers.below, buffers.level, strict=True)
    return [far.where(is_last, own + row + ROW_BYTES) for far, own in pairs]


def _step_by_circuit(
    code: WasmBuilder, buffers: _Buffers, planes: int, stencil: Stencil
) -> list[Operand]:
    """Emit the loop that steps a tile two rows at a time. It has no values to return."""

    def summarise(addresses: Sequence[Int]) -> list[Vector]:
        """Return the outputs of the stencil's `across` circuit for one row."""
        inputs = []
        for plane in range(stencil.visible_planes):
            west, own, east = (code.load(address, plane * PLANE_BYTES) for address in addresses)
            # The bit that enters each 64-bit lane comes from the lane before it, or after it.
            before, after = code.shuffle(west, own, [1, 2]), code.shuffle(own, east, [1, 2])
            from_west = code.builder.or_(code.shift(own, 1), code.shift(before, -63))
            from_east = code.builder.or_(code.shift(own, -1), code.shift(after, 63))
            inputs += [from_west, own, from_east]
        return stencil.across.run(inputs, code.gate)

    last_row_above = [address + (PLANE_BYTES - ROW_BYTES) for address in buffers.above]
    first_summaries = summarise(last_row_above) + summarise(buffers.level)
    with code.loop(0, PLANE_BYTES, 2 * ROW_BYTES, first_summaries) as pair:
        rows = pair.index, pair.index + ROW_BYTES
        summaries = summarise([address + rows[1] for address in buffers.level])
        summaries += summarise(_row_below(buffers, rows[1]))
        unseen = [
            code.load(buffers.level[1] + row, plane * PLANE_BYTES)
            for row in rows
            for plane in range(stencil.visible_planes, planes)
        ]
        results = iter(stencil.down.run([*pair.carried, *summaries, *unseen], code.gate))
        for row in rows:
            for plane in range(planes):
                code.store(next(results), buffers.result + row, plane * PLANE_BYTES)
        pair.carried = summaries
    return []


def _step_by_tree(code: WasmBuilder, buffers: _Buffers, rule: Rule, tree: Int) -> None:
    """Emit the loops that step a tile under a rule table, 32 cells at a time."""
    planes = range(rule.planes)
    with code.loop(0, PLANE_BYTES, ROW_BYTES) as row:
        own_row = [address + row.index for address in buffers.level]
        rows = _row_above(buffers, row.index), own_row, _row_below(buffers, row.index)
        with code.loop(0, ROW_BYTES, _WORD_BYTES) as word:
            nearby = [_load_wide_words(code, each, word.index, rule.planes) for each in rows]
            occupied = or_all(wide for each in nearby for wide in each)
            pending = (occupied | occupied >> 1 | occupied >> 2) & ((1 << _WORD_BITS) - 1)
            with _for_each_bit(code, pending, [code.convert(0) for _ in planes]) as (bit, results):
                bits = _walk_tree(code, rule, tree, nearby, bit)
                results[:] = [results[plane] | (bits >> plane & 1) << bit for plane in planes]
            for plane in planes:
                address = buffers.result + row.index + word.index
                code.store_int(results[plane], address, plane * PLANE_BYTES, _WORD_BITS)


def _load_wide_words(code: WasmBuilder, row: Sequence[Int], word: Int, planes: int) -> list[Int]:
    """Return 34 cells from each plane: the word at this offset in a row, and one on each side."""
    west, own, east = row
    last_word = ROW_BYTES - _WORD_BYTES
    before = (west + last_word).where(word.equals(0), own + word - _WORD_BYTES)
    after = east.where(word.equals(last_word), own + word + _WORD_BYTES)
    wide_words = []
    for plane in range(planes):
        load = partial(code.load_int, offset=plane * PLANE_BYTES, bits=_WORD_BITS)
        sides = load(before) >> (_WORD_BITS - 1) | (load(after) & 1) << (_WORD_BITS + 1)
        wide_words.append(load(own + word) << 1 | sides)
    return wide_words


@contextmanager
def _for_each_bit(
    code: WasmBuilder, bits: Int, carried: list[Int]
) -> Iterator[tuple[Int, list[Int]]]:
    """Emit a loop over the positions of a number's 1 bits. The body may change `carried`."""
    with code.loop(0, bits.count_ones(), 1, [bits, *carried]) as loop:
        remaining, *carried[:] = loop.carried
        yield remaining.count_trailing_zeros(), carried
        loop.carried = [remaining & (remaining - 1), *carried]
    carried[:] = loop.carried[1:]


def _walk_tree(
    code: WasmBuilder, rule: Rule, tree: Int, nearby: Sequence[Sequence[Int]], bit: Int
) -> Int:
    """Return the `plane_bits` of one cell's next state, given three rows of wide words."""
    inputs, nodes = tree_of_rule(rule)
    # Bits 0 to 2 of each of these are the cell's column and the two beside it.
    rows = [[wide >> bit for wide in row] for row in nearby]
    entry = code.convert(len(nodes) - 1)
    for dx, dy in inputs:
        bits = or_all((wide >> (dx + 1) & 1) << plane for plane, wide in enumerate(rows[dy + 1]))
        state = (bits >> 1) + bits.differs_from(0)  # This undoes `plane_bits`.
        entry = code.load_int(tree, (entry * rule.states + state) * 4, 32)
    return entry.where(entry < 2, (entry - 1) << 1)

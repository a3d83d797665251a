"""Stepping a rectangle of bytes by a table or a tree."""

from itertools import groupby
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import INT64, Int
from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import DecisionTree, Transitions
from conwaylab.engines.lookup.layout import MEMO_BITS, Memo, node_shift

_GOLDEN_RATIO = -0x61C8864680B583EB
_MASK = ir.VectorType(INT64, 8)


def write(rule: Rule, target: Target) -> Any:
    """kernel(program, memo, source, result, side): a square in rows of 8 bytes."""
    code = KernelBuilder(target, 5, 64, 8)
    program, memo, source, result, side = code.arguments
    CellWriter(code, rule, program, memo, code.convert(8)).step(source, result, side, side)
    return code.finish()


class CellWriter:
    def __init__(
        self, code: KernelBuilder, rule: Rule, program: Int, memo: Int, pitch: Int
    ) -> None:
        assert rule.lookup
        self.code, self.lookup = code, rule.lookup
        self.program, self.memo, self.pitch = program, memo, pitch

    def step(self, source: Int, result: Int, width: Int, height: Int) -> Int:
        """The result is 0 if no cell changed."""
        code = self.code
        with code.loop(0, height * self.pitch, self.pitch, [code.convert(0)]) as row:
            rows = {dy: source + row.index + self.pitch * dy for dy in (-1, 0, 1)}
            results = result + row.index
            with code.loop(0, width, 1, row.carried) as x:
                cells = {dy: start + x.index for dy, start in rows.items()}
                own = code.load_int(cells[0], 0, 8)
                if isinstance(self.lookup, DecisionTree):
                    fate = self._walk(self.lookup, cells)
                else:
                    fate = self._recall(self.lookup, cells, own)
                code.store_int(fate, results, x.index, 8)
                x.carried = [x.carried[0] | fate ^ own]
            row.carried = x.carried
        changed: Int = row.carried[0]
        return changed

    def _walk(self, tree: DecisionTree, cells: dict[int, Int]) -> Int:
        code, shift = self.code, node_shift(tree)
        node: Int | int = len(tree.nodes) - 1 << shift
        for dx, dy in tree.inputs:
            node = code.load_int(self.program, (code.load_int(cells[dy], dx, 8) + node) << 2, 32)
        assert isinstance(node, Int)
        return node >> shift

    def _recall(self, table: Transitions, cells: dict[int, Int], own: Int) -> Int:
        code = self.code
        key = code.convert(0)
        neighbours = sorted((dy, dx) for dx, dy in table.inputs[1:])
        # Neighbours that lie side by side are read together.
        for _, group in groupby(enumerate(neighbours), lambda n: (n[1][0], n[1][1] - n[0])):
            (place, (dy, dx)), *others = group
            key |= code.load_int(cells[dy], dx, 8 + 8 * len(others)) << 8 * place
        slot = (key * _GOLDEN_RATIO >> 64 - MEMO_BITS) + own & (1 << MEMO_BITS) - 1
        memo = code.load_fields(Memo, self.memo)
        with code.if_then(code.load_int(memo.keys, slot << 3).differs_from(key), likely=False):
            code.store_int(key, memo.keys, slot << 3)
            code.store_int(self._match(table, cells, own), memo.fates, slot, 8)
        return code.load_int(memo.fates, slot, 8)

    def _match(self, table: Transitions, cells: dict[int, Int], own: Int) -> Int:
        code, builder, (_, states, size) = self.code, self.code.builder, table.masks.shape
        masks = [
            self.program + (code.load_int(cells[dy], dx, 8) + n * states) * size
            for n, (dx, dy) in enumerate(table.inputs)
        ]

        def allowed(at: Int, kind: Any) -> Any:
            bits = code.load(masks[0], at, kind)
            for mask in masks[1:]:
                bits = builder.and_(bits, code.load(mask, at, kind))
            return bits

        def scan(at: Int) -> tuple[Int, Int]:
            words = code.nonzero_lanes(allowed(at, _MASK)).to(64)
            is_empty = words.equals(0)
            following = at + ((words | 256).count_trailing_zeros() << 3)
            return is_empty & following.compare_signed("<", size), following

        (at,) = code.do_while([0], scan)
        is_matched = at.compare_signed("<", size)
        at = at.signed_min(size - 8)
        match = (at << 3) + Int(code, allowed(at, INT64)).count_trailing_zeros()
        match = match.signed_min(len(table.outputs))
        return code.load_int(self.program + table.masks.size, match, 8).where(is_matched, own)

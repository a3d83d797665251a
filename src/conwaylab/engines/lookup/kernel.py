"""Generating code that steps a rectangle of cells by looking each one up in a table or a tree.

`layout` explains the program and the memo. HashLife's base case calls this module's kernel, and
`board_kernel` embeds the same code in its own.
"""

from functools import reduce
from itertools import groupby
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import INT64, Int
from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import DecisionTree, Transitions
from conwaylab.engines.lookup.layout import MEMO_BITS, Memo, node_shift

_HASH_MULTIPLIER = -0x61C8864680B583EB  # 2**64 divided by the golden ratio, as a signed word
_EIGHT_WORDS = ir.VectorType(INT64, 8)

_Rows = dict[int, Int]  # by dy, the addresses of the cell above, the cell itself and the one below


def write(rule: Rule, target: Target) -> Any:
    """Return the IR of kernel(program, memo, source, result, side).

    It steps a square of cells whose rows are 8 bytes apart.
    """
    code = KernelBuilder(target, 5, 64, 8)
    program, memo, source, result, side = code.arguments
    CellWriter(code, rule, program, memo, code.convert(8)).step(source, result, side, side)
    return code.finish()


class CellWriter:
    """This class emits code that steps cells whose rows are `pitch` bytes apart."""

    def __init__(
        self, code: KernelBuilder, rule: Rule, program: Int, memo: Int, pitch: Int
    ) -> None:
        assert rule.lookup
        self.code, self.lookup = code, rule.lookup
        self.program, self.memo, self.pitch = program, memo, pitch

    def step(self, source: Int, result: Int, width: Int, height: Int) -> Int:
        """Emit one generation of a rectangle, and return a number that is 0 if no cell changed."""
        code = self.code
        with code.loop(0, height * self.pitch, self.pitch, [code.convert(0)]) as row:
            starts = {dy: source + row.index + self.pitch * dy for dy in (-1, 0, 1)}
            result_row = result + row.index
            with code.loop(0, width, 1, row.carried) as x:
                rows = {dy: start + x.index for dy, start in starts.items()}
                state = code.load_int(rows[0], 0, 8)
                if isinstance(self.lookup, DecisionTree):
                    next_state = self._walk_tree(self.lookup, rows)
                else:
                    next_state = self._look_in_memo(self.lookup, rows, state)
                code.store_int(next_state, result_row, x.index, 8)
                x.carried = [x.carried[0] | (next_state ^ state)]
            row.carried = x.carried
        changes: Int = row.carried[0]
        return changes

    def _walk_tree(self, tree: DecisionTree, rows: _Rows) -> Int:
        """Return a cell's next state, by going from the root to a child for each input in turn."""
        code, shift = self.code, node_shift(tree)
        node = code.convert((len(tree.nodes) - 1) << shift)
        for dx, dy in tree.inputs:
            node = code.load_int(self.program, (code.load_int(rows[dy], dx, 8) + node) << 2, 32)
        return node >> shift

    def _look_in_memo(self, table: Transitions, rows: _Rows, state: Int) -> Int:
        """Return a cell's next state from the memo, after adding it if it is missing."""
        code = self.code
        key = code.convert(0)
        neighbours = sorted((dy, dx) for dx, dy in table.inputs[1:])
        # Neighbours that lie side by side have the same dy and dx - n, and are read with one load.
        runs = groupby((dy, dx - n) for n, (dy, dx) in enumerate(neighbours))
        first = 0
        for (dy, offset), run in runs:
            length = len(list(run))
            key |= code.load_int(rows[dy], offset + first, 8 * length) << 8 * first
            first += length
        slot = ((key * _HASH_MULTIPLIER >> (64 - MEMO_BITS)) + state) & ((1 << MEMO_BITS) - 1)
        memo = code.load_fields(Memo, self.memo)
        with code.if_then(code.load_int(memo.keys, slot << 3).differs_from(key), likely=False):
            code.store_int(key, memo.keys, slot << 3)
            code.store_int(self._scan_table(table, rows, state), memo.next_states, slot, 8)
        return code.load_int(memo.next_states, slot, 8)

    def _scan_table(self, table: Transitions, rows: _Rows, state: Int) -> Int:
        """Return the output of the first transition that matches a cell, or else its own state.

        Each input's state selects a mask, which has a bit for every transition that allows it. So
        the first match is the lowest set bit in the AND of those masks.
        """
        code = self.code
        _, states, mask_bytes = table.masks.shape
        masks = [
            self.program + (code.load_int(rows[dy], dx, 8) + n * states) * mask_bytes
            for n, (dx, dy) in enumerate(table.inputs)
        ]

        def matches_at(offset: Int, kind: Any) -> Any:
            return reduce(code.builder.and_, (code.load(mask, offset, kind) for mask in masks))

        def skip_empty_words(offset: Int) -> tuple[Int, Int]:
            """Move on by up to eight words with no match, and say whether to look further."""
            nonzero = code.nonzero_lanes(matches_at(offset, _EIGHT_WORDS)).to(64)
            following = offset + ((nonzero | 256).count_trailing_zeros() << 3)
            return nonzero.equals(0) & following.compare_signed("<", mask_bytes), following

        (offset,) = code.do_while([0], skip_empty_words)
        is_matched = offset.compare_signed("<", mask_bytes)
        # The two minimums keep the loads in bounds when nothing matches.
        offset = offset.signed_min(mask_bytes - 8)
        match = (offset << 3) + Int(code, matches_at(offset, INT64)).count_trailing_zeros()
        match = match.signed_min(len(table.outputs))
        return code.load_int(self.program + table.masks.size, match, 8).where(is_matched, state)

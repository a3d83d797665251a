"""The kernel that crosses a strip, and finds which new rows survive a lookahead of two rows.

Call the new row N, and the unknown rows under the two generations before it P, G and H:

    generation     t - 2                t - 1           t            t + 1
    y - 2                                               TWO_ABOVE
    y - 1          GRANDPARENT_ABOVE    PARENT_ABOVE    ABOVE        CHILD_ABOVE
    y              GRANDPARENT          PARENT          N
    y + 1          G                    P
    y + 2          H

Any three rows in a column of this table must step to the row on the right of the middle one. N may
come next only if some P, G and H meet all four of those conditions. That rules out most of the rows
that lead nowhere.

The conditions are local, so a finite automaton can check them as it crosses the strip. Its *state*
is the last two cells of each of the four unknown rows. The 256 states are the bits of a vector of
four words, so all the candidates are tested at once, and the time grows only with the width.

A word's index is twice N's older cell plus its newer one. In a bit's number, the cells of P, G and
H are worth 1, 2 and 4 in an even column, and 8, 16 and 32 in an odd one. A step replaces the older
column's cells with the next column's. So each of those cells either keeps its value or flips, and
the masks of a `Column` say in which states the rule allows that.

The kernel's arguments are the addresses of a Phase, the Columns and the Steps, and then the two
words of known rows. It fills in a Step for each column.
"""

from llvmlite import ir

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import Int
from conwaylab.spaceships.layout import LOW_BITS, Column, Phase, Step

_WORD = ir.IntType(64)
_TABLES = "new_row", "parent", "grandparent"  # in the order of `Step.indexes`


def write(rule: None, target: Target) -> ir.Module:
    """Return the kernel's IR. The rule is in the tables, so one kernel serves every search."""
    return _PassBuilder(target).write()


class _PassBuilder(KernelBuilder):
    """This class emits the kernel."""

    def __init__(self, target: Target) -> None:
        super().__init__(target, argument_count=5, lane_bits=64, lanes=4)
        self._phase = self.load_fields(Phase, self.arguments[0])
        self._columns, self._steps = self.arguments[1:3]
        # Lane n of these has the rows that index table n. They are shifted to their places in the
        # index, which counts words, of which an entry has four.
        upper, middle = map(self._unpack, self.arguments[3:], (0, 1))
        result = Int(self, self.shuffle(upper.value, middle.value, [3, 3, 5, 5]))
        self._known = upper << 2, middle << 5, result << 7

    def write(self) -> ir.Module:
        last = self._phase.column_count - 1
        states = self._edge_states(self.convert(0))
        with self.loop(1, last, carried=[states]) as loop:
            (before,) = loop.carried
            loop.carried = self.branch(
                (loop.index & 1).equals(1),
                lambda: [self._step(before, loop.index, place=0)],
                lambda: [self._step(before, loop.index, place=3)],
            )
        self._store_states(loop.carried[0] & self._edge_states(last), last)
        return self.finish()

    def _unpack(self, word: Int, number: int) -> Int:
        """Return one of the words of known rows as a vector, lined up with the pass."""
        rows = Int(self, self.builder.bitcast(word.value, ir.VectorType(ir.IntType(16), 4)))
        return rows.to(64) << self.load_vector(self._phase.shifts, 32 * number)

    def _entries(self, column: Int) -> list[Int]:
        """Return the address of each table's entry for the known cells round a column."""
        upper, middle, result = (rows >> column for rows in self._known)
        uses_result = Int(self, self.constant([256, 0, 256, 0]))
        indexes = upper & 7 << 2 | middle & 7 << 5 | result & uses_result
        address = self._steps + column * Step.SIZE + Step.FIELDS["indexes"].offset
        self.store(indexes.value, address)
        masks = self._columns + self.load_int(self._phase.columns, column * 8) * Column.SIZE
        return [
            masks + self.load_int(address, 8 * lane) * 8 + Column.FIELDS[name].offset
            for lane, name in enumerate(_TABLES)
        ]

    def _store_states(self, states: Int, column: Int) -> None:
        self.store(states.value, self._steps + column * Step.SIZE, Step.FIELDS["states"].offset)

    def _edge_states(self, column: Int) -> Int:
        """Return the states that meet the conditions at the first or last column, and beyond it."""
        new_row, parent, grandparent = map(self.load_vector, self._entries(column))
        return new_row & parent & grandparent

    def _step(self, states: Int, column: Int, place: int) -> Int:
        """Return the states after a column's conditions. P's older cell is worth 2**place."""
        self._store_states(states, column)
        new_row, parent, grandparent = self._entries(column)
        masks = [Int(self, self.broadcast(self.load_int(grandparent, 8 * n))) for n in range(4)]
        flipped = self._flip(states, place + 2)
        keeping_g = states & masks[0] | flipped & masks[1]
        flipping_g = states & masks[2] | flipped & masks[3]
        states = keeping_g | self._flip(flipping_g, place + 1)
        pairs = (self.load(parent, 16 * n, ir.VectorType(_WORD, 2)) for n in range(2))
        keeps, flips = (Int(self, self.shuffle(pair, pair, [0, 1, 0, 1])) for pair in pairs)
        states = states & keeps | self._flip(states, place) & flips
        from_off, from_on = (
            Int(self, self.shuffle(states.value, states.value, [n, n, n + 1, n + 1]))
            for n in (0, 2)
        )
        if_on = Column.FIELDS["new_row_after_on"].offset - Column.FIELDS["new_row"].offset
        return from_off & self.load_vector(new_row) | from_on & self.load_vector(new_row, if_on)

    def _flip(self, states: Int, place: int) -> Int:
        """Return some states with one cell flipped in each. That cell is worth 2**place."""
        distance = 1 << place
        if distance < 8:
            low = Int(self, self.constant(LOW_BITS[place]))
            return self.choose_bits(low, states >> distance, states << distance)
        as_bytes = self.builder.bitcast(states.value, ir.VectorType(ir.IntType(8), 32))
        swapped = self.shuffle(as_bytes, as_bytes, [n ^ distance // 8 for n in range(32)])
        return Int(self, self.builder.bitcast(swapped, self.vector))

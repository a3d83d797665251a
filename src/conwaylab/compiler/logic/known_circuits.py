"""Ready-made circuits for Conway's rule, B3/S23, which take too long to find at compile time.

They were found by simulated annealing over gate substitutions. Each steps two cells, one above the
other. Inputs 0 to 7 are the low and high bits of the sums of four rows of three cells. Inputs 8 and
9 are the centre cells of the two middle rows, and the outputs are the next states of those cells.
Counting the row sums, the rule takes 17 two-input gates or 8 three-input gates for each cell.
"""

from conwaylab.compiler.logic.circuit import AND, AND_NOT, OR, XOR, Circuit, Gate
from conwaylab.rules.life_like import LIFE


def _circuit(gates: list[tuple[int, ...]], outputs: tuple[int, int]) -> Circuit:
    """Make a circuit from gates that are each written as a truth table and then its operands."""
    return Circuit(10, tuple(Gate(gate[0], gate[1:]) for gate in gates), outputs)


# Each key is the rule's table, and whether gates have three inputs.
KNOWN_CIRCUITS = {
    (LIFE.table, False): _circuit([
        (XOR, 3, 5), (XOR, 2, 4), (OR, 4, 11), (XOR, 10, 12),
        (XOR, 1, 13), (AND, 1, 14), (XOR, 0, 11), (OR, 8, 16),
        (XOR, 3, 13), (OR, 10, 18), (AND, 17, 19), (XOR, 15, 20),
        (AND, 0, 16), (XOR, 14, 22), (AND_NOT, 21, 23), (XOR, 6, 11),
        (AND_NOT, 25, 11), (AND, 7, 26), (XOR, 19, 27), (OR, 9, 25),
        (AND, 28, 29), (XOR, 7, 13), (XOR, 31, 26), (AND_NOT, 30, 32),
    ], (24, 33)),
    (LIFE.table, True): _circuit([
        (0x3C, 3, 5, 6), (0xC3, 2, 4, 5), (0x6C, 2, 10, 11), (0x74, 3, 10, 12),
        (0xBC, 1, 12, 13), (0xE5, 0, 8, 11), (0x98, 8, 15, 14), (0x2A, 13, 14, 16),
        (0xE5, 6, 9, 11), (0xBC, 7, 12, 13), (0x2A, 13, 18, 19), (0x98, 9, 18, 20),
    ], (17, 21)),
}  # fmt: skip

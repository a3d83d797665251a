"""Circuits that take longer to find than a compiler may spend, for the rule that most people run.

Simulated annealing over gate substitutions found them. Inputs 0 to 7 are the sum and carry of four
rows of three cells, and 8 and 9 are the centre cells of the two middle rows. The outputs are those
two cells' fates. With the row sums, B3/S23 takes 17 two-input or 8 three-input gates a cell.
"""

from conwaylab.compiler.logic.circuit import AND, AND_NOT, OR, XOR, Circuit, Gate
from conwaylab.rules.life_like import LIFE


def _circuit(gates: list[tuple[int, ...]], outputs: tuple[int, int]) -> Circuit:
    return Circuit(10, tuple(Gate(gate[0], gate[1:]) for gate in gates), outputs)


# Keyed by the rule's table and by whether gates have three inputs.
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

"""What StreamLife adds to HashLife's tables: a row for each pair, and some data for each node.

A pair of nodes of level n is a layer's row of level n + 1, whose first two children are those
nodes. Its result is the row of the pair of their future centres. HashLife therefore memoises,
claims and collects pairs just as it does nodes, and row 0 is the empty pair.

A node's data is a word of lanes for each axis, in the format of `lane_loops.py`, and then a word of
headings, in that of `heading_loops.py`. A word is 0 until it has been worked out.
"""

from conwaylab.compiler.native.intrinsics import inlined
from conwaylab.compiler.records import Pointer, Shared
from conwaylab.engines.hashlife.layout import HashLifeState
from conwaylab.engines.hashlife.table_loops import row_of

TREES = 2
REST, NORTHBOUND = range(TREES)  # the order of the roots, and of the nodes in a pair

AXES = 4  # along which ships travel: vertical, horizontal and the two diagonals
HEADINGS_WORD = AXES
DATA_WORDS = AXES + 1


@inlined
def data_of(state: HashLifeState, number: int) -> Pointer[Shared]:
    """Return a pointer to a node's words of data."""
    return state.node_data + DATA_WORDS * number


@inlined
def leaf_line(cells: Pointer[int], y: int) -> int:
    """Return one line of 16 cells from a leaf's words, with the westmost cell as bit 0."""
    return (cells[y >> 2] >> (16 * (y & 3))) & 0xFFFF


@inlined
def read_lines(state: HashLifeState, nw: int, ne: int, sw: int, se: int, out: Pointer[int]) -> None:
    """Write the 32 lines of 32 cells that four leaves form to `out`."""
    for half in range(2):
        west = row_of(state, True, sw if half else nw)
        east = row_of(state, True, se if half else ne)
        for y in range(16):
            out[16 * half + y] = leaf_line(west, y) | leaf_line(east, y) << 16

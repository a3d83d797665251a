"""The compiled operations on the roots: jumping, and reading, setting and counting cells.

`store.py` and `jumps.py` call these, and EXPORTS lists every loop of the engine that Python may
call. A function that adds nodes returns STOPPED if it cannot finish, and then leaves the roots as
they were.

A leaf's plane has four lines of 16 cells in each word. A cell's *plane bits* are its bit from each
plane, as `core.bitmap.plane_bits` defines them. `size` is the number of bytes in each x and each y
of `state.coordinates`.
"""

from conwaylab.compiler.native.intrinsics import compiled, count_ones, inlined, wrapping_multiply
from conwaylab.compiler.records import U8, Pointer
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.hashlife import layout, table_loops
from conwaylab.engines.hashlife.batch_loops import find_root_result
from conwaylab.engines.hashlife.garbage_loops import mark_roots, sweep_results
from conwaylab.engines.hashlife.jump_loops import find_centres, short_tag_at, step_batch
from conwaylab.engines.hashlife.layout import NORTH, SOUTH, STOPPED, HashLifeState, Worker
from conwaylab.engines.hashlife.table_loops import copy_found, find_leaves, join, quad_of, row_of

NW, NE, SW, SE = range(4)  # the order of a node's children


@compiled
def padded_root(state: HashLifeState, worker: Worker, index: int, top_level: int) -> int:
    """Return a node of this level that has one root in its centre, and is otherwise empty."""
    number = state.roots[index]
    for level in range(state.level, top_level):
        children = state.nodes[number].children
        nw = join(state, worker, 0, 0, 0, children[NW], level)
        ne = join(state, worker, 0, 0, children[NE], 0, level)
        sw = join(state, worker, 0, children[SW], 0, 0, level)
        se = join(state, worker, children[SE], 0, 0, 0, level)
        number = join(state, worker, nw, ne, sw, se, level + 1)
        if number == STOPPED:
            break
    return number


@inlined
def have_empty_borders(state: HashLifeState) -> bool:
    """Return whether all of the new roots' grandchildren are empty, except the central ones."""
    for n in range(state.root_count):
        for quadrant in range(4):
            child = state.nodes[state.nodes[state.new_roots[n]].children[quadrant]]
            for corner in range(4):
                if child.children[corner] and corner != 3 - quadrant:
                    return False
    return True


@inlined
def replace_roots(state: HashLifeState, level: int) -> None:
    for n in range(state.root_count):
        state.roots[n] = state.new_roots[n]
    state.level = level


@compiled
def trim_new_roots(state: HashLifeState, worker: Worker, level: int) -> int:
    """Trim the empty border from the new roots, make them the roots, and return 0."""
    while level > layout.MIN_NODE_LEVEL and have_empty_borders(state):
        for n in range(state.root_count):
            quad = quad_of(state, state.new_roots[n])
            worker.quads[2 * n + NORTH], worker.quads[2 * n + SOUTH] = quad[NORTH], quad[SOUTH]
        level -= 1
        if not find_centres(state, worker, state.root_count, level):
            return STOPPED
        copy_found(worker, state.new_roots, state.root_count)
    replace_roots(state, level)
    return 0


@compiled
def jump(state: HashLifeState, worker: Worker, top_level: int) -> int:
    """Pad the root up to `top_level`, and return that node's result for the current jump."""
    root = padded_root(state, worker, 0, top_level)
    return find_root_result(state, worker, root, top_level, short_tag_at(state, top_level))


@compiled
def finish_jump(state: HashLifeState, worker: Worker, result: int, level: int) -> int:
    """Make a jump's result the root, and return 0."""
    state.new_roots[0] = result
    return trim_new_roots(state, worker, level)


@compiled
def count_cells(state: HashLifeState, number: int, level: int) -> int:
    """Return the population of a node or leaf, up to POPULATION_OVERFLOW. Nodes cache theirs."""
    total = 0
    if level == LEAF_LEVEL:
        for word in range(layout.PLANE_WORDS):
            occupied = 0
            for n in range(word, state.leaf_words, layout.PLANE_WORDS):
                occupied |= row_of(state, True, number)[n]
            total += count_ones(occupied)
        return total
    node = state.nodes[number]
    if number and not node.population:
        for quadrant in range(4):
            total += count_cells(state, node.children[quadrant], level - 1)
        node.population = min(total, layout.POPULATION_OVERFLOW)
    return node.population


@inlined
def quadrant_of(position: Pointer[U8], size: int, level: int) -> int:
    """Return which child of a node of this level contains a position."""
    byte, bit = (level - 1) >> 3, (level - 1) & 7
    return 2 * ((position[size + byte] >> bit) & 1) + ((position[byte] >> bit) & 1)


@inlined
def read_plane_bits(state: HashLifeState, root: int, position: Pointer[U8], size: int) -> int:
    """Return the plane bits of the cell at a position in one tree."""
    number = root
    for level in range(state.level, LEAF_LEVEL, -1):
        number = state.nodes[number].children[quadrant_of(position, size, level)]
    y = position[size] & 15
    cells = row_of(state, True, number)
    bits = 0
    for word in range(y >> 2, state.leaf_words, layout.PLANE_WORDS):
        bits |= ((cells[word] >> (16 * (y & 3) + (position[0] & 15))) & 1) << (word >> 2)
    return bits


@compiled
def read_states(state: HashLifeState, count: int, size: int) -> None:
    """Read the cells at `count` coordinates, and overwrite that buffer with one byte for each."""
    for n in range(count):
        position = state.coordinates + 2 * size * n
        bits = 0
        for index in range(state.root_count):
            bits |= read_plane_bits(state, state.roots[index], position, size)
        state.coordinates[n] = bits if bits < 2 else (bits >> 1) + 1  # from plane bits to a state


@compiled
def replace_cell(
    state: HashLifeState, worker: Worker, number: int, level: int, size: int, bits: int
) -> int:
    """Return a copy of a node or leaf, with these plane bits in the cell at the coordinates."""
    x, y = state.coordinates, state.coordinates + size
    if level == LEAF_LEVEL:
        line = y[0] & 15
        old, new = row_of(state, True, number), worker.new_leaves
        for word in range(state.leaf_words):
            new[word] = old[word]
        mask = wrapping_multiply(1 << (x[0] & 15), 1 << (16 * (line & 3)))
        for word in range(line >> 2, state.leaf_words, layout.PLANE_WORDS):
            new[word] = new[word] | mask if (bits >> (word >> 2)) & 1 else new[word] & ~mask
        return worker.found[0] if find_leaves(state, worker, new, 1) else STOPPED
    quadrant = quadrant_of(state.coordinates, size, level)
    children = state.nodes[number].children
    child = replace_cell(state, worker, children[quadrant], level - 1, size, bits)
    nw = child if quadrant == NW else children[NW]
    ne = child if quadrant == NE else children[NE]
    sw = child if quadrant == SW else children[SW]
    se = child if quadrant == SE else children[SE]
    return join(state, worker, nw, ne, sw, se, level)


@compiled
def set_cell(state: HashLifeState, worker: Worker, level: int, size: int, bits: int) -> int:
    """Pad the roots to `level`, give the cell at the coordinates these plane bits, and return 0.

    The cell goes in the first tree, and is cleared in any other.
    """
    for index in range(state.root_count):
        root = padded_root(state, worker, index, level)
        if root != STOPPED:
            root = replace_cell(state, worker, root, level, size, 0 if index else bits)
        if root == STOPPED:
            return STOPPED
        state.new_roots[index] = root
    replace_roots(state, level)
    return 0


EXPORTS = (
    *(jump, finish_jump, step_batch, read_states, set_cell, count_cells),
    *(table_loops.add_level, table_loops.fill_index, mark_roots, sweep_results),
)

"""What HashLife does to its root: jumping, and reading, setting and counting cells."""

from conwaylab.compiler.native.intrinsics import compiled, count_ones, inlined, wrapping_multiply
from conwaylab.compiler.records import U8, Pointer
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.hashlife.garbage_loops import fill_index, forget_lost_results, keep_needed
from conwaylab.engines.hashlife.jump_loops import (
    SMALLEST_NODE,
    find_middles,
    find_results,
    quad_of,
)
from conwaylab.engines.hashlife.layout import (
    NE,
    NORTH,
    NW,
    PLANE_WORDS,
    SE,
    SOUTH,
    STOPPED,
    SW,
    TOO_MANY,
    HashLifeState,
    Worker,
)
from conwaylab.engines.hashlife.table_loops import add_level, find_leaves, join, row_of


@compiled
def padded(store: HashLifeState, worker: Worker, number: int, level: int) -> int:
    """The node in the middle of an empty one of the next level."""
    if number == STOPPED:
        return STOPPED
    four = store.nodes[number].children
    nw = join(store, worker, 0, 0, 0, four[NW], level)
    ne = join(store, worker, 0, 0, four[NE], 0, level)
    sw = join(store, worker, 0, four[SW], 0, 0, level)
    se = join(store, worker, four[SE], 0, 0, 0, level)
    return join(store, worker, nw, ne, sw, se, level + 1)


@compiled
def has_empty_rim(store: HashLifeState, number: int) -> bool:
    for quadrant in range(4):
        child = store.nodes[store.nodes[number].children[quadrant]]
        for corner in range(4):
            if child.children[corner] and corner != 3 - quadrant:
                return False
    return True


@compiled
def jump(store: HashLifeState, worker: Worker, top: int) -> int:
    """The middle of the root one jump on, after padding it up to level `top`, or STOPPED.

    Any number of threads may be at it. It is over for all when it is for one.
    """
    root, frame = store.root, worker.frames[top + 1]
    for level in range(store.level, top):
        root = padded(store, worker, root, level)
    is_done = False
    if root != STOPPED:
        store.nodes[0].partial_jump = store.jump + 1
        frame.parts[0], frame.size = root, 0
        is_done = find_results(store, worker, 0, 1, top)
    store.is_over = 1
    return frame.results[0] if is_done else STOPPED


@compiled
def land(store: HashLifeState, worker: Worker, root: int, level: int) -> int:
    """Make a jump's result the root, less its empty rim. It changes only if that succeeds."""
    while level > SMALLEST_NODE and has_empty_rim(store, root):
        four, level = quad_of(store, root), level - 1
        worker.quads[NORTH], worker.quads[SOUTH] = four[NORTH], four[SOUTH]
        if not find_middles(store, worker, 1, level):
            return STOPPED
        root = worker.found[0]
    store.root, store.level = root, level
    return 0


@compiled
def count_cells(store: HashLifeState, number: int, level: int) -> int:
    """A node's population, or TOO_MANY."""
    total = 0
    if level == LEAF_LEVEL:
        for quarter in range(PLANE_WORDS):
            occupied = 0
            for n in range(quarter, store.leaf_words, PLANE_WORDS):
                occupied |= row_of(store, True, number)[n]
            total += count_ones(occupied)
        return total
    node = store.nodes[number]
    if number and not node.population:
        for quadrant in range(4):
            total += count_cells(store, node.children[quadrant], level - 1)
        node.population = min(total, TOO_MANY)
    return node.population


@inlined
def quadrant_of(place: Pointer[U8], size: int, level: int) -> int:
    """The child of a node that holds a place, whose x and y have `size` bytes each."""
    byte, bit = level - 1 >> 3, level - 1 & 7
    return 2 * (place[size + byte] >> bit & 1) + (place[byte] >> bit & 1)


@compiled
def read_states(store: HashLifeState, count: int, size: int) -> None:
    """Replace the first bytes of `place` by the states at the `count` places that it has."""
    for n in range(count):
        place, number = store.place + 2 * size * n, store.root
        for level in range(store.level, LEAF_LEVEL, -1):
            number = store.nodes[number].children[quadrant_of(place, size, level)]
        row, cells, bits = place[size] & 15, row_of(store, True, number), 0
        for word in range(row >> 2, store.leaf_words, PLANE_WORDS):
            bits |= (cells[word] >> 16 * (row & 3) + (place[0] & 15) & 1) << (word >> 2)
        store.place[n] = bits if bits < 2 else (bits >> 1) + 1


@compiled
def with_state(
    store: HashLifeState, worker: Worker, number: int, level: int, size: int, bits: int
) -> int:
    """A node with these plane bits in the cell at `place`."""
    x, y = store.place, store.place + size
    if level == LEAF_LEVEL:
        row, old, new = y[0] & 15, row_of(store, True, number), worker.new_leaves
        for word in range(store.leaf_words):
            new[word] = old[word]
        mask = wrapping_multiply(1 << (x[0] & 15), 1 << 16 * (row & 3))
        for word in range(row >> 2, store.leaf_words, PLANE_WORDS):
            new[word] = new[word] | mask if bits >> (word >> 2) & 1 else new[word] & ~mask
        return worker.found[0] if find_leaves(store, worker, new, 1) else STOPPED
    quadrant, four = quadrant_of(store.place, size, level), store.nodes[number].children
    child = with_state(store, worker, four[quadrant], level - 1, size, bits)
    nw, ne = child if quadrant == NW else four[NW], child if quadrant == NE else four[NE]
    sw, se = child if quadrant == SW else four[SW], child if quadrant == SE else four[SE]
    return join(store, worker, nw, ne, sw, se, level)


@compiled
def set_state(store: HashLifeState, worker: Worker, level: int, size: int, bits: int) -> int:
    """Pad the root up to `level`, and set a cell in it. It changes only if that succeeds."""
    root = store.root
    for below in range(store.level, level):
        root = padded(store, worker, root, below)
    if root != STOPPED:
        root = with_state(store, worker, root, level, size, bits)
    if root == STOPPED:
        return STOPPED
    store.root, store.level = root, level
    return 0


EXPORTS = (
    *(jump, land, read_states, set_state, count_cells),
    *(add_level, fill_index, keep_needed, forget_lost_results),
)

"""HashLife's recursion. Any function here may return STOPPED, and is then simply called again:
every result that it finished is remembered, so it is soon back where it was.
"""

from conwaylab.compiler.native.records import U8, Pointer, as_words
from conwaylab.compiler.native.tools import call, compiled, inlined, prefetch, wrapping_product
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.hashlife.layout import (
    FOUR,
    NE,
    NINE,
    NORTH,
    NW,
    PLANE_WORDS,
    SE,
    SOUTH,
    STOPPED,
    SW,
    UNKNOWN,
    Frame,
    Store,
)
from conwaylab.engines.hashlife.table_loops import (
    add_level,
    cells_of,
    collect,
    count_cells,
    fill_index,
    find_leaf,
    find_node,
    join,
    node_key,
    slot_of,
)

SMALLEST_NODE = LEAF_LEVEL + 1
LOW = 0xFFFFFFFF


@inlined
def is_full_speed(store: Store, level: int) -> bool:
    """Whether the jump is as long as a node of this level can see."""
    return level - 2 <= store.jump >> 1


@inlined
def remembered(store: Store, number: int, level: int) -> int:
    """The node's result for the current jump, or UNKNOWN."""
    node = store.nodes[number]
    if is_full_speed(store, level):
        return node.result
    return node.partial if number == 0 or node.partial_jump == store.jump + 1 else UNKNOWN


@inlined
def remember(store: Store, number: int, level: int, result: int) -> int:
    node = store.nodes[number]
    if result >= 0:
        if is_full_speed(store, level):
            node.result = result
        else:
            node.partial, node.partial_jump = result, store.jump + 1
    return result


@compiled
def step_leaves(store: Store, nw: int, ne: int, sw: int, se: int, time: int) -> int:
    """The leaf in the middle of four, some generations on. See `kernel.write`."""
    a, b, c, d = cells_of(store, nw), cells_of(store, ne), cells_of(store, sw), cells_of(store, se)
    result, memory = store.new_leaf, store.kernels_memory
    call(store.kernel, a, b, c, d, result, time, memory)
    return find_leaf(store, store.new_leaf)


@inlined
def middle(store: Store, nw: int, ne: int, sw: int, se: int, level: int) -> int:
    """The node in the middle of four of its own level."""
    if level == LEAF_LEVEL:
        return step_leaves(store, nw, ne, sw, se, 0)
    nw, ne = store.nodes[nw].children[SE], store.nodes[ne].children[SW]
    sw, se = store.nodes[sw].children[NE], store.nodes[se].children[NW]
    return join(store, nw, ne, sw, se, level)


@inlined
def plan(store: Store, frame: Frame, n: int, north: int, south: int, level: int) -> None:
    """Note the children of the frame's nth node, and start fetching its place in the index."""
    frame.norths[n], frame.souths[n] = north, south
    table = store.node_table
    prefetch(table.index + slot_of(table, node_key(north, south, level)))


@inlined
def fetch(store: Store, frame: Frame, n: int, level: int) -> int:
    frame.nodes[n] = number = find_node(store, frame.norths[n], frame.souths[n], level)
    return number


@inlined
def between(west: int, east: int) -> int:
    """From two pairs of nodes side by side, the pair that straddles them."""
    return (west >> 32 & LOW) | (east & LOW) << 32


@inlined
def find_nine(store: Store, frame: Frame, number: int, level: int) -> int:
    """The node's four children and the five nodes of their level that straddle them."""
    nine, four = frame.nodes, store.nodes[number].children
    nine[0], nine[2], nine[6], nine[8] = four[NW], four[NE], four[SW], four[SE]
    nw, ne = as_words(store.nodes[nine[0]].children), as_words(store.nodes[nine[2]].children)
    sw, se = as_words(store.nodes[nine[6]].children), as_words(store.nodes[nine[8]].children)
    plan(store, frame, 1, between(nw[NORTH], ne[NORTH]), between(nw[SOUTH], ne[SOUTH]), level)
    plan(store, frame, 3, nw[SOUTH], sw[NORTH], level)
    plan(store, frame, 4, between(nw[SOUTH], ne[SOUTH]), between(sw[NORTH], se[NORTH]), level)
    plan(store, frame, 5, ne[SOUTH], se[NORTH], level)
    plan(store, frame, 7, between(sw[NORTH], se[NORTH]), between(sw[SOUTH], se[SOUTH]), level)
    found = fetch(store, frame, 1, level) | fetch(store, frame, 3, level)
    found |= fetch(store, frame, 4, level) | fetch(store, frame, 5, level)
    return found | fetch(store, frame, 7, level)


@inlined
def find_four(store: Store, frame: Frame, level: int) -> int:
    """The four overlapping nodes that the nine results make."""
    for n in range(FOUR):
        r = frame.results + (n + (n >> 1))
        plan(store, frame, NINE + n, r[0] | r[1] << 32, r[3] | r[4] << 32, level)
    found = fetch(store, frame, NINE, level) | fetch(store, frame, NINE + 1, level)
    return found | fetch(store, frame, NINE + 2, level) | fetch(store, frame, NINE + 3, level)


@inlined
def step_smallest(store: Store, number: int) -> int:
    four, time = store.nodes[number].children, 2 << min(store.jump >> 1, 3) | store.jump & 1
    result = step_leaves(store, four[NW], four[NE], four[SW], four[SE], time)
    return remember(store, number, SMALLEST_NODE, result)


@compiled
def step_node(store: Store, number: int, level: int) -> int:
    """The middle half of a node of level 6 or more, one jump on or as far as it can see."""
    store.work -= 1
    frame, below = store.frames[level], level - 1
    if store.work < 0 or find_nine(store, frame, number, below) < 0:
        return STOPPED
    r, steps_twice = frame.results, is_full_speed(store, level)
    for n in range(NINE + FOUR if steps_twice else NINE):
        if n == NINE and find_four(store, frame, below) < 0:
            return STOPPED
        result = remembered(store, frame.nodes[n], below)
        if result == UNKNOWN:
            if below == SMALLEST_NODE:
                result = step_smallest(store, frame.nodes[n])
            else:
                result = step_node(store, frame.nodes[n], below)
            if result < 0:
                return STOPPED
        r[n if n < NINE else n - NINE] = result
    if not steps_twice:
        for n in range(FOUR):
            at = n + (n >> 1)
            r[n] = middle(store, r[at], r[at + 1], r[at + 3], r[at + 4], level - 2)
    return remember(store, number, level, join(store, r[NW], r[NE], r[SW], r[SE], below))


@compiled
def padded(store: Store, number: int, level: int) -> int:
    """The node in the middle of an empty one of the next level."""
    four = store.nodes[number].children
    nw, ne = join(store, 0, 0, 0, four[NW], level), join(store, 0, 0, four[NE], 0, level)
    sw, se = join(store, 0, four[SW], 0, 0, level), join(store, four[SE], 0, 0, 0, level)
    return join(store, nw, ne, sw, se, level + 1)


@compiled
def has_empty_rim(store: Store, number: int) -> bool:
    for quadrant in range(4):
        child = store.nodes[store.nodes[number].children[quadrant]]
        for corner in range(4):
            if child.children[corner] and corner != 3 - quadrant:
                return False
    return True


@compiled
def jump(store: Store) -> int:
    """Advance the root by one jump. It changes only if the whole jump succeeds."""
    root, level = store.root, store.level
    while level < max(store.level + 2, (store.jump >> 1) + 3):
        root, level = padded(store, root, level), level + 1
        if root < 0:
            return STOPPED
    result = remembered(store, root, level)
    root, level = step_node(store, root, level) if result == UNKNOWN else result, level - 1
    while root >= 0 and level > SMALLEST_NODE and has_empty_rim(store, root):
        four = store.nodes[root].children
        root, level = middle(store, four[NW], four[NE], four[SW], four[SE], level - 1), level - 1
    if root < 0:
        return STOPPED
    store.root, store.level = root, level
    return 0


@inlined
def quadrant_of(place: Pointer[U8], size: int, level: int) -> int:
    """The child of a node that holds a place, whose x and y have `size` bytes each."""
    byte, bit = level - 1 >> 3, level - 1 & 7
    return 2 * (place[size + byte] >> bit & 1) + (place[byte] >> bit & 1)


@compiled
def read_states(store: Store, count: int, size: int) -> None:
    """Replace the first bytes of `place` by the states at the `count` places that it has."""
    for n in range(count):
        place, number = store.place + 2 * size * n, store.root
        for level in range(store.level, LEAF_LEVEL, -1):
            number = store.nodes[number].children[quadrant_of(place, size, level)]
        row, cells, bits = place[size] & 15, cells_of(store, number), 0
        for word in range(row >> 2, store.leaf_words, PLANE_WORDS):
            bits |= (cells[word] >> 16 * (row & 3) + (place[0] & 15) & 1) << (word >> 2)
        store.place[n] = bits if bits < 2 else (bits >> 1) + 1


@compiled
def with_state(store: Store, number: int, level: int, size: int, bits: int) -> int:
    """A node with these plane bits in the cell at `place`."""
    x, y = store.place, store.place + size
    if level == LEAF_LEVEL:
        row, old, new = y[0] & 15, cells_of(store, number), store.new_leaf
        for word in range(store.leaf_words):
            new[word] = old[word]
        mask = wrapping_product(1 << (x[0] & 15), 1 << 16 * (row & 3))
        for word in range(row >> 2, store.leaf_words, PLANE_WORDS):
            new[word] = new[word] | mask if bits >> (word >> 2) & 1 else new[word] & ~mask
        return find_leaf(store, new)
    quadrant, four = quadrant_of(store.place, size, level), store.nodes[number].children
    child = with_state(store, four[quadrant], level - 1, size, bits)
    nw, ne = child if quadrant == NW else four[NW], child if quadrant == NE else four[NE]
    sw, se = child if quadrant == SW else four[SW], child if quadrant == SE else four[SE]
    return join(store, nw, ne, sw, se, level)


@compiled
def set_state(store: Store, level: int, size: int, bits: int) -> int:
    """Pad the root up to `level`, and set a cell in it. It changes only if that succeeds."""
    root = store.root
    for below in range(store.level, level):
        root = padded(store, root, below)
        if root < 0:
            return STOPPED
    root = with_state(store, root, level, size, bits)
    if root < 0:
        return STOPPED
    store.root, store.level = root, level
    return 0


EXPORTS = (jump, read_states, set_state, add_level, fill_index, count_cells, collect)

"""HashLife's recursion. Any function here may return STOPPED, and is then simply called again:
every result that it finished is remembered, so it is soon back where it was.
"""

from conwaylab.compiler.native.tools import (
    call6,
    compiled,
    inlined,
    int64_at,
    prefetch,
    uint32_at,
)
from conwaylab.engines.hashlife.layout import (
    FRAME_BYTES,
    LABEL,
    PARTIAL,
    RESULT,
    STOPPED,
    UNKNOWN,
)
from conwaylab.engines.hashlife.table_loops import (
    add_level,
    collect,
    count_cells,
    fill_index,
    find_leaf,
    find_node,
    join,
    leaf_address,
    leaf_key,
    node_address,
    node_key,
    slot_of,
    state_at,
    table_at,
)

# A frame, in int64: the nine overlapping nodes, the four built from their results, and then these.
FOUR = 9
RESULTS = 13
PAIRS = 22
LOW = 0xFFFFFFFF


@inlined
def remembered(state: int, node: int, level: int) -> int:
    """The node's result for the current jump, or UNKNOWN."""
    row, jump = uint32_at(node_address(state, node)), state_at(state).jump
    if level - 2 <= jump >> 1:
        full: int = row[RESULT]
        return full
    return row[PARTIAL] if node == 0 or row[LABEL] >> 16 == jump + 1 else UNKNOWN


@inlined
def remember(state: int, node: int, level: int, result: int) -> int:
    row, jump = uint32_at(node_address(state, node)), state_at(state).jump
    if result >= 0:
        if level - 2 <= jump >> 1:
            row[RESULT] = result
        else:
            row[PARTIAL], row[LABEL] = result, level | jump + 1 << 16
    return result


@compiled
def step_leaves(state: int, nw: int, ne: int, sw: int, se: int, time: int) -> int:
    """The leaf in the middle of four, some generations on. See `leaf_kernel.leaf_module`."""
    s = state_at(state)
    north = leaf_address(state, nw), leaf_address(state, ne)
    south = leaf_address(state, sw), leaf_address(state, se)
    call6(s.kernel, north[0], north[1], south[0], south[1], s.frames, time)
    return find_leaf(state, s.frames, leaf_key(s.frames, s.leaf_bytes))


@inlined
def middle(state: int, nw: int, ne: int, sw: int, se: int, level: int) -> int:
    """The node in the middle of four of its own level."""
    if level == 4:
        return step_leaves(state, nw, ne, sw, se, 0)
    north = uint32_at(node_address(state, nw))[3], uint32_at(node_address(state, ne))[2]
    south = uint32_at(node_address(state, sw))[1], uint32_at(node_address(state, se))[0]
    return join(state, north[0], north[1], south[0], south[1], level)


@inlined
def plan(state: int, frame: int, n: int, north: int, south: int, level: int) -> int:
    """Note the children of the frame's nth node, and start fetching its place in the index."""
    int64_at(frame)[PAIRS + 2 * n], int64_at(frame)[PAIRS + 2 * n + 1] = north, south
    nodes = state_at(state).nodes
    return prefetch(table_at(nodes).index + 4 * slot_of(nodes, node_key(north, south, level)))


@inlined
def fetch(state: int, frame: int, n: int, level: int) -> int:
    slots = int64_at(frame)
    node = find_node(state, slots[PAIRS + 2 * n], slots[PAIRS + 2 * n + 1], level)
    slots[n] = node
    return node


@inlined
def between(west: int, east: int) -> int:
    """From two pairs of nodes side by side, the pair that straddles them."""
    return (west >> 32 & LOW) | east << 32


@inlined
def find_nine(state: int, frame: int, node: int, level: int) -> int:
    """The node's four children and the five nodes of their level that straddle them."""
    slots, children = int64_at(frame), uint32_at(node_address(state, node))
    slots[0], slots[2], slots[6], slots[8] = children[0], children[1], children[2], children[3]
    nw, ne = int64_at(node_address(state, slots[0])), int64_at(node_address(state, slots[2]))
    sw, se = int64_at(node_address(state, slots[6])), int64_at(node_address(state, slots[8]))
    plan(state, frame, 1, between(nw[0], ne[0]), between(nw[1], ne[1]), level)
    plan(state, frame, 3, nw[1], sw[0], level)
    plan(state, frame, 4, between(nw[1], ne[1]), between(sw[0], se[0]), level)
    plan(state, frame, 5, ne[1], se[0], level)
    plan(state, frame, 7, between(sw[0], se[0]), between(sw[1], se[1]), level)
    found = fetch(state, frame, 1, level) | fetch(state, frame, 3, level)
    found |= fetch(state, frame, 4, level) | fetch(state, frame, 5, level)
    return found | fetch(state, frame, 7, level)


@inlined
def find_four(state: int, frame: int, level: int) -> int:
    """The four overlapping nodes that the nine results make."""
    r = int64_at(frame + 8 * RESULTS)
    for n in range(4):
        at = n + (n >> 1)
        plan(state, frame, FOUR + n, r[at] | r[at + 1] << 32, r[at + 3] | r[at + 4] << 32, level)
    found = fetch(state, frame, FOUR, level) | fetch(state, frame, FOUR + 1, level)
    return found | fetch(state, frame, FOUR + 2, level) | fetch(state, frame, FOUR + 3, level)


@inlined
def step_smallest(state: int, node: int) -> int:
    row, jump = uint32_at(node_address(state, node)), state_at(state).jump
    time = 2 << min(jump >> 1, 3) | jump & 1
    return remember(state, node, 5, step_leaves(state, row[0], row[1], row[2], row[3], time))


@compiled
def step_node(state: int, node: int, level: int) -> int:
    """The middle half of a node of level 6 or more, one jump on or as far as it can see."""
    s = state_at(state)
    s.work -= 1
    frame, below = s.frames + level * FRAME_BYTES, level - 1
    slots, r = int64_at(frame), int64_at(frame + 8 * RESULTS)
    if s.work < 0 or find_nine(state, frame, node, below) < 0:
        return STOPPED
    is_full_speed = level - 2 <= s.jump >> 1
    for n in range(FOUR + 4 if is_full_speed else FOUR):
        if n == FOUR and find_four(state, frame, below) < 0:
            return STOPPED
        result = remembered(state, slots[n], below)
        if result == UNKNOWN:
            if below == 5:
                result = step_smallest(state, slots[n])
            else:
                result = step_node(state, slots[n], below)
            if result < 0:
                return STOPPED
        r[n if n < FOUR else n - FOUR] = result
    if not is_full_speed:
        for n in range(4):
            at = n + (n >> 1)
            r[n] = middle(state, r[at], r[at + 1], r[at + 3], r[at + 4], level - 2)
    return remember(state, node, level, join(state, r[0], r[1], r[2], r[3], below))


@compiled
def padded(state: int, node: int, level: int) -> int:
    """The node in the middle of an empty one of the next level."""
    row = uint32_at(node_address(state, node))
    nw, ne = join(state, 0, 0, 0, row[0], level), join(state, 0, 0, row[1], 0, level)
    sw, se = join(state, 0, row[2], 0, 0, level), join(state, row[3], 0, 0, 0, level)
    return join(state, nw, ne, sw, se, level + 1)


@compiled
def has_empty_rim(state: int, node: int) -> int:
    for quadrant in range(4):
        child = uint32_at(node_address(state, uint32_at(node_address(state, node))[quadrant]))
        for corner in range(4):
            if child[corner] and corner != 3 - quadrant:
                return 0
    return 1


@compiled
def jump(state: int) -> int:
    """Advance the root by one jump. It changes only if the whole jump succeeds."""
    s = state_at(state)
    node, level = s.root, s.level
    while level < max(s.level + 2, (s.jump >> 1) + 3):
        node, level = padded(state, node, level), level + 1
        if node < 0:
            return STOPPED
    result = remembered(state, node, level)
    node, level = step_node(state, node, level) if result == UNKNOWN else result, level - 1
    while node >= 0 and level > 5 and has_empty_rim(state, node):
        row = uint32_at(node_address(state, node))
        node, level = middle(state, row[0], row[1], row[2], row[3], level - 1), level - 1
    if node < 0:
        return STOPPED
    s.root, s.level = node, level
    return 0


EXPORTS = (jump, add_level, fill_index, count_cells, collect)

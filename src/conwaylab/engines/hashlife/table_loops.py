"""HashLife's tables: finding or adding a node, counting cells and collecting garbage."""

from conwaylab.compiler.native.tools import (
    compiled,
    count_ones,
    inlined,
    int64_at,
    mix,
    prefetch,
    record_at,
    shift_down,
    uint32_at,
)
from conwaylab.engines.hashlife.layout import (
    FRAME_BYTES,
    LABEL,
    NODE_BYTES,
    PARTIAL,
    POPULATION,
    RESULT,
    STATE,
    STOPPED,
    TABLE,
    TOO_MANY,
    UNKNOWN,
)

state_at = record_at(STATE)
table_at = record_at(TABLE)

FRAME_NODES = 13  # a frame starts with the nodes that its level is stepping, as int64


@inlined
def node_address(state: int, node: int) -> int:
    start: int = table_at(state_at(state).nodes).rows
    return start + node * NODE_BYTES


@inlined
def leaf_address(state: int, leaf: int) -> int:
    start: int = table_at(state_at(state).leaves).rows + leaf * state_at(state).leaf_bytes
    return start


@inlined
def slot_of(table: int, key: int) -> int:
    return shift_down(key, 64 - table_at(table).bits)


@inlined
def tag_of(table: int, key: int) -> int:
    tag: int = shift_down(key, 32) << table_at(table).bits
    return tag & 0xFFFFFFFF


@inlined
def node_key(north: int, south: int, level: int) -> int:
    return mix(north + level, south)


@inlined
def find_node(state: int, north: int, south: int, level: int) -> int:
    """The node with these children, each pair in one word. It is added if new, or STOPPED."""
    if north | south == 0:
        return 0
    address, key = state_at(state).nodes, node_key(north, south, level)
    table, slot, tag = table_at(address), slot_of(address, key), tag_of(address, key)
    index, mask = uint32_at(table.index), (1 << table.bits) - 1
    while index[slot]:
        node: int = index[slot] ^ tag
        if node <= mask:
            row = table.rows + node * NODE_BYTES
            differ = (int64_at(row)[0] ^ north) | (int64_at(row)[1] ^ south)
            if differ | ((uint32_at(row)[LABEL] & 0xFFFF) ^ level) == 0:
                return node
        slot = slot + 1 & mask
    node = int(table.used)
    if node >= table.capacity:
        return STOPPED
    table.used, index[slot] = node + 1, node | tag
    words = int64_at(table.rows + node * NODE_BYTES)
    words[0], words[1], words[2], words[3] = north, south, UNKNOWN, level
    return node


@compiled
def join(state: int, nw: int, ne: int, sw: int, se: int, level: int) -> int:
    if nw | ne | sw | se < 0:
        return STOPPED
    return find_node(state, nw | ne << 32, sw | se << 32, level)


@inlined
def leaf_key(address: int, size: int) -> int:
    """A hash of a leaf that is 0 if the leaf is empty."""
    key, anything = 0, 0
    for start in range(address, address + size, 32):
        a, b, c, d = int64_at(start)[0], int64_at(start)[1], int64_at(start)[2], int64_at(start)[3]
        key = mix(mix(a ^ key, b), mix(c, d))
        anything |= a | b | c | d
    return key | 1 if anything else 0


@inlined
def find_leaf(state: int, cells: int, key: int) -> int:
    """The leaf with the cells at this address. It is added if new, or STOPPED."""
    if key == 0:
        return 0
    address, words = state_at(state).leaves, state_at(state).leaf_bytes >> 3
    table, slot, tag = table_at(address), slot_of(address, key), tag_of(address, key)
    index, mask, wanted = uint32_at(table.index), (1 << table.bits) - 1, int64_at(cells)
    while index[slot]:
        leaf: int = index[slot] ^ tag
        if leaf <= mask:
            known, differ = int64_at(leaf_address(state, leaf)), 0
            for n in range(0, words, 4):
                differ |= (known[n] ^ wanted[n]) | (known[n + 1] ^ wanted[n + 1])
                differ |= (known[n + 2] ^ wanted[n + 2]) | (known[n + 3] ^ wanted[n + 3])
            if differ == 0:
                return leaf
        slot = slot + 1 & mask
    leaf = int(table.used)
    if leaf >= table.capacity:
        return STOPPED
    table.used, index[slot] = leaf + 1, leaf | tag
    new = int64_at(leaf_address(state, leaf))
    for n in range(0, words, 4):
        new[n], new[n + 1] = wanted[n], wanted[n + 1]
        new[n + 2], new[n + 3] = wanted[n + 2], wanted[n + 3]
    return leaf


@compiled
def add_level(state: int, rows: int, count: int, level: int, numbers: int) -> int:
    """Find every row of one level of a tree, and write their numbers. There must be room."""
    size = state_at(state).leaf_bytes
    for n in range(count):
        if level == 4:
            found = find_leaf(state, rows + n * size, leaf_key(rows + n * size, size))
        else:
            found = find_node(state, int64_at(rows)[2 * n], int64_at(rows)[2 * n + 1], level)
        uint32_at(numbers)[n] = found
    return 0


@inlined
def row_key(state: int, table: int, row: int) -> int:
    if table == state_at(state).leaves:
        return leaf_key(leaf_address(state, row), state_at(state).leaf_bytes)
    node = node_address(state, row)
    return node_key(int64_at(node)[0], int64_at(node)[1], uint32_at(node)[LABEL] & 0xFFFF)


@compiled
def fill_index(state: int, table: int, first: int, end: int) -> int:
    """Enter some rows of a table in its index, which must not have them yet."""
    start = table_at(table).index
    index, mask = uint32_at(start), (1 << table_at(table).bits) - 1
    for row in range(first, end):
        prefetch(start + 4 * slot_of(table, row_key(state, table, min(row + 24, end - 1))))
        key = row_key(state, table, row)
        slot = slot_of(table, key)
        while index[slot]:
            slot = slot + 1 & mask
        index[slot] = row | tag_of(table, key)
    return 0


@compiled
def count_cells(state: int, node: int, level: int) -> int:
    """A node's population, or TOO_MANY."""
    total = 0
    if level == 4:
        words = int64_at(leaf_address(state, node))
        for quarter in range(4):
            occupied = 0
            for n in range(quarter, state_at(state).leaf_bytes >> 3, 4):
                occupied |= words[n]
            total += count_ones(occupied)
        return total
    row = uint32_at(node_address(state, node))
    if node and not row[POPULATION]:
        for quadrant in range(4):
            total += count_cells(state, row[quadrant] + 0, level - 1)
        row[POPULATION] = min(total, TOO_MANY)
    return int(row[POPULATION] + 0)


@inlined
def index_of(state: int, level: int) -> int:
    """While garbage is collected, an index holds each row's mark and then its new number."""
    start: int = table_at(state_at(state).leaves if level == 4 else state_at(state).nodes).index
    return start


@compiled
def mark(state: int, node: int, level: int, with_results: int) -> int:
    marks = uint32_at(index_of(state, level))
    if node <= 0 or node == UNKNOWN or marks[node]:
        return 0
    marks[node] = 1
    if level > 4:
        row = uint32_at(node_address(state, node))
        for field in range(PARTIAL + 1 if with_results else 4):
            mark(state, row[field] + 0, level - 1, with_results)
    return 0


@compiled
def pack(table: int, row_bytes: int) -> int:
    """Move the marked rows to the front, and turn each mark into the row's new number."""
    rows, marks, kept = table_at(table).rows, uint32_at(table_at(table).index), 1
    for row in range(1, table_at(table).used):
        if marks[row]:
            for word in range(row_bytes >> 3):
                int64_at(rows + kept * row_bytes)[word] = int64_at(rows + row * row_bytes)[word]
            marks[row] = kept
            kept += 1
    table_at(table).used = kept
    return 0


@compiled
def collect(state: int, frame_count: int, with_results: int) -> int:
    """Keep the pattern and what a stopped jump has so far. Both indexes must be empty, and are
    left to be emptied and filled again.
    """
    s = state_at(state)
    mark(state, s.root, s.level, with_results)
    for frame in range(6, frame_count):
        for n in range(FRAME_NODES):
            node = int64_at(s.frames + frame * FRAME_BYTES)[n]
            if node > 0:
                mark(state, node, frame - 1, with_results)
                mark(state, uint32_at(node_address(state, node))[RESULT], frame - 2, with_results)
                mark(state, uint32_at(node_address(state, node))[PARTIAL], frame - 2, with_results)
    pack(s.nodes, NODE_BYTES)
    pack(s.leaves, s.leaf_bytes)
    for node in range(1, table_at(s.nodes).used):
        row = uint32_at(node_address(state, node))
        level = row[LABEL] & 0xFFFF
        renamed = uint32_at(index_of(state, level - 1))
        for quadrant in range(4):
            row[quadrant] = renamed[row[quadrant]]
        if row[RESULT] != UNKNOWN and row[RESULT]:
            row[RESULT] = renamed[row[RESULT]] if renamed[row[RESULT]] else UNKNOWN
        if row[PARTIAL] and not renamed[row[PARTIAL]]:
            row[LABEL] = level
        row[PARTIAL] = renamed[row[PARTIAL]]
    renamed = uint32_at(table_at(s.nodes).index)
    s.root = renamed[s.root]
    for frame in range(6, frame_count):
        slots = int64_at(s.frames + frame * FRAME_BYTES)
        for n in range(FRAME_NODES):
            slots[n] = renamed[max(slots[n], 0)]
    return 0

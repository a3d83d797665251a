"""HashLife's tables: finding or adding a node, counting cells and collecting garbage."""

from conwaylab.compiler.native.records import U32, Pointer, as_words
from conwaylab.compiler.native.tools import compiled, count_ones, inlined, mix, prefetch, shift_down
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.hashlife.layout import (
    FOUR,
    NINE,
    NORTH,
    PLANE_WORDS,
    SOUTH,
    STOPPED,
    TOO_MANY,
    UNKNOWN,
    Node,
    Store,
    Table,
)

NODE_WORDS = Node.SIZE // 8
LOWEST_FRAME = LEAF_LEVEL + 2
ROWS_AHEAD = 24


@inlined
def cells_of(store: Store, leaf: int) -> Pointer[int]:
    return store.leaves + leaf * store.leaf_words


@inlined
def table_of(store: Store, level: int) -> Table:
    return store.leaf_table if level == LEAF_LEVEL else store.node_table


@inlined
def slot_of(table: Table, key: int) -> int:
    return shift_down(key, 64 - table.bits)


@inlined
def tag_of(table: Table, key: int) -> int:
    return shift_down(key, 32) << table.bits & 0xFFFFFFFF


@inlined
def node_key(north: int, south: int, level: int) -> int:
    return mix(north + level, south)


@inlined
def find_node(store: Store, north: int, south: int, level: int) -> int:
    """The node with these children, each pair in one word. It is added if new, or STOPPED."""
    if north | south == 0:
        return 0
    table, key = store.node_table, node_key(north, south, level)
    slot, tag, mask = slot_of(table, key), tag_of(table, key), (1 << table.bits) - 1
    while table.index[slot]:
        number = table.index[slot] ^ tag
        if number <= mask:
            node = store.nodes[number]
            halves = as_words(node.children)
            if (halves[NORTH] ^ north) | (halves[SOUTH] ^ south) | (node.level ^ level) == 0:
                return number
        slot = slot + 1 & mask
    number = table.used
    if number >= table.capacity:
        return STOPPED
    table.used, table.index[slot] = number + 1, number | tag
    node = store.nodes[number]
    as_words(node.children)[NORTH], as_words(node.children)[SOUTH] = north, south
    node.result, node.partial, node.level, node.partial_jump = UNKNOWN, 0, level, 0
    node.population = 0
    return number


@compiled
def join(store: Store, nw: int, ne: int, sw: int, se: int, level: int) -> int:
    if nw | ne | sw | se < 0:
        return STOPPED
    return find_node(store, nw | ne << 32, sw | se << 32, level)


@inlined
def leaf_key(store: Store, cells: Pointer[int]) -> int:
    """A hash of a leaf that is 0 if the leaf is empty."""
    key, anything = 0, 0
    for n in range(0, store.leaf_words, PLANE_WORDS):
        a, b, c, d = cells[n], cells[n + 1], cells[n + 2], cells[n + 3]
        key = mix(mix(a ^ key, b), mix(c, d))
        anything |= a | b | c | d
    return key | 1 if anything else 0


@inlined
def find_leaf(store: Store, cells: Pointer[int]) -> int:
    """The leaf with these cells. It is added if new, or STOPPED."""
    table, words, key = store.leaf_table, store.leaf_words, leaf_key(store, cells)
    if key == 0:
        return 0
    slot, tag, mask = slot_of(table, key), tag_of(table, key), (1 << table.bits) - 1
    while table.index[slot]:
        leaf = table.index[slot] ^ tag
        if leaf <= mask:
            known, differ = cells_of(store, leaf), 0
            for n in range(0, words, PLANE_WORDS):
                differ |= (known[n] ^ cells[n]) | (known[n + 1] ^ cells[n + 1])
                differ |= (known[n + 2] ^ cells[n + 2]) | (known[n + 3] ^ cells[n + 3])
            if differ == 0:
                return leaf
        slot = slot + 1 & mask
    leaf = table.used
    if leaf >= table.capacity:
        return STOPPED
    table.used, table.index[slot] = leaf + 1, leaf | tag
    new = cells_of(store, leaf)
    for n in range(0, words, PLANE_WORDS):
        new[n], new[n + 1] = cells[n], cells[n + 1]
        new[n + 2], new[n + 3] = cells[n + 2], cells[n + 3]
    return leaf


@compiled
def add_level(
    store: Store, rows: Pointer[int], count: int, level: int, numbers: Pointer[U32]
) -> None:
    """Find every row of one level of a tree, and write their numbers. There must be room."""
    for n in range(count):
        if level == LEAF_LEVEL:
            numbers[n] = find_leaf(store, rows + n * store.leaf_words)
        else:
            numbers[n] = find_node(store, rows[2 * n + NORTH], rows[2 * n + SOUTH], level)


@inlined
def row_key(store: Store, level: int, row: int) -> int:
    if level == LEAF_LEVEL:
        return leaf_key(store, cells_of(store, row))
    halves = as_words(store.nodes[row].children)
    return node_key(halves[NORTH], halves[SOUTH], store.nodes[row].level)


@compiled
def fill_index(store: Store, level: int, first: int, end: int) -> None:
    """Enter some rows in the index of the table that holds a level. It must not have them yet."""
    table = table_of(store, level)
    mask = (1 << table.bits) - 1
    for row in range(first, end):
        prefetch(
            table.index + slot_of(table, row_key(store, level, min(row + ROWS_AHEAD, end - 1)))
        )
        key = row_key(store, level, row)
        slot = slot_of(table, key)
        while table.index[slot]:
            slot = slot + 1 & mask
        table.index[slot] = row | tag_of(table, key)


@compiled
def count_cells(store: Store, number: int, level: int) -> int:
    """A node's population, or TOO_MANY."""
    total = 0
    if level == LEAF_LEVEL:
        for quarter in range(PLANE_WORDS):
            occupied = 0
            for n in range(quarter, store.leaf_words, PLANE_WORDS):
                occupied |= cells_of(store, number)[n]
            total += count_ones(occupied)
        return total
    node = store.nodes[number]
    if number and not node.population:
        for quadrant in range(4):
            total += count_cells(store, node.children[quadrant], level - 1)
        node.population = min(total, TOO_MANY)
    return node.population


# While garbage is collected, an index holds each row's mark and then its new number.


@compiled
def mark(store: Store, number: int, level: int, with_results: int) -> None:
    marks = table_of(store, level).index
    if number <= 0 or number == UNKNOWN or marks[number]:
        return
    marks[number] = 1
    if level > LEAF_LEVEL:
        node = store.nodes[number]
        for quadrant in range(4):
            mark(store, node.children[quadrant], level - 1, with_results)
        if with_results:
            mark(store, node.result, level - 1, with_results)
            mark(store, node.partial, level - 1, with_results)


@compiled
def pack(table: Table, rows: Pointer[int], row_words: int) -> None:
    """Move the marked rows to the front, and turn each mark into the row's new number."""
    marks, kept = table.index, 1
    for row in range(1, table.used):
        if marks[row]:
            for word in range(row_words):
                rows[kept * row_words + word] = rows[row * row_words + word]
            marks[row] = kept
            kept += 1
    table.used = kept


@compiled
def collect(store: Store, frame_count: int, with_results: int) -> None:
    """Keep the pattern and what a stopped jump has so far. Both indexes must be empty, and are
    left to be emptied and filled again.
    """
    mark(store, store.root, store.level, with_results)
    for level in range(LOWEST_FRAME, frame_count):
        for n in range(NINE + FOUR):
            number = store.frames[level].nodes[n]
            if number > 0:
                mark(store, number, level - 1, with_results)
                mark(store, store.nodes[number].result, level - 2, with_results)
                mark(store, store.nodes[number].partial, level - 2, with_results)
    pack(store.node_table, as_words(store.nodes), NODE_WORDS)
    pack(store.leaf_table, store.leaves, store.leaf_words)
    for number in range(1, store.node_table.used):
        node = store.nodes[number]
        renamed = table_of(store, node.level - 1).index
        for quadrant in range(4):
            node.children[quadrant] = renamed[node.children[quadrant]]
        if node.result != UNKNOWN and node.result:
            node.result = renamed[node.result] if renamed[node.result] else UNKNOWN
        if node.partial and not renamed[node.partial]:
            node.partial_jump = 0
        node.partial = renamed[node.partial]
    renamed = store.node_table.index
    store.root = renamed[store.root]
    for level in range(LOWEST_FRAME, frame_count):
        nodes = store.frames[level].nodes
        for n in range(NINE + FOUR):
            nodes[n] = renamed[max(nodes[n], 0)]

"""HashLife's tables: finding or adding rows, which any number of threads may do at once.

A thread writes a new row in a lot of its own, and then enters it in the index by one exchange. An
entry never changes after that, so nothing is locked. `is_leaf` is always a constant, which gives
each table its own machine code.
"""

from conwaylab.compiler.native.intrinsics import (
    clear_lowest_bit,
    compare_and_swap,
    compiled,
    fetch_and_add,
    hash_pair,
    inlined,
    logical_shift_right,
    match_eight,
    prefetch,
    trailing_zeros,
    wrapping_shift_left,
)
from conwaylab.compiler.records import U32, Pointer, as_words
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.hashlife.layout import (
    GROUP,
    MOST_SOUGHT,
    NORTH,
    PLANE_WORDS,
    SOUTH,
    STOPPED,
    UNKNOWN,
    AllocationBlock,
    HashLifeState,
    HashTable,
    Worker,
)

MATCHES = (1 << GROUP) - 1


@inlined
def table_of(store: HashLifeState, is_leaf: bool) -> HashTable:
    return store.leaf_table if is_leaf else store.node_table


@inlined
def row_words(store: HashLifeState, is_leaf: bool) -> int:
    """How many words say which row it is: a leaf's cells, or a node's children."""
    return store.leaf_words if is_leaf else 2


@inlined
def row_of(store: HashLifeState, is_leaf: bool, number: int) -> Pointer[int]:
    if is_leaf:
        return store.leaves + number * store.leaf_words
    return as_words(store.nodes[number].children)


@inlined
def key_of(store: HashLifeState, is_leaf: bool, row: Pointer[int], level: int) -> int:
    if not is_leaf:
        return hash_pair(row[NORTH] + level, row[SOUTH])
    key = hash_pair(hash_pair(row[0], row[1]), hash_pair(row[2], row[3]))
    for n in range(PLANE_WORDS, store.leaf_words, PLANE_WORDS):
        key = hash_pair(hash_pair(row[n] ^ key, row[n + 1]), hash_pair(row[n + 2], row[n + 3]))
    return key


@inlined
def first_slot(bits: int, key: int) -> int:
    return logical_shift_right(key, 63 - bits) & -GROUP


@inlined
def tag_of(bits: int, key: int) -> int:
    return logical_shift_right(key, 32) << bits & 0xFFFFFFFF


@inlined
def differs(
    store: HashLifeState, is_leaf: bool, number: int, row: Pointer[int], level: int
) -> bool:
    """Row 0 is empty space at every level."""
    known = row_of(store, is_leaf, number)
    change = (known[0] ^ row[0]) | (known[1] ^ row[1])
    if not is_leaf:
        return change | (store.nodes[number].level ^ level) * (number > 0) != 0
    change |= (known[2] ^ row[2]) | (known[3] ^ row[3])
    for n in range(PLANE_WORDS, store.leaf_words, PLANE_WORDS):
        change |= (known[n] ^ row[n]) | (known[n + 1] ^ row[n + 1])
        change |= (known[n + 2] ^ row[n + 2]) | (known[n + 3] ^ row[n + 3])
    return change != 0


@compiled
def move_on(table: HashTable, lot: AllocationBlock) -> bool:
    """Go to the next word that has a free row, in a new lot if need be, unless there is none."""
    while lot.word == lot.end or table.taken[lot.word] == -1:
        if lot.word < lot.end:
            lot.word += 1
            continue
        first = fetch_and_add(table.cursor, table.lot_words)
        if first >= table.words:
            table.is_full = 1
            return False
        lot.word, lot.end = first, min(first + table.lot_words, table.words)
    return True


@inlined
def write_row(
    store: HashLifeState, is_leaf: bool, number: int, row: Pointer[int], level: int
) -> None:
    new = row_of(store, is_leaf, number)
    new[0], new[1] = row[0], row[1]
    if is_leaf:
        new[2], new[3] = row[2], row[3]
        for n in range(PLANE_WORDS, store.leaf_words, PLANE_WORDS):
            new[n], new[n + 1], new[n + 2], new[n + 3] = row[n], row[n + 1], row[n + 2], row[n + 3]
    else:
        node = store.nodes[number]
        node.result, node.level, node.partial_jump, node.population = UNKNOWN, level, 0, 0


@inlined
def enter(store: HashLifeState, table: HashTable, slot: int, entry: int) -> bool:
    """Fill a slot that was seen to be empty, unless another thread has just done so."""
    if store.threads > 1:
        return compare_and_swap(table.index + slot, 0, entry)
    table.index[slot] = entry
    return True


@inlined
def find_row(
    store: HashLifeState, worker: Worker, is_leaf: bool, row: Pointer[int], level: int, key: int
) -> int:
    """The number of a row, which is added if it is new, or STOPPED."""
    if not differs(store, is_leaf, 0, row, level):
        return 0
    table, lot = table_of(store, is_leaf), worker.leaf_lot if is_leaf else worker.node_lot
    bits = table.bits
    slot, tag = first_slot(bits, key), tag_of(bits, key)
    while True:
        seen = match_eight(table.index + slot, tag, 1 << bits)
        matches, empties = seen & ~seen >> GROUP & MATCHES, seen >> GROUP
        while matches:
            number = table.index[slot + trailing_zeros(matches)] ^ tag
            if not differs(store, is_leaf, number, row, level):
                return number
            matches = clear_lowest_bit(matches)
        if not empties:
            slot = slot + GROUP & (2 << bits) - 1
            continue
        if (lot.word == lot.end or table.taken[lot.word] == -1) and not move_on(table, lot):
            return STOPPED
        word = lot.word
        taken = table.taken[word]
        number = 64 * word + trailing_zeros(~taken)
        write_row(store, is_leaf, number, row, level)
        if enter(store, table, slot + trailing_zeros(empties), number | tag):
            table.taken[word] = taken | wrapping_shift_left(1, number & 63)
            return number


@inlined
def find_rows(
    store: HashLifeState, worker: Worker, is_leaf: bool, rows: Pointer[int], count: int, level: int
) -> bool:
    """Put the numbers of some rows in `worker.found`, unless the table is full.

    Each stage starts fetching what the next one reads, so that all the waits for memory overlap.
    """
    table, words = table_of(store, is_leaf), row_words(store, is_leaf)
    keys, found, bits, missing = worker.keys, worker.found, table.bits, 0
    for n in range(count):
        keys[n] = key = key_of(store, is_leaf, rows + n * words, level)
        prefetch(table.index + first_slot(bits, key))
    for n in range(count):
        group, tag = table.index + first_slot(bits, keys[n]), tag_of(bits, keys[n])
        guess = group[trailing_zeros(match_eight(group, tag, 1 << bits) | 1 << GROUP - 1)]
        found[n] = number = (guess ^ tag) * (guess ^ tag < 1 << bits)
        prefetch(row_of(store, is_leaf, number))
    for n in range(count):
        worker.missing[missing] = n
        missing += differs(store, is_leaf, found[n], rows + n * words, level)
    for place in range(missing):
        n = worker.missing[place]
        number = find_row(store, worker, is_leaf, rows + n * words, level, keys[n])
        if number == STOPPED:
            return False
        found[n] = number
    return True


@compiled
def find_nodes(
    store: HashLifeState, worker: Worker, quads: Pointer[int], count: int, level: int
) -> bool:
    return find_rows(store, worker, False, quads, count, level)


@compiled
def find_leaves(store: HashLifeState, worker: Worker, cells: Pointer[int], count: int) -> bool:
    return find_rows(store, worker, True, cells, count, LEAF_LEVEL)


@inlined
def copy_found(worker: Worker, numbers: Pointer[U32], count: int) -> None:
    for n in range(count):
        numbers[n] = worker.found[n]


@compiled
def join(
    store: HashLifeState, worker: Worker, nw: int, ne: int, sw: int, se: int, level: int
) -> int:
    """One node, or STOPPED, which is also the answer if any child is."""
    if nw | ne | sw | se < 0:
        return STOPPED
    worker.quads[NORTH], worker.quads[SOUTH] = nw | ne << 32, sw | se << 32
    return worker.found[0] if find_nodes(store, worker, worker.quads, 1, level) else STOPPED


@compiled
def add_level(
    store: HashLifeState,
    worker: Worker,
    rows: Pointer[int],
    count: int,
    level: int,
    numbers: Pointer[U32],
) -> None:
    """Find every row of one level of a tree, and write their numbers. There must be room."""
    for first in range(0, count, MOST_SOUGHT):
        size = min(count - first, MOST_SOUGHT)
        if level == LEAF_LEVEL:
            find_leaves(store, worker, rows + first * store.leaf_words, size)
        else:
            find_nodes(store, worker, rows + 2 * first, size, level)
        copy_found(worker, numbers + first, size)

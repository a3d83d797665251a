"""Hash consing: find the row that holds a node or a leaf, and add one if there is none.

Any number of threads may do this at once, with no locks. A thread writes a new row in its own
allocation block, and then publishes it in the index with one compare-and-swap. An index entry never
changes after that. The index is probed linearly, a group of slots at a time. `layout.HashTable`
gives the format of an entry. `fill_index` rebuilds an index after its table grows or is collected.

Here a `row` is a pointer to the words that identify a node or a leaf, which are its children or its
cells. `is_leaf` is always a constant at the call, so each table gets its own machine code.
"""

from conwaylab.compiler.native import intrinsics
from conwaylab.compiler.native.intrinsics import compiled, hash_pair, inlined, trailing_zeros
from conwaylab.compiler.records import U32, Pointer, as_words
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.hashlife import layout
from conwaylab.engines.hashlife.layout import GROUP_SLOTS, PLANE_WORDS, HashLifeState, Worker

Words = Pointer[int]  # the 64-bit words of one row, or of several rows end to end

_GROUP_MASK = (1 << GROUP_SLOTS) - 1
_ALL_USED = -1  # a word of the bitmap that has no free row
_WORDS_PER_BATCH = 2  # of `used` in `index_rows`. Their 128 rows must fit in a worker's `found`.


@inlined
def table_of(state: HashLifeState, is_leaf: bool) -> layout.HashTable:
    return state.leaf_table if is_leaf else state.node_table


@inlined
def quad_of(state: HashLifeState, number: int) -> Pointer[int]:
    """Return a node's children as two words, NORTH and SOUTH."""
    return as_words(state.nodes[number].children)


@inlined
def row_of(state: HashLifeState, is_leaf: bool, number: int) -> Words:
    """Return a pointer to a leaf's cells, or to a node's children."""
    if is_leaf:
        return state.leaves + number * state.leaf_words
    return quad_of(state, number)


@inlined
def hash_row(state: HashLifeState, is_leaf: bool, row: Words, level: int) -> int:
    """Return the hash of a leaf's cells, or of a node's children and level."""
    if not is_leaf:
        return hash_pair(row[layout.NORTH] + level, row[layout.SOUTH])
    key = hash_pair(hash_pair(row[0], row[1]), hash_pair(row[2], row[3]))
    for n in range(PLANE_WORDS, state.leaf_words, PLANE_WORDS):
        key = hash_pair(hash_pair(row[n] ^ key, row[n + 1]), hash_pair(row[n + 2], row[n + 3]))
    return key


@inlined
def first_slot(row_bits: int, row_hash: int) -> int:
    """Return the start of the first group of slots to probe for a hash."""
    return intrinsics.logical_shift_right(row_hash, 63 - row_bits) & -GROUP_SLOTS


@inlined
def tag_of(row_bits: int, row_hash: int) -> int:
    """Return the bits of a hash that an index entry holds above its row number."""
    return (intrinsics.logical_shift_right(row_hash, 32) << row_bits) & 0xFFFFFFFF


@inlined
def row_differs(state: HashLifeState, is_leaf: bool, number: int, row: Words, level: int) -> bool:
    """Return whether the stored row with this number differs from `row`."""
    stored = row_of(state, is_leaf, number)
    change = (stored[0] ^ row[0]) | (stored[1] ^ row[1])
    if not is_leaf:
        # Node 0 is empty space at every level, so its level is ignored, without a branch.
        return change | ((state.nodes[number].level ^ level) * (number > 0)) != 0
    change |= (stored[2] ^ row[2]) | (stored[3] ^ row[3])
    for n in range(PLANE_WORDS, state.leaf_words, PLANE_WORDS):
        change |= (stored[n] ^ row[n]) | (stored[n + 1] ^ row[n + 1])
        change |= (stored[n + 2] ^ row[n + 2]) | (stored[n + 3] ^ row[n + 3])
    return change != 0


@inlined
def needs_free_word(table: layout.HashTable, block: layout.AllocationBlock) -> bool:
    """Return whether a block has run out, or its current word has no free row."""
    return block.word == block.end or table.used[block.word] == _ALL_USED


@compiled
def find_free_word(table: layout.HashTable, block: layout.AllocationBlock) -> bool:
    """Move to a word with a free row, in a new block if need be. Return False if none is left."""
    while needs_free_word(table, block):
        if block.word < block.end:
            block.word += 1
            continue
        first = intrinsics.fetch_and_add(table.cursor, table.block_words)
        if first >= table.word_count:
            table.is_full = 1
            return False
        block.word, block.end = first, min(first + table.block_words, table.word_count)
    return True


@inlined
def write_row(state: HashLifeState, is_leaf: bool, number: int, row: Words, level: int) -> None:
    """Fill a free row with a new leaf, or with a new node that has no results yet."""
    new = row_of(state, is_leaf, number)
    new[0], new[1] = row[0], row[1]
    if is_leaf:
        new[2], new[3] = row[2], row[3]
        for n in range(PLANE_WORDS, state.leaf_words, PLANE_WORDS):
            new[n], new[n + 1], new[n + 2], new[n + 3] = row[n], row[n + 1], row[n + 2], row[n + 3]
    else:
        node = state.nodes[number]
        node.result = layout.UNKNOWN
        node.level = level
        node.short_tag = node.population = 0


@inlined
def try_insert(state: HashLifeState, table: layout.HashTable, slot: int, entry: int) -> bool:
    """Fill a slot that was seen to be empty. Return False if another thread filled it first."""
    if state.threads > 1:
        return intrinsics.compare_and_swap(table.index + slot, 0, entry)
    table.index[slot] = entry
    return True


@inlined
def find_row(
    state: HashLifeState, worker: Worker, is_leaf: bool, row: Words, level: int, key: int
) -> int:
    """Return the number of the row whose hash is `key`, adding the row if it is new.

    The result is STOPPED if the table is full.
    """
    if not row_differs(state, is_leaf, 0, row, level):
        return 0
    table = table_of(state, is_leaf)
    block = worker.leaf_block if is_leaf else worker.node_block
    bits = table.row_bits
    slot, tag = first_slot(bits, key), tag_of(bits, key)
    while True:
        probe = intrinsics.match_eight(table.index + slot, tag, 1 << bits)
        matches = probe & (~probe >> GROUP_SLOTS) & _GROUP_MASK
        empty_slots = probe >> GROUP_SLOTS
        while matches:
            number = table.index[slot + trailing_zeros(matches)] ^ tag
            if not row_differs(state, is_leaf, number, row, level):
                return number
            matches = intrinsics.clear_lowest_bit(matches)
        if not empty_slots:
            slot = (slot + GROUP_SLOTS) & ((2 << bits) - 1)
            continue
        if needs_free_word(table, block) and not find_free_word(table, block):
            return layout.STOPPED
        word = block.word
        used = table.used[word]
        number = 64 * word + trailing_zeros(~used)
        write_row(state, is_leaf, number, row, level)
        # If another thread takes the slot, it may have added this very row, so probe again.
        if try_insert(state, table, slot + trailing_zeros(empty_slots), number | tag):
            table.used[word] = used | intrinsics.wrapping_shift_left(1, number & 63)
            return number


@inlined
def find_rows(
    state: HashLifeState, worker: Worker, is_leaf: bool, rows: Words, count: int, level: int
) -> bool:
    """Put the numbers of some rows in `worker.found`. Return False if the table is full.

    Each stage prefetches what the next one reads, so that all the waits for memory overlap. The
    first three have no branches to mispredict.
    """
    table = table_of(state, is_leaf)
    row_words = state.leaf_words if is_leaf else 2
    hashes, found = worker.hashes, worker.found
    bits = table.row_bits
    missing_count = 0
    for n in range(count):
        hashes[n] = row_hash = hash_row(state, is_leaf, rows + n * row_words, level)
        intrinsics.prefetch(table.index + first_slot(bits, row_hash))
    # Guess that each row is the first in its group whose tag matches, or row 0 if none does.
    for n in range(count):
        group = table.index + first_slot(bits, hashes[n])
        tag = tag_of(bits, hashes[n])
        matches = intrinsics.match_eight(group, tag, 1 << bits)
        entry = group[trailing_zeros(matches | (1 << (GROUP_SLOTS - 1)))]
        found[n] = number = (entry ^ tag) * ((entry ^ tag) < (1 << bits))
        intrinsics.prefetch(row_of(state, is_leaf, number))
    # List the wrong guesses, and then search for those rows in full.
    for n in range(count):
        worker.missing[missing_count] = n
        missing_count += row_differs(state, is_leaf, found[n], rows + n * row_words, level)
    for miss in range(missing_count):
        n = worker.missing[miss]
        number = find_row(state, worker, is_leaf, rows + n * row_words, level, hashes[n])
        if number == layout.STOPPED:
            return False
        found[n] = number
    return True


@compiled
def find_nodes(state: HashLifeState, worker: Worker, quads: Words, count: int, level: int) -> bool:
    """Do `find_rows` for the nodes whose children are these quads."""
    return find_rows(state, worker, False, quads, count, level)


@compiled
def find_leaves(state: HashLifeState, worker: Worker, cells: Words, count: int) -> bool:
    """Do `find_rows` for the leaves that have these cells."""
    return find_rows(state, worker, True, cells, count, LEAF_LEVEL)


@inlined
def copy_found(worker: Worker, numbers: Pointer[U32], count: int) -> None:
    for n in range(count):
        numbers[n] = worker.found[n]


@compiled
def join(
    state: HashLifeState, worker: Worker, nw: int, ne: int, sw: int, se: int, level: int
) -> int:
    """Return the node with these children, or STOPPED if any child is or the table is full."""
    if (nw | ne | sw | se) < 0:
        return layout.STOPPED
    worker.quads[layout.NORTH], worker.quads[layout.SOUTH] = nw | ne << 32, sw | se << 32
    return worker.found[0] if find_nodes(state, worker, worker.quads, 1, level) else layout.STOPPED


@compiled
def add_level(
    state: HashLifeState, worker: Worker, rows: Words, count: int, level: int, out: Pointer[U32]
) -> None:
    """Find or add every row of one level of a tree, and write their numbers to `out`.

    The caller must have reserved enough free rows.
    """
    for first in range(0, count, layout.MAX_LOOKUPS):
        size = min(count - first, layout.MAX_LOOKUPS)
        if level == LEAF_LEVEL:
            find_leaves(state, worker, rows + first * state.leaf_words, size)
        else:
            find_nodes(state, worker, rows + 2 * first, size, level)
        copy_found(worker, out + first, size)


@inlined
def index_rows(state: HashLifeState, worker: Worker, is_leaf: bool, first: int, end: int) -> None:
    """Do `fill_index` for one table. Each batch of rows prefetches its slots before using them."""
    table = table_of(state, is_leaf)
    hashes, numbers = worker.hashes, worker.found
    bits = table.row_bits
    for start in range(first, end, _WORDS_PER_BATCH):
        count = 0
        for word in range(start, min(start + _WORDS_PER_BATCH, end)):
            rows = table.used[word] & ~int(word == 0)  # Row 0 is never in the index.
            while rows:
                numbers[count] = number = 64 * word + trailing_zeros(rows)
                level = LEAF_LEVEL if is_leaf else state.nodes[number].level
                row_hash = hash_row(state, is_leaf, row_of(state, is_leaf, number), level)
                hashes[count] = row_hash
                intrinsics.prefetch(table.index + first_slot(bits, row_hash))
                rows = intrinsics.clear_lowest_bit(rows)
                count += 1
        for n in range(count):
            slot = first_slot(bits, hashes[n])
            entry = numbers[n] | tag_of(bits, hashes[n])
            while True:
                empty_slots = intrinsics.match_eight(table.index + slot, 0, 0) >> GROUP_SLOTS
                if not empty_slots:
                    slot = (slot + GROUP_SLOTS) & ((2 << bits) - 1)
                elif try_insert(state, table, slot + trailing_zeros(empty_slots), entry):
                    break


@compiled
def fill_index(state: HashLifeState, is_leaf: int, worker: Worker, first: int, end: int) -> None:
    """Add the rows in a range of words of `used` to an index that does not have them yet."""
    # Passing a constant gives each table its own machine code.
    if is_leaf:
        index_rows(state, worker, True, first, end)
    else:
        index_rows(state, worker, False, first, end)

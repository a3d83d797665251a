"""The cells that a batch of soups starts from, in the form that the loops plant."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.soups import loops, seed_loops
from conwaylab.compiler.native.loader import native_function
from conwaylab.compiler.records import U8, U32, Pointer, pointer_to, zeros
from conwaylab.core.bitmap import States
from conwaylab.core.operations.conversions import sorted_cells_of
from conwaylab.core.pattern import Pattern
from conwaylab.core.storage.cell_list import Int64Array
from conwaylab.system.buffers import aligned_copy


class Seeds(NamedTuple):
    """The cells of one soup after another, as a Listing's keys, and how many each has."""

    keys: Pointer[int]
    sizes: Int64Array


def seeds_of(patterns: Sequence[Pattern]) -> Seeds:
    lists = [small.keys for small in map(sorted_cells_of, patterns) if small]
    sizes = np.array(list(map(len, lists)))
    keys = zeros(int, int(sizes.sum()) + 1)
    np.concatenate(lists, out=keys.array[:-1])
    return Seeds(keys, sizes)


def seeds_from(cells: States) -> Seeds:
    """From [soup, row, column]."""
    keys, sizes = zeros(int, int(np.count_nonzero(cells)) + 1), zeros(int, len(cells))
    count, height, width = cells.shape
    source = pointer_to(aligned_copy(cells), U8)
    native_function(loops, seed_loops.list_keys)(source, count, height, width, keys, sizes)
    return Seeds(keys, sizes.array)


def digests_of(seed: bytes, start: int, stop: int) -> NDArray[np.uint8]:
    """The SHA-256 of a seed followed by each number in a range."""
    text, digests = zeros(U8, len(seed) + seed_loops.MOST_PADDING), zeros(U8, 32 * (stop - start))
    text.items[: len(seed)], scratch = seed, zeros(U32, seed_loops.SCRATCH_WORDS)
    native_function(loops, seed_loops.hash_soups)(text, len(seed), start, stop, scratch, digests)
    return digests.array

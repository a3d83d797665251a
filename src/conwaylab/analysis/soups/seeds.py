"""The starting cells of a batch of soups, in the form that the compiled loops load."""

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
from conwaylab.system.buffers import aligned_copy


class Seeds(NamedTuple):
    """These are the cells of one soup after another, as `y << 32 | x`."""

    keys: Pointer[int]
    starts: Pointer[int]  # where each soup starts in `keys`, and where the last one ends


def seeds_from_patterns(patterns: Sequence[Pattern]) -> Seeds:
    """Return the Seeds of some patterns, which must all be small and not empty."""
    key_lists = [cells.keys for cells in map(sorted_cells_of, patterns) if cells]
    starts = zeros(int, len(key_lists) + 1)
    np.cumsum(list(map(len, key_lists)), out=starts.array[1:])
    keys = zeros(int, starts[len(key_lists)] + 1)
    np.concatenate(key_lists, out=keys.array[:-1])
    return Seeds(keys, starts)


def seeds_from_array(cells: States) -> Seeds:
    """Return the Seeds of an array of 0 and 1 that is indexed by [soup, row, column]."""
    keys = zeros(int, int(np.count_nonzero(cells)) + 1)
    starts = zeros(int, len(cells) + 1)
    count, height, width = cells.shape
    source = pointer_to(aligned_copy(cells), U8)
    native_function(loops, seed_loops.list_keys)(source, count, height, width, keys, starts + 1)
    return Seeds(keys, starts)


def soup_digests(seed: bytes, start: int, stop: int) -> NDArray[np.uint8]:
    """Return the SHA-256 digests of a seed followed by each number in a range, end to end."""
    text = zeros(U8, len(seed) + seed_loops.MAX_SUFFIX)
    text.items[: len(seed)] = seed
    scratch = zeros(U32, seed_loops.SCRATCH_WORDS)
    digests = zeros(U8, 32 * (stop - start))
    native_function(loops, seed_loops.hash_soups)(text, len(seed), start, stop, scratch, digests)
    return digests.array

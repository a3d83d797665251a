"""A Pattern whose cells are a board on the card, so that a snapshot or an edit moves nothing.

It is counted, drawn and combined there, and becomes a quadtree only when something asks for one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from operator import attrgetter
from typing import Any, cast

import numpy as np

from conwaylab.core.arguments import as_view
from conwaylab.core.bitmap import Bitmap, Rect, States, planes_for
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import ENGINE_CANNOT
from conwaylab.core.memory import require_memory
from conwaylab.core.merges import Merge
from conwaylab.core.pattern import Pattern, from_bitmap, from_tree, highest_state, tree_of, untagged
from conwaylab.core.soup import Soup
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.gpu.boards import Boards, Tally
from conwaylab.engines.gpu.driver import Memory
from conwaylab.engines.gpu.launching import Queue, on_card
from conwaylab.engines.gpu.layout import NAME
from conwaylab.engines.gpu.shelf import Shelf, residents

_SMALL_CROP = 1 << 24  # cells
_TREE_BYTES_PER_BYTE = 8  # at the peak of building one
_LEFT_ALONE, _RIGHT_ALONE = 1, 4  # bits of `_keeps`


class HeldPattern(Pattern):
    """The cells are in `memory`, or else in a copy on the host, or else follow from `recipe`."""

    _keeper = NAME
    _form, _x, _y = (cast(Any, property(attrgetter(f"_plain.{n}"))) for n in ("_form", "_x", "_y"))
    _listing = cast(Any, None)

    def __init__(self, shelf: Shelf, memory: Memory | None, recipe: Soup | None = None) -> None:
        self.shelf, self.layout, self._tag = shelf, shelf.layout, None
        self._memory, self._recipe = memory, recipe
        self._copy: Bitmap | None = None
        if memory:
            residents[id(self)] = self

    @staticmethod
    def of(pattern: Pattern, shelf: Shelf) -> HeldPattern:
        """The same cells as a board of the shelf's layout, which must hold them."""
        with on_card() as queue:
            if isinstance(pattern, HeldPattern) and pattern.layout == shelf.layout:
                shelf.take_over(pattern.shelf)
                return pattern
            memory = shelf.allocate(queue)
            Boards(queue, shelf.layout, memory.address).put_pattern(pattern)
            return HeldPattern(shelf, memory)

    @staticmethod
    def of_soup(recipe: Soup, shelf: Shelf) -> HeldPattern:
        with on_card() as queue:
            (pattern := HeldPattern(shelf, None, recipe)).memory(queue)
        return pattern

    def memory(self, queue: Queue, *in_use: Pattern) -> Memory:
        """Where the cells are on the card, after bringing them back if need be."""
        if not self._memory:
            memory = self.shelf.allocate(queue, *in_use)
            self._put_in(Boards(queue, self.layout, memory.address))
            original = cast(HeldPattern, untagged(self))  # which outlives any tagged twin
            self._memory, residents[id(original)] = memory, original
        return self._memory

    def _put_in(self, boards: Boards) -> None:
        if self._memory:
            boards.queue.copy(self._memory.address, boards.address, self.layout.nbytes)
        elif self._recipe:
            boards.put_soup(self._recipe)
        else:
            boards.queue.write(self._rows(0, self.layout.height), boards.address)

    def keep_on_host(self) -> None:
        if self._copy is None and not self._recipe:
            self._copy = self._rows(0, self.layout.height)

    def leave_card(self) -> None:
        self.keep_on_host()
        self._memory = None
        del residents[id(self)]

    @contextmanager
    def _boards(self) -> Iterator[Boards]:
        with on_card() as queue:
            yield Boards(queue, self.layout, self.memory(queue).address)

    def _rows(self, top: int, rows: int) -> Bitmap:
        if self._copy is not None:
            return self._copy[:, top : top + rows]
        require_memory(self._nbytes * rows // self.layout.height, "a copy of the GPU's board")
        with self._boards() as boards:
            return boards.read_rows(top, rows)

    @cached_property
    def _tally(self) -> Tally | None:
        """None if the card is out of reach."""
        with suppress(*ENGINE_CANNOT), self._boards() as boards:
            return boards.tally()
        return None

    @cached_property
    def _plain(self) -> Pattern:
        """The same cells as a quadtree, made from only the rows and columns that have any."""
        if self._recipe:
            return self._recipe.pattern()
        if not (area := self.bounds if self._tally else self.layout.area):
            return Pattern()
        x, y, width, height = area.coarse(LEAF_LEVEL).fine(LEAF_LEVEL)
        needed = _TREE_BYTES_PER_BYTE * self.layout.planes * width * height // 8
        require_memory(needed, f"taking {self.layout.describe()} off the GPU")
        rows = self._rows(y, min(height, self.layout.height - y))
        return from_bitmap(rows[..., x // 8 : (x + width) // 8], x, y)

    @cached_property
    def _cell_count(self) -> int:
        return int(self._tally.populations[0]) if self._tally else self._plain.population

    @cached_property
    def bounds(self) -> Rect | None:
        if not self._tally:
            return self._plain.bounds
        left, top, right, bottom = self._tally.corners[0].tolist()
        return Rect(left, top, right - left, bottom - top) if right else None

    @property
    def _highest_state(self) -> int:
        return int(self._tally.highest_states[0]) if self._tally else highest_state(self._plain)

    @property
    def _nbytes(self) -> int:
        return self.layout.nbytes

    def raster(self, window: tuple[int, int, int, int], zoom: int = 0) -> States:
        view, zoom = as_view(window, zoom)
        with suppress(*ENGINE_CANNOT), self._boards() as boards:
            return boards.raster(view, zoom)
        return self._plain.raster(view, zoom)

    def _states_at(self, cells: Sequence[tuple[int, int]]) -> list[int]:
        with suppress(*ENGINE_CANNOT), self._boards() as boards:
            return boards.states_at(cells)
        return self._plain._states_at(cells)

    def __bool__(self) -> bool:
        return self.population > 0

    def _combine(self, other: Pattern, merge: Merge) -> Pattern:
        if not self or not other:
            return super()._combine(other, merge)
        keeps, area = _keeps(merge), self.layout.area
        if not keeps & _RIGHT_ALONE:
            other = other.crop(area)
        fits = not other.bounds or area.union(other.bounds) == area
        if fits and planes_for(highest_state(other)) <= self.layout.planes:
            with suppress(*ENGINE_CANNOT):
                return self._merged(other, keeps)
        return self._plain._combine(from_tree(*tree_of(other)), merge)

    def _merged(self, other: Pattern, keeps: int) -> Pattern:
        with on_card() as queue:
            ours = self.memory(queue, other)
            memory = self.shelf.allocate(queue, self, other)
            result = Boards(queue, self.layout, memory.address)
            if isinstance(other, HeldPattern) and other.layout == self.layout:
                other._put_in(result)
            else:
                result.put_pattern(other)
            result.put_merged(ours.address, memory.address, keeps)
        merged = HeldPattern(self.shelf, memory)
        _, _, width, height = merged.bounds or (0, 0, 0, 0)
        # A piece that is cut out should not take the room of a whole board.
        is_piece = not keeps & _LEFT_ALONE and width * height <= _SMALL_CROP
        return merged._plain if is_piece else merged


def _keeps(merge: Merge) -> int:
    """What a merge does, for `kernels.writing.merge`: tried on a cell in state 1 and one in 2."""
    left, right = (np.array([[[n & 1], [n >> 1]]], np.uint16) for n in (1, 2))
    both = merge.leaves(left, right)[0, :, 0]
    kept = merge.keeps_left, both[0], merge.keeps_right, both[1]
    return sum(int(each) << n for n, each in enumerate(kept))

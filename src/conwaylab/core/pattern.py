"""Pattern: positioned cells and nothing else."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conwaylab.core import bitmap, limits
from conwaylab.core.bitmap import Bitmap, Rect, States, occupied
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.memory import require_memory
from conwaylab.core.numbers import pair, whole
from conwaylab.core.tree import algebra, quadtree, queries
from conwaylab.core.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Leaves, Quadtree

Merge = Callable[[Leaves, Leaves], Leaves]  # each cell's result depends on that cell alone

# Each symmetry as: transpose, then flip x, then flip y. Turns are clockwise.
TRANSFORMS = {
    "identity": (False, False, False),
    "rotate-90": (True, True, False),
    "rotate-180": (False, True, True),
    "rotate-270": (True, False, True),
    "flip-x": (False, True, False),
    "flip-y": (False, False, True),
    "transpose": (True, False, False),
    "anti-transpose": (True, True, True),
}


class Pattern:
    """An immutable set of live cells, each at an (x, y) with x running right and y down.

    `Pattern([(0, 0), (1, 0)])` makes one from positions. `|`, `&`, `^` and `-` work as for sets.
    Where both sides have a cell, `|` keeps the right one's state and `&` the left one's.
    """

    # The tree's top left corner is at (_x, _y), which makes a shift free.
    _tree: Quadtree = quadtree.EMPTY
    _x = 0
    _y = 0
    # A subclass may leave its cells with the engine of this name, and make a tree only on demand.
    _keeper = ""

    def __init__(self, cells: Iterable[tuple[int, int]] = ()) -> None:
        if isinstance(cells, str | bytes) or not np.iterable(cells):
            raise LifeError("Pattern takes (x, y) pairs: for a name or text, use pattern()")
        if places := [as_cell(cell) for cell in cells]:
            self._tree, self._x, self._y = tree_of(from_cells(*np.array(places, object).T))

    @staticmethod
    def from_numpy(array: ArrayLike) -> Pattern:
        """The cells of a [row, column] array of states, with its corner at (0, 0)."""
        states = as_states(array)
        if states.ndim != 2:
            raise LifeError(f"a pattern needs an array with 2 axes, not {states.ndim}")
        return from_bitmap(bitmap.pack(states))

    @cached_property
    def population(self) -> int:
        """The number of cells in any state but 0."""
        return queries.population(self._tree)

    @cached_property
    def bounds(self) -> Rect | None:
        """(x, y, width, height) of the live cells, or None if there are none."""
        area = queries.bounds(self._tree)
        return area and area.shift(self._x, self._y)

    @property
    def _highest_state(self) -> int:
        return queries.highest_state(self._tree)

    @property
    def _nbytes(self) -> int:
        return self._tree.nbytes

    def shift(self, x: int, y: int) -> Pattern:
        """The pattern moved right by x and down by y."""
        return moved_by(self, whole(x, "x"), whole(y, "y"))

    def transform(self, name: str) -> Pattern:
        """The pattern turned or mirrored, with the top left corner of its bounds kept in place.

        The names are identity, rotate-90, rotate-180, rotate-270 (clockwise), flip-x (left for
        right), flip-y, transpose and anti-transpose.
        """
        if not isinstance(name, str) or name not in TRANSFORMS:
            raise LifeError(f"unknown transform {quoted(name)}: use {', '.join(TRANSFORMS)}")
        if not self.bounds:
            return self
        turned = from_tree(algebra.mirror(self._tree, *TRANSFORMS[name]))
        return moved_to(turned, self.bounds.x, self.bounds.y)

    def crop(self, window: tuple[int, int, int, int]) -> Pattern:
        """The cells inside (x, y, width, height), where they are."""
        shared = self.bounds and self.bounds.overlap(as_rect(window))
        if shared == self.bounds:
            return self
        return self & rectangle(shared) if shared else Pattern()

    def to_numpy(self, window: tuple[int, int, int, int] | None = None) -> States:
        """A uint8 [row, column] array of the states in (x, y, width, height), or in the bounds."""
        return self.raster((self.bounds or (0, 0, 0, 0)) if window is None else window)

    def raster(self, window: tuple[int, int, int, int], zoom: int = 0) -> States:
        """A picture in which each pixel is a square of 2**zoom cells a side.

        `window` is (x, y, width, height) in such pixels. At zoom 0 a pixel is a cell's state.
        Further out it is 1 if its square holds any life.
        """
        view, zoom = as_view(window, zoom)
        if not self._tree.root or not view.width or not view.height:
            return np.zeros((view.height, view.width), np.uint8)
        if zoom == 0:
            return queries.raster(self._tree, view.shift(-self._x, -self._y), 0)
        return queries.centred_raster(self._centred, view, zoom)

    @cached_property
    def _centred(self) -> Quadtree:
        x, y, width, height = self.bounds or (0, 0, 1, 1)
        reach = max(-x, -y, x + width, y + height, LEAF_SIDE)
        level = (reach - 1).bit_length() + 1
        return framed(self, -(1 << level - 1), -(1 << level - 1), level)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        """The (x, y) of each live cell, in reading order."""
        left, top, _, _ = self.bounds or (0, 0, 0, 0)
        columns, rows, _ = list_cells(self)
        return ((left + x, top + y) for x, y in zip(columns.tolist(), rows.tolist(), strict=True))

    def __contains__(self, cell: tuple[int, int]) -> bool:
        return bool(self.raster((*as_cell(cell), 1, 1))[0, 0])

    def __bool__(self) -> bool:
        return bool(self._tree.root)

    def __or__(self, other: Pattern) -> Pattern:
        return self._combine(other, lambda a, b: a & ~_mask(b) | b)

    def __and__(self, other: Pattern) -> Pattern:
        return self._combine(other, lambda a, b: a & _mask(b))

    def __sub__(self, other: Pattern) -> Pattern:
        return self._combine(other, lambda a, b: a & ~_mask(b))

    def __xor__(self, other: Pattern) -> Pattern:
        return self._combine(other, lambda a, b: a & ~_mask(b) | b & ~_mask(a))

    def _combine(self, other: Pattern, merge: Merge) -> Pattern:
        if not isinstance(other, Pattern):
            return NotImplemented
        if not self.bounds or not other.bounds:
            # One full and one empty row tell whether this merge keeps the side that has cells.
            probe = (np.full((1, 1, 1), bool(side), np.uint16) for side in (self, other))
            return (self or other) if merge(*probe).any() else Pattern()
        if other._keeper:
            return other._combine(self, lambda theirs, ours: merge(ours, theirs))
        # The larger tree keeps its alignment, so only the smaller one's leaves are cut anew.
        anchor = max(self, other, key=lambda side: side._tree.nbytes)
        area = self.bounds.union(other.bounds)
        level = max(area.width, area.height, LEAF_SIDE).bit_length()
        x = area.x - (area.x - anchor._x) % (1 << level)
        y = area.y - (area.y - anchor._y) % (1 << level)
        trees = framed(self, x, y, level + 1), framed(other, x, y, level + 1)
        return from_tree(algebra.combine(*trees, merge), x, y)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        if (self.bounds, self.population) != (other.bounds, other.population):
            return False
        is_kept = self._keeper or other._keeper
        is_shared = self is other if is_kept else self._tree is other._tree
        return is_shared or not self._combine(other, np.bitwise_xor)

    def __hash__(self) -> int:
        return queries.checksum(self._tree, self._x, self._y)

    def __reduce__(self) -> tuple[Any, ...]:
        tree = self._tree
        return unpickle, (tree.leaves, tree.branches, tree.root, self._x, self._y)

    def __repr__(self) -> str:
        return f"<Pattern of {self.population} cells in {self.bounds and tuple(self.bounds)}>"

    def _repr_png_(self) -> bytes:
        from conwaylab.render.image import thumbnail_png

        return thumbnail_png(self)


def _mask(leaves: Leaves) -> Leaves:
    return occupied(leaves, axis=1)[:, None]


def unpickle(leaves: Leaves, branches: tuple[Any, ...], root: int, x: int, y: int) -> Pattern:
    """Saved pickles name this function, so its place and arguments are fixed."""
    return from_tree(quadtree.build(leaves, branches, root), x, y)


def from_tree(tree: Quadtree, x: int = 0, y: int = 0) -> Pattern:
    pattern = Pattern()
    pattern._tree, pattern._x, pattern._y = tree, x, y
    return pattern


def tree_of(pattern: Pattern) -> tuple[Quadtree, int, int]:
    """A pattern's tree and where its corner lies."""
    return pattern._tree, pattern._x, pattern._y


def keeper_of(pattern: Pattern) -> str:
    """The name of the engine that has a pattern's cells, or "" if they are only a tree."""
    return pattern._keeper


def bytes_of(pattern: Pattern) -> int:
    return pattern._nbytes


def centred_tree(pattern: Pattern) -> Quadtree:
    """The smallest tree, of level 5 or more, that is centred on (0, 0) and holds the pattern."""
    return pattern._centred


def framed(pattern: Pattern, x: int, y: int, level: int) -> Quadtree:
    """The square of side 2**level whose corner is at (x, y)."""
    return algebra.reframe(pattern._tree, x - pattern._x, y - pattern._y, level)


def changed_cells(before: Pattern, after: Pattern) -> int:
    """How many cells differ in state."""
    return before._combine(after, np.bitwise_xor).population


def moved_by(pattern: Pattern, x: int, y: int) -> Pattern:
    if pattern._keeper and not x and not y:
        return pattern
    return from_tree(pattern._tree, pattern._x + x, pattern._y + y)


def moved_to(pattern: Pattern, x: int, y: int) -> Pattern:
    """The pattern with the top left corner of its bounds at (x, y)."""
    left, top, _, _ = pattern.bounds or (0, 0, 0, 0)
    return moved_by(pattern, x - left, y - top)


def rectangle(area: Rect) -> Pattern:
    return from_tree(algebra.filled(area.width, area.height), area.x, area.y)


def from_bitmap(cells: Bitmap, x: int = 0, y: int = 0) -> Pattern:
    return from_tree(quadtree.from_bitmap(cells), x, y)


def to_bitmap(pattern: Pattern, area: Rect, planes: int) -> Bitmap:
    """The cells from `area`'s corner on, in whole bytes, so perhaps a little past its end."""
    parts = []
    for strip in bitmap.strips(area.shift(-pattern._x, -pattern._y)):
        leaves = strip.coarse(LEAF_LEVEL)
        x, y, _, _ = leaves.fine(LEAF_LEVEL)
        part = bitmap.crop(queries.leaf_bitmap(pattern._tree, leaves), strip.shift(-x, -y))
        is_whole = strip[2:] == area[2:]
        parts.append(part if is_whole else part.copy())  # a view would keep its padding
    cells = np.concatenate(parts, 2 if area.width > area.height else 1) if parts[1:] else parts[0]
    missing = planes - len(cells)
    return np.pad(cells, ((0, missing), (0, 0), (0, 0))) if missing else cells


def from_cells(x: NDArray[Any], y: NDArray[Any], states: States | None = None) -> Pattern:
    """Cells from arrays of int64 or of Python ints. A cell may repeat, but in one state only."""
    if not len(x):
        return Pattern()
    left, top = int(x.min()), int(y.min())
    if max(int(x.max()) - left, int(y.max()) - top) >= 1 << 63:
        x, y = x.astype(object), y.astype(object)
    x, y = x - left, y - top
    columns, rows, which = quadtree.group_places(x >> LEAF_LEVEL, y >> LEAF_LEVEL)
    states = np.ones(len(x), np.uint8) if states is None else states
    planes = bitmap.split_planes(states, bitmap.planes_for(int(states.max())))
    leaves = np.zeros((len(columns), len(planes), LEAF_SIDE), np.uint16)
    row, column = (y % LEAF_SIDE).astype(np.intp), (x % LEAF_SIDE).astype(np.uint16)
    for plane, bits in enumerate(planes):
        np.bitwise_or.at(leaves[:, plane], (which, row), bits << column)
    return from_tree(quadtree.from_leaves(columns, rows, leaves), left, top)


def list_cells(pattern: Pattern) -> tuple[NDArray[Any], NDArray[Any], States]:
    """x, y and state of each live cell in reading order, counted from the corner of the bounds."""
    if pattern.population > limits.LISTED_CELLS:
        raise LifeError(
            f"the pattern has {pattern.population:,} cells, too many to list: "
            "crop it to a window, or save it as .mc"
        )
    require_memory(64 * pattern.population, "listing the pattern's cells")
    tree = pattern._tree
    columns, rows, leaves = queries.placed_leaves(tree)
    which, row = np.nonzero(occupied(tree.leaves, axis=1)[leaves])
    words = np.ascontiguousarray(tree.leaves[leaves[which], :, row].T)
    states = bitmap.unpack(words[:, :, None].view(np.uint8))
    word, column = np.nonzero(states)
    x = columns[which[word]] * LEAF_SIDE + column
    y = rows[which[word]] * LEAF_SIDE + row[word]
    # Leaves come in Z order, which already runs left to right within any one row.
    order = np.argsort(y, kind="stable")
    if len(order):
        x, y = x - x.min(), y - y.min()
    return x[order], y[order], states[word, column][order]


def highest_state(pattern: Pattern) -> int:
    return pattern._highest_state


def below_state(pattern: Pattern, limit: int) -> Pattern:
    """Only the cells whose state is less than `limit`."""
    if highest_state(pattern) < limit:
        return pattern
    tree = pattern._tree
    rows = np.ascontiguousarray(tree.leaves.transpose(1, 0, 2))[..., None]
    is_kept = bitmap.unpack(rows.view(np.uint8)) < limit
    mask = np.packbits(is_kept, axis=-1, bitorder="little").view(np.uint16)
    kept = quadtree.build(tree.leaves & mask.transpose(0, 2, 1), tree.branches, tree.root)
    return from_tree(kept, pattern._x, pattern._y)


def as_array(array: ArrayLike) -> NDArray[Any]:
    try:
        return np.asarray(array)
    except ValueError:
        raise LifeError("the array's rows differ in length") from None


def as_states(array: ArrayLike) -> States:
    """A bool or integer array as uint8, without a copy if it can be helped."""
    cells = as_array(array)
    if cells.dtype.kind not in "biu" and cells.size:
        raise LifeError(f"cells must be bool or integer, not {cells.dtype}")
    if cells.size and not 0 <= cells.min() <= cells.max() <= 255:
        wrong = cells.min() if cells.min() < 0 else cells.max()
        raise LifeError(f"cell state {wrong} is out of range")
    return cells.astype(np.uint8, copy=False)


def as_cell(cell: Any) -> tuple[int, int]:
    return pair(cell, "a cell's position", None, limits.PLACE_DIGITS)


def as_rect(window: Any) -> Rect:
    try:
        x, y, width, height = window
    except (TypeError, ValueError):
        raise LifeError(f"a window is (x, y, width, height), not {quoted(window)}") from None
    size = pair((width, height), "a window's size", 0, limits.PLACE_DIGITS)
    return Rect(*pair((x, y), "a window's corner", None, limits.PLACE_DIGITS), *size)


def as_view(window: Any, zoom: int) -> tuple[Rect, int]:
    """The arguments of `raster`, checked."""
    view = as_rect(window)
    if max(view.width, 1) * max(view.height, 1) > limits.ARRAY_CELLS:
        raise LifeError(
            f"{view.width}x{view.height} cells are too many for an array: "
            "ask for a window, or save the pattern as .mc"
        )
    require_memory(3 * view.width * view.height, f"an array of {view.width}x{view.height} cells")
    return view, min(whole(zoom, "zoom", 0), limits.TREE_DEPTH)

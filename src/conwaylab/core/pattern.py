"""Pattern: positioned cells, which remember the rule that they came from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conwaylab.core import bitmap, copies, listing, merges
from conwaylab.core.arguments import (
    are_positions,
    as_cell,
    as_flag,
    as_rect,
    as_states,
    as_view,
    converted,
)
from conwaylab.core.bitmap import Bitmap, Rect, States
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.listing import Listing
from conwaylab.core.merges import Merge
from conwaylab.core.numbers import as_length, whole
from conwaylab.core.rule_tag import RuleTag, joined
from conwaylab.core.tree import algebra, quadtree, queries
from conwaylab.core.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Leaves, Quadtree

if TYPE_CHECKING:
    from conwaylab.core.rule import Rule

CellSet = Set[tuple[int, int]]

_LARGEST_LISTED_ARRAY = 1 << 16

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

    `Pattern([(0, 0), (1, 0)])` makes one from positions. `|`, `&`, `^`, `-` and `<=` work as for
    sets, and take a set of positions on either side. Where both sides have a cell, `|` keeps the
    right one's state and `&` the left one's.
    """

    # Patterns that differ only in their tag share one __dict__, and so all that is cached in it.
    __slots__ = ("__dict__", "__weakref__", "_tag", "_untagged")
    _tag: RuleTag | None
    _untagged: Pattern  # it is set only if there is a tag

    # Either form gives the other on demand. Its corner is at (_x, _y), which makes a shift free.
    _form: Quadtree | Listing = quadtree.EMPTY
    _x = 0
    _y = 0
    # A subclass may leave its cells with the engine of this name, and make a tree only on demand.
    _keeper = ""

    def __init__(self, cells: Iterable[tuple[int, int]] = ()) -> None:
        if isinstance(cells, str | bytes) or not np.iterable(cells):
            raise LifeError("Pattern takes (x, y) pairs: for a name or text, use pattern()")
        self._tag = None
        if places := [as_cell(cell) for cell in cells]:
            made = from_places(places)
            self._form, self._x, self._y = made._form, made._x, made._y

    @staticmethod
    def from_numpy(array: ArrayLike) -> Pattern:
        """The cells of a [row, column] array of states, with its corner at (0, 0)."""
        states = as_states(array)
        if states.ndim != 2:
            raise LifeError(f"a pattern needs an array with 2 axes, not {states.ndim}")
        if states.size <= _LARGEST_LISTED_ARRAY and np.count_nonzero(states) <= listing.MOST_CELLS:
            return from_listing(listing.from_array(states))
        return from_bitmap(bitmap.pack(states))

    @property
    def _tree(self) -> Quadtree:
        return self._form.tree if isinstance(self._form, Listing) else self._form

    @cached_property
    def _listing(self) -> Listing | None:
        """None for a pattern that is empty or large."""
        form = self._form
        if isinstance(form, Quadtree):
            return listing.from_tree(form)
        return form

    @property
    def rule(self) -> str | None:
        """The rule that it came from, which is the default wherever a rule is needed.

        It is None for bare cells, and where patterns of different rules were combined.
        """
        tag = self._tag
        return tag.rule.public_name if tag and len(tag.rules) == 1 else None

    @property
    def _marked_rule(self) -> Rule | None:
        return self._tag.marked_rule if self._tag else None

    @property
    def population(self) -> int:
        """The number of cells in any state but 0, less the dead ones that are only marked."""
        marked = self._marked_rule
        return population_under(self, marked) if marked else self._cell_count

    @cached_property
    def _cell_count(self) -> int:
        return len(self._listing.keys) if self._listing else queries.population(self._tree)

    @cached_property
    def bounds(self) -> Rect | None:
        """(x, y, width, height) of the cells in any state but 0, or None if there are none."""
        if isinstance(self._form, Listing):
            return Rect(self._x, self._y, *self._form.bounds[2:])
        area = self._listing.bounds if self._listing else queries.bounds(self._tree)
        return area and area.shift(self._x, self._y)

    @property
    def _highest_state(self) -> int:
        form = self._form
        return form.highest_state if isinstance(form, Listing) else queries.highest_state(form)

    @property
    def _nbytes(self) -> int:
        """A small pattern may come to have both forms, which are of about one size."""
        return 2 * self._listing.nbytes if self._listing else self._tree.nbytes

    def shift(self, x: int, y: int) -> Pattern:
        """The pattern moved right by x and down by y."""
        return tagged(moved_by(self, whole(x, "x"), whole(y, "y")), self._tag)

    def transform(self, name: str) -> Pattern:
        """The pattern turned or mirrored, with the top left corner of its bounds kept in place.

        The names are identity, rotate-90, rotate-180, rotate-270 (clockwise), flip-x (left for
        right), flip-y, transpose and anti-transpose.
        """
        if not isinstance(name, str) or name not in TRANSFORMS:
            raise LifeError(f"unknown transform {quoted(name)}: use {', '.join(TRANSFORMS)}")
        if not self.bounds:
            return self
        if self._listing:
            turned = _placed(self._listing.turned(*TRANSFORMS[name]), *self.bounds[:2])
        else:
            mirrored = from_tree(algebra.mirror(self._tree, *TRANSFORMS[name]))
            turned = moved_to(mirrored, self.bounds.x, self.bounds.y)
        return tagged(turned, self._tag)

    def crop(self, window: tuple[int, int, int, int]) -> Pattern:
        """The cells inside (x, y, width, height), where they are."""
        shared = self.bounds and self.bounds.overlap(as_rect(window))
        if shared == self.bounds:
            return self
        if not shared or not self.bounds:
            return tagged(Pattern(), self._tag)
        if cells := self._listing:
            x, y, _, _ = self.bounds
            kept = cells.inside(shared.shift(-x, -y))
            inside = from_listing(listing.from_keys(cells.keys[kept], cells.states[kept]), x, y)
            return tagged(inside, self._tag)
        return self & rectangle(shared)

    def find(self, other: Pattern | CellSet, orientations: bool = True) -> list[Pattern]:
        """Each copy of the other that no further live cell touches, where it is, in reading order.

        With `orientations`, the turns and mirror images that make no difference to the rule count
        too. Markings are ignored.
        """
        found, tag = self._copies(other, Pattern(), orientations)
        return [tagged(each, tag) for each in copies.listed(found)]

    def replace(
        self, old: Pattern | CellSet, new: Pattern | CellSet, orientations: bool = True
    ) -> Pattern:
        """The pattern with `new` for each copy of `old` that `find` would give, however many.

        Each goes where it lies beside `old` as given, turned as that copy is.
        """
        found, tag = self._copies(old, new, orientations)
        kept, given = untagged(self), Pattern()
        for each in found:
            kept, given = kept - each.cells_of(each.old), given | each.cells_of(each.new)
        return tagged(kept | given, tag)

    def _copies(
        self, old: Pattern | CellSet, new: Pattern | CellSet, orientations: bool
    ) -> tuple[list[copies.Copies], RuleTag | None]:
        """Return the copies, and this pattern's tag or else the one that `old` and `new` share."""
        old, new = (copies.require_small(as_pattern(shape)) for shape in (old, new))
        tag = self._tag or joined([old._tag, new._tag])
        turns: list[Callable[[Pattern], Pattern]]
        if tag:
            turns = [turn.pattern for turn in tag.turns]
            new = cells_under(new, tag.marked_rule or tag.rules[0])
        else:
            turns = [partial(turned_about_origin, name=name) for name in TRANSFORMS]
        turns = turns if as_flag(orientations, "orientations") else turns[:1]
        sought = tagged(old, old._tag or tag)._living
        swaps = ((turn(sought), turn(untagged(new))) for turn in turns)
        return copies.find_copies(self._living, swaps), tag

    @property
    def _living(self) -> Pattern:
        """The cells without their tag or any markings."""
        marked = self._marked_rule
        return living_cells(untagged(self), marked) if marked else untagged(self)

    def _matched(self, work: Callable[..., tuple[Quadtree, int]], shape: Pattern) -> Pattern:
        """What a function of `tree.matching` makes of these cells."""
        tree, margin = work(self._tree, list_cells(shape))
        return from_tree(tree, self._x - margin, self._y - margin)

    def to_numpy(self, window: tuple[int, int, int, int] | None = None) -> States:
        """A uint8 [row, column] array of the states in (x, y, width, height), or in the bounds."""
        return self.raster((self.bounds or (0, 0, 0, 0)) if window is None else window)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return converted(self.to_numpy(), dtype, copy)

    def raster(self, window: tuple[int, int, int, int], zoom: int = 0) -> States:
        """A picture in which each pixel is a square of 2**zoom cells a side.

        `window` is (x, y, width, height) in such pixels. At zoom 0 a pixel is a cell's state.
        Further out it is 1 if its square holds any life.
        """
        view, zoom = as_view(window, zoom)
        if not untagged(self) or not view.width or not view.height:
            return np.zeros((view.height, view.width), np.uint8)
        if zoom == 0 and self._listing:
            seen, states = self.crop(view), np.zeros((view.height, view.width), np.uint8)
            if seen.bounds and (cells := seen._listing):
                states[seen.bounds.within(view)][cells.y, cells.x] = cells.states
            return states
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
        if self._marked_rule:
            return iter(self._living)
        left, top, _, _ = self.bounds or (0, 0, 0, 0)
        if self._listing:
            return iter(self._listing.places(left, top))
        columns, rows, _ = list_cells(self)
        return ((left + x, top + y) for x, y in zip(columns.tolist(), rows.tolist(), strict=True))

    def __contains__(self, cell: tuple[int, int]) -> bool:
        (state,), marked = self._states_at([as_cell(cell)]), self._marked_rule
        return marked.is_live(state) if marked else bool(state)

    def _states_at(self, cells: Sequence[tuple[int, int]]) -> list[int]:
        form, left, top = self._form, self._x, self._y
        if isinstance(form, Listing):
            return [form.state_at(x - left, y - top) for x, y in cells]
        return queries.states_at(form, left, top, cells)

    def __len__(self) -> int:
        return as_length(self.population)

    def __bool__(self) -> bool:
        if self._marked_rule:
            return self.population > 0
        return isinstance(self._form, Listing) or bool(self._form.root)

    def __or__(self, other: Pattern | CellSet) -> Pattern:
        return self._operate(other, merges.UNION)

    def __and__(self, other: Pattern | CellSet) -> Pattern:
        return self._operate(other, merges.OVERLAP)

    def __sub__(self, other: Pattern | CellSet) -> Pattern:
        return self._operate(other, merges.DIFFERENCE)

    def __xor__(self, other: Pattern | CellSet) -> Pattern:
        return self._operate(other, merges.EITHER)

    def __ror__(self, other: CellSet) -> Pattern:
        return self._operate(other, merges.UNION.swapped())

    def __rand__(self, other: CellSet) -> Pattern:
        return self._operate(other, merges.OVERLAP.swapped())

    def __rsub__(self, other: CellSet) -> Pattern:
        return self._operate(other, merges.DIFFERENCE.swapped())

    def __rxor__(self, other: CellSet) -> Pattern:
        return self._operate(other, merges.EITHER.swapped())

    def _operate(self, other: Pattern | CellSet, merge: Merge) -> Pattern:
        if not isinstance(other, Pattern):
            if not isinstance(other, Set):
                return NotImplemented
            other = Pattern(other)
        tag = self._tag if self._tag == other._tag else joined([self._tag, other._tag])
        return tagged(untagged(self)._combine(untagged(other), merge), tag)

    def __le__(self, other: Pattern | CellSet) -> bool:
        return self._compare(other, _is_subset)

    def __lt__(self, other: Pattern | CellSet) -> bool:
        return self._compare(other, _is_proper_subset)

    def __ge__(self, other: Pattern | CellSet) -> bool:
        return self._compare(other, lambda ours, theirs: _is_subset(theirs, ours))

    def __gt__(self, other: Pattern | CellSet) -> bool:
        return self._compare(other, lambda ours, theirs: _is_proper_subset(theirs, ours))

    def __eq__(self, other: object) -> bool:
        try:
            return self._compare(other, _are_equal)
        except LifeError:
            if isinstance(other, Set):  # it holds something other than positions
                return False
            raise

    def _compare(self, other: object, holds: Callable[[Pattern, Pattern], bool]) -> bool:
        """A set has no states, so it is compared with the positions that iteration gives."""
        if isinstance(other, Pattern):
            return holds(untagged(self), untagged(other))
        if isinstance(other, Set):
            return holds(restated(self._living, [0, *[1] * 255]), Pattern(other))
        return NotImplemented  # type: ignore[no-any-return]

    def _combine(self, other: Pattern, merge: Merge) -> Pattern:
        if not self.bounds or not other.bounds:
            is_kept = merge.keeps_left if self else merge.keeps_right
            return (self or other) if is_kept else Pattern()
        if other._keeper:
            return other._combine(self, merge.swapped())
        area, (x, y, _, _) = self.bounds.union(other.bounds), self.bounds
        if self._listing and other._listing and max(area[2:]) <= listing.LONGEST_SIDE:
            dx, dy = other.bounds.x - x, other.bounds.y - y
            cells = listing.combine(self._listing, other._listing, dx, dy, merge.states)
            return from_listing(cells, x, y)
        # The larger tree keeps its alignment, so only the smaller one's leaves are cut anew.
        anchor = max(self, other, key=lambda side: side._tree.nbytes)
        level = max(area.width, area.height, LEAF_SIDE).bit_length()
        x = area.x - (area.x - anchor._x) % (1 << level)
        y = area.y - (area.y - anchor._y) % (1 << level)
        trees = framed(self, x, y, level + 1), framed(other, x, y, level + 1)
        return from_tree(algebra.combine(*trees, merge.leaves), x, y)

    def __hash__(self) -> int:
        if self._listing and self.bounds:
            return self._listing.checksum(*self.bounds[:2])
        return queries.checksum(self._tree, self._x, self._y)

    def __reduce__(self) -> tuple[Any, ...]:
        tree = self._tree
        cells = tree.leaves, tree.branches, tree.root, self._x, self._y
        return unpickle, (*cells, *(self._tag or ()))

    def __repr__(self) -> str:
        return f"<Pattern of {self.population} cells in {self.bounds and tuple(self.bounds)}>"

    def _repr_png_(self) -> bytes:
        from conwaylab.render.image import thumbnail_png

        return thumbnail_png(self, self._tag.rule if self._tag and self.rule else None)


def _are_equal(first: Pattern, second: Pattern) -> bool:
    if (first.bounds, first._cell_count) != (second.bounds, second._cell_count):
        return False
    if (ours := first._listing) and (theirs := second._listing):
        is_alike = ours.states.tobytes() == theirs.states.tobytes()
        return is_alike and ours.keys.tobytes() == theirs.keys.tobytes()
    is_kept = first._keeper or second._keeper
    is_shared = first is second if is_kept else first._tree is second._tree
    return is_shared or not first._combine(second, merges.CHANGES)


def _is_subset(part: Pattern, whole: Pattern) -> bool:
    """Whether `whole` has every cell of `part`, in the same state."""
    return part._cell_count <= whole._cell_count and _are_equal(whole & part, part)


def _is_proper_subset(part: Pattern, whole: Pattern) -> bool:
    return part._cell_count < whole._cell_count and _is_subset(part, whole)


def as_pattern(cells: Any) -> Pattern:
    if isinstance(cells, Pattern):
        return cells
    if not are_positions(cells):
        raise LifeError(f"expected a Pattern or (x, y) pairs, not {type(cells).__name__}")
    return Pattern(cells)


def unpickle(
    leaves: Leaves,
    branches: tuple[Any, ...],
    root: int,
    x: int,
    y: int,
    rules: tuple[Rule, ...] = (),
    is_odd: bool = False,
) -> Pattern:
    """Saved pickles name this function, so its place and arguments are fixed.

    Version 1 has only the cells, and version 2 adds the fields of their tag.
    """
    cells = from_tree(quadtree.build(leaves, branches, root), x, y)
    return tagged(cells, RuleTag(rules, is_odd) if rules else None)


def tag_of(pattern: Pattern) -> RuleTag | None:
    return pattern._tag


def tagged(pattern: Pattern, tag: RuleTag | None) -> Pattern:
    """Return the same cells with this tag, or with none. Nothing is copied."""
    if pattern._tag is tag:
        return pattern
    original = untagged(pattern)
    if not tag:
        return original
    twin = object.__new__(type(original))
    twin.__dict__, twin._tag, twin._untagged = original.__dict__, tag, original
    return twin


def untagged(pattern: Pattern) -> Pattern:
    return pattern._untagged if pattern._tag else pattern


def cells_under(pattern: Pattern, rule: Rule) -> Pattern:
    """Take a user's pattern in: drop its tag, and any markings that the rule has no states for."""
    marked = pattern._marked_rule
    return pattern._living if marked and marked.loses_markings_under(rule) else untagged(pattern)


def living_cells(cells: Pattern, rule: Rule) -> Pattern:
    """Drop any markings, which leaves the living cells in state 1."""
    if not rule.has_markings:
        return cells
    return restated(cells, [rule.is_live(state) for state in range(rule.states)])


def population_under(cells: Pattern, rule: Rule) -> int:
    """Count the cells in any state but 0, less the dead ones that are only marked."""
    if not rule.has_markings:
        return cells._cell_count
    if small := cells._listing:
        return sum(map(rule.is_live, small.states.tolist()))
    return queries.count_in_states(cells._tree, filter(rule.is_live, range(rule.states)))


def from_tree(tree: Quadtree, x: int = 0, y: int = 0) -> Pattern:
    return _placed(tree, x, y)


def from_listing(cells: Listing | None, x: int = 0, y: int = 0) -> Pattern:
    """The cells' bounds count from (x, y)."""
    if not cells:
        return _placed(quadtree.EMPTY, 0, 0)
    form = cells if len(cells.keys) <= listing.MOST_CELLS else cells.tree
    return _placed(form, x + cells.bounds.x, y + cells.bounds.y)


def _placed(form: Quadtree | Listing, x: int, y: int) -> Pattern:
    pattern = Pattern.__new__(Pattern)
    pattern._form, pattern._x, pattern._y, pattern._tag = form, x, y, None
    return pattern


def from_places(places: list[tuple[int, int]], state: int = 1) -> Pattern:
    """One or more cells, which may repeat."""
    if len(places) <= listing.MOST_CELLS:
        columns, rows = zip(*places, strict=True)
        left, top = min(columns), min(rows)
        if max(max(columns) - left, max(rows) - top) < listing.LONGEST_SIDE:
            keys = np.array(sorted({y - top << 32 | x - left for x, y in places}), np.int64)
            states = np.full(len(keys), state, np.uint8)
            return from_listing(listing.from_keys(keys, states), left, top)
    x, y = np.array(places, object).T
    return from_cells(x, y, np.full(len(x), state, np.uint8))


def listing_of(pattern: Pattern) -> Listing | None:
    """The cells of a pattern that is small and not empty."""
    return pattern._listing


def states_at(pattern: Pattern, cells: Sequence[tuple[int, int]]) -> list[int]:
    return pattern._states_at(cells)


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
    return before._combine(after, merges.CHANGES).population


def moved_by(pattern: Pattern, x: int, y: int) -> Pattern:
    if not x and not y:
        return pattern
    moved = _placed(pattern._form, pattern._x + x, pattern._y + y)
    vars(moved)["_listing"] = pattern._listing  # so that a tree is listed once for all its copies
    return moved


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
    if (extent := max(int(x.max()) - left, int(y.max()) - top)) >= 1 << 63:
        x, y = x.astype(object), y.astype(object)
    x, y, states = x - left, y - top, np.ones(len(x), np.uint8) if states is None else states
    if len(x) <= listing.MOST_CELLS and extent < listing.LONGEST_SIDE:
        keys, firsts = np.unique(y.astype(np.int64) << 32 | x.astype(np.int64), return_index=True)
        return from_listing(listing.from_keys(keys, states[firsts]), left, top)
    return from_tree(quadtree.from_cells(x, y, states), left, top)


def list_cells(pattern: Pattern) -> queries.CellList:
    """x, y and state of each live cell in reading order, counted from the corner of the bounds."""
    x, y, states = queries.cells(pattern._tree)
    return (x - x.min(), y - y[0], states) if len(x) else (x, y, states)


def placed_cells(pattern: Pattern) -> tuple[NDArray[Any], NDArray[Any]]:
    """x and y of each live cell in reading order, as int64 if that leaves them room to move."""
    left, top, width, height = pattern.bounds or (0, 0, 0, 0)
    x, y = (small.x, small.y) if (small := pattern._listing) else list_cells(pattern)[:2]
    kind = object if abs(left) + abs(top) + width + height >> 60 else np.int64
    return x.astype(kind) + left, y.astype(kind) + top


def turned_about_origin(pattern: Pattern, name: str) -> Pattern:
    """As `transform`, but it is the cell (0, 0) that keeps its place."""
    (transpose, flip_x, flip_y), (x, y, w, h) = TRANSFORMS[name], pattern.bounds or (0, 0, 0, 0)
    x, y, w, h = (y, x, h, w) if transpose else (x, y, w, h)
    return moved_to(pattern.transform(name), 1 - x - w if flip_x else x, 1 - y - h if flip_y else y)


def highest_state(pattern: Pattern) -> int:
    return pattern._highest_state


def restated(pattern: Pattern, states: Sequence[int]) -> Pattern:
    """The cells with each state n made `states[n]`, or 0 where the list is too short."""
    if list(states[: (count := highest_state(pattern) + 1)]) == list(range(count)):
        return pattern
    tree = algebra.restated(
        pattern._tree, np.array([*states, *[0] * (256 - len(states))], np.uint8)
    )
    return from_tree(tree, pattern._x, pattern._y)


def displacement(before: Pattern, after: Pattern) -> tuple[int, int] | None:
    """The shift that turns one pattern into the other, if there is one."""
    old, new = before.bounds or (0, 0), after.bounds or (0, 0)
    moved = new[0] - old[0], new[1] - old[1]
    return moved if before.shift(*moved) == after else None

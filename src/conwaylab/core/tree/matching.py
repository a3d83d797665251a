"""Finding a shape in a quadtree, and stamping one wherever a quadtree has a cell.

Both give each cell an answer that depends only on a small square to its right and below. So a node
at least that large needs only the window of itself and three neighbours, and each distinct window
is worked out once, however often the tree repeats it.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Rect
from conwaylab.core.memory import require_memory
from conwaylab.core.tree import algebra, quadtree, queries
from conwaylab.core.tree.quadtree import EMPTY, LEAF_LEVEL, Quadtree
from conwaylab.core.tree.queries import CellList

_DEEPEST_LISTED = 30  # so that a cell's place fits one key
_FEW_CELLS = 4096

Cornered = tuple[Quadtree, int]  # and how far its corner lies up and left of the given tree's


def corners_of(tree: Quadtree, shape: CellList) -> Cornered:
    """A cell at the corner of each copy of the shape that no other live cell touches."""
    x, y, _ = shape
    near = {
        (column + dx, row + dy)
        for column, row in zip(x.tolist(), y.tolist(), strict=True)
        for dx in range(3)
        for dy in range(3)
    }
    moat = sorted(near - set(zip((x + 1).tolist(), (y + 1).tolist(), strict=True)))
    wanted = np.concatenate([np.stack([x + 1, y + 1, shape[2]], 1), np.pad(moat, ((0, 0), (0, 1)))])
    found, margin = _mapped(tree, int(wanted[:, :2].max()) + 1, partial(_matches, wanted))
    return found, margin - 1


def stamped(tree: Quadtree, shape: CellList) -> Cornered:
    """A copy of the shape with its corner at each cell."""
    last = int(max(shape[0].max(), shape[1].max()))
    copies, margin = _mapped(tree, last + 1, partial(_copies, shape, last))
    return copies, margin - last


def _matches(wanted: NDArray[np.int64], cells: CellList) -> CellList:
    """`wanted` has rows of x, y and state, of which the first is alive."""
    x, y, states = cells
    stride = int(x.max()) + 2 * int(wanted[:, 0].max()) + 1
    keys, steps = (
        y * stride + x,
        (wanted[:, 1] - wanted[0, 1]) * stride + wanted[:, 0] - wanted[0, 0],
    )
    chosen = np.arange(len(keys))
    for step, state in zip(steps.tolist(), wanted[:, 2].tolist(), strict=True):
        sought = keys[chosen] + step
        places = np.minimum(keys.searchsorted(sought), len(keys) - 1)
        chosen = chosen[states[places] * (keys[places] == sought) == state]
        if not len(chosen):
            break
    return x[chosen] - wanted[0, 0], y[chosen] - wanted[0, 1], np.ones(len(chosen), np.uint8)


def _copies(shape: CellList, back: int, cells: CellList) -> CellList:
    """Where copies overlap, the first has its way."""
    require_memory(96 * len(cells[0]) * len(shape[0]), "placing so many copies")
    x, y = ((cells[axis][:, None] + shape[axis]).ravel() for axis in (0, 1))
    _, firsts = np.unique(y * (int(x.max()) + 1) + x, return_index=True)
    return x[firsts] - back, y[firsts] - back, shape[2][firsts % len(shape[2])]


def _mapped(tree: Quadtree, reach: int, answer: Callable[[CellList], CellList]) -> Cornered:
    """`answer` gives each place a state from the square of side `reach` with its corner there."""
    if not tree.root:
        return EMPTY, 0
    population, is_listable = queries.population(tree), tree.level <= _DEEPEST_LISTED
    if not is_listable or population > _FEW_CELLS:
        level = max((reach - 1).bit_length(), LEAF_LEVEL)
        tree = quadtree.lifted(tree, level)
        # Answers may lie before the first cell, so the tree goes in the last quarter of a new one.
        outer = np.array([[0, 0, 0, 0], [0, 0, 0, tree.root]], np.uint32)
        roomy = Quadtree(tree.leaves, (*tree.branches, outer), 1)
        windows, above = algebra.windows(roomy, 0, 0, roomy.level, level)
        row = quadtree.side_by_side(roomy, level, windows)
        if not is_listable or queries.population(row) < population:
            return _by_windows(row, level, len(windows), above, answer), 1 << tree.level
    x, y, states = answer(queries.cells(tree))
    return quadtree.from_cells(x + reach, y + reach, states) if len(x) else EMPTY, reach


def _by_windows(
    row: Quadtree,
    level: int,
    count: int,
    above: list[quadtree.Nodes],
    answer: Callable[[CellList], CellList],
) -> Quadtree:
    """The answers in the first node of each window of the row, under the tables `above`."""
    x, y, states = answer(queries.cells(row))
    kept = (x >> level & 1 == 0) & (y >> level == 0) & (x >= 0)
    if not kept.any():
        return EMPTY
    answers = quadtree.lifted(quadtree.from_cells(x[kept], y[kept], states[kept]), level)
    nodes = queries.node_grid(answers, level, Rect(0, 0, 2 * count, 1))[0, ::2]
    tables = [*answers.branches[: level - LEAF_LEVEL], nodes[above[0]], *above[1:]]
    return quadtree.build(answers.leaves, tables, 0)

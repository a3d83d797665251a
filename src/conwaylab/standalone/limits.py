"""Refuses the rules and the patterns that a standalone page cannot play."""

import numpy as np

from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.messages import with_advice
from conwaylab.core.operations.conversions import tree_of
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.core.tree import queries
from conwaylab.core.tree.quadtree import LEAF_SIDE
from conwaylab.core.validation.numbers import format_number
from conwaylab.standalone.layout import MAX_MEMORY_BYTES, TILE_HEIGHT, TILE_WIDTH, buffer_bytes
from conwaylab.standalone.rule_trees import tree_of_rule

MAX_CELLS = 1 << 24
MAX_SIDE = 10**12  # JavaScript's numbers must hold the position of each pixel exactly.
_MAX_STARTING_BYTES = MAX_MEMORY_BYTES // 4  # This leaves the pattern room to grow.
_LEAVES_PER_TILE = TILE_WIDTH * TILE_HEIGHT // LEAF_SIDE**2


def require_playable_rule(rule: Rule, board: Board | None) -> None:
    """Raise a LifeError unless a page can step this rule on this board, whatever the cells."""
    if cause := _why_unplayable(rule, board):
        message = with_advice(
            f"a web page cannot play {rule}, because {cause}",
            python="make a GIF with animate()",
            command="make a GIF instead, with -o FILE.gif",
            page="download a GIF instead",
        )
        raise LifeError(message)


def _why_unplayable(rule: Rule, board: Board | None) -> str:
    """Return the reason that a page cannot step a rule, or "" if it can."""
    if rule.fills_space and board and board.is_finite:
        tile_count = -(-board.width // TILE_WIDTH) * -(-board.height // TILE_HEIGHT)
        if board.width * board.height > MAX_CELLS or tile_count > _max_tiles(rule):
            return f"it would fill the {board.describe()}, which is too large"
    if rule.logic:
        return ""
    if not rule.lookup:
        return "it has a long range" if rule.radius > 1 else "it is not a rule over 3x3 cells"
    try:
        tree_of_rule(rule)
    except LifeError as error:
        return str(error)
    return ""


def require_playable_cells(document: Document) -> None:
    """Raise a LifeError if the document's cells are too many or too spread out for a page."""
    if cause := _why_too_large(document.pattern, document.rule):
        message = with_advice(
            f"the pattern is too large for a web page, because {cause}",
            python="save a part from pattern.crop(), or make a GIF with animate()",
            command="publish a part with --window X,Y,W,H, or make a GIF",
            page="copy a part into an empty world, or download a GIF",
        )
        raise LifeError(message)


def _why_too_large(pattern: Pattern, rule: Rule) -> str:
    """Return the reason that a pattern is too large for a page, or "" if it is not."""
    if not pattern.bounds:
        return ""
    if pattern.population > MAX_CELLS:
        return f"it has {format_number(pattern.population)} cells, and the limit is {MAX_CELLS:,}"
    if max(pattern.bounds.width, pattern.bounds.height) > MAX_SIDE:
        return "it is over 10^12 cells across"
    if _needs_more_tiles(pattern, _max_tiles(rule)):
        return f"its cells are so spread out that they need over {_MAX_STARTING_BYTES >> 20} MB"
    return ""


def _max_tiles(rule: Rule) -> int:
    return _MAX_STARTING_BYTES // (2 * buffer_bytes(rule))


def _needs_more_tiles(pattern: Pattern, limit: int) -> bool:
    """Return whether the tiles that have cells, and their neighbours, are more than `limit`.

    The tiles are laid from the corner of the pattern's quadtree, so the page's count may differ a
    little.
    """
    tree, _, _ = tree_of(pattern)
    if queries.leaf_count(tree) > limit * _LEAVES_PER_TILE:
        return True
    columns, rows, _ = queries.leaf_positions(tree)
    # Each tile's column and row are one complex number, which NumPy can sort quickly.
    across = (columns - columns.min()).astype(np.int64) * LEAF_SIDE // TILE_WIDTH
    down = (rows - rows.min()).astype(np.int64) * LEAF_SIDE // TILE_HEIGHT
    occupied = np.unique(across + 1j * down)
    if len(occupied) > limit:
        return True
    neighbours = [complex(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    return len(np.unique(np.add.outer(occupied, neighbours))) > limit

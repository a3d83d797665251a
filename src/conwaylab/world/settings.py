"""From what a user asks for to a rule, a board and cells that suit each other."""

import math
import os
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from conwaylab.core import limits
from conwaylab.core.arguments import as_flag
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board, as_edges, make_board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, LifeWarning, as_text, quoted
from conwaylab.core.numbers import pair, parse_bytes, parse_density, real, whole
from conwaylab.core.pattern import Pattern, highest_state, moved_to
from conwaylab.core.rule import Rule
from conwaylab.core.soup import Soup
from conwaylab.engines.protocol import Setup
from conwaylab.rules.registry import parse_rule_and_board

Pair = tuple[int, int]


def with_settings(
    document: Document, rule: str | Rule | None, size: Pair | None, edges: str | None
) -> Document:
    """The document with its rule and board replaced as far as they are given. Cells stay put."""
    board = document.board
    if rule is not None:
        parsed, suffix = parse_rule_and_board(rule)
        document, board = replace(document, rule=parsed), suffix or board
    edges = as_edges(edges)
    if size is not None:
        size = pair(size, "a board's size", 1)
    if edges == "open":
        if size:
            raise LifeError("the open plane has no size: leave out the size, or choose other edges")
        return replace(document, board=None)
    if board and edges in (None, board.edges):
        board = board.resized(*size) if size else board
    elif size:
        board = make_board(size, edges or "dead")
    elif board and edges:
        board = make_board((board.width, board.height), edges)
    elif edges:
        raise LifeError(f"a board with {edges} edges needs a size")
    return replace(document, board=board)


def refitted(before: Document, after: Document) -> Document:
    """`after`, with its cells centred if they have come onto a board of another size."""
    old, new, bounds = before.board, after.board, after.pattern.bounds
    if not new or not bounds or (old and (old.width, old.height) == (new.width, new.height)):
        return after
    if after.is_placed and new.holds(bounds):
        return after
    if old and old.is_finite and new.holds(Rect(0, 0, old.width, old.height)):
        return replace(after, pattern=after.pattern.shift(*new.centre(old.width, old.height)))
    return replace(after, pattern=centred(after.pattern, new))


def centred(pattern: Pattern, board: Board) -> Pattern:
    _, _, width, height = pattern.bounds or (0, 0, 0, 0)
    return moved_to(pattern, *board.centre(width, height))


def centred_soup(size: Pair, density: object, seed: int, board: Board | None) -> Soup:
    """A random rectangle, centred if there is a board."""
    width, height = pair(size, "a random region's size", 1)
    x, y = board.centre(width, height) if board else (0, 0)
    if board and not board.holds(Rect(x, y, width, height)):
        raise LifeError(f"a {width}x{height} region does not fit on the {board.describe()}")
    return soup_in(Rect(x, y, width, height), density, seed)


def soup_in(area: Rect, density: object, seed: int) -> Soup:
    return Soup(area, parse_density(density), whole(seed, "seed", 0))


def random_seed() -> int:
    return int.from_bytes(os.urandom(4))


def random_comment(density: object, seed: int) -> str:
    return f"Random cells: density {density}, seed {seed}"


def require_fit(pattern: Pattern, rule: Rule, board: Board | None) -> None:
    require_state(highest_state(pattern), rule)
    if board:
        board.require(pattern.bounds)


def require_state(state: int, rule: Rule) -> None:
    if state >= rule.states:
        raise LifeError(f"cell state {state} is not allowed in the {rule.states}-state rule {rule}")


def doubt_pairs(cells: object, remedy: str, stacklevel: int) -> None:
    """Positions look like an array of two columns, which is what they are taken for."""
    if not isinstance(cells, list | tuple | set | frozenset) or not cells:
        return
    if all(isinstance(row, tuple) and len(row) == 2 and np.isscalar(row[0]) for row in cells):
        advice = f"for cells at these (x, y), write {remedy}"
        if isinstance(cells, set | frozenset):
            raise LifeError(f"a set is not an array: {advice}")
        message = f"the pairs are read as the rows of a 2x{len(cells)} board: {advice}"
        warnings.warn(f"{message}, and for a board use lists", LifeWarning, stacklevel=stacklevel)


def stepped_rule(rule: Rule, complement: bool | None) -> Rule:
    """The rule that gives the true cells or, as by default, Golly's complemented ones."""
    if complement is None or as_flag(complement, "complement"):
        return rule
    return rule.uncomplemented or rule


def warn_of_complement(rule: Rule, stacklevel: int) -> None:
    remedy = "write complement=False for the true cells, or complement=True to keep this"
    warnings.warn(f"{complement_notice(rule)}: {remedy}", LifeWarning, stacklevel=stacklevel)


def complement_notice(rule: Rule) -> str:
    which = "odd generations are" if rule.phases > 1 else "every generation is"
    return f"{rule} has B0, so as in Golly {which} held complemented"


def as_timeout(timeout: float | None) -> float:
    """Seconds, which are infinite for None."""
    seconds = math.inf if timeout is None else real(timeout)
    if not seconds >= 0:
        raise LifeError(f"timeout must be 0 or more seconds, not {quoted(timeout)}")
    return seconds


def as_comments(comments: Any) -> list[str]:
    if isinstance(comments, str):
        return comments.splitlines()
    if isinstance(comments, bytes) or not np.iterable(comments):
        raise LifeError(f"comments must be text or a list of lines, not {quoted(comments)}")
    return [as_text(line, "a comment") for line in comments]


def engine_setup(document: Document, threads: int | None, memory: int | str | None) -> Setup:
    return Setup(
        document.rule,
        document.board,
        None if threads is None else min(whole(threads, "threads", 1), limits.THREADS),
        None if memory is None else max(parse_bytes(memory), 1),
    )

"""From what a user asks for to a rule, a board and cells that suit each other."""

import math
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from conwaylab.core import limits
from conwaylab.core.b0 import with_rule
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board, as_edges, make_board
from conwaylab.core.document import Document, without_markings
from conwaylab.core.errors import LifeError, as_text, quoted
from conwaylab.core.operations.patterns import highest_state, shift_to
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import Pattern, cells_for_rule, tag_of
from conwaylab.core.rule import Rule
from conwaylab.core.rule_tag import merge_tags
from conwaylab.core.validation.arrays import as_flag
from conwaylab.core.validation.numbers import (
    as_float,
    as_integer,
    as_integer_pair,
    parse_bytes,
    parse_density,
)
from conwaylab.engines.protocol import EngineSetup
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.registry import parse_rule_and_board

Pair = tuple[int, int]


def shared_rule(patterns: Iterable[Pattern]) -> Rule:
    """Return the rule that these came from, or Life if none has one. They must not disagree."""
    tag = merge_tags(map(tag_of, patterns))
    return tag.rule if tag else LIFE


def document_of_pattern(
    pattern: Pattern,
    rule: str | Rule | None = None,
    size: Pair | None = None,
    edges: str | None = None,
    board: Board | None = None,
) -> Document:
    """Put a user's pattern under the given rule, or else its own, or else Life.

    `board` holds unless the other arguments replace it. The generation is 0, or 1 for an odd
    generation of a B0 rule that stays complemented.
    """
    tag, suffix = tag_of(pattern), None
    if rule is None:
        parsed = tag.rule if tag else LIFE
    else:
        parsed, suffix = parse_rule_and_board(rule)
    document = Document(cells_for_rule(pattern, parsed), parsed.complemented, suffix or board)
    if size is not None or edges is not None:
        document = with_settings(document, None, size, edges)
    if document.board and document.board.is_finite:
        return replace(document, rule=parsed.uncomplemented or parsed)
    return replace(document, generation=1) if tag and tag.is_odd_under(parsed) else document


def with_settings(
    document: Document, rule: str | Rule | None, size: Pair | None, edges: str | None
) -> Document:
    """The document with its rule and board replaced as far as they are given. Cells stay put."""
    suffix = None
    if rule is not None:
        parsed, suffix = parse_rule_and_board(rule)
        if document.rule.loses_markings_under(parsed):
            document = without_markings(document)
        document = with_rule(document, parsed)
    board = suffix or document.board
    edges = as_edges(edges)
    if size is not None:
        size = as_integer_pair(size, "a board's size", 1)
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
    return shift_to(pattern, *board.centre(width, height))


def centred_soup(size: Pair, density: object, seed: int, board: Board | None) -> Soup:
    """A random rectangle, centred if there is a board."""
    width, height = as_integer_pair(size, "a random region's size", 1)
    x, y = board.centre(width, height) if board else (0, 0)
    if board and not board.holds(Rect(x, y, width, height)):
        raise LifeError(f"a {width}x{height} region does not fit on the {board.describe()}")
    return soup_in(Rect(x, y, width, height), density, seed)


def soup_in(area: Rect, density: object, seed: int) -> Soup:
    return Soup(area, parse_density(density), as_integer(seed, "seed", 0))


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


def stepped_rule(rule: Rule, complement: bool) -> Rule:
    """Return the form of a rule that gives a finite board's true cells, or else Golly's."""
    return rule if as_flag(complement, "complement") else rule.uncomplemented or rule


def as_timeout(timeout: float | None) -> float:
    """Seconds, which are infinite for None."""
    seconds = math.inf if timeout is None else as_float(timeout)
    if not seconds >= 0:
        raise LifeError(f"timeout must be 0 or more seconds, not {quoted(timeout)}")
    return seconds


def as_comments(comments: Any) -> list[str]:
    if isinstance(comments, str):
        return comments.splitlines()
    if isinstance(comments, bytes) or not np.iterable(comments):
        raise LifeError(f"comments must be text or a list of lines, not {quoted(comments)}")
    return [as_text(line, "a comment") for line in comments]


def engine_setup(document: Document, threads: int | None, memory: int | str | None) -> EngineSetup:
    return EngineSetup(
        document.rule,
        document.board,
        None if threads is None else min(as_integer(threads, "threads", 1), limits.THREADS),
        None if memory is None else max(parse_bytes(memory), 1),
    )

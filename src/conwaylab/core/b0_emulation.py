"""Converting between the true cells of a B0 rule and the cells that Golly stores for it.

Under a B0 rule, a dead cell with no live neighbours is born, so all of empty space comes alive. If
the rule also has S8 (survival with eight neighbours), this background stays alive, and otherwise it
flashes on and off. Golly *emulates* such a rule: whenever the background is alive, it stores the
complement of the true cells, so that empty space stays empty. We do the same on the open plane, on
boards that are infinite along one axis, and in Golly's file formats. A finite board holds the true
cells.

A document's rule says which form its cells are in: `rule.fills_space` means the true cells.

Where a board's edges are joined, the two forms give the same history. They differ at a dead edge,
because the emulation lets the cells outside follow the background, whereas ours stay dead. So a
board from one of Golly's files is marked `emulates_b0`, and a board whose edges are really dead is
saved with a comment that says so.
"""

from dataclasses import replace

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.operations.conversions import rectangle
from conwaylab.core.operations.patterns import highest_state
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule

# Saved files contain this comment, so its wording must not change.
_NOT_EMULATED_COMMENT = "conwaylab steps this board without emulating B0."


def complement(cells: Pattern, board: Board) -> Pattern:
    """Return the cells of a finite board that are not in `cells`."""
    return rectangle(Rect(0, 0, board.width, board.height)) - cells


def with_true_cells(document: Document) -> Document:
    """Return the document as a World holds it: true cells on a finite board, and Golly's elsewhere.

    Markings that were made on complemented cells have no true form, so those cells stay as they
    are.
    """
    rule, board, cells = document.rule, document.board, document.pattern
    if not (board and board.is_finite):
        return replace(document, rule=rule.complemented) if rule.fills_space else document
    if rule.uncomplemented and not rule.has_markings:
        board.require_fit(cells.bounds)
        if rule.is_inverted(document.generation):
            cells = complement(cells, board)
        board = replace(board, emulates_b0=board.edges == "dead")
        return replace(document, pattern=cells, rule=rule.uncomplemented, board=board)
    if board.emulates_b0 and (rule.has_markings or not rule.fills_space):
        return replace(document, board=replace(board, emulates_b0=False))
    return document


def is_saved_inverted(rule: Rule, generation: int) -> bool:
    """Return whether Golly would store the complement of the cells that this rule steps."""
    return rule.fills_space and not rule.has_markings and rule.complemented.is_inverted(generation)


def with_golly_cells(document: Document) -> Document:
    """Return the document with the cells that Golly would store. Markings are not converted."""
    rule, board, cells = document.rule, document.board, document.pattern
    if not rule.fills_space:
        return document
    if is_saved_inverted(rule, document.generation) and board and board.is_finite:
        cells = complement(cells, board)
    return replace(document, pattern=cells, rule=rule.complemented)


def with_rule(document: Document, rule: Rule) -> Document:
    """Return the document under another rule. On a finite board, the true cells stay the same.

    Raise a LifeError if a cell's state would come to mean something else.
    """
    if rule.complemented == document.rule.complemented:
        return document
    if document.rule.states > 2:
        document.rule.require_same_meaning(highest_state(document.pattern), rule)
    return replace(with_true_cells(document), rule=rule.uncomplemented or rule)


def differs_from_golly(document: Document) -> bool:
    """Return whether Golly's emulation of B0 would step this document to different cells."""
    rule, board = document.rule, document.board
    if not (rule.fills_space and board and board.is_finite):
        return False
    return rule.has_markings or (board.edges == "dead" and not board.emulates_b0)


def phase_count(rule: Rule, board: Board | None) -> int:
    """Return 2 if the rule or the edges step odd and even generations differently, or else 1."""
    return (rule.complemented if board and board.emulates_b0 else rule).phases


def is_outside_alive(rule: Rule, board: Board | None, generation: int) -> bool:
    """Return whether the cells beyond a dead edge count as alive in this generation."""
    is_emulated = bool(board and board.emulates_b0) and rule.fills_space
    return is_emulated and rule.complemented.is_inverted(generation)


def emulation_comments(document: Document) -> tuple[str, ...]:
    """Return the comment that a saved file needs if B0 is not emulated, or else no comments."""
    return (_NOT_EMULATED_COMMENT,) if differs_from_golly(document) else ()


def to_saved_form(document: Document) -> Document:
    """Return the document as it is stored in a pickle or in one of Golly's file formats."""
    comments = *emulation_comments(document), *document.comments
    return with_golly_cells(replace(document, comments=comments))


def from_saved_form(saved: Document) -> Document:
    """Undo `to_saved_form`, if the document has the comment that says that B0 is not emulated.

    Any other document keeps Golly's cells for now, since the caller may yet choose another board.
    """
    true_rule = saved.rule.uncomplemented
    if not true_rule or _NOT_EMULATED_COMMENT not in saved.comments:
        return saved
    comments = tuple(line for line in saved.comments if line != _NOT_EMULATED_COMMENT)
    return replace(saved, pattern=with_true_cells(saved).pattern, rule=true_rule, comments=comments)

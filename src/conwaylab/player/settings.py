"""Making cells suit another rule or board, and choosing a board that suits the cells."""

from dataclasses import replace

from conwaylab.core.b0 import with_golly_cells, with_rule, with_true_cells
from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.pattern import Pattern, with_mapped_states
from conwaylab.core.rule import Rule
from conwaylab.rules.markings.rule import MarkedRule
from conwaylab.rules.registry import board_after, parse_rule
from conwaylab.system.memory import free_memory
from conwaylab.world import settings
from conwaylab.world.settings import Pair

_SMALLEST_SUGGESTION = 80, 50


def with_new_settings(
    before: Document, rule: str | Rule | None, size: Pair | None, edges: str | None
) -> tuple[Document, str]:
    """The document under whichever settings are given, and a notice of any cells dropped.

    A page may have sent the rule's text, so that is never taken for a path.
    """
    suffix = ""
    if isinstance(rule, str):
        name, _, suffix = rule.partition(":")
        rule = before.rule if name.strip() == before.rule.name else parse_rule(name)
    start = with_rule(before, rule or before.rule)
    start = replace(start, board=board_after(suffix) or start.board)
    try:
        after = settings.with_settings(start, None, size, edges)
    except LifeError:
        if size or edges in (None, "open"):
            raise
        after = settings.with_settings(start, None, suggested_size(before, edges), edges)
    cells, notice = within_states(after.pattern, before.rule, after.rule)
    after = replace(after, pattern=cells)
    if after.rule == before.rule and not (after.board and after.board.is_finite):
        # A B0 pattern goes on as it was only if it leaves its board in the open plane's form.
        after = replace(with_golly_cells(before), board=after.board)
    after = with_true_cells(settings.refitted(before, after))
    # Golly's edges come only with a file, and are never what a user has chosen here.
    if after.board and after.board.emulates_b0 and not (before.board and before.board.emulates_b0):
        after = replace(after, board=replace(after.board, emulates_b0=False))
    return after, notice


def within_states(cells: Pattern, old: Rule, new: Rule) -> tuple[Pattern, str]:
    """Without the cells in states that the new rule lacks, and a notice if there were any."""
    if isinstance(old, MarkedRule) and not old.fits_table(new):
        return _remarked(cells, old, new)
    kept = with_mapped_states(cells, range(new.states))
    count = cells.population - kept.population
    kind = "dying " * all(shade.kind == "dying" for shade in old.colours[new.states :])
    notice = f"dropped {count:,} {kind}cell{'s' * (count != 1)} that {new} has no state for"
    return kept, notice if count else ""


def _remarked(cells: Pattern, old: MarkedRule, new: Rule) -> tuple[Pattern, str]:
    """Markings that mean nothing under the new rule leave cells that are plainly dead or alive."""
    is_alike = isinstance(new, MarkedRule) and new.has_plain_reading == old.has_plain_reading
    shared = new.states if is_alike else 2
    kept = with_mapped_states(
        cells, [n if n < shared else old.is_live(n) for n in range(old.states)]
    )
    return kept, f"dropped the markings that {new} has no state for" * (kept != cells)


def suggested_size(document: Document, edges: str | None) -> Pair:
    """The present board's size, or else one that leaves the cells some room."""
    board, bounds = document.board or Board("dead", 0, 0), document.pattern.bounds
    sides = zip(
        (board.width, board.height),
        bounds[2:] if bounds else (0, 0),
        _SMALLEST_SUGGESTION,
        strict=True,
    )
    width, height = (own or max(-(-cells // 8) * 10, least) for own, cells, least in sides)
    if edges == "sphere":
        width = height = max(width, height)
    if not board.is_finite and width * height * document.rule.planes > free_memory():
        raise LifeError("the pattern is too large for any board that would fit in memory")
    return width, height


def doubt_about(document: Document) -> str:
    """Why to ask before this replaces the world, or "" if there is no reason."""
    doubts = *document.doubts, *["it has no live cells"] * (not document.pattern)
    return "; ".join(doubts)

"""The clipboard as a script sees it, which holds text that is usually a pattern."""

import re
from collections.abc import Callable
from typing import NamedTuple

from conwaylab import formats
from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import LifeError, error_context
from conwaylab.core.operations.patterns import shift_by, shift_to
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.files.text import clean_text
from conwaylab.formats.output import rule_with_board
from conwaylab.formats.run_length.rle import SIZE_REGEX
from conwaylab.formats.run_length.writer import write_runs
from conwaylab.scripting.universe import Universe

# This matches RLE's size line as far as any board, and then the board.
_SIZE_LINE = re.compile(rf"(?m)^([ \t]*{SIZE_REGEX.decode()}[^:\n]*)(?::[^\s]*)?")
_BARE_RLE = re.compile(r"[\s0-9$.boA-Xp-y]*+!\s*")


class Clipping(NamedTuple):
    """A Clipping is a rectangle of cells whose top left corner is at (0, 0).

    The rectangle may be larger than the cells' bounds.
    """

    pattern: Pattern
    width: int
    height: int
    is_multistate: bool


class Clipboard:
    """A Clipboard starts with the user's text, which `read_text` fetches when it is first wanted.

    Scripts copy and paste in loops, so copied cells become text only if the text is asked for.
    """

    def __init__(self, read_text: Callable[[], str]) -> None:
        self._get_text = read_text
        self._text: str | None = None
        self._clipping: Clipping | None = None
        self.is_changed = False
        self.has_script_text = False  # The last change was by `set_text`.

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = self._get_text()
        return self._text

    def set_text(self, text: str) -> None:
        self._text, self._clipping = text, None
        self.is_changed = self.has_script_text = True

    def copy(self, universe: Universe, area: Rect) -> None:
        """Put an area of a universe on the clipboard."""
        cells = shift_by(universe.cells_in(area), -area.x, -area.y)
        clipping = Clipping(cells, area.width, area.height, universe.rule.states > 2)
        rule = rule_with_board(universe.rule, universe.board)
        self._get_text = lambda: _as_rle(clipping, rule)
        self._text, self._clipping = None, clipping
        self.is_changed, self.has_script_text = True, False

    def clipping(self, rule: Rule) -> Clipping:
        """Return the pattern on the clipboard. `rule` serves for text that does not name one."""
        if not self._clipping:
            if not self.text.strip():
                raise LifeError("the clipboard is empty")
            with error_context("the clipboard"):
                self._clipping = _read_clipping(self.text, rule)
        return self._clipping


def _as_rle(clipping: Clipping, rule: str) -> str:
    runs = write_runs(clipping.pattern, clipping.is_multistate, corner=(0, 0))
    return f"x = {clipping.width}, y = {clipping.height}, rule = {rule}\n{b''.join(runs).decode()}"


def _read_clipping(text: str, rule: Rule) -> Clipping:
    """Read a pattern in any format. Only RLE has a rectangle that may differ from the bounds."""
    text = clean_text(text).decode()
    if _BARE_RLE.fullmatch(text):
        text = f"x = 0, y = 0\n{text}"
    size_line = _SIZE_LINE.search(text)
    if size_line:  # A position or a board would move the cells within their rectangle.
        text = size_line[1] + text[size_line.end() :]
    has_rule = size_line and "rule" in size_line[1].lower()
    override = None if has_rule or rule.states == 2 else rule
    document = formats.read(text, override, formats.Hints(known_rules=(rule,)))
    cells = document.pattern if size_line else shift_to(document.pattern, 0, 0)
    x, y, width, height = cells.bounds or (0, 0, 0, 0)
    stated_width, stated_height = (int(size_line[2]), int(size_line[3])) if size_line else (0, 0)
    size = max(x + width, stated_width), max(y + height, stated_height)
    return Clipping(cells, *size, document.rule.states > 2)

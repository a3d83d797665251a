"""Refuses prose that is not really prose, because it looks like cells or like a directive.

A *directive* is a line such as `#P 3 -1`, which tells a program what to do. Readers take out the
ones that they obey. Keeping any other as a comment would give the wrong cells without a word.
"""

import re

from conwaylab.core.errors import LifeError, quoted
from conwaylab.files.lines import parse_error
from conwaylab.formats.prose.comments import ProseLine
from conwaylab.formats.symbols import DEAD_PICTURE_SYMBOLS, LIVE_PICTURE_SYMBOLS

_XLIFE_ADVICE = "are not supported: open the file in Xlife, and save the whole pattern"
# Each key matches one of Xlife's directives, and its value is the reason for refusing it.
XLIFE_DIRECTIVES = {
    r"#I[ \t]++(?:\S*:\S|\S++[ \t]*+(?:-?[0-9]|$))": f"Xlife's #I includes {_XLIFE_ADVICE}",
    r"#B[ \t]++\S++[ \t]*+$": f"Xlife's #B blocks {_XLIFE_ADVICE}",
    r"#U[ \t]++\S++[ \t]*+$": "Xlife's #U rule files are not supported",
}
# This matches a letter with numbers after it, or a directive of RLE or MCell. The letters that are
# left out mark comments, or the speed of the display.
_DIRECTIVE = (
    r"#(?![CDNOS])[A-Z]\s++[-+]?[0-9][-+0-9\s,]*+$|#L\s++[0-9A-X.$]++$"
    r"|#(?:(?i:CXRLE)|BOARD|WRAP|GAME|DIV)\b"
)
# This matches RLE's cells, as a whole line or within a sentence.
_RUNS = (
    r"^(?=[^$]*+\$)(?=.*[0-9$][oA-X]|.*o[$b0-9])[0-9bo.$A-X]++(?:!|$)|^[0-9][0-9bo]*o!"
    r"|(?<![\w$])(?=[0-9b$]*+o)[0-9bo]*+\$[0-9bo$]*+!"
)
# This matches a row of a picture in known symbols or in dots and any other, a row of 0 and 1, or a
# line of two or more numbers, or a table's row of numbers and states.
_ROW = (
    rf"(?=.*[{LIVE_PICTURE_SYMBOLS}])[{DEAD_PICTURE_SYMBOLS}{LIVE_PICTURE_SYMBOLS}]++"
    r"|\.++(\S)(?:\1|\.)++|[01]{2,}+|[(\[]?[-+]?[0-9]++(?:[ \t,;]++[-+]?[0-9]++)++[)\]]?[,;]?"
    r"|(?i:(?=.*[0-9])(?=.*(?:true|false))(?:true|false|[-+.0-9e \t,;|\"'])++)"
)
_RULER = r"(.)\1{11,}+"  # A long line of one symbol only sets a title apart.


def refuse_if_misplaced(line: ProseLine) -> None:
    """Raise an error if a line looks like cells or a directive. A note may hold a picture."""
    text, prefix = line.text.strip(), line.prefix
    if prefix == "#":
        for directive, cause in XLIFE_DIRECTIVES.items():
            if re.match(directive, text):
                raise parse_error(line.number, cause)
        if re.match(_DIRECTIVE, text):
            cause = (
                "looks like a directive, but has no meaning here: delete it, or put #C before it"
            )
            raise parse_error(line.number, f"{quoted(text)} {cause}")
    elif not prefix:
        is_row = not line.is_note and re.fullmatch(_ROW, text) and not re.fullmatch(_RULER, text)
        if is_row or re.search(_RUNS, text):
            raise stray_cells_error(line.number, text)


def stray_cells_error(number: int, text: str) -> LifeError:
    """Return the error for a line of cells that lies outside the pattern that was read."""
    cause = "looks like cells, but the rest of the text is another pattern: keep only one"
    return parse_error(number, f"{quoted(text.strip())} {cause}")

"""The characters that people draw grids with, and which of two such symbols is the live one."""

import re

from conwaylab.core.errors import quoted
from conwaylab.files.lines import parse_error

# These groups go from the lightest to the heaviest. Of two symbols in a grid, the heavier is alive,
# so `O` is alive beside `.` and dead beside `X`.
_SYMBOLS_BY_WEIGHT = (
    " ",
    ".-_·∙⋅–—~○◯□☐▫◻◽░⬜⚪🤍FD",
    "0O",
    "1X*#@+•●⬤◉■▪◼◾█▓▒▣☒⬛⚫🖤TAL",
    "🟩🟥🟦🟨🟧🟪🟢🔴🔵🟡",
)
_WEIGHTS = {symbol: weight for weight, group in enumerate(_SYMBOLS_BY_WEIGHT) for symbol in group}
# These are for a regular expression's brackets. They leave out the symbols that prose is made of.
DEAD_PICTURE_SYMBOLS = re.escape(_SYMBOLS_BY_WEIGHT[1].strip("FD") + " \t|")
LIVE_PICTURE_SYMBOLS = re.escape("ox" + re.sub("[01+TAL]", "", "".join(_SYMBOLS_BY_WEIGHT[2:])))
BARS = "|│┃║¦"
SEPARATORS = " \t,;:\"'“”‘’" + BARS

_ROW_CHARACTERS = re.compile(f"[{re.escape(''.join(_WEIGHTS) + SEPARATORS)}]*+")
# This matches numbers of several digits between commas, such as `10, 1`. Those are not cells.
_MULTI_DIGIT_NUMBERS = re.compile(r"[01]{2} ?, ?[01]|, ?[01]{2}")
_CELL_WORDS = {"TRUE": "1", "FALSE": "0", "ALIVE": "1", "LIVE": "1", "DEAD": "0"}
# This matches 0 or 1, perhaps written as `1.`, `1.0` or `1.000E+00`, and captures the digit.
_DECIMAL_BIT = re.compile(r"(?<![0-9.])([01])(?:\.0*+)?(?:E[-+]?0++)?(?![^\s,;\"])")


def normalise(line: str) -> str:
    """Return a line in upper case, with cells such as `true`, `1.0` and `[X]` as one character."""
    line = line.upper()
    if "E" in line:  # All the words have an E, so this saves time.
        for word, symbol in _CELL_WORDS.items():
            line = line.replace(word, symbol)
    if ("." in line or "E" in line) and re.search(r"(?:^|[\s,;\"])[01][.E]", line):
        numbers = _DECIMAL_BIT.sub(r"\1", line)
        # If a dot remains, or the line is just `1.`, the dots are dead cells and not points.
        if "." not in numbers and len(line) != 2:
            line = numbers
    if "][" in line or "] [" in line:  # Each cell is in brackets, which become bars.
        line = re.sub(r"\] ?\[|[\[\]]", "|", line)
    return line


def is_row(line: str) -> bool:
    """Return whether a normalised line has only cells and separators."""
    has_numbers = "," in line and _MULTI_DIGIT_NUMBERS.search(line)
    return bool(_ROW_CHARACTERS.fullmatch(line)) and not has_numbers


def as_bits(rows: list[tuple[int, str]]) -> list[str]:
    """Return the text of some numbered rows, with `1` for a live cell and `0` for a dead one."""
    seen: set[str] = set()
    for number, row in rows:
        seen |= set(row)
        weights = {_WEIGHTS[symbol] for symbol in seen}
        # Blank fields may stand beside a written dead cell, as in a spreadsheet.
        if len(seen - {" "}) > 2 or len(weights) < len(seen):
            listed = ", ".join(quoted(symbol) for symbol in sorted(seen - {" "}))
            raise parse_error(number, f"cannot tell live cells from dead ones among {listed}")
    heaviest = max(seen, key=_WEIGHTS.__getitem__)
    is_lone_zero = seen - {" "} == {"0"}
    live = heaviest if _WEIGHTS[heaviest] > 1 and not is_lone_zero else None
    bits = str.maketrans({symbol: "1" if symbol == live else "0" for symbol in seen})
    return [row.translate(bits) for _, row in rows]

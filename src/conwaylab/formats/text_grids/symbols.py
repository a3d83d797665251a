"""The characters in which people draw grids, and which of a pair is the live one."""

import re

from conwaylab.core.errors import quoted
from conwaylab.files.lines import parse_error

# Of two symbols the heavier is alive, so `O` is alive beside `.` and dead beside `X`.
_WEIGHTS = (
    " ",
    ".-_·∙⋅–—~○◯□☐▫◻◽░⬜⚪🤍FD",
    "0O",
    "1X*#@+•●⬤◉■▪◼◾█▓▒▣☒⬛⚫🖤TAL",
    "🟩🟥🟦🟨🟧🟪🟢🔴🔵🟡",
)
WEIGHT = {symbol: weight for weight, group in enumerate(_WEIGHTS) for symbol in group}
BARS = "|│┃║¦"
SEPARATORS = " \t,;:\"'“”‘’" + BARS

_WORDS = {"TRUE": "1", "FALSE": "0", "ALIVE": "1", "LIVE": "1", "DEAD": "0"}
_DECIMAL = re.compile(r"(?<![0-9.])([01])(?:\.0*+)?(?:E[-+]?0++)?(?![^\s,;\"])")


def plain_symbols(line: str) -> str:
    """A line with each cell as one character, in one case."""
    line = line.upper()
    if "E" in line:
        for word, symbol in _WORDS.items():
            line = line.replace(word, symbol)
    if ("." in line or "E" in line) and re.search(r"(?:^|[\s,;\"])[01][.E]", line):
        numbers = _DECIMAL.sub(r"\1", line)
        line = line if "." in numbers or len(line) == 2 else numbers
    if "][" in line or "] [" in line:
        line = re.sub(r"\] ?\[|[\[\]]", "|", line)
    return line


def live_symbol(rows: list[tuple[int, str]]) -> str:
    """The symbol of the live cells in these numbered rows, or "" if all are dead."""
    seen: set[str] = set()
    for number, row in rows:
        seen |= set(row)
        weights = {WEIGHT[symbol] for symbol in seen}
        # Blank fields may stand beside a written dead cell, as in a spreadsheet.
        if len(seen - {" "}) > 2 or len(weights) < len(seen):
            listed = ", ".join(quoted(symbol) for symbol in sorted(seen - {" "}))
            raise parse_error(number, f"cannot tell live cells from dead ones among {listed}")
    heaviest = max(seen, key=WEIGHT.__getitem__)
    is_lone_zero = seen - {" "} == {"0"}
    return heaviest if WEIGHT[heaviest] > 1 and not is_lone_zero else ""

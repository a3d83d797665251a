"""The files of Mirek's Cellebration (`.mcl`), which are read but not written.

    #MCell 4.00
    #GAME Life
    #RULE 23/3
    #BOARD 30x20
    #WRAP 1
    #L .A$2.A$3A

`#GAME` names the family of rules, and `#L` lines hold the run-length cells. A `#GOLLY` line, which
is Golly's extension, gives a rule that replaces `#RULE`.
"""

import re

from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import quoted
from conwaylab.files.lines import at_line, line_number_at, numbered_lines, parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.run_length.reader import LETTERS, make_alphabet, read_runs

_ALPHABET = make_alphabet(b".", b"", LETTERS, b"abcdefghij")
# MCell can colour the live cells of any two-state rule, so there every letter is a live cell.
_TWO_STATE_ALPHABET = make_alphabet(b".", LETTERS)
_SUPPORTED_GAMES = ("life", "generations", "larger than life")
# MCell writes some rules as whole tables, which are recognised here by how they start.
_HISTORY_TABLE = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"
_KNOWN_TABLES = {_HISTORY_TABLE: "LifeHistory", "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1": "B3/S23"}
# A longer variant of the LifeHistory table numbers its states differently.
_LONG_HISTORY_STATES = str.maketrans("CEH", "ECD")


def read(text: bytes, start: int, header: Header) -> Document:
    """Read the MCell text that begins at the offset `start`."""
    fields: dict[str, tuple[str, int]] = {}  # This has the last value of each key, and its line.
    first_line = line_number_at(text, start)
    # Other lines stay as blanks, so that an error among the cells names the right line.
    body = [""] * (first_line - 1)
    for number, line in numbered_lines(text, start):
        key, value = [*line.split(None, 1), "", ""][:2]
        key = key.upper()
        body.append(value.rstrip("!") if key == "#L" else "")
        if key in ("#D", "#N"):
            header.add_prose(number, line)
        fields[key] = value, number
    game, game_line = fields.get("#GAME", ("Life", 0))
    rule, rule_line = fields.get("#GOLLY") or fields.get("#RULE", ("", 0))
    known_rules = [name for table, name in _KNOWN_TABLES.items() if rule.startswith(table)]
    is_supported = "#GOLLY" in fields or known_rules or game.lower() in _SUPPORTED_GAMES
    if not is_supported and not header.override:
        cause = f"MCell's {quoted(game)} rules are not supported"
        raise parse_error(game_line, f"{cause}: add a #GOLLY line that names a table")
    header.set_rule(known_rules[0] if known_rules else rule, rule_line)
    if "#L" not in fields:
        raise parse_error(first_line, "this MCell file has no #L lines of cells")
    renumbering = _LONG_HISTORY_STATES if rule.startswith(f"{_HISTORY_TABLE},") else {}
    cells = "\n".join(body).translate(renumbering).encode()
    alphabet = _TWO_STATE_ALPHABET if header.states == header.file_rule.states == 2 else _ALPHABET
    pattern = read_runs(cells, 0, len(cells), alphabet, header)
    if "#BOARD" in fields:
        header.board = _parse_board(*fields["#BOARD"], wraps=fields.get("#WRAP", "0")[0] == "1")
    if header.board and pattern.bounds:
        # Centre the cells. MCell rounds the other way from RLE, and Golly follows it.
        _, _, width, height = pattern.bounds
        left = max(header.board.width + 1 - width, 0) // 2
        top = max(header.board.height + 1 - height, 0) // 2
        pattern = pattern.shift(left, top)
    return header.document(pattern)


def _parse_board(size: str, line: int, wraps: bool) -> Board | None:
    """Return the board for a size such as `300x200`, or None for `0x0`, the open plane."""
    match = re.fullmatch(r"([0-9]{1,20})\s*[xX]\s*([0-9]{1,20})", size)
    if not match:
        raise parse_error(line, f"a board's size is written like 300x200, not {quoted(size)}")
    width, height = int(match[1]), int(match[2])
    with at_line(line):
        return Board("torus" if wraps else "dead", width, height) if width or height else None

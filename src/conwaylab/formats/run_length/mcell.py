"""MCell files, which are read but not written."""

import re

from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import quoted
from conwaylab.files.lines import at_line, line_number_at, numbered_lines, parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.run_length.reader import LETTERS, alphabet, read_runs

_ALPHABET = alphabet(b".", b"", LETTERS, b"abcdefghij")
_COLOURS = alphabet(b".", LETTERS)  # MCell can colour the live cells of any two-state rule
_GAMES = ("life", "generations", "larger than life")
# MCell writes these as whole tables. The longer kind of the first numbers its markings otherwise.
_HISTORY = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"
_TABLES = {_HISTORY: "LifeHistory", "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1": "B3/S23"}
_LONGER_HISTORY = str.maketrans("CEH", "ECD")


def read(text: bytes, start: int, header: Header) -> Document:
    fields: dict[str, tuple[str, int]] = {}
    first_line = line_number_at(text, start)
    # Other lines stay as blanks, so that an error among the cells names the right line.
    body = [""] * (first_line - 1)
    for number, line in numbered_lines(text, start):
        key, value = [*line.split(None, 1), "", ""][:2]
        key = key.upper()
        body.append(value.rstrip("!") if key == "#L" else "")
        if key in ("#D", "#N"):
            header.add_comment(line)
        fields[key] = value, number
    game, number = fields.get("#GAME", ("Life", 0))
    rule, rule_line = fields.get("#GOLLY") or fields.get("#RULE", ("", 0))
    known = next((name for table, name in _TABLES.items() if rule.startswith(table)), None)
    if not ("#GOLLY" in fields or known or game.lower() in _GAMES or header.override):
        raise parse_error(
            number,
            f"MCell's {quoted(game)} rules are not supported: add a #GOLLY line that names a table",
        )
    header.set_rule(known or rule, rule_line)
    if "#L" not in fields:
        raise parse_error(first_line, "this MCell file has no #L lines of cells")
    renumbering = _LONGER_HISTORY if rule.startswith(f"{_HISTORY},") else {}
    cells = "\n".join(body).translate(renumbering).encode()
    is_coloured = header.states == header.own_rule.states == 2
    pattern = read_runs(cells, 0, len(cells), _COLOURS if is_coloured else _ALPHABET, header)
    if "#BOARD" in fields:
        header.board = _board(*fields["#BOARD"], wraps=fields.get("#WRAP", "0")[0] == "1")
    if header.board and pattern.bounds:
        # MCell rounds the other way from RLE, and Golly follows it.
        _, _, width, height = pattern.bounds
        room = header.board.width + 1 - width, header.board.height + 1 - height
        pattern = pattern.shift(max(room[0], 0) // 2, max(room[1], 0) // 2)
    return header.document(pattern)


def _board(size: str, line: int, wraps: bool) -> Board | None:
    match = re.fullmatch(r"([0-9]{1,20})\s*[xX]\s*([0-9]{1,20})", size)
    if not match:
        raise parse_error(line, f"a board's size is written like 300x200, not {quoted(size)}")
    width, height = int(match[1]), int(match[2])
    with at_line(line):
        return Board("torus" if wraps else "dead", width, height) if width or height else None

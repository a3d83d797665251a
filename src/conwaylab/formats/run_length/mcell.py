"""The files of Mirek's Cellebration (`.mcl`), which are read but not written.

    #MCell 4.00
    #GAME Life
    #RULE 23/3
    #BOARD 30x20
    #WRAP 1
    #L .A$2.A$3A

`#GAME` names the family of rules (see `rules.mcell`), and `#L` lines hold the run-length cells. A
long rule goes on over further `#RULE` lines. A `#GOLLY` line, which is Golly's extension, gives a
rule that replaces `#RULE`.
"""

import re
from typing import NamedTuple

from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.rule import Rule
from conwaylab.files.lines import at_line, line_number_at, numbered_lines, parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.prose.comments import description_as_rle
from conwaylab.formats.run_length.reader import LETTERS, make_alphabet, read_runs

_ALPHABET = make_alphabet(b".", b"", LETTERS, b"abcdefghij")
# MCell can colour the live cells of a two-state rule, so there every letter is a live cell.
_TWO_STATE_ALPHABET = make_alphabet(b".", LETTERS)

_SETTINGS = "#MCELL", "#GAME", "#GOLLY", "#BOARD", "#WRAP"
_DISPLAY_SETTINGS = "#SPEED", "#CCOLORS", "#COLORING", "#PALETTE"
_COMMENTS = "#", "#D", "#N", "#C", "#O"
# This matches a line that is all runs of cells, or has a row's end between two cells.
_CELLS = r"(?:[0-9]*+(?:[.$]|[a-j]?[A-X]))++[0-9]*+!?$|.*[.A-Xbo][0-9]*+\$[0-9]*+[.A-Xbo]"

# The rules of these games are written as they are in Golly.
_GOLLY_GAMES = "life", "generations", "larger than life"
# These rules of the game "Rules table" have names of their own.
_HISTORY_TABLE = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"
_WIREWORLD_TABLE = (
    "1,0,0,0,0,0,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2,0,3,3,3,3,3,3,3,3,3,0,3,1,1,3,3,3,3,3,3"
)
# As in Golly, a longer variant of the history table is LifeHistory with other numbers for states.
_LONG_HISTORY_STATES = str.maketrans("CEH", "ECD")


class _Setting(NamedTuple):
    """A _Setting is the text after a keyword such as `#GAME`, and the number of its line."""

    value: str
    line: int


_DEFAULT_GAME = _Setting("Life", 0)


def read(text: bytes, start: int, header: Header) -> Document:
    """Read the MCell text that begins at the offset `start`."""
    settings, cells = _read_lines(text, start, header)
    _set_rule(settings, header)
    if "#L" not in settings:
        raise parse_error(line_number_at(text, start), "this MCell file has no #L lines of cells")
    if "#BOARD" in settings:
        wrap = settings.get("#WRAP", _Setting("0", 0))
        if wrap.value not in ("0", "1"):
            raise parse_error(wrap.line, f"#WRAP is 0 or 1, not {quoted(wrap.value)}")
        header.board = _parse_board(*settings["#BOARD"], wraps=wrap.value == "1")
    if "#GOLLY" not in settings:
        _use_true_cells(header)
        if "#RULE" in settings and settings["#RULE"].value.startswith(f"{_HISTORY_TABLE},"):
            cells = cells.translate(_LONG_HISTORY_STATES)
    alphabet = _ALPHABET
    # In a "Rules table", each letter is a state of its own.
    has_colours = settings.get("#GAME", _DEFAULT_GAME).value.lower() != "rules table"
    if has_colours and header.states == header.file_rule.states == 2:
        alphabet = _TWO_STATE_ALPHABET
        cells = re.sub(r"[a-j](?=\s*[A-X])", "", cells)  # Colours above 24 have a prefix.
    runs = cells.encode()
    pattern = read_runs(runs, 0, len(runs), alphabet, header)
    if header.board and pattern.bounds:
        # Centre the cells. MCell rounds the other way from RLE, and Golly follows it.
        _, _, width, height = pattern.bounds
        left = max(header.board.width + 1 - width, 0) // 2
        top = max(header.board.height + 1 - height, 0) // 2
        pattern = pattern.shift(left, top)
    return header.document(pattern)


def _read_lines(text: bytes, start: int, header: Header) -> tuple[dict[str, _Setting], str]:
    """Return the settings by keyword and the text of the cells, and add the comments to `header`.

    Other lines stay as blanks among the cells, so that an error there names the right line.
    """
    settings: dict[str, _Setting] = {}
    rule_parts: list[str] = []
    diversities: list[_Setting] = []
    cells = [""] * (line_number_at(text, start) - 1)
    previous_key = ""
    for number, line in numbered_lines(text, start):
        key = keyword[0].upper() if (keyword := re.match("#[A-Za-z]*", line)) else ""
        value = line[len(key) :].strip()
        setting = _Setting(value, number)
        cells.append(value.rstrip("!") if key == "#L" else "")
        if key in ("#L", "#RULE"):
            settings.setdefault(key, setting)
            if key == "#RULE":
                rule_parts.append(value)
        elif key == "#MCELL" and key in settings:
            raise parse_error(number, "a second MCell pattern starts here: give each its own file")
        elif key in _SETTINGS:
            if (earlier := settings.setdefault(key, setting)).value != value:
                raise parse_error(number, f"this {key} contradicts line {earlier.line}")
        elif key == "#DIV":
            diversities.append(setting)
        elif key and key not in (*_DISPLAY_SETTINGS, *_COMMENTS):
            raise parse_error(number, f"{quoted(line.split()[0])} is not one of MCell's keywords")
        elif not key and previous_key == "#RULE" and len(line.split()) == 1:
            raise parse_error(number, "this looks like more of the rule, but has no #RULE")
        elif not key and re.match(_CELLS, line):
            raise parse_error(number, "this looks like a line of cells, but has no #L")
        elif line and key not in _DISPLAY_SETTINGS:
            header.add_prose(number, description_as_rle(line))
        previous_key = key
    _refuse_diversities(diversities)
    if rule_parts:
        settings["#RULE"] = settings["#RULE"]._replace(value="".join(rule_parts))
    return settings, "\n".join(cells)


def _refuse_diversities(diversities: list[_Setting]) -> None:
    """Raise an error if a `#DIV` line, such as `#NOISE,act=1,cycl=1`, changes cells as they run.

    The line for `#SYSTEM` only switches all the others on or off.
    """
    lines = {line: "".join(value.upper().split()).split(",") for value, line in diversities}
    if ["#SYSTEM", "ACT=0"] in lines.values():
        return
    for line, (name, *parameters) in lines.items():
        if name != "#SYSTEM" and "ACT=0" not in parameters:
            cause = f"MCell's diversities, such as this {quoted(name)}, are not supported"
            raise parse_error(line, f"{cause}: remove the line to run the rule alone")


def _set_rule(settings: dict[str, _Setting], header: Header) -> None:
    """Give `header` the file's rule. One that we cannot run is no error if it is overridden."""
    game = settings.get("#GAME", _DEFAULT_GAME)
    rule = settings.get("#GOLLY") or settings.get("#RULE", _Setting("", game.line))
    if f"{rule.value},".startswith(f"{_HISTORY_TABLE},"):
        header.set_rule("LifeHistory", rule.line)
    elif rule.value == _WIREWORLD_TABLE:
        header.set_rule("WireWorld", rule.line)
    elif "#GOLLY" in settings or game.value.lower() in _GOLLY_GAMES:
        header.set_rule(*rule)
    else:
        header.has_own_rule = True
        try:
            header.file_rule = _translate_rule(game, rule)
        except LifeError:
            if not header.override:
                raise
        ignores_b0 = game.value.lower() in ("weighted life", "rules table")
        if ignores_b0 and header.file_rule.uncomplemented and not header.override:
            header.warn("the rule's birth at a count of 0 was kept, though MCell may ignore it")


def _translate_rule(game: _Setting, rule: _Setting) -> Rule:
    """Return our equivalent of a rule in one of the notations that only MCell has."""
    from conwaylab.rules.mcell import games  # Other formats need not wait for this.

    if not games.is_supported(game.value):
        cause = f"MCell's {quoted(game.value)} rules are not supported"
        raise parse_error(game.line, f"{cause}: add a #GOLLY line that names a table")
    with at_line(rule.line):
        return games.parse(game.value, rule.value)


def _use_true_cells(header: Header) -> None:
    """Record that the cells are not complemented under B0, because MCell does not emulate it."""
    rule = header.file_rule
    if not rule.uncomplemented or rule.has_markings:
        return
    header.file_rule = rule.uncomplemented
    is_finite = header.board and header.board.is_finite
    if rule.is_inverted(0) and not is_finite and not header.override:
        header.warn(
            f"the file has no finite #BOARD, and without one {rule} takes its cells as the dead "
            "ones in live space"
        )


def _parse_board(size: str, line: int, wraps: bool) -> Board | None:
    """Return the board for a size such as `300x200`, or None for `0x0`, the open plane."""
    match = re.fullmatch(r"([0-9]{1,20})\s*[xX]\s*([0-9]{1,20})", size)
    if not match:
        raise parse_error(line, f"a board's size is written like 300x200, not {quoted(size)}")
    width, height = int(match[1]), int(match[2])
    with at_line(line):
        return Board("torus" if wraps else "dead", width, height) if width or height else None

"""What a file says besides its cells: the rule, board, generation and comments.

Readers collect these in a Header. Writers put them in a file with the help of `output.py`.

A reader accounts for every line of a text. A line is cells, or it is a setting, or the reader puts
it in the Header's `prose`, where it is either refused or kept as a comment (see `prose/`).

Golly puts (0, 0) at the centre of a bounded board, whereas we put it at the top left corner. Files
in Golly's formats use Golly's coordinates, so cells are shifted as they are read and written.
"""

import re
from dataclasses import dataclass, field, replace

from conwaylab.core import limits
from conwaylab.core.b0_emulation import from_saved_form, with_rule
from conwaylab.core.board import Board, golly_corner
from conwaylab.core.document import Document, without_markings
from conwaylab.core.errors import LifeError, ParseError, quoted
from conwaylab.core.messages import UserMessage, Wording
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.core.validation.arrays import as_flag
from conwaylab.core.validation.numbers import as_integer, parse_count
from conwaylab.files.lines import at_line, parse_error
from conwaylab.formats.prose.comments import ProseLine, as_comment
from conwaylab.formats.prose.misplaced import refuse_if_misplaced
from conwaylab.formats.prose.rules import take_rule_from_prose
from conwaylab.formats.prose.viewer_script import are_in_script
from conwaylab.rules.files.search_path import SearchPathEntry
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.registry import parse_board_suffix, parse_rule

INTEGER_REGEX = rf"[-+]?[0-9]{{1,{limits.COORDINATE_DIGITS}}}"
PAIR_ORDERS = ("x-y", "row-col")
COORDINATE_TOO_LARGE = f"a coordinate is too large: the limit is {limits.COORDINATE_DIGITS} digits"


@dataclass(frozen=True)
class Hints:
    """Hints are what the caller knows about a file, and the file itself may not say.

    `pairs` says that the file is a list of coordinates, in that one of PAIR_ORDERS. `cell_size` is
    the side of a cell in an image, in pixels. `marks` says whether to keep the markings of History
    and Super rules. `known_rules` are the rules that an editor has in memory. One of them serves
    for a pattern that names it, if its rule table cannot be found. Golly ignores a `#CXRLE` line
    that comes after another comment, and with `ignores_late_cxrle` so do we.
    """

    pairs: str | None = None
    cell_size: int | None = None
    marks: bool = True
    known_rules: tuple[Rule, ...] = ()
    ignores_late_cxrle: bool = False

    def __post_init__(self) -> None:
        is_order = isinstance(self.pairs, str) and self.pairs in PAIR_ORDERS
        if self.pairs is not None and not is_order:
            cause = f"must be {' or '.join(PAIR_ORDERS)}, not {quoted(self.pairs)}"
            message = Wording(f"pairs {cause}", f"--pairs {cause}", f"the order of pairs {cause}")
            raise LifeError(message)
        if self.cell_size is not None:
            object.__setattr__(self, "cell_size", as_integer(self.cell_size, "the cell size", 1))
        as_flag(self.marks, "marks")

    def known_rule(self, name: str) -> Rule | None:
        """Return the first of `known_rules` that has this name, in either case."""
        wanted = name.strip().lower()
        return next((rule for rule in self.known_rules if rule.name.lower() == wanted), None)


NO_HINTS = Hints()


@dataclass
class Header:
    """A Header collects what a reader learns besides the cells, and then makes the Document.

    `override` is the caller's rule, which replaces `file_rule`. `search_path` lists the extra
    places to look for a rule table: in the text itself, in its zip archive and beside its file.
    `original_lines` has the lines that cleaning the text changed, by number. `prose` has the lines
    that are waiting for `read_prose`.
    The fields from `has_own_rule` onwards become the Document's fields of the same names.
    """

    override: Rule | None = None
    hints: Hints = NO_HINTS
    search_path: tuple[SearchPathEntry, ...] = ()
    original_lines: dict[int, str] = field(default_factory=dict)
    prose: list[ProseLine] = field(default_factory=list)
    file_rule: Rule = LIFE
    rule_line: int = 0  # This is the line that gave `file_rule`, or 0 if none has.
    has_own_rule: bool = False
    board: Board | None = None
    generation: int = 0
    comments: list[str] = field(default_factory=list)
    notices: list[UserMessage] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def rule(self) -> Rule:
        return self.override or self.file_rule

    @property
    def _rule_to_unmark(self) -> Rule | None:
        """The file's rule, if its markings are unwanted or mean nothing under the caller's rule."""
        target = self.rule if self.hints.marks else self.file_rule.unmarked
        return self.file_rule if self.file_rule.loses_markings_under(target) else None

    @property
    def states(self) -> int:
        """The number of states that the file's cells may have."""
        return (self._rule_to_unmark or self.rule).states

    def fresh_copy(self) -> "Header":
        """Return a Header with nothing read into it, for trying to read the text another way."""
        return Header(self.override, self.hints, self.search_path, self.original_lines)

    def set_rule(self, text: str, line: int) -> None:
        """Take the file's rule and board from `text`, such as `B3/S23:T30,20`.

        A rule that cannot be found, or that contradicts an earlier line, is no error if the caller
        has supplied one.
        """
        name, _, suffix = text.partition(":")
        with at_line(line):
            self.board = parse_board_suffix(suffix) or self.board
        if not name.strip():
            return
        rule = self._find_rule(name, line)
        if self.rule_line and rule != self.file_rule and not self.override:
            cause = f"the rule {rule} contradicts {self.file_rule} on line {self.rule_line}"
            raise parse_error(line, f"{cause}: keep only one")
        self.file_rule, self.rule_line, self.has_own_rule = rule, line, True

    def _find_rule(self, name: str, line: int) -> Rule:
        """Return the rule that a line names, or Life if it is unknown but will be replaced."""
        known = self.hints.known_rule(name)
        try:
            return parse_rule(name, self.search_path, known)
        except ParseError:  # The rule's table was found, and the error names a line of that table.
            if not self.override:
                raise
        except LifeError:
            if known:
                return known
            if not self.override:
                with at_line(line):
                    raise
        return LIFE

    def set_size(self, width: int, height: int) -> Board:
        """Set and return a board of this size. Its edges are dead, unless the rule gave others."""
        self.board = self.board or Board("dead", width, height)
        if (self.board.width, self.board.height) != (width, height):
            cause = f"the rule is for a {self.board.describe()}, but the cells are {width}x{height}"
            raise parse_error(self.rule_line or 1, cause)
        return self.board

    def set_generation(self, text: str, line: int) -> None:
        with at_line(line):
            self.generation = parse_count(text, "the generation")

    def add_prose(self, number: int, text: str) -> None:
        """Account for a line that is neither cells nor a setting. A blank one needs nothing."""
        if text := text.strip():
            self.prose.append(ProseLine(number, text))

    def read_prose(self) -> None:
        """Refuse any prose that is misplaced, take the rule that it gives, and keep it as comments.

        `document` does this too, so a reader calls it only if it needs the rule for its cells.
        """
        if not self.prose:
            return
        lines = sorted(self.prose, key=lambda line: line.number)
        self.prose = []
        # A LifeViewer script may have RLE to paste, or lines of numbers, which are not our cells.
        in_script = are_in_script([line.content for line in lines])
        for line, is_in_script in zip(lines, in_script, strict=True):
            if line.prefix or not is_in_script:
                refuse_if_misplaced(line)
        take_rule_from_prose(lines, self)
        self.comments += [as_comment(line, self.original_lines) for line in lines]

    def warn(self, text: str) -> None:
        """Record a doubt about the cells that is serious enough to show as a notice too."""
        self.doubts.append(text)
        self.notices.append(text)

    def bad_state_message(self, state: object) -> str:
        """Return the error message for a cell state that the rule does not have."""
        rule = self._rule_to_unmark or self.rule
        return f"cell state {state} is not allowed in the {rule.states}-state rule {rule}"

    def from_golly(self, pattern: Pattern) -> Pattern:
        """Return the pattern shifted from Golly's coordinates to ours."""
        left, top = golly_corner(self.board)
        return pattern.shift(-left, -top)

    def document(self, pattern: Pattern, grid_size: tuple[int, int] | None = None) -> Document:
        """Return the Document for these cells, with the caller's rule and hints applied.

        A full grid gives its width and height as `grid_size`. It gets a board with dead edges,
        unless the text has given other edges.
        """
        self.read_prose()
        rule = self.file_rule
        is_grid = bool(grid_size) and not self.board
        if grid_size:
            self.set_size(*grid_size)
            # Golly's formats may store a B0 rule's cells inverted, but a grid never does.
            rule = rule.uncomplemented or rule
        saved = Document(pattern, rule, self.board, self.generation, tuple(self.comments), is_grid)
        document = from_saved_form(saved)
        notices, doubts = tuple(self.notices), tuple(self.doubts)
        if marked := self._rule_to_unmark:
            document = without_markings(document)
            if self.hints.marks and document.pattern != pattern:
                notices = f"read {marked} as {self.rule} and dropped its markings", *notices
        document = replace(document, notices=notices, doubts=doubts, has_own_rule=self.has_own_rule)
        return with_rule(document, self.override) if self.override else document


def parse_coordinates(text: str, line: int) -> tuple[int, int]:
    """Parse two integers, such as `3 -4` or `(3, -4),`. `line` is the line number for an error."""
    # Remove one pair of brackets, and any comma or semicolon after them.
    bare = re.sub(r"^[(\[{](.*)[)\]}][,;]?$", r"\1", text.strip()).strip()
    if match := re.fullmatch(rf"({INTEGER_REGEX})(?:\s*[,;]\s*|\s+)({INTEGER_REGEX})", bare):
        return int(match[1]), int(match[2])
    if re.search(f"[0-9]{{{limits.COORDINATE_DIGITS + 1}}}", text[: 4 * limits.COORDINATE_DIGITS]):
        raise parse_error(line, COORDINATE_TOO_LARGE)
    raise parse_error(line, f"two whole coordinates are needed, not {quoted(text.strip())}")

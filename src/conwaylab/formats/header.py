"""What a file says besides its cells: rule, board, generation and comments."""

import re
from dataclasses import dataclass, field, replace

from conwaylab.core import limits
from conwaylab.core.b0 import as_opened, with_rule
from conwaylab.core.board import Board
from conwaylab.core.document import Document, without_markings
from conwaylab.core.errors import LifeError, ParseError, printable, quoted
from conwaylab.core.messages import UserMessage, Wording
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.core.validation.arrays import as_flag
from conwaylab.core.validation.numbers import as_integer, parse_count
from conwaylab.files.lines import at_line, parse_error
from conwaylab.rules.files.search_path import SearchPathEntry
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.registry import board_after, parse_rule

INTEGER = rf"[-+]?[0-9]{{1,{limits.COORDINATE_DIGITS}}}"
ORDERS = ("x-y", "row-col")
_COMMENT_LENGTH = 4000  # Golly takes the rest of a much longer line for cells


@dataclass(frozen=True)
class Hints:
    """What a caller knows that a file may not say."""

    pairs: str | None = None  # it is a list of coordinates, in this one of ORDERS
    cell_size: int | None = None  # in pixels, if it is an image
    marks: bool = True  # whether to keep the markings of History and Super
    table: Rule | None = None  # the rule in use, for a pattern that names it and cannot find it

    def __post_init__(self) -> None:
        if self.pairs is not None and not (isinstance(self.pairs, str) and self.pairs in ORDERS):
            cause = f"must be {' or '.join(ORDERS)}, not {quoted(self.pairs)}"
            raise LifeError(
                Wording(f"pairs {cause}", f"--pairs {cause}", page=f"the order of pairs {cause}")
            )
        if self.cell_size is not None:
            object.__setattr__(self, "cell_size", as_integer(self.cell_size, "the cell size", 1))
        as_flag(self.marks, "marks")


NO_HINTS = Hints()


@dataclass
class Header:
    """Filled in by a reader. `override` is the caller's rule, which wins over the file's.

    `shelves` are the pattern's own places for a rule's table.
    """

    override: Rule | None = None
    hints: Hints = NO_HINTS
    shelves: tuple[SearchPathEntry, ...] = ()
    own_rule: Rule = LIFE
    names_rule: bool = False
    board: Board | None = None
    generation: int = 0
    comments: list[str] = field(default_factory=list)
    notices: list[UserMessage] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def rule(self) -> Rule:
        return self.override or self.own_rule

    @property
    def _marks_to_drop(self) -> Rule | None:
        """The file's rule, if its markings are unwanted or mean nothing under the caller's."""
        own = self.own_rule
        target = self.rule if self.hints.marks else own.unmarked
        return own if own.loses_markings_under(target) else None

    @property
    def states(self) -> int:
        """How many states the file's cells may have."""
        return (self._marks_to_drop or self.rule).states

    def set_rule(self, text: str, line: int) -> None:
        """Take the file's rule and board from `text`.

        A rule that cannot be found is no error if the caller has supplied one.
        """
        name, _, suffix = text.partition(":")
        self.names_rule = bool(name.strip())
        with at_line(line):
            self.board = board_after(suffix)
        try:
            self.own_rule = parse_rule(name, self.shelves) if name.strip() else LIFE
        except ParseError:  # The rule's table was found, and the error names a line of that table.
            if not self.override:
                raise
        except LifeError:
            if self.hints.table and self.hints.table.name == name.strip():
                self.own_rule = self.hints.table
            elif not self.override:
                with at_line(line):
                    raise

    def set_generation(self, text: str, line: int) -> None:
        with at_line(line):
            self.generation = parse_count(text, "the generation")

    def add_comment(self, line: str) -> None:
        """Keep the text of a line like `#C text`."""
        self.comments.append(printable(re.sub(r"^#(?:[A-Za-z](?: |\t|$)| )?", "", line)))

    def warn(self, text: str) -> None:
        """A doubt that is strong enough to be a notice too."""
        self.doubts.append(text)
        self.notices.append(text)

    def bad_state(self, name: object) -> str:
        rule = self._marks_to_drop or self.rule
        return f"cell state {name} is not allowed in the {self.states}-state rule {rule}"

    def from_golly(self, pattern: Pattern) -> Pattern:
        """Cells in Golly's coordinates, moved to ours."""
        left, top = self.board.golly_corner if self.board else (0, 0)
        return pattern.shift(-left, -top)

    def document(self, pattern: Pattern, is_grid: bool = False) -> Document:
        rule, notices = self.own_rule, tuple(self.notices)
        if is_grid:  # it is not one of Golly's formats, so under B0 it has the true cells
            rule = rule.uncomplemented or rule
        document = as_opened(
            Document(
                pattern,
                rule,
                self.board,
                self.generation,
                tuple(self.comments),
                is_grid,
                notices,
                tuple(self.doubts),
                names_rule=self.names_rule,
            )
        )
        if marked := self._marks_to_drop:
            document = without_markings(document)
            if self.hints.marks and document.pattern != pattern:
                notice = f"read {marked} as {self.rule} and dropped its markings"
                document = replace(document, notices=(notice, *notices))
        return with_rule(document, self.override) if self.override else document


def coordinates(text: str, line: int) -> tuple[int, int]:
    bare = re.sub(r"^[(\[{](.*)[)\]}][,;]?$", r"\1", text.strip()).strip()
    if match := re.fullmatch(rf"({INTEGER})(?:\s*[,;]\s*|\s+)({INTEGER})", bare):
        return int(match[1]), int(match[2])
    if re.search(f"[0-9]{{{limits.COORDINATE_DIGITS + 1}}}", text[: 4 * limits.COORDINATE_DIGITS]):
        raise parse_error(
            line, f"a coordinate is too large: the limit is {limits.COORDINATE_DIGITS} digits"
        )
    raise parse_error(line, f"two whole coordinates are needed, not {quoted(text.strip())}")


def golly_rule(document: Document) -> str:
    return f"{document.rule}:{document.board}" if document.board else str(document.rule)


def to_golly(document: Document) -> Pattern:
    """The cells in Golly's coordinates."""
    return document.pattern.shift(*document.board.golly_corner if document.board else (0, 0))


def comment_lines(document: Document, prefix: str) -> list[str]:
    """The comments as lines that cannot be taken for anything else."""
    return [
        (prefix + printable(line[start : start + _COMMENT_LENGTH])).rstrip()
        for comment in document.comments
        for line in comment.splitlines() or [""]
        for start in range(0, len(line) or 1, _COMMENT_LENGTH)
    ]


def table_lines(document: Document, prefix: str = "") -> list[str]:
    """See `posted_rules`."""
    return [prefix + line for line in document.rule.definition.splitlines()]


def joined(lines: list[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode()

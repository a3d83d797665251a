"""What a file says besides its cells: rule, board, generation and comments."""

import re
from dataclasses import dataclass, field

from conwaylab.core import limits
from conwaylab.core.board import Board, parse_board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, printable, quoted
from conwaylab.core.numbers import parse_count
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.formats.lines import at_line, fault
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.registry import parse_rule

INTEGER = rf"[-+]?[0-9]{{1,{limits.PLACE_DIGITS}}}"
_HISTORY_STATES = 7
_COMMENT_LENGTH = 4000  # Golly takes the rest of a much longer line for cells


@dataclass
class Header:
    """Filled in by a reader. `override` is the caller's rule, which wins over the file's."""

    override: Rule | None = None
    own_rule: Rule = LIFE
    is_history: bool = False
    board: Board | None = None
    generation: int = 0
    comments: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def rule(self) -> Rule:
        return self.override or self.own_rule

    @property
    def states(self) -> int:
        """How many states the file's cells may have."""
        return _HISTORY_STATES if self.is_history else self.rule.states

    def set_rule(self, text: str, line: int) -> None:
        name, _, suffix = text.partition(":")
        self.is_history = name.strip().lower() in ("lifehistory", "b3/s23history")
        if self.is_history:
            self.notices.append("read LifeHistory as B3/S23 and dropped its markings")
        with at_line(line):
            self.board = parse_board(suffix) if suffix.strip() else None
            try:
                self.own_rule = LIFE if self.is_history or not name.strip() else parse_rule(name)
            except LifeError:
                if not self.override:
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
        rule = "LifeHistory" if self.is_history else self.rule
        return f"cell state {name} is not allowed in the {self.states}-state rule {rule}"

    def from_golly(self, pattern: Pattern) -> Pattern:
        """Cells in Golly's coordinates, moved to ours."""
        left, top = self.board.golly_corner if self.board else (0, 0)
        return pattern.shift(-left, -top)

    def document(self, pattern: Pattern, is_grid: bool = False) -> Document:
        comments, notices, doubts = tuple(self.comments), tuple(self.notices), tuple(self.doubts)
        return Document(
            pattern, self.rule, self.board, self.generation, comments, is_grid, notices, doubts
        )


def coordinates(text: str, line: int) -> tuple[int, int]:
    if match := re.fullmatch(rf"({INTEGER})(?:\s*[,;]\s*|\s+)({INTEGER})", text.strip()):
        return int(match[1]), int(match[2])
    if re.search(f"[0-9]{{{limits.PLACE_DIGITS + 1}}}", text[: 4 * limits.PLACE_DIGITS]):
        raise fault(line, f"a coordinate is too large: the limit is {limits.PLACE_DIGITS} digits")
    raise fault(line, f"two whole coordinates are needed, not {quoted(text.strip())}")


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


def joined(lines: list[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode()

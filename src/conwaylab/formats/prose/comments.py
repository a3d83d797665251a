"""Turns lines of prose into comments, and comments into the lines of each format.

The formats mark a pattern's name, its author and any other comment in these ways:

    RLE and macrocell   #N Glider          #O Richard Guy          #C A ship
    Life 1.05           #D Name: Glider    #D Author: Richard Guy  #D A ship
    plaintext           !Name: Glider      !Author: Richard Guy    ! A ship
"""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from conwaylab.core.comments import Comment
from conwaylab.files.text import clean_text, restore_characters

# This matches the mark that starts a comment. Old files often have no space after `#C` or `#D`.
_PREFIX = re.compile(
    r"#[CcDNO](?:[ \t]|$)|#[CD](?=[A-Z][a-z]|\W)|!(?:Name|Author): ?|(?:#+|!|//) ?|"
)
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]")
NAME_PREFIXES = "#N", "!Name"  # A comment that was read with one of these is the pattern's name.
_MAX_COMMENT_LENGTH = 4000  # Golly takes the rest of a much longer line for cells.


class ProseLine(NamedTuple):
    """A ProseLine is a line of prose, or the part of a line that is prose, as clean text.

    `follows_cells` says that it comes after RLE's closing `!`. `is_note` says that the format
    allows any text in its place, so it is a comment even without a comment's mark.
    """

    number: int
    text: str
    follows_cells: bool = False
    is_note: bool = False

    @property
    def prefix(self) -> str:
        """The mark that starts the line, such as `#C `, or "" if there is none."""
        match = _PREFIX.match(self.text)
        return match[0] if match else ""

    @property
    def content(self) -> str:
        return self.text[len(self.prefix) :]

    @property
    def is_comment(self) -> bool:
        """Whether the file itself says that the line is only a comment."""
        return self.is_note or bool(self.prefix)


class CommentStyle(NamedTuple):
    """A CommentStyle has a format's prefixes for a name, an author and any other comment.

    `own_lines` is a regular expression for the lines that may keep the prefix they were read with.
    """

    name: str
    author: str
    other: str
    own_lines: str = "(?!)"


# Lines such as `#CXRLE`, `#DIV` and `# Life 1.05` would not read back as comments.
RLE_STYLE = CommentStyle("#N ", "#O ", "#C ", r"#(?!(?i:CXRLE)|DIV)[CcDNO]|#+$|#+ (?!\s*(?i:life))")
LIFE_105_STYLE = CommentStyle("#D Name: ", "#D Author: ", "#D ")
PLAINTEXT_STYLE = CommentStyle("!Name: ", "!Author: ", "! ", "!")


def as_comment(line: ProseLine, originals: Mapping[int, str]) -> str:
    """Return the comment in a line. `originals` has the lines that cleaning the text changed."""
    prefix = line.prefix
    text = line.text[len(prefix) :]
    if text and (original := originals.get(line.number)):
        # A whole line of notes keeps even what looked like markup, such as the `>` of a quotation.
        is_whole = line.follows_cells and clean_text(original).decode().strip() == text.strip()
        text = original.rstrip() if is_whole else restore_characters(text, original)
    text = without_control_characters(text)
    is_ordinary = prefix in ("", RLE_STYLE.other) and not line.follows_cells
    return text if is_ordinary else Comment(text, prefix, line.follows_cells)


def without_control_characters(line: str) -> str:
    """Return a line with a question mark for each character that is not fit to be shown."""
    return _CONTROL_CHARACTERS.sub("?", line)


def description_as_rle(line: str) -> str:
    """Return a `#D` line of Life 1.05 or MCell with RLE's prefix. Other lines are unchanged."""
    for theirs, ours in zip(LIFE_105_STYLE[:3], RLE_STYLE[:3], strict=True):
        if f"{line} ".startswith(theirs):
            return (ours + line[len(theirs) :]).rstrip()
    return line


def comment_lines(comments: Sequence[str], style: CommentStyle) -> list[str]:
    """Return the comments as short lines in a format's style, without control characters."""
    lines = []
    for comment in comments:
        for line in comment.splitlines() or [""]:
            text = without_control_characters(line)
            for start in range(0, len(text) or 1, _MAX_COMMENT_LENGTH):
                piece = text[start : start + _MAX_COMMENT_LENGTH]
                read_with = comment.prefix if isinstance(comment, Comment) and not start else ""
                lines.append((_choose_prefix(piece, read_with, style) + piece).rstrip())
    return lines


def _choose_prefix(text: str, read_with: str, style: CommentStyle) -> str:
    """Return the prefix for a comment's text, given the one that it was read with, if any."""
    if read_with and re.match(style.own_lines, read_with + text):
        return read_with
    if read_with.startswith(NAME_PREFIXES):
        return style.name
    if read_with.startswith(("#O", "!Author")):
        return style.author
    as_read = clean_text(f"{style.other}{text} ").decode()
    would_gain_label = as_read.startswith((style.name, style.author))
    return RLE_STYLE.other if would_gain_label else style.other


def rle_comment_lines(comments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the lines that go above RLE's cells, and those that go back after its `!`."""
    marked = takewhile(
        lambda each: isinstance(each, Comment) and each.follows_cells, comments[::-1]
    )
    above_count = len(comments) - len([*marked])
    below = []
    for comment in comments[above_count:]:
        is_bare = isinstance(comment, Comment) and not comment.prefix
        below += [str(comment)] if is_bare else comment_lines([comment], RLE_STYLE)
    return comment_lines(comments[:above_count], RLE_STYLE), below

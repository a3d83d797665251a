"""Splitting a `.rule` file into sections, each of which starts at a line such as `@TABLE`.

A `.table` or `.tree` file is the content of one such section, with no heading.
"""

import re

from conwaylab.core.errors import printable
from conwaylab.files.lines import numbered_lines

Line = tuple[int, str]  # This is a line's number in the file, and its text.
Sections = dict[str, list[Line]]  # Each section is keyed by its heading, which is its first line.

_HEADING = re.compile(rb"(?im)^[ \t]*+@(?:RULE|TABLE|TREE)\b")
# This matches a line that has one of a table's settings, or one of a tree's.
_SETTING = re.compile(
    rb"(?im)^[ \t]*+(?:(?P<table>n_states|neighbou?rhood|symmetries)[ \t]*+:"
    rb"|num_(?:states|neighbors|nodes)[ \t]*+=)"
)


def split_sections(text: bytes) -> Sections:
    """Split cleaned text (see `files.text`) into sections, without blank lines or comments.

    If a heading is repeated, only its first section counts.
    """
    sections: Sections = {}
    lines: list[Line] = []
    heading = ""
    first_setting = None if _HEADING.search(text) else _SETTING.search(text)
    if first_setting:
        heading = "@TABLE" if first_setting["table"] else "@TREE"
        lines = sections[heading] = [(1, heading)]
    for number, line in numbered_lines(text):
        if line.startswith("@") and not first_setting:
            heading = line.split()[0].upper()
            lines = []
            sections.setdefault(heading, lines)
        # A state's name may contain "#", so in @NAMES only a whole line can be a comment.
        content = line if heading == "@NAMES" else line.partition("#")[0].rstrip()
        if content and not content.startswith("#"):
            lines.append((number, content if content.isprintable() else printable(content)))
    return sections

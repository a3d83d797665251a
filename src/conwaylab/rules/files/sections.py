"""Splitting a `.rule` file into sections, each of which starts at a line such as `@TABLE`."""

from conwaylab.core.errors import printable
from conwaylab.files.lines import numbered_lines

Line = tuple[int, str]  # This is a line's number in the file, and its text.
Sections = dict[str, list[Line]]  # Each section is keyed by its heading, which is its first line.


def split_sections(text: bytes) -> Sections:
    """Split cleaned text (see `files.text`) into sections, without blank lines or comments.

    If a heading is repeated, only its first section counts.
    """
    sections: Sections = {}
    lines: list[Line] = []
    heading = ""
    for number, line in numbered_lines(text):
        if line.startswith("@"):
            heading = line.split()[0].upper()
            lines = []
            sections.setdefault(heading, lines)
        # A state's name may contain "#", so in @NAMES only a whole line can be a comment.
        content = line if heading == "@NAMES" else line.partition("#")[0].rstrip()
        if content and not content.startswith("#"):
            lines.append((number, content if content.isprintable() else printable(content)))
    return sections

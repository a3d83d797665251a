"""Splitting a `.rule` file into sections, and reading the `@NAMES` and `@COLORS` sections.

A section starts at a line such as `@TABLE`. As in Golly, a line of `@NAMES` or `@COLORS` that makes
no sense is ignored.
"""

import re
from collections.abc import Iterable

from conwaylab.core.errors import printable
from conwaylab.core.rule import Colour
from conwaylab.files.lines import numbered_lines

Line = tuple[int, str]  # This is a line's number in the file, and its text.
Sections = dict[str, list[Line]]  # Each section is keyed by its heading, which is its first line.

_MAX_STATE_NAME_LENGTH = 60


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


def read_names(lines: Iterable[Line], states: int) -> dict[int, str]:
    """Return the name of each state that has one, from lines like `3 wire`."""
    matches = (re.fullmatch(r"([0-9]{1,3})\s+(.+)", line) for _, line in lines)
    names = {int(match[1]): match[2][:_MAX_STATE_NAME_LENGTH].strip() for match in matches if match}
    return {state: name for state, name in sorted(names.items()) if state < states}


def read_colours(lines: Iterable[Line], states: int) -> dict[int, Colour]:
    """Return the colour of each state that has one.

    A line of four numbers is a state and its red, green and blue. A line of six is the two ends of
    a gradient over all states but 0.
    """
    colours: dict[int, Colour] = {}
    for _, line in lines:
        if not (match := re.match(r"(?:[0-9]{1,3}\b[\s,]*){4,6}", line)):
            continue
        numbers = [min(int(number), 255) for number in re.findall("[0-9]+", match[0])]
        if len(numbers) == 6:
            colours |= gradient(numbers[:3], numbers[3:], states)
        elif numbers[0] < states:
            colours[numbers[0]] = numbers[1], numbers[2], numbers[3]
    return dict(sorted(colours.items()))


def gradient(first: Iterable[int], last: Iterable[int], states: int) -> dict[int, Colour]:
    """Return evenly spaced colours, from `first` for state 1 to `last` for the highest state."""
    ends = list(zip(first, last, strict=True))
    steps = max(states - 2, 1)
    colours = {}
    for state in range(1, states):
        red, green, blue = (round(a + (b - a) * (state - 1) / steps) for a, b in ends)
        colours[state] = red, green, blue
    return colours

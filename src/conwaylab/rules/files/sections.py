"""The sections of a `.rule` file, and the two that only say how states are shown."""

import re
from collections.abc import Iterable

from conwaylab.core.errors import printable
from conwaylab.core.rule import Colour
from conwaylab.files.lines import numbered_lines

Line = tuple[int, str]  # its number in the file, and its text
Sections = dict[str, list[Line]]  # each starts with its own heading

_LONGEST_STATE_NAME = 60


def split_sections(text: bytes) -> Sections:
    """The first of each name in cleaned text, without blank lines or comments."""
    sections: Sections = {}
    lines: list[Line] = []
    heading = ""
    for number, line in numbered_lines(text):
        if line.startswith("@"):
            heading = line.split()[0].upper()
            sections.setdefault(heading, lines := [])
        bare = line if heading == "@NAMES" else line.partition("#")[0].rstrip()
        if bare and not bare.startswith("#"):
            lines.append((number, bare if bare.isprintable() else printable(bare)))
    return sections


def read_names(lines: Iterable[Line], states: int) -> dict[int, str]:
    """As in Golly, a line that makes no sense is passed over, here and among the colours."""
    found = (re.fullmatch(r"([0-9]{1,3})\s+(.+)", line) for _, line in lines)
    names = {int(each[1]): each[2][:_LONGEST_STATE_NAME].strip() for each in found if each}
    return {state: name for state, name in sorted(names.items()) if state < states}


def read_colours(lines: Iterable[Line], states: int) -> dict[int, Colour]:
    """Four numbers are a state and its colour, and six are a gradient over all states but 0."""
    colours: dict[int, Colour] = {}
    for _, line in lines:
        start = re.match(r"(?:[0-9]{1,3}\b[\s,]*){4,6}", line)
        numbers = [
            min(int(number), 255) for number in re.findall("[0-9]+", start[0] if start else "")
        ]
        if len(numbers) == 6:
            colours |= gradient(numbers[:3], numbers[3:], states)
        elif numbers and numbers[0] < states:
            colours[numbers[0]] = numbers[1], numbers[2], numbers[3]
    return dict(sorted(colours.items()))


def gradient(first: Iterable[int], last: Iterable[int], states: int) -> dict[int, Colour]:
    ends, steps, colours = list(zip(first, last, strict=True)), max(states - 2, 1), {}
    for state in range(1, states):
        red, green, blue = (round(a + (b - a) * (state - 1) / steps) for a, b in ends)
        colours[state] = red, green, blue
    return colours

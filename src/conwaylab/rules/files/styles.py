"""Parsing the `@NAMES` and `@COLORS` sections of a `.rule` file, which say how states are shown.

As in Golly, a line that makes no sense is ignored.
"""

import re
from collections.abc import Iterable

from conwaylab.core.rule import Colour
from conwaylab.rules.files.sections import Line

_MAX_STATE_NAME_LENGTH = 60
_COLOUR_LINE = re.compile(r"(?:(?:color|gradient)\s*=\s*)?(?:[0-9]{1,3}\b[\s,]*){4,6}")


def read_names(lines: Iterable[Line], states: int) -> dict[int, str]:
    """Return the name of each state that has one, from lines like `3 wire`."""
    matches = (re.fullmatch(r"([0-9]{1,3})\s+(.+)", line) for _, line in lines)
    names = {int(match[1]): match[2][:_MAX_STATE_NAME_LENGTH].strip() for match in matches if match}
    return {state: name for state, name in sorted(names.items()) if state < states}


def read_colours(lines: Iterable[Line], states: int) -> dict[int, Colour]:
    """Return the colour of each state that has one.

    A line of four numbers is a state and its red, green and blue. A line of six is the two ends of
    a gradient over all states but 0. In a `.colors` file, they follow `color =` and `gradient =`.
    """
    colours: dict[int, Colour] = {}
    for _, line in lines:
        if not (match := _COLOUR_LINE.match(line)):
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

"""Reads the *status lines* that `life run` prints above and below a grid, such as these:

Generation 4: 5 of 20 cells alive
Generation 4: 5 cells alive, rule B3/S23, 5x4 torus
"""

import re

from conwaylab.files.lines import parse_error
from conwaylab.formats.header import Header

STATUS_LINE = re.compile(
    r"Generation (?P<generation>[0-9,]+): (?P<alive>[0-9,]+) (?:of (?P<total>[0-9,]+) )?"
    r"cells? alive(?: or marked)?(?:, rule (?P<rule>[^\s,]+(?:,[^\s,]+)*))?.*"
)

StatusLines = dict[int, re.Match[str]]  # This has the match of each status line, by line number.


def read_status_lines(lines: dict[int, str], header: Header) -> StatusLines:
    """Return the status lines, and put their generation and rule in the header."""
    statuses = {n: match for n in lines if (match := STATUS_LINE.fullmatch(lines[n].strip()))}
    generations = set()
    for number, status in statuses.items():
        generations.add(status["generation"])
        if len(generations) > 1:
            raise parse_error(number, "a second generation starts here: keep only one")
        header.set_generation(status["generation"], number)
        header.set_rule(status["rule"] or "", number)
    return statuses


def is_empty_world(statuses: StatusLines) -> bool:
    return any(status["alive"] == "0" for status in statuses.values())


def apply_status_lines(statuses: StatusLines, width: int, height: int, header: Header) -> None:
    """Check the grid's size against the lines, and take its edges if it is the whole board."""
    for number, status in statuses.items():
        if (total := status["total"]) and total.replace(",", "") != str(width * height):
            cause = f"{total[:30]} cells are announced, but the grid is {width}x{height}"
            raise parse_error(number, cause)
        # Any joined edges but those of a plain torus are followed by Golly's notation for them.
        if board := re.search(rf", {width}x{height} (?:[-\w ]{{1,20}} \((\S+)\)|torus)", status[0]):
            header.set_rule(f":{board[1] or f'T{width},{height}'}", number)

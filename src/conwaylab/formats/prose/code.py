"""Picks out the prose around cells that are written in source code or in JSON.

In this text, only the first line and `"name": "Blinker"` are prose. The rest is cells and syntax:

    // From the exercise
    start = {"name": "Blinker", "cells": [[0, 1], [1, 1], [2, 1]]};
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from conwaylab.formats.prose.comments import ProseLine

# This matches the code that leads up to the first cells. That is a declaration or a key, as in
# `int board[3][5] = {` and `"cells": [`, or else a call, as in `np.array([`.
_OPENING_CODE = re.compile(
    r"(?m:^[ \t]*+(?:[\w<>:\[\]]++ ++){1,4}?)?[\"']?[\w.]++(?:\[\w*+\])*+(?:[\"'] *+:| *+:?=)"
    r"[\w.!\[\] ]*+[\s\[{(]*+\Z"
    r"|(?:\bnew |[\w.!(\[])*+(?:(?<=[\[(])[\s\[{(]*+)?\Z"
)
_MAX_OPENING_CODE = 300
# This matches what closes the cells, on the line of the last of them or below it.
_CLOSING_CODE = re.compile(r"[\s,;]*+(?:[\]})][\s,;]*+)*+(?:dtype=[\w.]++\))?")
# This matches some of a JSON object's members, and captures them without the punctuation outside.
_JSON_MEMBERS = re.compile(r"\{? *+([\"'].*[^,} ])[,} ]*+")
# This matches what may stand between two items of a list and say nothing. That is punctuation, and
# then perhaps words that lead up to the item on its own line, as in `cells.add(new Point`.
_PLAIN_GAP = re.compile(r"[-\s,;\[\]{}()]*+(?:[A-Za-z_][A-Za-z_.!&( \[\]]*+)?")
_PUNCTUATION = " \t[]{}(),;"


def prose_around(text: str, spans: Sequence[tuple[int, int]]) -> Iterator[ProseLine]:
    """Yield the prose before, between and after the spans, which hold the cells."""
    first, last = spans[0][0], spans[-1][1]
    opening = _OPENING_CODE.search(text, max(first - _MAX_OPENING_CODE, 0), first)
    closing = _CLOSING_CODE.match(text, last)
    gaps = [(0, opening.start() if opening else first)]
    for (_, end), (start, _) in pairwise(spans):
        if not _PLAIN_GAP.fullmatch(text, end, start):
            gaps.append((end, start))
    gaps.append((closing.end() if closing else last, len(text)))
    for line in lines_matching(re.compile(r"\S.*"), text, gaps):
        members = _JSON_MEMBERS.fullmatch(line.text)
        yield line._replace(text=members[1]) if members else line


def lines_matching(
    regex: re.Pattern[str], text: str, ranges: Sequence[tuple[int, int]] = ()
) -> Iterator[ProseLine]:
    """Yield each match that is more than punctuation. `ranges` limits the search, in order."""
    number, counted_to = 1, 0
    for start, end in ranges or [(0, len(text))]:
        for match in regex.finditer(text, start, end):
            if match[0].strip(_PUNCTUATION):
                number += text.count("\n", counted_to, match.start())
                counted_to = match.start()
                yield ProseLine(number, match[0].strip())

"""Rules written as the neighbour counts for birth and survival, such as `B3/S23`.

Letters (see `hensel`) may narrow a count, and a last `H` or `V` names another neighbourhood.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from conwaylab.core.errors import LifeError, quoted
from conwaylab.rules.hensel import CENTRE, arrangements
from conwaylab.rules.table import NEIGHBOURS, Neighbourhood, NeighbourhoodRule

COUNTS = r"(?:[0-9][-0-9aceijkmnopqrtwyz]*)?"
SPELLINGS = (
    rf"b(?P<b>{COUNTS})(?:/?s|/|$)(?P<s>{COUNTS})",
    rf"s(?P<s>{COUNTS})(?:/?b|/|$)(?P<b>{COUNTS})",
    rf"(?P<s>{COUNTS})/b?(?P<b>{COUNTS})",
    rf"(?P<b>{COUNTS})/s(?P<s>{COUNTS})",
)
_LETTERS: dict[str, Neighbourhood] = {"": "moore", "h": "hex", "v": "von-neumann"}


class NeighbourCounts(NamedTuple):
    """A rule, the parts of its canonical spelling, and the match that it was read from."""

    rule: NeighbourhoodRule
    birth: str
    survival: str
    letter: str
    match: re.Match[str]


def parse(text: str) -> NeighbourhoodRule | None:
    # With only one of the two letters, Golly takes every count for that one, wherever it stands.
    if lone := re.fullmatch(rf"(?i)(?=[0-9])({COUNTS})([bs])({COUNTS}[hv]?)", text):
        text = lone[2] + lone[1] + lone[3]
    counts = read_counts(text, SPELLINGS)
    return counts.rule if counts else None


def read_counts(text: str, spellings: Sequence[str]) -> NeighbourCounts | None:
    """`spellings` are in lower case without spaces, and have the groups `b` and `s`."""
    bare, letter = "".join(text.lower().replace("_", "/").split()), ""
    # The neighbourhood's letter ends the rule, or stands before a number of states.
    if found := re.search(r"[hv](?=(/[cg]?[0-9]+)?$)", bare):
        bare, letter = bare[: found.start()] + bare[found.end() :], found[0]
    match = next(filter(None, (re.fullmatch(spelling, bare) for spelling in spellings)), None)
    if not match:
        return None
    neighbourhood, letter = _LETTERS[letter], letter.upper()
    mask = NEIGHBOURS[neighbourhood]
    born, survives = (_parse_counts(text, match[part], mask) for part in "bs")
    table = bytes((n & mask) in (survives if n & CENTRE else born) for n in range(512))
    birth, survival = _spell_counts(born, mask), _spell_counts(survives, mask)
    rule = NeighbourhoodRule(f"B{birth}/S{survival}{letter}", 2, table, neighbourhood)
    return NeighbourCounts(rule, birth, survival, letter, match)


@cache
def _with_count(count: int, mask: int) -> frozenset[int]:
    return frozenset(n for n in range(512) if n & mask == n and n.bit_count() == count)


def _letters(count: int, mask: int) -> dict[str, frozenset[int]]:
    is_lettered = mask != NEIGHBOURS["von-neumann"]
    return arrangements(count, mask == NEIGHBOURS["hex"]) if is_lettered else {}


def _parse_counts(text: str, part: str, mask: int) -> set[int]:
    """The neighbourhoods that a list like `23-a4ei` stands for."""
    chosen: set[int] = set()
    met: set[int] = set()
    for digit, minus, letters in re.findall(r"([0-9])(-?)([^0-9]*)", part):
        count = int(digit)
        if count > mask.bit_count():
            raise LifeError(
                f"rule {quoted(text)}: neighbour count {count} is out of range "
                f"(0 to {mask.bit_count()})"
            )
        known = _letters(count, mask)
        if wrong := [letter for letter in letters if letter not in known]:
            raise LifeError(f"rule {quoted(text)}: '{wrong[0]}' cannot follow {count} here")
        named = {n for letter in letters for n in known[letter]}
        # As in Golly, a digit that comes again only adds or removes the letters that follow it.
        if count not in met and (minus or not letters):
            chosen |= _with_count(count, mask)
        chosen = chosen - named if minus else chosen | named
        met.add(count)
    return chosen


def _spell_counts(chosen: set[int], mask: int) -> str:
    spelling = ""
    for count in range(9):
        every = _with_count(count, mask)
        if every and every <= chosen:
            spelling += str(count)
        elif every & chosen:
            letters = sorted(_letters(count, mask).items())
            present = "".join(letter for letter, group in letters if group <= chosen)
            absent = "".join(letter for letter, group in letters if not group <= chosen)
            # Where the two are as short, Golly has the first on squares, and lifelib the other.
            forms = (present, "-" + absent)[:: -1 if mask == NEIGHBOURS["hex"] else 1]
            spelling += str(count) + min(forms, key=len)
    return spelling


def _life() -> NeighbourhoodRule:
    rule = parse("B3/S23")
    assert rule
    return rule


LIFE = _life()

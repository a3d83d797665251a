"""The families of rules, and finding the one that a text is written in."""

import re
from collections.abc import Callable
from functools import lru_cache

from conwaylab.core.board import Board, parse_board
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.rule import Rule
from conwaylab.rules import generations, life_like, maps
from conwaylab.rules.names import spelt_out

# Asked in turn. Each gives None for a text that is not in its notation, and raises LifeError for
# one that is but has a fault.
FAMILIES: list[Callable[[str], Rule | None]] = [life_like.parse, maps.parse, generations.parse]

_LONGEST = 400


def parse_rule_and_board(given: str | Rule) -> tuple[Rule, Board | None]:
    """A rule with an optional board after a colon, such as `B3/S23:T12,7`. A Rule is itself."""
    if isinstance(given, Rule):
        return given, None
    if not isinstance(given, str):
        raise LifeError(f"a rule must be text like 'B3/S23', not {quoted(given)}")
    name, _, suffix = given.partition(":")
    return parse_rule(name), parse_board(suffix) if suffix.strip() else None


@lru_cache(maxsize=256)
def parse_rule(text: str) -> Rule:
    """A rule in any spelling that Golly accepts, or by its common name."""
    text = text.strip()
    if len(text) > _LONGEST:
        raise LifeError(f"rule {quoted(text)} is too long")
    text = spelt_out(text)
    for parse in FAMILIES:
        if rule := parse(text):
            return rule
    raise _unsupported(text)


def _unsupported(text: str) -> LifeError:
    if text[:3].upper() == "MAP" and len(text) > 8:
        return LifeError(f"rule {quoted(text)}: MAP needs 86, 22 or 6 base64 characters")
    if re.match(r"r[0-9]+,c[0-9]+,|[0-9]+(,[0-9]+){4}$", text.lower()):
        return LifeError(f"rule {quoted(text)} is a Larger than Life rule: not supported yet")
    if re.fullmatch(r"w[0-9]+", text.lower()):
        return LifeError(
            f"rule {quoted(text)} is one of Wolfram's one-dimensional rules: not supported yet"
        )
    return LifeError(
        f"unknown rule {quoted(text)}: write one like B3/S23 or name one like HighLife "
        "(rule tables are not supported yet)"
    )

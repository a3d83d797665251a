"""The families of rules, and finding the one that a text is written in."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache

from conwaylab.core import limits
from conwaylab.core.board import Board, parse_board
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.rule import Rule, TableName
from conwaylab.files.access import file_name
from conwaylab.rules import generations, life_like, maps
from conwaylab.rules.files import search_path
from conwaylab.rules.files.search_path import RuleFileText, SearchPathEntry
from conwaylab.rules.names import spelt_out

# These three are imported late, since most runs are short and never ask them.


def _wolframs_rule(text: str) -> Rule | None:
    from conwaylab.rules import wolfram

    return wolfram.parse(text)


def _range_rule(text: str) -> Rule | None:
    from conwaylab.rules.ranges import notation

    return notation.parse(text)


def _marked_rule(text: str) -> Rule | None:
    from conwaylab.rules.markings import rule

    return rule.parse(text, rule_without_file)


# Asked in turn. Each gives None for a text that is not in its notation, and raises LifeError for
# one that is but has a fault.
FAMILIES: list[Callable[[str], Rule | None]] = [
    life_like.parse,
    maps.parse,
    generations.parse,
    _wolframs_rule,
    _range_rule,
    _marked_rule,
]


def parse_rule_and_board(given: str | Rule | os.PathLike[str]) -> tuple[Rule, Board | None]:
    """A rule with an optional board after a colon, such as `B3/S23:T12,7`. A Rule is itself.

    It may be the path of a `.rule` file, so it must come from the user's own program or command.
    """
    if isinstance(given, Rule):
        return given, None
    if isinstance(given, TableName):
        return given.rule, board_after(given.board)
    if isinstance(given, os.PathLike):
        return _at_path(file_name(given)), None
    if not isinstance(given, str):
        raise LifeError(f"a rule must be text like 'B3/S23', not {quoted(given)}")
    name, suffix = split_board(given)
    is_path = name[-5:].lower() == ".rule"
    return _at_path(file_name(name)) if is_path else parse_rule(name), board_after(suffix)


def split_board(text: str) -> tuple[str, str]:
    """The parts before and after the colon. A path may have one of its own, after its drive."""
    if "." in text and (path := re.fullmatch(r"(?is)(.*\.rule)(?::([^/\\]*))?", text.strip())):
        return path[1], path[2] or ""
    name, _, suffix = text.partition(":")
    return name, suffix


def board_after(suffix: str) -> Board | None:
    return parse_board(suffix) if suffix.strip() else None


def parse_rule(text: str, near: Sequence[SearchPathEntry] = ()) -> Rule:
    """A rule in any spelling that Golly accepts, or by its common name or that of its table.

    `near` are a pattern's own shelves, where a table may even have one of the common names.
    """
    text, fault = text.strip(), None
    try:
        known = rule_without_file(text)
    except LifeError as error:  # the name of a table can look like a slip in some notation
        known, fault = None, error
    if known and (not near or _is_notation(text)):
        return known
    from conwaylab.rules.files import loading
    from conwaylab.rules.unsupported import refusal

    places = [*near]
    if not known:
        places += *search_path.users_shelves(), loading.BUILT_IN, *search_path.gollys_shelves()
    if rule := loading.find_rule(text, places, is_needed=not known) or known:
        return rule
    raise fault or refusal(text, [shelf.place for shelf in places if loading.is_name(text)])


@lru_cache(maxsize=256)
def rule_without_file(text: str) -> Rule | None:
    """By its notation or its common name."""
    if len(text) > limits.RULE_CHARACTERS:
        raise LifeError(
            f"rule {quoted(text)} is too long: the limit is {limits.RULE_CHARACTERS:,} characters"
        )
    text = spelt_out(text)
    return next(filter(None, (parse(text) for parse in FAMILIES)), None)


def _is_notation(text: str) -> bool:
    """Whether it means the same wherever it is read, so that no table can have it for a name."""
    with suppress(LifeError):
        return text.lower() == "life" or (spelt_out(text) == text and bool(rule_without_file(text)))
    return False


def rule_in(source: RuleFileText) -> Rule:
    from conwaylab.rules.files import loading

    return loading.rule_in(source, _is_notation)


def _at_path(path: str) -> Rule:
    return rule_in(search_path.at_path(os.path.expanduser(path)))

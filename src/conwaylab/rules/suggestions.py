"""Guessing which rule was meant by a text that is not one."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator

from conwaylab.core.errors import LifeError
from conwaylab.core.rule import Rule
from conwaylab.rules.markings.schemes import SCHEMES
from conwaylab.rules.names import COMMON_NAMES, name_key

Parser = Callable[[str], Rule | None]

_MAX_LENGTH = 100
_MIN_SIMILARITY = 0.75
# These match counts that each have their letter before them, or each after them, as in 3B/23S.
_LETTERS_FIRST = r"\W*([bs])\W*([0-9, ]*)\W*([bs])\W*([0-9, ]*)\W*"
_LETTER_LAST = r"(?:([bs])([0-9]+)|([0-9]+)([bs]))\W+([0-9]+)([bs])"


def suggest_rule(text: str, table_names: Iterable[str], parse: Parser) -> str | None:
    """Return a notation or a name that is close to a mistyped one, or None.

    `parse` reads a notation or a common name. It is used to check each guess.
    """
    if len(text) > _MAX_LENGTH:
        return None
    guesses = *_respellings(text), *_with_markings(text, parse)
    if valid := next((guess for guess in guesses if _is_valid(guess, parse)), None):
        return valid
    return _closest(text, [*COMMON_NAMES, *(name for name in table_names if name != text)])


def suggest_for_misplaced_slash(text: str) -> str | None:
    """Return `B3/S23` for `B3S/23`, which is valid but is a Generations rule with 23 states."""
    match = re.fullmatch(r"b([0-8]+)s/([0-8]{2,})", text.strip().lower())
    is_ascending = match and list(match[2]) == sorted(set(match[2]))
    return f"B{match[1]}/S{match[2]}" if match and is_ascending else None


def _respellings(text: str) -> Iterator[str]:
    """Yield the text with its punctuation put right, wherever the meaning is not in doubt."""
    upper = text.upper()
    halves = []
    if match := re.fullmatch(_LETTERS_FIRST, upper, re.IGNORECASE):
        halves = [match[1] + match[2], match[3] + match[4]]
    elif match := re.fullmatch(_LETTER_LAST, upper, re.IGNORECASE):
        halves = [(match[1] or match[4]) + (match[2] or match[3]), match[6] + match[5]]
    if halves:
        yield re.sub("[, ]", "", "/".join(sorted(halves)))
    yield re.sub(r"[\\/]+", "/", text.strip("'\"`.,;"))


def _with_markings(text: str, parse: Parser) -> Iterator[str]:
    """Yield corrections of a rule such as LifeHistory, in which either half may be mistyped."""
    endings = [
        (_similarity(text[split:], scheme), text[:split].strip(), scheme)
        for scheme in SCHEMES
        for split in range(1, len(text))
    ]
    similarity, plain, scheme = max(endings, default=(0.0, "", ""))
    if similarity >= _MIN_SIMILARITY:
        spellings = plain, *_respellings(plain), _closest(plain, COMMON_NAMES)
        yield from (each + scheme for each in spellings if each and _is_valid(each, parse))


def _closest(text: str, names: Iterable[str]) -> str | None:
    by_key = {name_key(name): name for name in reversed(list(names))}
    matches = difflib.get_close_matches(name_key(text), by_key, n=1, cutoff=_MIN_SIMILARITY)
    return by_key[matches[0]] if matches else None


def _similarity(first: str, second: str) -> float:
    return difflib.SequenceMatcher(None, name_key(first), name_key(second)).ratio()


def _is_valid(text: str, parse: Parser) -> bool:
    try:
        return parse(text) is not None
    except LifeError:
        return False

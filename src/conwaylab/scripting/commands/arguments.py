"""Checking the arguments of Golly's functions, and its way of writing large numbers as text."""

import re
from collections.abc import Collection
from operator import index

from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.validation.numbers import parse_count


def as_string(value: object) -> str:
    """Return an argument that must be a string, or raise a TypeError as Golly does."""
    if not isinstance(value, str):
        raise TypeError(f"a string is needed, not {type(value).__name__}")
    return value


def as_choice(value: str, label: str, choices: Collection[str]) -> str:
    """Return the one of `choices` that an argument names, in either case."""
    if (choice := as_string(value).lower()) not in choices:
        raise LifeError(f"unknown {label} {quoted(value)}: choose from {', '.join(choices)}")
    return choice


def as_index(value: int, label: str, count: int) -> int:
    """Return an argument that must be from 0 to `count` - 1."""
    if not 0 <= (number := index(value)) < count:
        raise LifeError(f"{label} must be from 0 to {count - 1}, not {quoted(number)}")
    return number


def clamp(value: int, least: int, most: int) -> int:
    return min(max(index(value), least), most)


def parse_number(text: str, label: str) -> int:
    """Parse a whole number such as `-1,000`. Anything but digits, letters and a sign is ignored."""
    if re.search("[A-Za-z]", as_string(text)):
        raise LifeError(f"{label} must be a whole number with no letters, not {quoted(text)}")
    number = parse_count(re.sub("[^0-9]", "", text) or "0", label)
    return -number if "-" in text else number


def with_separators(number: int, separator: str | bytes) -> str:
    """Return a number with a separator between its thousands. "\\0" stands for none."""
    if separator == "\0":
        return str(number)
    separator = separator.decode("latin-1") if isinstance(separator, bytes) else separator
    return f"{number:,}".replace(",", separator.strip("\0"))

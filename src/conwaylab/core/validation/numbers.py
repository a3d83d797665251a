"""Exact numbers from what users type or pass."""

import math
import operator
import re
import sys
from fractions import Fraction
from typing import Any

from conwaylab.core import limits
from conwaylab.core.errors import LifeError, as_text, quoted

_TOO_LARGE = {digits: 10**digits for digits in (limits.NUMBER_DIGITS, limits.COORDINATE_DIGITS)}
_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)"


def as_integer(
    value: Any, what: str, least: int | None = None, digits: int = limits.NUMBER_DIGITS
) -> int:
    """`value` as an int. A float counts as the decimal it prints as, so 1e30 is 10**30."""
    if isinstance(value, float) and value.is_integer():
        value = int(Fraction(repr(float(value))))
    try:
        number = operator.index(value)
    except TypeError:
        raise LifeError(f"{what} must be a whole number, not {quoted(value)}") from None
    if abs(number) >= _TOO_LARGE[digits]:
        raise _too_many_digits(what, digits)
    if least is not None and number < least:
        raise LifeError(f"{what} must be {least} or more, not {number}")
    return number


def as_integer_pair(
    value: Any, what: str, least: int | None = None, digits: int = limits.NUMBER_DIGITS
) -> tuple[int, int]:
    """`value` as two ints, such as a position or a size."""
    try:
        first, second = value
    except (TypeError, ValueError):
        raise LifeError(f"{what} must be two whole numbers, not {quoted(value)}") from None
    return as_integer(first, what, least, digits), as_integer(second, what, least, digits)


def as_length(population: int) -> int:
    if population > sys.maxsize:
        raise LifeError("there are more cells than len() can give: use .population")
    return population


def parse_count(text: str, what: str) -> int:
    """A count written like `1000`, `1_000`, `1,000`, `1e30` or `2^64`."""
    bare = text.strip().replace("_", "").lower()
    if len(bare) > 2 * limits.NUMBER_DIGITS:
        raise _too_many_digits(what)
    if re.fullmatch(r"[0-9]{1,3}(,[0-9]{3})+", bare):
        bare = bare.replace(",", "")
    if match := re.fullmatch(r"([0-9]+)(?:\^|\*\*)([0-9]+)", bare):
        base, exponent = int(match[1]), int(match[2])
        if (base.bit_length() - 1) * exponent > 4 * limits.NUMBER_DIGITS:
            raise _too_many_digits(what)
        return as_integer(base**exponent, what)
    if match := re.fullmatch(rf"{_DECIMAL}(?:e\+?([0-9]+))?", bare):
        if int(match[1] or 0) > limits.NUMBER_DIGITS:
            raise _too_many_digits(what)
        if (number := Fraction(bare)).denominator == 1:
            return as_integer(number.numerator, what)
    raise LifeError(
        f"{what} must be a whole number from 0 up, like 1000, 1e30 or 2^64, not {quoted(text)}"
    )


def parse_pair(text: str, what: str, example: str, least: int | None = None) -> tuple[int, int]:
    """Two whole numbers written like `20x10` or `-3,4`."""
    number = rf"\s*([-+]?[0-9]{{1,{limits.NUMBER_DIGITS}}})\s*"
    match = re.fullmatch(f"{number}[x×,]{number}", text.lower())
    if not match:
        raise LifeError(f"{what} must be two whole numbers, like {example}, not {quoted(text)}")
    return as_integer_pair((int(match[1]), int(match[2])), what, least)


def as_float(value: Any) -> float:
    """`value` as a float, infinite if it is too large for one. Anything but a number is NaN."""
    if isinstance(value, str | bytes | bytearray):
        return math.nan
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
    except (TypeError, ValueError):
        return math.nan


def parse_density(value: object) -> float:
    """A share from 0 to 1, given as a number or written like `1/3`, `0.37` or `37%`."""
    text = as_text(value, "density").replace(" ", "").lower()
    match = re.fullmatch(rf"({_DECIMAL}(?:e-?[0-9]+)?)(?:/({_DECIMAL})|(%))?", text)
    if match and (divisor := 100.0 if match[3] else float(match[2] or 1)):
        share = float(match[1]) / divisor
        if share <= 1:
            return share
    raise LifeError(f"density must be from 0 to 1, like 1/3, 0.37 or 37%, not {quoted(value)}")


def parse_bytes(value: object) -> int:
    """An amount of memory, given in bytes or written like `500M` or `2G`."""
    text = as_text(value, "memory").strip().lower()
    match = re.fullmatch(rf"({_DECIMAL}) ?([kmgt]?)(?:i?b)?", text)
    if not match or len(match[1]) > 20 or not float(match[1]):
        raise LifeError(f"memory must be an amount like 500M or 2G, not {quoted(value)}")
    return int(Fraction(match[1]) * 1024 ** " kmgt".index(match[2] or " "))


def format_number(number: int) -> str:
    """Digits in groups, or if there are many the first few and a power of ten."""
    digits = str(number)
    return f"{number:,}" if len(digits) <= 15 else f"{digits[0]}.{digits[1:6]}e{len(digits) - 1}"


def pluralize(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def format_bytes(amount: int) -> str:
    """An amount of memory in the largest unit that suits it."""
    if amount >= 1 << 70:
        return "over 1000 EB"
    power = max(amount.bit_length() - 1, 0) // 10
    return f"{amount / 1024**power:.4g} {('bytes', 'KB', 'MB', 'GB', 'TB', 'PB', 'EB')[power]}"


def _too_many_digits(what: str, digits: int = limits.NUMBER_DIGITS) -> LifeError:
    return LifeError(f"{what} is too large: the limit is {digits} digits")

"""Catagolue's spellings of range rules and rule tables, which are those of the library lifelib.

    r5b34t45s34t58      Larger than Life, in which a live cell counts itself
    r2b1e7108s3e7c80z   HROT, in which it does not
    g4r2b7t9s6t10       either of those with 4 states
    xwireworld          a rule's name

HROT's hexadecimal numbers have a bit for each count, of which the lowest is for 1 neighbour. A
final `z` adds survival with none. Spellings such as `b3s23` and `g4b2s345` are Golly's too, and are
parsed by their own families.
"""

import re

from conwaylab.core.errors import LifeError, quoted

_NUMBER = "([0-9]{1,12})"
_STATES_AND_RANGE = rf"(?:g{_NUMBER})?r{_NUMBER}"
_LARGER_THAN_LIFE = rf"{_STATES_AND_RANGE}b{_NUMBER}t{_NUMBER}s{_NUMBER}t{_NUMBER}"
_HROT = rf"{_STATES_AND_RANGE}b([0-9a-f]*)s([0-9a-f]*)(z?)"
# The numbers are the positions of the name's capitals, as in x4xlifehistory. The last x becomes an
# underscore if the name does not start with a letter.
_NAME = r"x(?:[0-9]+x)*(?:[0-9]*_)?([-_a-z0-9]+)"


def to_range_notation(text: str) -> str | None:
    """Return Golly's spelling of a range rule, or None if `text` is not Catagolue's for one."""
    if match := re.fullmatch(_LARGER_THAN_LIFE, text.lower()):
        return "R{1},C{0},M1,S{4}..{5},B{2}..{3},NM".format(*match.groups("0"))
    if not (match := re.fullmatch(_HROT, text.lower())):
        return None
    states, reach, birth_bits, survival_bits, zero = match.groups("0")
    digits = int(reach) * (int(reach) + 1)
    if not 0 < len(birth_bits) == len(survival_bits) == digits:
        cause = f"b and s each need {digits} hexadecimal digits at this range"
        raise LifeError(f"rule {quoted(text)}: {cause}")
    survivals = ["0", *_counts(survival_bits)] if zero else _counts(survival_bits)
    return f"R{reach},C{states},S{','.join(survivals)},B{','.join(_counts(birth_bits))}"


def _counts(digits: str) -> list[str]:
    """Return the count for each bit that is set in a hexadecimal number."""
    bits = reversed(f"{int(digits, 16):b}")
    return [str(count) for count, bit in enumerate(bits, 1) if bit == "1"]


def plain_name(text: str) -> str | None:
    """Return the rule's name in a spelling such as `xlifehistory`, or None for any other text."""
    match = re.fullmatch(_NAME, text)
    return match[1] if match else None

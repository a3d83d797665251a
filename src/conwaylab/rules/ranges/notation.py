"""Parsing the three notations for range rules.

    MCell's   R5,C0,M1,S34..58,B34..45,NM
    Evans's   5,34,45,34,58
    HROT      R2,C2,S4-9,12,B6-8,NN

R is the range, and C the number of states, where 0 and 1 mean 2. M1 says that a cell counts itself.
S and B are the counts for survival and birth, and N is the neighbourhood (see `neighbourhoods`).
Evans's notation is the range, the limits for birth and the limits for survival, so the first two
examples are the same rule.
"""

import re
from collections.abc import Iterator

from conwaylab.core.errors import LifeError, error_context, quoted
from conwaylab.core.rule_forms import Intervals, sum_range
from conwaylab.rules.ranges import intervals
from conwaylab.rules.ranges.rule import RangeRule

_NUMBER = "[0-9]{1,12}"
_COUNTS = rf"(?:{_NUMBER}(?:-{_NUMBER})?(?:,{_NUMBER}(?:-{_NUMBER})?)*)?"
_PREFIX = rf"R(?P<r>{_NUMBER}),C(?P<c>{_NUMBER}),"
_INTERVAL = rf"{_NUMBER}\.\.{_NUMBER}"
_MCELL = rf"{_PREFIX}M(?P<m>[01]),S(?P<s>{_INTERVAL}),B(?P<b>{_INTERVAL})(?:,N(?P<n>.+))?"
_HROT = rf"{_PREFIX}S(?P<s>{_COUNTS}),B(?P<b>{_COUNTS})(?:,N(?P<n>.+)|,)?"
_EVANS = ",".join([f"({_NUMBER})"] * 5)
# This loose pattern finds where a rule ends in a list. `parse` reports any mistake in the rule.
_IN_A_LIST = r"R[0-9]+,(?:C(?P<c>[0-9]{1,3}),)?(?:M[0-9]+,)?S[-.,0-9]*,B[-.,0-9]*,(?P<n>N[^,/]+,)?"


def parse(text: str) -> RangeRule | None:
    """Return the range rule that `text` spells, or None if it is in another notation."""
    if "," not in text:
        return None
    normalised = "".join(text.upper().split())
    if evans := re.fullmatch(_EVANS, normalised):
        normalised = evans.expand(r"R\1,C0,M1,S\4..\5,B\2..\3")
    if not re.match(r"R[0-9]+,", normalised):
        return None
    with error_context(f"rule {quoted(text)}"):
        return _build_rule(normalised)


def _build_rule(text: str) -> RangeRule:
    """Check and build a rule in MCell's or HROT notation, given in upper case without spaces."""
    if not (match := re.fullmatch(_MCELL, text) or re.fullmatch(_HROT, text)):
        raise LifeError("write a range rule like R5,C0,M1,S34..58,B34..45,NM or R2,C2,S4-9,12,B6-8")
    reach = int(match["r"])
    states = max(int(match["c"]), 2)
    shape = match["n"] or "M"
    if states > 256:
        raise LifeError("the number of states must be from 2 to 256")
    births, survivals = _parse_counts(match["b"]), _parse_counts(match["s"])
    name = f"R{reach},C{states if states > 2 else 0},"
    if middle := match.groupdict().get("m"):  # Only MCell's notation has an M.
        name += "M{},S{}..{},B{}..{},N{}".format(middle, *survivals[0], *births[0], shape)
    else:
        survival, birth = (",".join(intervals.spell(spans, "-")) for spans in (survivals, births))
        name += f"S{survival},B{birth}"
        if shape != "M":
            name += f",N{shape}"
    rule = RangeRule(name, states, reach, shape, middle == "1", births, survivals)
    _, max_count = sum_range(rule.shape.weights, rule.signals)
    if shape.startswith("W") and rule.has_middle:
        max_count += 1  # With a list of weights M1 adds nothing, but Golly still allows for it.
    if (highest := max((last for _, last in births + survivals), default=0)) > max_count:
        raise LifeError(f"count {highest} is out of range (0 to {max_count})")
    if rule.has_b0 and states > 2:
        raise LifeError("a rule with dying states cannot have B0")
    return rule


def _parse_counts(text: str) -> Intervals:
    """Parse a list of counts, such as `4-9,12` or `34..58`."""
    runs = [(int(a), int(b or a)) for a, b in re.findall(r"([0-9]+)(?:[-.]+([0-9]+))?", text)]
    for first, last in runs:
        if first > last:
            raise LifeError(f"the counts from {first} to {last} must start with the lower")
    return intervals.merge(runs)


def split_rule_list(text: str) -> Iterator[str]:
    """Yield the rules in a list, split at semicolons and at commas outside a range rule."""
    for group in text.split(";"):
        parts = group.split(",")
        while parts:
            length = _first_rule_length([part.strip().upper() for part in parts])
            yield ",".join(parts[:length])
            del parts[:length]


def _first_rule_length(parts: list[str]) -> int:
    """Return how many of a list's comma-separated parts belong to its first rule."""
    text = ",".join(parts) + ","
    match = re.match(rf"{_EVANS},|{_IN_A_LIST}", text)
    if not match:
        return 1
    length = match[0].count(",")
    # A weighted neighbourhood may have one more part, with a digit for each state.
    state_weights = rf"[0-9A-F]{{{max(int(match['c'] or 0), 2)}}}[HL]?,"
    if (match["n"] or "").startswith("NW") and re.match(state_weights, text[match.end() :]):
        return length + 1
    return length

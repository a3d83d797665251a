"""The three ways to write a range rule.

MCell's   R5,C0,M1,S34..58,B34..45,NM
Evans's   5,34,45,34,58
HROT      R2,C2,S4-9,12,B6-8,NN
"""

import re
from collections.abc import Iterator

from conwaylab.core.errors import LifeError, error_context, quoted
from conwaylab.core.rule_forms import Spans, sum_range
from conwaylab.rules.ranges import intervals
from conwaylab.rules.ranges.rule import RangeRule

_NUMBER = "[0-9]{1,12}"
_COUNTS = rf"(?:{_NUMBER}(?:-{_NUMBER})?(?:,{_NUMBER}(?:-{_NUMBER})?)*)?"
_OPENING = rf"R(?P<r>{_NUMBER}),C(?P<c>{_NUMBER}),"
_RUN = rf"{_NUMBER}\.\.{_NUMBER}"
_MCELL = rf"{_OPENING}M(?P<m>[01]),S(?P<s>{_RUN}),B(?P<b>{_RUN})(?:,N(?P<n>.+))?"
_HROT = rf"{_OPENING}S(?P<s>{_COUNTS}),B(?P<b>{_COUNTS})(?:,N(?P<n>.+)|,)?"
_EVANS = ",".join([f"({_NUMBER})"] * 5)


def parse(text: str) -> RangeRule | None:
    if "," not in text:
        return None
    bare = "".join(text.upper().split())
    if evans := re.fullmatch(_EVANS, bare):
        bare = evans.expand(r"R\1,C0,M1,S\4..\5,B\2..\3")
    if not re.match(r"R[0-9]+,", bare):
        return None
    with error_context(f"rule {quoted(text)}"):
        return _rule(re.fullmatch(_MCELL, bare) or re.fullmatch(_HROT, bare))


def _rule(match: re.Match[str] | None) -> RangeRule:
    if not match:
        raise LifeError("write a range rule like R5,C0,M1,S34..58,B34..45,NM or R2,C2,S4-9,12,B6-8")
    reach, states, shape = int(match["r"]), max(int(match["c"]), 2), match["n"] or "M"
    if states > 256:
        raise LifeError("the number of states must be from 2 to 256")
    births, survivals, middle = _spans(match["b"]), _spans(match["s"]), match.groupdict().get("m")
    name = f"R{reach},C{states * (states > 2)},"
    if middle:
        (s1, s2), (b1, b2) = *survivals, *births
        name += f"M{middle},S{s1}..{s2},B{b1}..{b2},N{shape}"
    else:
        name += "S{},B{}".format(
            *(",".join(intervals.spelt(each, "-")) for each in (survivals, births))
        )
        name += f",N{shape}" * (shape != "M")
    rule = RangeRule(name, states, reach, shape, middle == "1", births, survivals)
    # With a list of weights M1 adds nothing, but Golly still allows for it.
    most = sum_range(rule.shape.weights, rule.signals)[1] + (shape[0] == "W" and middle == "1")
    if (highest := max((last for _, last in births + survivals), default=0)) > most:
        raise LifeError(f"count {highest} is out of range (0 to {most})")
    if rule.has_b0 and states > 2:
        raise LifeError("a rule with dying states cannot have B0")
    return rule


def _spans(text: str) -> Spans:
    runs = [(int(a), int(b or a)) for a, b in re.findall(r"([0-9]+)(?:[-.]+([0-9]+))?", text)]
    for first, last in runs:
        if first > last:
            raise LifeError(f"the counts from {first} to {last} must start with the lower")
    return intervals.merged(runs)


def split_list(text: str) -> Iterator[str]:
    """The rules in a list. A semicolon parts two, and so does a comma outside a range rule."""
    for group in text.split(";"):
        parts = group.split(",")
        while parts:
            length = _length_of_first([part.strip().upper() for part in parts])
            yield ",".join(parts[:length])
            del parts[:length]


def _length_of_first(parts: list[str]) -> int:
    rest = ",".join(parts) + ","
    found = re.match(
        rf"{_EVANS},|R[0-9]+,(?:C(?P<c>[0-9]{{1,3}}),)?(?:M[0-9]+,)?S[-.,0-9]*,B[-.,0-9]*,"
        r"(?P<n>N[^,/]+,)?",
        rest,
    )
    if not found:
        return 1
    state_weights = rf"[0-9A-F]{{{max(int(found['c'] or 0), 2)}}}[HL]?,"
    is_weighted = (found["n"] or "").startswith("NW")
    return found[0].count(",") + bool(is_weighted and re.match(state_weights, rest[found.end() :]))

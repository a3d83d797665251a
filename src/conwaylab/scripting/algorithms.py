"""Golly's algorithms, which scripts choose by name.

The choice never affects which of our engines runs. It is kept because scripts read it back, and
because in Golly it decides the step's base, the colours, and sometimes the rule.
"""

from collections.abc import Callable
from typing import NamedTuple

from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.rule import Colour, Rule
from conwaylab.rules.generations import Generations
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.table import NeighbourhoodRule

_WHITE, _RED, _YELLOW = (255, 255, 255), (255, 0, 0), (255, 255, 0)


class Algorithm(NamedTuple):
    """An Algorithm holds the defaults of one of Golly's, and says which rules it runs there."""

    name: str
    runs: Callable[[Rule], bool]
    default_rule: str
    base: int  # A step is this many generations, raised to the step's exponent.
    gradient: tuple[Colour, Colour]  # These are the colours of the first and the last live state.
    status_colour: Colour


def _is_life_like(rule: Rule) -> bool:
    return isinstance(rule, NeighbourhoodRule) and rule.states == 2


def _is_table(rule: Rule) -> bool:
    return rule == LIFE or bool(rule.definition or rule.lookup)


ALGORITHMS = (
    Algorithm("QuickLife", _is_life_like, "B3/S23", 10, (_WHITE, _WHITE), (255, 255, 206)),
    Algorithm(
        "HashLife",
        lambda rule: _is_life_like(rule) and rule.phases == 1,
        "B3/S23", 8, (_WHITE, _WHITE), (226, 250, 248),
    ),
    Algorithm(
        "Generations",
        lambda rule: isinstance(rule, Generations),
        "12/34/3", 8, (_RED, _YELLOW), (255, 233, 233),
    ),
    Algorithm(
        "Larger than Life",
        lambda rule: bool(rule.weighted_sum),
        "R1,C0,M0,S2..3,B3..3,NM", 10, (_YELLOW, _RED), (255, 227, 178),
    ),
    Algorithm("JvN", lambda rule: False, "JvN29", 8, (_WHITE, _WHITE), (225, 255, 225)),
    Algorithm(
        "Super", lambda rule: rule.has_markings, "LifeSuper", 8, (_RED, _YELLOW), (243, 225, 255)
    ),
    Algorithm("RuleLoader", _is_table, "B3/S23", 8, (_RED, _YELLOW), (200, 255, 255)),
)  # fmt: skip
QUICKLIFE, HASHLIFE = ALGORITHMS[:2]
RULE_LOADER = ALGORITHMS[-1]
# Golly still accepts the names of the two algorithms that RuleLoader replaced.
_BY_NAME = {each.name: each for each in ALGORITHMS} | {
    "RuleTable": RULE_LOADER,
    "RuleTree": RULE_LOADER,
}


def algorithm_named(name: str) -> Algorithm:
    if name not in _BY_NAME:
        names = ", ".join(each.name for each in ALGORITHMS)
        raise LifeError(f"unknown algorithm {quoted(name)}: choose from {names}")
    return _BY_NAME[name]


def algorithm_for(rule: Rule, current: Algorithm = QUICKLIFE) -> Algorithm:
    """Return the current algorithm if it runs the rule, or else the first that does."""
    return next((each for each in (current, *ALGORITHMS) if each.runs(rule)), RULE_LOADER)

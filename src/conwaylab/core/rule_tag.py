"""What a Pattern remembers of the rule that it came from.

Only the patterns that users hold have a tag. Inside the package the rule travels beside the cells,
in a Document, so a tag is put on as cells go out and is taken off as they come in.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from conwaylab.core.errors import LifeError

if TYPE_CHECKING:
    from conwaylab.core.lattice import Turn
    from conwaylab.core.rule import Rule


class RuleTag(NamedTuple):
    """`rules` has more than one only if patterns of different rules were combined.

    `is_odd` marks an odd generation of a B0 rule on the open plane, which is held complemented.
    """

    rules: tuple[Rule, ...]
    is_odd: bool = False

    @staticmethod
    def of(rule: Rule, generation: int = 0) -> RuleTag:
        return RuleTag((rule.complemented,), generation % rule.phases == 1)

    @property
    def rule(self) -> Rule:
        """The one rule. It is an error to ask for it where there are several."""
        if len(self.rules) > 1:
            names = " and ".join(rule.full_name for rule in self.rules)
            raise LifeError(
                f"the cells come from different rules, {names}: "
                "name the one to use, as in World(pattern, rule)"
            )
        return self.rules[0]

    def is_odd_under(self, rule: Rule) -> bool:
        return self.is_odd and rule.complemented in self.rules

    @property
    def marked_rule(self) -> Rule | None:
        return next((rule for rule in self.rules if rule.has_markings), None)

    @property
    def turns(self) -> list[Turn]:
        """The turns and flips that make no difference to any of the rules."""
        first, *others = self.rules
        return [turn for turn in first.turns if all(turn in rule.turns for rule in others)]


def joined(tags: Iterable[RuleTag | None]) -> RuleTag | None:
    """Return the tag of a pattern that is made of others. Life gives way to LifeHistory."""
    distinct = list(dict.fromkeys(tag for tag in tags if tag))
    if len(distinct) < 2:
        return distinct[0] if distinct else None
    rules = dict.fromkeys(rule for tag in distinct for rule in tag.rules)
    covered = {rule.unmarked for rule in rules if rule.has_markings}
    kept = tuple(rule for rule in rules if rule not in covered)
    return RuleTag(kept, any(tag.is_odd for tag in distinct))

"""The tag with which a Pattern records the rule that it came from.

Only the patterns that users hold have a tag. Inside the package the rule is passed beside the
cells, in a Document. So a tag is added when cells go to the user, and removed when they come back.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from conwaylab.core.errors import LifeError

if TYPE_CHECKING:
    from conwaylab.core.operations.transforms import Transform
    from conwaylab.core.rule import Rule


class RuleTag(NamedTuple):
    """A RuleTag holds a pattern's rule, or several if patterns of different rules were combined.

    `is_odd` marks an odd generation of a B0 rule (one under which empty space comes alive) on the
    open plane. Such a generation is stored with its live and dead cells swapped: see
    `core.b0_emulation`.
    """

    rules: tuple[Rule, ...]
    is_odd: bool = False

    @staticmethod
    def of(rule: Rule, generation: int = 0) -> RuleTag:
        """Return the tag for cells that are at this generation under this rule."""
        return RuleTag((rule.complemented,), generation % rule.phases == 1)

    @property
    def rule(self) -> Rule:
        """The pattern's only rule. This raises a LifeError if there are several."""
        if len(self.rules) > 1:
            names = " and ".join(rule.full_name for rule in self.rules)
            raise LifeError(
                f"the cells come from different rules, {names}: "
                "name the one to use, as in World(pattern, rule)"
            )
        return self.rules[0]

    def is_odd_under(self, rule: Rule) -> bool:
        """Return whether the cells are an odd generation of this very B0 rule."""
        return self.is_odd and rule.complemented in self.rules

    @property
    def marked_rule(self) -> Rule | None:
        """The first of the rules that has markings, such as LifeHistory, if any has."""
        return next((rule for rule in self.rules if rule.has_markings), None)

    @property
    def symmetry_transforms(self) -> list[Transform]:
        """The rotations and reflections that make no difference to any of the rules."""
        first, *others = (rule.symmetry_transforms for rule in self.rules)
        return [transform for transform in first if all(transform in other for other in others)]


def merge_tags(tags: Iterable[RuleTag | None]) -> RuleTag | None:
    """Return the tag of a pattern that is made from patterns with these tags.

    A rule with markings stands in for its plain rule, so Life and LifeHistory give LifeHistory.
    """
    distinct = list(dict.fromkeys(tag for tag in tags if tag))
    if len(distinct) < 2:
        return distinct[0] if distinct else None
    rules = dict.fromkeys(rule for tag in distinct for rule in tag.rules)
    covered = {rule.unmarked for rule in rules if rule.has_markings}
    remaining = tuple(rule for rule in rules if rule not in covered)
    return RuleTag(remaining, any(tag.is_odd for tag in distinct))

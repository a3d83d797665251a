"""What `census` answers, and the table of objects that other results share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from conwaylab.core.errors import printable
from conwaylab.core.numbers import counted


@dataclass(frozen=True)
class Census:
    """`objects` maps apgcodes to counts, commonest first, and `names` those that have a name.

    `generation` is when the pattern settled. `rule` is None only in a pickle of version 1.
    """

    generation: int
    objects: dict[str, int]
    names: dict[str, str]
    rule: str | None = field(default=None, compare=False)

    def __str__(self) -> str:
        total = sum(self.objects.values())
        head = f"{counted(total, 'object')}, settled at generation {self.generation}"
        return "\n".join([head + rule_note(self.rule), *table_lines(self.objects, self.names)])


def rule_note(rule: str | None) -> str:
    """Return the words that end a verdict, which name its rule unless that is Life."""
    return "" if rule in (None, "B3/S23") else printable(f" (rule {rule})")


def commonest_first(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def table_lines(objects: Mapping[str, int], names: Mapping[str, str]) -> list[str]:
    digits = len(str(max(objects.values(), default=0)))
    width = min(max(map(len, objects), default=0), 28)
    return [
        f"{count:>{digits}}  {code:<{width}}  {names.get(code, '')}".rstrip()
        for code, count in objects.items()
    ]

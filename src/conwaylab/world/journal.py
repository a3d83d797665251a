"""When a world's cells were set, and to what, for an editor that shares it with a program."""

from dataclasses import dataclass, field

from conwaylab.core.pattern import Pattern

_MOST_ENTRIES = 32


@dataclass
class Journal:
    """The last cells that were set in each generation. Only the latest generations are kept."""

    entries: dict[int, Pattern] = field(default_factory=dict)
    is_whole: bool = True

    def add(self, generation: int, pattern: Pattern) -> None:
        self.entries[generation] = pattern
        if len(self.entries) > _MOST_ENTRIES:
            del self.entries[next(iter(self.entries))]
            self.is_whole = False

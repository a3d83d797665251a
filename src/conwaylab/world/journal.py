"""A record of the edits to a world.

An editor may share its World with a user's program, as in a notebook. The editor reads the journal
to find out what the program has changed, and adds those changes to its own history.
"""

from dataclasses import dataclass, field

from conwaylab.core.pattern import Pattern

_MAX_ENTRIES = 32


@dataclass
class Journal:
    """A Journal maps each edited generation to the whole pattern after its last edit.

    Only the most recent entries are kept. `is_complete` becomes False once any has been dropped.
    """

    entries: dict[int, Pattern] = field(default_factory=dict)
    is_complete: bool = True

    def add(self, generation: int, pattern: Pattern) -> None:
        self.entries[generation] = pattern
        if len(self.entries) > _MAX_ENTRIES:
            del self.entries[next(iter(self.entries))]
            self.is_complete = False

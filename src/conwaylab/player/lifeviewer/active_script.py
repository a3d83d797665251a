"""The LifeViewer script that came with the player's world, and how much of it still applies.

`formats/prose/viewer_script.py` defines the commands. A script is read once, when its world is
opened, so a later change to the comments has no effect.
"""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

from conwaylab.core.document import Document
from conwaylab.formats.prose.viewer_script import ViewerScript, script_centre, script_for


@dataclass(eq=False)
class ActiveScript:
    """An ActiveScript is the script of one opened world. By default it has no commands.

    `start` is the generation at which the world was opened, and `centre` is the point that X and Y
    chose then. A command that the user overrules is taken out of `commands`. Undo entries share the
    object, so undo does not bring such a command back.
    """

    commands: ViewerScript = field(default_factory=ViewerScript)
    start: int = 0
    centre: tuple[Fraction, Fraction] | None = None

    @classmethod
    def of(cls, document: Document) -> Self:
        """Return the script in the comments of a document that is being opened."""
        commands = script_for(document)
        return cls(commands, document.generation, script_centre(commands, document))

    def drop_speed(self) -> None:
        self.commands = replace(self.commands, gps=None, step=None)

    def drop_autofit(self) -> None:
        self.commands = replace(self.commands, autofit=False)

    def centre_at(self, generation: int) -> tuple[Fraction, Fraction] | None:
        """Return the point to which TRACK has moved `centre` by this generation."""
        if not (self.centre and self.commands.track):
            return self.centre
        (x, y), (right, down) = self.centre, self.commands.track
        elapsed = generation - self.start
        return x + right * elapsed, y + down * elapsed

    def stop_within(self, generation: int, goal: int) -> int | None:
        """Return the generation of STOP, if playing from `generation` to `goal` arrives at it."""
        stop = self.commands.stop
        return self.start + stop if stop and generation < self.start + stop <= goal else None

    def loops_within(self, generation: int, goal: int) -> bool:
        """Return whether playing from `generation` to `goal` meets the generation of LOOP."""
        loop = self.commands.loop
        return loop is not None and generation <= self.start + loop <= goal

"""What `objects` answers."""

from dataclasses import dataclass

from conwaylab.core.pattern import Pattern


@dataclass(frozen=True)
class PlacedObject:
    """One of the separate things in a generation. `pattern` is its cells, where they are.

    `kind` is still life, oscillator, spaceship, gun, puffer or rake, or `active` for cells that are
    not known to repeat. A field that does not apply is None.
    """

    kind: str
    pattern: Pattern
    apgcode: str | None = None
    name: str | None = None
    period: int | None = None
    displacement: tuple[int, int] | None = None

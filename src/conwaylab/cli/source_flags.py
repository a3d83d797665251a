"""The flags that say where a world comes from, shared by every command that takes a SOURCE."""

from dataclasses import dataclass
from typing import Annotated

from conwaylab.cli.flags import Flag


@dataclass(frozen=True)
class Source:
    source: Annotated[
        str | None,
        Flag(
            "source",
            "SOURCE",
            "A file, - for standard input, a name, an apgcode or a soup.",
        ),
    ] = None
    rule: Annotated[str | None, Flag("--rule", "RULE", "Such as B36/S23, /2/3 or HighLife.")] = None
    size: Annotated[str | None, Flag("--size", "WxH", "A board of this width and height.")] = None
    edges: Annotated[
        str | None, Flag("--edges", "EDGES", "dead, torus, klein, cross, sphere or open.")
    ] = None
    at: Annotated[str | None, Flag("--at", "X,Y", "Where the top left corner goes.")] = None
    transform: Annotated[
        str | None,
        Flag(
            "--transform",
            "NAME",
            "identity, rotate-90, rotate-180, rotate-270, flip-x, flip-y, transpose or "
            "anti-transpose.",
        ),
    ] = None
    random: Annotated[
        str | None, Flag("--random", "DENSITY", "Random cells instead: 1/3, 0.37 or 37%.")
    ] = None
    region: Annotated[str | None, Flag("--region", "WxH", "The area of the random cells.")] = None
    seed: Annotated[str | None, Flag("--seed", "N", "The seed of the random cells.")] = None

    @property
    def has_cells(self) -> bool:
        return self.source is not None or self.random is not None

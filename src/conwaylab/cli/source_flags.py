"""The flags that say where a world comes from, shared by every command that takes a SOURCE."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import click


class SourceFlags(NamedTuple):
    source: str | None
    rule: str | None
    size: str | None
    edges: str | None
    at: str | None
    transform: str | None
    random: str | None
    region: str | None
    seed: str | None
    pairs: str | None
    cell_size: int | None
    marks: bool

    @property
    def has_cells(self) -> bool:
        return self.source is not None or self.random is not None


def source_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the flags to a command, which gets them together as its first argument."""

    @click.argument("source", required=False)
    @click.option(
        "--rule", metavar="RULE", help="Such as B36/S23, HighLife, WireWorld or a .rule file."
    )
    @click.option("--size", metavar="WxH", help="A board of this width and height.")
    @click.option("--edges", metavar="EDGES", help="dead, torus, klein, cross, sphere or open.")
    @click.option("--at", metavar="X,Y", help="Where the top left corner goes.")
    @click.option(
        "--transform",
        metavar="NAME",
        help="identity, rotate-90, rotate-180, rotate-270, flip-x, flip-y, transpose or "
        "anti-transpose.",
    )
    @click.option("--random", metavar="DENSITY", help="Random cells instead: 1/3, 0.37 or 37%.")
    @click.option("--region", metavar="WxH", help="The area of the random cells.")
    @click.option("--seed", metavar="N", help="The seed of the random cells.")
    @click.option("--pairs", metavar="ORDER", help="For a list of coordinates: x-y or row-col.")
    @click.option("--cell-size", type=int, metavar="PIXELS", help="For pictures, read or written.")
    @click.option(
        "--marks/--no-marks",
        default=True,
        help="Keep or drop the markings of History and Super. Default: keep.",
    )
    @wraps(function)
    def with_source(**flags: Any) -> None:
        function(SourceFlags(*map(flags.pop, SourceFlags._fields)), **flags)

    meaning = "A file, archive.zip/file, - for standard input, a name, an apgcode or a soup."
    with_source.__doc__ = f"{function.__doc__}\n\nSOURCE: {meaning}"
    return with_source

"""The SOURCE argument, which names a starting pattern, and the flags that go with it."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import click

from conwaylab.cli.options import command, option, pair_parser

_SOURCE_HELP = """SOURCE is the starting pattern. It may be a file, archive.zip/file, - for standard
input, or a name that `life patterns` lists, such as glider. It may also be an object's standard
identifier (its apgcode, such as xq4_153), or the id of a random pattern from `life search`."""


class SourceFlags(NamedTuple):
    """A SourceFlags holds SOURCE and its flags. Any that the user left out is None."""

    source: str | None
    rule: str | None
    size: tuple[int, int] | None
    edges: str | None
    at: tuple[int, int] | None
    transform: str | None
    random: str | None
    region: str | None
    seed: str | None
    pairs: str | None
    cell_size: int | None
    marks: bool

    @property
    def has_cells(self) -> bool:
        """Return whether the user asked for any starting cells."""
        return self.source is not None or self.random is not None

    @property
    def has_board(self) -> bool:
        """Return whether the user asked for a board, by --size or by a rule like B3/S23:T9,7."""
        return self.size is not None or ":" in (self.rule or "")


def source_command(function: Callable[..., int | None]) -> click.Command:
    """Make a command that takes SOURCE and its flags, as a SourceFlags in its first argument.

    The function may return an exit status.
    """

    @click.argument("source", required=False)
    @option("--rule RULE", "Use another rule, such as B36/S23, HighLife or a .rule file.")
    @option("--size WxH", "Use a board of this width and height.", pair_parser("20x10", least=1))
    @option(
        "--edges EDGES",
        "What lies past the board's edges: dead (dead cells), torus (the opposite edge), klein, "
        "cross or sphere (other ways to join the edges), or open (an endless plane).",
    )
    @option("--at X,Y", "Put the pattern's top left corner here.", pair_parser("25,2"))
    @option(
        "--transform NAME",
        "Rotate the pattern clockwise, or reflect it: identity, rotate-90, rotate-180, rotate-270, "
        "flip-x, flip-y, transpose or anti-transpose.",
    )
    @option("--random DENSITY", "Start from random cells, with this share alive: 1/3, 0.37 or 37%.")
    @option("--region WxH", "Limit the random cells to an area of this width and height.")
    @option("--seed N", "Seed the random cells, so that they are the same every time.")
    @option("--pairs ORDER", "Read a list of coordinates in x-y or row-col order.")
    @option(
        "--cell-size PIXELS",
        "The side of a cell in a picture, read or written. Found from a picture if left out.",
        type=int,
    )
    @click.option(
        "--marks/--no-marks",
        default=True,
        help="Keep or drop the extra states with which History and Super rules annotate cells.",
    )
    @wraps(function)
    def with_source(**flags: Any) -> int | None:
        source = SourceFlags(*(flags.pop(name) for name in SourceFlags._fields))
        return function(source, **flags)

    with_source.__doc__ = f"{inspect.getdoc(function)}\n\n{_SOURCE_HELP}"
    return command(with_source)

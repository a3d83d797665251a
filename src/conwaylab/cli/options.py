"""Decorators that declare commands and their flags, and the flags that several commands share."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.validation.numbers import as_integer, parse_count, parse_pair

# A parser takes a flag's text and, for its error messages, the flag's name.
FlagParser = Callable[[str, str], object]
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def command(function: Callable[..., int | None]) -> click.Command:
    """Make a command that `life --help` lists by its first sentence, which Click would cut off."""
    summary = (function.__doc__ or "").partition(".")[0]
    return click.command(short_help=summary)(function)


def option(usage: str, help: str, parse: FlagParser | None = None, **settings: Any) -> Decorator:
    """Declare a flag that takes a value. `usage` is written as in the help: "-o, --output FILE".

    The command gets the text that was typed, or what `parse` makes of it. `settings` go to Click.
    """
    spellings, placeholder = usage.rsplit(" ", 1)
    names = spellings.split(", ")

    def parsed(context: click.Context, parameter: click.Parameter, value: Any) -> object:
        return parse(value, names[0]) if parse and value is not None else value

    return click.option(*names, metavar=placeholder, help=help, callback=parsed, **settings)


def parse_positive(text: str, flag: str) -> int:
    """Parse a count that must be at least 1."""
    return as_integer(parse_count(text, flag), flag, 1)


def pair_parser(example: str, least: int | None = None) -> FlagParser:
    """Return a parser for two whole numbers, whose error message shows `example`."""
    return lambda text, flag: parse_pair(text, flag, example, least)


def parse_window(text: str, flag: str) -> tuple[int, int, int, int]:
    """Parse X,Y,W,H, in which each number is written as a count is, and X and Y may be negative."""
    match = re.fullmatch(r"\s*([-+]?)([^,]+),\s*([-+]?)([^,]+),([^,x×]+)[,x×]([^,]+)", text.lower())
    with suppress(LifeError):
        if match:
            x, y, width, height = (parse_count(part, flag) for part in match.group(2, 4, 5, 6))
            if width and height:
                return -x if match[1] == "-" else x, -y if match[3] == "-" else y, width, height
    raise LifeError(
        f"{flag} must be X,Y,W,H in whole numbers, with a width and height of 1 or more, "
        f"like -5,-5,40,30, not {quoted(text)}"
    )


json_option = click.option("--json", is_flag=True, help="Print JSON instead of text.")
engine_option = option(
    "--engine NAME",
    "The stepping algorithm: auto, grid, tiles, hashlife, streamlife, range or gpu. "
    "All give the same cells.",
    default="auto",
)
style_option = option("--style STYLE", "Draw cells as circles, boxed, ascii, blocks or braille.")
memory_option = option(
    "--memory SIZE", "Limit memory, as in 2G. The default is half of what is free."
)
scheduler_option = option("--scheduler ADDRESS", "Run on the Dask cluster with this scheduler.")

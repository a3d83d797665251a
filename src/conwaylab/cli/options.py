"""What several commands share."""

from collections.abc import Callable

import click

json_option = click.option("--json", is_flag=True, help="Print JSON instead of text.")
engine_option = click.option(
    "--engine", default="auto", metavar="NAME", help="auto, grid, tiles, hashlife, range or gpu."
)
style_option = click.option(
    "--style", metavar="STYLE", help="circles, boxed, ascii, blocks or braille."
)


def command(function: Callable[..., None]) -> click.Command:
    """A command that `life --help` lists by its first sentence, which Click would cut short."""
    summary = (function.__doc__ or "").partition(".")[0]
    return click.command(short_help=summary)(function)

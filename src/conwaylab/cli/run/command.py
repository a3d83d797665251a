"""`life run`."""

from contextlib import ExitStack
from typing import Any

import click

from conwaylab.cli.options import command, engine_option, json_option, style_option
from conwaylab.cli.run.flags import RunFlags
from conwaylab.cli.source_flags import SourceFlags, source_options


@command
@source_options
@click.option(
    "-g", "--generations", metavar="N", help="How far to go: 1000, 1e30, 2^64. Default 1."
)
@click.option("--until-stable", is_flag=True, help="Stop where it settles, within N generations.")
@click.option("--every", metavar="K", help="Report the start and every Kth.")
@style_option
@click.option("--symbols", metavar="TEXT", help="Your own for dead and live cells, such as '.#'.")
@json_option
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Save as .rle .cells .lif .mc .txt .csv .npy .png .svg .gif .mp4, or -.",
)
@click.option(
    "--format",
    metavar="NAME",
    help="rle, cells, life105, life106, mc, matrix, csv, npy, png, svg, gif or mp4.",
)
@click.option(
    "--fps", default=10.0, metavar="N", help="Frames a second in a .gif or .mp4. Default 10."
)
@click.option("--plot", metavar="FILE", help="Plot population against time.")
@click.option("--stats", metavar="FILE", help="Save population, births and deaths as CSV.")
@click.option("--checkpoint", metavar="FILE", help="Save here as it goes, and resume from here.")
@engine_option
@click.option("--threads", type=int, metavar="N", help="Default: every core.")
@click.option("--memory", metavar="SIZE", help="Such as 2G. Default: half of what is free.")
def run(start: SourceFlags, **flags: Any) -> None:
    """Step a pattern, then draw it, report on it or save it."""
    from conwaylab.cli.run.runner import Run

    with ExitStack() as locks:
        Run(start, RunFlags(cell_size=start.cell_size, **flags), locks).carry_out()

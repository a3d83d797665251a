"""The flags and the help text of `life run`."""

from contextlib import ExitStack
from typing import Any

import click

from conwaylab.cli.options import (
    engine_option,
    json_option,
    memory_option,
    option,
    parse_positive,
    parse_window,
    style_option,
)
from conwaylab.cli.run.flags import RunFlags
from conwaylab.cli.source_flags import SourceFlags, source_command
from conwaylab.core.validation.numbers import parse_count


@source_command
@option(
    "-g, --generations N",
    "Take N steps, such as 1000 or 1e30. The default is 1, or 0 for a web page.",
    parse_count,
)
@click.option(
    "--until-stable",
    is_flag=True,
    help="Stop once only repeating objects are left, or after N generations (100000 without -g).",
)
@option("--every K", "Report the start and every Kth generation.", parse_positive)
@style_option
@option("--symbols TEXT", "Draw dead and live cells with these characters, such as '.#'.")
@json_option
@option(
    "-o, --output FILE",
    "Save the result as a pattern (.rle .cells .lif .mc .txt .csv .npy), a picture (.png .svg), "
    "an animation (.gif .mp4) or a web page that plays it (.html). With -, print it as RLE, the "
    "usual text format for patterns.",
)
@option(
    "--format NAME",
    "Override -o's suffix: rle, cells, life105, life106, mc, matrix, csv, npy, png, svg, gif, mp4 "
    "or html.",
)
@option("--fps N", "The number of frames a second in a .gif or .mp4.", default=10.0)
@option(
    "--window X,Y,W,H",
    "Draw and save only the area with this top left corner, width and height.",
    parse_window,
)
@click.option("--track", is_flag=True, help="Move the view, or --window, along with a ship.")
@click.option(
    "--loop",
    is_flag=True,
    help="Make a .gif or .mp4 of exactly one period, from when the pattern repeats.",
)
@option("--plot FILE", "Save a chart of the number of live cells over time.")
@option("--stats FILE", "Save the numbers of live cells, births and deaths as a CSV table.")
@option("--checkpoint FILE", "Save progress in this file, and resume from it if it exists.")
@engine_option
@option("--threads N", "Use at most N threads. The default is one per core.", type=int)
@memory_option
def run(source: SourceFlags, **flags: Any) -> None:
    """Run a pattern for some generations, and then draw it, report on it or save it.

    A generation is one step of time. Numbers such as 1_000, 1e30 and 2^64 are read exactly.
    """
    from conwaylab.cli.run.runner import Runner

    with ExitStack() as locks:
        Runner(source, RunFlags(**flags), locks).run()

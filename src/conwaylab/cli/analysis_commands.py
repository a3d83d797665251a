"""`life identify`, `life census`, `life search`, `life sweep` and `life patterns`."""

import math
from dataclasses import asdict
from json import dumps
from typing import Any

import click

from conwaylab.cli.console import progress_bar, say, show
from conwaylab.cli.options import command, json_option
from conwaylab.cli.source_flags import SourceFlags, source_options
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.validation.numbers import parse_count, parse_pair
from conwaylab.system.files import remove_if_possible

_WIDEST_NAMES = 28  # a longer one pushes its own line along

_budget_option = click.option(
    "-g", "--generations", default="100000", metavar="N", help="Give up after N. Default 100000."
)
# The default is infinite rather than None, because an analysis with a timeout never waits for the
# search's loops to compile. That would not repay a command, which asks only one question.
_timeout_option = click.option(
    "--timeout", type=float, default=math.inf, metavar="SECONDS", help="Give up after this long."
)
_workers_option = click.option(
    "--workers", type=int, metavar="N", help="Local threads. Default: every core."
)
_scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler."
)


@command
@source_options
@_budget_option
@_timeout_option
@json_option
def identify(start: SourceFlags, generations: str, timeout: float, json: bool) -> None:
    """Say what a pattern is, or when and into what it settles."""
    from conwaylab.analysis.identify import identify
    from conwaylab.cli.opening import open_world

    limit = parse_count(generations, "-g")
    _show_result(identify(open_world(start), generations=limit, timeout=timeout), json)


@command
@source_options
@_budget_option
@_timeout_option
@json_option
def census(start: SourceFlags, generations: str, timeout: float, json: bool) -> None:
    """Run a pattern until it settles, and count its objects."""
    from conwaylab.analysis.census import census
    from conwaylab.cli.opening import open_world

    limit = parse_count(generations, "-g")
    _show_result(census(open_world(start), generations=limit, timeout=timeout), json)


@command
@click.option("--soups", required=True, metavar="N", help="How many soups: 10000, 1e6.")
@click.option("--seed", metavar="TEXT", help="Default: a random one.")
@click.option("--rule", default="B3/S23", metavar="RULE", help="Any two-state rule.")
@click.option(
    "--symmetry", default="C1", metavar="NAME", help="apgsearch's, such as D8_1. Default C1."
)
@_workers_option
@_scheduler_option
@click.option("--checkpoint", metavar="FILE", help="Default: in your data folder, until it ends.")
@json_option
def search(
    soups: str,
    seed: str | None,
    rule: str,
    symmetry: str,
    workers: int | None,
    scheduler: str | None,
    checkpoint: str | None,
    json: bool,
) -> None:
    """Count what seeded soups leave, made and numbered as in apgsearch."""
    from conwaylab.analysis.separation.bitboard import open_plane_rule
    from conwaylab.catalog.soups import as_symmetry
    from conwaylab.cli.search_checkpoint import own_checkpoint
    from conwaylab.files.checkpoints import holding_checkpoint
    from conwaylab.searches.search import SoupSearch

    total, symmetry = parse_count(soups, "--soups"), as_symmetry(symmetry)
    # Earlier releases' checkpoints are all of C1, and are named without it.
    words = f"{open_plane_rule(rule, 'a search')} {total} {seed!r}"
    if symmetry != "C1":
        words += f" {symmetry}"
    with holding_checkpoint(checkpoint) if checkpoint else own_checkpoint(words) as path:
        job = SoupSearch(total, seed, rule, symmetry, path)
        if job.is_resumed:
            say(job.notice or "Resuming from the checkpoint.")
        try:
            with progress_bar("soups", total) as progress:
                result = job.run(workers, scheduler, progress)
        except BaseException as stop:
            if job.save_error:
                say(f"The last totals are not saved: {job.save_error}")
            if isinstance(stop, KeyboardInterrupt):
                is_saved = path and not job.save_error
                advice = " The same command goes on from here." if is_saved else ""
                say(f"Interrupted.{advice}")
            raise
        _show_result(result, json)
        if path and not checkpoint:
            remove_if_possible(path)
        elif job.save_error:
            raise job.save_error


@command
@click.option("--rules", default="B3/S23", metavar="R,R,...", help="Default B3/S23.")
@click.option(
    "--densities",
    default="0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9",
    metavar="D,D,...",
    help="Default 0.1 to 0.9 in steps of 0.1.",
)
@click.option("--seeds", default="3", metavar="N", help="Use seeds 0 to N-1. Default 3.")
@click.option("--size", default="64x64", metavar="WxH", help="Default 64x64.")
@click.option("--edges", default="torus", metavar="EDGES", help="Default torus.")
@click.option(
    "-g", "--generations", default="10000", metavar="N", help="Stop a board after N. Default 10000."
)
@click.option(
    "--complement/--no-complement",
    help="Under B0, Golly's complemented cells or the true ones. Default: the true ones.",
)
@_workers_option
@_scheduler_option
@click.option("-o", "--output", metavar="FILE", help="Write the table here.")
@click.option("--plot", metavar="FILE", help="Plot the table.")
@json_option
def sweep(
    rules: str,
    densities: str,
    seeds: str,
    size: str,
    edges: str,
    generations: str,
    complement: bool,
    workers: int | None,
    scheduler: str | None,
    output: str | None,
    plot: str | None,
    json: bool,
) -> None:
    """Run random boards over rules, densities and seeds, and give a CSV table of how they end."""
    from conwaylab.cli.sweep_table import SweepTable
    from conwaylab.rules.ranges.notation import split_list
    from conwaylab.searches.sweep import Sweep

    names, shares = list(split_list(rules)), densities.split(",")
    count = parse_count(seeds, "--seeds")
    total = len(names) * len(shares) * count
    table = SweepTable(output, plot, json, total)
    sides, limit = parse_pair(size, "--size", "64x64", least=1), parse_count(generations, "-g")
    job = Sweep(names, shares, count, sides, edges, limit, complement)
    with job.run(workers, scheduler) as records:
        table.write(records)


@command
@click.argument("words", nargs=-1)
def patterns(words: tuple[str, ...]) -> None:
    """List or search the named patterns. They are built in, in CONWAYLAB_PATTERNS, or Golly's.

    WORDS: Words to look for.
    """
    from conwaylab.catalog import lookup

    query = " ".join(words)
    found = lookup.find(query)
    if not found:
        near = lookup.suggestion(query)
        advice = f": did you mean '{near}'?" if near else ""
        raise LifeError(f"no pattern matches {quoted(query)}{advice}")
    names = min(max(len(entry.name) for entry in found), _WIDEST_NAMES)
    kinds = max(len(entry.kind) for entry in found)
    lines = (f"{e.name:<{names}}  {e.kind:<{kinds}}  {e.description or e.title}" for e in found)
    show("\n".join(lines))


def _show_result(result: Any, json: bool) -> None:
    show(dumps(asdict(result)) if json else str(result))

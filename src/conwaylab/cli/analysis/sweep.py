"""The command `life sweep`."""

import click

from conwaylab.cli.analysis.flags import workers_option
from conwaylab.cli.options import command, json_option, option, pair_parser, scheduler_option
from conwaylab.core.validation.numbers import parse_count


@command
@option("--rules R,R,...", "The rules to try.", default="B3/S23")
@option(
    "--densities D,D,...",
    "The shares of the cells that start alive.",
    default="0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9",
)
@option("--seeds N", "Run N boards of each kind, with seeds 0 to N-1.", parse_count, default="3")
@option("--size WxH", "Each board's width and height.", pair_parser("64x64", 1), default="64x64")
@option("--edges EDGES", "As for `life run`. A torus joins opposite edges.", default="torus")
@option("-g, --generations N", "Stop a board after N generations.", parse_count, default="10000")
@option("--synchrony P", "The chance that a cell is updated in a generation.", default="1")
@option("--noise P", "The chance that a cell is flipped after each generation.", default="0")
@click.option(
    "--complement/--no-complement",
    help="Some rules (B0) make empty space come alive. With --complement, live and dead are "
    "swapped in such generations, as the program Golly shows them.",
)
@workers_option
@scheduler_option
@option("-o, --output FILE", "Write the table to this file instead of printing it.")
@option("--plot FILE", "Save a chart of the table.")
@json_option
def sweep(
    rules: str,
    densities: str,
    seeds: int,
    size: tuple[int, int],
    edges: str,
    generations: int,
    synchrony: str,
    noise: str,
    complement: bool,
    workers: int | None,
    scheduler: str | None,
    output: str | None,
    plot: str | None,
    json: bool,
) -> None:
    """Run random boards, and print a CSV table of how each one ends.

    There is one board for each combination of rule, density and seed. It runs until it repeats.
    """
    from conwaylab.cli.analysis.sweep_table import SweepTable
    from conwaylab.rules.ranges.notation import split_rule_list
    from conwaylab.searches.sweep import Sweep

    rule_list = list(split_rule_list(rules))
    density_list = densities.split(",")
    table = SweepTable(output, plot, json, total=len(rule_list) * len(density_list) * seeds)
    job = Sweep(
        rule_list, density_list, seeds, size, edges, generations, complement, synchrony, noise
    )
    with job.run(workers, scheduler) as rows:
        table.write(rows)

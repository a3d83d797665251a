"""The commands `life objects` and `life find`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from json import dumps
from typing import TYPE_CHECKING, Any

import click

from conwaylab.cli.console import format_table, print_message, print_result
from conwaylab.cli.options import command, json_option, option
from conwaylab.cli.source_flags import SourceFlags, source_options
from conwaylab.core.errors import LifeError
from conwaylab.core.validation.numbers import pluralize

if TYPE_CHECKING:
    from conwaylab.core.pattern import Pattern
    from conwaylab.core.rule import Rule


@command
@source_options
@json_option
def objects(source: SourceFlags, json: bool) -> None:
    """List the separate objects in a pattern, and where each one is."""
    from conwaylab.analysis.objects import objects
    from conwaylab.analysis.reporting import rule_suffix
    from conwaylab.cli.opening import open_world
    from conwaylab.world.world import simulation_of

    world = open_world(source)
    found = objects(world)
    rule = simulation_of(world).rule.unmarked
    if json:
        json_fields = _json_encoder(rule)
        print_result(dumps([vars(item) | json_fields(item.pattern) for item in found]))
        return
    rows = [
        (_position(item.pattern), item.kind, item.apgcode or _size(item.pattern), item.name or "")
        for item in found
    ]
    heading = f"{pluralize(len(found), 'object')} at generation {world.generation}"
    print_result("\n".join([heading + rule_suffix(rule.name), *format_table(rows)]))


@command
@source_options
@click.argument("what", required=False)
@click.option("--replace", "substitute", metavar="WITH", help="Replace each copy by this pattern.")
@option("-o, --output FILE", "Save the pattern after --replace, or else only the copies.")
@json_option
def find(
    source: SourceFlags, what: str | None, substitute: str | None, output: str | None, json: bool
) -> None:
    """Find or replace each copy of the pattern WHAT in SOURCE.

    A copy may be rotated or reflected, but must not touch other live cells. WHAT and WITH take the
    same forms as SOURCE.
    """
    from conwaylab.analysis.matching import Matches
    from conwaylab.catalog.sources import resolve_source
    from conwaylab.cli.opening import open_world
    from conwaylab.cli.outputs import pattern_output
    from conwaylab.core.pattern import Pattern
    from conwaylab.world.world import simulation_of

    if what is None and source.random is not None:
        # With --random there is no SOURCE, so the only argument is WHAT.
        what = source.source
        source = source._replace(source=None)
    if what is None:
        raise LifeError("give a SOURCE, and then WHAT to find in it")
    is_replacing = substitute is not None
    if is_replacing and output is None:
        output = "-"
    file = pattern_output(output, source.cell_size)
    if json and file.is_standard_output:
        raise LifeError("--json and the pattern cannot both go to standard output: add -o FILE")
    document = simulation_of(open_world(source)).document()

    def read(argument: str) -> Pattern:
        resolved = resolve_source(argument, document.rule, files=True, streams=True)
        for notice in resolved.notices:
            print_message(notice)
        return resolved.pattern

    matches = Matches(document, read(what), Pattern() if substitute is None else read(substitute))
    summary = pluralize(matches.count, "copy", "copies") + (" replaced" if is_replacing else "")
    if output is not None:
        pattern = matches.replaced() if is_replacing else matches.cells()
        file.save(replace(document, pattern=pattern))
    if json:
        print_result(dumps(list(map(_json_encoder(document.rule.unmarked), matches.as_patterns()))))
    elif output is not None:
        print_message(summary)
    else:
        rows = [(_position(copy), _size(copy)) for copy in matches.as_patterns()]
        print_result("\n".join([summary, *format_table(rows)]))


def _position(cells: "Pattern") -> str:
    """Return the top left corner of the cells, such as "4,7"."""
    return "{},{}".format(*cells.bounds or ())


def _size(cells: "Pattern") -> str:
    """Return the width, height and population, such as "3x3, 5 cells"."""
    return "{2}x{3}, ".format(*cells.bounds or ()) + pluralize(cells.population, "cell")


def _json_encoder(rule: "Rule") -> "Callable[[Pattern], dict[str, Any]]":
    """Return a function that gives the JSON fields of some cells: bounds, population and RLE."""
    from conwaylab import formats
    from conwaylab.core.document import Document
    from conwaylab.core.operations.patterns import shift_to

    # Each RLE starts at (0, 0), so the many copies of one object share an entry in this cache.
    rle = cache(lambda cells: formats.write(Document(cells, rule), "rle")[0].decode())

    def json_fields(cells: "Pattern") -> dict[str, Any]:
        bounds = cells.bounds._asdict() if cells.bounds else {}
        return {**bounds, "population": cells.population, "pattern": rle(shift_to(cells, 0, 0))}

    return json_fields

"""`life objects` and `life find`."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from json import dumps
from typing import TYPE_CHECKING, Any

import click

from conwaylab.cli.console import say, show
from conwaylab.cli.options import command, json_option
from conwaylab.cli.source_flags import SourceFlags, source_options
from conwaylab.core.errors import LifeError, printable
from conwaylab.core.validation.numbers import pluralize

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from conwaylab.core.pattern import Pattern
    from conwaylab.core.rule import Rule


@command
@source_options
@json_option
def objects(start: SourceFlags, json: bool) -> None:
    """List the objects in a pattern as it is now, with their places."""
    from conwaylab.analysis.objects import objects
    from conwaylab.analysis.reporting import rule_note
    from conwaylab.cli.opening import open_world
    from conwaylab.world.world import simulation_of

    found = objects(world := open_world(start))
    if json:
        record = _recorder(simulation_of(world).rule.unmarked)
        show(dumps([vars(each) | record(each.pattern) for each in found]))
        return
    rows = [
        (_place(each.pattern), each.kind, each.apgcode or _size(each.pattern), each.name or "")
        for each in found
    ]
    rule = rule_note(simulation_of(world).rule.unmarked.name)
    _show_table(f"{pluralize(len(found), 'object')} at generation {world.generation}{rule}", rows)


@command
@source_options
@click.argument("what", required=False)
@click.option("--replace", "new", metavar="WITH", help="Put this in the place of each.")
@click.option("-o", "--output", metavar="FILE", help="Write the result, or else just the copies.")
@json_option
def find(
    start: SourceFlags, what: str | None, new: str | None, output: str | None, json: bool
) -> None:
    """Find each copy of WHAT that stands apart, in any orientation. WHAT is given as SOURCE is."""
    from conwaylab.analysis.matching import Matches
    from conwaylab.catalog.sources import resolve
    from conwaylab.cli.opening import open_world
    from conwaylab.cli.outputs import Output
    from conwaylab.core.pattern import Pattern
    from conwaylab.world.world import simulation_of

    if what is None and start.random is not None:
        what, start = start.source, start._replace(source=None)
    if what is None:
        raise LifeError("give a SOURCE, and then WHAT to find in it")
    file = Output("-" if output is None and new is not None else output, cell_size=start.cell_size)
    if file.is_animation:
        raise LifeError("find writes a pattern or a picture, not an animation")
    if json and file.is_standard_output:
        raise LifeError("--json and the pattern cannot both go to standard output: add -o FILE")
    document = simulation_of(open_world(start)).document()

    def cells_of(source: str) -> Pattern:
        found = resolve(source, document.rule, files=True, streams=True)
        for notice in found.notices:
            say(notice)
        return found.pattern

    found = Matches(document, cells_of(what), Pattern() if new is None else cells_of(new))
    summary = pluralize(found.count, "copy", "copies") + " replaced" * (new is not None)
    if new is not None or output is not None:
        file.save(replace(document, pattern=found.cells() if new is None else found.replaced()))
    if json:
        show(dumps(list(map(_recorder(document.rule.unmarked), found.listed()))))
    elif new is not None or output is not None:
        say(summary)
    else:
        _show_table(summary, [(_place(copy), _size(copy)) for copy in found.listed()])


def _place(cells: Pattern) -> str:
    return "{},{}".format(*cells.bounds or ())


def _size(cells: Pattern) -> str:
    return "{2}x{3}, ".format(*cells.bounds or ()) + pluralize(cells.population, "cell")


def _show_table(head: str, rows: Sequence[Sequence[str]]) -> None:
    widths = [min(max(map(len, column)), 28) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    show("\n".join([head, *map(printable, lines)]))


def _recorder(rule: Rule) -> Callable[[Pattern], dict[str, Any]]:
    """Gives the JSON keys for some cells. Their RLE starts at the corner of their bounds."""
    from conwaylab import formats
    from conwaylab.core.document import Document
    from conwaylab.core.operations.patterns import shift_to

    rle = cache(lambda cells: formats.write(Document(cells, rule), "rle")[0].decode())

    def record(cells: Pattern) -> dict[str, Any]:
        bounds = cells.bounds._asdict() if cells.bounds else {}
        return {**bounds, "population": cells.population, "pattern": rle(shift_to(cells, 0, 0))}

    return record

"""`life reverse` and `life discover`."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, NoReturn

import click

from conwaylab.cli.console import progress_bar, saving, say, show
from conwaylab.cli.options import command
from conwaylab.cli.source_flags import SourceFlags, source_options
from conwaylab.core.errors import LifeError, OutputClosed
from conwaylab.core.validation.numbers import as_integer, parse_count, parse_pair, pluralize

if TYPE_CHECKING:
    from conwaylab.cli.outputs import Output
    from conwaylab.core.document import Document
    from conwaylab.system.deadline import Deadline

_IMPOSSIBLE = 3  # the exit status
_GAP = 8  # cells between the boxes of patterns that share a file

_timeout_option = click.option(
    "--timeout", type=float, default=60, metavar="SECONDS", help="Default 60. It may be inf."
)
_output_option = click.option(
    "-o", "--output", metavar="FILE", help="Default: RLE on standard output."
)


@command
@source_options
@click.option("-g", "--generations", default="1", metavar="N", help="How far back. Default 1.")
@click.option(
    "--margin", default="2", metavar="N", help="Room round an open plane's cells. Default 2."
)
@click.option("--fewest", is_flag=True, help="Lower its population for as long as there is time.")
@_timeout_option
@_output_option
def reverse(
    start: SourceFlags,
    generations: str,
    margin: str,
    fewest: bool,
    timeout: float,
    output: str | None,
) -> None:
    """Find a pattern that becomes this one. The status is 3 if it is proved that none does."""
    from conwaylab.analysis.reporting import rule_note
    from conwaylab.cli.opening import open_world
    from conwaylab.rules.markings.rule import unmarked
    from conwaylab.solve.predecessors import PredecessorProblem
    from conwaylab.world.world import simulation_of

    back, room = parse_count(generations, "-g"), parse_count(margin, "--margin")
    file = _file_for(output, start.cell_size)
    ancestry = PredecessorProblem(unmarked(simulation_of(open_world(start)).document()), back, room)
    doubt = "there may be one with fewer"

    def best() -> str:
        return pluralize(len(ancestry.parent.pattern), "cell") if ancestry.parent else "none"

    try:
        with _showing_progress(timeout, best) as deadline:
            denial = "" if ancestry.search(deadline) else ancestry.denial(deadline)
            doubt = ancestry.minimize(deadline) if fewest and not denial else ""
    finally:  # after Ctrl-C too
        if parent := ancestry.parent:
            _deliver([parent], parent, file)
            verdict = f", but {doubt}" if doubt else f", the fewest {ancestry.scope}" * fewest
            say(f"Found a predecessor of {best()}{verdict}{rule_note(parent.rule.name)}.")
    if denial:
        _deny(denial)


@command
@click.option("--size", required=True, metavar="WxH", help="The box that it stays in.")
@click.option("--period", default="1", metavar="P", help="Default 1, for a still life.")
@click.option("--move", default="0,0", metavar="X,Y", help="How far a spaceship goes in a period.")
@click.option("--rule", default="B3/S23", metavar="RULE", help="Any two-state rule over 3x3 cells.")
@click.option("--symmetry", default="C1", metavar="NAME", help="As for search, such as D2_+1.")
@click.option("--max-population", metavar="N", help="The most live cells.")
@click.option("--alive", multiple=True, metavar="X,Y", help="A cell that must be. Repeat for more.")
@click.option("--dead", multiple=True, metavar="X,Y", help="Likewise.")
@click.option("--count", default="1", metavar="N", help="How many, each with its own apgcode.")
@_timeout_option
@_output_option
def discover(
    size: str,
    period: str,
    move: str,
    rule: str,
    symmetry: str,
    max_population: str | None,
    alive: tuple[str, ...],
    dead: tuple[str, ...],
    count: str,
    timeout: float,
    output: str | None,
) -> None:
    """Find a still life, oscillator or spaceship to order. The status is 3 if there is none."""
    from conwaylab.core.document import Document
    from conwaylab.solve.discovery import DiscoveryProblem

    wanted, file = as_integer(parse_count(count, "--count"), "--count", 1), _file_for(output, None)
    order = DiscoveryProblem(
        box := parse_pair(size, "--size", "16x6", least=1),
        parse_count(period, "--period"),
        parse_pair(move, "--move", "0,1"),
        rule,
        symmetry,
        None if max_population is None else parse_count(max_population, "--max-population"),
        [parse_pair(cell, "--alive", "3,4") for cell in alive],
        [parse_pair(cell, "--dead", "3,4") for cell in dead],
    )
    found, doubt = order.found, "There may be more."
    try:
        with _showing_progress(timeout, lambda: str(len(found) or "none")) as deadline:
            doubt = order.search(deadline, wanted)
    finally:
        if found:
            each = [Document(cells, order.rule, comments=(code,)) for code, cells in found.items()]
            row = (cells.shift(n * (box[0] + _GAP), 0) for n, cells in enumerate(found.values()))
            _deliver(each, Document(reduce(or_, row), order.rule, comments=tuple(found)), file)
            rest = "" if len(found) == wanted else doubt or order.denial()
            say(f"Found {pluralize(len(found), 'pattern')}. {rest}".strip())
    if not found:
        _deny(order.denial())


def _deny(denial: str) -> NoReturn:
    say(denial)
    raise click.exceptions.Exit(_IMPOSSIBLE)


def _file_for(output: str | None, cell_size: int | None) -> Output:
    from conwaylab.cli.outputs import Output

    file = Output("-" if output is None else output, cell_size=cell_size)
    if file.is_animation:
        raise LifeError("the answer is a pattern or a picture, not an animation")
    return file


@contextmanager
def _showing_progress(timeout: float, best: Callable[[], str]) -> Iterator[Deadline]:
    """Start a deadline, and show a bar of the time used beside the best answer so far."""
    from conwaylab.system.deadline import Deadline
    from conwaylab.world.settings import as_timeout

    deadline = Deadline(as_timeout(timeout))
    with progress_bar("s", deadline.seconds) as update:
        deadline.on_check = lambda: update(int(deadline.elapsed), f", {best()} so far")
        yield deadline


def _deliver(answers: list[Document], together: Document, file: Output) -> None:
    """Write each answer to standard output, or all of them to the file, or else rescue them."""
    from conwaylab.world.emergency_save import rescue

    with saving():
        try:
            for document in answers if file.is_standard_output else [together]:
                if file.is_standard_output and sys.stdout.isatty():
                    _draw(document)
                file.save(document)
        except OutputClosed:
            raise
        except LifeError as error:
            if place := rescue(together):
                failure = type(error)(f"{error}. The answer is kept in {place}")
            elif not file.is_standard_output:
                _file_for(None, None).save(together)
                failure = type(error)(f"{error}. The answer is on standard output")
            else:
                raise
            raise failure from None


def _draw(document: Document) -> None:
    from conwaylab.render import text
    from conwaylab.world.simulation import Simulation

    columns, rows = shutil.get_terminal_size()
    drawing, zoom = text.draw_world(Simulation(document), None, (columns, max(rows - 3, 1)))
    if drawing and not zoom:
        show(drawing)

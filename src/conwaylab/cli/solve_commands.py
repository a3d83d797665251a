"""The commands `life reverse` and `life discover`, which search for patterns."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, NoReturn

import click

from conwaylab.cli.console import print_message, print_result, progress_bar, uninterrupted_save
from conwaylab.cli.options import (
    command,
    memory_option,
    option,
    pair_parser,
    parse_positive,
    scheduler_option,
)
from conwaylab.cli.source_flags import SourceFlags, source_command
from conwaylab.core.errors import LifeError, OutputClosed, SearchUndecided
from conwaylab.core.validation.numbers import parse_count, parse_pair, pluralize

if TYPE_CHECKING:
    from conwaylab.cli.outputs import OutputFile
    from conwaylab.core.document import Document
    from conwaylab.core.pattern import Pattern
    from conwaylab.solve.specification import Specification
    from conwaylab.system.deadline import Deadline

_NO_SOLUTION_STATUS = 3  # This exit status means that the solver proved there is no answer.
_GAP = 8  # Patterns that share a file have this many cells between their boxes.

_timeout_option = option("--timeout SECONDS", "Give up after this long, or inf.", default=60.0)
_output_option = option("-o, --output FILE", "Save here. With -, print RLE text.", default="-")


@source_command
@option("-g, --generations N", "How many generations to go back.", parse_count, default="1")
@option("--margin N", "How far the answer may reach beyond SOURCE.", parse_count, default="2")
@click.option("--fewest", is_flag=True, help="Keep looking for an answer with fewer live cells.")
@_timeout_option
@_output_option
def reverse(
    source: SourceFlags, generations: int, margin: int, fewest: bool, timeout: float, output: str
) -> None:
    """Find a pattern that turns into this one.

    Such a pattern is called a predecessor. The exit status is 3 if it is proved that there is none.
    --margin does not apply on a finite board, where the answer may lie anywhere.
    """
    from conwaylab.analysis.reporting import rule_suffix
    from conwaylab.cli.opening import open_world
    from conwaylab.cli.outputs import pattern_output
    from conwaylab.rules.markings.rule import without_inert_markings
    from conwaylab.solve.predecessors import PredecessorProblem
    from conwaylab.world.world import simulation_of

    file = pattern_output(output, source.cell_size)
    target = without_inert_markings(simulation_of(open_world(source)).document())
    problem = PredecessorProblem(target, generations, margin)
    caveat = "there may be one with fewer"  # This stands if the search is cut short.

    def best_so_far() -> str:
        return pluralize(len(problem.parent.pattern), "cell") if problem.parent else "none"

    try:
        with _deadline_with_progress(timeout, lambda: f"{best_so_far()} so far") as deadline:
            why_none = "" if problem.search(deadline) else problem.describe_impossibility(deadline)
            caveat = problem.minimize(deadline) if fewest and not why_none else ""
    finally:  # The best answer so far is saved after Ctrl-C too.
        if parent := problem.parent:
            _save_answers([parent], parent, file)
            message = f"Found a predecessor of {best_so_far()}"
            if caveat:
                message += f", but {caveat}"
            elif fewest:
                message += f", the fewest {problem.scope}"
            print_message(f"{message}{rule_suffix(parent.rule.name)}.")
    if why_none:
        _exit_without_solution(why_none)


@command
@option(
    "--size WxH",
    "The box that it must stay in. A side of 0 means any length.",
    pair_parser("16x6 or 15x0", 0),
    required=True,
)
@option("--period P", "The number of generations after which it repeats.", parse_count, default="1")
@option("--move X,Y", "How far it moves in one period.", pair_parser("0,1"), default="0,0")
@option("--rule RULE", "The rule, which must have two states and a range of 1.", default="B3/S23")
@option("--symmetry NAME", "Such as C1 (none), D2_+1 (a mirror), gutter or glide.", default="C1")
@option("--max-population N", "The most live cells that it may start with.", parse_count)
@option("--alive X,Y", "A cell that must start alive. Repeat the flag for more.", multiple=True)
@option("--dead X,Y", "A cell that must start dead. Repeat the flag for more.", multiple=True)
@option("--count N", "Find up to N different patterns.", parse_positive, default="1")
@option("--threads, --workers N", "Use at most N threads. The default is one per core.", type=int)
@memory_option
@option("--checkpoint FILE", "Save a search at any length here, and resume from it.")
@scheduler_option
@_timeout_option
@_output_option
def discover(
    size: tuple[int, int],
    period: int,
    move: tuple[int, int],
    rule: str,
    symmetry: str,
    max_population: int | None,
    alive: tuple[str, ...],
    dead: tuple[str, ...],
    count: int,
    threads: int | None,
    memory: str | None,
    checkpoint: str | None,
    scheduler: str | None,
    timeout: float,
    output: str,
) -> None:
    """Find a pattern that repeats with a given period and movement.

    By default it never changes (a still life). With --period it repeats in place (an oscillator),
    and with --move too it travels (a spaceship). The exit status is 3 if it is proved that there is
    none.

    For a spaceship, give only a width, as in --size 15x0 --period 5 --move 0,2 --symmetry D2_+1.
    """
    from conwaylab.cli.outputs import pattern_output
    from conwaylab.core.document import Document
    from conwaylab.files.access import require_distinct_files
    from conwaylab.solve.discovery import Discovery
    from conwaylab.solve.specification import Specification

    file = pattern_output(output)
    require_distinct_files({"-o": output, "--checkpoint": checkpoint})
    on = [parse_pair(cell, "--alive", "3,4") for cell in alive]
    off = [parse_pair(cell, "--dead", "3,4") for cell in dead]
    wanted = Specification(size, period, move, rule, symmetry, max_population, on, off)
    discovery = Discovery(wanted, count, threads, memory, checkpoint, scheduler)
    discovery.notify = print_message
    found = discovery.found  # The search adds each pattern to this, under its apgcode.
    caveat = "There may be more."  # This stands if the search is cut short.
    try:
        with _deadline_with_progress(timeout, discovery.describe_progress) as deadline:
            caveat = discovery.search(deadline)
    except (SearchUndecided, KeyboardInterrupt):
        if not found and (partial := discovery.longest_partial()):
            # It never goes to the file, where it could replace a ship or be taken for one.
            label = f"Partial result: this is not a whole {wanted.kind}."
            document = Document(partial, wanted.rule, comments=(label,))
            _save_answers([document], document, pattern_output("-"))
            print_message("The output is only the longest partial result.")
        raise
    finally:  # The answers so far are saved after Ctrl-C too.
        if found:
            _save_discoveries(found, wanted, file)
            why_so_few = caveat or (
                "" if len(found) == count else discovery.describe_impossibility()
            )
            print_message(f"Found {pluralize(len(found), 'pattern')}. {why_so_few}".strip())
    if not found:
        _exit_without_solution(discovery.describe_impossibility())


def _save_discoveries(found: dict[str, Pattern], wanted: Specification, file: OutputFile) -> None:
    """Save patterns under their apgcodes. A file has them all, side by side."""
    from conwaylab.core.document import Document

    answers = [Document(found[code], wanted.rule, comments=(code,)) for code in found]
    width, height = wanted.size
    dx, dy = (width + _GAP, 0) if width else (0, height + _GAP)
    row = (cells.shift(n * dx, n * dy) for n, cells in enumerate(found.values()))
    _save_answers(answers, Document(reduce(or_, row), wanted.rule, comments=tuple(found)), file)


def _exit_without_solution(message: str) -> NoReturn:
    print_message(message)
    raise click.exceptions.Exit(_NO_SOLUTION_STATUS)


@contextmanager
def _deadline_with_progress(timeout: float, describe: Callable[[], str]) -> Iterator[Deadline]:
    """Start a deadline, and show a bar of the time used beside a description of the progress."""
    from conwaylab.system.deadline import Deadline
    from conwaylab.world.settings import as_timeout

    deadline = Deadline(as_timeout(timeout))
    with progress_bar("s", deadline.seconds) as update:
        deadline.on_check = lambda: update(int(deadline.elapsed), f", {describe()}")
        yield deadline


def _save_answers(answers: list[Document], combined: Document, file: OutputFile) -> None:
    """Print the answers one by one, or save `combined`, which has them all, in the file.

    If that fails, they go to an emergency file or else to standard output. The error says which.
    """
    from conwaylab.cli.outputs import pattern_output
    from conwaylab.world.emergency_save import rescue_document

    with uninterrupted_save():
        try:
            for document in answers if file.is_standard_output else [combined]:
                if file.is_standard_output and sys.stdout.isatty():
                    _draw_if_it_fits(document)
                file.save(document)
        except OutputClosed:
            raise
        except LifeError as error:
            if path := rescue_document(combined):
                raise type(error)(f"{error}. The answer is kept in {path}") from None
            if file.is_standard_output:
                raise
            pattern_output("-").save(combined)
            raise type(error)(f"{error}. The answer is on standard output") from None


def _draw_if_it_fits(document: Document) -> None:
    """Draw a pattern on the terminal, unless it would have to be scaled down."""
    from conwaylab.render import text
    from conwaylab.world.simulation import Simulation

    columns, rows = shutil.get_terminal_size()
    drawing, zoom = text.draw_world(Simulation(document), None, (columns, max(rows - 3, 1)))
    if drawing and not zoom:
        print_result(drawing)

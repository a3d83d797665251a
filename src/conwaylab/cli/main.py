"""The entry point of `life`, its list of subcommands, and the exit status for each error."""

import io
import os
import sys
import warnings
from typing import NoReturn

import click

from conwaylab import __version__
from conwaylab.cli.analysis.census import census
from conwaylab.cli.analysis.find import find
from conwaylab.cli.analysis.identify import identify
from conwaylab.cli.analysis.objects import objects
from conwaylab.cli.analysis.search import search
from conwaylab.cli.analysis.sweep import sweep
from conwaylab.cli.console import print_message
from conwaylab.cli.interactive_commands import play, prompt, web
from conwaylab.cli.patterns_command import patterns
from conwaylab.cli.run.command import run
from conwaylab.cli.script.command import script
from conwaylab.cli.solve_commands import discover, reverse
from conwaylab.core.errors import LifeError, OutputClosed, RunError
from conwaylab.core.messages import join_messages
from conwaylab.system.interrupts import treat_termination_as_ctrl_c
from conwaylab.system.streams import is_broken_pipe, redirect_to_null

_COMMANDS = (
    census, discover, find, identify, objects, patterns, play, prompt, reverse, run, script, search,
    sweep, web,
)  # fmt: skip
_CLICK_SETTINGS = {"help_option_names": ["-h", "--help"], "show_default": True}


@click.group(invoke_without_command=True, context_settings=_CLICK_SETTINGS)
@click.version_option(__version__, message="conwaylab %(version)s")
@click.pass_context
def life(context: click.Context) -> None:
    """Run, edit and study patterns in Conway's Game of Life, and under other rules.

    Life is played on a grid of live and dead cells. At each step, or generation, a dead cell with 3
    live neighbours is born, a live cell with 2 or 3 survives, and every other cell is dead. That
    rule is written B3/S23.

    Try `life web`, or `life run acorn -g 1e30`. Every command has its own --help.
    """
    if not context.invoked_subcommand:
        print(context.get_help())


for command in _COMMANDS:
    life.add_command(command)


def main() -> NoReturn:
    """Run the command line, and exit with its status."""
    # Nothing here does linear algebra, and starting NumPy's threads for it slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for name in ("stdout", "stderr"):
        if not getattr(sys, name):  # The stream was closed, or this is Windows's pythonw.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    warnings.showwarning = lambda message, *_, **__: print_message(str(message))
    with treat_termination_as_ctrl_c():
        status = _run_command()
    try:  # Otherwise a failure in Python's own last flush would change the exit status.
        sys.stderr.flush()
    except OSError:
        redirect_to_null(sys.stderr)
    sys.exit(status)


def _run_command() -> int:
    """Run the subcommand, print any error as one line, and return the exit status.

    The status is 1 for a failure while running, 2 for bad input, and 130 after Ctrl-C.
    """
    try:
        status = life(prog_name="life", standalone_mode=False)
        sys.stdout.flush()
    except (KeyboardInterrupt, click.Abort):
        return 130
    except OutputClosed:
        return 1
    except LifeError as error:
        print_message(join_messages(": ", ["life", error.message]))
        return 1 if isinstance(error, RunError) else 2
    except MemoryError:
        print_message("life: out of memory")
        return 1
    except OSError as error:
        redirect_to_null(sys.stdout)
        if not is_broken_pipe(error):
            print_message(f"life: {error.strerror or error}")
        return 1
    except click.UsageError as error:
        print_message(f"life: {error.format_message()}")
        return 2
    return status or 0

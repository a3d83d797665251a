"""The commands by name, and the exit status of each way to end."""

import io
import os
import sys
import warnings
from typing import NoReturn

import click

from conwaylab import __version__
from conwaylab.cli import analysis_commands, interactive_commands, object_commands, solve_commands
from conwaylab.cli.console import say
from conwaylab.cli.run import command as run_command
from conwaylab.core.errors import LifeError, OutputClosed, RunError
from conwaylab.core.messages import join_messages
from conwaylab.system.interrupts import treat_termination_as_ctrl_c
from conwaylab.system.streams import is_broken_pipe, redirect_to_null


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="conwaylab %(version)s")
@click.pass_context
def life(context: click.Context) -> None:
    """Conway's Game of Life. Try `life web`, or `life run acorn -g 1e30`."""
    if not context.invoked_subcommand:
        print(context.get_help())


for command in (
    run_command.run,
    interactive_commands.prompt,
    interactive_commands.play,
    interactive_commands.web,
    analysis_commands.identify,
    analysis_commands.census,
    object_commands.objects,
    object_commands.find,
    analysis_commands.search,
    analysis_commands.sweep,
    solve_commands.reverse,
    solve_commands.discover,
    analysis_commands.patterns,
):
    life.add_command(command)


def main() -> NoReturn:
    # Nothing here does linear algebra, and starting those threads slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for name in ("stdout", "stderr"):
        if not getattr(sys, name):  # it was closed, or this is pythonw
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    warnings.showwarning = lambda message, *_, **__: say(str(message))
    with treat_termination_as_ctrl_c():
        status = _status()
    try:
        sys.stderr.flush()
    except OSError:
        redirect_to_null(sys.stderr)
    sys.exit(status)


def _status() -> int:
    try:
        status = life(prog_name="life", standalone_mode=False)
        sys.stdout.flush()
    except (KeyboardInterrupt, click.Abort):
        return 130
    except OutputClosed:
        return 1
    except LifeError as error:
        say(join_messages(": ", ["life", error.message]))
        return 1 if isinstance(error, RunError) else 2
    except MemoryError:
        say("life: out of memory")
        return 1
    except OSError as error:
        redirect_to_null(sys.stdout)
        if not is_broken_pipe(error):
            say(f"life: {error.strerror or error}")
        return 1
    except click.UsageError as error:
        say(f"life: {error.format_message()}")
        return 2
    return status or 0

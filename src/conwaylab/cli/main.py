"""The commands by name, and the exit status of each way to end."""

import io
import os
import signal
import sys
import warnings
from typing import Annotated, NoReturn

import typer

from conwaylab import __version__
from conwaylab.cli import analysis_commands, interactive_commands, run_command
from conwaylab.cli.console import discard_output, say
from conwaylab.core.errors import LifeError, RunError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    run_command.run,
    interactive_commands.prompt,
    interactive_commands.play,
    interactive_commands.web,
    analysis_commands.identify,
    analysis_commands.census,
    analysis_commands.search,
    analysis_commands.sweep,
    analysis_commands.patterns,
):
    app.command()(command)


@app.callback(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
def life(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Conway's Game of Life. Try `life web`, or `life run acorn -g 1e30`."""
    if version or not context.invoked_subcommand:
        print(f"conwaylab {__version__}" if version else context.get_help())
        context.exit()


def main() -> NoReturn:
    # Nothing here does linear algebra, and starting those threads slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    warnings.showwarning = lambda message, *_, **__: say(str(message))
    status = _status()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second Ctrl-C would only spoil the clean-up
    sys.exit(status)


def _status() -> int:
    try:
        status = app(prog_name="life", standalone_mode=False)
        sys.stdout.flush()
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except LifeError as error:
        say(f"life: {error}")
        return 1 if isinstance(error, RunError) else 2
    except MemoryError:
        say("life: out of memory")
        return 1
    except OSError as error:
        discard_output()
        if not isinstance(error, BrokenPipeError):
            say(f"life: {error.strerror or error}")
        return 1
    except Exception as error:
        # Typer's usage errors have no common public class across its versions.
        if not hasattr(error, "format_message"):
            raise
        say(f"life: {error.format_message()}")
        return 2
    return status or 0

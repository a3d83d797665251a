"""Carrying out `life script`. However the script ends, its cells are saved."""

import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from pathlib import Path

from conwaylab.cli.console import print_message, uninterrupted_save
from conwaylab.cli.opening import open_world
from conwaylab.cli.outputs import OutputFile, describe_stop, pattern_output, rescue_note
from conwaylab.cli.script.terminal_host import TerminalHost
from conwaylab.cli.source_flags import SourceFlags
from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import LifeError, OutputClosed, RunError, error_context
from conwaylab.core.validation.numbers import pluralize
from conwaylab.scripting.host import Scene, ScriptEnding
from conwaylab.scripting.running import read_script, run_script
from conwaylab.scripting.workspace import Workspace
from conwaylab.world.simulation import Simulation
from conwaylab.world.world import simulation_of


def run_command(
    file: str,
    source: SourceFlags,
    select: tuple[int, int, int, int] | None,
    answers: Sequence[str],
    output_path: str | None,
) -> int:
    """Run a script and save its cells. Return the exit status."""
    text = read_script(file)
    output = pattern_output(output_path, source.cell_size)
    host = TerminalHost(answers)
    workspace = _open_workspace(host, source, select)
    # What the script prints must not get into a pattern that is printed.
    with redirect_stdout(sys.stderr) if output.is_standard_output else nullcontext(), host:
        ending = run_script(Path(file).absolute(), text, workspace)
    with uninterrupted_save():
        host.show_error(ending.error)
        if workspace.clipboard.has_script_text:
            host.show_error(
                f"The script has put this on the clipboard:\n{workspace.clipboard.text}"
            )
        _save(workspace, ending, output, output_path)
    if host.answers and not ending.is_early:
        print_message(f"The script did not ask for {pluralize(len(host.answers), 'answer')}.")
    return 130 if ending.is_interrupted else ending.status


def _open_workspace(
    host: TerminalHost, source: SourceFlags, select: tuple[int, int, int, int] | None
) -> Workspace:
    document = simulation_of(open_world(source, may_be_blank=True)).document()
    workspace = Workspace(host, Scene(document, document))
    if select:
        with error_context("--select"):
            workspace.universe.require_on_board(Rect(*select))
        workspace.contents.selection = Rect(*select)
    if source.source and os.path.isfile(source.source):
        workspace.contents.path = os.path.abspath(source.source)
    workspace.layer.name = os.path.basename(source.source or "") or workspace.layer.name
    return workspace


def _save(workspace: Workspace, ending: ScriptEnding, output: OutputFile, path: str | None) -> None:
    """Save the current layer if there is a path, and say how far the script got."""
    if ending.is_early and not workspace.has_new_cells:
        return  # An earlier result in that file is worth more than a copy of the source.
    document = workspace.scene().document
    failure = None
    try:
        if path is not None:
            output.save(document)
    except OutputClosed:
        raise
    except LifeError as error:
        failure = RunError(f"{error}{rescue_note(document)}")
    if ending.is_early:
        saved = [path] if path and not failure else []
        verb = "Interrupted" if ending.is_interrupted else "Stopped"
        print_message(describe_stop(verb, document.generation, saved, failure))
    elif failure:
        raise failure
    elif workspace.has_new_cells:
        print_message(f"Generation {document.generation}: {Simulation(document).describe()}")

"""Running a script with the `golly` module in place, and saying how it ended."""

import io
import linecache
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from functools import partial
from pathlib import Path

import conwaylab
from conwaylab.core import limits
from conwaylab.files.access import cannot_read
from conwaylab.files.decompression import read_bounded
from conwaylab.files.text import decode_text
from conwaylab.scripting.commands import make_golly_module
from conwaylab.scripting.folders import Folders, find_golly_scripts
from conwaylab.scripting.host import ScriptEnding
from conwaylab.scripting.workspace import Workspace

_OUR_FOLDER = os.path.join(os.path.dirname(conwaylab.__file__), "")
_GLIFE_ADVICE = (
    "glife comes with Golly, in its folder Scripts/Python. Download Golly from "
    "https://golly.sourceforge.io, and then put its folder on PATH, or copy glife to beside the "
    "script."
)


def read_script(path: str | Path) -> str:
    """Return a script's text, or raise a LifeError if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return decode_text(read_bounded(file, limits.SCRIPT_BYTES, "the script"))
    except OSError as error:
        raise cannot_read(path, error) from None


def run_script(path: Path, text: str, workspace: Workspace) -> ScriptEnding:
    """Run the text of the script at an absolute path. Only one script may run in a process."""
    scripts: set[str] = set()
    try:
        with golly_module_in_place(workspace, path, scripts):
            _execute(scripts, path, text)
    except KeyboardInterrupt:
        return ScriptEnding(is_interrupted=True)
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return ScriptEnding(request.code or 0)
        workspace.host.show_error(str(request.code))
        return ScriptEnding(1)
    except Exception as error:
        return ScriptEnding(1, _format_error(error, scripts))
    return ScriptEnding()


@contextmanager
def golly_module_in_place(workspace: Workspace, path: Path, scripts: set[str]) -> Iterator[None]:
    """Let the script at `path` import `golly` and `glife` during this block.

    `scripts` gains the path of any other script that it opens.
    """
    with ExitStack() as cleanup:
        golly_scripts = find_golly_scripts(path)
        folders = Folders(golly_scripts, cleanup)
        cleanup.enter_context(_importing_from(*filter(None, [path.parent, golly_scripts])))
        cleanup.callback(setattr, sys, "argv", sys.argv)
        sys.argv = [str(path)]
        cleanup.callback(sys.modules.pop, "golly", None)
        sys.modules["golly"] = make_golly_module(workspace, folders, partial(_execute, scripts))
        yield


@contextmanager
def _importing_from(*folders: Path) -> Iterator[None]:
    """Put folders on the import path, after the standard library and before other packages.

    A neighbouring script that is called `random.py` must not run when we import that module.
    """
    before = list(sys.path)
    packages = (n for n, entry in enumerate(before) if entry.endswith("-packages"))
    position = next(packages, len(before))
    sys.path[position:position] = map(str, folders)
    try:
        yield
    finally:
        sys.path[:] = before


def _execute(scripts: set[str], path: Path, text: str | None = None) -> None:
    """Run a script in its own folder, as Golly does."""
    name = str(path)
    text = read_script(path) if text is None else text
    scripts.add(name)
    # Python would read the file again to show a line of it, and could fail to decode it.
    linecache.cache[name] = len(text), None, io.StringIO(text, None).readlines(), name
    code = compile(text, name, "exec", dont_inherit=True)
    # In Golly `__name__` is "builtins", and some scripts test for that instead of "__main__".
    tests_for_golly = "__name__" in code.co_names and "builtins" in code.co_consts
    module_name = "builtins" if tests_for_golly else "__main__"
    with _importing_from(path.parent), chdir(path.parent):
        exec(code, {"__name__": module_name, "__file__": name})


def _format_error(error: Exception, scripts: set[str]) -> str:
    """Return an exception's traceback, with only the frames of the scripts and what they call."""
    report = traceback.TracebackException.from_exception(error)
    chained: traceback.TracebackException | None = report
    while chained:
        chained.stack[:] = _script_frames(chained.stack, scripts)
        chained = chained.__cause__ or chained.__context__
    lacks_glife = isinstance(error, ModuleNotFoundError) and error.name == "glife"
    return "".join([*report.format(), _GLIFE_ADVICE if lacks_glife else ""]).rstrip()


def _script_frames(
    frames: traceback.StackSummary, scripts: set[str]
) -> list[traceback.FrameSummary]:
    """Return the frames that are not ours, nor those of a library that we have called."""
    kept = []
    is_ours = False
    for frame in frames:
        is_ours = frame.filename not in scripts and (
            is_ours or frame.filename.startswith(_OUR_FOLDER)
        )
        if not is_ours:
            kept.append(frame)
    return kept

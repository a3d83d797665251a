"""Run the compiler in `build.py` in a child process that is isolated from the user's setup.

The child works in an empty folder, and its import path has only the folders of the packages that
it needs. So none of the user's modules or settings can change the code. It writes the object file
to that folder, and its output to a log there.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from conwaylab.system.children import start_isolated_python
from conwaylab.system.forks import allow_forks
from conwaylab.system.interrupts import WAIT_SECONDS, allow_interrupts, defer_interrupts

_DEPENDENCIES = "lazy_loader", "llvmlite", "numpy", "platformdirs"
# The script extends the path itself, since PYTHONPATH would come before the standard library.
_SCRIPT = """import sys
sys.path += sys.argv[3:]
from conwaylab.compiler.native.build import write_object_file
write_object_file(*sys.argv[1:3])"""


@defer_interrupts()
def compile_in_child(module: str) -> bytes:
    """Return the object file of the named module, or raise an OSError that gives the cause.

    Ctrl-C interrupts only the wait for the child, so the clean-up always runs.
    """
    # A TemporaryDirectory would also be removed at the exit of any process forked meanwhile.
    folder = Path(tempfile.mkdtemp(prefix="conwaylab-"))
    try:
        object_path = folder / "object"
        log = folder / "log"
        status = _run_script([module, str(object_path), *_import_path()], log)
        if status or not object_path.exists():
            lines = log.read_text("utf-8", "replace").strip().splitlines()
            raise ChildProcessError(lines[-1] if lines else f"exit status {status}")
        return object_path.read_bytes()
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _run_script(arguments: list[str], log: Path) -> int:
    """Run the script in the log's folder, and return its exit status."""
    with log.open("wb") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        child = start_isolated_python(["-c", _SCRIPT, *arguments], cwd=log.parent, **streams)
    try:
        with allow_forks(), allow_interrupts():
            while True:
                with suppress(subprocess.TimeoutExpired):
                    return child.wait(WAIT_SECONDS)
    finally:
        child.kill()
        child.wait()


def _import_path() -> list[str]:
    """Return the folder that holds this package, and then those that hold its dependencies."""
    folders = [
        os.path.abspath(folder)
        for folder in sys.path
        if any(os.path.isfile(os.path.join(folder, name, "__init__.py")) for name in _DEPENDENCIES)
    ]
    return [str(Path(__file__).parents[3]), *folders]

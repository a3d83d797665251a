"""Running `build` where nothing of the user's can reach it.

It gets an empty folder to work in, and a path to only the packages that it needs. Its object comes
back in a file.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from conwaylab.system.children import bare_python
from conwaylab.system.forks import forkable
from conwaylab.system.interrupts import WAIT_SECONDS, interruptible, uninterrupted

_PACKAGES = "llvmlite", "numpy", "platformdirs"
# PYTHONPATH would put the packages' folders ahead of the standard library.
_SCRIPT = """import sys
sys.path += sys.argv[3:]
from conwaylab.compiler.native.build import write_object_file
write_object_file(*sys.argv[1:3])"""


@uninterrupted()
def compile_in_child(module: str) -> bytes:
    """The module's object file, or an OSError that says why not. Ctrl-C cuts only the wait."""
    # A TemporaryDirectory would also be removed at the exit of any process forked meanwhile.
    folder = Path(tempfile.mkdtemp(prefix="conwaylab-"))
    try:
        result, log = folder / "object", folder / "log"
        status = _run([module, str(result), *_import_path()], log)
        if status or not result.exists():
            lines = log.read_text("utf-8", "replace").strip().splitlines()
            raise ChildProcessError(lines[-1] if lines else f"exit status {status}")
        return result.read_bytes()
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _run(arguments: list[str], log: Path) -> int:
    with log.open("wb") as output:
        child = bare_python(
            ["-c", _SCRIPT, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=log.parent,
        )
    try:
        with forkable(), interruptible():
            while True:
                with suppress(subprocess.TimeoutExpired):
                    return child.wait(WAIT_SECONDS)
    finally:
        child.kill()
        child.wait()


def _import_path() -> list[str]:
    """This very package's folder, and then those of the others in this process's order."""
    folders = [
        os.path.abspath(folder)
        for folder in sys.path
        if any(os.path.isfile(os.path.join(folder, name, "__init__.py")) for name in _PACKAGES)
    ]
    return [str(Path(__file__).parents[3]), *folders]

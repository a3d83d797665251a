"""Loading the loops that are written in Python and compiled by Numba.

Those modules, named `*_code`, use raw addresses only and know no rule, so what Numba makes of them
needs nothing of Numba at run time. A child process compiles each one once into a cached object
file. So no run pays for importing Numba, and Ctrl-C or a fork cannot catch it half-way.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from conwaylab.compiler.cache import cache_key, cached, stored
from conwaylab.compiler.cpu.jit import MachineCode, compiling
from conwaylab.compiler.cpu.target import Target, host_targets
from conwaylab.core.errors import RunError
from conwaylab.system.interrupts import interruptible

_PACKAGE = Path(__file__).parents[2]

_loaded: dict[str, MachineCode] = {}
_may_build = ContextVar("may_build", default=True)


class NotBuilt(Exception):
    def __init__(self, module: str) -> None:
        super().__init__(f"{module} has yet to be compiled")
        self.module = module


@contextmanager
def without_building() -> Iterator[None]:
    """For a thread that cannot wait seconds: it gets NotBuilt, and has another load the module."""
    token = _may_build.set(False)
    try:
        yield
    finally:
        _may_build.reset(token)


def is_built(module: str) -> bool:
    return module in _loaded or stored(_key(module)) is not None


def load_native(module: str) -> MachineCode:
    """The first code loaded stays for good, since callers keep addresses inside it."""
    if module not in _loaded:
        with compiling():
            code = cached(_key(module), lambda: _build(module))
            _loaded.setdefault(module, MachineCode(code, native_target()))
    return _loaded[module]


def native_target() -> Target:
    return next(iter(host_targets().values()))


def _key(module: str) -> str:
    return cache_key(module, native_target())


def _build(module: str) -> bytes:
    import logging

    if not _may_build.get():
        raise NotBuilt(module)
    part = module.rpartition(".")[2].removesuffix("_code")
    logging.getLogger("conwaylab").warning("Compiling %s for this computer, just this once.", part)
    environment = {name: text for name, text in os.environ.items() if not name.startswith("NUMBA_")}
    environment["PYTHONPATH"] = os.pathsep.join(
        map(str, [_PACKAGE.parent, *filter(None, sys.path)])
    )
    command = [sys.executable, "-P", "-m", "conwaylab.compiler.native.build", module]
    with interruptible():
        child = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    if child.returncode:
        lines = child.stderr.decode(errors="replace").strip().splitlines()
        cause = lines[-1] if lines else f"exit status {child.returncode}"
        raise RunError(f"could not compile {part}: {cause}")
    return child.stdout

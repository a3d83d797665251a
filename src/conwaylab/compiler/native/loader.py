"""Load the machine code of *loops*, the Python functions that are marked `@compiled`.

A module of loops lists in EXPORTS the ones that Python may call. They do not depend on a rule, so
the module is compiled only once, into a cached object file. A child process compiles it, so that
Ctrl-C need not wait for LLVM, and so that a fork cannot copy LLVM in the middle of its work.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType
from typing import Any, TypeVar, cast

from conwaylab.compiler.cache import cache_key, load_or_build, read_entry
from conwaylab.compiler.clock import pause_stepping_clock
from conwaylab.compiler.cpu.jit import MachineCode, function_at, using_llvm
from conwaylab.compiler.cpu.target import best_target
from conwaylab.core.errors import EngineUnavailable, printable
from conwaylab.system.forks import allow_forks

Loop = TypeVar("Loop", bound=Callable[..., Any])

_loaded: dict[str, MachineCode] = {}
_may_build = ContextVar("may_build", default=True)


class NotBuilt(Exception):
    """A module is not in the cache, and the current thread has asked not to wait for it."""

    def __init__(self, module: str) -> None:
        super().__init__(f"{module} has yet to be compiled")
        self.module = module


@contextmanager
def without_building() -> Iterator[None]:
    """Within this block, raise NotBuilt instead of compiling a module, which takes seconds.

    A thread that must stay responsive catches the error, and has another thread load the module.
    """
    token = _may_build.set(False)
    try:
        yield
    finally:
        _may_build.reset(token)


def is_built(module: str) -> bool:
    """Return whether the named module can be loaded without compiling it."""
    return module in _loaded or read_entry(_cache_key_of(module)) is not None


def native_function(module: ModuleType, loop: Loop) -> Loop:
    """Return a function that runs the machine code of a loop in a module's EXPORTS."""
    return _wrap_export(load_native_module(module.__name__), loop)


class LoopPointer:
    """A LoopPointer lets a record's field point to an exported loop, for `call_kernel` to call.

    Machine code calls the loop's machine code, and a loop that runs as Python calls it as Python.
    """

    def __init__(self, module: ModuleType, loop: Callable[..., int]) -> None:
        self._loop = loop
        self.address = load_native_module(module.__name__).address(loop.__name__)

    def __call__(self, *arguments: object) -> int:
        return self._loop(*arguments)


def compile_in_process(loop: Loop) -> Loop:
    """Return a function that runs the machine code of one loop, compiled in this process.

    The loop must be so small that compiling it does not hold up Ctrl-C.
    """

    def build() -> bytes:
        from conwaylab.compiler.native.build import object_file

        with using_llvm():
            return object_file(loop)

    return _wrap_export(_load(f"{loop.__module__}.{loop.__name__}", build), loop)


def _wrap_export(code: MachineCode, loop: Loop) -> Loop:
    address = code.address(loop.__name__)
    assert address, f"{loop.__name__} is not in EXPORTS"
    return cast(Loop, function_at(address, loop.__code__.co_argcount))


def load_native_module(module: str) -> MachineCode:
    """Return the machine code of the named module, compiling it if the cache lacks it."""
    return _load(module, lambda: _build(module))


def _load(name: str, build: Callable[[], bytes]) -> MachineCode:
    """Return the named code from memory, from the cache, or else from `build`.

    If two threads load it at once, both get the first copy. That is never replaced or freed,
    because callers keep addresses inside it.
    """
    if name not in _loaded:
        with pause_stepping_clock():
            object_file = load_or_build(_cache_key_of(name), build)
            _loaded.setdefault(name, MachineCode(object_file, best_target()))
    return _loaded[name]


def _cache_key_of(module: str) -> str:
    return cache_key(module, best_target())


def _build(module: str) -> bytes:
    """Tell the user that a module is being compiled, and return its object file."""
    import logging

    from conwaylab.compiler.native.child import compile_in_child

    if not _may_build.get():
        raise NotBuilt(module)
    package = module.split(".")[-2]
    with allow_forks():  # Logging needs a lock that a waiting fork holds.
        logger = logging.getLogger("conwaylab")
        logger.warning("Compiling %s for this computer, just this once.", package)
    try:
        return compile_in_child(module)
    except OSError as error:
        raise EngineUnavailable(f"could not compile {package}: {printable(str(error))}") from None

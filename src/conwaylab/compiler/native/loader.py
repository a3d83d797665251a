"""Loading the loops as machine code.

They know no rule, so each module of them is compiled once into a cached object file. A child
process does that, so that Ctrl-C need not wait for LLVM and a fork cannot catch it half-way.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType
from typing import Any, TypeVar, cast

from conwaylab.compiler.cache import cache_key, cached, stored
from conwaylab.compiler.clock import compiling
from conwaylab.compiler.cpu.jit import MachineCode, function_at, using_llvm
from conwaylab.compiler.cpu.target import best_target
from conwaylab.core.errors import Unavailable, printable
from conwaylab.system.forks import forkable

Loop = TypeVar("Loop", bound=Callable[..., Any])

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


def native(module: ModuleType, loop: Loop) -> Loop:
    """The machine code of a loop that a module exports."""
    return _function(load_native(module.__name__), loop)


def small_native(loop: Loop) -> Loop:
    """The same for one that compiles as quickly as a kernel does, and so needs no child."""
    name = f"{loop.__module__}.{loop.__name__}"

    def build() -> bytes:
        from conwaylab.compiler.native.build import object_file

        with using_llvm():
            return object_file(loop)

    return _function(_load(name, build), loop)


def _function(code: MachineCode, loop: Loop) -> Loop:
    address = code.address(loop.__name__)
    assert address, f"{loop.__name__} is not in EXPORTS"
    return cast(Loop, function_at(address, loop.__code__.co_argcount))


def load_native(module: str) -> MachineCode:
    return _load(module, lambda: _build(module))


def _load(name: str, build: Callable[[], bytes]) -> MachineCode:
    """The first code loaded stays for good, since callers keep addresses inside it."""
    if name not in _loaded:
        with compiling():
            _loaded.setdefault(name, MachineCode(cached(_key(name), build), best_target()))
    return _loaded[name]


def _key(module: str) -> str:
    return cache_key(module, best_target())


def _build(module: str) -> bytes:
    import logging

    from conwaylab.compiler.native.child import compile_in_child

    if not _may_build.get():
        raise NotBuilt(module)
    part = module.split(".")[-2]
    with forkable():  # logging needs a lock that a waiting fork holds
        logging.getLogger("conwaylab").warning(
            "Compiling %s for this computer, just this once.", part
        )
    try:
        return compile_in_child(module)
    except OSError as error:
        raise Unavailable(f"could not compile {part}: {printable(str(error))}") from None

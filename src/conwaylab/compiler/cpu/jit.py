"""Machine code in this process: making it from LLVM modules, and loading it."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache

import llvmlite.binding as llvm

from conwaylab.compiler.cpu.target import Target
from conwaylab.system.forks import unforked

_lock = threading.Lock()


@contextmanager
def using_llvm() -> Iterator[None]:
    """One thread at a time may."""
    with unforked(), _lock:
        yield


class MachineCode:
    """A loaded object file. Its functions last as long as this object does."""

    def __init__(self, object_file: bytes, target: Target) -> None:
        with using_llvm():
            host = llvm.parse_assembly(f'target triple = "{target.triple}"')
            self._engine = llvm.create_mcjit_compiler(host, target_machine(target))
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
            self._engine.finalize_object()

    def address(self, name: str) -> int:
        with using_llvm():
            return int(self._engine.get_function_address(name))


@lru_cache(maxsize=256)
def function_at(address: int, arguments: int) -> Callable[..., int]:
    """A function of 64-bit integers, which runs without the GIL. Its code must be kept loaded."""
    return ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arguments)(address)


def assemble(module: object, target: Target) -> bytes:
    """An object file from a module of LLVM IR."""
    with using_llvm():
        return bytes(target_machine(target).emit_object(llvm.parse_assembly(str(module))))


def target_machine(target: Target, effort: int = 2) -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(target.triple).create_target_machine(
        cpu=target.cpu, features=target.features, opt=effort, jit=True
    )

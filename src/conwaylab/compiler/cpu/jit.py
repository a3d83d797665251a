"""Machine code in this process: making it from LLVM modules, loading it and timing that."""

import ctypes
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import llvmlite.binding as llvm

from conwaylab.compiler.cpu.target import Target

Function = Callable[..., int]


class MachineCode:
    """A loaded object file. Its functions last as long as this object does."""

    def __init__(self, object_file: bytes, target: Target) -> None:
        with _lock:
            host = llvm.parse_assembly(f'target triple = "{target.triple}"')
            self._engine = llvm.create_mcjit_compiler(host, target_machine(target))
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
            self._engine.finalize_object()

    def address(self, name: str) -> int:
        with _lock:
            return int(self._engine.get_function_address(name))

    def function(self, name: str, arguments: int) -> Function:
        """A function of 64-bit integers. It runs without the GIL."""
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arguments)
        return signature(self.address(name))


def assemble(module: object, target: Target) -> bytes:
    """An object file from a module of LLVM IR."""
    with _lock:
        return bytes(target_machine(target).emit_object(llvm.parse_assembly(str(module))))


def target_machine(target: Target) -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(target.triple).create_target_machine(
        cpu=target.cpu, features=target.features, opt=2, jit=True
    )


@contextmanager
def compiling() -> Iterator[None]:
    """Leave this block's time out of `stepping_clock`."""
    start = stepping_clock()
    try:
        yield
    finally:
        _compile_time.seconds += stepping_clock() - start


def stepping_clock() -> float:
    """Seconds on a clock that stands still while this thread compiles."""
    return time.perf_counter() - _compile_time.seconds


class _CompileTime(threading.local):
    seconds = 0.0


_compile_time = _CompileTime()

# Waiting here before a fork keeps a child from inheriting LLVM in the middle of its work.
_lock = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )

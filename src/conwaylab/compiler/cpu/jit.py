"""Compiling LLVM IR into object files, and loading those into this process as machine code."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache

import llvmlite.binding as llvm

from conwaylab.compiler.cpu.target import Target
from conwaylab.system.forks import defer_forks

_llvm_lock = threading.Lock()


@contextmanager
def using_llvm() -> Iterator[None]:
    """Reserve LLVM for this thread during the block, and hold off any fork until the block ends."""
    with defer_forks(), _llvm_lock:
        yield


class MachineCode:
    """MachineCode is a loaded object file. Its functions last only as long as this object does."""

    def __init__(self, object_file: bytes, target: Target) -> None:
        with using_llvm():
            empty_module = llvm.parse_assembly(f'target triple = "{target.triple}"')
            self._engine = llvm.create_mcjit_compiler(empty_module, target_machine(target))
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
            self._engine.finalize_object()

    def address(self, name: str) -> int:
        """Return the address of the function with this name, or 0 if there is none."""
        with using_llvm():
            return int(self._engine.get_function_address(name))


@lru_cache(maxsize=256)
def function_at(address: int, argument_count: int) -> Callable[..., int]:
    """Return a Python callable for machine code whose arguments and result are 64-bit integers.

    A call releases the GIL. The caller must keep the code loaded.
    """
    return ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * argument_count)(address)


def assemble(module: object, target: Target) -> bytes:
    """Compile a module of LLVM IR into an object file, without running LLVM's IR optimiser."""
    with using_llvm():
        return bytes(target_machine(target).emit_object(llvm.parse_assembly(str(module))))


def target_machine(target: Target, optimisation_level: int = 2) -> llvm.TargetMachine:
    """Return LLVM's code generator for a target."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(target.triple).create_target_machine(
        cpu=target.cpu, features=target.features, opt=optimisation_level, jit=True
    )

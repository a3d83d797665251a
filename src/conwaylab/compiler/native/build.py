"""Compile loops, the Python functions marked `@compiled`, to an object file.

This module is slow to import, so it is imported only when the cache lacks the object file.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import llvmlite.binding as llvm

from conwaylab.compiler.cpu.jit import target_machine
from conwaylab.compiler.cpu.target import best_target
from conwaylab.compiler.native.translator import Program


def write_object_file(module: str, path: str) -> None:
    """Compile the loops in a module's EXPORTS, and write the object file to a path.

    Only the child process of `child.py` may call this, because it changes a global LLVM setting.
    """
    if best_target().triple.startswith("x86"):
        # Keep LLVM from turning conditional moves into branches. Where a loop avoids an `if`, that
        # is because the branch would be mispredicted too often.
        llvm.set_option("", "--x86-cmov-converter=false")
    Path(path).write_bytes(object_file(*import_module(module).EXPORTS))


def object_file(*exports: Callable[..., object]) -> bytes:
    """Return an optimised object file in which each loop is a C function of the same name."""
    machine = target_machine(best_target())
    program = Program()
    program.module.triple = machine.triple
    program.module.data_layout = str(machine.target_data)
    internal_names = {loop.__name__: program.translate(loop).name for loop in exports}
    assert len(internal_names) == len(exports), "two exported loops have the same name"
    code = llvm.parse_assembly(str(program.module))
    code.verify()
    for name, internal_name in internal_names.items():
        function = code.get_function(internal_name)
        function.name = name
        function.linkage = "external"
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(code, passes)
    return bytes(machine.emit_object(code))

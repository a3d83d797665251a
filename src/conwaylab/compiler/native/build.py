"""From loops to an object file. It is slow to import, and not needed once the cache has them."""

from importlib import import_module
from pathlib import Path

import llvmlite.binding as llvm
from llvmlite import ir

from conwaylab.compiler.cpu.jit import target_machine
from conwaylab.compiler.cpu.target import best_target
from conwaylab.compiler.native.translator import translate


def write_object_file(module: str, path: str) -> None:
    """For the process that `child` starts, since it changes a setting of LLVM's for good."""
    if best_target().triple.startswith("x86"):
        # Where a loop has no `if`, that is because a branch would fail too often.
        llvm.set_option("", "--x86-cmov-converter=false")
    Path(path).write_bytes(object_file(*import_module(module).EXPORTS))


def object_file(*exports: object) -> bytes:
    """These loops, callable from C by their own names, and nothing that they do not need."""
    machine, source = target_machine(best_target()), ir.Module()
    source.triple, source.data_layout = machine.triple, str(machine.target_data)
    names = [translate(loop, source).name for loop in exports]
    code = llvm.parse_assembly(str(source))
    code.verify()
    for name in names:
        function = code.get_function(name)
        function.name, function.linkage = name.rpartition(".")[2], "external"
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(code, passes)
    return bytes(machine.emit_object(code))

"""The child process of `native`: writes a module's object file to standard output."""

import inspect
import sys
from importlib import import_module
from typing import Any

import llvmlite.binding as llvm
from numba import int64

from conwaylab.compiler.cpu.jit import target_machine
from conwaylab.compiler.native.loader import native_target


def object_file(module: str) -> bytes:
    """The functions in the module's EXPORTS, callable from C, and nothing that they do not need."""
    machine = target_machine(native_target())
    exports = import_module(module).EXPORTS
    linked, *others = [_with_c_entry(function) for function in exports]
    for other in others:
        linked.link_in(other)
    if "unresolved" in str(linked):
        raise RuntimeError(f"{module} has a recursive call whose argument types differ")
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(linked, passes)
    needs = [f.name for f in linked.functions if f.is_declaration and f.name[:5] != "llvm."]
    if needs:
        raise RuntimeError(f"{module} needs run-time support: {needs}")
    return bytes(machine.emit_object(linked))


def _with_c_entry(function: Any) -> Any:
    """Numba's own convention returns a status, and passes the result and any error by pointer."""
    count = len(inspect.signature(function.py_func).parameters)
    signature = (int64,) * count
    if signature not in function.overloads:
        function.compile(int64(*signature))
    compiled = function.overloads[signature]
    arguments = ", ".join(f"i64 %a{n}" for n in range(count))
    module = llvm.parse_assembly(f"""{function.inspect_llvm(signature)}
        define i64 @{function.__name__}({arguments}) {{
            %result = alloca i64
            %error = alloca i64
            call i32 @"{compiled.fndesc.mangled_name}"(ptr %result, ptr %error, {arguments})
            %value = load i64, ptr %result
            ret i64 %value
        }}""")
    for item in (*module.functions, *module.global_variables):
        if not item.is_declaration and item.name != function.__name__:
            item.linkage = "internal"
    return module


if __name__ == "__main__":
    sys.stdout.buffer.write(object_file(sys.argv[1]))

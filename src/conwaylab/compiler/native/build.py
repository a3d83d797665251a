"""Compiling a module of loops with Numba. Only the process that `child` starts imports this."""

import inspect
from importlib import import_module
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba

from conwaylab.compiler.cpu.jit import target_machine
from conwaylab.compiler.cpu.target import best_target
from conwaylab.compiler.native.lowering import numba_type
from conwaylab.compiler.native.tools import LOOPS

_POLICY = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def write_object_file(module: str, path: str) -> None:
    """The functions in the module's EXPORTS, callable from C, and nothing that they do not need."""
    machine = target_machine(best_target())
    exports, done = import_module(module).EXPORTS, dict[Any, Any]()
    linked, *others = [_with_c_entry(_compile(function, done)) for function in exports]
    for other in others:
        linked.link_in(other)
    if "unresolved" in str(linked):
        raise RuntimeError(f"{module} has a recursive call whose argument types differ")
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(linked, passes)
    needs = [f.name for f in linked.functions if f.is_declaration and f.name[:5] != "llvm."]
    if needs:
        raise RuntimeError(f"{module} needs run-time support: {needs}")
    Path(path).write_bytes(machine.emit_object(linked))


def _compile(loop: Any, done: dict[Any, Any]) -> Any:
    """Compile a loop, after putting compiled ones in the place of all the loops that it calls."""
    if loop in done:
        return done[loop]
    done[loop] = function = numba.njit(forceinline=LOOPS[loop], **_POLICY)(loop)
    for name in loop.__code__.co_names:
        callee = loop.__globals__.get(name)
        if inspect.isfunction(callee) and callee in LOOPS:
            loop.__globals__[name] = _compile(callee, done)
    *arguments, result = map(numba_type, inspect.get_annotations(loop).values())
    function.compile(result(*arguments))
    function.disable_compile()
    return function


def _with_c_entry(function: Any) -> Any:
    """Numba's own convention returns a status, and passes the result and any error by pointer."""
    ((signature, compiled),) = function.overloads.items()
    kinds = ["i64" if kind == numba.int64 else "ptr" for kind in signature]
    arguments = ", ".join(f"{kind} %a{n}" for n, kind in enumerate(kinds))
    module = llvm.parse_assembly(f"""{function.inspect_llvm(signature)}
        define i64 @{function.__name__}({arguments}) {{
            %result = alloca i64
            %error = alloca i64
            store i64 0, ptr %result
            call i32 @"{compiled.fndesc.mangled_name}"(ptr %result, ptr %error, {arguments})
            %value = load i64, ptr %result
            ret i64 %value
        }}""")
    for item in (*module.functions, *module.global_variables):
        if not item.is_declaration and item.name != function.__name__:
            item.linkage = "internal"
    return module

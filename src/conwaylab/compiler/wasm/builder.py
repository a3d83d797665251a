"""The back end that turns a kernel into a WebAssembly module, with vectors of 128 bits.

No linker is needed. LLVM's object file is already a valid module, provided that the kernel makes no
calls and has no constant tables or stack variables. The module imports its memory as
`env.__linear_memory`, and exports the function `kernel`, whose arguments and result are BigInts.
"""

import llvmlite.binding as llvm

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.jit import using_llvm
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import Int

# The first version of WebAssembly, with vectors, runs in every current browser.
_TARGET = Target("wasm", 16, False, "wasm32-unknown-unknown", "mvp", "+simd128")
_EXPORT_ATTRIBUTE = '"wasm-export-name"="kernel"'


class WasmBuilder(KernelBuilder):
    """A WasmBuilder emits a kernel with the operations of a CPU, on vectors of two 64-bit lanes."""

    def __init__(self, argument_count: int) -> None:
        super().__init__(_TARGET, argument_count, lane_bits=64, lanes=2)

    def assemble(self, result: Int) -> bytes:
        """Make the kernel return `result`, and return the finished module."""
        # llvmlite's own `add` refuses any attribute that is not on its list.
        set.add(self.builder.function.attributes, _EXPORT_ATTRIBUTE)
        text = str(self.finish(result))
        with using_llvm():
            llvm.initialize_all_targets()
            llvm.initialize_all_asmprinters()
            target = llvm.Target.from_triple(_TARGET.triple)
            machine = target.create_target_machine(
                _TARGET.cpu, _TARGET.features, opt=2, codemodel="default"
            )
            return bytes(machine.emit_object(llvm.parse_assembly(text)))

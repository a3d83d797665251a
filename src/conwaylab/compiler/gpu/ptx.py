"""The back end that runs a warp as 32 threads of an NVIDIA GPU.

LLVM translates the kernel into PTX, NVIDIA's portable assembly language. The driver compiles that
into the GPU's machine code, so no CUDA toolkit is needed. Each CUDA thread block is one warp.
"""

from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir

from conwaylab.compiler.cpu.jit import using_llvm
from conwaylab.compiler.flow import Int, call_intrinsic
from conwaylab.compiler.gpu.warp import Warp
from conwaylab.compiler.logic.circuit import ternary_table

_TRIPLE = "nvptx64-nvidia-cuda"
_OLDEST_ARCHITECTURE = "sm_75"
_GLOBAL_ADDRESS_SPACE = 1
_WORD = ir.IntType(32)
# A kernel is already as unrolled as its registers allow, and any more only slows the driver.
_NO_UNROLLING = 'module asm ".pragma \\22nounroll\\22;"'


class PtxWarp(Warp):
    """A PtxWarp emits a kernel as PTX.

    A long job is split into several launches, so the kernel takes a hidden first argument, which
    is the number of the launch's first warp.
    """

    def __init__(self, argument_count: int) -> None:
        super().__init__(_TRIPLE, 1 + argument_count, ir.VoidType())
        self.builder.function.calling_convention = "ptx_kernel"
        first_warp, *self.arguments = self.arguments
        self.number = first_warp + self._read_special_register("ctaid.x")  # the block's index
        self.lane = self._read_special_register("tid.x") & 31  # the thread's index

    def _read_special_register(self, name: str) -> Int:
        value = call_intrinsic(self.builder, f"llvm.nvvm.read.ptx.sreg.{name}", _WORD)
        return Int(self, value).to(64)

    def _pointer(self, address: Int, kind: Any) -> Any:
        return self.builder.inttoptr(address.value, kind.as_pointer(_GLOBAL_ADDRESS_SPACE))

    def load(self, address: Int, bits: int = 32) -> Int:
        kind = ir.IntType(bits)
        return Int(self, self.builder.load(self._pointer(address, kind), align=bits // 8, typ=kind))

    def store(self, value: Int, address: Int, where: Int) -> None:
        # Inline assembly makes this a predicated store, with no branch round it.
        if value.bits == 128:
            suffix = "v2.b64 [$1],{$2,$3}"
            parts = [value.to(64), (value >> 64).to(64)]
        else:
            suffix = f"b{value.bits} [$1],$2"
            parts = [value.to(max(value.bits, 32))]
        operands = [each.value for each in (where, address, *parts)]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in operands])
        # The constraint "b" asks for a predicate, "l" for a 64-bit register and "r" for 32 bits.
        constraints = "b,l" + (",l" if value.bits > 32 else ",r") * len(parts)
        self.builder.asm(kind, f"@$0 st.global.{suffix};", constraints, operands, side_effect=True)

    def atomic_or(self, word: Int, address: Int, where: Int) -> None:
        with self.if_then(where):
            self.builder.atomic_rmw("or", self._pointer(address, _WORD), word.value, "monotonic")

    def shuffle(self, word: Int, source: Int) -> Int:
        all_lanes, last_lane = _WORD(-1), _WORD(31)
        operands = all_lanes, word.value, source.to(32).value, last_lane
        name = "llvm.nvvm.shfl.sync.idx.i32"
        return Int(self, call_intrinsic(self.builder, name, _WORD, *operands))

    def funnel_shift(self, high: Int, low: Int, shift: Int | int) -> Int:
        return self._assembly("shf.r.wrap.b32 $0,$1,$2,$3;", low, high, self.broadcast(shift, 32))

    def gate(self, table: int, *words: Int) -> Int:
        text = f"lop3.b32 $0,$1,$2,$3,{ternary_table(table, len(words))};"
        three_words = [*words, words[0]][:3]  # a two-input gate ignores its third operand
        return self._assembly(text, *three_words)

    def _assembly(self, text: str, *words: Int) -> Int:
        """Emit one PTX instruction that takes three 32-bit words and gives another."""
        kind = ir.FunctionType(_WORD, [_WORD] * 3)
        operands = [word.value for word in words]
        return Int(self, self.builder.asm(kind, text, "=r,r,r,r", operands, side_effect=False))

    def finish(self) -> bytes:
        self.builder.ret_void()
        text = f"{self.module}\n{_NO_UNROLLING}"
        with using_llvm():
            llvm.initialize_all_targets()
            llvm.initialize_all_asmprinters()
            # The driver optimises the PTX just as well either way, and LLVM's optimiser would take
            # ten times as long.
            target = llvm.Target.from_triple(_TRIPLE)
            machine = target.create_target_machine(_OLDEST_ARCHITECTURE, opt=0)
            return str(machine.emit_assembly(llvm.parse_assembly(text))).encode()

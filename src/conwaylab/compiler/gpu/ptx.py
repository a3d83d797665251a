"""A warp as 32 threads of an NVIDIA card, by way of LLVM's own back end.

Each block is one warp. The driver turns the PTX into the card's machine code, so no toolkit is
needed.
"""

from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir

from conwaylab.compiler.cpu.jit import using_llvm
from conwaylab.compiler.flow import INT64, Int, intrinsic
from conwaylab.compiler.gpu.warp import Lanes, Number, Warp
from conwaylab.compiler.logic.circuit import ternary_table

_TRIPLE = "nvptx64-nvidia-cuda"
_OLDEST_CARD = "sm_75"
_GLOBAL_MEMORY = 1
_WORD = ir.IntType(32)
# A kernel is already as unrolled as its registers allow, and any more only slows the driver.
_NO_UNROLLING = 'module asm ".pragma \\22nounroll\\22;"'


class PtxWarp(Warp):
    """A hidden first argument is the number of the launch's first warp."""

    def __init__(self, arguments: int) -> None:
        super().__init__(_TRIPLE, 1 + arguments, ir.VoidType())
        self.builder.function.calling_convention = "ptx_kernel"
        first, *self.arguments = self.arguments
        self.number = first + Int(self.builder, self._register("ctaid.x"))
        self.lane = Lanes(self, self._register("tid.x")) & 31

    def _register(self, name: str) -> Any:
        value = intrinsic(self.builder, f"llvm.nvvm.read.ptx.sreg.{name}", _WORD)
        return self.builder.zext(value, INT64)

    def type(self, bits: int) -> Any:
        return ir.IntType(bits)

    def _broadcast(self, scalar: Any) -> Any:
        return scalar

    def _pointer(self, address: Lanes, kind: Any) -> Any:
        return self.builder.inttoptr(address.value, kind.as_pointer(_GLOBAL_MEMORY))

    def load(self, address: Lanes, bits: int = 32) -> Lanes:
        kind = self.type(bits)
        return Lanes(self, self.builder.load(self._pointer(address, kind), "", bits // 8, kind))

    def store(self, value: Lanes, address: Lanes, where: Lanes) -> None:
        if value.bits == 128:
            text, parts = "v2.b64 [$1],{$2,$3}", [value.to(64), (value >> 64).to(64)]
        else:
            text, parts = f"b{value.bits} [$1],$2", [value.to(64 if value.bits == 64 else 32)]
        operands = [each.value for each in (where, address, *parts)]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in operands])
        places = "b,l" + (",l" if value.bits > 32 else ",r") * len(parts)
        self.builder.asm(kind, f"@$0 st.global.{text};", places, operands, side_effect=True)

    def set_bits(self, word: Lanes, address: Lanes, where: Lanes) -> None:
        with self.builder.if_then(where.value):
            self.builder.atomic_rmw("or", self._pointer(address, _WORD), word.value, "monotonic")

    def shuffle(self, word: Lanes, source: Lanes) -> Lanes:
        operands = _WORD(-1), word.value, source.to(32).value, _WORD(31)
        return Lanes(self, intrinsic(self.builder, "llvm.nvvm.shfl.sync.idx.i32", _WORD, *operands))

    def funnel(self, high: Lanes, low: Lanes, shift: Number) -> Lanes:
        return self._instruction("shf.r.wrap.b32 $0,$1,$2,$3;", low, high, self.spread(shift, 32))

    def gate(self, table: int, *words: Lanes) -> Lanes:
        text = f"lop3.b32 $0,$1,$2,$3,{ternary_table(table, len(words))};"
        return self._instruction(text, *[*words, words[0]][:3])

    def _instruction(self, text: str, *three: Lanes) -> Lanes:
        kind, operands = ir.FunctionType(_WORD, [_WORD] * 3), [word.value for word in three]
        return Lanes(self, self.builder.asm(kind, text, "=r,r,r,r", operands, side_effect=False))

    def finish(self) -> bytes:
        self.builder.ret_void()
        text = f"{self.module}\n{_NO_UNROLLING}"
        with using_llvm():
            llvm.initialize_all_targets()
            llvm.initialize_all_asmprinters()
            # The driver optimises it as well either way, and LLVM would take ten times as long.
            machine = llvm.Target.from_triple(_TRIPLE).create_target_machine(_OLDEST_CARD, opt=0)
            return str(machine.emit_assembly(llvm.parse_assembly(text))).encode()

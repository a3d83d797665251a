"""What HashLife needs to run a table or a tree."""

from conwaylab.compiler.cpu.kernels import Kernel, load_kernel
from conwaylab.compiler.native.loader import load_native_module
from conwaylab.compiler.records import U8, U16, pointer_to, zeros
from conwaylab.core.rule import Rule
from conwaylab.engines.lookup.layout import new_memo, program_for
from conwaylab.engines.lookup.leaf_layout import (
    PATCH_BITS,
    KnownFour,
    KnownLeaf,
    KnownSquare,
    LeafMemory,
    Patch,
)

KERNEL, LOOPS = "conwaylab.engines.lookup.kernel", "conwaylab.engines.lookup.loops"

_FEWEST_BITS, _MOST_CACHE_BITS = 9, 17


class LookupLeaves:
    """HashLife's kernel, and `memory` for its last argument."""

    def __init__(self, rule: Rule, budget: int) -> None:
        self.kernel, self.memory = Kernel(load_native_module(LOOPS)), LeafMemory.new()
        memory, planes = self.memory, rule.planes
        memory.planes, memory.kernel = planes, load_kernel(KERNEL, rule)
        memory.leaf_shift = (32 * planes).bit_length() - 1
        memory.program, memory.memo = (pointer_to(get(rule), U8) for get in (program_for, new_memo))
        patch_bytes = Patch.SIZE + 8 * planes + 4
        slot_bytes = KnownSquare.SIZE + KnownFour.SIZE + KnownLeaf.SIZE
        affordable = max((budget // (patch_bytes + slot_bytes)).bit_length() - 1, _FEWEST_BITS)
        memory.patch_bits = min(affordable, PATCH_BITS)
        memory.cache_bits = min(affordable, _MOST_CACHE_BITS)
        patches, slots = 1 << memory.patch_bits, 1 << memory.cache_bits
        memory.patches, memory.patch_planes = zeros(Patch, patches), zeros(int, patches * planes)
        memory.patch_index, memory.squares = zeros(U16, 2 * patches), zeros(KnownSquare, slots)
        memory.fours, memory.leaves = zeros(KnownFour, slots), zeros(KnownLeaf, slots)
        self.nbytes = patches * patch_bytes + slots * slot_bytes

    def forget_leaves(self) -> None:
        """HashLife has moved them."""
        self.memory.leaves.array["leaf"] = 0

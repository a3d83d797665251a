"""What HashLife needs to run a table or a tree."""

from conwaylab.compiler.cpu.kernels import Kernel, load_kernel
from conwaylab.compiler.native.loader import load_native
from conwaylab.compiler.native.records import U8, pointer_to, zeros
from conwaylab.core.rule import Rule
from conwaylab.engines.lookup.layout import new_memo, program_for
from conwaylab.engines.lookup.leaf_layout import Cache, LeafMemory

KERNEL, LOOPS = "conwaylab.engines.lookup.kernel", "conwaylab.engines.lookup.loops"

_MOST_ENTRIES = 1 << 16  # more would be slower to fetch than they are to make again


def leaf_kernel(rule: Rule, budget: int) -> tuple[Kernel, LeafMemory]:
    """The base case, and its last argument."""
    memory, planes = LeafMemory.new(), rule.planes
    memory.planes, memory.kernel = planes, load_kernel(KERNEL, rule)
    memory.program, memory.memo = pointer_to(program_for(rule), U8), pointer_to(new_memo(rule), U8)
    memory.of_squares, memory.of_fours = (_cache(n * planes, planes, budget // 2) for n in (1, 4))
    memory.window, memory.nine, memory.four = (zeros(int, n * planes) for n in (16, 9, 4))
    memory.quarters, memory.square, memory.result = (zeros(int, n * planes) for n in (9, 1, 4))
    memory.states = zeros(U8, 128)
    return Kernel(load_native(LOOPS)), memory


def _cache(key_words: int, planes: int, budget: int) -> Cache:
    cache, words = Cache.new(), 1 + key_words + planes
    cache.bits = min(max(budget // (8 * words), 2), _MOST_ENTRIES).bit_length() - 1
    cache.entries, cache.key_words = zeros(int, words << cache.bits), key_words
    return cache

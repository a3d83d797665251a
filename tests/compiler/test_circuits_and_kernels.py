"""Circuits compute their rule's table, and kernels compile for CPUs other than this one."""

import base64
import random
import re
from functools import partial

import llvmlite.binding as llvm
import pytest

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.jit import target_machine
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.logic.circuit import bitwise_gate, input_truth_tables
from conwaylab.compiler.logic.stencil import stencils_for
from conwaylab.engines.grid import kernel as grid
from conwaylab.engines.hashlife import kernel as leaf
from conwaylab.engines.tiles import kernel as tile
from conwaylab.rules.registry import parse_rule
from conwaylab.spaceships import kernel as strip_pass

AVX512 = Target("avx512", 64, True, "x86_64-unknown-linux-gnu", "x86-64-v4", "")
NEON = Target("neon", 16, False, "aarch64-unknown-linux-gnu", "generic", "+neon")
TWELVE_CELLS = input_truth_tables(12)
KERNELS = {
    "grid": partial(grid.write, temporal_blocking=False),
    "deep grid": partial(grid.write, temporal_blocking=True),
    "leaf": leaf.write,
    "tile": tile.write,
}

rng = random.Random(0)
RULES = ["B3/S23", "B/S", "B/S012345678", "B012345678/S", "B2/S34H", "B1/S0V", "B2-a/S12"]
RULES += ["MAP" + base64.b64encode(rng.randbytes(64)).decode()]
RULES += [
    "B{}/S{}".format(*("".join(rng.sample("012345678", rng.randint(0, 9))) for _ in "BS"))
    for _ in range(12)
]


@pytest.mark.parametrize("ternary", [False, True])
@pytest.mark.parametrize("text", RULES)
def test_a_stencil_is_right_for_all_four_rows_of_three(text, ternary):
    rule = parse_rule(text)
    for table, (across, down) in zip(rule.tables, stencils_for(rule, ternary), strict=True):
        rows = [across.run(TWELVE_CELLS[start : start + 3], bitwise_gate) for start in (0, 3, 6, 9)]
        upper, lower = down.run([signal for row in rows for signal in row], bitwise_gate)
        assert [upper >> n & 1 for n in range(4096)] == [table[n >> 3] for n in range(4096)]
        assert [lower >> n & 1 for n in range(4096)] == [table[n & 511] for n in range(4096)]


@pytest.mark.parametrize("kind", KERNELS)
@pytest.mark.parametrize(("target", "gate"), [(NEON, r"eor\s+v\d+\.16b"), (AVX512, "vpternlog")])
def test_kernels_compile_for_other_cpus(kind, target, gate):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    module = llvm.parse_assembly(str(KERNELS[kind](parse_rule("B3/S23"), target)))
    module.verify()
    assert re.search(gate, target_machine(target).emit_assembly(module))


@pytest.mark.parametrize(("target", "shuffle"), [(NEON, r"rev\d+\s+v"), (AVX512, "vpshuf")])
def test_the_kernel_of_the_spaceship_search_compiles_for_other_cpus(target, shuffle):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    module = llvm.parse_assembly(str(strip_pass.write(None, target)))
    module.verify()
    assert re.search(shuffle, target_machine(target).emit_assembly(module))


@pytest.mark.parametrize("table", [0b0100, 0b1000, 0x2A, 0x98, 0xE5])
def test_a_three_input_gate_takes_its_operands_in_our_order(table):
    """LLVM folds the instruction on constants, so this needs no CPU that can run it."""
    operands = input_truth_tables(3)[: 2 if table < 16 else 3]
    code = KernelBuilder(AVX512, 1, 64, 8)
    code.store(code.gate(table, *map(code.constant, operands)), code.arguments[0])
    module, machine = llvm.parse_assembly(str(code.finish())), target_machine(AVX512)
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
    passes.getModulePassManager().run(module, passes)
    folded = re.search(r"store <8 x i64> \D*64 (-?\d+)", str(module))
    assert int(folded[1]) == bitwise_gate(table, *operands)

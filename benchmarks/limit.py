"""The vector limit: Life's gates on this CPU for each vector of cells, in registers only."""

import numpy as np

from conwaylab.compiler.cpu.emitter import Emitter
from conwaylab.compiler.cpu.jit import MachineCode, assemble
from conwaylab.compiler.cpu.kernels import Kernel
from conwaylab.compiler.cpu.target import current_target
from conwaylab.compiler.logic.circuit import AND, OR, XOR
from conwaylab.compiler.logic.stencil import stencils
from conwaylab.rules.life_like import LIFE
from conwaylab.system.buffers import address

REGISTERS = 14
GATES = (XOR, OR, XOR, AND)
TURNS = 1_000_000


def gates_for_a_cell():
    ((across, down),) = stencils(LIFE, current_target().ternary)
    return len(across.gates) + len(down.gates) // 2


def job():
    """A few milliseconds of work at the limit, as a function that returns the cells made."""
    target, gates = current_target(), gates_for_a_cell()
    code = Emitter(target, 2, 64, target.vector_bytes // 8)
    memory, turns = code.arguments
    start = [code.load(memory, 64 * n) for n in range(REGISTERS)]
    with code.loop(0, turns, 1, start) as loop:
        # Each result is next needed many operations later, so the ports never wait.
        for gate in GATES:
            for n in range(REGISTERS):
                loop.carried[n] = code.gate(
                    gate, loop.carried[n], loop.carried[(n + 1) % REGISTERS]
                )
    for n, value in enumerate(loop.carried):
        code.store(value, memory, 64 * n)
    kernel, values = (
        Kernel(MachineCode(assemble(code.finish(), target), target)),
        np.arange(8 * REGISTERS),
    )

    def run():
        kernel(address(values), TURNS)
        return TURNS * REGISTERS * len(GATES) / gates * 8 * target.vector_bytes

    return run

"""This module measures the vector limit, which is the fastest that one core could run Life.

A vector of cells needs a fixed number of logic gates for each generation. The limit is the rate at
which the CPU runs that many gates on registers alone, with no loads or stores.
"""

import numpy as np

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.jit import MachineCode, assemble
from conwaylab.compiler.cpu.kernels import Kernel
from conwaylab.compiler.cpu.target import current_target
from conwaylab.compiler.logic.circuit import AND, OR, XOR
from conwaylab.compiler.logic.stencil import stencils_for
from conwaylab.rules.life_like import LIFE
from conwaylab.system.buffers import array_address

REGISTERS = 14
GATES = (XOR, OR, XOR, AND)
ITERATIONS = 1_000_000
WIDEST_VECTOR_BYTES = 64


def gates_per_cell():
    """Return the number of gates that Life needs on this CPU."""
    ((across, down),) = stencils_for(LIFE, current_target().ternary)
    # The second circuit makes two rows of cells at once.
    return len(across.gates) + len(down.gates) // 2


def limit_job():
    """Return a job that runs gates briefly, and returns the cells they could have stepped."""
    target = current_target()
    code = KernelBuilder(target, 2, 64, target.vector_bytes // 8)
    memory, iterations = code.arguments
    initial_values = [code.load(memory, WIDEST_VECTOR_BYTES * n) for n in range(REGISTERS)]
    with code.loop(0, iterations, 1, initial_values) as loop:
        # Each result is next needed many operations later, so the CPU never waits for one.
        for gate in GATES:
            for n in range(REGISTERS):
                next_register = loop.carried[(n + 1) % REGISTERS]
                loop.carried[n] = code.gate(gate, loop.carried[n], next_register)
    for n, value in enumerate(loop.carried):
        code.store(value, memory, WIDEST_VECTOR_BYTES * n)
    kernel = Kernel(MachineCode(assemble(code.finish(), target), target))
    values = np.arange(REGISTERS * WIDEST_VECTOR_BYTES // 8)
    cells = ITERATIONS * REGISTERS * len(GATES) / gates_per_cell() * 8 * target.vector_bytes

    def job():
        kernel(array_address(values), ITERATIONS)
        return cells

    return job

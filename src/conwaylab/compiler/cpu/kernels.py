"""Loading kernels, which are an engine's inner loops compiled for one rule.

Each kernel has a module whose function `write(rule, target, *options)` returns the kernel as LLVM
IR. Callers give that module's name instead of importing it, because it is slow to import and is
not needed once the machine code is in the cache on disk.
"""

from functools import lru_cache
from importlib import import_module

from conwaylab.compiler.cache import cache_key, load_or_build
from conwaylab.compiler.clock import pause_stepping_clock
from conwaylab.compiler.cpu.jit import MachineCode, assemble, function_at
from conwaylab.compiler.cpu.target import Target, current_target
from conwaylab.core.rule import Rule


class Kernel:
    """A Kernel is a callable compiled function whose arguments are integers and addresses.

    Other machine code may call it at `address` for as long as this object lives.
    """

    def __init__(self, code: MachineCode) -> None:
        self._code = code
        self.address = code.address("kernel")

    def __call__(self, *arguments: object) -> int:
        return function_at(self.address, len(arguments))(*arguments)


def load_kernel(module_name: str, rule: Rule, *options: bool) -> Kernel:
    """Return the kernel that a module writes for this rule, compiling it unless it is cached."""
    return _load_for_target(module_name, rule, current_target(), *options)


@lru_cache(maxsize=128)
def _load_for_target(module_name: str, rule: Rule, target: Target, *options: bool) -> Kernel:
    def build() -> bytes:
        return assemble(import_module(module_name).write(rule, target, *options), target)

    with pause_stepping_clock():
        code = load_or_build(cache_key(module_name, options, rule.fingerprint, target), build)
        return Kernel(MachineCode(code, target))

"""A rule's compiled inner loops.

Each engine has a module whose `write(rule, target, *options)` gives the loop as LLVM IR. It is
named rather than passed, because it is slow to import and not needed once the cache has the code.
"""

from functools import lru_cache
from importlib import import_module

from conwaylab.compiler.cache import cache_key, cached
from conwaylab.compiler.clock import compiling
from conwaylab.compiler.cpu.jit import MachineCode, assemble, function_at
from conwaylab.compiler.cpu.target import Target, current_target
from conwaylab.core.rule import Rule


class Kernel:
    """A function of integers and addresses, which lasts as long as this object does."""

    def __init__(self, code: MachineCode) -> None:
        self._code = code
        self.address = code.address("kernel")

    def __call__(self, *arguments: object) -> int:
        return function_at(self.address, len(arguments))(*arguments)


def load_kernel(writer: str, rule: Rule, *options: bool) -> Kernel:
    return _load(writer, rule, options, current_target())


@lru_cache(maxsize=128)
def _load(writer: str, rule: Rule, options: tuple[bool, ...], target: Target) -> Kernel:
    def build() -> bytes:
        return assemble(import_module(writer).write(rule, target, *options), target)

    with compiling():
        code = cached(cache_key(writer, options, rule.fingerprint, target), build)
        return Kernel(MachineCode(code, target))

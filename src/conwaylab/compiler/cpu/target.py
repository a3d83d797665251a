"""The CPU to compile for: its vector width, and whether it has three-input gates."""

import os
from dataclasses import dataclass
from functools import cache

import llvmlite.binding as llvm

from conwaylab.core.errors import LifeError, quoted


@dataclass(frozen=True)
class Target:
    name: str
    vector_bytes: int
    ternary: bool
    triple: str
    cpu: str
    features: str


def current_target() -> Target:
    """The best target for this CPU, unless CONWAYLAB_CPU forces a plainer one."""
    targets = host_targets()
    name = os.environ.get("CONWAYLAB_CPU", "").lower() or best_target().name
    if name not in targets:
        raise LifeError(f"CONWAYLAB_CPU is {quoted(name)}, but this CPU runs {', '.join(targets)}")
    return targets[name]


def best_target() -> Target:
    return next(iter(host_targets().values()))


@cache
def host_targets() -> dict[str, Target]:
    """Every target that this CPU can run, best first."""
    triple, cpu = llvm.get_process_triple(), llvm.get_host_cpu_name()
    try:
        has = llvm.get_host_cpu_features()
    except RuntimeError:
        has = llvm.FeatureMap()
    if not triple.startswith("x86_64"):
        name = "neon" if triple.startswith(("aarch64", "arm64")) else "generic"
        return {name: Target(name, 16, False, triple, cpu, has.flatten())}
    targets = []
    if all(has.get(f"avx512{part}") for part in ("f", "vl", "bw")):
        targets.append(Target("avx512", 64, True, triple, cpu, has.flatten()))
        targets.append(Target("avx2", 32, False, triple, "x86-64-v3", ""))
    elif has.get("avx2"):
        targets.append(Target("avx2", 32, False, triple, cpu, has.flatten()))
    targets.append(Target("sse2", 16, False, triple, "x86-64", ""))
    return {target.name: target for target in targets}

"""Choosing the instruction set to compile for, from those that this CPU supports."""

import os
from dataclasses import dataclass
from functools import cache

import llvmlite.binding as llvm

from conwaylab.core.errors import LifeError, quoted


@dataclass(frozen=True)
class Target:
    """A Target is an instruction set that kernels can be compiled for, such as AVX2."""

    name: str
    vector_bytes: int
    ternary: bool  # whether one instruction can compute any bitwise function of three vectors
    # The last three fields describe the target to LLVM.
    triple: str
    cpu: str
    features: str


def current_target() -> Target:
    """Return the target that the variable CONWAYLAB_CPU names, or else the best for this CPU."""
    targets = host_targets()
    name = os.environ.get("CONWAYLAB_CPU", "").lower() or best_target().name
    if name not in targets:
        raise LifeError(f"CONWAYLAB_CPU is {quoted(name)}, but this CPU runs {', '.join(targets)}")
    return targets[name]


def best_target() -> Target:
    """Return the fastest target that this CPU can run, whatever CONWAYLAB_CPU says."""
    return next(iter(host_targets().values()))


@cache
def host_targets() -> dict[str, Target]:
    """Return every target that this CPU can run, by name, with the fastest first."""
    triple = llvm.get_process_triple()
    cpu = llvm.get_host_cpu_name()
    try:
        features = llvm.get_host_cpu_features()
    except RuntimeError:  # LLVM cannot list the features on every system
        features = llvm.FeatureMap()
    if not triple.startswith("x86_64"):
        name = "neon" if triple.startswith(("aarch64", "arm64")) else "generic"
        return {name: Target(name, 16, False, triple, cpu, features.flatten())}
    targets = []
    if all(features.get(f"avx512{part}") for part in ("f", "vl", "bw")):
        targets.append(Target("avx512", 64, True, triple, cpu, features.flatten()))
        targets.append(Target("avx2", 32, False, triple, "x86-64-v3", ""))
    elif features.get("avx2"):
        targets.append(Target("avx2", 32, False, triple, cpu, features.flatten()))
    targets.append(Target("sse2", 16, False, triple, "x86-64", ""))
    return {target.name: target for target in targets}

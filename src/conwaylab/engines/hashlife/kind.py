"""What HashLife supports and costs. The engine itself is imported on first use."""

import math

from conwaylab.engines.protocol import (
    Engine,
    EngineKind,
    Outline,
    Setup,
    needs_logic_or_lookup,
    needs_open_plane,
)


def _make(setup: Setup) -> Engine:
    from conwaylab.engines.hashlife.engine import HashLifeEngine

    return HashLifeEngine(setup)


def _is_ready() -> bool:
    from conwaylab.compiler.native.loader import is_built

    return is_built("conwaylab.engines.hashlife.loops")


def _start_cost(outline: Outline) -> float:
    """It starts slowly, with everything to learn, unless most of the pattern is copies."""
    return 0 if outline.is_repetitive else max(1 << 23, 1024 * outline.leaves)


HASHLIFE = EngineKind(
    "hashlife",
    _make,
    refusal=lambda setup: needs_open_plane(setup) or needs_logic_or_lookup(setup),
    start_cost=_start_cost,
    speed=lambda cells: math.inf,
    is_ready=_is_ready,
    is_sparse=True,
    learns=True,
)

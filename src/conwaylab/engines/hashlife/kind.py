"""What HashLife supports and costs. The engine itself is imported on first use."""

import math
from dataclasses import replace
from functools import partial

from conwaylab.engines.protocol import (
    Engine,
    EngineKind,
    EngineSetup,
    PatternSummary,
    needs_logic_or_lookup,
    needs_open_plane,
)


def _make(setup: EngineSetup) -> Engine:
    from conwaylab.engines.hashlife.engine import HashLifeEngine

    return HashLifeEngine(setup)


def _is_ready(*engines: str) -> bool:
    from conwaylab.compiler.native.loader import is_built

    return all(is_built(f"conwaylab.engines.{name}.loops") for name in engines)


def _start_cost(outline: PatternSummary) -> float:
    """It starts slowly, with everything to learn, unless most of the pattern is copies."""
    return 0 if outline.is_repetitive else max(1 << 23, 1024 * outline.leaves)


HASHLIFE = EngineKind(
    "hashlife",
    _make,
    refusal=lambda setup: needs_open_plane(setup) or needs_logic_or_lookup(setup),
    start_cost=_start_cost,
    speed=lambda cells: math.inf,
    is_ready=partial(_is_ready, "hashlife"),
    is_sparse=True,
    learns=True,
    variant=lambda setup: None if setup.rule.logic else _FOR_TABLES,
)
_is_ready_for_tables = partial(_is_ready, "hashlife", "lookup")
# Under a table it is not far behind the grid even in chaos, so it starts if it has been compiled.
_FOR_TABLES: EngineKind = replace(
    HASHLIFE,
    start_cost=lambda outline: 0 if _is_ready_for_tables() else _start_cost(outline),
    is_ready=_is_ready_for_tables,
)

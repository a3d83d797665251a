"""The EngineKind that says which jobs HashLife supports, and what it costs to start.

The engine itself is imported only when it is first used, which keeps start-up quick.
"""

import math
from dataclasses import replace
from functools import partial

from conwaylab.engines import protocol


def _make_engine(setup: protocol.EngineSetup) -> protocol.Engine:
    from conwaylab.engines.hashlife.engine import HashLifeEngine

    return HashLifeEngine(setup)


def are_loops_built(*engines: str) -> bool:
    """Return whether the loops of all these engines are compiled already."""
    from conwaylab.compiler.native.loader import is_built

    return all(is_built(f"conwaylab.engines.{name}.loops") for name in engines)


def _start_cost(summary: protocol.PatternSummary) -> float:
    """Return the cost of starting with nothing memoised. It is high unless the pattern repeats."""
    return 0 if summary.is_repetitive else max(1 << 23, 1024 * summary.leaves)


HASHLIFE = protocol.EngineKind(
    "hashlife",
    _make_engine,
    refusal=lambda setup: protocol.needs_open_plane(setup) or protocol.needs_logic_or_lookup(setup),
    start_cost=_start_cost,
    speed=lambda cells: math.inf,
    is_ready=partial(are_loops_built, "hashlife"),
    is_sparse=True,
    learns=True,
    variant=lambda setup: None if setup.rule.logic else _FOR_TABLES,
)
_is_ready_for_tables = partial(are_loops_built, "hashlife", "lookup")
# Under a rule table, HashLife is not far behind the grid engine even on a chaotic pattern. It is
# therefore tried at once, provided that its loops are compiled already.
_FOR_TABLES: protocol.EngineKind = replace(
    HASHLIFE,
    start_cost=lambda summary: 0 if _is_ready_for_tables() else _start_cost(summary),
    is_ready=_is_ready_for_tables,
)

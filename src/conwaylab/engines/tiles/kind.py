"""The EngineKind that says which jobs the tile engine supports, and what they cost.

The engine itself is imported only when it is first used, which keeps start-up quick.
"""

import math

from conwaylab.engines import protocol
from conwaylab.engines.tiles import MAX_WIDTH

_LIVE_CELLS_PER_SECOND = 1e10


def _make_engine(setup: protocol.EngineSetup) -> protocol.Engine:
    from conwaylab.engines.tiles.engine import TileEngine

    return TileEngine(setup)


def _is_ready() -> bool:
    """Return whether the engine's loops are compiled already."""
    from conwaylab.compiler.native.loader import is_built

    return is_built("conwaylab.engines.tiles.loops")


def _start_cost(summary: protocol.PatternSummary) -> float:
    """Return the cost of starting. It is infinite for a pattern that is better left to HashLife."""
    if summary.is_repetitive or max(summary.width, summary.height) > MAX_WIDTH:
        return math.inf
    # Compiling is worth putting off for a pattern that is of modest size or fills half its bounds.
    return 1 << 17 if _is_ready() else max(1 << 22, 512 * summary.leaves)


TILES = protocol.EngineKind(
    "tiles",
    _make_engine,
    refusal=lambda setup: protocol.needs_open_plane(setup) or protocol.needs_logic(setup),
    start_cost=_start_cost,
    speed=lambda cells: _LIVE_CELLS_PER_SECOND / min(cells.population() or 1, 1 << 60),
    is_ready=_is_ready,
    is_sparse=True,
)

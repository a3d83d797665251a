"""What the tile engine supports and costs. The engine itself is imported on first use."""

import math

from conwaylab.engines.protocol import (
    Engine,
    EngineKind,
    EngineSetup,
    PatternSummary,
    needs_logic,
    needs_open_plane,
)
from conwaylab.engines.tiles import WIDEST

_LIVE_CELLS_PER_SECOND = 1e10


def _make(setup: EngineSetup) -> Engine:
    from conwaylab.engines.tiles.engine import TileEngine

    return TileEngine(setup)


def _is_ready() -> bool:
    from conwaylab.compiler.native.loader import is_built

    return is_built("conwaylab.engines.tiles.loops")


def _start_cost(outline: PatternSummary) -> float:
    if outline.is_repetitive or max(outline.width, outline.height) > WIDEST:
        return math.inf
    # Compiling is worth putting off for a pattern that is of modest size or fills half its bounds.
    return 1 << 17 if _is_ready() else max(1 << 22, 512 * outline.leaves)


TILES = EngineKind(
    "tiles",
    _make,
    refusal=lambda setup: needs_open_plane(setup) or needs_logic(setup),
    start_cost=_start_cost,
    speed=lambda cells: _LIVE_CELLS_PER_SECOND / min(cells.population() or 1, 1 << 60),
    is_ready=_is_ready,
    is_sparse=True,
)

"""What the grid engine supports and costs. The engine itself is imported on first use."""

from conwaylab.core.bitmap import States
from conwaylab.engines.protocol import Engine, EngineKind, Measurable, Setup, needs_logic

_CELLS_PER_SECOND = 6e10
_MARGIN = 128


def _make(setup: Setup) -> Engine:
    from conwaylab.engines.grid.engine import GridEngine

    return GridEngine(setup)


def _step_boards(boards: States, generations: int, now: int, setup: Setup) -> States:
    from conwaylab.engines.grid.batch import step_boards

    return step_boards(boards, generations, now, setup)


def _speed(cells: Measurable) -> float:
    if not (bounds := cells.bounds()):
        return 0.0
    _, _, width, height = bounds.grow(_MARGIN)
    return _CELLS_PER_SECOND / min(width * height, 1 << 60)


GRID = EngineKind(
    "grid",
    _make,
    refusal=needs_logic,
    start_cost=lambda outline: (outline.width + _MARGIN) * (outline.height + _MARGIN),
    speed=_speed,
    step_boards=_step_boards,
)

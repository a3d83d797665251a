"""What the grid engine supports and costs. The engine itself is imported on first use."""

from conwaylab.engines.protocol import (
    BoardStepper,
    Engine,
    EngineKind,
    Measurable,
    Setup,
    needs_logic_or_lookup,
)

_CELLS_PER_SECOND = 6e10
_MARGIN = 128


def _make(setup: Setup) -> Engine:
    if not setup.rule.logic:
        from conwaylab.engines.lookup.grid import LookupGrid

        return LookupGrid.engine(setup)
    from conwaylab.engines.grid.engine import GridEngine

    return GridEngine(setup)


def _board_stepper(setup: Setup, frames: range) -> BoardStepper:
    if not setup.rule.logic:
        from conwaylab.engines.lookup.grid import LookupGrid

        return LookupGrid.board_stepper(setup, frames)
    from conwaylab.engines.grid.batch import board_stepper

    return board_stepper(setup, frames)


def _speed(cells: Measurable) -> float:
    if not (bounds := cells.bounds()):
        return 0.0
    _, _, width, height = bounds.grow(_MARGIN)
    return _CELLS_PER_SECOND / min(width * height, 1 << 60)


GRID = EngineKind(
    "grid",
    _make,
    refusal=needs_logic_or_lookup,
    start_cost=lambda outline: (outline.width + _MARGIN) * (outline.height + _MARGIN),
    speed=_speed,
    board_stepper=_board_stepper,
)

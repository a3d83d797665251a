"""What the range engine supports and costs. The engine itself is imported on first use."""

from conwaylab.engines.protocol import BoardStepper, Engine, EngineKind, EngineSetup


def _make(setup: EngineSetup) -> Engine:
    from conwaylab.engines.range.grid import RangeGrid
    from conwaylab.engines.range.islands import Islands

    return RangeGrid.engine(setup) if setup.board else Islands(setup)


def _board_stepper(setup: EngineSetup, frames: range) -> BoardStepper:
    from conwaylab.engines.range.grid import RangeGrid

    return RangeGrid.board_stepper(setup, frames)


def _refusal(setup: EngineSetup) -> str | None:
    if not setup.rule.tally:
        return f"runs Larger than Life and HROT rules, not {setup.rule}"
    if setup.board and not setup.board.is_plain:
        return "runs on the open plane, a plain torus or a board with dead edges"
    return None


RANGE = EngineKind(
    "range",
    _make,
    refusal=_refusal,
    start_cost=lambda outline: outline.width * outline.height,
    speed=lambda cells: 0.0,  # it has no rival
    board_stepper=_board_stepper,
    is_offered=lambda setup: not setup.rule.logic,  # at range 1 the others are faster
)

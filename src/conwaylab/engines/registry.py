"""The list of engines, and the functions that find one for a rule and a board."""

from conwaylab.core.errors import ENGINE_FALLBACK_ERRORS, LifeError, quoted
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import Pattern
from conwaylab.engines.gpu.kind import GPU
from conwaylab.engines.grid.kind import GRID
from conwaylab.engines.hashlife.kind import HASHLIFE
from conwaylab.engines.protocol import BatchLoader, BoardStepper, Device, EngineKind, EngineSetup
from conwaylab.engines.range.kind import RANGE
from conwaylab.engines.streamlife.kind import STREAMLIFE
from conwaylab.engines.tiles.kind import TILES

AUTO = "auto"

# Where nothing else decides between two engines, the earlier one is chosen.
ENGINES: list[EngineKind] = [GRID, TILES, HASHLIFE, STREAMLIFE, RANGE, GPU]

# The CPU takes longer to make a random board of this many cells than the GPU takes to start.
_MIN_ENGINE_SOUP_CELLS = 1 << 28


def engine_named(name: str) -> EngineKind | None:
    """Return the engine that has this name, or None for AUTO. An unknown name is an error."""
    by_name = {AUTO: None} | {kind.name: kind for kind in ENGINES}
    if not isinstance(name, str) or name not in by_name:
        raise LifeError(f"unknown engine {quoted(name)}: choose from {', '.join(by_name)}")
    return by_name[name]


def devices() -> dict[str, Device]:
    """Return the device of each engine that does not run on the CPU, by the engine's name."""
    return {kind.name: kind.device for kind in ENGINES if kind.device}


def candidates(choice: str, setup: EngineSetup) -> list[EngineKind]:
    """Return the engine that `choice` names, or for AUTO every engine that suits the setup.

    The list is never empty. If no engine can run the setup, a LifeError says why.
    """
    if kind := engine_named(choice):
        if reason := kind.refusal(setup):
            raise LifeError(f"the {kind.name} engine {reason}")
        return [kind.variant(setup) or kind]
    if kinds := [kind for kind in ENGINES if not kind.refusal(setup) and kind.is_offered(setup)]:
        return [kind.variant(setup) or kind for kind in kinds]
    where = f"a {setup.board.describe()}" if setup.board else "the open plane"
    why = f": the range engine {RANGE.refusal(setup)}" if setup.rule.weighted_sum else ""
    raise LifeError(f"no engine runs {setup.rule} on {where}{why}")


def board_stepper(setup: EngineSetup, frames: range) -> BoardStepper | None:
    """Return a function that steps arrays to these generations, if an engine provides one."""
    makers = [kind.board_stepper for kind in candidates(AUTO, setup) if kind.board_stepper]
    return makers[0](setup, frames) if makers else None


def uncompiled_stepper(setup: EngineSetup, frames: range) -> BoardStepper | None:
    """Return a function that steps a board without compiling, if compiling would not be repaid."""
    steppers = (kind.uncompiled_stepper(setup, frames) for kind in ENGINES)
    return next(filter(None, steppers), None)


def batch_loader(setup: EngineSetup) -> BatchLoader | None:
    """Start the first engine that offers to step batches of such boards, and return its loader."""
    loaders = (kind.batch_loader(setup) for kind in ENGINES if not kind.refusal(setup))
    return next(filter(None, loaders), None)


def make_soup_in_engine(soup: Soup, choice: str, setup: EngineSetup) -> Pattern | None:
    """Make a random board in an engine's own memory, or return None if no engine does so.

    With AUTO this is tried only for a very large board, and an engine's failure is not an error.
    """
    if choice != AUTO or soup.area.width * soup.area.height >= _MIN_ENGINE_SOUP_CELLS:
        for kind in candidates(choice, setup):
            try:
                if kind.make_soup:
                    return kind.make_soup(soup, setup)
            except ENGINE_FALLBACK_ERRORS:
                if choice != AUTO:
                    raise
    return None

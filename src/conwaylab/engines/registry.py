"""The engines, and which of them can run a rule on a board."""

from conwaylab.core.errors import ENGINE_FALLBACK_ERRORS, LifeError, quoted
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import Pattern
from conwaylab.engines.gpu.kind import GPU
from conwaylab.engines.grid.kind import GRID
from conwaylab.engines.hashlife.kind import HASHLIFE
from conwaylab.engines.protocol import BatchLoader, BoardStepper, Device, EngineKind, EngineSetup
from conwaylab.engines.range.kind import RANGE
from conwaylab.engines.tiles.kind import TILES

AUTO = "auto"

# Where nothing else decides between two engines, the earlier is taken.
ENGINES: list[EngineKind] = [GRID, TILES, HASHLIFE, RANGE, GPU]

_LARGE_SOUP = 1 << 28  # cells, which take the CPU longer than another engine takes to start


def engine_named(name: str) -> EngineKind | None:
    """None for AUTO."""
    names = [AUTO, *(kind.name for kind in ENGINES)]
    if not isinstance(name, str) or name not in names:
        raise LifeError(f"unknown engine {quoted(name)}: choose from {', '.join(names)}")
    return next((kind for kind in ENGINES if kind.name == name), None)


def devices() -> dict[str, Device]:
    """Return the device of each engine that does not run on the CPU, by the engine's name."""
    return {kind.name: kind.device for kind in ENGINES if kind.device}


def candidates(choice: str, setup: EngineSetup) -> list[EngineKind]:
    """The engine of this name, or for AUTO each one that supports the setup. Never none."""
    if kind := engine_named(choice):
        if refusal := kind.refusal(setup):
            raise LifeError(f"the {kind.name} engine {refusal}")
        return [kind.variant(setup) or kind]
    if kinds := [kind for kind in ENGINES if not kind.refusal(setup) and kind.is_offered(setup)]:
        return [kind.variant(setup) or kind for kind in kinds]
    place = f"a {setup.board.describe()}" if setup.board else "the open plane"
    why = f": the range engine {RANGE.refusal(setup)}" if setup.rule.tally else ""
    raise LifeError(f"no engine runs {setup.rule} on {place}{why}")


def board_stepper(setup: EngineSetup, frames: range) -> BoardStepper | None:
    """That of the first engine that has one for this setup."""
    makers = [kind.board_stepper for kind in candidates(AUTO, setup) if kind.board_stepper]
    return makers[0](setup, frames) if makers else None


def batch_loader(setup: EngineSetup) -> BatchLoader | None:
    """Start the first engine that offers to step batches of such boards, and return its loader."""
    loaders = (kind.batch_loader(setup) for kind in ENGINES if not kind.refusal(setup))
    return next(filter(None, loaders), None)


def engines_soup(soup: Soup, choice: str, setup: EngineSetup) -> Pattern | None:
    """The soup as made by the chosen engine, or by one that AUTO finds worth it, if any."""
    if choice != AUTO or soup.area.width * soup.area.height >= _LARGE_SOUP:
        for kind in candidates(choice, setup):
            try:
                if kind.make_soup:
                    return kind.make_soup(soup, setup)
            except ENGINE_FALLBACK_ERRORS:
                if choice != AUTO:
                    raise
    return None

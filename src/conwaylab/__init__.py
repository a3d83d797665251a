"""Conway's Game of Life. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from conwaylab.analysis.fate.census import census
    from conwaylab.analysis.fate.identify import identify
    from conwaylab.analysis.fate.objects import objects
    from conwaylab.catalog.loading import load, loads, pattern
    from conwaylab.catalog.lookup import patterns
    from conwaylab.core.errors import LifeError, LifeWarning
    from conwaylab.core.pattern import Pattern
    from conwaylab.render.animation import animate
    from conwaylab.searches.many import census_many
    from conwaylab.searches.search import search
    from conwaylab.searches.sweep import sweep
    from conwaylab.solve.discovery import discover
    from conwaylab.solve.predecessors import predecessor
    from conwaylab.web.notebook import view
    from conwaylab.world.arrays import evolve
    from conwaylab.world.world import World, dumps

__version__ = "0.2.0"

__all__ = [
    "LifeError",
    "LifeWarning",
    "Pattern",
    "World",
    "animate",
    "census",
    "census_many",
    "discover",
    "dumps",
    "evolve",
    "identify",
    "load",
    "loads",
    "objects",
    "pattern",
    "patterns",
    "predecessor",
    "search",
    "sweep",
    "view",
]

# Each name is imported on first use, so that a small job pays only for what it needs.
_HOMES = {
    "LifeError": "core.errors",
    "LifeWarning": "core.errors",
    "Pattern": "core.pattern",
    "World": "world.world",
    "animate": "render.animation",
    "census": "analysis.fate.census",
    "census_many": "searches.many",
    "discover": "solve.discovery",
    "dumps": "world.world",
    "evolve": "world.arrays",
    "identify": "analysis.fate.identify",
    "load": "catalog.loading",
    "loads": "catalog.loading",
    "objects": "analysis.fate.objects",
    "pattern": "catalog.loading",
    "patterns": "catalog.lookup",
    "predecessor": "solve.predecessors",
    "search": "searches.search",
    "sweep": "searches.sweep",
    "view": "web.notebook",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'conwaylab' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"conwaylab.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

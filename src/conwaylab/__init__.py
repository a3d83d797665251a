"""Conway's Game of Life: run patterns, draw them, analyse them and search for new ones.

The public names are listed in `__init__.pyi`. Each is imported on first use, so that a small job
loads only what it needs. To learn the code, start with `core/pattern.py`, which holds cells, and
`world/world.py`, which runs them. `docs/architecture.md` describes the subpackages.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""The tile engine, which steps only the parts of the plane where something is changing.

Read `engine.py` first, for the method, and then `layout.py`, for the data. `loops.py` chooses which
tiles to step, and `kernel.py` generates the code that steps them. `pool.py` allocates tiles.
`pool_loops.py` moves a few cells in and out of them, and `conversions.py` moves many.
`soup_tiles.py` is the interface that the compiled soup search uses. `kind.py` describes the engine
to the registry.
"""

KERNEL = "conwaylab.engines.tiles.kernel"
# No pattern may be wider than this, so that a tile's position fits in 64 bits with room to grow.
MAX_WIDTH = 1 << 58

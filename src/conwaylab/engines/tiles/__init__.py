"""The tile engine: only the parts of the plane where something is happening."""

WIDEST = 1 << 58  # cells across a pattern, so that a tile's position fits 64 bits with room to grow

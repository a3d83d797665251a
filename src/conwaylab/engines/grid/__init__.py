"""The grid engine: every cell of a rectangle, a vector at a time."""

"""Three ways to step cells, behind one protocol."""

"""The tile engine: only the parts of the plane where something is happening."""

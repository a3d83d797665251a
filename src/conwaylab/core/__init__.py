"""Values that every other layer shares. They need NumPy only."""

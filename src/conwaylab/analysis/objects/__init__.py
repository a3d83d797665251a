"""The separate things in one generation, and their names."""

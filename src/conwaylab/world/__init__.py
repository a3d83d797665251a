"""A pattern with its rule, board and generation, and an engine to step it."""

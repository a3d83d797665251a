"""Stepping rule tables and rule trees with too many states to be compiled into logic gates.

Under these rules, each cell's next state is looked up. This package is not an engine of its own,
but lets two others run such rules. Start with `layout` for the look-up's data, and `kernel` for its
code. Then `grid` and `board_kernel` serve the grid engine, and `leaves` and `loops` serve HashLife.
"""

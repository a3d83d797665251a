"""This package turns a rule into Boolean circuits, which do not depend on what will run them.

Read `circuit.py` first for the data structure, and then `stencil.py`, which builds the two circuits
that an engine needs. `stencil.py` takes the circuit for Conway's rule from `known_circuits.py`. For
other rules it runs the search in `synthesis.py`.
"""

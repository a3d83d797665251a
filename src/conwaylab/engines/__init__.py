"""Ways to step cells, behind one protocol. `registry` lists them, and `auto` chooses."""

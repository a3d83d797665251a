"""The engines: algorithms that step cells from one generation to the next, behind one interface.

Read `protocol.py` first. It defines that interface, and the EngineKind record that says what an
engine supports and costs. `registry.py` lists the engines, and `auto.py` moves the cells between
them as `race.py` and `layer_switch.py` decide. Each engine has a subpackage: `grid/`, `tiles/`,
`hashlife/`, `streamlife/`, `range/` and `gpu/`, while `lookup/` lets the grid engine and HashLife
run rule tables, and `packed/` runs experiments on arrays. The other modules here are parts that
several engines, or their callers, share.
"""

"""The grid engine steps every cell of a rectangle in every generation, with SIMD instructions.

Start with `engine`, which explains the method, and then read `layout` for the memory and `kernel`
for the inner loop. `lane_grid` owns that memory, with help from `plan`, `ghost_cells`, `transfer`
and `parallel`. `batch` and `bytewise` step NumPy arrays for `evolve`, and `kind` describes the
engine to the registry.
"""

"""This package generates kernels for NVIDIA GPUs.

Start with `warp`, which defines the operations that a GPU kernel is written with. `ptx` implements
them as PTX, the assembly language that NVIDIA's driver compiles. The kernels themselves are in
`engines.gpu.kernels`.
"""

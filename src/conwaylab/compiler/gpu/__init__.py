"""Kernels for NVIDIA cards: `warp` is what they are written against, and `ptx` its back end."""

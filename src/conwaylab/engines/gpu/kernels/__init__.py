"""Each kernel is a function of a `Warp` that emits its code.

Its positional arguments are fixed when it is compiled, and its keyword arguments at each launch.
"""

"""This package generates kernels as WebAssembly, which runs in a browser.

`builder` has all of it. The kernels themselves are in `standalone`.
"""

"""This package generates and loads kernels: a rule's inner loops as vector code for this CPU.

Start with `kernels`, which is how an engine gets a kernel. `builder` has the operations that
kernels are written with, `target` chooses the instruction set, and `jit` turns LLVM IR into loaded
machine code. `window` is the stepping loop that the HashLife and tile kernels share.
"""

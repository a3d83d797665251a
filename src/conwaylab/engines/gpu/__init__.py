"""The GPU engine, which steps finite boards on an NVIDIA GPU.

Read `engine.py` first, for how it works. The rest of the package reaches this one only through the
EngineKind in `kind.py`, and through the protocols that it returns: a Pattern's Storage
(`storage.py`), a sweep's BoardBatch, and the DeviceArray that `evolve` uses (`frameworks.py`).
"""

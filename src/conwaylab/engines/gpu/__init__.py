"""The GPU engine, which steps finite boards on an NVIDIA GPU.

Read `engine.py` first, for the method and the data layout. `kernels/` has the code that runs on the
GPU, `plan.py` and `boards.py` launch it, and `driver.py` wraps NVIDIA's driver. The rest of
conwaylab reaches this package only through the EngineKind in `kind.py`, and through the objects
that it returns: a Pattern's Storage (`storage.py`), a sweep's BoardBatch (`board_batch.py`), and
the DeviceArray that `evolve` uses (`frameworks.py`).
"""

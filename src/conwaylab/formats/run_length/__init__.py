"""The formats that use run-length encoding, in which `3o` means three live cells.

Start at `rle.py`, which handles the most common Life format. It, `mcell.py` and `dblife.py` deal
with the lines around the cells. They share `reader.py`, which decodes the runs. `writer.py` encodes
runs for RLE.
"""

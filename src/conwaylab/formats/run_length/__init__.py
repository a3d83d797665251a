"""The formats that use run-length encoding, in which `3o` means three live cells: RLE and MCell.

Start at `rle.py`, which handles the most common Life format. It and `mcell.py` deal with the lines
around the cells. They share `reader.py`, which decodes the runs. `writer.py` encodes runs for RLE.
"""

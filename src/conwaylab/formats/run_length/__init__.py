"""The formats that count runs of cells: RLE and MCell."""

"""Copying cells between a bitmap and a grid's array of [column, row, plane, byte].

`layout` cuts a board into patches, one for each bit of a vector. In the usual layout there are
eight patches down, so a row of the board is the same bit of a row of bytes, and whole rows are
copied at once. In any other layout, each patch is copied by itself.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Bitmap, Rect, crop
from conwaylab.engines.grid.layout import GridLayout

GridCells = NDArray[np.uint8]

_CHUNK_CELLS = 1 << 21  # This many are unpacked at a time, to limit the memory used.


def write_rows(layout: GridLayout, cells: GridCells, bitmap: Bitmap) -> None:
    """Fill a grid with the usual layout from a bitmap that is at least as large as the board."""
    x, y, planes = layout.x, layout.y, layout.planes
    chunk_rows = max(_CHUNK_CELLS // (x.span * x.patches), 1)
    for top in range(0, y.span, chunk_rows):
        count = min(chunk_rows, y.span - top)
        # Each byte gets the eight cells that lie at the same position in a column of patches.
        lines = np.zeros((planes, count, x.patches * x.span), np.uint8)
        for bit in range(y.patches):
            first = bit * y.span + top - y.border
            start, stop = max(first, 0), min(first + count, y.length)
            if start < stop:
                bits = np.unpackbits(bitmap[:, start:stop], -1, x.length, bitorder="little")
                bits *= np.uint8(1 << bit)
                lines[:, start - first : stop - first, x.border : x.border + x.length] |= bits
        patches = lines.reshape(planes, count, x.patches, x.span)
        cells[:, top : top + count] = patches.transpose(3, 1, 0, 2)


def read_rows(layout: GridLayout, cells: GridCells, area: Rect) -> Bitmap:
    """Return a bitmap of an area of a grid with the usual layout."""
    x, y, planes = layout.x, layout.y, layout.planes
    left, first_row = area.x + x.border, area.y + y.border
    across = slice(left // x.span, (left + area.width - 1) // x.span + 1)
    bitmap = np.empty((planes, area.height, -(-area.width // 8)), np.uint8)
    chunk_rows = max(_CHUNK_CELLS // (x.span * (across.stop - across.start)), 1)
    # Rows that lie a whole span apart share their bytes, so they are read together.
    for start in range(0, min(area.height, y.span), chunk_rows):
        rows = first_row + np.arange(start, min(start + chunk_rows, area.height, y.span))
        patches = cells[:, rows % y.span, :, across].transpose(2, 1, 3, 0)
        lines = patches.reshape(planes, len(rows), -1)[..., left % x.span :][..., : area.width]
        for top in range(start, area.height, y.span):
            count = min(len(rows), area.height - top)
            bit = (1 << (rows[:count] + top - start) // y.span).astype(np.uint8)[:, None]
            packed = np.packbits(lines[:, :count] & bit, axis=-1, bitorder="little")
            bitmap[:, top : top + count] = packed
    return bitmap


def write_patches(layout: GridLayout, cells: GridCells, bitmap: Bitmap) -> None:
    """Fill a grid with any layout from a bitmap that is at least as large as the board."""
    board = Rect(0, 0, layout.x.length, layout.y.length)
    for byte in range(layout.vector_bytes):
        merged = np.zeros((layout.planes, layout.y.span, layout.x.span), np.uint8)
        for bit, patch, overlap in _patches_in_byte(layout, byte, board):
            bits = np.unpackbits(crop(bitmap, overlap), -1, overlap.width, "little")
            merged[:, *overlap.slices_in(patch)] |= bits * np.uint8(1 << bit)
        cells[..., byte] = merged.T


def read_patches(layout: GridLayout, cells: GridCells, area: Rect) -> Bitmap:
    """Return a bitmap of an area of a grid with any layout."""
    bitmap = np.zeros((layout.planes, area.height, -(-area.width // 8)), np.uint8)
    for byte in range(layout.vector_bytes):
        for bit, patch, overlap in _patches_in_byte(layout, byte, area):
            rows, columns = overlap.slices_in(area)
            first, bit_offset = divmod(columns.start, 8)
            bits = np.zeros((layout.planes, overlap.height, bit_offset + overlap.width), np.uint8)
            patch_bytes = cells[..., byte].T[:, *overlap.slices_in(patch)]
            bits[..., bit_offset:] = patch_bytes & np.uint8(1 << bit)
            packed = np.packbits(bits, axis=-1, bitorder="little")
            bitmap[:, rows, first : first + packed.shape[2]] |= packed
    return bitmap


def _patches_in_byte(layout: GridLayout, byte: int, area: Rect) -> Iterator[tuple[int, Rect, Rect]]:
    """Yield each bit of a byte whose patch meets the area, with that patch and the overlap."""
    x, y = layout.x, layout.y
    for bit in range(8):
        across, down = divmod(8 * byte + bit, y.patches)
        patch = Rect(across * x.span - x.border, down * y.span - y.border, x.span, y.span)
        if overlap := patch.overlap(area):
            yield bit, patch, overlap

"""Cells between a bitmap and a grid's [column, row, plane, byte].

With the usual cut, a row of the board is one bit of a row of bytes, and whole rows move at once.
With any other, each patch moves by itself.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Bitmap, Rect, crop
from conwaylab.engines.grid.layout import BYTE_LANES, GridLayout

Cells = NDArray[np.uint8]

_CHUNK_CELLS = 1 << 21


def write(layout: GridLayout, cells: Cells, bitmap: Bitmap) -> None:
    (_write_rows if layout.y.lanes == BYTE_LANES else _write_patches)(layout, cells, bitmap)


def read(layout: GridLayout, cells: Cells, area: Rect) -> Bitmap:
    return (_read_rows if layout.y.lanes == BYTE_LANES else _read_patches)(layout, cells, area)


def _write_rows(layout: GridLayout, cells: Cells, bitmap: Bitmap) -> None:
    x, y, planes = layout.x, layout.y, layout.planes
    chunk = max(_CHUNK_CELLS // (x.span * x.lanes), 1)
    for top in range(0, y.span, chunk):
        count = min(chunk, y.span - top)
        lines = np.zeros((planes, count, x.lanes * x.span), np.uint8)
        for lane in range(BYTE_LANES):
            first = lane * y.span + top - y.border
            start, stop = max(first, 0), min(first + count, y.length)
            if start < stop:
                bits = np.unpackbits(bitmap[:, start:stop], -1, x.length, bitorder="little")
                bits *= np.uint8(1 << lane)
                lines[:, start - first : stop - first, x.border : x.border + x.length] |= bits
        patches = lines.reshape(planes, count, x.lanes, x.span)
        cells[:, top : top + count] = patches.transpose(3, 1, 0, 2)


def _read_rows(layout: GridLayout, cells: Cells, area: Rect) -> Bitmap:
    x, y, planes = layout.x, layout.y, layout.planes
    left, first = area.x + x.border, area.y + y.border
    lanes = slice(left // x.span, (left + area.width - 1) // x.span + 1)
    bitmap = np.empty((planes, area.height, -(-area.width // 8)), np.uint8)
    chunk = max(_CHUNK_CELLS // (x.span * (lanes.stop - lanes.start)), 1)
    # Rows that lie a whole span apart share their bytes, so they are read together.
    for start in range(0, min(area.height, y.span), chunk):
        rows = first + np.arange(start, min(start + chunk, area.height, y.span))
        patches = cells[:, rows % y.span, :, lanes].transpose(2, 1, 3, 0)
        lines = patches.reshape(planes, len(rows), -1)[..., left % x.span :][..., : area.width]
        for top in range(start, area.height, y.span):
            count = min(len(rows), area.height - top)
            bit = (1 << (rows[:count] + top - start) // y.span).astype(np.uint8)[:, None]
            packed = np.packbits(lines[:, :count] & bit, axis=-1, bitorder="little")
            bitmap[:, top : top + count] = packed
    return bitmap


def _write_patches(layout: GridLayout, cells: Cells, bitmap: Bitmap) -> None:
    board = Rect(0, 0, layout.x.length, layout.y.length)
    for byte in range(layout.vector_bytes):
        merged = np.zeros((layout.planes, layout.y.span, layout.x.span), np.uint8)
        for bit, patch, part in _patches(layout, byte, board):
            bits = np.unpackbits(crop(bitmap, part), -1, part.width, "little")
            merged[:, *part.within(patch)] |= bits * np.uint8(1 << bit)
        cells[..., byte] = merged.T


def _read_patches(layout: GridLayout, cells: Cells, area: Rect) -> Bitmap:
    bitmap = np.zeros((layout.planes, area.height, -(-area.width // 8)), np.uint8)
    for byte in range(layout.vector_bytes):
        for bit, patch, part in _patches(layout, byte, area):
            rows, columns = part.within(area)
            first, slip = divmod(columns.start, 8)
            bits = np.zeros((layout.planes, part.height, slip + part.width), np.uint8)
            bits[..., slip:] = cells[..., byte].T[:, *part.within(patch)] & np.uint8(1 << bit)
            packed = np.packbits(bits, axis=-1, bitorder="little")
            bitmap[:, rows, first : first + packed.shape[2]] |= packed
    return bitmap


def _patches(layout: GridLayout, byte: int, area: Rect) -> Iterator[tuple[int, Rect, Rect]]:
    """Each bit of a byte whose patch meets the area, with the patch and their shared part."""
    x, y = layout.x, layout.y
    for bit in range(BYTE_LANES):
        across, down = divmod(BYTE_LANES * byte + bit, y.lanes)
        patch = Rect(across * x.span - x.border, down * y.span - y.border, x.span, y.span)
        if part := patch.overlap(area):
            yield bit, patch, part

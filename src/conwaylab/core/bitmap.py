"""Dense rectangles of cells, one bit a cell.

A bitmap is a uint8 array of [plane, row, byte], and a byte's lowest bit is its leftmost cell.
Plane 0 holds the cells in state 1. For any higher state, the other planes hold that state less one,
in binary. This is only how states are stored: what they mean is for the rule to say.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab import pickling

Bitmap = NDArray[np.uint8]
States = NDArray[np.uint8]

STRIP_LEVEL = 19
_THIN = 64


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def __reduce__(self) -> tuple[Any, ...]:
        return pickling.load, ("rect", *self)

    @property
    def corners(self) -> list[tuple[int, int]]:
        """The four cells in its corners."""
        x, y, width, height = self
        return [(x + dx, y + dy) for dx in (0, width - 1) for dy in (0, height - 1)]

    def overlap(self, other: "Rect") -> "Rect | None":
        x, y = max(self.x, other.x), max(self.y, other.y)
        width = min(self.x + self.width, other.x + other.width) - x
        height = min(self.y + self.height, other.y + other.height) - y
        return Rect(x, y, width, height) if width > 0 and height > 0 else None

    def union(self, other: "Rect") -> "Rect":
        x, y = min(self.x, other.x), min(self.y, other.y)
        width = max(self.x + self.width, other.x + other.width) - x
        return Rect(x, y, width, max(self.y + self.height, other.y + other.height) - y)

    def shift(self, dx: int, dy: int) -> "Rect":
        return Rect(self.x + dx, self.y + dy, self.width, self.height)

    def grow(self, margin: int) -> "Rect":
        x, y, width, height = self
        return Rect(x - margin, y - margin, width + 2 * margin, height + 2 * margin)

    def coarse(self, zoom: int) -> "Rect":
        """The squares of side 2**zoom that this rectangle touches."""
        x, y = self.x >> zoom, self.y >> zoom
        right, bottom = (self.x + self.width - 1) >> zoom, (self.y + self.height - 1) >> zoom
        return Rect(x, y, right - x + 1, bottom - y + 1)

    def fine(self, zoom: int) -> "Rect":
        """The cells of these squares of side 2**zoom."""
        return Rect(*(number << zoom for number in self))

    def within(self, outer: "Rect") -> tuple[slice, slice]:
        """The rows and columns that this rectangle takes in an array of `outer`."""
        x, y = self.x - outer.x, self.y - outer.y
        return slice(y, y + self.height), slice(x, x + self.width)


def strips(area: Rect) -> list[Rect]:
    """A long thin area in lengths of 2**STRIP_LEVEL, and any other whole.

    On its way into or out of a tree a thin area is padded to whole leaves, up to 16 times its size.
    """
    x, y, width, height = area
    length = 1 << STRIP_LEVEL
    if height < _THIN < width:
        return [Rect(x + n, y, min(length, width - n), height) for n in range(0, width, length)]
    if width < _THIN < height:
        return [Rect(x, y + n, width, min(length, height - n)) for n in range(0, height, length)]
    return [area]


def planes_for(highest_state: int) -> int:
    return 1 + max(highest_state - 1, 0).bit_length()


def split_planes(states: States, planes: int) -> NDArray[np.uint8]:
    """States as 0s and 1s, with a new first axis for the plane."""
    if planes == 1:
        return states[None]
    higher = np.maximum(states, 1) - 1
    return np.stack([states == 1, *(higher >> bit & 1 for bit in range(planes - 1))])


def join_planes(bits: NDArray[np.uint8]) -> States:
    """The reverse of `split_planes`."""
    if len(bits) == 1:
        only: States = bits[0]
        return only
    higher = np.zeros_like(bits[0])
    for bit, plane in enumerate(bits[1:]):
        higher |= plane << bit
    states: States = higher + (higher != 0) + bits[0]
    return states


def plane_bits(state: int) -> int:
    """One cell's planes as the bits of an int, with plane 0 lowest."""
    return state if state < 2 else state - 1 << 1


def state_of(words: list[int], bit: int) -> int:
    """The state of the cell that has this bit of a word from each plane."""
    bits = sum((word >> bit & 1) << plane for plane, word in enumerate(words))
    return bits if bits < 2 else (bits >> 1) + 1


def set_bit(memory: memoryview, index: tuple[int, ...], bit: int, value: int) -> None:
    """Make one bit of a byte the lowest bit of `value`."""
    memory[index] = memory[index] & ~(1 << bit) | (value & 1) << bit


def pack(states: States, planes: int | None = None) -> Bitmap:
    """In so many planes, or else in the fewest that hold these states."""
    planes = planes or planes_for(int(states.max(initial=0)))
    return np.packbits(split_planes(states, planes), axis=-1, bitorder="little")


def unpack(bitmap: Bitmap) -> States:
    return join_planes(np.unpackbits(bitmap, axis=-1, bitorder="little"))


def occupied(planes: NDArray[Any], axis: int = 0) -> NDArray[Any]:
    """The bits of the cells in any state but 0."""
    merged: NDArray[Any] = (
        planes.squeeze(axis) if planes.shape[axis] == 1 else np.bitwise_or.reduce(planes, axis)
    )
    return merged


def count_bits(words: NDArray[Any]) -> int:
    return int(np.bitwise_count(words).sum(dtype=np.int64))


def fit_into(pixels: NDArray[Any], area: Rect, view: Rect) -> NDArray[Any]:
    """The part of `pixels`, which cover `area`, that `view` sees. The rest is zero."""
    if area == view:
        return pixels
    seen = np.zeros((view.height, view.width), pixels.dtype)
    if shared := area.overlap(view):
        seen[shared.within(view)] = pixels[shared.within(area)]
    return seen


def crop(bitmap: Bitmap, area: Rect) -> Bitmap:
    """The cells from `area`'s corner on, in whole bytes. The area must lie within the bitmap."""
    (first, slip), size = divmod(area.x, 8), -(-area.width // 8)
    rows = bitmap[:, area.y : area.y + area.height]
    cells = rows[..., first : first + size]
    if slip:
        following = rows[..., first + 1 : first + 1 + size]
        cells = cells >> np.uint8(slip)
        cells[..., : following.shape[2]] |= following * np.uint8(256 >> slip)
    return cells


def raster(bitmap: Bitmap, x: int, y: int, view: Rect, zoom: int) -> States:
    """A view of a bitmap whose corner is at (x, y). See Pattern.raster."""
    area = Rect(x, y, 8 * bitmap.shape[2], bitmap.shape[1])
    if zoom == 0:
        return fit_into(unpack(bitmap), area, view)
    rows = _merge_runs(occupied(bitmap), y, zoom)
    if slip := x % 8:  # line the bytes up with the pixels
        area = Rect(x - slip, y, area.width + 8, area.height)
        wide = np.pad(rows, ((0, 0), (1, 1)))
        rows = crop(wide[None], Rect(8 - slip, 0, area.width, len(rows)))[0]
    if zoom < 3:
        cells = np.unpackbits(rows, axis=-1, bitorder="little")
        pixels = cells.view(np.uint16 if zoom == 1 else np.uint32)
    else:
        pixels = _merge_runs(rows.T, x >> 3, zoom - 3).T
    return fit_into((pixels != 0).view(np.uint8), area.coarse(zoom), view)


def _merge_runs(rows: NDArray[np.uint8], first: int, zoom: int) -> NDArray[np.uint8]:
    """OR together the rows, numbered from `first`, that share a pixel."""
    side = 1 << zoom
    if first % side == 0 and len(rows) % side == 0:
        merged: NDArray[np.uint8] = np.bitwise_or.reduce(rows.reshape(-1, side, rows.shape[1]), 1)
        return merged
    starts = [0, *range(-first % side or side, len(rows), side)]
    return np.bitwise_or.reduceat(rows, starts, axis=0)

"""The operations, other than stepping, on boards in GPU memory. Most launch one of `kernels/`.

Small inputs and results go through the GPU's fixed *scratch* buffer, in pieces if they are large.
Each launch comes with an estimate of the *clocks* (clock cycles) that one warp of 32 threads will
take, which `driver.py` uses to keep launches short.
"""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.gpu.warp import WARP_ITEMS
from conwaylab.core import bitmap
from conwaylab.core.bitmap import Bitmap, Rect, States
from conwaylab.core.operations.conversions import square_tree_of, tree_of
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import Pattern
from conwaylab.core.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, pad_planes
from conwaylab.core.tree.queries import leaf_positions
from conwaylab.engines.gpu.driver import SCRATCH_BYTES, Constants, GpuStream, Writer
from conwaylab.engines.gpu.kernels import arrays, reading, writing
from conwaylab.engines.gpu.kernels.soup import WARP_WORDS, put_soup
from conwaylab.engines.gpu.layout import GpuLayout

_MAX_KERNEL_ZOOM = 6  # Any further out, a few threads would each have too many cells to read.
_MEASURING_WARPS = 8192  # Boards are cut into parts so as to occupy about this many warps.
_PLANE_CLOCKS = 2000  # A warp takes roughly this long to move its items of one plane.

WordPosition = tuple[int, int]  # a word's index in its row, and the row


class BoardMeasurements(NamedTuple):
    """BoardMeasurements holds arrays that have one entry for each board."""

    populations: NDArray[np.int64]
    checksums: NDArray[np.uint64]
    corners: NDArray[np.uint32]  # left, top, right and bottom, of which the last two are exclusive
    highest_states: NDArray[np.uint32]


class GpuBoards(NamedTuple):
    """GpuBoards is a view of the boards at a GPU address, with a stream on which to work on them.

    It does not own the memory. The methods that take positions are for a layout of one board.
    """

    stream: GpuStream
    layout: GpuLayout
    address: int

    @property
    def _scratch(self) -> int:
        return self.stream.gpu.scratch.address

    @property
    def _arguments(self) -> dict[str, int]:
        """The boards' address and shape, from which a kernel takes the arguments that it names."""
        return dict(self.layout._asdict(), row_words=self.layout.row_words, cells=self.address)

    def _run(
        self, writer: Writer, constants: Constants, count: int, cost: int = 1, **arguments: int
    ) -> None:
        """Run a kernel over `count` items, each of which takes `cost` times the usual time."""
        arguments.update(self._arguments, count=count)
        clocks = _PLANE_CLOCKS * self.layout.planes * cost
        self.stream.run(writer, constants, ceil(count / WARP_ITEMS), clocks, **arguments)

    def measure(self) -> BoardMeasurements:
        """Measure each board in parts, with a warp for each part, and combine the results."""
        _, height, planes, boards = self.layout
        board_words = self.layout.row_words * height
        max_parts = max(_MEASURING_WARPS // boards, 1)
        part_words = 256 * ceil(board_words / (256 * max_parts))
        parts = ceil(board_words / part_words)
        records = np.empty((boards, parts), reading.PartMeasurements.DTYPE)
        assert records.nbytes <= SCRATCH_BYTES
        arguments = dict(self._arguments, result=self._scratch, parts=parts, part_words=part_words)
        clocks = 4 * planes * part_words
        self.stream.run(reading.measure, (planes,), records.size, clocks, **arguments)
        self.stream.read(self._scratch, records)
        populations = records["population"].sum(1, np.int64)
        part_checksums = records["checksum_high"].astype(np.uint64) << 32 | records["checksum_low"]
        checksums = np.bitwise_xor.reduce(part_checksums, 1)
        left, top = ~records["not_left"].max(1), ~records["not_top"].max(1)
        corners = np.stack([left, top, records["right"].max(1), records["bottom"].max(1)], 1)
        return BoardMeasurements(populations, checksums, corners, records["highest_state"].max(1))

    def raster(self, view: Rect, zoom: int, planes: int | None = None) -> States:
        """Draw the board as `Pattern.raster` does, from all of its planes or only the first few.

        The host finishes a very distant zoom.
        """
        area = view.zoom_in(zoom).overlap(self.layout.area)
        if not area:
            return np.zeros((view.height, view.width), np.uint8)
        width, height, _, _ = self.layout
        planes = planes or self.layout.planes
        kernel_zoom = min(zoom, _MAX_KERNEL_ZOOM)
        visible = area.zoom_out(kernel_zoom)
        side = 1 << kernel_zoom
        pixels = np.empty(visible.width * visible.height, np.uint8)
        arguments = {"left": visible.x, "top": visible.y, "view_width": visible.width}
        arguments.update(result=self._scratch, side=side)
        for first in range(0, len(pixels), SCRATCH_BYTES):
            piece = pixels[first : first + SCRATCH_BYTES]
            self._run(reading.raster, (planes,), len(piece), side, first=first, **arguments)
            self.stream.read(self._scratch, piece)
        picture = pixels.reshape(visible.height, visible.width)
        if zoom == kernel_zoom:
            return bitmap.crop_or_pad(picture, visible, view)
        host_zoom = min(zoom - kernel_zoom, max(width, height).bit_length())
        return bitmap.raster(bitmap.pack(picture), visible.x, visible.y, view, host_zoom)

    def read_rows(self, top: int, count: int) -> Bitmap:
        """Copy some rows to the host, with their padding to whole words."""
        row_bytes = 4 * self.layout.row_words
        rows = np.empty((self.layout.planes, count, row_bytes), np.uint8)
        for n, plane in enumerate(rows):
            self.stream.read(self.address + n * self.layout.plane_bytes + top * row_bytes, plane)
        return rows

    def states_at(self, cells: Sequence[tuple[int, int]]) -> list[int]:
        """Return the states of a few cells. A cell that is off the board has state 0."""
        width, height, _, _ = self.layout
        inside = [(x, y) for x, y in cells if 0 <= x < width and 0 <= y < height]
        words = self._read_words(inside)
        states = {(x, y): bitmap.state_of(words[x // 32, y], x % 32) for x, y in inside}
        return [states.get((x, y), 0) for x, y in cells]

    def set_states(self, states: Mapping[tuple[int, int], int]) -> None:
        """Set a few cells, by reading their words to the host and writing them back."""
        words = self._read_words(list(states))
        for (x, y), state in states.items():
            planes, bit = words[x // 32, y], x % 32
            for n, word in enumerate(planes):
                planes[n] = word & ~(1 << bit) | (bitmap.plane_bits(state) >> n & 1) << bit
        for position, planes in words.items():
            for address, word in zip(self._addresses(*position), planes, strict=True):
                self.stream.write(np.array([word], np.uint32), address)

    def _read_words(self, cells: list[tuple[int, int]]) -> dict[WordPosition, list[int]]:
        """Return the words that contain these cells, with one from each plane at each position."""
        word = np.empty(1, np.uint32)
        return {
            position: [self.stream.read(each, word).item() for each in self._addresses(*position)]
            for position in {(x // 32, y) for x, y in cells}
        }

    def _addresses(self, word: int, row: int) -> range:
        """Return the address of a word in each plane."""
        first = self.address + 4 * (row * self.layout.row_words + word)
        return range(first, first + self.layout.nbytes, self.layout.plane_bytes)

    def put_pattern(self, pattern: Pattern) -> None:
        """Replace the cells with a pattern that fits the board, by uploading its tree's leaves."""
        self.stream.clear(self.address, self.layout.nbytes)
        width, height, planes, _ = self.layout
        tree, x, y = tree_of(pattern)
        if x % LEAF_SIDE or y % LEAF_SIDE or tree.level > 32:
            # The kernel needs leaves that line up with the board, and whose positions fit 32 bits.
            tree = square_tree_of(pattern, 0, 0, max(width, height, LEAF_SIDE).bit_length())
            x = y = 0
        columns, rows, leaf_indexes = leaf_positions(tree)
        positions = writing.LeafPosition.array_of(
            len(leaf_indexes), column=columns + (x >> LEAF_LEVEL), row=rows + (y >> LEAF_LEVEL)
        )
        # The scratch buffer holds `capacity` positions, and then as many leaves of 2-byte rows.
        capacity = SCRATCH_BYTES // (positions.itemsize + 2 * LEAF_SIDE * planes)
        leaves_address = self._scratch + positions.itemsize * capacity
        arguments = {"positions": self._scratch, "leaves": leaves_address}
        for first in range(0, len(positions), capacity):
            leaves = pad_planes(tree.leaves.take(leaf_indexes[first : first + capacity], 0), planes)
            self.stream.write(positions[first : first + capacity], self._scratch)
            self.stream.write(leaves, leaves_address)
            self._run(writing.put_leaves, (planes,), LEAF_SIDE * len(leaves), **arguments)

    def put_soup(self, soup: Soup) -> None:
        """Replace the cells with a random soup, whose area must be on the board."""
        self.stream.clear(self.address, self.layout.nbytes)
        left, top, width, height = soup.area
        count = ceil(width / 64) * height
        arguments = {"cells": self.address, "row_words": self.layout.row_words, "count": count}
        arguments.update(left=left, top=top, width=width, initial_word=-1 if soup.is_full else 0)
        arguments.update(digits=int(soup.digits[::-1] or "0", 2), digit_count=len(soup.digits))
        # The generator has two 128-bit numbers, "state" and "inc", and an argument has 64 bits.
        generator = np.random.PCG64(soup.seed).state["state"]
        for name in ("state", "inc"):
            arguments[f"{name}_high"], arguments[f"{name}_low"] = divmod(generator[name], 1 << 64)
        clocks = 30_000 + 4000 * len(soup.digits)
        self.stream.run(put_soup, (), ceil(count / WARP_WORDS), clocks, **arguments)

    def merge(self, left: int, right: int, flags: int) -> None:
        """Replace the cells with `kernels.writing.merge` of two buffers, which may include this."""
        count = self.layout.plane_bytes // 4
        self._run(writing.merge, (self.layout.planes,), count, left=left, right=right, flags=flags)

    def copy_chosen(self, source: int, chosen: NDArray[np.bool_]) -> None:
        """Replace the chosen boards with the corresponding boards of the buffer at `source`."""
        self.stream.write(chosen, self._scratch)
        board_words = self.layout.row_words * self.layout.height
        arguments = {"source": source, "chosen": self._scratch, "board_words": board_words}
        self._run(writing.copy_chosen, (), self.layout.nbytes // 4, **arguments)

    def pack(self, array: int, states: int, is_trusted: bool) -> bool:
        """Take the cells from a GPU array of bytes, and return whether all are below `states`.

        To find that out means waiting for the stream, so a trusted array is assumed to be valid.
        """
        error_flag = self._scratch
        if not is_trusted:
            self.stream.clear(error_flag, 4)
        self._convert(arrays.pack, states, array, error_flag=error_flag)
        return is_trusted or not self.stream.read(error_flag, np.empty(1, np.uint32))[0]

    def unpack(self, array: int) -> None:
        """Write the cells to a GPU array that has a byte for each cell."""
        self._convert(arrays.unpack, self.layout.planes, array)

    def _convert(self, writer: Writer, states_or_planes: int, array: int, **arguments: int) -> None:
        """Run one of the two kernels in `kernels.arrays`, for which an item is half a word."""
        is_aligned = self.layout.width % 32 == 0 and array % 16 == 0
        count = self.layout.plane_bytes // 2
        self._run(writer, (states_or_planes, is_aligned), count, array=array, **arguments)

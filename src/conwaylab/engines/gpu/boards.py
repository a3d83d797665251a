"""What can be done to boards that lie on a card, a method for each kernel."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import bitmap
from conwaylab.core.bitmap import Bitmap, Rect, States
from conwaylab.core.operations.conversions import square_tree_of, tree_of
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import Pattern
from conwaylab.core.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, pad_planes
from conwaylab.core.tree.queries import leaf_positions
from conwaylab.engines.gpu.driver import SCRATCH_BYTES
from conwaylab.engines.gpu.kernels import arrays, reading, soup, writing
from conwaylab.engines.gpu.kernels.items import warps_for
from conwaylab.engines.gpu.launching import GpuStream, Writer
from conwaylab.engines.gpu.layout import GpuLayout

_FURTHEST_ZOOM = 6  # any further out, each of a few lanes would have too much to read
_TALLY_WARPS = 8192
_PLANE_CLOCKS = 2000  # roughly, for a warp to move its items of one plane


class BoardMeasurements(NamedTuple):
    """Each has an entry for every board. `corners` are left, top, and just past right, bottom."""

    populations: NDArray[np.int64]
    checksums: NDArray[np.uint64]
    corners: NDArray[np.uint32]
    highest_states: NDArray[np.uint32]


class GpuBoards(NamedTuple):
    queue: GpuStream
    layout: GpuLayout
    address: int

    @property
    def _scratch(self) -> int:
        return self.queue.card.scratch.address

    def _run(
        self, write: Writer, fixed: tuple[int, ...], count: int, effort: int = 1, **arguments: int
    ) -> None:
        clocks = _PLANE_CLOCKS * self.layout.planes * effort
        self.queue.run(write, fixed, warps_for(count), clocks, count=count, **arguments)

    def tally(self) -> BoardMeasurements:
        (_, height, planes, boards), words = self.layout, self.layout.words
        part_words = 256 * -(-words * height // (256 * max(_TALLY_WARPS // boards, 1)))
        parts = -(-words * height // part_words)
        records = np.empty((boards, parts), reading.PartTally.DTYPE)
        assert records.nbytes <= SCRATCH_BYTES
        shape = {"words": words, "height": height, "boards": boards, "parts": parts}
        places = {"source": self.address, "result": self._scratch, "part_words": part_words}
        clocks = 4 * planes * part_words
        self.queue.run(reading.tally, (planes,), boards * parts, clocks, **shape, **places)
        self.queue.read(self._scratch, records)
        checksums = records["checksum_high"].astype(np.uint64) << 32 | records["checksum_low"]
        left, top = ~records["not_left"].max(1), ~records["not_top"].max(1)
        corners = np.stack([left, top, records["right"].max(1), records["bottom"].max(1)], 1)
        return BoardMeasurements(
            records["population"].sum(1, np.int64),
            np.bitwise_xor.reduce(checksums, 1),
            corners,
            records["highest_state"].max(1),
        )

    def raster(self, view: Rect, zoom: int) -> States:
        """Of the first board, as `Pattern.raster`."""
        if not (area := view.fine(zoom).overlap(self.layout.area)):
            return np.zeros((view.height, view.width), np.uint8)
        near = min(zoom, _FURTHEST_ZOOM)
        seen, side = area.coarse(near), 1 << near
        pixels = np.empty(seen.width * seen.height, np.uint8)
        shape = {"words": self.layout.words, "height": self.layout.height, "side": side}
        places = {"source": self.address, "result": self._scratch, "left": seen.x, "top": seen.y}
        for first in range(0, len(pixels), SCRATCH_BYTES):
            part, rest = pixels[first:][:SCRATCH_BYTES], {"width": seen.width, "first": first}
            self._run(
                reading.raster, (self.layout.planes,), len(part), side, **shape, **places, **rest
            )
            self.queue.read(self._scratch, part)
        picture = pixels.reshape(seen.height, seen.width)
        if zoom == near:
            return bitmap.fit_into(picture, seen, view)
        further = min(zoom - near, max(self.layout[:2]).bit_length())
        return bitmap.raster(bitmap.pack(picture), seen.x, seen.y, view, further)

    def read_rows(self, top: int, count: int) -> Bitmap:
        """Of the first board, in whole words."""
        rows = np.empty((self.layout.planes, count, 4 * self.layout.words), np.uint8)
        for n, plane in enumerate(rows):
            self.queue.read(self.address + n * self.layout.plane_bytes + top * rows.shape[2], plane)
        return rows

    def states_at(self, cells: Sequence[tuple[int, int]]) -> list[int]:
        """Of the first board."""
        is_inside = [0 <= x < self.layout.width and 0 <= y < self.layout.height for x, y in cells]
        words = self._words(list(compress(cells, is_inside)))
        return [
            bitmap.state_of(words[x >> 5, y], x & 31) if is_there else 0
            for (x, y), is_there in zip(cells, is_inside, strict=True)
        ]

    def set_states(self, states: Mapping[tuple[int, int], int]) -> None:
        words = self._words(list(states))
        for (x, y), state in states.items():
            planes, mask, bits = words[x >> 5, y], 1 << (x & 31), bitmap.plane_bits(state)
            planes[:] = (word & ~mask | mask * (bits >> n & 1) for n, word in enumerate(planes))
        for place, planes in words.items():
            for address, word in zip(self._addresses(*place), planes, strict=True):
                self.queue.write(np.array([word], np.uint32), address)

    def _words(self, cells: list[tuple[int, int]]) -> dict[tuple[int, int], list[int]]:
        """Each plane's word at the column and row of each cell."""
        word = np.empty(1, np.uint32)
        return {
            place: [self.queue.read(address, word).item() for address in self._addresses(*place)]
            for place in {(x >> 5, y) for x, y in cells}
        }

    def _addresses(self, column: int, row: int) -> range:
        first = self.address + 4 * (row * self.layout.words + column)
        return range(first, first + self.layout.nbytes, self.layout.plane_bytes)

    def clear(self) -> None:
        self.queue.clear(self.address, self.layout.nbytes)

    def put_pattern(self, pattern: Pattern) -> None:
        """Make it the cells of the first board, which must hold it."""
        self.clear()
        (tree, x, y), (width, height, planes, _) = tree_of(pattern), self.layout
        if x % LEAF_SIDE or y % LEAF_SIDE or tree.level > 32:
            tree, x, y = (
                square_tree_of(pattern, 0, 0, max(width, height, LEAF_SIDE).bit_length()),
                0,
                0,
            )
        columns, rows, which = leaf_positions(tree)
        places = writing.LeafPosition.array_of(
            len(which), column=columns + (x >> LEAF_LEVEL), row=rows + (y >> LEAF_LEVEL)
        )
        most = SCRATCH_BYTES // (places.itemsize + 2 * LEAF_SIDE * planes)
        shape = {"result": self.address, "words": self.layout.words, "height": height}
        addresses = {"places": self._scratch, "leaves": self._scratch + places.itemsize * most}
        for first in range(0, len(which), most):
            leaves = pad_planes(tree.leaves.take(which[first:][:most], 0), planes)
            self.queue.write(places[first:][:most], addresses["places"])
            self.queue.write(leaves, addresses["leaves"])
            self._run(writing.put_leaves, (planes,), LEAF_SIDE * len(leaves), **shape, **addresses)

    def put_soup(self, recipe: Soup) -> None:
        """Make it the cells of the first board, which must hold it."""
        self.clear()
        (left, top, width, height), digits = recipe.area, recipe.digits
        count, generator = -(-width // 64) * height, np.random.PCG64(recipe.seed).state["state"]
        state, increment = (divmod(generator[name], 1 << 64) for name in ("state", "inc"))
        self.queue.run(
            soup.soup,
            (),
            -(-count // soup.WARP_WORDS),
            30_000 + 4000 * len(digits),
            state_high=state[0],
            state_low=state[1],
            increment_high=increment[0],
            increment_low=increment[1],
            digits=int(digits[::-1] or "0", 2),
            digit_count=len(digits),
            start=-recipe.is_full,
            left=left,
            top=top,
            width=width,
            count=count,
            result=self.address,
            words=self.layout.words,
        )

    def put_merged(self, left: int, right: int, keeps: int) -> None:
        """As `kernels.writing.merge`. Either side may be these boards."""
        sides, count = {"left": left, "right": right}, self.layout.plane_bytes // 4
        self._run(
            writing.merge, (self.layout.planes,), count, result=self.address, keeps=keeps, **sides
        )

    def put_chosen(self, source: int, chosen: NDArray[np.bool_]) -> None:
        """Copy some of the boards at another address."""
        self.queue.write(chosen, self._scratch)
        shape = {"size": self.layout.words * self.layout.height, "boards": self.layout.boards}
        places = {"source": source, "result": self.address, "chosen": self._scratch}
        self._run(writing.copy_chosen, (), self.layout.nbytes // 4, **shape, **places)

    def pack(self, array: int, states: int, is_trusted: bool) -> bool:
        """Take the cells from an array of bytes, and say if all are below `states`.

        That means waiting for the stream, unless the array is trusted.
        """
        alarm = self._scratch
        if not is_trusted:
            self.queue.clear(alarm, 4)
        self._convert(arrays.pack, states, array, alarm=alarm)
        return is_trusted or not self.queue.read(alarm, np.empty(1, np.uint32))[0]

    def unpack(self, array: int) -> None:
        self._convert(arrays.unpack, self.layout.planes, array)

    def _convert(self, write: Writer, depth: int, array: int, **arguments: int) -> None:
        width = self.layout.width
        fixed, count = (depth, width % 32 == array % 16 == 0), self.layout.plane_bytes // 2
        self._run(write, fixed, count, array=array, cells=self.address, width=width, **arguments)

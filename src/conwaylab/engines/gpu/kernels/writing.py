"""Kernels that write cells to the boards at the address `cells`, laid out as in `gpu/layout.py`.

Each works on `count` independent items, which `Warp.for_each_item` divides among the GPU's threads.
"""

from conwaylab.compiler.flow import Int, or_all
from conwaylab.compiler.gpu.warp import Warp
from conwaylab.compiler.records import U32, Record


class LeafPosition(Record):
    """A LeafPosition says where a quadtree's leaf goes on a board, in units of whole leaves."""

    column: U32
    row: U32


def put_leaves(
    warp: Warp,
    planes: int,
    *,
    positions: Int,
    leaves: Int,
    count: Int,
    cells: Int,
    row_words: Int,
    height: Int,
) -> None:
    """Copy a quadtree's 16×16 `leaves` to their `positions`. An item is a 16-bit row of a leaf."""
    with warp.for_each_item(count) as [(index, is_valid)]:
        leaf, leaf_row = index >> 4, index & 15
        column, row = (
            warp.load(leaf * LeafPosition.SIZE + positions + field.offset).to(64)
            for field in LeafPosition.FIELDS.values()
        )
        y = row * 16 + leaf_row
        for plane in range(planes):
            bits = warp.load(((leaf * planes + plane) * 16 + leaf_row) * 2 + leaves, 16)
            address = (y + height * plane) * row_words * 4 + column * 2 + cells
            warp.store(bits, address, is_valid & (y < height))


def merge(
    warp: Warp, planes: int, *, left: Int, right: Int, cells: Int, count: Int, flags: Int
) -> None:
    """Combine the boards at `left` and `right`. An item is the same word of every plane.

    The four `flags` say which cells are kept. From the lowest bit, they are for a left cell that is
    alone, a left cell that overlaps a right one, and then the same two for a right cell. Where both
    cells of an overlap are kept, their planes are XORed.
    """
    masks = [warp.broadcast(0, 32) - (flags >> n & 1) for n in range(4)]  # all 0s or all 1s
    with warp.for_each_item(count) as [(index, is_valid)]:
        offsets = [(index + count * plane) * 4 for plane in range(planes)]
        lefts, rights = ([warp.load(each + side) for each in offsets] for side in (left, right))
        overlap = or_all(lefts) & or_all(rights)
        keep_left, keep_right = (masks[n] & ~overlap | masks[n + 1] & overlap for n in (0, 2))
        for offset, left_word, right_word in zip(offsets, lefts, rights, strict=True):
            warp.store(left_word & keep_left ^ right_word & keep_right, offset + cells, is_valid)


def copy_chosen(
    warp: Warp, *, source: Int, cells: Int, count: Int, chosen: Int, board_words: Int, boards: Int
) -> None:
    """Copy from `source` each board whose byte in the array `chosen` is not 0.

    An item is one word, and a board has `board_words` words in each plane.
    """
    with warp.for_each_item(count) as [(index, is_valid)]:
        is_chosen = warp.load(index // board_words % boards + chosen, 8) > 0
        warp.store(warp.load(index * 4 + source), index * 4 + cells, is_valid & is_chosen)

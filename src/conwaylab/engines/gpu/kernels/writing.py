"""Kernels that put cells on boards."""

import operator
from functools import reduce

from conwaylab.compiler.flow import Int
from conwaylab.compiler.gpu.warp import Warp
from conwaylab.compiler.records import U32, Record
from conwaylab.engines.gpu.kernels.items import items


class LeafPosition(Record):
    """A LeafPosition says where a quadtree's leaf goes on a board, in units of whole leaves."""

    column: U32
    row: U32


def put_leaves(
    warp: Warp,
    planes: int,
    *,
    places: Int,
    leaves: Int,
    count: Int,
    result: Int,
    words: Int,
    height: Int,
) -> None:
    """Put a quadtree's leaves at the LeafPositions in `places`. An item is one row of a leaf."""
    with items(warp, count) as [(number, is_real)]:
        leaf, line = number >> 4, number & 15
        column, row = (
            warp.load(leaf * LeafPosition.SIZE + places + field.offset).to(64)
            for field in LeafPosition.FIELDS.values()
        )
        y = row * 16 + line
        for plane in range(planes):
            cells = warp.load(((leaf * planes + plane) * 16 + line) * 2 + leaves, 16)
            address = (y + height * plane) * words * 4 + column * 2 + result
            warp.store(cells, address, is_real & (y < height))


def merge(
    warp: Warp, planes: int, *, left: Int, right: Int, result: Int, count: Int, keeps: Int
) -> None:
    """The bits of `keeps` say which cells stay, from the lowest: those of the left where it is
    alone and where it is not, and then the same for the right. Two that stay are XORed.
    """
    masks = [warp.broadcast(0, 32) - (keeps >> n & 1) for n in range(4)]
    with items(warp, count) as [(number, is_real)]:
        offsets = [(number + count * plane) * 4 for plane in range(planes)]
        ours, theirs = ([warp.load(each + side) for each in offsets] for side in (left, right))
        both = reduce(operator.or_, ours) & reduce(operator.or_, theirs)
        keep_ours, keep_theirs = (masks[n] & ~both | masks[n + 1] & both for n in (0, 2))
        for offset, one, other in zip(offsets, ours, theirs, strict=True):
            warp.store(one & keep_ours ^ other & keep_theirs, offset + result, is_real)


def copy_chosen(
    warp: Warp, *, source: Int, result: Int, count: Int, chosen: Int, size: Int, boards: Int
) -> None:
    """The boards, of `size` words a plane, whose byte in `chosen` is not 0."""
    with items(warp, count) as [(number, is_real)]:
        is_chosen = warp.load(number // size % boards + chosen, 8) > 0
        warp.store(warp.load(number * 4 + source), number * 4 + result, is_real & is_chosen)

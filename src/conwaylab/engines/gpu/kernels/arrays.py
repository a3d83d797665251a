"""Kernels that convert between an array with a byte for each cell, and packed boards.

The boards at `cells` are bit planes, as in `gpu/layout.py`. Plane 0 marks the cells in state 1. For
a higher state, the other planes hold the state minus one, in binary.

An item (see `Warp.for_each_item`) is 16 cells of a row, which is half a word of each plane. The
arithmetic works on *quads*: 32-bit words that hold four cells, one in each byte. An array
`is_aligned` if its width is a multiple of 32 and its address of 16. An item's bytes then take one
load or store.
"""

from conwaylab.compiler.flow import Int, or_all
from conwaylab.compiler.gpu.warp import Warp
from conwaylab.core.bitmap import planes_for

_LOW_BITS = 0x01010101  # the lowest bit of each byte
_GATHER = 0x01020408  # Multiplying by this brings those four bits together, in bits 24 to 27.
_SCATTER = 0x204081  # Multiplying by this sends bits 0 to 3 to the lowest bit of each byte.
_UNROLL = 4


def pack(
    warp: Warp,
    states: int,
    is_aligned: bool,
    *,
    array: Int,
    cells: Int,
    width: Int,
    count: Int,
    error_flag: Int,
) -> None:
    """Pack an array into planes. A state that is too high sets a bit at address `error_flag`."""
    with warp.for_each_item(count, _UNROLL if is_aligned else 1) as items:
        loaded = [_load_quads(warp, index, array, width, is_aligned) for index, _ in items]
        for (index, is_valid), quads in zip(items, loaded, strict=True):
            planes = zip(*(_to_planes(quad, states) for quad in quads), strict=True)
            for plane, bits in enumerate(planes):
                nibbles = ((q & _LOW_BITS) * _GATHER >> 24 << 4 * n for n, q in enumerate(bits))
                address = (index + count * plane) * 2 + cells
                warp.store(or_all(nibbles).to(16), address, is_valid)
        error = or_all(_invalid_states(quad, states) for quads in loaded for quad in quads)
        warp.atomic_or(error, warp.broadcast(error_flag), error > 0)


def unpack(
    warp: Warp, planes: int, is_aligned: bool, *, array: Int, cells: Int, width: Int, count: Int
) -> None:
    """Unpack planes into an array."""
    with warp.for_each_item(count, _UNROLL if is_aligned else 1) as items:
        loaded = [
            [warp.load((index + count * plane) * 2 + cells, 16).to(32) for plane in range(planes)]
            for index, _ in items
        ]
        for (index, is_valid), half_words in zip(items, loaded, strict=True):
            quads = [_from_planes([each >> 4 * n & 15 for each in half_words]) for n in range(4)]
            if is_aligned:
                item = or_all(q.to(128) << 32 * n for n, q in enumerate(quads))
                warp.store(item, index * 16 + array, is_valid)
                continue
            row, x = _locate_item(index, array, width)
            for n in range(16):
                state = (quads[n // 4] >> n % 4 * 8).to(8)
                warp.store(state, row + x + n, is_valid & (x + n < width))


def _locate_item(index: Int, array: Int, width: Int) -> tuple[Int, Int]:
    """Return the address of an item's row in the array, and the item's first column."""
    row_items = ((width + 31) >> 5) * 2
    return index // row_items * width + array, index % row_items * 16


def _load_quads(warp: Warp, index: Int, array: Int, width: Int, is_aligned: bool) -> list[Int]:
    """Load an item from the array, as four quads. Cells past the end of the row are 0."""
    if is_aligned:
        item = warp.load(index * 16 + array, 128)
        return [(item >> 32 * n).to(32) for n in range(4)]
    row, x = _locate_item(index, array, width)
    states = [
        warp.load(row + (x + n).unsigned_min(width - 1), 8).to(32).where(x + n < width) << n % 4 * 8
        for n in range(16)
    ]
    return [or_all(states[n : n + 4]) for n in range(0, 16, 4)]


def _nonzero_bytes(quad: Int) -> Int:
    """Return a quad with 1 in each byte that is not 0 in this quad, and 0 in the others."""
    # Adding 0x7F to a byte's low seven bits carries into its top bit, unless they are all 0.
    return ((quad & 0x7F * _LOW_BITS) + 0x7F * _LOW_BITS | quad) >> 7 & _LOW_BITS


def _to_planes(quad: Int, states: int) -> list[Int]:
    """Return a quad for each plane. Only the lowest bit of each of its bytes has any meaning."""
    if states == 2:
        return [quad]
    minus_one = quad - _nonzero_bytes(quad)
    higher_planes = (minus_one >> bit for bit in range(planes_for(states - 1) - 1))
    return [quad & ~_nonzero_bytes(minus_one), *higher_planes]


def _invalid_states(quad: Int, states: int) -> Int:
    """Return a word that is 0 only if every byte of the quad is below `states`."""
    if states == 2:
        return quad & ~_LOW_BITS
    # Give each byte 16 bits of space. Adding 256 - states then carries only if it is too high.
    even, odd = ((each & 0xFF00FF) + (256 - states) * 0x10001 for each in (quad, quad >> 8))
    return (even | odd) & 0x1000100


def _from_planes(nibbles: list[Int]) -> Int:
    """Return the quad of four cells' states, given their four bits from each plane."""
    is_state_one, *higher_planes = (each * _SCATTER & _LOW_BITS for each in nibbles)
    if not higher_planes:
        return is_state_one
    minus_one = or_all(each << bit for bit, each in enumerate(higher_planes))
    return is_state_one + minus_one + _nonzero_bytes(minus_one)

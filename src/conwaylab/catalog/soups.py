"""The random starting patterns, or *soups*, of the search program apgsearch, cell for cell.

A soup's *text* is a search's seed followed by the soup's number. The 256 bits of the text's SHA-256
digest fill a 16×16 square or a thin strip, high bit first. A symmetric soup has that square at its
bottom right, and rotated or mirrored copies in other corners, which may overlap by a row or column.

Symmetries have Catagolue's names. C1 is none, C2 and C4 are rotations by 180 and 90 degrees, and
D2, D4 and D8 have 1, 2 and 4 mirror lines. Those run along the axes (+) or the diagonals (x). A
final number says how many cells touch the centre of symmetry.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import States
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.pattern import Pattern

# These are the width and height of a soup of each symmetry. The last four are asymmetric strips.
SOUP_SIZES = {
    "C1": (16, 16), "C2_1": (31, 31), "C2_2": (32, 31), "C2_4": (32, 32),
    "C4_1": (31, 31), "C4_4": (32, 32), "D2_+1": (16, 31), "D2_+2": (16, 32), "D2_x": (16, 16),
    "D4_+1": (31, 31), "D4_+2": (32, 31), "D4_+4": (32, 32), "D4_x1": (31, 31), "D4_x4": (32, 32),
    "D8_1": (31, 31), "D8_4": (32, 32),
    "8x32": (32, 8), "4x64": (64, 4), "2x128": (128, 2), "1x256": (256, 1),
}  # fmt: skip


def as_symmetry(given: object, others: Sequence[str] = ()) -> str:
    """Return the standard spelling of a soup's symmetry or one of the others, given in any case."""
    names = [*SOUP_SIZES, *others]
    for name in names:
        if isinstance(given, str) and given.strip().lower() == name.lower():
            return name
    raise LifeError(f"unknown symmetry {quoted(given)}: choose from {', '.join(names)}")


def soup_id(text: str, symmetry: str) -> str:
    """Return the id by which a user can load a soup, such as `soup/D8_1:k_abc12`."""
    return f"soup:{text}" if symmetry == "C1" else f"soup/{symmetry}:{text}"


def soup_from_id(source: str) -> Pattern | None:
    """Return the soup for an id that `soup_id` gave, or None if the source is not such an id."""
    match = re.fullmatch(r"(?s)soup(?:/([^:/]{0,20}))?:(.*)", source)
    return match and soup_pattern(match[2], "C1" if match[1] is None else as_symmetry(match[1]))


def soup_pattern(text: str, symmetry: str) -> Pattern:
    """Return the soup for one text."""
    import hashlib

    digest = np.frombuffer(hashlib.sha256(soup_bytes(text)).digest(), np.uint8)
    return Pattern.from_numpy(soup_arrays(digest, text, symmetry)[0])


def soup_bytes(text: str) -> bytes:
    """Return the bytes that are hashed for a soup's text."""
    return text.encode(errors="replace")


def soup_arrays(digests: NDArray[np.uint8], seed: str, symmetry: str) -> States:
    """Return [soup, row, column] states, given the digests of texts that start with one seed."""
    width, height = SOUP_SIZES[symmetry]
    bits = np.unpackbits(digests)
    if symmetry == "C1" or height < 16:
        return bits.reshape(-1, height, width)
    # `square` goes at the bottom right and top left, and `beside` in the other two corners.
    square = beside = bits.reshape(-1, 16, 16)
    transposed = square.transpose(0, 2, 1)
    if "x" in symmetry or symmetry.startswith("D8"):
        # One triangle of the square is mirrored in the diagonal. D4 uses the other triangle too.
        is_upper = np.triu(np.ones((16, 16), bool))
        from_lower = np.where(is_upper, transposed, square)
        square = np.where(is_upper, square, transposed)
        beside = from_lower if symmetry.startswith("D4") else square
    elif symmetry.startswith("C4"):
        beside = transposed
    elif symmetry == "C2_2" and not seed.startswith("l_"):  # apgsearch has this special case too.
        square = transposed
    soups = np.zeros((len(square), height, width), np.uint8)
    soups[:, -16:, -16:] = square
    if width > 16:
        soups[:, :16, :16] |= square[:, ::-1, ::-1]
    if height > 16 and not symmetry.startswith("C2"):
        soups[:, :16, -16:] |= beside[:, ::-1]
        if width > 16:
            soups[:, -16:, :16] |= beside[:, :, ::-1]
    return soups

"""apgsearch's soups. Each is made from the SHA-256 of its text: a seed followed by a number.

The 256 bits fill a square or a strip, high bit first. A symmetric soup has that square at its
bottom right, and turned or mirrored copies in other corners, which may overlap by a line.
"""

import re

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import States
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.pattern import Pattern

# The width and height of each.
SYMMETRIES = {
    "C1": (16, 16), "C2_1": (31, 31), "C2_2": (32, 31), "C2_4": (32, 32),
    "C4_1": (31, 31), "C4_4": (32, 32), "D2_+1": (16, 31), "D2_+2": (16, 32), "D2_x": (16, 16),
    "D4_+1": (31, 31), "D4_+2": (32, 31), "D4_+4": (32, 32), "D4_x1": (31, 31), "D4_x4": (32, 32),
    "D8_1": (31, 31), "D8_4": (32, 32),
    "8x32": (32, 8), "4x64": (64, 4), "2x128": (128, 2), "1x256": (256, 1),
}  # fmt: skip


def as_symmetry(given: object) -> str:
    """Its own spelling, whatever the case."""
    for name in SYMMETRIES:
        if isinstance(given, str) and given.strip().lower() == name.lower():
            return name
    raise LifeError(f"unknown symmetry {quoted(given)}: choose from {', '.join(SYMMETRIES)}")


def soup_id(text: str, symmetry: str) -> str:
    return f"soup:{text}" if symmetry == "C1" else f"soup/{symmetry}:{text}"


def soup_named(source: str) -> Pattern | None:
    """None unless the text is meant as a soup's id."""
    match = re.fullmatch(r"(?s)soup(?:/([^:/]{0,20}))?:(.*)", source)
    return match and soup_pattern(match[2], "C1" if match[1] is None else as_symmetry(match[1]))


def soup_pattern(text: str, symmetry: str) -> Pattern:
    import hashlib

    digest = np.frombuffer(hashlib.sha256(soup_bytes(text)).digest(), np.uint8)
    return Pattern.from_numpy(soup_arrays(digest, text, symmetry)[0])


def soup_bytes(text: str) -> bytes:
    return text.encode(errors="replace")


def soup_arrays(digests: NDArray[np.uint8], seed: str, symmetry: str) -> States:
    """[soup, row, column], from the digests of texts that start with one seed."""
    width, height = SYMMETRIES[symmetry]
    bits = np.unpackbits(digests)
    if symmetry == "C1" or height < 16:
        return bits.reshape(-1, height, width)
    square = beside = bits.reshape(-1, 16, 16)
    across, is_upper = square.transpose(0, 2, 1), np.triu(np.ones((16, 16), bool))
    if "x" in symmetry or symmetry.startswith("D8"):
        square, other = np.where(is_upper, square, across), np.where(is_upper, across, square)
        beside = other if symmetry.startswith("D4") else square
    elif symmetry.startswith("C4"):
        beside = across
    elif symmetry == "C2_2" and not seed.startswith("l_"):  # apgsearch's own exception
        square = across
    soups = np.zeros((len(square), height, width), np.uint8)
    soups[:, -16:, -16:] = square
    if width > 16:
        soups[:, :16, :16] |= square[:, ::-1, ::-1]
    if height > 16 and not symmetry.startswith("C2"):
        soups[:, :16, -16:] |= beside[:, ::-1]
        if width > 16:
            soups[:, -16:, :16] |= beside[:, :, ::-1]
    return soups

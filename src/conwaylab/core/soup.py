"""Random cells that are the same on every machine."""

import hashlib

import numpy as np

from conwaylab.core.memory import require_memory
from conwaylab.core.pattern import Pattern, from_bitmap

SOUP_PREFIX = "soup:"

_PRECISION = 32
_CHUNK_WORDS = 1 << 17


def random_pattern(width: int, height: int, density: float, seed: int) -> Pattern:
    """A rectangle at (0, 0) in which each cell is alive with chance `density`.

    Only PCG64's raw stream is used, which NumPy promises never to change. Reading the density's
    binary digits from the last, a 1 ORs in a random word and a 0 ANDs one, 64 cells at a time.
    """
    words, row_bytes = -(-width // 64), -(-width // 8)
    # However thin it is, its tree has nodes all along it.
    needed = 6 * row_bytes * height + 8 * max(width, height)
    require_memory(needed, f"a random {width}x{height} board")
    threshold = round(density * (1 << _PRECISION))
    is_full = bool(threshold >> _PRECISION)
    digits = "" if is_full else f"{threshold:0{_PRECISION}b}".rstrip("0")[::-1]
    # A narrow board keeps only the first bytes of each row's one word.
    cells = np.empty((height * words, min(row_bytes, 8)), np.uint8)
    stream = np.random.PCG64(seed)
    for start in range(0, len(cells), _CHUNK_WORDS):
        chunk = np.full(min(_CHUNK_WORDS, len(cells) - start), is_full * ~np.uint64(0))
        for digit in digits:
            merge = np.bitwise_or if digit == "1" else np.bitwise_and
            merge(chunk, stream.random_raw(len(chunk)), out=chunk)
        cells[start : start + len(chunk)] = chunk.view(np.uint8).reshape(-1, 8)[:, : cells.shape[1]]
    rows = cells.reshape(height, -1)[:, :row_bytes]
    rows[:, -1] &= np.uint8(255 >> -width % 8)
    return from_bitmap(rows[None])


def soup_bytes(soup_id: str) -> bytes:
    """apgsearch's 16×16 soup of a seed followed by a number: two bytes a row, high bit leftmost."""
    return hashlib.sha256(soup_id.encode(errors="replace")).digest()


def soup_pattern(soup_id: str) -> Pattern:
    cells = np.unpackbits(np.frombuffer(soup_bytes(soup_id), np.uint8))
    return Pattern.from_numpy(cells.reshape(16, 16))

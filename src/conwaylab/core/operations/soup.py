"""Random cells that are the same on every machine."""

from typing import NamedTuple

import numpy as np

from conwaylab.core.bitmap import Bitmap, Rect
from conwaylab.core.operations.conversions import from_bitmap
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory

CHUNK_WORDS = 1 << 17
_PRECISION = 32


class Soup(NamedTuple):
    """An area in which each cell is alive with chance `density`.

    Only PCG64's raw stream is used, which NumPy promises never to change. Reading the density's
    binary digits from the last, a 1 ORs in a random word and a 0 ANDs one, 64 cells at a time.
    """

    area: Rect
    density: float
    seed: int

    @property
    def _threshold(self) -> int:
        return round(self.density * (1 << _PRECISION))

    @property
    def is_full(self) -> bool:
        return bool(self._threshold >> _PRECISION)

    @property
    def digits(self) -> str:
        """From the last."""
        return "" if self.is_full else f"{self._threshold:0{_PRECISION}b}".rstrip("0")[::-1]

    def pattern(self) -> Pattern:
        x, y, width, height = self.area
        # However thin it is, its tree has nodes all along it.
        needed = 6 * -(-width // 8) * height + 8 * max(width, height)
        require_memory(needed, f"a random {width}x{height} board")
        return from_bitmap(self.bitmap(), x, y)

    def bitmap(self) -> Bitmap:
        _, _, width, height = self.area
        words, row_bytes = -(-width // 64), -(-width // 8)
        # A narrow board keeps only the first bytes of each row's one word.
        cells = np.empty((height * words, kept := min(row_bytes, 8)), np.uint8)
        stream = np.random.PCG64(self.seed)
        for start in range(0, len(cells), CHUNK_WORDS):
            chunk = np.full(min(CHUNK_WORDS, len(cells) - start), self.is_full * ~np.uint64(0))
            for digit in self.digits:
                merge = np.bitwise_or if digit == "1" else np.bitwise_and
                merge(chunk, stream.random_raw(len(chunk)), out=chunk)
            cells[start : start + len(chunk)] = chunk.view(np.uint8).reshape(-1, 8)[:, :kept]
        rows = cells.reshape(height, -1)[:, :row_bytes]
        rows[:, -1] &= np.uint8(255 >> -width % 8)
        return rows[None]

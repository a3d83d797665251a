"""Memory for kernels that work on raw addresses."""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

# Vector loads may reach this far before or after a buffer. They never use what they find there.
SLACK = 64
_HUGE_PAGE = 2 << 20


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.uint8) -> NDArray[Any]:
    """A zeroed array that starts on a cache line and has slack at both ends."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    block = allocate(size + 2 * SLACK)
    return block[SLACK : SLACK + size].view(dtype).reshape(shape)


def allocate(size: int) -> NDArray[np.uint8]:
    """Zeroed bytes that start on a cache line. Large blocks get huge pages where Linux allows."""
    if size < _HUGE_PAGE // 16 or sys.platform != "linux":
        block, boundary = np.zeros(size + 64, np.uint8), 64
    else:
        import contextlib
        import mmap

        try:
            pages = mmap.mmap(-1, size + 2 * _HUGE_PAGE, flags=mmap.MAP_PRIVATE)
        except OSError as error:
            raise MemoryError(str(error)) from error
        with contextlib.suppress(OSError):
            pages.madvise(mmap.MADV_HUGEPAGE)
        block, boundary = np.frombuffer(pages, np.uint8), _HUGE_PAGE
    start = -address(block) % boundary
    return block[start : start + size]


def address(array: NDArray[Any]) -> int:
    start: int = array.__array_interface__["data"][0]
    return start

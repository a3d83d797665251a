"""Memory for machine code. All but users' arrays comes from `allocate`, which a test can guard."""

import ctypes
import math
import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_HUGE_PAGE = 2 << 20


def aligned_zeros(
    shape: tuple[int, ...], dtype: DTypeLike = np.uint8, slack: int = 0
) -> NDArray[Any]:
    """A zeroed array that starts on a cache line, with `slack` more bytes to read at each end."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    return allocate(size + 2 * slack)[slack : slack + size].view(dtype).reshape(shape)


def aligned_copy(array: NDArray[Any]) -> NDArray[Any]:
    copy = aligned_zeros(array.shape, array.dtype)
    copy[...] = array
    return copy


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


def foreign_address(array: NDArray[Any]) -> int:
    """Of a contiguous array from anywhere. With no slack, code must keep strictly within it."""
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(array))  # type: ignore[arg-type]
    except TypeError:  # that way is the quickest, but only for an array that can be written
        return array.ctypes.data

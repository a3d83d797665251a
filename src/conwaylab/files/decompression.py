"""Reading streams and compressed data, without exceeding the limits on size."""

import io
import zlib
from typing import IO

from conwaylab.core import limits
from conwaylab.core.errors import LifeError
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.size_errors import input_too_large

_BLOCK_BYTES = 1 << 24
_MAGIC_NUMBERS = {b"\x1f\x8b": "gzip", b"BZh": "bzip2", b"\xfd7zXZ\0": "xz"}


def read_bounded(stream: IO[bytes], limit: int, label: str) -> bytes:
    """Read a whole stream, or raise a LifeError that names `label` if it exceeds `limit` bytes."""
    buffer = io.BytesIO()
    while block := stream.read(_BLOCK_BYTES):
        if buffer.tell() + len(block) > limit:
            raise input_too_large(label, limit)
        # The buffer grows by an eighth at a time.
        require_memory(buffer.tell() // 8 + 2 * _BLOCK_BYTES, f"reading {label}")
        buffer.write(block)
    return buffer.getvalue()


def decompress(data: bytes, length: int | None = None) -> bytes:
    """Return gzip, bzip2 or xz data unpacked, and any other data as it is.

    If `length` is given, no more than that many bytes are unpacked.
    """
    kind = next((name for magic, name in _MAGIC_NUMBERS.items() if data.startswith(magic)), None)
    if not kind:
        return data
    import bz2
    import gzip
    import lzma

    codec = {"gzip": gzip, "bzip2": bz2, "xz": lzma}[kind]
    try:
        with codec.open(io.BytesIO(data)) as stream:
            if length:
                return bytes(stream.read(length))
            return read_bounded(stream, limits.UNPACKED_BYTES, "the unpacked data")
    except EOFError:
        raise LifeError(f"the {kind} data is truncated") from None
    except (OSError, zlib.error, lzma.LZMAError):
        raise LifeError(f"the {kind} data is corrupt") from None

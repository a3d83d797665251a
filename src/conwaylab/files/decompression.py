"""Bytes from streams and compressed data, within the limits on size."""

import io
import zlib
from typing import IO

from conwaylab.core import limits
from conwaylab.core.errors import LifeError
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.size_errors import input_too_large

_BLOCK = 1 << 24
_MAGIC = {b"\x1f\x8b": "gzip", b"BZh": "bzip2", b"\xfd7zXZ\0": "xz"}


def read_bounded(stream: IO[bytes], limit: int, what: str) -> bytes:
    gathered = io.BytesIO()
    while block := stream.read(_BLOCK):
        if gathered.tell() + len(block) > limit:
            raise input_too_large(what, limit)
        # The buffer grows by an eighth at a time.
        require_memory(gathered.tell() // 8 + 2 * _BLOCK, f"reading {what}")
        gathered.write(block)
    return gathered.getvalue()


def decompress(data: bytes, length: int | None = None) -> bytes:
    """The data itself, unless it is compressed. With `length`, only about that much is wanted."""
    kind = next((name for magic, name in _MAGIC.items() if data.startswith(magic)), None)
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

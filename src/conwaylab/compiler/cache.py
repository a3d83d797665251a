"""Object files kept on disk between runs.

A file's name is a hash of everything that its code depends on, and its first bytes are a hash of
that name and the code. Anything missing, damaged or foreign is simply built again, and a folder
that cannot be written costs only time.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import llvmlite

from conwaylab.system.files import replacing
from conwaylab.system.folders import cache_folder

_PACKAGE = str(Path(__file__).parent.parent)
_MOST_FILES = 2000


def cache_key(*what: object) -> str:
    """`what` is all but the source that the code depends on, its target included."""
    parts = what, llvmlite.__version__, source_digest()
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@cache
def source_digest() -> str:
    """All of the package, since compiled code takes in constants and functions from any layer.

    It is the same on every system, so that a cluster's machines can compare it.
    """
    paths = [
        os.path.join(folder, name).removeprefix(_PACKAGE).replace(os.sep, "/")
        for folder, _, names in os.walk(_PACKAGE)
        for name in names
        if name.endswith(".py")
    ]
    digest = hashlib.sha256()
    for path in sorted(paths):
        with open(_PACKAGE + path, "rb", buffering=0) as source:
            digest.update(f"\0{path}\0".encode() + source.read().replace(b"\r", b""))
    return digest.hexdigest()


def cached(key: str, build: Callable[[], bytes]) -> bytes:
    code = stored(key)
    if code is None:
        code = build()
        with suppress(OSError):
            _store(key, code)
    return code


def stored(key: str) -> bytes | None:
    try:
        data = (cache_folder() / f"{key}.code").read_bytes()
    except OSError:
        return None
    return data[32:] if data[:32] == _seal(key, data[32:]) else None


def _store(key: str, code: bytes) -> None:
    folder = cache_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(folder / f"{key}.code") as file:
        file.write(_seal(key, code) + code)
    if len(os.listdir(folder)) > _MOST_FILES:
        # Sweeps over rules leave many small kernels. The large files are the slow ones to rebuild.
        files = sorted(folder.glob("*.code"), key=lambda path: path.stat().st_size)
        for path in files[: len(files) // 2]:
            path.unlink()


def _seal(key: str, code: bytes) -> bytes:
    return hashlib.sha256(key.encode() + code).digest()

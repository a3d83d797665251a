"""A last place for results that could not be saved where they were meant to go."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.system.folders import data_folder
from conwaylab.world.saving import save_document


def dated_name() -> str:
    """A name, without a suffix, that no other file has."""
    return f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(3).hex()}"


def rescue(document: Document) -> Path | None:
    """Save cells in the data folder, or else in the temporary one, and say where."""
    return rescue_file(".mc", partial(save_document, document))


def rescue_file(suffix: str, save: Callable[[Path], object]) -> Path | None:
    """Do the same for any file that `save` writes."""
    import tempfile

    for find_folder in (data_folder, tempfile.gettempdir):
        with suppress(OSError, LifeError, MemoryError):
            path = Path(find_folder(), f"rescued-{dated_name()}{suffix}")
            path.parent.mkdir(parents=True, exist_ok=True)
            save(path)
            return path
    return None

"""A last place for cells that could not be saved where they were meant to go."""

import os
import time
from contextlib import suppress
from pathlib import Path

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.system.folders import data_folder
from conwaylab.world.saving import save_document


def dated_name() -> str:
    """A name, without a suffix, that no other file has."""
    return f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(3).hex()}"


def rescue(document: Document) -> Path | None:
    """Save in the data folder, or else in the temporary one, and say where."""
    import tempfile

    for find_folder in (data_folder, tempfile.gettempdir):
        with suppress(OSError, LifeError, MemoryError):
            path = Path(find_folder(), f"rescued-{dated_name()}.mc")
            path.parent.mkdir(parents=True, exist_ok=True)
            save_document(document, path)
            return path
    return None

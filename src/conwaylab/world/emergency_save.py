"""Rescuing a result that could not be saved where the user asked, by saving it somewhere else."""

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
    """Return a unique file name, with no suffix, that starts with the date and time."""
    return f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(3).hex()}"


def rescue_document(document: Document) -> Path | None:
    """Save a document with `rescue_file`, as a Macrocell file, which can hold any pattern."""
    return rescue_file(".mc", partial(save_document, document))


def rescue_file(suffix: str, save: Callable[[Path], object]) -> Path | None:
    """Call `save` on a new path in the data folder, or failing that in the temporary folder.

    Return the path that worked, or None if neither did.
    """
    import tempfile

    for find_folder in (data_folder, tempfile.gettempdir):
        with suppress(OSError, LifeError, MemoryError):
            path = Path(find_folder(), f"rescued-{dated_name()}{suffix}")
            path.parent.mkdir(parents=True, exist_ok=True)
            save(path)
            return path
    return None

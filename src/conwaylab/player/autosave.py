"""Work kept as macrocell files in the user's data folder, one for each run of a player."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from conwaylab import formats
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, RunError
from conwaylab.system.folders import autosave_folder

_KEPT_FILES = 10


class Autosave:
    """Each run has its own file, so that ignoring the offer of earlier work does not destroy it.

    `offer` says when the earlier work was saved, and is empty if there is none to offer.
    """

    def __init__(self, offers_earlier: bool = True) -> None:
        self._folder = autosave_folder()
        self.path = self._folder / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(3).hex()}.mc"
        self._lock = threading.Lock()
        self._saved_revision = 0
        self.offer = ""
        if offers_earlier and (files := self._files()):
            saved_at, self._earlier = files[-1]
            self.offer = time.strftime("%Y-%m-%d at %H:%M", time.localtime(saved_at))

    def _files(self) -> list[tuple[float, Path]]:
        """The saved files with their times, oldest first."""
        try:
            return sorted((path.stat().st_mtime, path) for path in self._folder.glob("*.mc"))
        except OSError:
            return []

    def earlier(self) -> Document:
        if not self.offer:
            raise LifeError("there is no earlier work to restore")
        return formats.read_file(self._earlier)

    def save(self, document: Document, revision: int) -> None:
        """Write the document, unless a later revision has been written already."""
        with self._lock:
            if revision <= self._saved_revision:
                return
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise RunError(f"cannot autosave: {error.strerror}") from None
            formats.write_file(document, self.path)
            self._saved_revision = revision
            for _, path in self._files()[:-_KEPT_FILES]:
                with suppress(OSError):
                    path.unlink()

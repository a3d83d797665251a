"""Work kept as macrocell files in the user's data folder, one for each run of a player."""

import threading
import time
from pathlib import Path

from conwaylab import formats
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, RunError
from conwaylab.system.files import remove
from conwaylab.system.folders import data_folder
from conwaylab.world.rescue import dated_name, rescue

_KEPT_FILES = 10


class Autosave:
    """Each run has its own file, so that ignoring the offer of earlier work does not destroy it.

    `offer` says when the earlier work was saved, and is empty if there is none to offer.
    """

    def __init__(self, offers_earlier: bool = True) -> None:
        self._name = dated_name()
        self._lock = threading.Lock()
        self._saved_revision = 0
        self.offer = ""
        if offers_earlier and (files := _files()):
            saved_at, self._earlier = files[-1]
            self.offer = time.strftime("%Y-%m-%d at %H:%M", time.localtime(saved_at))

    @property
    def path(self) -> Path:
        return _folder() / self._name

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
                _folder().mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise RunError(f"cannot autosave: {error.strerror}") from None
            formats.write_file(document, self.path)
            self._saved_revision = revision
            for _, path in _files()[:-_KEPT_FILES]:
                remove(path)

    def save_last(self, document: Document, revision: int) -> None:
        """As `save`, when there will be no other chance. The error says where it went instead."""
        try:
            self.save(document, revision)
        except LifeError as error:
            if place := rescue(document):
                raise RunError(f"{error}. The work is kept in {place}") from None
            raise


def _folder() -> Path:
    return data_folder() / "autosave"


def _files() -> list[tuple[float, Path]]:
    """The saved files with their times, oldest first."""
    try:
        return sorted((path.stat().st_mtime, path) for path in _folder().glob("*.mc"))
    except OSError:
        return []
